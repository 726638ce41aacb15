"""Whether an edit that an agent is about to make would rewrite what is not its to rewrite."""

from worklog_lsp.formats import history, worksheet
from worklog_lsp.formats.history.model.whole import log_source
from worklog_lsp.formats.history.queries.compare import comparison_of
from worklog_lsp.formats.worksheet.model import HUMAN, section_lines
from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.document import Document
from worklog_lsp.text.secrets import REDACTED, without_secrets

ENTRY_EDITED = "entry-edited"


def _rewritten_entries(source: Source) -> dict[str, str]:
    comparison = comparison_of(source)
    return {
        edit.then.entry.text.fingerprint: edit.then.entry.label
        for edit in (comparison.edits + comparison.subsections if comparison else ())
    }


def refusal_reason(before: Source, proposed: Document) -> str:
    """Why the edit must not be made. One that repairs an earlier edit is let through."""
    project = before.project
    old, new = log_source(project), log_source(project.with_drafts({before.path: proposed}))
    if old and new and history.LOG.owns(project, before.relative):
        if ENTRY_EDITED in project.settings.ignored_in(before.relative):
            return ""
        already = _rewritten_entries(old)
        labels = [label for text, label in _rewritten_entries(new).items() if text not in already]
        if labels:
            return (
                f"This edit would change or remove the committed entry:\n> {labels[0]}\n"
                f"{before.relative} is append-only. To correct an entry, append one that "
                "supersedes it: worklog-lsp log add TYPE HEADLINE --supersedes TEXT\n"
                f"To remove a secret, replace just its words with {REDACTED}."
            )
    elif worksheet.WORKSHEET.owns(project, before.relative):
        notes = section_lines(before.document, HUMAN)
        then, now = "\n".join(notes), "\n".join(section_lines(proposed, HUMAN))
        if now not in (then, without_secrets(then)):
            return (
                f'This edit would change "{HUMAN}" in {before.relative}, which only the person '
                'writes. Reply under "Agent response" instead.'
            )
    return ""
