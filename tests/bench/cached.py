"""The hook and a second `check`: with the cache warm, cold, and after one appended entry."""

import itertools
import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.bench import history
from tests.bench.measuring import ENVIRONMENT, OURS, cpu_times, project
from tests.support.texts import LOG_PATH

HOOK = [*OURS, "hook"]
_FILE = "src/billing/invoices.py"


def _edit(line):
    given = {"file_path": _FILE, "content": "total = 1\n" * 300 + line}
    return {"hook_event_name": "PreToolUse", "tool_input": given}


_ALLOWED_EDIT = _edit("quick_way(total)\n")
#: The cache cannot give a verdict, so this event costs about as much as a cold run.
_DENIED_EDIT = _edit("slow_way_3(total)\n")
_EVENTS = {
    "a file's history": {"hook_event_name": "PostToolUse", "tool_input": {"file_path": _FILE}},
    "a prompt": {
        "hook_event_name": "UserPromptSubmit",
        "prompt": "Could we throttle the thumbnails in the gateway, and poll the harbour for them?",
    },
    "an edit that is let through": _ALLOWED_EDIT,
}
_POLLING = "\n#### 2026-03-02 | `failure` | polling the harbour\n"
_numbers = itertools.count()


def _sent(event, before=tuple):
    """Each time in a new session, since the hook says nothing twice."""
    before()
    return json.dumps(event | {"session_id": str(next(_numbers))}).encode()


def _forget():
    shutil.rmtree(Path(ENVIRONMENT["XDG_CACHE_HOME"], "worklog-lsp"), ignore_errors=True)


def _append(root):
    with (root / LOG_PATH).open("a", encoding="utf-8") as file:
        file.write(f"\n#### {history.TODAY} | `gotcha` | one more, {next(_numbers)}\n")


def _warm_and_cold(command, root, event, *others):
    """Its warm time with the others' times, and its times when cold and after an append."""
    own = command, root, partial(_sent, event)
    measure = partial(cpu_times, is_silent=event is _ALLOWED_EDIT)
    measure(1, own, *others)
    warm = measure(21 if command == HOOK else 3, own, *others)
    steps = (partial(_append, root), _forget)
    appended, cold = measure(1, *((command, root, partial(_sent, event, step)) for step in steps))
    return warm, f"{cold:,.0f} ms cold, {appended:,.0f} ms after an append"


def _with_entries(folder, name, count):
    log = history.log_text(count) + history.dead_ends(20) + _POLLING
    return project(folder, name, {LOG_PATH: log, _FILE: "total = 1\n" * 300})


def _add_commits(root, count):
    """One in fifty renames a file, and one in two hundred reverts the last."""
    stream = []
    for n in range(count):
        message = (
            f'Revert "Change {n - 1}"\n\nIt broke the login page.'
            if n % 200 == 199
            else f"Change {n}"
        )
        text = "".join(f"value_{n}_{line} = compute_something({n})\n" for line in range(9))
        stream += [
            f"commit refs/heads/long\ncommitter B <b@example.invalid> {1_600_000_000 + n} +0000",
            f"data {len(message)}\n{message}",
            *(["from HEAD^0"] if not n else []),
            *([f"R old/p{(n - 1) % 20}/f{(n - 1) % 500}.py new/f{n}.py"] if n % 50 == 25 else []),
            f"M 100644 inline old/p{n % 20}/f{n % 500}.py\ndata {len(text)}\n{text}",
        ]
    run = partial(subprocess.run, cwd=root, check=True)
    run(["git", "fast-import", "--quiet"], input="\n".join(stream).encode())
    run(["git", "checkout", "-q", "long"])
    return root


def measure_hooks(report, roots):
    folder, python = roots[1000].parent, ([sys.executable, "-c", "pass"], roots[1000])
    for count, limit in ((1000, 6), (10_000, 10)):
        root = _with_entries(folder, f"hooks {count}", count)
        for name, event in _EVENTS.items():
            times, remark = _warm_and_cold(HOOK, root, event, python)
            title = f"`hook` for {name}, {count:,} entries, against `python -c pass`"
            report.target(title, *times, "ms", limit, remark)
        check = [*OURS, "check", "--no-cache"], root
        times = cpu_times(3, (HOOK, root, partial(_sent, _DENIED_EDIT)), check)
        title = f"`hook` for a denied edit, {count:,} entries, against a first `check`"
        report.target(title, *times, "ms", 1.2)
    long, short = (
        _add_commits(_with_entries(folder, f"{n} commits", 1000), n) for n in (17_000, 10)
    )
    event = _EVENTS["a file's history"]
    times, remark = _warm_and_cold(HOOK, long, event, (HOOK, short, partial(_sent, event)))
    report.target(
        "`hook` for a file's history, 17,000 commits against 10", *times, "ms", 1.3, remark
    )


def measure_work_logs(report, roots):
    log = {LOG_PATH: history.log_text(20)}
    many, few = (
        project(
            roots[1000].parent, f"closed {n}", log | dict(map(history.closed_work_log, range(n)))
        )
        for n in (2000, 20)
    )
    start = {"hook_event_name": "SessionStart"}
    times, remark = _warm_and_cold(HOOK, many, start, (HOOK, few, partial(_sent, start)))
    report.target("`hook` at the start, 2,000 closed work logs against 20", *times, "ms", 2, remark)
    times, remark = _warm_and_cold([*OURS, "check"], many, {}, ([*OURS, "check"], few))
    report.target("A second `check`, 2,000 work logs against 20", *times, "ms", 3, remark)


def measure_notes(report, roots):
    log, prompt = {LOG_PATH: history.log_text(1000) + _POLLING}, _EVENTS["a prompt"]
    many, none = (
        project(
            roots[1000].parent,
            f"decisions {count}",
            log | dict(map(history.work_log_with_a_decision, range(count))),
        )
        for count in (2000, 0)
    )
    times, remark = _warm_and_cold(HOOK, many, prompt, (HOOK, none, partial(_sent, prompt)))
    title = "`hook` for a prompt, 1,000 entries and 2,000 work logs against no work log"
    report.target(title, *times, "ms", 1.5, remark)
