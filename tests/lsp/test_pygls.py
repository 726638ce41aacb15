"""The private members of pygls that lsp/protocol.py relies on. Each test fails if one changes."""

import io
import json

import pytest
from lsprotocol import types
from pygls.lsp.server import LanguageServer

INITIALIZE = types.InitializeRequest(
    id=1, params=types.InitializeParams(types.ClientCapabilities())
)


@pytest.fixture
def protocol():
    protocol = LanguageServer("test", "1").protocol
    protocol.set_writer(io.BytesIO(), include_headers=False)
    return protocol


async def test_the_workspace_is_there_once_initialized(protocol):
    assert protocol._workspace is None
    protocol.handle_message(INITIALIZE)
    assert protocol._workspace is not None


async def test_shutdown_is_recorded(protocol):
    assert not protocol._shutdown
    protocol.handle_message(types.ShutdownRequest(id=2))
    assert protocol._shutdown


async def test_requests_wait_in_a_table_of_futures(protocol):
    future = protocol.send_request("test/ask", {}, msg_id="a")
    assert protocol._request_futures == {"a": future}


async def test_plain_data_is_sent_as_it_is(protocol):
    protocol._send_data({"id": 1})
    assert json.loads(protocol.writer.getvalue()) == {"id": 1}


async def test_a_result_is_sent_through_send_data(protocol, monkeypatch):
    sent = []
    monkeypatch.setattr(protocol, "_send_data", sent.append)
    protocol.handle_message(types.ShutdownRequest(id=2))
    assert [(each.id, each.result) for each in sent] == [(2, None)]
