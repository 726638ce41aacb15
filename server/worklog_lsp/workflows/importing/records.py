"""A folder of decision records, as decisions."""

import re
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from urllib.parse import unquote

from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.project.git import Repository
from worklog_lsp.project.renames import earlier_names
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text import words
from worklog_lsp.text.dates import parse_loosely
from worklog_lsp.text.escape import quoted
from worklog_lsp.workflows.importing.decision_record import Record, Status, read_record
from worklog_lsp.workflows.importing.survey import KNOWN, Candidate, Survey

_NO_RECORD = (
    r"(?i)^(?:(?:adr|madr|decision|record|0+|[xn]+)[\W_])*template"
    r"|^(?:readme|_?index|toc|summary|contributing)$"
)
_MOST_RENAMES = 8
_USUAL_FOLDER = r"(?i)(?:^|/)(?:adrs?|[\w-]*decisions?(?:[_-]records?|[_-]log)?)$"


def record_folders(project: Project) -> list[str]:
    """The tracked folders that are named as such folders usually are."""
    files = project.git.ask(Repository.tracked_files) or ()
    folders = {name.rpartition("/")[0] for name in files if name.endswith(".md")}
    return sorted(each for each in folders if re.search(_USUAL_FOLDER, each))


def entry_of(project: Project, log: Log, name: str, title: str) -> Entry | None:
    """The last entry that names the record's file, and that is or was a decision with its title."""
    names = [name, *earlier_names(project, name)]
    naming = [e for each in names for e in log.by_name.get(each, ()) if each in e.text.arrow_names]
    own = [each for each in naming if words.key(each.headline) == words.key(title)]
    # The record may have been given another title since.
    alone = [each for each in naming if each.type == "decision" and len(each.text.paths) == 1]
    return next(reversed(own or alone), None)


def _first_days(repository: Repository, names: tuple[str, ...]) -> dict[str, str]:
    """The day on which each file was first committed, under whatever name."""
    days: dict[str, str] = {}
    present = {name: name for name in names}
    for _ in range(_MOST_RENAMES):
        options = ("--diff-filter=A", "--name-status", "--no-renames")
        commits = repository.log(*options, paths=[*present]) if present else []
        # The first commit of a shallow clone only seems to add all files.
        whole = (each for each in commits if each.parents or not repository.is_shallow())
        adding = {f.path: commit for commit in whole for f in commit.files if f.path in present}
        days |= {present[name]: commit.author_date for name, commit in adding.items()}
        present = {
            file.old_path: present[file.path]
            for commit in {*adding.values()}
            for own in repository.log("-1", "-M30%", "--name-status", revision=commit.id)
            for file in own.files
            if file.old_path and adding.get(file.path) == commit
        }
    return days


def _days(project: Project, records: dict[str, Record]) -> dict[str, str]:
    days = {}
    for name, record in records.items():
        in_name = re.match(r"\d{4}-?\d\d-?\d\d", name.rpartition("/")[2])
        if day := record.day or (parse_loosely(in_name[0]) if in_name else None):
            days[name] = str(day)
    undated = tuple(name for name in records if name not in days)
    return days | ((project.git.ask(_first_days, undated) if undated else None) or {})


def _predecessors(records: dict[str, Record]) -> dict[str, set[str]]:
    """By each record, those that either side says it supersedes."""
    by_reference: dict[tuple[str, str], list[str]] = {}
    for name in records:
        folder, _, file = name.rpartition("/")
        number = re.match(r"(?i)(?:adr[_-]?)?0*(\d{1,5})(?!\d|-\d\d-)", file)
        for reference in (file, *(number.groups() if number else ())):
            by_reference.setdefault((folder, reference), []).append(name)

    def meant(name: str, references: list[str]) -> list[str]:
        found = (
            by_reference.get((name.rpartition("/")[0], unquote(each)), []) for each in references
        )
        return [each[0] for each in found if len(each) == 1 and each[0] != name]

    earlier: dict[str, set[str]] = {name: set() for name in records}
    for name, record in records.items():
        # A draft only proposes to supersede.
        if record.status not in (Status.DRAFT, Status.REJECTED):
            earlier[name].update(meant(name, record.supersedes))
        for successor in meant(name, record.superseded_by):
            earlier[successor].add(name)
    return earlier


def _reason_to_leave(record: Record, day: str | None) -> str:
    if record.status in (Status.DRAFT, Status.REJECTED, Status.DEPRECATED):
        return f"is {record.status}"
    if record.written_status and not record.status:
        return f"has the unknown status {quoted(record.written_status)}"
    # MADR lets a record go without a status.
    if not record.title or not (record.status or record.opening):
        return "has no title, or neither a status nor a decision"
    if record.written_day and not record.day:
        return f"has the ambiguous date {quoted(record.written_day)}"
    return "" if day else "has no date, and git knows none"


def survey_records(project: Project, log: Log, folder: Path) -> Survey:
    survey, records = Survey("record"), {}
    for path in sorted(project.markdown_below(folder)):
        name, source = project.relative(path), project.readable(path)
        if re.search(_NO_RECORD, path.stem):
            survey.leave_out(name, "is a template or an index")
        elif source is None:
            survey.leave_out(name, "cannot be read")
        else:
            records[name] = read_record(source.document)
    earlier, days = _predecessors(records), _days(project, records)
    try:
        newest_first = [*TopologicalSorter(earlier).static_order()][::-1]
    except CycleError as cycle:
        for name in {*cycle.args[1]}:
            survey.leave_out(name, "supersedes itself by way of others, so none was taken")
        return survey
    taken: dict[str, Candidate] = {}
    for name in newest_first:
        record, successors = records[name], [each for each in records if name in earlier[each]]
        reason = _reason_to_leave(record, days.get(name))
        has_ended = record.status is Status.SUPERSEDED or record.superseded_by or successors
        if entry := entry_of(project, log, name, record.title):
            is_stale = (
                (has_ended or reason) and not log.successor(entry) and not taken.keys() & successors
            )
            reason = (
                "has ended since it was imported (`log retire` ends its entry)"
                if is_stale
                else KNOWN
            )
        elif has_ended and not reason and not taken.keys() & successors:
            reason = "is superseded, and no new record says by what"
        if reason:
            survey.leave_out(name, reason)
        else:
            said = record.title, record.opening, [name], sorted(earlier[name])
            taken[name] = Candidate(name, days[name], "decision", *said)

    def place(name: str) -> tuple[str, int]:
        """By date, but always below those that it supersedes."""
        above = [place(each) for each in earlier[name] if each in taken]
        return max([(days[name], 0), *((day, depth + 1) for day, depth in above)])

    survey.candidates = [taken[name] for name in sorted(taken, key=lambda n: (place(n), n))]
    return survey
