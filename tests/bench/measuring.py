"""What the parts of the benchmark share."""

import os
import resource
import subprocess
import time
from statistics import median

from tests.bench import history

OURS = ["worklog-lsp"]
ENVIRONMENT = os.environ | {"WORKLOG_TODAY": str(history.TODAY), "WORKLOG_DEBUG": "1"}
# A typist's pause. It lets a server do whatever it put off, as it would in an editor.
PAUSE_SECONDS = 0.15


def project(folder, name, files, starts_history=True):
    return history.make_project(folder / name, files, OURS if starts_history else None, ENVIRONMENT)


def run_times(commands, runs, **options):
    """The median for each command. They take turns, so that a busy moment is shared."""
    options = {"env": ENVIRONMENT, "capture_output": True} | options

    def run(command, root):
        began = time.perf_counter()
        assert subprocess.run(command, cwd=root, **options).returncode in (0, 1)
        return (time.perf_counter() - began) * 1000

    rounds = [[run(*each) for each in commands] for _ in range(runs)]
    return [median(times) for times in zip(*rounds, strict=True)]


def cpu_times(runs, *commands, is_silent=False):
    """The median CPU time of each. A command is its words, its folder and what gives its input.

    A hook that answers wrongly could be quick, so it has to speak unless it `is_silent`.
    """

    def run(command, root, feed=bytes):
        given, before = feed(), resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(command, cwd=root, env=ENVIRONMENT, capture_output=True, input=given)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if "hook" in command:
            assert not done.stderr and bool(done.stdout) != is_silent, done
        return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000

    rounds = [[run(*each) for each in commands] for _ in range(runs)]
    return [median(times) for times in zip(*rounds, strict=True)]
