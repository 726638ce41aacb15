"""The skill that tells an agent how to keep the project's memory."""

import re
from dataclasses import replace
from pathlib import Path

from worklog_lsp.analysis import Draft, Project
from worklog_lsp.project.memory import digest
from worklog_lsp.results import Change

_MARK = "<!-- Written by worklog-lsp ({}). Once you edit this file, `setup` leaves it alone. -->"


def skill_text() -> str:
    text = Path(__file__).with_name("skill.md").read_text("utf-8")
    return f"{text}\n{_mark_of(text)}\n"


def _mark_of(text: str) -> str:
    """By this, a later release knows an unedited skill too, whatever a formatter has done to it."""
    return _MARK.format(digest(re.findall(r"[^\W_]+", text))[:8])


def configure_skill(project: Project, path: Path, remove: bool) -> Change:
    draft = Draft(project)
    if content := project.content(path):
        text, _, mark = "\n".join(content.document.lines).strip().rpartition("\n")
        if mark != _mark_of(text):
            return Change(notes=(f"{project.relative(path)} was edited, so it is left as it is.",))
    if content or not remove:
        draft.write(path, [] if remove else skill_text().splitlines())
    change = draft.change()
    return replace(change, files=tuple(replace(f, is_deleted=remove) for f in change.files))
