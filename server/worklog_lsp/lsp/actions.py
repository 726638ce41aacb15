"""Code actions and lenses. An action is built only once the user has chosen it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcInvalidParams

from worklog_lsp import analysis
from worklog_lsp.analysis import TIMEOUT_SECONDS, Snapshot
from worklog_lsp.lsp import changes, recovery
from worklog_lsp.lsp.diagnostics import to_diagnostic
from worklog_lsp.lsp.outcomes import conclude, outcome_of, plain_question, told
from worklog_lsp.lsp.session import Session
from worklog_lsp.results import Change, RefusedError, Safety, UsageError
from worklog_lsp.text.document import Span

RUN_ACTION = "worklog.runAction"
CONCLUDE = "worklog.concludeAction"

_FIX_ALL = "source.fixAll.worklog"
_KINDS = ["quickfix", "refactor.rewrite", "source.fixAll", _FIX_ALL]
_CODE_ACTION = "text_document.code_action"
_LISTING_SECONDS = 0.3


def _kind(offer: analysis.Offer) -> str:
    if offer.is_fix_all:
        return "source.fixAll"
    return "quickfix" if offer.findings else "refactor.rewrite"


def _action_data(
    session: Session, file: analysis.File, span: Span, offer: analysis.Offer
) -> dict[str, Any]:
    """Enough to find an action again, and to tell whether its document has changed since."""
    buffer = session.by_path.get(file.path)
    version = buffer.version if buffer else None
    data = {"uri": session.uri_of(file.path), "version": version, "span": [*span], "id": offer.id}
    return data | ({"resumes": offer.action.resumes} if offer.action.resumes else {})


def _offers(
    session: Session, file: analysis.File, span: Span, only_titles: bool = False
) -> list[analysis.Offer]:
    """Catching up with the disk is offered first and on every line, since all else needs it."""
    buffer = session.by_path.get(file.path)
    editing = replace(session.editing(file.path), has_unsaved_typing=True)
    catching_up = [
        analysis.Offer(fix.id, fix, (finding,))
        for finding in analysis.disk_findings(file, editing)
        for fix in finding.fixes
    ]
    # The published findings will do for a menu. An edit is built from the files as they are now.
    found = buffer.findings if buffer and only_titles and not editing.merged else None
    if found is None:
        found = analysis.own_findings(file, editing)
    return [*catching_up, *analysis.offers(file, span, found)]


def _build(session: Session, file: analysis.File, offer: analysis.Offer) -> Change:
    change = analysis.build(file, offer.action)
    if change.files and offer.id != analysis.CHANGED_ON_DISK.code:
        session.require_current(file.path)
    return change


def _resolve_action(session: Session, snapshot: Snapshot, data: Any) -> Change:
    """A lens outlives the text that it was made for, and means what its id says."""
    try:
        uri, version, offer_id = str(data["uri"]), data.get("version"), data["id"]
        span = Span(*map(int, data["span"]))
    except (KeyError, TypeError, ValueError):
        raise JsonRpcInvalidParams("This is not one of this server's actions.") from None
    file = session.file(snapshot, uri)
    buffer = session.by_path.get(file.path) if file else None
    offers = []
    if file and data.get("isLens"):
        offers = [analysis.Offer(lens.action.id, lens.action) for lens in analysis.lenses(file)]
    elif file and version == (buffer.version if buffer else None):
        offers = _offers(session, file, span)
    for offer in offers:
        if file and offer.id == offer_id:
            return _build(session, file, offer)
    raise JsonRpcContentModified("The document has changed since this action was offered.")


def _uri_in(data: Any) -> str | None:
    return str(data.get("uri")) if isinstance(data, dict) else None


async def _chosen(session: Session, data: Any) -> Change:
    def build(now: Snapshot) -> Change:
        return _resolve_action(session, now, data)

    return await session.with_git(_uri_in(data), build, TIMEOUT_SECONDS + 1, writes=True)


def _refused(refusal: Exception, data: Any) -> dict[str, Any]:
    """The outcome of an action that was refused. Our own plugins ask its question instead."""
    outcome: dict[str, Any] = {"files": [], **told([f"Not done: {refusal}."])}
    question = refusal.question if isinstance(refusal, RefusedError) else None
    if question and (command := data.get("resumes")):
        outcome["ask"] = {
            "command": command,
            "uri": data["uri"],
            "question": plain_question(question),
        }
    return outcome


def _resolvable(session: Session) -> Sequence[str]:
    return session.capability(f"{_CODE_ACTION}.resolve_support.properties") or ()


def _is_lazy(session: Session) -> bool:
    """Whether an action's edit can wait until the action is chosen."""
    return "edit" in _resolvable(session) or not _knows_literals(session)


def _knows_literals(session: Session) -> bool:
    return session.supports(f"{_CODE_ACTION}.code_action_literal_support") or bool(
        _resolvable(session)
    )


def _conclusion(title: str, outcome: dict[str, Any]) -> types.Command | None:
    return types.Command(title, CONCLUDE, arguments=[outcome]) if any(outcome.values()) else None


def _list(
    session: Session, snapshot: Snapshot, params: types.CodeActionParams
) -> list[types.CodeAction | types.Command]:
    file = session.file(snapshot, params.text_document.uri)
    wanted = [getattr(kind, "value", kind) for kind in params.context.only or ()]
    settling = [
        types.CodeAction(command.title, "quickfix", command=command)
        if _knows_literals(session)
        else command
        for command in recovery.commands(session, params.text_document.uri, file is not None)
        if not wanted or "quickfix" in wanted
    ]
    if file is None:
        return settling
    span = session.positions(file.path, file.document).read_range(params.range)
    actions: list[types.CodeAction | types.Command] = []
    for offer in _offers(session, file, span, only_titles=_is_lazy(session)):
        kind = _FIX_ALL if offer.is_fix_all and _FIX_ALL in wanted else _kind(offer)
        if wanted and not any(f"{kind}.".startswith(f"{prefix}.") for prefix in wanted):
            continue
        title, data = offer.action.title, _action_data(session, file, span, offer)
        if not _knows_literals(session):
            actions.append(types.Command(title, RUN_ACTION, arguments=[data]))
            continue
        action = types.CodeAction(
            title=title,
            kind=kind,
            diagnostics=[to_diagnostic(session, file, finding) for finding in offer.findings]
            or None,
            is_preferred=(bool(offer.findings) and offer.action.safety is Safety.SAFE) or None,
        )
        if _is_lazy(session):
            action.data = data
            if "command" not in _resolvable(session):
                action.command = _conclusion(title, {"of": data})
        else:
            try:
                change = _build(session, file, offer)
                action.edit = changes.workspace_edit(session, change)
                action.command = _conclusion(title, outcome_of(session, change, data["uri"]))
            except (RefusedError, UsageError):
                continue
        actions.append(action)
    return [*actions[:1], *settling, *actions[1:]]


def _lenses(
    session: Session, snapshot: Snapshot, params: types.CodeLensParams
) -> list[types.CodeLens]:
    file = session.file(snapshot, params.text_document.uri)
    if file is None:
        return []
    positions, lenses = session.positions(file.path, file.document), []
    for lens in analysis.lenses(file):
        offer = analysis.Offer(lens.action.id, lens.action)
        data = _action_data(session, file, Span.at(lens.line), offer) | {"isLens": True}
        command = types.Command(lens.title, RUN_ACTION, arguments=[data])
        lenses.append(types.CodeLens(positions.range(Span.at(lens.line)), command))
    return lenses


def register(session: Session) -> None:
    server = session.server
    #: For a client that lets us add an edit to an action when it is chosen, but no command.
    resolved: deque[tuple[object, dict[str, Any]]] = deque(maxlen=20)

    @server.feature(
        types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(_KINDS, resolve_provider=True)
    )
    async def code_actions(
        params: types.CodeActionParams,
    ) -> list[types.CodeAction | types.Command]:
        return await session.with_git(
            params.text_document.uri,
            lambda now: _list(session, now, params),
            _LISTING_SECONDS if _is_lazy(session) else 2,
        )

    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        if action.data is None:
            return action
        try:
            change = await _chosen(session, action.data)
            action.edit = changes.workspace_edit(session, change)
            outcome = outcome_of(session, change, action.data["uri"])
        except (RefusedError, UsageError) as refusal:
            outcome = _refused(refusal, action.data)
        if "command" in _resolvable(session):
            action.command = _conclusion(action.title, outcome)
        else:
            resolved.append((action.data, outcome))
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
            await changes.apply(session, lambda: _chosen(session, data), _uri_in(data))
        except (RefusedError, UsageError) as refusal:
            conclude(session, _refused(refusal, data))
        except JsonRpcContentModified:
            # The second click of a double click, on a lens that the first has taken away.
            if not data.get("isLens"):
                raise

    @server.command(CONCLUDE)
    def conclude_action(outcome: Any) -> None:
        if "of" in outcome:
            outcome = next(
                (earlier for data, earlier in reversed(resolved) if data == outcome["of"]), {}
            )
        conclude(session, outcome)
