"""Measuring one language server on one LOG, through the same client for all of them."""

import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.texts import LOG_PATH
from tests.support.wire import Wire, change

_CAPABILITIES = {
    "general": {"positionEncodings": ["utf-16"]},
    "textDocument": {
        "publishDiagnostics": {"versionSupport": True},
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"documentationFormat": ["markdown"]}},
        "codeAction": {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}},
    },
}
_PLACES = ("#### ", "- p95", "supersedes:")
# Typed at the end of a line, this is a fault for both peers: a broken link and a stray space.
_PEER_FAULT = " [[nowhere]] "


def percentile_95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


class Session:
    """A server with the LOG open."""

    def __init__(self, wire, path):
        self.wire, self.uri, self.version = wire, path.as_uri(), 1
        self.text = path.read_text(encoding="utf-8")
        self.lines = self.text.split("\n")
        self.last = None

    def places(self):
        """A heading, a bullet and a `supersedes:` line, in the middle and at the end."""
        return [
            next(n for n in range(start, 0, -1) if self.lines[n].startswith(opening))
            for start in (len(self.lines) // 2, len(self.lines) - 1)
            for opening in _PLACES
        ]

    def keystroke(self, line, typed, undo=False):
        """Ends with this version's diagnostics or, if a server names none, with changed ones."""
        self.version += 1
        end = len(self.lines[line])
        start, stop = ({"line": line, "character": n} for n in (end, end + len(typed) * undo))
        began = time.perf_counter()
        self.wire.send(change(self.uri, self.version, start, stop, "" if undo else typed))

        def reflects_it(params):
            if params.get("version") is None:
                return params["diagnostics"] != self.last
            return params["version"] == self.version

        self.last = self.wire.diagnostics(self.uri, reflects_it)
        self.wire.received.clear()
        return (self.wire.arrived - began) * 1000

    def reload(self, text):
        self.version += 1
        self.text, self.lines = text, text.split("\n")
        document = {"uri": self.uri, "version": self.version}
        changes = {"textDocument": document, "contentChanges": [{"text": text}]}
        self.wire.notify("textDocument/didChange", changes)
        self.wire.diagnostics(self.uri, lambda params: params.get("version") == self.version)

    def keystrokes(self, rounds, pause, lines=None):
        times = []
        for line in (lines or self.places()) * rounds:
            for undo in (False, True):
                time.sleep(pause)
                times.append(self.keystroke(line, _PEER_FAULT, undo))
        return times

    def requests(self, method, count):
        """Spread over the file, each just after a keystroke, so that no answer is cached."""
        times, typed_in = [], self.places()[-2]
        for index in range(count):
            self.keystroke(typed_in, "x", undo=index % 2)
            start = len(self.lines) * (index + 1) // (count + 1)
            opening = _PLACES[index % 3]
            line = next(n for n in range(start, 0, -1) if self.lines[n].startswith(opening))
            position = {"line": line, "character": 19 if opening == "#### " else 12}
            params = {"textDocument": {"uri": self.uri}, "position": position}
            params |= {
                "range": {"start": position, "end": position},
                "context": {"diagnostics": [], "triggerKind": 1},
            }
            started = time.perf_counter()
            assert "result" in self.wire.ask(f"textDocument/{method}", params)
            times.append((self.wire.arrived - started) * 1000)
        return times

    def megabytes(self, field):
        status = Path(f"/proc/{self.wire.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024


@contextmanager
def started(command, root, environment, name=LOG_PATH):
    """The session, and the milliseconds from starting the process to its first diagnostics."""
    text = (root / name).read_text(encoding="utf-8")
    began = time.perf_counter()
    with Wire(command, cwd=root, env=environment, stderr=subprocess.DEVNULL) as wire:
        uri = (root / name).as_uri()
        wire.start(root, _CAPABILITIES)
        # marksman publishes nothing for a file with no fault.
        wire.open(uri, text + "\n[[elsewhere]]\n" * ("marksman" in command[0]))
        first = wire.diagnostics(uri)
        elapsed = (wire.arrived - began) * 1000
        session = Session(wire, root / name)
        session.last = first
        yield session, elapsed
