"""Measures worklog-lsp against its peers in one run, and prints Markdown tables."""

import argparse
import compileall
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import worklog_lsp
from tests.bench import history
from tests.bench.cached import measure_hooks, measure_notes, measure_work_logs
from tests.bench.dead_ends import measure_dead_ends
from tests.bench.edits import typing_in, until_all_are_checked
from tests.bench.measuring import ENVIRONMENT, OURS, PAUSE_SECONDS, cpu_times, project, run_times
from tests.bench.pending import measure_pending
from tests.bench.servers import percentile_95, started
from tests.support.sandbox import CHECKOUT
from tests.support.texts import LOG_PATH, PLAN, PLAN_PATH, WORKLOG, WORKLOG_PATH, WORKSHEET_PATH

SERVERS = {
    "worklog-lsp": [*OURS, "serve"],
    "rumdl": ["rumdl", "server"],
    "marksman": ["marksman", "server"],
    "idle pygls": [sys.executable, str(Path(__file__).with_name("idle_server.py"))],
}
BUNDLE = str(CHECKOUT / "clients/vscode/bundled")
SIZES = (100, 1000, 10_000)


class Report:
    def __init__(self):
        self.targets = []

    def target(self, name, ours, theirs, unit, limit, remark=""):
        name += f" ({remark})" if remark else ""
        self.targets.append((name, ours, theirs, unit, limit))
        print(f"{name}: {ours:.1f} / {theirs:.1f} {unit} = {ours / theirs:.2f}", file=sys.stderr)

    def finish(self):
        print(
            "\n| Measure | worklog-lsp | Against | Ratio | Target |\n| --- | --: | --: | "
            "--: | --: |"
        )
        for name, ours, theirs, unit, limit in self.targets:
            verdict = "" if ours / theirs <= limit else " (missed)"
            print(
                f"| {name} | {ours:,.1f} {unit} | {theirs:,.1f} {unit} | "
                f"{ours / theirs:.2f} | {limit}{verdict} |"
            )
        return any(ours / theirs > limit for _, ours, theirs, _, limit in self.targets)


def measure_servers(report, roots):
    print(
        "| Entries | Server | Start, ms | Keystroke, ms | Peak memory, MB |\n| --: | --- | "
        "--: | --: | --: |"
    )
    for size, root in roots.items():
        starts, keys, memory = {name: [] for name in SERVERS}, {}, {}
        for turn in range(5):
            for name, command in SERVERS.items():
                with started(command, root, ENVIRONMENT) as (session, elapsed):
                    starts[name].append(elapsed)
                    if turn == 0:
                        time.sleep(2)
                        keys[name] = median(
                            session.keystrokes(1 if name == "marksman" else 3, PAUSE_SECONDS)
                        )
                        memory[name] = session.megabytes("VmHWM")
        for name in SERVERS:
            print(
                f"| {size:,} | {name} | {median(starts[name]):,.0f} | {keys[name]:,.1f} | "
                f"{memory[name]:.0f} |"
            )
        ours, marksman = median(starts["worklog-lsp"]), median(starts["marksman"])
        report.target(f"Start, {size:,} entries, against marksman", ours, marksman, "ms", 0.7)
        if size == 1000:
            idle = median(starts["idle pygls"])
            report.target("Start, 1,000 entries, against idle pygls", ours, idle, "ms", 1.3)
        if size > SIZES[0]:
            report.target(
                f"Keystroke, {size:,} entries, against rumdl",
                keys["worklog-lsp"],
                keys["rumdl"],
                "ms",
                0.5,
            )
            name = f"Keystroke of the bundled server, {size:,} entries, against rumdl"
            with started([sys.executable, "-S", BUNDLE, "serve"], root, ENVIRONMENT) as (
                session,
                _,
            ):
                time.sleep(2)
                bundled = median(session.keystrokes(3, PAUSE_SECONDS))
            report.target(name, bundled, keys["rumdl"], "ms", 0.5)
    report.target(
        f"Peak memory, {size:,} entries, against rumdl",
        memory["worklog-lsp"],
        memory["rumdl"],
        "MB",
        0.6,
    )
    with started(SERVERS["worklog-lsp"], root, ENVIRONMENT) as (session, _):
        time.sleep(2)
        for method in ("hover", "completion", "codeAction"):
            slow = percentile_95(session.requests(method, 60))
            report.target(
                f"{method}, 95th percentile, against rumdl's keystroke",
                slow,
                keys["rumdl"],
                "ms",
                0.25,
            )


def edit_cost(server, root, name, opening, typed="\n"):
    with typing_in(SERVERS[server], root, name, ENVIRONMENT) as typist:
        return typist.cost(opening, typed)


def measure_edits(report, roots):
    for size, limit in ((1000, 0.3), (10_000, 0.12)):
        costs = [
            edit_cost(each, roots[size], LOG_PATH, "- p95") for each in ("worklog-lsp", "rumdl")
        ]
        report.target(f"Whole edit, {size:,} entries, CPU against rumdl", *costs, "ms", limit)
    files = {
        "a 300-row work log": ("docs/worklogs/w.md", history.work_log("w", 300), "| 1"),
        "an 1,800-line worksheet": (WORKSHEET_PATH, history.worksheet(1800), "- [ ]"),
    }
    for label, (name, text, opening) in files.items():
        logs = {"with": {LOG_PATH: history.log_text(SIZES[-1])}, "without": {}}
        pair = (
            project(roots[1000].parent, f"{label} {key}", {name: text} | log)
            for key, log in logs.items()
        )
        costs = [edit_cost("worklog-lsp", root, name, opening) for root in pair]
        report.target(
            f"Whole edit in {label}, beside 10,000 entries against none", *costs, "ms", 1.2
        )


def measure_neighbours(report, roots):
    own = {LOG_PATH: history.log_text(100), WORKLOG_PATH: WORKLOG, PLAN_PATH: PLAN}
    places = {LOG_PATH: "#### ", WORKLOG_PATH: "**Goal", PLAN_PATH: "1. Write"}
    for kind, neighbour in history.NEIGHBOURS.items():
        pair = [
            project(roots[1000].parent, f"{kind} {count}", own | dict(map(neighbour, range(count))))
            for count in (2000, 20)
        ]
        costs = [
            sum(edit_cost("worklog-lsp", root, *each, "x") for each in places.items()) / 3
            for root in pair
        ]
        report.target(f"Keystroke beside 2,000 {kind}, CPU against 20", *costs, "ms", 2)
        if kind == "work logs":
            first = median(
                until_all_are_checked(SERVERS["worklog-lsp"], pair[0], 2000, ENVIRONMENT)
                for _ in range(3)
            )
            (check,) = run_times([([*OURS, "check", "--no-cache"], pair[0])], 3)
            report.target(
                "First diagnostics of 2,000 work logs, against `check`", first, check, "ms", 1.5
            )


def measure_memory_growth(report, roots):
    with started(SERVERS["worklog-lsp"], roots[SIZES[-1]], ENVIRONMENT) as (session, _):
        time.sleep(2)
        sizes, places = [], session.places()
        for number in range(2750):
            for undo in (False, True):
                session.keystroke(places[number % len(places)], f" {number}", undo)
            sizes.append(session.megabytes("VmRSS"))
    report.target(
        "Memory after 5,000 more edits, against after 500",
        max(sizes[-250:]),
        max(sizes[:250]),
        "MB",
        1.05,
    )


def measure_long_day(report, roots):
    root = project(roots[1000].parent, "long day", {LOG_PATH: history.log_text(1000)})
    sizes = []
    with started(SERVERS["worklog-lsp"], root, ENVIRONMENT) as (session, _):
        for number in range(100):
            entry = f"\n#### {history.TODAY} | `gotcha` | round {number}\n\n- one more\n"
            project(root.parent, root.name, {LOG_PATH: session.text + entry}, starts_history=False)
            session.reload(session.text + entry)
            session.requests("hover", 3), session.requests("completion", 3)
            session.wire.drain(0.15)
            sizes.append(session.megabytes("VmRSS"))
    name = "Memory after 100 rounds of an outside append, a commit and a reload, against 20"
    report.target(name, sizes[-1], sizes[19], "MB", 1.1)


def measure_commands(report, roots):
    root = roots[SIZES[-1]]
    rumdl = ["rumdl", "check", "--no-cache", LOG_PATH]
    times = cpu_times(7, ([*OURS, "check", "--no-cache"], root), (rumdl, root))
    name = f"`check`, {SIZES[-1]:,} entries, against `rumdl check`, neither with a cache"
    report.target(name, *times, "ms", 1.5)
    read = {"tool_name": "Read", "tool_input": {"file_path": "src/billing/unnamed.py"}}
    event = {"hook_event_name": "PostToolUse", "session_id": "bench", **read}
    commands = [([*OURS, "hook"], roots[1000]), ([sys.executable, "-c", "pass"], root)]
    times = run_times(commands, 31, input=json.dumps(event).encode())
    name = "`hook` on a file that none of 1,000 entries names, against `python -c pass`"
    report.target(name, *times, "ms", 4)


def measure_scaling(report, roots):
    inputs = {
        "entries": (1000, lambda n: {LOG_PATH: history.log_text(n)}),
        "work logs": (
            100,
            lambda n: {f"docs/worklogs/w{i}.md": history.work_log(f"w{i}") for i in range(n)},
        ),
        "table rows": (1000, lambda n: {"docs/worklogs/w.md": history.work_log("w", n)}),
        "broken references": (200, lambda n: {LOG_PATH: history.log_text(10 * n, broken=True)}),
    }
    for name, (count, files) in inputs.items():
        pair = [
            project(roots[SIZES[0]].parent, f"{name}-{n}", files(n)) for n in (10 * count, count)
        ]
        times = run_times([([*OURS, "check", "--no-cache"], root) for root in pair], 3)
        report.target(f"`check`, {10 * count:,} {name} against {count:,}", *times, "ms", 12)


PARTS = {
    "servers": measure_servers,
    "edits": measure_edits,
    "neighbours": measure_neighbours,
    "commands": measure_commands,
    "scaling": measure_scaling,
    "dead-ends": measure_dead_ends,
    "pending": measure_pending,
    "hooks": measure_hooks,
    "work-logs": measure_work_logs,
    "notes": measure_notes,
    "memory": measure_memory_growth,
    "long-day": measure_long_day,
}
HEADLINE = ("hooks", "work-logs", "commands")


def main():
    parser = argparse.ArgumentParser(prog="tests/bench/run", description=__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--headline", action="store_true", help=f"run {', '.join(HEADLINE)}")
    options = parser.parse_args()
    chosen = HEADLINE if options.headline else options.only or PARTS
    if "servers" in chosen:
        if not (marksman := shutil.which("marksman")):
            sys.exit("marksman must be on PATH; conda-forge has it.")
        subprocess.run([sys.executable, CHECKOUT / "clients/vscode/bundle.py"], check=True)
        prefix = Path(marksman).parents[1]
        if (prefix / "lib/dotnet").is_dir():
            ENVIRONMENT.update(DOTNET_ROOT=str(prefix / "lib/dotnet"), CONDA_PREFIX=str(prefix))
    # pip compiles what it installs, but not an editable checkout.
    compileall.compile_dir(Path(worklog_lsp.__file__).parent, quiet=1)
    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        ENVIRONMENT["XDG_CACHE_HOME"] = folder
        roots = {n: project(Path(folder), str(n), {LOG_PATH: history.log_text(n)}) for n in SIZES}
        for name in chosen:
            PARTS[name](report, roots)
    sys.exit(report.finish())


if __name__ == "__main__":
    main()
