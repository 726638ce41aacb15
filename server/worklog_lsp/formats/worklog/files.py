"""Which files are work logs, and choosing the one that a command means."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.project.snapshot import Project, Source, tracked
from worklog_lsp.results import Choice, Question, RefusedError
from worklog_lsp.text.escape import listed, quoted
from worklog_lsp.text.patterns import lazy_pattern

from .model.reader import has_mark, read_worklog
from .model.status_line import (
    ACTIVE_FORM,
    CLOSED_FORM,
    FOLDER,
    PREFIX,
    read_status_line,
    slug_fault,
)

_DIARY_NAME = lazy_pattern(r"\d{4}[-_.]?\d\d(?!\d{3})|(?i:readme|index|template)$")


_MALFORMED = "malformed line 1"


class Listed(NamedTuple):
    #: The slug, or the file's name with every unusual character replaced by `?`.
    name: str
    label: str
    source: Source


def owns(_: Project, relative: str) -> bool:
    folder, _slash, name = relative.rpartition("/")
    return folder == FOLDER and name.endswith(".md")


@tracked
def find(project: Project) -> list[Path]:
    return project.markdown_in(project.root / FOLDER)


@tracked
def _is_marked(project: Project, path: Path) -> bool:
    return (content := project.content(path)) is not None and has_mark(content.document)


@tracked
def _any_is_marked(project: Project) -> bool:
    return any(_is_marked(project, path) for path in find(project))


def may_be_a_diary(source: Source) -> bool:
    """Neither it nor any file beside it has a sign of being a work log."""
    return not has_mark(source.document) and not _any_is_marked(source.project)


def recognises(source: Source) -> bool:
    """Many projects keep diaries in this folder. Those are left alone."""
    name = source.path.stem
    if has_mark(source.document):
        return True
    if _DIARY_NAME.match(name):
        return False
    return not slug_fault(name) or _any_is_marked(source.project)


def link_in(project: Project, path: Path) -> str:
    """Whichever of the file and its folder is a symbolic link."""
    return next((project.relative(p) for p in (path.parent, path) if os.path.islink(p)), "")


def write_refusal(source: Source) -> str:
    if link := link_in(source.project, source.path):
        return f"{link} is a symbolic link; a work log must be a regular file in a real folder"
    if read_worklog(source.document).is_closed:
        return f"the work log {source.path.stem} is closed, and a closed work log is never written"
    return ""


def listing(project: Project) -> list[Listed]:
    return [_listed(source) for path in find(project) if (source := project.source(path))]


def _listed(source: Source) -> Listed:
    name = source.path.stem
    if slug_fault(name):
        harmless = re.sub(r"[^a-z0-9.-]", "?", source.path.name)
        return Listed(harmless, "invalid file name — rename it", source)
    if link_in(source.project, source.path):
        return Listed(name, "symlink", source)
    if reason := source.content.unreadable_reason:
        return Listed(name, reason, source)
    verdict = read_status_line(source.document.lines[0]).verdict
    return Listed(name, _MALFORMED if verdict == "malformed" else verdict, source)


def is_active(source: Source) -> bool:
    return source.document.lines[0].startswith(f"{PREFIX}active ")


def active(project: Project) -> list[Source]:
    # A line 1 that only begins as it should is listed too, so that choosing it says what is wrong.
    found = (row.source for row in listing(project) if row.label in ("active", _MALFORMED))
    return [
        source for source in found if is_active(source) and not project.is_excluded(source.path)
    ]


def path_for(project: Project, slug: str) -> Path:
    if fault := slug_fault(slug):
        raise RefusedError(f"{quoted(slug)} is not a valid slug: it {fault}")
    return project.root / FOLDER / f"{slug}.md"


def require_included(project: Project, path: Path) -> None:
    if project.is_excluded(path):
        raise RefusedError(f"the setting `exclude` says to leave {project.relative(path)} alone")


def choose(project: Project, slug: str | None) -> Source:
    """The active work log that is meant. The checks run in the order that the format gives."""
    path = path_for(project, _only_active(project) if slug is None else slug)
    if link := link_in(project, path):
        raise RefusedError(f"{link} is a symbolic link; a work log must be a regular file")
    require_included(project, path)
    source = project.source(path)
    if source is None:
        known = "".join(f"\n  {row.name}: {row.label}" for row in listing(project))
        raise RefusedError(f"{path.name} is missing (searched {path.parent}){known}")
    if fault := source.content.fault:
        raise RefusedError(f"{source.relative} {fault.reason}")
    if read_worklog(source.document).status.verdict == "malformed":
        lines = enumerate(source.document.lines[1:], 2)
        misplaced = "".join(
            f"\nLine {number} is a status line in the wrong position; it belongs on line 1."
            for number, line in lines
            if line.startswith(PREFIX)
        )
        raise RefusedError(
            f"line 1 of {source.relative} is malformed. It must be one of:"
            f"\n  {ACTIVE_FORM}\n  {CLOSED_FORM}{misplaced}"
        )
    if ban := write_refusal(source):
        field = read_worklog(source.document).status.values.get("slug")
        mismatch = f" (its slug={field} differs from its file name)" if field != path.stem else ""
        raise RefusedError(ban + mismatch, question=_which(project, f"{path.stem} is closed. "))
    return source


def _which(project: Project, opening: str = "") -> Question | None:
    choices = [
        Choice(slug := source.path.stem, {"slug": slug}, read_worklog(source.document).progress)
        for source in active(project)
    ]
    return Question(f"{opening}Which work log?", choices) if choices else None


def _only_active(project: Project) -> str:
    if os.path.islink(project.root / FOLDER):
        raise RefusedError(f"{FOLDER} is a symbolic link; it must be a real folder")
    if not (slugs := [source.path.stem for source in active(project)]):
        raise RefusedError("no work log is active", "`worklog-lsp new` starts one")
    if len(slugs) > 1:
        reason = f"several work logs are active; name one: {listed(slugs, 'or')}"
        raise RefusedError(reason, question=_which(project))
    return slugs[0]
