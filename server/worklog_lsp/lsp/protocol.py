"""pygls's protocol, made to answer every request and to keep nothing that it no longer needs."""

import json
import logging
from collections.abc import Callable
from enum import Enum
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol, default_converter

_log = logging.getLogger(__name__)
# pygls's own text store splits lines at characters that the protocol does not, so ours replaces it.
_REPLACED = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
)


class RawJson:
    """A result that is JSON text already."""

    def __init__(self, text: str) -> None:
        self.text = text


def lenient_converter() -> Converter:
    """A later version of the protocol may add a value to any enumeration."""

    def reader(kind: type[Enum]) -> Callable[[object, object], object]:
        known = {member.value: member for member in kind}
        return lambda value, _: known.get(value, value) if isinstance(value, int | str) else value

    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in vars(types).values():
        if isinstance(kind, type) and issubclass(kind, Enum):
            converter.register_structure_hook(kind, reader(kind))
    return converter


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for method in _REPLACED:
            del self.fm.builtin_features[method]
        self.has_exited = False

    @property
    def exit_code(self) -> int:
        return 0 if self._shutdown else 1

    def _send_data(self, data: Any) -> None:
        result = getattr(data, "result", None)
        if isinstance(result, RawJson) and self.writer:
            body = f'{{"jsonrpc":"2.0","id":{json.dumps(data.id)},"result":{result.text}}}'.encode()
            self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        else:
            super()._send_data(data)

    def receive(self, body: bytes) -> bool:
        """Handle one message, and say whether it was a request."""
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            self._refuse(None, types.ErrorCodes.ParseError, "The message is not JSON.")
            return False
        if not isinstance(data, dict):
            self._refuse(None, types.ErrorCodes.InvalidRequest, "The message is not a JSON object.")
            return False
        # Some clients fill in every member.
        data = {
            key: value
            for key, value in data.items()
            if value is not None or key not in ("method", "error")
        }
        is_request = "id" in data and "method" in data
        if data.get("method") == types.EXIT:
            self.has_exited = True
        elif refusal_reason := self._refusal_reason(data):
            if is_request:
                self._refuse(data["id"], *refusal_reason)
        else:
            self._dispatch(data, is_request)
        is_reply = "method" not in data and isinstance(data.get("id"), str | int)
        if (
            is_reply
            and (unanswered := self._request_futures.get(data["id"]))
            and not unanswered.done()
        ):
            unanswered.set_exception(JsonRpcException("its reply could not be read", -32603))
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]
        return is_request

    def _refusal_reason(self, data: dict[str, Any]) -> tuple[int, str] | None:
        if data.get("jsonrpc") != self.VERSION:
            return types.ErrorCodes.InvalidRequest, "The message is not JSON-RPC 2.0."
        if self._shutdown:
            return types.ErrorCodes.InvalidRequest, "The server is shutting down."
        if self._workspace is None and data.get("method") != types.INITIALIZE:
            return types.ErrorCodes.ServerNotInitialized, "The server is not initialized yet."
        return None

    def _dispatch(self, data: dict[str, Any], is_request: bool) -> None:
        message_id, method = data.get("id"), data.get("method")
        try:
            self.handle_message(self.structure_message(data))
        except JsonRpcException:
            if is_request and str(method) not in types.METHOD_TO_TYPES:
                self._refuse(message_id, types.ErrorCodes.MethodNotFound, f"{method} is unknown.")
            elif is_request:
                self._refuse(
                    message_id,
                    types.ErrorCodes.InvalidParams,
                    f"The parameters of {method} cannot be decoded.",
                )
        except Exception:
            _log.exception("Cannot handle %s", method)
            if is_request:
                self._refuse(message_id, types.ErrorCodes.InternalError, f"{method} failed.")

    def _refuse(self, message_id: object, code: int, message: str) -> None:
        error = {"code": int(code), "message": message}
        self._send_data({"jsonrpc": self.VERSION, "id": message_id, "error": error})
