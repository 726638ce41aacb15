"""The cost of a whole edit: the server's CPU time, with all that VS Code then asks, until idle."""

import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.capabilities import EDITORS
from tests.support.wire import Wire, change

#: What VS Code asks after an edit, by the capability with which a server offers it.
_REQUESTS = {
    "documentSymbolProvider": "documentSymbol",
    "documentLinkProvider": "documentLink",
    "codeLensProvider": "codeLens",
    "inlayHintProvider": "inlayHint",
    "codeActionProvider": "codeAction",
    "foldingRangeProvider": "foldingRange",
}
_QUIET_SECONDS = 0.3


class Typist:
    def __init__(self, wire, root, name):
        self.wire, self.uri, self.version = wire, (root / name).as_uri(), 1
        offered = wire.start(root, EDITORS["vscode"])["capabilities"]
        self.requests = [method for key, method in _REQUESTS.items() if offered.get(key)]
        text = (root / name).read_text(encoding="utf-8")
        self.lines = text.split("\n")
        wire.open(self.uri, text)

    def cpu_ms(self):
        fields = Path(f"/proc/{self.wire.process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) * 10

    def until_idle(self, quiet=_QUIET_SECONDS):
        before = None
        while before is None or self.cpu_ms() - before > 10:
            before = self.cpu_ms()
            self.wire.drain(quiet)
        self.wire.received.clear()

    def edit(self, start, end, text):
        self.version += 1
        self.wire.send(change(self.uri, self.version, start, end, text))
        shown = {
            "start": {"line": max(start["line"] - 60, 0), "character": 0},
            "end": start | {"line": start["line"] + 60},
        }
        for method in self.requests:
            range_ = shown if method == "inlayHint" else {"start": start, "end": start}
            params = {
                "textDocument": {"uri": self.uri},
                "range": range_,
                "context": {"diagnostics": []},
            }
            assert "result" in self.wire.ask(f"textDocument/{method}", params)
        self.until_idle()

    def cost(self, opening, typed, count=16):
        """Of typing at the end of a line near the middle, and taking that back, on average."""
        line = min(
            (n for n, text in enumerate(self.lines) if text.startswith(opening)),
            key=lambda n: abs(n - len(self.lines) // 2),
        )
        start = {"line": line, "character": len(self.lines[line])}
        end = (
            {"line": line + 1, "character": 0}
            if typed == "\n"
            else start | {"character": start["character"] + 1}
        )
        self.until_idle(1)
        for turn in range(-1, count // 2):
            if turn == 0:
                before = self.cpu_ms()
            self.edit(start, start, typed)
            self.edit(start, end, "")
        return (self.cpu_ms() - before) / count


@contextmanager
def typing_in(command, root, name, environment):
    with Wire(command, cwd=root, env=environment, stderr=subprocess.DEVNULL) as wire:
        yield Typist(wire, root, name)


def until_all_are_checked(command, root, count, environment):
    """The milliseconds from starting the server until so many files have had diagnostics."""
    began, seen = time.perf_counter(), set()
    with Wire(command, cwd=root, env=environment, stderr=subprocess.DEVNULL) as wire:
        wire.start(root, EDITORS["vscode"])
        while len(seen) < count:
            message = wire.until(
                lambda each: each.get("method") == "textDocument/publishDiagnostics"
            )
            seen.add(message["params"]["uri"])
        return (wire.arrived - began) * 1000
