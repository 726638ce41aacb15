"""The rules for what makes a file a work log: line 1, its name and its place."""

import re
from collections.abc import Iterator
from functools import partial

from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.renames import committed_name
from worklog_lsp.project.snapshot import Project, Source, tracked
from worklog_lsp.results import Action, Change, FileChange, Safety
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.dates import parse_iso, parse_loosely
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.edits import delete_block, insert_block, insert_lines, replace_lines
from worklog_lsp.text.escape import quoted, shorten
from worklog_lsp.text.words import is_typo, nearest, slugify

from ...common.fixes import MANUAL, SAFE, UNSAFE, edit_fix
from ...common.rule import ERROR, HINT, INFORMATION, WARNING, Problem, Problems, Rules
from .. import files
from ..model.reader import read_worklog
from ..model.status_line import (
    ACTIVE_FORM,
    PREFIX,
    SLUG_PATTERN,
    StatusLine,
    format_status_line,
    is_marked,
    line_meant,
    read_status_line,
    slug_fault,
)
from ..queries import committed_line_one

RULES = Rules()


@RULES.define("status-line-malformed", ERROR, about_identity=True)
def status_line_malformed(source: Source) -> Problems:
    """Line 1 is neither the active nor the closed form.

    Tools find active work logs by line 1 alone, and refuse to update one that differs in any way.
    A file with no sign of a work log, in a folder that has none, gets only a hint.
    Wrong: <!-- Work log: status=Active slug=exports created=2026-3-2 -->
    Right: <!-- Work log: status=active slug=exports created=2026-03-02 -->
    Fix: Rebuild it from what is there (safe if nothing is guessed). What is missing comes from
        git where that has the line (unsafe).
    """
    document = source.document
    status = read_worklog(document).status
    if status.verdict != "malformed":
        return
    meant = line_meant(document.lines[0], source.path.stem)
    if meant and not (status.is_marked and _rebuilds(source, status)[0].safety is SAFE):
        fix = edit_fix("Correct the typo", UNSAFE, replace_lines(document, 0, 1, [meant]))
        span, fault = next(_faults(document.lines[0], status)) if status.is_marked else (None, "")
        message = f"Line 1 is malformed: {fault or 'it has a typo'}. It should read {meant}"
        yield Problem(span or document.line_span(0), message, [fix])
        return
    if status.is_marked:
        span, fault = next(_faults(document.lines[0], status))
        yield Problem(
            span or document.line_span(0),
            f"Line 1 is malformed: {fault}.",
            _rebuilds(source, status),
        )
        return
    marked = [n for n, line in enumerate(document.lines) if is_marked(line)]
    if marked:
        fixes = [_move_up(source, marked[0])]
    elif line := _committed(source)[0]:
        fixes = _putting_back(source, line)
    else:
        line = format_status_line(_slug_for(source, ""), _earliest_date(source))
        is_guess = files.may_be_a_diary(source) or _may_say_closed(document.lines[0])
        edit = insert_block(document, 0, [line])
        fixes = [edit_fix("Insert a status line", MANUAL if is_guess else UNSAFE, edit)]
    if files.may_be_a_diary(source):
        message = f"If this is meant as a work log, line 1 must be: {ACTIVE_FORM}"
        yield Problem(document.line_span(0), message, fixes, severity=HINT)
    else:
        yield Problem(
            document.line_span(0), f"Line 1 must be the status line: {ACTIVE_FORM}", fixes
        )


def _putting_back(source: Source, line: str) -> list[Action]:
    """Fixes that restore line 1 from git. The work log may have been closed since that commit."""
    document, values = source.document, read_status_line(line).values
    insert = partial(insert_block if document.lines[0] else insert_lines, document, 0)
    title, log = "Put back the status line from git", read_worklog(document)
    was_closed_early = any("Closed with" in decision.title for decision in log.decisions)
    if values["status"] == "closed":
        return [edit_fix(title, UNSAFE, insert([line]))]
    closed = format_status_line(values["slug"], values["created"], source.project.today)
    safety = UNSAFE if log.remaining_work and not was_closed_early else MANUAL
    return [
        edit_fix(
            f"{title}, as active (this reopens it if it was closed since)", safety, insert([line])
        ),
        edit_fix(f"{title}, as closed today", MANUAL, insert([closed])),
    ]


def _may_say_closed(line: str) -> bool:
    return any(is_typo(word, "closed") for word in re.findall(r"(?<![\w-])[a-zA-Z]+(?!-\w)", line))


def _faults(line: str, status: StatusLine) -> Iterator[tuple[Span | None, str]]:
    values, spans = status.values, status.spans
    state = values.get("status", "")
    for name in ("status", "slug", "created", *(["closed"] if state.lower() == "closed" else [])):
        value = values.get(name, "")
        if not value:
            yield None, f"`{name}=` is missing"
        elif name == "status" and value not in ("active", "closed"):
            yield spans[name], f"`status={shorten(value)}` must be `active` or `closed`"
        elif name == "slug" and not re.fullmatch(SLUG_PATTERN, value):
            yield spans[name], f"`slug={shorten(value)}` {slug_fault(value)}"
        elif name in ("created", "closed") and not parse_iso(value):
            yield spans[name], f"`{name}={shorten(value)}` must be a date as YYYY-MM-DD"
    if state == "active" and "closed" in values:
        yield spans["closed"], "an active work log has no `closed=`"
    if status.extra:
        yield None, f"{quoted(status.extra)} does not belong in it"
    if line != line.strip():
        yield Span.on(0, 0, len(line)), "it has white space before or after it"
    if not line.endswith(" -->"):
        yield None, "it must end with ` -->`"
    if not line.startswith("<!-- Work log: "):
        yield None, "it must start with `<!-- Work log: `"
    yield None, "its fields must stand in order, unquoted, one plain space apart: " + ACTIVE_FORM


def _slug_for(source: Source, written: str) -> str:
    if re.fullmatch(SLUG_PATTERN, written):
        return written
    return slugify(source.path.stem) or slugify(written) or "work"


def _committed(source: Source) -> tuple[str, str]:
    """Its last sound line 1, and the day of its first commit. Each is empty if git has none."""
    try:
        name = committed_name(source.project, source.relative)
        is_tracked = name != source.relative or ((old := source.committed()) and old.line_count)
        found = source.project.git.ask(committed_line_one, name) if is_tracked else None
    except GitFailedError:
        # The line is malformed all the same.
        return "", ""
    return found or ("", "")


def _earliest_date(source: Source) -> str:
    found = [*re.findall(r"\d{4}-\d\d-\d\d", source.document.text), _committed(source)[1]]
    return str(min([source.project.today, *filter(None, map(parse_iso, found))]))


def _rebuilds(source: Source, status: StatusLine) -> list[Action]:
    values = status.values
    written = values.get("status", "").lower()
    created, closed = (parse_loosely(values.get(name, "")) for name in ("created", "closed"))
    slug = _slug_for(source, values.get("slug", ""))
    lacks_some = not (written and created and (closed or written == "active"))
    known = read_status_line(_committed(source)[0]).values if lacks_some else {}

    def rebuild(title: str, safety: Safety, state: str) -> Action:
        day = (closed or known.get("closed") or source.project.today) if state == "closed" else None
        start = created or known.get("created") or _earliest_date(source)
        lines = [format_status_line(slug, start, day)]
        lines += [f"<!-- {status.extra} -->"] if status.extra else []
        return edit_fix(title, safety, replace_lines(source.document, 0, 1, lines))

    state = (
        nearest(written, ["active", "closed"], 70)
        if written
        else "closed"
        if closed
        else known.get("status", "active")
    )
    unreadable = any(
        values.get(name) and not day for name, day in (("created", created), ("closed", closed))
    )
    if (
        state is None
        or unreadable
        or (state == "active" and (values.get("closed") or _may_say_closed(status.extra)))
    ):
        return [
            rebuild(f"Rebuild line 1 as {status}", MANUAL, status)
            for status in ("active", "closed")
        ]
    same_slug = slugify(values.get("slug", ""), 1000) in (slug, "") and slug in (
        values.get("slug"),
        source.path.stem,
    )
    is_whole = state == written and created and (closed or state == "active")
    has_time = any(":" in values.get(name, "") for name in ("created", "closed"))
    is_safe = is_whole and same_slug and not status.extra and not has_time
    return [rebuild("Rebuild line 1", SAFE if is_safe else UNSAFE, state)]


def _move_up(source: Source, line: int) -> Action:
    document = source.document
    blank_above = not any(text.strip() for text in document.lines[:line])
    if blank_above:
        edits = [replace_lines(document, 0, line + 1, [document.lines[line]])]
    else:
        edits = [
            insert_block(document, 0, [document.lines[line]]),
            delete_block(document, line, line + 1),
        ]
    # One in a fence may be an example, and among several the first may not be the right one.
    is_only = sum(map(is_marked, document.lines)) == 1
    in_fence = any(start <= line < stop for start, stop in scan_blocks(document).fences)
    # No guess may close a work log.
    guess = MANUAL if "status=closed" in document.lines[line] else UNSAFE
    return edit_fix(
        "Move the status line to line 1", SAFE if is_only and not in_fence else guess, *edits
    )


@RULES.define("status-line-misplaced", ERROR, about_identity=True)
def status_line_misplaced(source: Source) -> Problems:
    """A line other than line 1 starts with `<!-- Work log: status=`, even in a code fence.

    Tools that search for the status line would find the wrong one.
    Wrong:
        # Work log: Exports

        <!-- Work log: status=active slug=exports created=2026-03-02 -->
    Right: (the status line as line 1, above the title)
    Fix: Move it to line 1 if that is no status line (safe; from a fence or among several unsafe,
        and then manual if it says closed). Otherwise remove it (unsafe).
    """
    document = source.document
    first_is_taken = is_marked(document.lines[0])
    for number, line in enumerate(document.lines):
        if number and line.startswith(PREFIX):
            if not first_is_taken:
                fix, first_is_taken = _move_up(source, number), True
            else:
                has_more = read_status_line(line).extra or len(line) > 1000
                edit = delete_block(document, number, number + 1)
                fix = edit_fix("Remove this status line", MANUAL if has_more else UNSAFE, edit)
            yield Problem(
                document.line_span(number), "A status line belongs on line 1 only.", [fix]
            )


@RULES.define("slug-mismatch", WARNING, about_the_name=True)
def slug_mismatch(source: Source) -> Problems:
    """`slug=` differs from the file's name.

    The file's name decides. In a closed work log this is only information.
    Wrong: <!-- Work log: status=active slug=old-name created=2026-03-02 -->
    Right: <!-- Work log: status=active slug=exports created=2026-03-02 -->
    Fix: Correct the field (safe; in a closed work log manual).
    """
    log, name = read_worklog(source.document), source.path.stem
    written = log.status.values.get("slug", name)
    if log.status.verdict != "malformed" and written != name and not slug_fault(name):
        span = log.status.spans["slug"]
        message = f"The slug `{shorten(written)}` differs from the file's name, `{name}`."
        fix = edit_fix(
            f"Change the slug to `{name}`", MANUAL if log.is_closed else SAFE, Edit(span, name)
        )
        fixes = [] if files.link_in(source.project, source.path) else [fix]
        yield Problem(span, message, fixes, severity=INFORMATION if log.is_closed else None)


@RULES.define("file-name-invalid", ERROR, about_identity=True, about_the_name=True)
def file_name_invalid(source: Source) -> Problems:
    """The file's name is no slug: lower-case letters and digits joined by single hyphens, at most
    40 characters, and none of `new`, `update` and `close`.

    No command can name such a work log, and it is never listed as active.
    Wrong: (docs/worklogs/My Exports.md)
    Right: (docs/worklogs/my-exports.md)
    Fix: Rename the file (manual).
    """
    fault = slug_fault(source.path.stem)
    if not fault:
        return
    status, document = read_worklog(source.document).status, source.document
    names = (
        status.values.get("slug", ""),
        slugify(source.path.stem),
        f"{slugify(source.path.stem, 35)}-work",
    )
    targets = (source.path.with_name(f"{name}.md") for name in names if not slug_fault(name))
    fixes = []
    target = next((path for path in targets if not source.project.exists(path)), None)
    if target and not files.link_in(source.project, source.path):
        edits = (
            [Edit(status.spans["slug"], target.stem)]
            if status.verdict == "active" and status.spans
            else []
        )
        change = Change((FileChange(source.path, document, document.apply(edits), target),))
        fixes = [Action(f"Rename the file to {target.name}", MANUAL, lambda: change)]
    message = f"The file's name, {quoted(source.path.name)}, {fault}."
    yield Problem(document.line_span(0), message, fixes)


@RULES.define("worklog-symlink", ERROR, about_the_file=True)
def worklog_symlink(source: Source) -> Problems:
    """The work log, or `docs/worklogs`, is a symbolic link.

    The format's tools do not follow links, so it is never listed or written.
    Wrong: (docs/worklogs/exports.md -> ../notes.md)
    Right: (docs/worklogs/exports.md as a regular file)
    """
    if link := files.link_in(source.project, source.path):
        message = f"{quoted(link)} is a symbolic link. A work log must be a regular file."
        yield Problem(source.document.line_span(0), message)


@tracked
def _names(project: Project) -> frozenset[str]:
    return frozenset(map(project.relative, files.find(project)))


def _ignored(project: Project) -> frozenset[str]:
    return project.git.ask(Repository.ignored, _names(project)) or frozenset()


@RULES.define("worklog-ignored", WARNING)
def worklog_ignored(source: Source) -> Problems:
    """git ignores the work log.

    It will not be committed, so no other clone or session will see it.
    Wrong: (`docs/` in .gitignore)
    Right: (`docs/*` and `!docs/worklogs/` in .gitignore)
    """
    # git refuses to look behind a link.
    is_checkable = (
        source.project.git.repository and source.path.parent == source.path.parent.resolve()
    )
    if is_checkable and source.relative in _ignored(source.project):
        message = "git ignores this file, so it will not be committed. Change .gitignore."
        yield Problem(source.document.line_span(0), message)
