"""Fuzzes a reader, a merge driver or the hook, with atheris. Not part of the test run.

python -m tests.fuzz TARGET [libFuzzer flags]

The targets are log, brief, worklog, worksheet, plan, doc, legacy, merge-log, merge-brief,
merge-worklog and hook.
"""

import io
import json
import os
import re
import sys
import tempfile
import zlib
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["worklog_lsp"]):
    from worklog_lsp import analysis
    from worklog_lsp.agents.events import Event
    from worklog_lsp.agents.handlers import handle
    from worklog_lsp.project.disk import decode
    from worklog_lsp.workflows.merge_drivers import MERGE_DRIVERS

from tests.support import strategies, texts
from tests.support.invariants import assert_inside, exercise
from tests.support.sandbox import TODAY, Sandbox

LEGACY = "### 3 Feb 2026\n\n#### 4:05pm | `change` | use UTC\n\n- not local\ntags: time\n"
FILES = dict(zip(("log", "brief", "worklog", "worksheet", "plan", "doc"), texts.OURS, strict=True))
FILES["legacy"] = ".worklog/WORKLOG.md"
EVENT = {
    "tool_name": "Edit",
    "tool_input": {"file_path": texts.LOG_PATH, "old_string": "3 MB", "new_string": "x"},
}


def reader(box, name):
    workspace = analysis.open_snapshot().workspace

    def run(data):
        snapshot = analysis.Snapshot(workspace, {box.root / name: decode(data).document})
        for each in {name, texts.BRIEF_PATH if name == texts.LOG_PATH else name}:
            if file := analysis.file_at(snapshot, box.root / each):
                findings = analysis.findings(file)
                assert [each.message for each in findings if each.code == "rule-failed"] == []
                for found in [*findings, *analysis.symbols(file)]:
                    assert_inside(file.document, found.span)
                # Building every action is some twenty times slower than reading.
                if zlib.crc32(data) % 20 == 0:
                    exercise(file, [len(data)])

    return run, [texts.PROJECT.get(name, LEGACY)]


def merge(kind):
    def run(data):
        sides = [decode(each).document for each in [*data.split(b"\f"), b"", b""][:3]]
        if merged := MERGE_DRIVERS[kind].merge(*sides):
            assert len(merged.document.lines) == len(merged.document.ends)

    base = texts.PROJECT[FILES[kind]]
    return run, ["\f".join([base, base + "- a\n", base.replace("row", "line")])]


def hook(box):
    def run(data):
        os.chdir(box.root)
        # The folder is ours to choose: the fuzzer must not wander through the machine.
        if re.search(rb'cwd|workspace_roots|["\s]/|\.\.|\\[/u]', data):
            return
        try:
            event = Event(json.loads(data))
        except Exception:
            return
        # Not through `run_hook`, which would hide a crash as it does an event that is none.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            assert not event.name or isinstance(handle(event), str)

    names = ("PreToolUse", "PostToolUse", "Stop", "SessionStart")
    return run, [json.dumps(EVENT | {"hook_event_name": name}) for name in names]


def main():
    target, *flags = sys.argv[1:]
    folder = Path(tempfile.mkdtemp(prefix="worklog-fuzz-")).resolve()
    os.environ |= {"WORKLOG_TODAY": TODAY, "XDG_CACHE_HOME": str(folder / "cache")}
    box = Sandbox(folder / "project")
    box.write(
        {
            name: text
            for name, text in texts.PROJECT.items()
            if target != "legacy" or "LOG" not in name
        }
    ).commit()
    if target in FILES:
        run, seeds = reader(box, FILES[target])
    else:
        run, seeds = hook(box) if target == "hook" else merge(target.removeprefix("merge-"))
    Sandbox(folder / "corpus").write({str(number): seed for number, seed in enumerate(seeds)})
    words = (
        "".join(f"\\x{byte:02x}" for byte in each.encode())
        for each in strategies.PIECES
        if 0 < len(each.encode()) < 60
    )
    (folder / "words").write_text("".join(f'"{word}"\n' for word in words))
    options = [f"-dict={folder}/words", f"-artifact_prefix={folder}/", "-timeout=20"]
    atheris.Setup([sys.argv[0], str(folder / "corpus"), *options, *flags], run)
    atheris.Fuzz()


main()
