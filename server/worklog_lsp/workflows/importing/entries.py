"""The lines of imported entries. The source's words stay text, whatever they look like."""

from collections.abc import Iterator, Mapping

from worklog_lsp.formats.history.model.code import is_near_miss, read_code
from worklog_lsp.formats.history.model.entry_text import IMPORTED, identity_of
from worklog_lsp.formats.history.model.heading import format_heading
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.operations.composing import as_bullet, as_headline, entry_lines
from worklog_lsp.text.escape import one_line, without_html
from worklog_lsp.text.secrets import without_secrets
from worklog_lsp.workflows.importing.survey import Survey

_LONGEST_BULLET, _LONGEST_HEADLINE = 5000, 500


def _as_text(text: str, most: int) -> str:
    return without_html(one_line(without_secrets(text))[:most])


def _bullet(text: str) -> str:
    bullet = as_bullet(_as_text(text, _LONGEST_BULLET))
    return f"“{bullet}”" if read_code(bullet) or is_near_miss(bullet) else bullet


def entries_of(
    survey: Survey, log: Log, today: str, reasons: Mapping[str, str]
) -> Iterator[list[str]]:
    """`reasons` are the user's own bullets, by key."""
    citations = {
        key: entry.citation for key, entry in survey.entries.items() if not log.successor(entry)
    }
    written: set[str] = set()
    for found in survey.candidates:
        day, headline = (
            min(found.day, today),
            as_headline(_as_text(found.headline, _LONGEST_HEADLINE)),
        )
        # Two entries of one day cannot have one headline.
        if identity_of(day, headline) in written or log.named(identity_of(day, headline)):
            headline += f" ({as_headline(_as_text(found.key, _LONGEST_HEADLINE))})"
        written.add(identity_of(day, headline))
        citations[found.key] = f"{day} {headline}"
        bullets = [reasons.get(found.key, ""), *map(_bullet, found.bullets)]
        bullets += [f"reverted: {found.key}"] if found.is_revert else []
        superseded = [citations[key] for key in found.supersedes if key in citations]
        blocks = [*([found.sample.fenced] if found.sample else []), IMPORTED]
        yield entry_lines(
            format_heading(day, found.type, headline), bullets, superseded, found.files, blocks
        )
