"""The files of `.worklog/pending/`: which they are, their order, and the name of the next."""

import os
import time
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from worklog_lsp.project import disk
from worklog_lsp.project.snapshot import OPEN_FILES, Project, tracked
from worklog_lsp.text.document import Document
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import slugify

from ..files import PENDING_PATH

_LIKE_NOTES = lazy_pattern(r"\.(?!md$)(?i:md|markdown|txt)$|^[^.]*$")
_DAY_AND_TIME = lazy_pattern(r"(?:(\d{4}-\d\d-\d\d)(?:-(\d{6})-)?)?")


def is_pending(relative: str) -> bool:
    folder, _, name = relative.rpartition("/")
    is_ours = folder == PENDING_PATH and name.endswith(".md")
    return is_ours and name.lower() != "readme.md" and not name.startswith(".")


@memoized
def takes_pending(project: Project) -> bool:
    """Whether new entries go to files of their own."""
    folder = project.root / PENDING_PATH
    is_there = project.exists(folder) and folder.is_dir()
    return is_there or any(path.parent == folder for path in project.drafts)


def place_in_order(name: str) -> tuple[str, str, str]:
    """A pending file's sort key. Names with no date or time come first, so a new file is last."""
    found = _DAY_AND_TIME.match(name)
    day, clock = found.groups("") if found else ("", "")
    return day, clock, name


def new_name(today: date, headline: str, others: Iterable[Path]) -> str:
    """A unique name that sorts after all the others.

    The time alone would not do: another clone's clock may be ahead, and two entries may be written
    in one second.
    """
    last_day, last_time, _ = max([place_in_order(path.name) for path in others] or [("", "", "")])
    after_last = last_day, f"{min(int(last_time or 0) + 1, 999_999):06}"
    day, clock = max((str(today), time.strftime("%H%M%S", time.gmtime())), after_last)
    return "-".join(filter(None, [day, clock, slugify(headline), os.urandom(4).hex()])) + ".md"


def pending_paths(project: Project) -> list[Path]:
    found = project.markdown_in(project.root / PENDING_PATH) if takes_pending(project) else []
    own = (path for path in found if is_pending(f"{PENDING_PATH}/{path.name}"))
    return sorted(own, key=lambda path: place_in_order(path.name))


@tracked
def unread_names(project: Project) -> list[str]:
    """The names in the folder that look like notes but are not read as pending files."""
    project.snapshot.note_listing(folder := project.root / PENDING_PATH)
    found = (item for item in disk.list_folder(folder) if not item.name.startswith("."))
    return sorted(item.name for item in found if item.is_dir() or _LIKE_NOTES.search(item.name))


def _text_of(project: Project, path: Path) -> Document | None:
    source = project.readable(path)
    return source.document if source else None


@tracked
def _closed_files(project: Project, _folder_stamp: object) -> dict[Path, Document | None]:
    """The texts of the pending files that are not open in an editor.

    An open file has None, so that a keystroke in it leaves this answer valid.
    """
    paths, opened = pending_paths(project), project.snapshot.buffers
    return {path: None if path in opened else _text_of(project, path) for path in paths}


def pending_files(project: Project) -> list[tuple[Path, Document]]:
    """The pending files that can be read, in their order."""
    if not takes_pending(project):
        return []
    folder, snapshot = project.root / PENDING_PATH, project.snapshot
    closed = _closed_files(project, snapshot.stamp_of(folder) if snapshot.keeps_answers else None)
    snapshot.value_of(OPEN_FILES)
    changed = (p for p in [*snapshot.buffers, *project.drafts] if is_pending(project.relative(p)))
    files = closed | {path: _text_of(project, path) for path in changed}
    found = [(path, document) for path, document in files.items() if document]
    is_sorted = len(files) == len(closed)
    return found if is_sorted else sorted(found, key=lambda file: place_in_order(file[0].name))
