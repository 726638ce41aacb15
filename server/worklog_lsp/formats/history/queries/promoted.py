"""Finding the rule that a promoted entry has become. A comment in the rule names its entry."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from hashlib import sha256
from typing import NamedTuple

from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text.dates import parse_iso
from worklog_lsp.text.document import Document
from worklog_lsp.text.markdown import front_matter, joined, read_structure
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.normalizing import normalized_text, unwrapped
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.redactions import REDACTION, is_redaction
from worklog_lsp.text.secrets import without_secrets

from ..files import AGENTS_PATH, CLAUDE_PATHS
from ..model.entry import Entry
from ..model.entry_text import identity_of
from ..model.log import Log
from ..model.reader import log_of
from ..model.whole import log_source

# Under "Hard nos" a bare headline would read as a ban, whatever it says.
OPENINGS = {"decision": "Keep to:", "failure": "Do not retry:", "gotcha": "Remember:"}
RULE_MARK = lazy_pattern(r"<!--\s*worklog-entry:(\d{4}-\d\d-\d\d):([0-9a-f]{6})\s*-->")
_DATE = lazy_pattern(r"\((\d{4}-\d\d-\d\d)\)")


class RuleText(NamedTuple):
    """A bullet or a paragraph of a file that agents read."""

    line: int
    stop: int
    #: On one line, without its comment.
    words: str
    #: From its comment, or else from a date in brackets, as releases before 0.4 wrote it.
    day: date | None
    #: Of its entry's date and headline. It is empty if the text has no comment.
    checksum: str


class StandingRule(NamedTuple):
    file: Source
    text: RuleText

    @property
    def place(self) -> str:
        return f"line {self.text.line + 1} of {self.file.relative}"


def checksum_of(day: date | None, headline: str) -> str:
    identity = identity_of(day, without_secrets(headline))
    return sha256(identity.encode(errors="replace")).hexdigest()[:6]


def rule_mark(day: date | None, headline: str) -> str:
    return f"<!-- worklog-entry:{day}:{checksum_of(day, headline)} -->"


def default_rule(entry: Entry) -> str:
    return f"{OPENINGS.get(entry.type, '')} {without_secrets(entry.headline)} ({entry.day})"


def is_as_generated(text: RuleText, entry: Entry) -> bool:
    """Whether the rule has the words that promoting gives it, however it was formatted."""
    written, generated = (
        unwrapped([normalized_text(t)]) for t in (text.words, default_rule(entry))
    )
    return written == generated or is_redaction([written], [generated])


@memoized
def rule_texts(document: Document) -> list[RuleText]:
    structure, lines = read_structure(document), document.lines
    blocks = [(item.line, item.text_stop, item.column) for item in structure.items]
    blocks += [(start, stop, 0) for start, stop in [*structure.paragraphs, *structure.quotes]]
    found = []
    for start, stop, column in sorted(blocks):
        # A formatter may have wrapped the comment onto a line of its own.
        stop += any(RULE_MARK.fullmatch(line.strip()) for line in lines[stop : stop + 1])
        text = joined([lines[start][column:], *lines[start + 1 : stop]])
        words = RULE_MARK.sub("", text).strip()
        for day, checksum in RULE_MARK.findall(text) or [([*_DATE.findall(text), ""][0], "")]:
            found.append(RuleText(start, stop, words, parse_iso(day), checksum))
    return found


@memoized
def possible_rules(project: Project) -> list[StandingRule]:
    folders = (project.root / ".claude" / name for name in ("rules", "skills"))
    paths = [project.root / name for name in (AGENTS_PATH, *CLAUDE_PATHS)]
    paths += [path for folder in folders for path in project.markdown_below(folder)]
    inside = dict.fromkeys(path.resolve() for path in paths if project.contains(path))
    files = filter(None, map(project.readable, inside))
    return [StandingRule(file, text) for file in files for text in rule_texts(file.document)]


def _owners(
    log: Log, entries: Sequence[Entry], rules: list[StandingRule]
) -> Iterator[tuple[Entry, StandingRule]]:
    """Pair the rules of one date with the entries of that date."""
    by_checksum = {checksum_of(entry.day, entry.headline): entry for entry in entries}
    promoted = {entry.text.identity: entry for entry in entries if log.is_promoted(entry)}
    unclaimed, owners = [], set()
    # A redacted headline could stand for another entry's words too, so it is tried last.
    entries = sorted(entries, key=lambda entry: bool(REDACTION.search(entry.headline)))
    for rule in rules:
        generating = (entry for entry in entries if is_as_generated(rule.text, entry))
        if owner := by_checksum.get(rule.text.checksum) or next(generating, None):
            owners.add(owner.text.identity)
            yield owner, rule
        else:
            unclaimed.append(rule)
    without_rule = [entry for identity, entry in promoted.items() if identity not in owners]
    # Redacting a headline changes its checksum.
    redacted = [entry for entry in without_rule if REDACTION.search(entry.headline)]
    for rule in unclaimed:
        is_marked = bool(rule.text.checksum)
        candidates = redacted if is_marked else without_rule
        if len(candidates) == 1 and (is_marked or len(promoted) == 1):
            yield candidates[0], rule


@memoized
def _rules_by_entry(project: Project) -> dict[str, list[StandingRule]]:
    log = log_of(source) if (source := log_source(project)) else Log([])
    by_day, found = defaultdict(list), defaultdict(list)
    for rule in possible_rules(project):
        by_day[rule.text.day].append(rule)
    for day, rules in by_day.items():
        entries = [entry for entry in (log.on(day) if day else ()) if entry.type in OPENINGS]
        for entry, rule in _owners(log, entries, rules):
            found[entry.text.identity].append(rule)
    return found


def rules_of(project: Project, entry: Entry) -> list[StandingRule]:
    return _rules_by_entry(project).get(entry.text.identity, [])


def unowned_rules(project: Project) -> list[StandingRule]:
    owned = {(r.file.path, r.text) for rules in _rules_by_entry(project).values() for r in rules}
    return [rule for rule in possible_rules(project) if (rule.file.path, rule.text) not in owned]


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
        value = [glob.strip("[]\"' ") for glob in re.split(r",(?![^{]*\})", value)]
    globs = value if isinstance(value, list) else []
    return [glob for glob in globs if glob and isinstance(glob, str)]
