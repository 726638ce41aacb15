"""Generated projects of any size. The same size always gives the same text."""

import random
import subprocess
from datetime import date, timedelta

from tests.support import texts

TODAY = date(2026, 3, 20)
_AREAS = (
    "billing search checkout exports auth uploads queue reports cache mailer sync webhooks".split()
)
_VERBS = (
    "batch stream retry index compress shard throttle validate archive mirror sign prefetch".split()
)
_THINGS = """invoices sessions thumbnails receipts tokens snapshots manifests digests ledgers
cursors templates renditions payouts coupons locales quotas""".split()
_PLACES = "worker gateway replica scheduler browser database proxy importer".split()
_TYPES = ["decision"] * 4 + ["gotcha"] * 3 + ["failure"] * 2 + ["question"]


def log_text(count, broken=False):
    """Four entries a day, up to today. One in ten supersedes another, if `broken` an absent one."""
    choose, live, entries = random.Random(count), [], []
    for number in range(count):
        day = TODAY - timedelta((count - 1 - number) // 4)
        area, verb, thing, place = map(choose.choice, (_AREAS, _VERBS, _THINGS, _PLACES))
        headline = f"{area} → {verb} {thing} in the {place}, batch size {number + 10}"
        lines = [
            f"#### {day} | `{choose.choice(_TYPES)}` | {headline}",
            "",
            f"- p95 went from {choose.randrange(200, 900)} ms to {choose.randrange(20, 190)} ms "
            f"with {choose.randrange(2, 90)},000 {thing} on the staging {place}",
            f"- rejected a second {choose.choice(_PLACES)}, it would have to "
            f"{choose.choice(_VERBS)} the {choose.choice(_THINGS)} twice",
            "",
        ]
        if number % 10 == 9:
            old_day, old = live.pop(choose.randrange(max(len(live) - 40, 0), len(live)))
            # Writers often shorten the headline.
            old = old.partition("→ ")[2] if number % 20 == 9 else old
            lines.append(f"supersedes: {old_day} {old}{' twice over' * broken}")
        lines.append(f"→ src/{area}/{thing}.py, tests/{area}/test_{verb}.py")
        live.append((day, headline))
        entries.append("\n" + "\n".join(lines) + "\n")
    return texts.PREAMBLE + "".join(entries)


def work_log(slug, rows=0):
    more = "".join(
        f"| {n} | Part {n} | in progress | 2026-03-09 | | |\n" for n in range(4, rows + 4)
    )
    text = texts.WORKLOG.replace("slug=exports", f"slug={slug}")
    return text.replace("not started | | | |\n", "not started | | | |\n" + more)


def worksheet(lines):
    choose = random.Random(lines)
    todos = "".join(
        f"- [{' x'[n % 2]}] {choose.choice(_VERBS)} the {choose.choice(_THINGS)} of customer {n}\n"
        for n in range(lines)
    )
    return texts.WORKSHEET.replace("## Todos\n\n", f"## Todos\n\n{todos}")


#: For each kind of neighbour, the nth of them.
NEIGHBOURS = {
    "work logs": lambda n: (f"docs/worklogs/w{n}.md", work_log(f"w{n}")),
    "plans": lambda n: (f"docs/plans/p{n}.md", texts.PLAN),
    "other pages": lambda n: (f"docs/pages/p{n}.md", f"# Page {n}\n\nSome words.\n"),
}


def make_project(root, files, program, environment):
    """Write the files, build the BRIEF if there is a LOG, and commit."""
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.invalid"]
    commands = [[*program, "log", "init"]] if program and texts.LOG_PATH in files else []
    commands += [
        ["git", "init", "-q"],
        ["git", "add", "-A"],
        ["git", *identity, "commit", "-qm", "Start"],
    ]
    for command in commands:
        subprocess.run(command, cwd=root, env=environment, check=True, capture_output=True)
    return root


def dead_ends(count):
    return "".join(
        f"\n#### 2026-03-01 | `failure` | way {n}\n\n- slow\n- avoid: `slow_way_{n}(`\n\n→ src/\n"
        for n in range(count)
    )


def closed_work_log(number):
    text = work_log(f"w{number}").replace("status=active", "status=closed")
    return f"docs/worklogs/w{number}.md", text.replace(" -->", " closed=2026-03-19 -->", 1)


def work_log_with_a_decision(number):
    """A text that all work logs share counts as their template's, so this one has its own."""
    name, text = closed_work_log(number)
    area, verb, thing, place = map(random.Random(number).choice, (_AREAS, _VERBS, _THINGS, _PLACES))
    decision = (
        f"### 2026-03-18 {verb} {thing} in the {place}, batch size {number + 10}\n\n"
        f"**Reason:** the {area} {place} would otherwise {verb} them twice\n"
    )
    return name, f"{text}\n{decision}"
