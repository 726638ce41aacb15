"""Code actions and lenses. An action is built only once the user has chosen it."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from worklog_lsp import analysis
from worklog_lsp.analysis import TIMEOUT_SECONDS, Snapshot
from worklog_lsp.lsp import changes
from worklog_lsp.lsp.diagnostics import to_diagnostic
from worklog_lsp.lsp.session import Session
from worklog_lsp.results import Action, Change, RefusedError, Safety, UsageError
from worklog_lsp.text.document import Span

RUN_ACTION = "worklog.runAction"
CONCLUDE = "worklog.concludeAction"

_FIX_ALL = "source.fixAll.worklog"
_KINDS = ["quickfix", "refactor.rewrite", "source.fixAll", _FIX_ALL]
_LISTING_SECONDS = 0.3


def _kind(offer: analysis.Offer) -> str:
    if offer.is_fix_all:
        return "source.fixAll"
    return "quickfix" if offer.findings else "refactor.rewrite"


def _action_data(
    session: Session, file: analysis.File, span: Span, offer_id: str
) -> dict[str, Any]:
    """Enough to find an action again, and to tell whether its document has changed since."""
    buffer = session.by_path.get(file.path)
    version = buffer.version if buffer else None
    return {"uri": session.uri_of(file.path), "version": version, "span": [*span], "id": offer_id}


def _build(session: Session, file: analysis.File, action: Action) -> Change:
    change = analysis.build(file, action)
    # An outdated buffer must not decide what stands in other files.
    if any(each.path != file.path for each in change.files):
        session.require_current(file.path)
    return change


def _resolve_action(session: Session, snapshot: Snapshot, data: Any) -> Change:
    try:
        uri, version, offer_id = str(data["uri"]), data.get("version"), data["id"]
        span = Span(*map(int, data["span"]))
    except (KeyError, TypeError, ValueError):
        raise JsonRpcInvalidParams("This is not one of this server's actions.") from None
    file = session.file(snapshot, uri)
    buffer = session.by_path.get(file.path) if file else None
    if file and version == (buffer.version if buffer else None):
        for offer in analysis.offers(file, span, analysis.findings(file)):
            if offer.id == offer_id:
                return _build(session, file, offer.action)
    raise JsonRpcContentModified("The document has changed since this action was offered.")


async def _chosen(session: Session, data: Any) -> Change:
    uri = str(data.get("uri")) if isinstance(data, dict) else None
    return await session.with_git(
        uri, lambda now: _resolve_action(session, now, data), TIMEOUT_SECONDS + 1, writes=True
    )


def _refusal_note(refusal: Exception) -> str:
    return f"Not done: {refusal}."


def _complete(session: Session, action: types.CodeAction, change: Change, uri: str) -> None:
    action.edit = changes.workspace_edit(session, change)
    outcome = changes.outcome_of(session, change, uri)
    if any(outcome.values()):
        action.command = types.Command(action.title, CONCLUDE, arguments=[outcome])


def _list(
    session: Session, snapshot: Snapshot, params: types.CodeActionParams
) -> list[types.CodeAction]:
    file = session.file(snapshot, params.text_document.uri)
    if file is None:
        return []
    span = session.positions(file.path, file.document).read_range(params.range)
    wanted = [getattr(each, "value", each) for each in params.context.only or ()]
    is_lazy = session.supports("text_document.code_action.resolve_support")
    actions = []
    for offer in analysis.offers(file, span, analysis.findings(file)):
        kind = _FIX_ALL if offer.is_fix_all and _FIX_ALL in wanted else _kind(offer)
        if wanted and not any(f"{kind}.".startswith(f"{each}.") for each in wanted):
            continue
        action = types.CodeAction(
            title=offer.action.title,
            kind=kind,
            diagnostics=[to_diagnostic(session, file, each) for each in offer.findings] or None,
            is_preferred=(bool(offer.findings) and offer.action.safety is Safety.SAFE) or None,
        )
        if is_lazy:
            action.data = _action_data(session, file, span, offer.id)
        else:
            try:
                change = _build(session, file, offer.action)
                _complete(session, action, change, params.text_document.uri)
            except (RefusedError, UsageError):
                continue
        actions.append(action)
    return actions


def _lenses(
    session: Session, snapshot: Snapshot, params: types.CodeLensParams
) -> list[types.CodeLens]:
    file = session.file(snapshot, params.text_document.uri)
    if file is None:
        return []
    positions, lenses = session.positions(file.path, file.document), []
    for lens in analysis.lenses(file):
        data = _action_data(session, file, Span.at(lens.line), lens.action.id)
        command = types.Command(lens.title, RUN_ACTION, arguments=[data])
        lenses.append(types.CodeLens(positions.range(Span.at(lens.line)), command))
    return lenses


def register(session: Session) -> None:
    server = session.server

    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(_KINDS, resolve_provider=True)
    )
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        is_lazy = session.supports("text_document.code_action.resolve_support")
        return await session.with_git(
            params.text_document.uri,
            lambda now: _list(session, now, params),
            _LISTING_SECONDS if is_lazy else 2,
        )

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        if action.data is None:
            return action
        try:
            change = await _chosen(session, action.data)
            _complete(session, action, change, action.data["uri"])
        except (RefusedError, UsageError) as refusal:
            _complete(session, action, Change(notes=(_refusal_note(refusal),)), action.data["uri"])
        return action

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        return await session.with_git(
            params.text_document.uri, lambda now: _lenses(session, now, params), 1
        )

    # On Python 3.13, pygls fails on a command whose argument has a generic annotation.
    @server.command(RUN_ACTION)
    async def run_action(data: Any) -> None:
        try:
            change = await _chosen(session, data)
            await changes.apply(session, change, "Worklog", data["uri"])
        except (RefusedError, UsageError) as refusal:
            changes.conclude(session, {"files": [], "notes": [_refusal_note(refusal)]})

    @server.command(CONCLUDE)
    def conclude(outcome: Any) -> None:
        changes.conclude(session, outcome)
