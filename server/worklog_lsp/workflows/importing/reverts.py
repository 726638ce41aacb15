"""The reverts in git's history whose change has not come back, as failures."""

from collections.abc import Sequence

from worklog_lsp.dead_ends.commits import HASH_LENGTH, files_of
from worklog_lsp.dead_ends.sampling import is_code
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import RefusedError
from worklog_lsp.text.escape import listed, quoted, some
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.workflows.importing import revert_message as message
from worklog_lsp.workflows.importing.returns import that_came_back
from worklog_lsp.workflows.importing.survey import KNOWN, NOT_PICKED, Candidate, Survey
from worklog_lsp.workflows.importing.undoing import Revert, find_reverts

_MOST_SUBJECTS = 3
#: A change that has stood for this long was not tried, but has had its time.
_LONGEST_TRIAL_SECONDS = 2 * 365 * 86400
# These words only leave a revert out. They never decide what is written.
_NO_LONGER_NEEDED = lazy_pattern(
    r"(?i)(?:\bno longer|\bnot|n't) (?:needed|necessary|required)|\bobsolete\b"
    r"|\bnow (?:enabled|fixed|supported|available)"
)
_STOPGAP = lazy_pattern(
    r"(?i)\btemporar|^\W*(?:tmp|temp|wip)\b"
    r"|\b(?:work[ -]?around|pin|restrict to|for now|is down|ignore failing)\b"
)
_WENT_WRONG = lazy_pattern(
    r"(?i)\b(?:but|assumed|thought|however|wrong|broke\w*|breaks?|fail\w+|caus\w+|regress\w+)\b"
)


def _titles(revert: Revert) -> list[str]:
    return [*dict.fromkeys(map(message.title_of, revert.undone))]


def _headline(revert: Revert) -> str:
    if not (titles := _titles(revert)):
        unknown = f"what commit {revert.commit.id[:HASH_LENGTH]} took out"
        return message.quoted_subject(revert.commit) or unknown
    more = [f"and {len(titles) - _MOST_SUBJECTS} more"] if titles[_MOST_SUBJECTS:] else []
    return "; ".join([*titles[:_MOST_SUBJECTS], *more])


def _where_to_look(revert: Revert) -> str:
    """The revert's own pull request, or else the issues that it names."""
    undone = {number for old in revert.undone for number in message.numbers_in(old)}
    others = [number for number in message.numbers_in(revert.commit) if number not in undone]
    own = message.own_number(revert.commit)
    return (
        f"pull request {own}"
        if own in others
        else some(others or message.links_in(revert.commit), 3)
    )


def _without_a_reason(revert: Revert) -> list[str]:
    subject, place = message.title_of(revert.commit), _where_to_look(revert)
    see = f"; see {place}" if place else ""
    if not message.adds_words(subject, _titles(revert)):
        return [f"git has no reason for the revert{see}"]
    return [f'git has no reason for the revert beyond its subject, "{subject}"{see}']


def _candidate(project: Project, revert: Revert) -> Candidate:
    commit, removal, titles = revert.commit, revert.removal, _titles(revert)
    reasons = message.reasons(commit)
    bullets = [*reasons] or _without_a_reason(revert)
    if titles[_MOST_SUBJECTS:]:
        bullets.append(
            f"It also undid {listed([quoted(t, 100) for t in titles[_MOST_SUBJECTS:]])}."
        )
    return Candidate(
        commit.id[:HASH_LENGTH], commit.day, "failure", _headline(revert), bullets,
        files_of(project, removal, commit.day) if removal else [],
        is_revert=True, sample=removal.sampled.written if removal and removal.sampled else None,
        lacks_a_reason=not reasons,
    )  # fmt: skip


def _why_no_failure(revert: Revert) -> str:
    said, headline = " ".join(message.reasons(revert.commit)), _headline(revert)
    is_old = all(revert.commit.time - old.time > _LONGEST_TRIAL_SECONDS for old in revert.undone)
    is_over = is_old or _NO_LONGER_NEEDED.search(said) or _STOPGAP.search(headline)
    # A commit that only replaces a stopgap tells what broke before that, and not through it.
    is_called_a_revert = "revert" in revert.commit.subject.lower()
    if is_over and not (is_called_a_revert and _WENT_WRONG.search(said)):
        return "ends a change that was only needed for a while (see `--all`)"
    is_of_code = any(is_code(line.name) for line in revert.lines)
    is_explained = said or (is_of_code and _where_to_look(revert))
    return "" if is_explained else "gives no reason (see `--all`)"


def _reason_to_leave(revert: Revert, reverts: Sequence[Revert], takes_all: bool) -> str:
    if revert.removal is None:
        return "needs a commit or a file that this clone lacks"
    if not revert.undone:
        return "undoes less than half of any commit that could be found"
    if any(revert.commit in other.undone for other in reverts):
        return "came back"
    if any(other.commit in revert.undone for other in reverts):
        return "undoes a revert"
    return "" if takes_all else _why_no_failure(revert)


def _has_a_file_left(project: Project, revert: Revert) -> bool:
    names = files_of(project, revert.removal, revert.commit.day) if revert.removal else []
    return any(project.has(project.root / name) for name in names)


def _named(project: Project, reverts: list[Revert], only: Sequence[str]) -> list[Revert]:
    ids = []
    for revision in only:
        if (commit := project.git.ask(Repository.commit, revision)) is None:
            raise RefusedError(f"{quoted(revision)} is not a commit of this repository")
        ids.append(commit.id)
    found = [revert for revert in reverts if revert.commit.id in ids]
    if others := {*ids} - {revert.commit.id for revert in found}:
        found += project.git.ask(find_reverts, (*sorted(others),)) or []
    if absent := {*ids} - {revert.commit.id for revert in found}:
        raise RefusedError(f"{min(absent)[:HASH_LENGTH]} is not in this branch's history")
    return found


def survey_reverts(
    project: Project, log: Log, takes_all: bool, only: Sequence[str] | None
) -> Survey:
    survey, reverts = Survey("revert"), project.git.ask(find_reverts, ()) or []
    named = _named(project, reverts, only or ())
    known = tuple(commit for entry in log.entries for commit in entry.text.code.reverted)
    reasons = {revert: _reason_to_leave(revert, reverts, takes_all) for revert in reverts}
    unknown = [r for r in reverts if not reasons[r] and not r.commit.id.startswith(known)]
    back = that_came_back(project, unknown)
    # A merge repeats the revert that it brings.
    seen = {frozenset(revert.lines) for revert in reverts if revert.commit.id.startswith(known)}
    for revert in dict.fromkeys([*reverts, *named]):
        key = revert.commit.id[:HASH_LENGTH]
        survey.titles[key] = f"{revert.commit.day} {message.title_of(revert.commit)}"
        if revert.commit.id.startswith(known):
            survey.leave_out(key, KNOWN)
        elif revert in named:
            if not revert.undone:
                survey.notes.append(
                    f"Warning: {key} undoes no commit that could be found. Is it the revert?"
                )
            survey.candidates.append(_candidate(project, revert))
        elif reason := reasons[revert] or ("came back" if revert.commit.id in back else ""):
            survey.leave_out(key, reason)
        elif frozenset(revert.lines) in seen:
            survey.leave_out(key, "repeats another revert")
        elif not _has_a_file_left(project, revert):
            survey.leave_out(key, "changed no file that is still here")
        elif only is not None:
            survey.leave_out(key, NOT_PICKED)
        else:
            seen.add(frozenset(revert.lines))
            survey.candidates.append(_candidate(project, revert))
    survey.candidates.sort(key=lambda candidate: candidate.day)
    return survey
