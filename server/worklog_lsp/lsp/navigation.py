"""The requests that only read: completion, hover, definitions, references, symbols and hints."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types

from worklog_lsp import analysis
from worklog_lsp.lsp.outline import links_json, outline_json
from worklog_lsp.lsp.positions import Positions
from worklog_lsp.lsp.protocol import RawJson
from worklog_lsp.lsp.session import Session
from worklog_lsp.results import Symbol, SymbolKind
from worklog_lsp.text.escape import without_markup

T = TypeVar("T")

# VS Code opens no completion while a Markdown word is typed, only after one of these.
_TRIGGERS = ["`", "#", "|", ":", " ", "/", "[", "="]
_DOCUMENTATION = "completion.completion_item.documentation_format"
# VS Code's name for it, which other clients that know snippets have adopted or ignore.
_SUGGEST_AGAIN = types.Command("Suggest", "editor.action.triggerSuggest")
_GIT_SECONDS = 0.5
_MOST_WORKSPACE_SYMBOLS = 500
_Kinds = dict[SymbolKind, types.SymbolKind]
_SYMBOL_KINDS = {
    SymbolKind.SECTION: types.SymbolKind.Namespace,
    SymbolKind.ENTRY: types.SymbolKind.Key,
    SymbolKind.TASK: types.SymbolKind.Field,
    SymbolKind.PROBLEM: types.SymbolKind.Event,
}


def _markup(session: Session, text: str, formats: str) -> types.MarkupContent:
    """Markdown, unless the capability named by `formats` lacks it."""
    known = session.capability(f"text_document.{formats}") or ()
    if types.MarkupKind.Markdown in known:
        return types.MarkupContent(types.MarkupKind.Markdown, text)
    return types.MarkupContent(types.MarkupKind.PlainText, without_markup(text))


def _kinds(session: Session, capability: str) -> _Kinds:
    """A client that lists no kinds knows those up to Array."""
    known = session.capability(f"{capability}.symbol_kind.value_set") or range(1, 19)
    return {
        ours: kind if kind in known else types.SymbolKind.String
        for ours, kind in _SYMBOL_KINDS.items()
    }


def _completion(
    session: Session, file: analysis.File, positions: Positions, params: types.CompletionParams
) -> types.CompletionList:
    knows_snippets = session.supports("text_document.completion.completion_item.snippet_support")
    documents = session.supports(f"text_document.{_DOCUMENTATION}")
    details = session.supports("text_document.completion.completion_item.label_details_support")
    items, kinds = [], types.CompletionItemKind
    for rank, completion in enumerate(analysis.completions(file, positions.read(params.position))):
        snippet = completion.snippet if knows_snippets else ""
        item = types.CompletionItem(
            label=completion.label,
            kind=kinds.Snippet if completion.snippet else kinds.Value,
            detail=completion.detail or None,
            command=_SUGGEST_AGAIN if completion.continues and knows_snippets else None,
            sort_text=f"{rank:04}",
            filter_text=completion.filter_text or None,
            insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
            text_edit=types.TextEdit(positions.range(completion.span), snippet or completion.text),
        )
        if completion.detail and details:
            item.label_details = types.CompletionItemLabelDetails(description=completion.detail)
        if completion.documentation and documents:
            item.documentation = _markup(session, completion.documentation, _DOCUMENTATION)
        items.append(item)
    # A long list is cut, and filtered here, so the editor has to ask again as the user types.
    return types.CompletionList(is_incomplete=bool(items), items=items)


def _hover(
    session: Session, file: analysis.File, positions: Positions, params: types.HoverParams
) -> types.Hover | None:
    target = analysis.target(file, positions.read(params.position))
    text = target.describe() if target else ""
    if target is None or not text:
        return None
    return types.Hover(_markup(session, text, "hover.content_format"), positions.range(target.span))


def _definition(
    session: Session, file: analysis.File, positions: Positions, params: types.DefinitionParams
) -> list[types.Location] | None:
    target = analysis.target(file, positions.read(params.position))
    return [*map(session.location, target.definitions)] or None if target else None


def _references(
    session: Session, file: analysis.File, positions: Positions, params: types.ReferenceParams
) -> list[types.Location]:
    target = analysis.target(file, positions.read(params.position))
    if target is None:
        return []
    declarations = target.definitions if params.context.include_declaration else ()
    return [*map(session.location, [*declarations, *target.references()])]


def _flattened(symbols: Iterable[Symbol]) -> Iterator[Symbol]:
    for symbol in symbols:
        yield symbol
        yield from _flattened(symbol.children)


def _information(
    session: Session, file: analysis.File, kinds: _Kinds, symbol: Symbol
) -> types.SymbolInformation:
    return types.SymbolInformation(
        location=session.location(file.source.at(symbol.span)),
        name=f"{symbol.name} ({symbol.detail})" if symbol.detail else symbol.name,
        kind=kinds[symbol.kind],
        tags=([types.SymbolTag.Deprecated] if symbol.retired else []),
        container_name=file.source.relative,
    )


def _symbols(session: Session, file: analysis.File, positions: Positions, _: object) -> object:
    symbols, kinds = analysis.symbols(file), _kinds(session, "text_document.document_symbol")
    if session.supports("text_document.document_symbol.hierarchical_document_symbol_support"):
        return RawJson(outline_json(positions, kinds, symbols))
    return [_information(session, file, kinds, symbol) for symbol in _flattened(symbols)]


def _links(session: Session, file: analysis.File, positions: Positions, _: object) -> RawJson:
    links = analysis.links(file)
    uris = {path: session.uri_of(path) for path in {link.path for link in links}}
    return RawJson(links_json(positions, uris, links))


def _hints(
    _: Session, file: analysis.File, positions: Positions, params: types.InlayHintParams
) -> list[types.InlayHint]:
    shown = positions.read_range(params.range)
    return [
        types.InlayHint(
            positions.position(file.document.line_span(line).end), label, padding_left=True
        )
        for line, label in analysis.marks(file, shown)
    ]


def _workspace_symbols(
    session: Session, roots: list[Path], query: str
) -> list[types.SymbolInformation]:
    wanted, snapshot = query.casefold().split(), session.snapshot(skips_git=True)
    kinds = _kinds(session, "workspace.symbol")
    found = (
        _information(session, file, kinds, symbol)
        for root in roots
        for file in analysis.files_of(snapshot.project(root))
        for symbol in _flattened(analysis.symbols(file))
        if symbol.kind is not SymbolKind.SECTION
        if all(word in f"{symbol.name} {symbol.detail}".casefold() for word in wanted)
    )
    return [*islice(found, _MOST_WORKSPACE_SYMBOLS)]


def register(session: Session, roots: Callable[[], list[Path]]) -> None:
    def add(
        method: str,
        answer: Callable[[Session, analysis.File, Positions, Any], T],
        options: object = None,
    ) -> None:
        def compute(snapshot: analysis.Snapshot, params: Any) -> T | None:
            file = session.file(snapshot, params.text_document.uri)
            if file is None:
                return None
            return answer(session, file, session.positions(file.path, file.document), params)

        @session.server.feature(method, options)
        async def handler(params: Any) -> T | None:
            return await session.with_git(
                params.text_document.uri, lambda now: compute(now, params), _GIT_SECONDS
            )

    add(types.TEXT_DOCUMENT_COMPLETION, _completion, types.CompletionOptions(_TRIGGERS))
    add(types.TEXT_DOCUMENT_HOVER, _hover)
    add(types.TEXT_DOCUMENT_DEFINITION, _definition)
    add(types.TEXT_DOCUMENT_REFERENCES, _references)
    add(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, _symbols, types.DocumentSymbolOptions(label="Worklog"))
    add(types.TEXT_DOCUMENT_DOCUMENT_LINK, _links)
    add(types.TEXT_DOCUMENT_INLAY_HINT, _hints)

    @session.server.feature(types.WORKSPACE_SYMBOL)
    def workspace_symbols(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        return _workspace_symbols(session, roots(), params.query)
