"""A folder of decision records, as decisions."""

import os
import posixpath
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.project import disk
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.renames import earlier_names
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import RefusedError
from worklog_lsp.text import words
from worklog_lsp.text.dates import parse_loosely
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import listed, quoted, shorten
from worklog_lsp.workflows.importing.decision_record import (
    DecisionRecord,
    RecordStatus,
    foreign_record,
    read_record,
)
from worklog_lsp.workflows.importing.supersession import RecordLink, mentions_a_record, plain_links
from worklog_lsp.workflows.importing.survey import KNOWN, NOT_PICKED, Candidate, Survey

_NO_RECORD = (
    r"(?i)^(?:(?:adr|madr|decision|record|0+|[xn]+)[\W_])*template"
    r"|^(?:readme|_?index|toc|summary|contributing)$"
)
_MARKDOWN = r"(?i)\.(?:md|markdown|mdx)$"
_DOCUMENT = rf"{_MARKDOWN}|\.(?:adoc|asciidoc|asc|rst|org|txt|html?|textile|tex|docx?|odt|pdf)$"
_AGAINST = "Decided against (rejected): "
_SEE_ONLY = "(`--only` takes it)"
_ENDED = "has changed its status since it was imported (`log retire` ends its entry)"
_MOST_RENAMES = 8
_USUAL_FOLDER = r"(?i)(?:^|/)(?:adrs?|[\w-]*decisions?(?:[_-]records?|[_-]log)?)$"


def record_folders(project: Project) -> list[str]:
    """The tracked folders that are named as such folders usually are."""
    files = project.git.ask(Repository.tracked_files) or ()
    folders = {name.rpartition("/")[0] for name in files if re.search(_DOCUMENT, name)}
    return sorted(folder for folder in folders if re.search(_USUAL_FOLDER, folder))


def _entry_of(project: Project, log: Log, name: str, title: str, day: str) -> Entry | None:
    """The last entry that names the record's file, and that is or was a decision with its title."""
    names = [name]
    with suppress(GitFailedError):
        names += earlier_names(project, name)
    naming = [
        entry
        for path in names
        for entry in log.by_name.get(path, ())
        if path in entry.text.arrow_names
    ]
    own = [entry for entry in naming if words.key(entry.headline) == words.key(title)]
    # The record may have been given another title since. 0.3.0 left no mark, but took its date.
    decisions = (entry for entry in naming if entry.type == "decision")
    alone = [entry for entry in decisions if entry.text.is_imported or str(entry.day) == day]
    return next(reversed(own or alone), None)


def _renames_in(repository: Repository, commit: str) -> dict[str, str]:
    """The old name of each document that a commit renamed, by its new name.

    Other files are not compared, since a partial clone may lack them.
    """
    documents = [
        f.path
        for c in repository.log("-1", "--name-status", "--no-renames", revision=commit)
        for f in c.files
        if re.search(_DOCUMENT, f.path)
    ]
    found = repository.log("-1", "-M30%", "--name-status", paths=documents[:200], revision=commit)
    return {file.path: file.old_path for own in found for file in own.files if file.old_path}


def _first_days(repository: Repository, names: tuple[str, ...]) -> dict[str, str]:
    """The day on which each file was first committed, under whatever name."""
    days: dict[str, str] = {}
    present = {name: name for name in names}
    for _ in range(_MOST_RENAMES):
        options = ("--diff-filter=A", "--name-status", "--no-renames")
        commits = repository.log(*options, paths=[*present]) if present else []
        # The first commit of a shallow clone only seems to add all files.
        whole = (commit for commit in commits if commit.parents or not repository.is_shallow())
        adding = {f.path: commit for commit in whole for f in commit.files if f.path in present}
        days |= {present[name]: commit.author_date for name, commit in adding.items()}
        earlier: dict[str, str] = {}
        for commit in {*adding.values()}:
            own = {path for path in adding if adding[path] == commit}
            try:
                renames = _renames_in(repository, commit.id)
            except GitFailedError:
                # The file may be older than it seems.
                days = {
                    name: day for name, day in days.items() if name not in map(present.get, own)
                }
                continue
            earlier |= {renames[path]: present[path] for path in own if path in renames}
        present = earlier
    return days


def _days(project: Project, records: dict[str, DecisionRecord]) -> dict[str, str]:
    days = {}
    for name, record in records.items():
        in_name = re.match(r"\d{4}-?\d\d-?\d\d", name.rpartition("/")[2])
        if day := record.day or (parse_loosely(in_name[0]) if in_name else None):
            days[name] = str(day)
    undated = tuple(name for name in records if name not in days)
    return days | ((project.git.ask(_first_days, undated) if undated else None) or {})


def _read(project: Project, folder: Path) -> tuple[dict[str, DecisionRecord], dict[str, str]]:
    """Every document of the folder as a record, and for some the reason to leave them out."""
    records, reasons = {}, {}
    for path in (p for p in disk.files_below(folder) if re.search(_DOCUMENT, p.name)):
        name, source = project.relative(path), project.readable(path)
        is_markdown = re.search(_MARKDOWN, path.name)
        document = source.document if source else Document.of("")
        records[name] = read_record(document) if is_markdown else foreign_record(document)
        if re.search(_NO_RECORD, path.stem):
            reasons[name] = "is a template or an index"
        elif source is None or not is_markdown:
            reasons[name] = f"is in a form that cannot be read {_SEE_ONLY}"
    return records, reasons


def _links(
    records: dict[str, DecisionRecord], survey: Survey, skipped: Collection[str]
) -> set[RecordLink]:
    links: set[RecordLink] = set()
    for name, record in ((n, r) for n, r in records.items() if n not in skipped):
        claims = {claim: plain_links(name, claim, records) for claim in record.claims}
        links.update(link for own in claims.values() for link in own)
        unclear = (claim for claim, own in claims.items() if not own)
        if claim := next((text for text in unclear if mentions_a_record(name, text, records)), ""):
            survey.notes.append(
                f"{name} says {quoted(claim, 120)}. That does not plainly name one whole record, "
                "so it ends none."
            )
    # A draft only proposes to supersede.
    undecided = (RecordStatus.DRAFT, RecordStatus.REJECTED, RecordStatus.WITHDRAWN)
    links = {link for link in links if records[link.new].status not in undecided}
    while True:
        try:
            TopologicalSorter(_earlier(records, links)).prepare()
        except CycleError as error:
            circle = sorted({*error.args[1]})
            links = {link for link in links if not {*link} <= {*circle}}
            survey.notes.append(f"{listed(circle)} supersede each other, so none of that counts.")
        else:
            return links


def _earlier(records: Iterable[str], links: set[RecordLink]) -> dict[str, list[str]]:
    return {name: sorted(link.old for link in links if link.new == name) for name in records}


def _reason_to_leave(record: DecisionRecord, day: str | None) -> str:
    if record.status in (RecordStatus.DRAFT, RecordStatus.WITHDRAWN, RecordStatus.DEPRECATED):
        return f"is {record.status}"
    if record.written_status and not record.status:
        return f"has the unknown status {quoted(record.written_status)} {_SEE_ONLY}"
    # MADR lets a record go without a status.
    if not record.title or not (record.status or record.opening):
        return f"has no title, or neither a status nor a decision {_SEE_ONLY}"
    if record.written_day and not record.day:
        return f"has the ambiguous date {quoted(record.written_day)} {_SEE_ONLY}"
    return "" if day else "has no date, and git knows none"


def _headline(name: str, record: DecisionRecord) -> str:
    title = record.title or Path(name).stem
    return _AGAINST + title if record.status is RecordStatus.REJECTED else title


def _bullets(record: DecisionRecord, has_successor: bool) -> list[str]:
    """The entry's bullets.

    The status is quoted unless it is a plain "accepted" or has a successor.
    """
    is_qualified = re.search(
        r"(?i)super[sc]eded|replaced|amended|reject|deprecat", record.written_status
    )
    is_plain = has_successor or (record.status is RecordStatus.ACCEPTED and not is_qualified)
    status = f"its status: {shorten(record.written_status, 400)}"
    own = [status] if record.written_status and not is_plain else []
    if record.status is RecordStatus.REJECTED and record.opening:
        return [*own, f"the rejected record says: {record.opening[0]}", *record.opening[1:]]
    return [*own, *record.opening]


def _picked(
    names: Collection[str], only: Sequence[str], links: set[RecordLink], survey: Survey
) -> set[str]:
    """The records that `--only` names, with those that they supersede or are superseded by.

    Alone, a superseded record would seem to hold, and could not be added later below its successor.
    """
    picked = set()
    for text in only:
        given = posixpath.normpath(text.replace(os.sep, "/"))
        fitting = [given] if given in names else [n for n in names if n.endswith(f"/{given}")]
        if len(fitting) != 1:
            raise RefusedError(f"{quoted(text, 200)} is not the path of one record in this folder")
        picked.add(fitting[0])
    while halves := [link for link in sorted(links) if len(picked & {*link}) == 1]:
        picked.update(halves[0])
        survey.notes.append(f"{halves[0].new} supersedes {halves[0].old}, so they go together.")
    return picked


def survey_records(project: Project, log: Log, folder: Path, only: Sequence[str] | None) -> Survey:
    survey, (records, unread) = Survey("record"), _read(project, folder)
    links, days = _links(records, survey, unread), _days(project, records)
    earlier, picked = _earlier(records, links), _picked(records, only or (), links, survey)
    taken: dict[str, Candidate] = {}
    survey.titles = {name: record.title or name for name, record in records.items()}
    for name in [*TopologicalSorter(earlier).static_order()][::-1]:
        record, successors = records[name], {link.new for link in links if link.old == name}
        is_followed, headline = bool(successors & taken.keys()), _headline(name, record)
        reason = unread.get(name) or _reason_to_leave(record, days.get(name))
        is_in_doubt = any(mentions_a_record(name, claim, records) for claim in record.claims)
        if is_followed and record.status is RecordStatus.DEPRECATED:
            reason = ""
        elif not is_followed and (
            successors or (record.status is RecordStatus.SUPERSEDED and not is_in_doubt)
        ):
            reason = reason or "is superseded, and no new record says by what"
        if entry := _entry_of(project, log, name, headline, days.get(name, "")):
            has_turned = entry.headline.startswith(_AGAINST) != headline.startswith(_AGAINST)
            has_ended = has_turned or (
                reason and _SEE_ONLY not in reason and record.status is not RecordStatus.DRAFT
            )
            is_stale = has_ended and not log.successor(entry) and not is_followed
            survey.leave_out(name, _ENDED if is_stale else KNOWN)
            survey.entries[name] = entry
        elif name not in picked and (reason or only is not None):
            survey.leave_out(name, reason or NOT_PICKED)
        else:
            day = days.setdefault(name, str(project.today))
            said = headline, _bullets(record, is_followed), [name], earlier[name]
            taken[name] = Candidate(name, day, "decision", *said)

    def place(name: str) -> tuple[str, int]:
        """A sort key by date, which also puts a record below those that it supersedes."""
        above = [place(old) for old in earlier[name] if old in taken]
        return max([(days[name], 0), *((day, depth + 1) for day, depth in above)])

    survey.candidates = [taken[name] for name in sorted(taken, key=lambda n: (place(n), n))]
    return survey
