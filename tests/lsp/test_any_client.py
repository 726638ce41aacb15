"""The server uses only what a client declares, and survives what a later or a faulty one sends."""

import json

import pytest

from tests.support import texts
from tests.support.capabilities import EDITORS, LITERALS
from tests.support.sandbox import PROGRAM, position_of
from tests.support.texts import LOG, LOG_PATH, WORKLOG, WORKLOG_PATH
from tests.support.wire import Wire


@pytest.fixture
def start(box):
    box.write(texts.PROJECT)
    with Wire([*PROGRAM, "serve"]) as wire:

        def start(capabilities):
            wire.start(box.root, capabilities)
            return wire

        yield start


def ask(wire, box, method, name, needle, **more):
    line, character = position_of(box.read(name), needle)
    position = {"line": line, "character": character}
    params = {
        "textDocument": {"uri": (box.root / name).as_uri()},
        "position": position,
        "range": {"start": position, "end": position},
        "context": {"diagnostics": [], "triggerKind": 1},
    }
    return wire.ask(f"textDocument/{method}", params | more)["result"]


def execute(wire, command, *arguments):
    return wire.ask("workspace/executeCommand", {"command": command, "arguments": [*arguments]})


def sent(wire, method):
    return [each.get("params") for each in wire.received if each.get("method") == method]


def test_a_client_that_declares_nothing_is_sent_nothing_more(box, start):
    box.write({LOG_PATH: LOG.replace("zip the", "zip *all* the")})
    wire = start({})
    hover = ask(wire, box, "hover", LOG_PATH, "zip *all")["contents"]
    assert (hover["kind"], hover["value"][:8]) == ("plaintext", "failure:")
    offered = ask(wire, box, "completion", LOG_PATH, "supersedes: ‸")["items"]
    assert not [key for each in offered for key in each if key in ("labelDetails", "documentation")]
    symbols = ask(wire, box, "documentSymbol", LOG_PATH, "zip")
    symbols += wire.ask("workspace/symbol", {"query": ""})["result"]
    assert {each["kind"] for each in symbols} <= {*range(1, 19)}
    actions = ask(wire, box, "codeAction", WORKLOG_PATH, "## Parts")
    assert {each["command"] for each in actions} == {"worklog.runAction"}
    execute(wire, actions[0]["command"], *actions[0]["arguments"])
    assert "takes no edits" in sent(wire, "window/showMessage")[0]["message"]
    assert "takes no edits" in execute(wire, "worklog.addLimit")["error"]["message"]
    assert not [each for each in wire.received if "id" in each and "method" in each]


def test_without_action_literals_an_action_is_a_command_that_edits(box, start):
    wire = start({"workspace": {"applyEdit": True}})
    wire.reply = {"result": {"applied": True}}
    (action,) = ask(wire, box, "codeAction", WORKLOG_PATH, "## Parts")
    execute(wire, action["command"], *action["arguments"])
    (request,) = sent(wire, "workspace/applyEdit")
    assert "| 4 |" in json.dumps(request["edit"]["changes"])


@pytest.mark.parametrize("properties", [["edit"], ["command"]])
def test_only_what_is_resolvable_is_left_to_resolve(box, start, properties):
    declared = {"codeActionLiteralSupport": LITERALS, "resolveSupport": {"properties": properties}}
    wire = start({"textDocument": {"codeAction": declared}})
    offered = ask(wire, box, "codeAction", WORKLOG_PATH, "status=")
    (action,) = (each for each in offered if each["title"].startswith("Show progress"))
    assert any("edit" in each for each in offered) == ("edit" not in properties)
    resolved = wire.ask("codeAction/resolve", action)["result"]
    assert resolved["command"] == action["command"]
    execute(wire, action["command"]["command"], *action["command"]["arguments"])
    assert "1 of 3 parts done" in sent(wire, "window/showMessage")[0]["message"]


def test_each_resource_operation_is_needed_by_itself(box, start):
    edits = {"documentChanges": True, "resourceOperations": ["rename"]}
    wire = start({"workspace": {"applyEdit": True, "workspaceEdit": edits}})
    refusal = execute(wire, "worklog.newWorkLog", {"slug": "new-one"})["error"]
    assert ("cannot create" in refusal["message"], sent(wire, "workspace/applyEdit")) == (True, [])


def test_unknown_values_of_enumerations_fail_nothing(box):
    box.write(texts.PROJECT)
    capabilities = {
        "general": {"positionEncodings": ["utf-7", "utf-16"]},
        "workspace": {"workspaceEdit": {"resourceOperations": ["copy"], "failureHandling": "new"}},
        "textDocument": {
            "hover": {"contentFormat": ["html", "markdown"]},
            "documentSymbol": {
                "symbolKind": {"valueSet": [20, 99]},
                "tagSupport": {"valueSet": [9]},
            },
            "publishDiagnostics": {"tagSupport": {"valueSet": [7]}},
            "completion": {"completionItemKind": {"valueSet": [99]}, "insertTextMode": 9},
        },
    }
    with Wire([*PROGRAM, "serve"]) as wire:
        assert "result" in wire.ask("initialize", {"capabilities": capabilities, "trace": "loud"})
        assert ask(wire, box, "hover", LOG_PATH, "zip")["contents"]["kind"] == "markdown"
        assert ask(wire, box, "completion", LOG_PATH, "supersedes: ‸", context={"triggerKind": 9})
        start = {"line": 0, "character": 0}
        odd = {"range": {"start": start, "end": start}, "message": "", "severity": 9, "tags": [9]}
        context = {"diagnostics": [odd], "triggerKind": 9}
        assert ask(wire, box, "codeAction", WORKLOG_PATH, "## Parts", context=context)


@pytest.mark.parametrize(
    "reply",
    [
        {"result": None},
        {"result": 7},
        {"result": {}},
        {},
        {"error": None},
        {"method": None, "result": None},
        {"error": {"code": -32601, "message": "no"}},
        {"jsonrpc": "1.0", "result": {"applied": True}},
    ],
    ids=str,
)
def test_a_malformed_reply_leaves_no_command_unanswered(box, start, reply):
    wire = start(EDITORS["vscode"])
    wire.reply = reply
    assert execute(wire, "worklog.addLimit")["error"]["code"] == -32803
    wire.reply = {"result": {"applied": True}, "error": None}
    assert execute(wire, "worklog.addLimit")["result"]["files"]
    assert box.read(WORKLOG_PATH) == WORKLOG
