"""Starting a history in a project."""

import os
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.edits import append_block, insert_lines, replace_lines
from worklog_lsp.text.markdown import without_code

from ..files import (
    AGENTS_PATH,
    ATTRIBUTES_PATH,
    BRIEF_PATH,
    CLAUDE_PATHS,
    LEGACY_LOG_PATH,
    LOG_PATH,
    PENDING_PATH,
)
from ..model.pending import takes_pending
from ..queries.moved_log import require_untracked
from .regenerate import build_brief

PREAMBLE = (
    "# Worklog",
    "",
    # Otherwise markdownlint and rumdl change the level of the first entries' headings.
    "<!-- markdownlint-disable MD001 -->",
    "",
    (
        "What this project decided, tried and learned, oldest first. Add at the end; change "
        "nothing above."
    ),
    "",
    "---",
)
_UNION = "LOG.md merge=union"
_ONE_LOG = """\
- Read `.worklog/BRIEF.md` before you start a task, and search `.worklog/LOG.md` for any topic
  that may have come up before.
- When you decide something, hit a dead end or find a trap, run `worklog-lsp log add`, or append
  an entry to `LOG.md` in the form below. Its type is `decision`, `failure`, `gotcha` or `question`.
- Leave existing entries as they are. `BRIEF.md` is generated: run `worklog-lsp brief`.
""".splitlines()
_WITH_PENDING = """\
- Read `.worklog/BRIEF.md` and the newer entries in `.worklog/pending/` before you start a task.
  Search both that folder and `.worklog/LOG.md` for any topic that may have come up before.
- When you decide something, hit a dead end or find a trap, run `worklog-lsp log add`, or write
  one entry into a new `.md` file in `.worklog/pending/`. Its type is `decision`, `failure`,
  `gotcha` or `question`.
- Leave existing entries, `LOG.md` and `BRIEF.md` as they are. Only the main branch folds the
  pending entries into those two.
""".splitlines()
_FORM = """\
```markdown
#### YYYY-MM-DD | `failure` | what was tried, in one line

- what happened, and why

→ path/of/the/file
```
""".splitlines()


def resolve_link(project: Project, name: str) -> Path:
    """A file that is a link is written where the link leads."""
    path = project.root / name
    return Path(os.path.realpath(path)) if project.contains(path) else path


def write_merge_attribute(draft: Draft) -> None:
    path = draft.project.root / ATTRIBUTES_PATH
    if not draft.project.exists(path):
        draft.write(path, [_UNION])
        return
    document = draft.source(path).document
    if not any(re.match(r"\s*/?LOG\.md\s.*merge", line) for line in document.lines):
        draft.edit(path, [insert_lines(document, document.line_count, [_UNION])])


def merge_attribute_change(project: Project) -> Change:
    draft = Draft(project)
    write_merge_attribute(draft)
    return draft.change()


def _with_imports(project: Project, path: Path) -> list[Path]:
    """A file, and those that its `@path` lines make an agent read too, however indirectly."""
    found = [path]
    for current in found:
        source = project.readable(current)
        hidden = scan_blocks(source.document).hidden if source else ()
        for number, line in enumerate(source.document.lines if source else ()):
            for name in (
                () if number in hidden else re.findall(r"(?<!\S)@(\S+)", without_code(line))
            ):
                named = current.parent / name.rstrip(".,;:)")
                if project.contains(named) and (real := Path(os.path.realpath(named))) not in found:
                    found.append(real)
    return found


def _tell_agents(draft: Draft) -> None:
    """Each agent reads one of the two files, and must find the instructions there just once."""
    project = draft.project
    claudes = (name for name in CLAUDE_PATHS if project.exists(project.root / name))
    names = [AGENTS_PATH, *islice(claudes, 1)]
    reached = (_with_imports(project, resolve_link(project, name)) for name in names)
    # The file that the other imports goes first.
    for path, *imported in sorted(reached, key=len):
        sources = filter(None, map(draft.project.readable, [path, *imported]))
        if any(BRIEF_PATH in source.document.text for source in sources):
            continue
        bullets = _WITH_PENDING if takes_pending(project) else _ONE_LOG
        lines = ["## Project history", "", *bullets, "", *_FORM]
        if draft.project.exists(path):
            draft.edit(path, [append_block(draft.source(path).document, lines)])
        else:
            draft.write(path, lines)


def _tell_of_pending(draft: Draft) -> None:
    """Update the agents' instructions, which would still send them to the end of LOG.md."""
    project = draft.project
    tops = (resolve_link(project, name) for name in (AGENTS_PATH, *CLAUDE_PATHS))
    for path in dict.fromkeys(path for top in tops for path in _with_imports(project, top)):
        source = project.readable(path)
        if (
            not source
            or BRIEF_PATH not in source.document.text
            or PENDING_PATH in source.document.text
        ):
            continue
        document, size = source.document, len(_ONE_LOG)
        starts = (n for n in range(document.line_count) if document.lines[n : n + size] == _ONE_LOG)
        if (start := next(starts, None)) is None:
            draft.edit(path, [append_block(document, ["## Pending entries", "", *_WITH_PENDING])])
        else:
            draft.edit(path, [replace_lines(document, start, start + size, _WITH_PENDING)])


def start_history(project: Project, agents: bool = False, pull_requests: bool = False) -> Change:
    draft = Draft(project)
    log = project.root / LOG_PATH
    if not project.exists(log):
        require_untracked(project)
        draft.write(log, PREAMBLE)
        draft.warn_if_ignored(log, "no other clone will have this history")
        draft.show(log, len(PREAMBLE))
        draft.summary = "Started the project's history."
        if project.exists(project.root / LEGACY_LOG_PATH):
            draft.notes.append(
                f"{LEGACY_LOG_PATH} is not read. To keep its entries, delete the new LOG.md and "
                "migrate the old file."
            )
    if not project.exists(project.root / BRIEF_PATH):
        build_brief(draft)
    write_merge_attribute(draft)
    # git keeps no empty folder.
    if pull_requests and not project.exists(keeper := project.root / PENDING_PATH / ".gitkeep"):
        draft.write(
            keeper, ["New entries wait here until `worklog-lsp log fold` moves them to the LOG."]
        )
        draft.warn_if_ignored(keeper, "other clones will go on appending to LOG.md")
        draft.notes.append(
            f"Each new entry now goes to a file of its own in {PENDING_PATH}/. Commit that folder, "
            "and run `worklog-lsp log fold` on the main branch from time to time."
        )
    if pull_requests:
        _tell_of_pending(draft)
    if agents:
        _tell_agents(draft)
        draft.warn_if_ignored(project.root / AGENTS_PATH, "only agents in this clone will read it")
    return draft.change()


def with_history(project: Project, operation: Callable[[Project], Change]) -> Change:
    """Carry out an operation, in one change with starting the history if there is none."""
    draft = Draft(project)
    if not project.exists(project.root / LOG_PATH):
        draft.include(start_history(project))
    draft.include(operation(draft.project))
    return draft.change()
