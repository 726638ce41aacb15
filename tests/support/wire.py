"""A bare client on standard input and output, for what a well-behaved client cannot send."""

import contextlib
import json
import os
import queue
import subprocess
import threading
import time


class Wire:
    def __init__(self, command, **options):
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.received = []
        #: When the last message was complete, before the time that decoding it took.
        self.arrived = 0.0
        self._pending = bytearray()
        self._last_id = 0
        #: What the server's requests are answered with.
        self.reply = {"result": None}
        # Windows cannot wait for a pipe with a time-out.
        self._chunks = queue.SimpleQueue()
        self._reader = threading.Thread(target=self._keep_reading, daemon=True)
        self._reader.start()

    def _keep_reading(self):
        while data := os.read(self.process.stdout.fileno(), 1 << 20):
            self._chunks.put((time.perf_counter(), data))
        self._chunks.put((0, b""))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        # Windows starts a virtual environment's Python as a child, which ends with its input.
        with contextlib.suppress(OSError):
            self.process.stdin.close()
        self._reader.join(10)
        self.process.stdout.close()

    def send(self, *messages):
        """All in one write. Bytes are sent as they are."""
        bodies = (
            m if isinstance(m, bytes) else json.dumps({"jsonrpc": "2.0", **m}).encode()
            for m in messages
        )
        self.process.stdin.write(
            b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(b), b) for b in bodies)
        )
        self.process.stdin.flush()

    def notify(self, method, params=None):
        self.send({"method": method, "params": params})

    def ask(self, method, params=None):
        """The whole response, with its `result` or its `error`."""
        self._last_id += 1
        self.send({"id": self._last_id, "method": method, "params": params})
        return self.until(lambda each: each.get("id") == self._last_id and "method" not in each)

    def start(self, root, capabilities, process_id=None):
        folder = {"uri": root.as_uri(), "name": root.name}
        params = {"processId": process_id, "rootUri": folder["uri"], "workspaceFolders": [folder]}
        result = self.ask("initialize", params | {"capabilities": capabilities})["result"]
        self.notify("initialized", {})
        return result

    def open(self, uri, text):
        document = {"uri": uri, "languageId": "markdown", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def diagnostics(self, uri, fit=lambda _: True, seconds=60):
        def is_wanted(message):
            is_publication = message.get("method") == "textDocument/publishDiagnostics"
            return is_publication and message["params"]["uri"] == uri and fit(message["params"])

        return self.until(is_wanted, seconds)["params"]["diagnostics"]

    def until(self, is_wanted, seconds=60):
        deadline = time.monotonic() + seconds
        while True:
            message = self._next(deadline)
            self.received.append(message)
            if "id" in message and "method" in message:
                self.send({"id": message["id"], **self.reply})
            if is_wanted(message):
                return message

    def drain(self, seconds):
        """Handle whatever arrives in this time."""
        with contextlib.suppress(TimeoutError):
            self.until(lambda _: False, seconds)

    def _next(self, deadline):
        while (head := self._pending.find(b"\r\n\r\n")) < 0:
            self._read(deadline)
        start = head + 4
        stop = start + int(self._pending[:head].lower().split(b"length:")[1].split()[0])
        while len(self._pending) < stop:
            self._read(deadline)
        message = json.loads(self._pending[start:stop])
        del self._pending[:stop]
        return message

    def _read(self, deadline):
        try:
            self.arrived, data = self._chunks.get(timeout=max(deadline - time.monotonic(), 0))
        except queue.Empty:
            raise TimeoutError(f"no such message; the last was {self.received[-1:]}") from None
        if not data:
            raise EOFError("the server has closed its output")
        self._pending += data


def change(uri, version, start, end, text):
    edit = {"range": {"start": start, "end": end}, "text": text}
    params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [edit]}
    return {"method": "textDocument/didChange", "params": params}


def saved(uri):
    return {"method": "textDocument/didSave", "params": {"textDocument": {"uri": uri}}}
