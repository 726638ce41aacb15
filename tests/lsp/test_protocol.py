"""What a broken or hasty client, or a broken git, must not do to the server."""

import os
import shutil
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import strategies, texts
from tests.support.buffers import to_offset, to_position
from tests.support.capabilities import EDITORS
from tests.support.sandbox import PROGRAM, position_of
from tests.support.texts import LOG, LOG_PATH, WORKLOG, WORKLOG_PATH
from tests.support.tools import posix_only
from tests.support.wire import Wire, change, saved

SERVE = [*PROGRAM, "serve"]
START = {"line": 0, "character": 0}
WITH_A_BROKEN_HOVER = """
from worklog_lsp import analysis
from worklog_lsp.lsp.server import serve
analysis.target = lambda *_: 1 / 0
serve()
"""


def at(uri, position=START):
    return {"textDocument": {"uri": uri}, "position": position}


def actions_at(wire, uri, position=START):
    params = {"textDocument": {"uri": uri}, "range": {"start": position, "end": position}}
    return wire.ask("textDocument/codeAction", params | {"context": {"diagnostics": []}})["result"]


@pytest.fixture
def uri(box):
    return (box.root / WORKLOG_PATH).as_uri()


@pytest.fixture(params=[EDITORS["vscode"], {}], ids=["vscode", "declares nothing"])
def wire(request, box, uri):
    with Wire(SERVE) as wire:
        wire.start(box.root, request.param)
        wire.open(uri, WORKLOG)
        wire.diagnostics(uri)
        yield wire


def test_what_cannot_be_decoded_gets_an_error_reply(wire, uri):
    assert (
        wire.ask("textDocument/hover", at(uri, {"line": -1, "character": 0}))["error"]["code"]
        == -32602
    )
    assert wire.ask("textDocument/hover", {"position": "x"})["error"]["code"] == -32602
    assert wire.ask("no/such")["error"]["code"] == -32601
    wire.send({"id": "bare", "method": "no/such"})
    assert wire.until(lambda each: each.get("id") == "bare")["error"]["code"] == -32601
    assert wire.ask(
        "workspace/executeCommand", {"command": "worklog.runAction", "arguments": [{}]}
    )["error"]
    for body, code in ((b"{", -32700), (b"\xff", -32700), (b"[]", -32600)):
        wire.send(body)
        assert wire.until(lambda each: "error" in each)["error"]["code"] == code
    wire.notify("textDocument/didChange", {"textDocument": 1})
    assert (
        wire.ask("textDocument/hover", at(uri, {"line": 999, "character": 999}))["result"] is None
    )
    assert wire.ask("textDocument/hover", at(uri))["result"]
    assert not [each for each in wire.received if each.get("method") == "window/showMessage"]


def test_requests_out_of_turn_are_answered(box):
    with Wire(SERVE) as wire:
        assert wire.ask("shutdown")["error"]["code"] == -32002
        assert wire.ask("initialize", {"trace": "off"})["error"]["code"] == -32602
        wire.start(box.root, {})
        wire.ask("shutdown")
        assert wire.ask("workspace/symbol", {"query": ""})["error"]["code"] == -32600


def test_one_handlers_exception_spoils_no_other(box, uri):
    with Wire([sys.executable, "-c", WITH_A_BROKEN_HOVER], stderr=subprocess.DEVNULL) as wire:
        wire.start(box.root, EDITORS["vscode"])
        wire.open(uri, WORKLOG)
        assert wire.ask("textDocument/hover", at(uri))["error"]["code"] == -32603
        assert actions_at(wire, uri)
        assert not [each for each in wire.received if each.get("method") == "window/showMessage"]


def test_a_burst_of_edits_is_coalesced(wire, uri):
    place = {"line": 2, "character": 12}
    wire.received.clear()
    # Small enough for the pipe to deliver in one piece.
    wire.send(*(change(uri, version, place, place, "x") for version in range(2, 11)))
    wire.diagnostics(uri, lambda params: params["version"] == 10)
    assert (
        sum(each.get("method") == "textDocument/publishDiagnostics" for each in wire.received) == 1
    )


def test_a_column_past_the_end_stays_on_its_line(wire, uri):
    far = {"line": 1, "character": 500}
    wire.send(change(uri, 2, far, far, texts.STATUS_LINE), saved(uri))
    (diagnostic,) = wire.diagnostics(uri, lambda params: params["version"] == 2)
    assert diagnostic["range"]["start"] == {"line": 1, "character": 0}


@pytest.mark.parametrize("wire", [EDITORS["vscode"]], indirect=True)
def test_an_action_for_an_older_version_is_never_applied(wire, uri):
    close = next(each for each in actions_at(wire, uri) if each["title"].startswith("Close"))
    (step,) = wire.ask("codeAction/resolve", close)["result"]["edit"]["documentChanges"]
    assert step["textDocument"]["version"] == 1
    place = {"line": 2, "character": 0}
    wire.send(change(uri, 2, place, place, "\n"))
    assert wire.ask("codeAction/resolve", close)["error"]["code"] == -32801
    command = {"command": "worklog.runAction", "arguments": [close["data"]]}
    assert wire.ask("workspace/executeCommand", command)["error"]["code"] == -32801


@posix_only
def test_a_hung_git_blocks_nothing(box):
    box.write(texts.PROJECT).commit()
    hung, log = box.root.parent / "bin/git", (box.root / LOG_PATH).as_uri()
    hung.parent.mkdir()
    # It lasts just as long as the server does.
    hung.write_text("#!/bin/sh\nwhile kill -0 $PPID 2>/dev/null; do sleep 0.2; done\n")
    hung.chmod(0o755)
    with Wire(SERVE, env=os.environ | {"PATH": f"{hung.parent}:{os.environ['PATH']}"}) as wire:
        wire.start(box.root, EDITORS["vscode"])
        wire.open(log, LOG.replace("`failure`", "`failur`"))
        assert "entry-type-unknown" in [each["code"] for each in wire.diagnostics(log)]
        heading = {"line": position_of(LOG, "zip the").line, "character": 0}
        assert (
            "Live"
            in wire.ask("textDocument/hover", at(log, heading))["result"]["contents"]["value"]
        )
        assert actions_at(wire, log, heading)
        wire.ask("shutdown")
        wire.notify("exit")
        assert wire.process.wait(30) == 0


@posix_only
def test_slow_questions_to_git_delay_only_themselves(box):
    box.write(texts.PROJECT).commit()
    slow, log = box.root.parent / "bin/git", (box.root / LOG_PATH).as_uri()
    slow.parent.mkdir()
    slow.write_text(
        '#!/bin/sh\ncase "$*" in *" -S"*) echo >>"$0.hung"\n'
        "while kill -0 $PPID 2>/dev/null; do sleep 0.2; done;; esac\n"
        f'exec {shutil.which("git")} "$@"\n'
    )
    slow.chmod(0o755)
    with Wire(SERVE, env=os.environ | {"PATH": f"{slow.parent}:{os.environ['PATH']}"}) as wire:
        wire.start(box.root, EDITORS["vscode"])
        wire.open(log, LOG.replace("3 MB", "4 MB"))
        wire.diagnostics(log, lambda each: "entry-edited" in str(each))
        for number, line in enumerate(LOG.split("\n")):
            if line.startswith("####"):
                assert wire.ask("textDocument/hover", at(log, START | {"line": number}))["result"]
        box.edit(LOG_PATH, "3 MB", "4 MB").commit()
        wire.send(saved(log))
        wire.diagnostics(log, lambda each: not each["diagnostics"], seconds=20)
        assert slow.with_suffix(".hung").exists()


@pytest.mark.parametrize(
    ("shuts_down", "says_exit", "code"), [(True, True, 0), (False, True, 1), (False, False, 1)]
)
def test_exit_codes(wire, shuts_down, says_exit, code):
    if shuts_down:
        wire.ask("shutdown")
    wire.notify("exit") if says_exit else wire.process.stdin.close()
    assert wire.process.wait(30) == code


@posix_only
def test_the_server_exits_when_its_editor_dies(box):
    with subprocess.Popen(["sleep", "60"]) as editor, Wire([*PROGRAM, "--stdio"]) as wire:
        wire.start(box.root, {}, process_id=editor.pid)
        wire.ask("workspace/symbol", {"query": ""})
        editor.kill()
        editor.wait()
        assert wire.process.wait(30) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_after_random_edits_the_diagnostics_are_those_of_a_fresh_check(box, encoding):
    box.write(texts.PROJECT)
    versions = iter(range(2, 10**6))

    @settings(max_examples=settings().max_examples // 2)
    @given(st.sampled_from(texts.OURS[:4]), st.lists(strategies.splices, min_size=1, max_size=12))
    def check(name, splices):
        uri, text = (box.root / name).as_uri(), texts.PROJECT[name]
        wire.open(uri, text)
        for splice in splices:
            start, end = strategies.ends_of(text, splice)
            places = [to_position(text, offset, encoding) for offset in (start, end)]
            wire.send(change(uri, version := next(versions), *places, splice.text), saved(uri))
            text = text[:start] + splice.text + text[end:]
        shown = []
        for each in wire.diagnostics(uri, lambda params: params.get("version") == version):
            offsets = (
                to_offset(text, **each["range"][end], encoding=encoding) for end in ("start", "end")
            )
            places = [
                value + 1
                for offset in offsets
                for value in to_position(text, offset, "utf-32").values()
            ]
            shown.append([*places, each["code"], each["message"]])
        keys = ("line", "column", "end_line", "end_column", "code", "message")
        fresh = [
            [each[key] for key in keys] for each in box.write({name: text}).json("check", name)
        ]
        box.write({name: texts.PROJECT[name]})
        wire.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
        assert shown == fresh

    with Wire(SERVE) as wire:
        result = wire.start(box.root, {"general": {"positionEncodings": [encoding]}})
        assert result["capabilities"]["positionEncoding"] == encoding
        check()
