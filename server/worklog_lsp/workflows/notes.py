"""What work logs and worksheets have decided, accepted and found, for recall and `why`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.formats import worklog, worksheet
from worklog_lsp.formats.history.model.entry_text import plain_path
from worklog_lsp.project.snapshot import Project, Source, tracked
from worklog_lsp.text import ranking
from worklog_lsp.text.dates import DATE_LIKE, parse_loosely
from worklog_lsp.text.markdown import read_structure, without_code
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.secrets import without_secrets
from worklog_lsp.workflows.passages import PASSAGES, points_in

_KINDS = (worklog.WORKLOG, worksheet.WORKSHEET)
_PLACEHOLDER = lazy_pattern(
    r"(?i)(?:\w+: )?(?:[*_]?\([^()]*\)[*_]?|_[^_]*_|\*[^*]*\*|\[[^\[\]]*\]|\W*"
    r"|(?:none|nothing|no \w+)(?: yet| so far)?\.?|n/a|tbd|todo|title)"
    r"|.*(?:<(?:[a-z]+ [a-z ,]+|today|title|date|n)>|YYYY-MM-DD).*"
)
#: Our own operations write these into every work log.
_BOOKKEEPING = lazy_pattern(
    rf"^(?:Decision|Reason|Rejected|Follow-up)\b:?(?: {DATE_LIKE}:)?|^item #\d+:|will not be fixed"
    r"|open at closing|^Closed with \d[\w ]+?(?:parts?|items?)(?:$|\. )|^Drop part \d+\b\.?"
    r"|(?:This work log was closed|The user closed this work log) with [^.]*\."
    r"|\bPart \d+ (?=\()|(?<=\)) is dropped\."
)
#: A text that this many files have word for word is their template's.
_COPIES_OF_A_TEMPLATE = 3


class Note(NamedTuple):
    """A decision, limit or finding outside the LOG. It is plain data, which the cache can hold."""

    #: `work log` or `worksheet`, and that file's path from the root.
    source: str
    name: str
    line: int
    #: `decision`, `limit` or `finding`.
    type: str
    day: str
    headline: str
    reasons: tuple[str, ...]

    @property
    def title(self) -> str:
        return f"{self.day} {self.type}: {self.headline}".lstrip()

    @property
    def outcome(self) -> str:
        return "; ".join(self.reasons).replace(".; ", ". ")

    @property
    def searched_text(self) -> tuple[str, str]:
        """Its headline and its body, for the index."""
        headline, *body = (_BOOKKEEPING.sub("", text) for text in (self.headline, *self.reasons))
        return headline, "\n".join(body)

    @property
    def files(self) -> list[str]:
        """The words that may be paths."""
        words = re.findall(r"[^\s`,;()\[\]\"']+", " ".join([self.headline, *self.reasons]))
        like_paths = (word.rstrip(".:") for word in words if re.search(r"\w/|\w\.[^\W\d]", word))
        return [*dict.fromkeys(filter(None, map(plain_path, like_paths)))]


def _is_own_text(point: str) -> bool:
    return "`" in point or not _PLACEHOLDER.fullmatch(without_code(point).replace("**", ""))


def _read(source: Source) -> Iterator[Note]:
    kind = next(kind for kind in _KINDS if kind.owns(source.project, source.relative))
    if not kind.recognises(source):
        return
    lines, hidden, taken = source.document.lines, read_structure(source.document).hidden, 0
    for passage in sorted(PASSAGES[kind](source), key=lambda p: (p.start, -p.stop)):
        if passage.start < taken:
            continue
        taken = passage.stop
        shown = ["" if n in hidden else lines[n] for n in range(passage.start, passage.stop)]
        first, *rest = [*map(without_secrets, points_in(shown))] or [""]
        rest = [text.replace("**Follow-up**", "Follow-up", 1) for text in rest]
        opening = passage.opening.match(first)
        headline = first[opening.end() :] if opening else first
        dates = re.findall(DATE_LIKE, opening[0] if opening else "")
        day = parse_loosely(dates[0]) if dates else None
        other = "limit" if kind is worklog.WORKLOG else "finding"
        reasons = (
            text for text in rest if _is_own_text(text) and not text.endswith(f": {headline}")
        )
        if _is_own_text(headline):
            type_ = "decision" if passage.type == "decision" else other
            place = kind.name, source.relative, passage.start
            yield Note(*place, type_, str(day or ""), headline, (*reasons,))


def note_files(project: Project) -> list[Path]:
    return [path for kind in _KINDS for path in kind.find(project) if not project.is_excluded(path)]


@tracked
def notes_in(project: Project, path: Path) -> list[Note]:
    source = project.readable(path)
    return [*_read(source)] if source else []


def without_templates(notes: Iterable[Note]) -> list[Note]:
    found = [*notes]
    copies = Counter(note.searched_text for note in found)
    return [note for note in found if copies[note.searched_text] < _COPIES_OF_A_TEMPLATE]


@tracked
def notes_of(project: Project) -> list[Note]:
    return without_templates(
        note for path in note_files(project) for note in notes_in(project, path)
    )


@tracked
def notes_by_file(project: Project) -> dict[str, list[Note]]:
    found: dict[str, list[Note]] = {}
    for note in notes_of(project):
        for name in note.files:
            found.setdefault(name, []).append(note)
    return found


def search_notes(project: Project, text: str) -> dict[Note, float]:
    notes = notes_of(project)
    matches = ranking.search(ranking.build_index(note.searched_text for note in notes), text)
    return {notes[match.number]: round(match.score, 2) for match in matches if match.is_close}
