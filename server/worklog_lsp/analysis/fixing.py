"""Turning actions into changes: one that the user chose, or all that may be applied in bulk."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from worklog_lsp.analysis.checking import all_findings
from worklog_lsp.analysis.files import File, file_in
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Action, Change, Finding, RefusedError, Safety
from worklog_lsp.text.document import Edit, Span

#: One fix may lead to another finding, but not for ever.
_MOST_PASSES_WITHOUT_GAIN = 20


def build(file: File, action: Action) -> Change:
    result = action.build()
    if isinstance(result, Change):
        return result
    draft = Draft(file.project)
    draft.edit(file.path, result)
    return draft.change()


def fix_all(
    project: Project, paths: Sequence[Path], unsafe: bool = False, ignore: Collection[str] = ()
) -> tuple[Change, int]:
    """Apply fixes until none is left, and count them. A manual fix is never applied."""
    draft, count = Draft(project), 0
    # Safe fixes go first, because one may remove the cause of an unsafe one.
    classes = [Safety.SAFE, Safety.UNSAFE] if unsafe else [Safety.SAFE]
    for path in paths:
        found = _findings(draft, path, ignore)
        fewest, passes_without_gain = len(found), 0
        while passes_without_gain < _MOST_PASSES_WITHOUT_GAIN:
            trial = Draft(draft.project)
            passes = (
                _apply(trial, path, [f.fixes[0] for f in found if f.fix is safety])
                for safety in classes
            )
            if not (applied := next(filter(None, passes), 0)):
                draft.notes += trial.notes
                break
            left = _findings(trial, path, ignore)
            # A fix that clears nothing would be applied again on every pass and every run.
            if [(f.code, f.message) for f in left] == [(f.code, f.message) for f in found]:
                break
            draft.include(trial.change())
            found, count = left, count + applied
            passes_without_gain += len(found) >= fewest
            fewest = min(fewest, len(found))
    draft.reveal, draft.summary = None, ""
    return draft.change(), count


def _findings(draft: Draft, path: Path, ignore: Collection[str]) -> list[Finding]:
    file = file_in(draft.project, path)
    return all_findings(file, ignore, {}) if file else []


def _apply(draft: Draft, path: Path, actions: list[Action]) -> int:
    """Apply as many as do not get in each other's way. The others get their turn next pass."""
    spans: list[Span] = []
    edits: list[Edit] = []
    applied = 0
    try:
        for action, findings in Counter(actions).items():
            result = action.build()
            if isinstance(result, Change):
                if result.files and not applied:
                    draft.include(result)
                    return 1
            elif result and not any(_collides(edit.span, spans) for edit in result):
                for edit in result:
                    insort(spans, edit.span)
                edits += result
                applied += findings
        if edits:
            draft.edit(path, edits)
    except RefusedError as refusal:
        draft.notes.append(f"Not fixed: {refusal}.")
        return 0
    return applied


def _collides(span: Span, taken: list[Span]) -> bool:
    """Edits that only touch collide too, where one inserts: their order would be a guess."""
    index = bisect_left(taken, span)
    for other in taken[max(index - 1, 0) : index + 1]:
        inserts = span.start == span.end or other.start == other.end
        if (other.start < span.end and span.start < other.end) or (
            inserts and other.start <= span.end and span.start <= other.end
        ):
            return True
    return False
