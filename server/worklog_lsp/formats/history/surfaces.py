"""Writing a rule where agents read it: AGENTS.md, `.claude/rules/` or a skill."""

import json
import re
import unicodedata
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from worklog_lsp.formats.history import paths
from worklog_lsp.formats.history.entry import Entry
from worklog_lsp.formats.history.setup import through_link
from worklog_lsp.project import disk
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.settings import matches
from worklog_lsp.text.document import Document
from worklog_lsp.text.edits import append_block
from worklog_lsp.text.escape import as_code
from worklog_lsp.text.lists import extend_list
from worklog_lsp.text.markdown import front_matter, heading_key, read_structure
from worklog_lsp.text.secrets import lines_without_secrets, without_secrets
from worklog_lsp.text.words import slugify

_HARD_NOS = "Hard nos"


def _already_there(draft: Draft, path: Path, entry: Entry, rule: str) -> bool:
    content = draft.project.content(path) if draft.project.holds(path) else None
    for number, line in enumerate(content.document.lines if content else ()):
        if rule in line or f"{entry.headline} ({entry.day})" in line:
            draft.notes.append(f"{draft.project.relative(path)} has this rule already.")
            draft.show(path, number)
            return True
    return False


def _show(draft: Draft, path: Path, rule: str) -> None:
    lines = draft.source(path).document.lines
    number = next(n for n, line in enumerate(lines) if rule in line)
    draft.show(path, number, lines[number].index(rule))


def _add_bullet(draft: Draft, path: Path, start: int, stop: int, rule: str) -> None:
    draft.edit(path, [extend_list(draft.source(path).document, start, stop, [rule])])


def add_to_agents(draft: Draft, entry: Entry, rule: str) -> None:
    path = through_link(draft.project, paths.AGENTS)
    if _already_there(draft, path, entry, rule):
        return
    section = [f"## {_HARD_NOS}", "", f"- {rule}"]
    if not draft.project.exists(path):
        draft.write(path, section)
    else:
        document = draft.source(path).document
        headings = read_structure(document).headings
        wanted = (
            n for n, each in enumerate(headings) if heading_key(each.text).startswith("hard no")
        )
        if (index := next(wanted, None)) is None:
            draft.edit(path, [append_block(document, section)])
        else:
            stop = headings[index + 1].line if index + 1 < len(headings) else document.line_count
            _add_bullet(draft, path, headings[index].body, stop, rule)
    _show(draft, path, rule)


def _globs(document: Document) -> list[str]:
    import yaml

    block = front_matter(document)
    text = "\n".join(document.lines[1 : block.stop - 1]) if block else ""
    try:
        value = yaml.safe_load(text)["paths"]
    except (yaml.YAMLError, RecursionError, ValueError):
        # An unquoted `**/*.ts` is not valid YAML, but it is common.
        listed = re.search(r"^paths:(.*(?:\n\s*-.*)*)", text, re.MULTILINE)
        value = re.sub(r"\n\s*-", ",", listed[1]) if listed else ""
    except (KeyError, TypeError):
        return []
    if isinstance(value, str):
        value = [each.strip("[]\"' ") for each in re.split(r",(?![^{]*\})", value)]
    return (
        [each for each in value if each and isinstance(each, str)]
        if isinstance(value, list)
        else []
    )


def _names(entry: Entry) -> Iterator[str]:
    name = slugify(without_secrets(entry.headline)) or f"{entry.type}-{entry.day}"
    return (name if number == 1 else f"{name}-{number}" for number in count(1))


def add_to_rules(draft: Draft, entry: Entry, rule: str) -> None:
    project = draft.project
    folder = project.root / ".claude/rules"
    files = [each.file for each in entry.text.paths if project.holds(project.root / each.file)]
    existing = [path for path in disk.markdown_below(folder) if project.holds(path)]
    if any(_already_there(draft, path, entry, rule) for path in existing):
        return
    fitting = {
        path: hits
        for path in existing
        if (source := project.readable(path)) and (globs := _globs(source.document))
        if (hits := sum(matches(file, [f"/{each}" for each in globs]) for file in files))
    }
    if fitting:
        path = through_link(project, project.relative(max(fitting, key=fitting.__getitem__)))
        _add_bullet(draft, path, 0, draft.source(path).document.line_count, rule)
    else:
        path = next(p for name in _names(entry) if not project.exists(p := folder / f"{name}.md"))
        globs = [re.sub(r"[\[\]*?{}]", r"\\\g<0>", f) + "**" * f.endswith("/") for f in files]
        scope = ["---", "paths:", *(f"  - {_yaml(each)}" for each in globs), "---", ""]
        draft.write(path, [*(scope if files else []), f"- {rule}"])
    _show(draft, path, rule)


def add_skill(draft: Draft, entry: Entry, rule: str) -> None:
    for name in _names(entry):
        path = draft.project.root / ".claude/skills" / name / "SKILL.md"
        if _already_there(draft, path, entry, rule):
            return
        if not draft.project.exists(path):
            break
    steps = lines_without_secrets(entry.text.own_lines)
    files = ", ".join(as_code(each.path) for each in entry.text.paths)
    lines = [
        "---",
        f"name: {name}",
        f"description: {_yaml(without_secrets(entry.headline)[:1000])}",
        "---",
        "",
        rule,
    ]
    draft.write(
        path,
        [*lines, *(["", *steps] if steps else []), *(["", f"Files: {files}"] if files else [])],
    )
    _show(draft, path, rule)


def _yaml(text: str) -> str:
    """A JSON string is a YAML string, as long as it has no control characters."""
    plain = "".join(char for char in text if unicodedata.category(char) != "Cc")
    return json.dumps(plain, ensure_ascii=False)
