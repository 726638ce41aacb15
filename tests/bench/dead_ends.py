"""What looking for dead ends in source files costs."""

import subprocess
import time
from statistics import median

from tests.bench import history
from tests.bench.measuring import ENVIRONMENT, OURS, PAUSE_SECONDS, project, run_times
from tests.bench.servers import started
from tests.support.texts import LOG_PATH


def _source(lines, salt=""):
    return "".join(f"total_{n}{salt} = compute(rows[{n}], limit={n % 7})\n" for n in range(lines))


def measure_dead_ends(report, roots):
    folder, log = roots[1000].parent, {LOG_PATH: history.dead_ends(200)}
    root = project(folder, "source", log | {"src/a.py": _source(5000)})
    times = []
    for where, name, lines in [(root, "src/a.py", [2500, 4999] * 3), (roots[1000], LOG_PATH, None)]:
        with started([*OURS, "serve"], where, ENVIRONMENT, name) as (session, _):
            time.sleep(2)
            times.append(median(session.keystrokes(3, PAUSE_SECONDS, lines)))
    name = "Keystroke in 5,000 lines of source under 200 dead ends, against one in 1,000 entries"
    report.target(name, *times, "ms", 2)
    commands = []
    for count in (3000, 300):
        names = [f"src/p{n % 30}/f{n}.py" for n in range(count)]
        root = project(folder, f"diff {count}", log | {each: _source(100, each) for each in names})
        subprocess.run(["git", "tag", "start"], cwd=root, check=True)
        project(folder, root.name, {each: _source(100, each) + _source(5, "x") for each in names})
        commands.append(([*OURS, "check", "--base", "start"], root))
    report.target(
        "`check --base`, 3,000 changed files against 300", *run_times(commands, 3), "ms", 12
    )
