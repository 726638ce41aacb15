"""What pending files cost a keystroke, against the same entries at the end of the LOG."""

import time
from statistics import median

from tests.bench import history
from tests.bench.edits import typing_in
from tests.bench.measuring import ENVIRONMENT, OURS, PAUSE_SECONDS, project
from tests.bench.servers import started
from tests.support.texts import LOG_PATH


def measure_pending(report, roots):
    folder, server = roots[1000].parent, [*OURS, "serve"]
    preamble, *bodies = history.log_text(1500).split("\n#### ")
    entries = [f"#### {body}" for body in bodies]
    pending = {f".worklog/pending/{n:04}.md": text for n, text in enumerate(entries[1000:])}
    apart = project(folder, "pending", {LOG_PATH: "\n".join([preamble, *entries[:1000]])} | pending)
    whole = project(folder, "folded", {LOG_PATH: "\n".join([preamble, *entries])})
    waits, costs = [], []
    for root, name in [(whole, LOG_PATH), (apart, LOG_PATH), (apart, [*pending][250])]:
        with started(server, root, ENVIRONMENT, name) as (session, _):
            time.sleep(4)
            lines = None if name == LOG_PATH else [2] * 6
            waits.append(median(session.keystrokes(2, PAUSE_SECONDS, lines)))
        with typing_in(server, root, name, ENVIRONMENT) as typist:
            costs.append(typist.cost("- ", "x"))
    for index, place in enumerate(["the LOG", "one of them"], 1):
        name = f"in {place}, with 500 pending files against 500 more entries"
        report.target(f"Keystroke {name}", waits[index], waits[0], "ms", 2)
        report.target(f"Whole edit {name}", costs[index], costs[0], "ms", 2)
