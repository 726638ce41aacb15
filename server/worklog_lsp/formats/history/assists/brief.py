"""What an editor offers in a BRIEF."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice, pairwise

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Completion, HoverTarget, Lens, Symbol, SymbolKind
from worklog_lsp.text.document import Position, Span
from worklog_lsp.text.escape import for_hover
from worklog_lsp.text.secrets import without_secrets

from ...common import completing
from ..model.brief import SECTIONS, read_brief
from ..model.entry import Entry
from ..model.reader import log_of
from ..model.whole import log_file
from ..operations.regenerate import regenerate_fix
from ..queries.claims import citations_of
from ..queries.status import fresh_line, listable
from ..queries.wording import added_words
from .log import brief_status_lens
from .shared import uses_of, whole_entry


def completions(source: Source, position: Position) -> Iterator[Completion]:
    yield from completing.headings(source, position, (section.title for section in SECTIONS))
    project, typed = source.project, completing.typed(source, position)
    folded = log_file(project)
    if folded is None or not re.fullmatch(r"(?:[-*+]\s?.*)?", typed):
        return
    above = [
        section
        for heading, section in read_brief(source.document).sections
        if heading.line < position.line
    ]
    section, log = above[-1] if above else None, log_of(folded)
    others = (
        citation for citation in citations_of(project) if citation.claim.line != position.line
    )
    cited = {citation.entry for citation in others if citation.claim.section is section}
    # The whole line is replaced, so an entry must have all of its words.
    wanted = re.findall(r"[^\s—:]+", source.document.lines[position.line].lstrip("-*+").casefold())
    fitting = (
        entry
        for entry in listable(log)
        if entry not in cited and (section is None or entry.type in section.types)
        if all(word in entry.text.lines[0].casefold() for word in wanted)
    )
    span = Span.on(position.line, 0, len(source.document.lines[position.line]))
    for entry in islice(fitting, completing.MOST_COMPLETIONS // 4):
        line = fresh_line(entry, section, log, project.settings.strict_brief)
        documentation = whole_entry(log, entry)
        yield Completion(line[2:], span, line, entry.type, documentation, "", f"{typed} {line}")


def _marked(text: str, entry: Entry) -> str:
    """The line, with the words that its entry lacks in bold."""
    text = without_secrets(text).replace("`", "")
    phrases = [] if entry.text.redactions else added_words(text, entry.text)
    if not phrases:
        return "This line is reworded, so nothing checks its meaning."
    cuts = [0, *(cut for phrase in phrases for cut in phrase), len(text)]
    # The dots keep the spaces at the ends of each piece.
    pieces = (for_hover(f".{text[start:end]}.")[1:-1] for start, end in pairwise(cuts))
    return f"The words in bold are not in the entry: {'**'.join(pieces)}"


def target(source: Source, position: Position) -> HoverTarget | None:
    project = source.project
    folded = log_file(project)
    for citation in citations_of(project):
        claim, entry = citation.claim, citation.entry or citation.nearest
        if folded and entry and claim.line <= position.line < claim.stop:
            log = log_of(folded)
            opening = "From this LOG entry:" if citation.entry else "Not backed. The nearest entry:"
            if citation.is_reworded:
                opening = f"{_marked(claim.text, entry)}\n\nIt rewords this LOG entry:"
            text = f"{opening}\n\n{whole_entry(log, entry)}"
            definitions = [folded.at(entry.heading_span)]
            return HoverTarget(
                claim.span, partial(str, text), definitions, partial(uses_of, project, log, entry)
            )
    return None


def actions(source: Source, *_: object) -> list[Action]:
    return [regenerate_fix(source.project)] if log_file(source.project) else []


def lenses(source: Source) -> list[Lens]:
    if log_file(source.project) is None:
        return []
    header = read_brief(source.document).header
    lens = brief_status_lens(source.project, header.line if header else 0)
    return [lens._replace(title_if_faulty="BRIEF has faulty lines: regenerate it")]


def symbols(source: Source) -> Iterator[Symbol]:
    brief, document = read_brief(source.document), source.document
    for heading, section in brief.sections:
        claims = [
            Symbol(
                claim.text or "(empty)", SymbolKind.ENTRY, claim.span, str(claim.day or "undated")
            )
            for claim in brief.claims
            if claim.heading is heading
        ]
        stop = max([heading.body, *(claim.span.end_line + 1 for claim in claims)])
        detail = f"{len(claims)} of at most {section.cap}" if section else ""
        span = document.block_span(heading.line, stop)
        yield Symbol(heading.text or "(untitled)", SymbolKind.SECTION, span, detail, claims)
