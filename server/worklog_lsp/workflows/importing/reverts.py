"""The reverts in git's history that still stand, as failures."""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from worklog_lsp.dead_ends.commits import HASH_LENGTH, Removal, files_of, named_now, removals
from worklog_lsp.dead_ends.matching import Code
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.project import git_code
from worklog_lsp.project.git import Repository
from worklog_lsp.project.git_code import Message
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text import words
from worklog_lsp.text.paths import is_test_or_doc
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.workflows.importing.survey import KNOWN, Candidate, Survey

NO_REASON = "gives no reason (see `--all`)"
_MOST_PARAGRAPHS = 3
_DAYS_LATER = (120, 365, 100_000)
_NAMES_COMMIT = lazy_pattern(
    r"(?im)^This (?:commit )?reverts (?:commit\s+)?([0-9a-f]{7,64})\b"
    r"(?:,\s+reversing\s+changes made to\s+[0-9a-f]+)?(?:\s+\([^()]*\))?"
)
_QUOTES_SUBJECT = lazy_pattern(r'(?i)(?:[\w()/-]+: )?Revert:? "(.+)"[^"]*')
_BOOKKEEPING = lazy_pattern(
    r"(?im)^(?:(?:[\w-]+-(?:by|id|on|to)|Bug|Test):.*|(?s:Original change's description:.*)"
    r"|\(cherry.picked from.*|Revert \".*\".*"
    r"|Reverts \S*#\d+\s*|-{3,}|#? ?Conflicts:(?:\n+#?[\t ].*)*)$"
)
_REFERENCES = lazy_pattern(
    r"(?i)\S*#\d+|https?://\S+|/cc|changelog|@[\w-]+|\b[0-9a-f]{7,}\b|\b(?:fix(?:e[sd])?|close[sd]?|resolves?|refs?|see|issues?|pr)\b"
)
_NO_FAILURE = lazy_pattern(
    r"(?i)\bno longer (?:needed|necessary|required)"
    r"|\bnot (?:needed|necessary|required) any ?(?:more|longer)"
)
_DOUBT = lazy_pattern(r"(?i)\b(?:but|assumed|thought|however)\b")
_TEMPORARY = lazy_pattern(
    r"(?i)\btemporarily|\btemporary (?:fix|work|hack|pin)|^\W*(?:tmp|temp|wip)\b"
)


class _Revert(NamedTuple):
    commit: Message
    #: The subject of what it reverted.
    headline: str
    reasons: list[str]
    undone: list[str]


def _subject_of(commit: Message) -> str:
    """A merged pull request has its title below git's own subject."""
    is_merge = commit.subject.startswith("Merge pull request")
    return (is_merge and commit.body.strip().partition("\n")[0]) or commit.subject


def _reasons(commit: Message) -> list[str]:
    """A sentence that goes on after the hash stays whole, unless the rest gives the cause."""
    ending = r"(?:\.|[ \t]*$|,? (?=because|since|as ))"
    body = re.sub(_NAMES_COMMIT.pattern + ending, "", commit.body.replace("\r", ""))
    subject = re.sub(
        r"(?i)^\W*(?:[\w()/-]+: )?revert(?:.*?(?=because\b)|.*)|^Merge .*", "", commit.subject
    )
    paragraphs = [subject, *re.split(r"(?<![:\s])\s*\n\s*\n", _BOOKKEEPING.sub("", body))]
    found = [" ".join(re.sub(r"(?m)^[>*+-] ", "", e).split()) for e in paragraphs if e.strip()]
    return [*found[:_MOST_PARAGRAPHS], *(["…"] if found[_MOST_PARAGRAPHS:] else [])]


def _reverts(commits: list[Message]) -> Iterator[_Revert]:
    by_prefix = {each.id[:7]: each for each in commits}
    for commit in (each for each in commits if "evert" in each.subject or "everts" in each.body):
        named = [each.lower() for each in _NAMES_COMMIT.findall(commit.body)]
        undone = [
            old for each in named if (old := by_prefix.get(each[:7])) and old.id.startswith(each)
        ]
        quotation = _QUOTES_SUBJECT.fullmatch(commit.subject)
        # A squashed branch lists its own reverts, whose commits never reached this history.
        if undone or quotation:
            # Of several commits, none has the subject that fits them all.
            own = quotation[1] if quotation else commit.subject
            headline = _subject_of(undone[0]) if len(undone) == 1 else own
            yield _Revert(commit, headline, _reasons(commit), [each.id for each in undone])


def _bare(subject: str) -> str:
    return re.sub(r"(?: \(#\d+\))+$", "", subject).casefold()


def _was_made_again(revert: _Revert, reverts: list[_Revert], subjects: dict[str, int]) -> bool:
    if any(revert.commit.id in other.undone for other in reverts):
        return True
    return subjects.get(_bare(revert.headline), 0) > revert.commit.time


def _later_commits(repository: Repository) -> list[tuple[int, str]]:
    rows = repository.output("rev-list", "--first-parent", "--timestamp", "HEAD", "--").split()
    return [*zip(map(int, rows[::2]), map(bytes.decode, rows[1::2]), strict=True)][::-1]


def _that_came_back(project: Project, removed: dict[Message, Removal]) -> set[Message]:
    """Code may have come back and have changed since, so some days in between are looked at too."""
    line = (project.git.ask(_later_commits) if removed else None) or []
    wanted = {
        (commit, later): [(later, name) for name in names]
        for commit, removal in removed.items()
        for code in [[each for each in removal.files if not is_test_or_doc(each)]]
        for names in [sorted(named_now(project, code, commit.day))]
        for days in _DAYS_LATER
        for _, later in [line[min(bisect(line, (commit.time + days * 86400, "")), len(line) - 1)]]
    }
    files = tuple({each for own in wanted.values() for each in own})
    texts = project.git.ask(Repository.documents_at, files) or {}
    found = set()
    for (commit, _), own in wanted.items():
        if sampled := removed[commit].sampled:
            codes = (Code(each[1], texts[each].lines) for each in own if each in texts)
            has = {triple for code in codes for triple in code.triples(sampled.sample)}
            found |= {commit} if sampled.sample.share_of(has) >= 0.9 else set()
    return found


def _reason_to_leave(revert: _Revert, takes_all: bool) -> str:
    if re.match(r"(?i)\W*revert", revert.headline):
        return "reverts several commits and quotes none" if revert.undone[1:] else "undoes a revert"
    if takes_all:
        return ""
    said = " ".join(revert.reasons)
    if _TEMPORARY.search(revert.headline) or (_NO_FAILURE.search(said) and not _DOUBT.search(said)):
        return "ends a change that was only needed for a while (see `--all`)"
    says_why = any(len(words.terms(_REFERENCES.sub("", each))) > 1 for each in revert.reasons)
    return "" if says_why else NO_REASON


def _read(repository: Repository) -> tuple[list[_Revert], dict[str, int]]:
    """The reverts, oldest first, and when each subject was last committed or reapplied."""
    commits = git_code.messages(repository)
    subjects: dict[str, int] = {}
    for commit in reversed(commits):
        again = re.match(r'(?i)(?:re-?apply|re-?land|add back|re-?add) "(.+)"', commit.subject)
        subject = again[1] if again else commit.subject
        subjects[_bare(subject) if subject.endswith(")") else subject.casefold()] = commit.time
    return [*_reverts(commits)][::-1], subjects


def survey_reverts(project: Project, log: Log, takes_all: bool) -> Survey:
    survey, (reverts, subjects) = Survey("revert"), project.git.ask(_read) or ([], {})
    known = tuple(each for entry in log.entries for each in entry.text.code.reverted)
    standing = []
    for revert in reverts:
        reason = KNOWN if revert.commit.id.startswith(known) else ""
        reason = reason or ("came back" if _was_made_again(revert, reverts, subjects) else "")
        if reason := reason or _reason_to_leave(revert, takes_all):
            survey.leave_out(revert.commit.id[:HASH_LENGTH], reason)
        else:
            standing.append(revert)
    removed = project.git.ask(removals, (*(each.commit.id for each in standing),)) or {}
    back = _that_came_back(
        project, {e.commit: removed[e.commit.id] for e in standing if e.commit.id in removed}
    )
    seen = {words.key(each.headline) for each in reverts if each.commit.id.startswith(known)}
    for commit, headline, reasons, _ in standing:
        key, removal = commit.id[:HASH_LENGTH], removed.get(commit.id)
        files = files_of(project, removal, commit.day) if removal else []
        if removal is None:
            survey.leave_out(key, "has no parent in this shallow clone")
        elif not any(project.has(project.root / n) for n in files):
            survey.leave_out(key, "changed no file that is still here")
        elif commit in back:
            survey.leave_out(key, "came back")
        elif words.key(headline) in seen:
            survey.leave_out(key, "repeats another revert")
        else:
            seen.add(words.key(headline))
            fences = [removal.sampled.written.fenced] if removal.sampled else []
            bullets = [*reasons, f"reverted: {key}"]
            survey.candidates.append(
                Candidate(key, commit.day, "failure", headline, bullets, files, fences=fences)
            )
    survey.candidates.sort(key=lambda each: each.day)
    return survey
