"""Another writer appends between any two of a command's steps on the disk."""

import itertools
import os
import shutil
import sys

import pytest

from tests.support import texts
from tests.support.texts import BRIEF_PATH, DOC_PATH, LOG_PATH, WORKLOG_PATH

OTHER = "\n<!-- the other writer was here -->\n"
OLD_LOG = "### 14 Mar 2026\n\n#### 2:05pm | `decision` | ownwords\n"
#: A command, the words that it must write once, and the files that the other writer adds to.
COMMANDS = [
    ("log add gotcha ownwords", "`gotcha` | ownwords\n", [LOG_PATH, BRIEF_PATH]),
    ("log promote zip --rule ownwords", "- ownwords", [LOG_PATH, BRIEF_PATH, "AGENTS.md"]),
    ("log promote zip --to rules --rule ownwords", "- ownwords", [LOG_PATH]),
    ("log promote zip --to skill --rule ownwords", "\nownwords", [LOG_PATH]),
    ("log init --agents", "## Project history", ["AGENTS.md"]),
    ("brief --fresh", "Built from", [BRIEF_PATH]),
    ("check --fix", "#### 2026-03-15 | `gotcha` | tea", [LOG_PATH]),
    ("part add ownwords", "| ownwords |", [WORKLOG_PATH]),
    ("part set 3 done --note ownwords", "| ownwords |", [WORKLOG_PATH]),
    ("item add ownwords", "| ownwords |", [WORKLOG_PATH]),
    ("item resolve 2", "Next item number: 3", [WORKLOG_PATH]),
    ("item accept 2 --reason ownwords", "— ownwords", [WORKLOG_PATH]),
    ("update", "slug=exports", [WORKLOG_PATH]),
    ("close --anyway", "status=closed", [WORKLOG_PATH]),
    ("plan document add-exports", "## What shipped", [DOC_PATH]),
]


class Intruder:
    """Acts just before the process opens, renames or removes a file for the nth time."""

    def __init__(self):
        self.countdown, self.root, self.act = -1, "", None
        sys.addaudithook(self.on_event)

    def on_event(self, event, arguments):
        is_step = self.countdown >= 0 and event in ("open", "os.rename", "os.remove")
        if is_step and str(arguments[0]).startswith(self.root):
            self.countdown -= 1
            if self.countdown < 0:
                self.act()


INTRUDER = Intruder()


def at_every_step(box, files, command, names):
    """Run the command once for each of its steps, and yield its outcome."""

    def append():
        for name in names:
            os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
            with open(name, "a", newline="") as file:
                file.write(OTHER)

    INTRUDER.root, INTRUDER.act = str(box.root), append
    for step in itertools.count():
        for child in box.root.iterdir():
            shutil.rmtree(child) if child.is_dir() else child.unlink()
        box.write(files)
        INTRUDER.countdown = step
        outcome = box.cli(*command.split())
        has_acted, INTRUDER.countdown = INTRUDER.countdown < 0, -1
        if not has_acted:
            assert step > 2
            return
        assert [box.read(name).count(OTHER.strip()) for name in names] == [1] * len(names), step
        yield outcome, "".join(text.decode() for text in box.snapshot().values())


@pytest.mark.parametrize(("command", "own", "names"), COMMANDS, ids=[each[0] for each in COMMANDS])
def test_no_word_of_either_is_lost_or_doubled(box, command, own, names):
    files = texts.PROJECT | {
        LOG_PATH: texts.LOG + "\n### 2026-03-15 | Gotcha | tea\n",
        WORKLOG_PATH: texts.WORKLOG.replace("slug=exports", "slug=old"),
    }
    for outcome, everything in at_every_step(box, files, command, names):
        assert (outcome.code, everything.count(own)) == (0, 1), outcome


@pytest.mark.parametrize(
    ("command", "name"), [("new ownwords", "docs/worklogs/ownwords.md"), ("log migrate", LOG_PATH)]
)
def test_a_file_that_appears_meanwhile_is_not_overwritten(box, command, name):
    for outcome, _ in at_every_step(box, {".worklog/WORKLOG.md": OLD_LOG}, command, [name]):
        assert ("ownwords" in box.read(name)) == (outcome.code == 0), outcome
