"""Finding the rule that a promoted entry has become. Its date, in brackets, ties the two."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text import words
from worklog_lsp.text.document import Document
from worklog_lsp.text.markdown import front_matter
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.secrets import without_secrets

from ..files import AGENTS_PATH
from ..model.entry import Entry
from ..model.log import Log

# Under "Hard nos" a bare headline would read as a ban, whatever it says.
OPENINGS = {"decision": "Keep to:", "failure": "Do not retry:", "gotcha": "Remember:"}


class RuleLine(NamedTuple):
    file: Source
    line: int
    #: It is in the words that promoting gives it.
    is_as_written: bool


def default_rule(entry: Entry) -> str:
    return f"{OPENINGS.get(entry.type, '')} {without_secrets(entry.headline)} ({entry.day})"


@memoized
def rule_files(project: Project) -> list[Source]:
    folders = (project.root / ".claude" / name for name in ("rules", "skills"))
    paths = [
        project.root / AGENTS_PATH,
        *(p for each in folders for p in project.markdown_below(each)),
    ]
    inside = dict.fromkeys(path.resolve() for path in paths if project.contains(path))
    return [source for path in inside if (source := project.readable(path))]


def rules_of(project: Project, log: Log, entry: Entry) -> Iterator[RuleLine]:
    """A reworded rule belongs to the entry of its date whose words it shares most."""
    rivals = [e for e in (log.on(entry.day) if entry.day else ()) if e.type in OPENINGS][:100]
    for file in rule_files(project) if entry in rivals else ():
        for number, line in enumerate(file.document.lines):
            if f"({entry.day})" not in line:
                continue
            said = {*words.terms(line)}
            fits = {
                each: (
                    default_rule(each) in line,
                    len(said & each.text.headline_terms),
                    each.promoted,
                )
                for each in rivals
            }
            if all(fits[entry] > fits[e] for e in rivals if e.text.identity != entry.text.identity):
                yield RuleLine(file, number, line.endswith(default_rule(entry)))


def globs_of(document: Document) -> list[str]:
    """The `paths:` of a rule file."""
    import yaml

    block = front_matter(document)
    text = "\n".join(document.lines[1 : block.stop - 1]) if block else ""
    try:
        value = yaml.safe_load(text)["paths"]
    except (yaml.YAMLError, RecursionError, ValueError):
        # An unquoted `**/*.ts` is not valid YAML, but it is common.
        listed = re.search(r"^paths:(.*(?:\n\s*+-.*)*)", text, re.MULTILINE)
        value = re.sub(r"\n[^\S\n]*+-", ",", listed[1]) if listed else ""
    except (KeyError, TypeError):
        return []
    if isinstance(value, str):
        value = [each.strip("[]\"' ") for each in re.split(r",(?![^{]*\})", value)]
    globs = value if isinstance(value, list) else []
    return [each for each in globs if each and isinstance(each, str)]


def is_in_a_rule(project: Project, log: Log, entry: Entry) -> bool:
    """A rule that was written by hand may lack the date, and has most of the headline's words."""
    terms = entry.text.headline_terms
    lines = (line for file in rule_files(project) for line in file.document.lines)
    return any(rules_of(project, log, entry)) or any(
        2 * len(terms.intersection(words.terms(line))) > len(terms) for line in lines
    )
