"""Random branches of real operations, merged and rebased by git with the drivers."""

import os
import random
import re
from datetime import date, timedelta

import pytest

from tests.support.texts import BRIEF_PATH, LOG_PATH
from worklog_lsp.cli.running import current_project
from worklog_lsp.formats.history.model.heading import TYPES
from worklog_lsp.formats.worklog.model.reader import read_worklog
from worklog_lsp.formats.worklog.model.template import STATUSES
from worklog_lsp.formats.worklog.operations import lifecycle, records
from worklog_lsp.text.document import Document
from worklog_lsp.writing.storage import commit

JOB = "docs/worklogs/job.md"
SEEDS = range(60 if os.environ.get("HYPOTHESIS_PROFILE") == "search" else 3)
WORD = re.compile(r"\bzq[a-z]+")


class Author:
    """Every text that it writes is a new word, so a loss or a mix-up shows."""

    def __init__(self, box, monkeypatch, seed):
        self.box, self.monkeypatch, self.random = box, monkeypatch, random.Random(seed)
        self.day, self.headlines, self.resolved = date(2026, 1, 5), [], set()
        #: The word of a decision, and the word of the row that it mentions.
        self.mentions = {}

    def word(self):
        return "zq" + "".join(self.random.choices("bcdfghklmnprtvw", k=7))

    def do(self, operation, *arguments, **options):
        self.monkeypatch.setenv("WORKLOG_TODAY", str(self.day))
        commit(current_project(), lambda project: operation(project, *arguments, **options))

    def log(self, *options):
        self.monkeypatch.setenv("WORKLOG_TODAY", str(self.day))
        headline, kind = self.word(), self.random.choice([*TYPES, "question"])
        self.box.ok("log", "add", kind, headline, "-m", self.word(), *options)
        self.headlines.append(headline)

    def step(self, side):
        """A side sets only every other old part, since two statuses would be a real conflict."""
        log, choice = read_worklog(Document.of(self.box.read(JOB))), self.random.choice
        self.day += timedelta(choice([0, 0, 0, 1, 9]))
        part = choice([each for each in log.parts if each.number > 4 or each.number % 2 == side])
        item = choice(log.items) if log.items else None
        what = choice(
            "log log retire promote part set item item item end mention limit rule follow".split()
        )
        if what == "log":
            self.log()
        elif what == "retire" and self.headlines:
            self.log("--supersedes", self.headlines.pop(self.random.randrange(len(self.headlines))))
        elif what == "promote" and self.headlines and side:
            # On one side only, as no driver merges AGENTS.md.
            outcome = self.box.cli("log", "promote", self.headlines.pop(), "--to", "agents")
            assert outcome.code == 0 or "a question is no rule" in outcome.err
        elif what == "part":
            self.do(records.add_part, self.word(), slug="job")
        elif what == "set":
            self.do(records.set_part, part.number, choice([*STATUSES]), slug="job")
        elif what == "item":
            self.do(records.add_item, self.word(), part=part.number, slug="job")
        elif what == "end" and item and choice([True, False]):
            self.do(records.accept_item, item.number, reason=self.word(), slug="job")
        elif what == "end" and item:
            self.do(records.resolve_item, item.number, slug="job")
            self.resolved.add(item.name)
        elif what == "mention":
            row, noun = (item, "item #") if item and choice([True, False]) else (part, "part ")
            self.mentions[word := self.word()] = row.name
            self.do(records.add_decision, f"{word} {noun}{row.number}", slug="job")
        elif what == "limit":
            self.do(records.add_limit, self.word(), slug="job")
        elif what == "rule":
            self.do(records.add_rule, self.word(), part=part.number, slug="job")
        elif what == "follow" and log.decisions:
            self.do(records.add_follow_up, len(log.decisions), self.word(), slug="job")


def words(box):
    return {*WORD.findall(box.read(JOB) + box.read(LOG_PATH))}


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("seed", SEEDS)
def test_parallel_work_merges_cleanly_and_loses_no_word(box, monkeypatch, seed, how):
    author = Author(box, monkeypatch, seed)
    box.commit()
    box.ok("log", "init", "--merge-driver")
    author.do(lifecycle.new, "job", parts=[author.word() for _ in range(4)])
    author.do(records.add_item, author.word(), slug="job")
    for _ in range(author.random.choice([0, 3, 25])):
        author.log()
    start, day, old, written = box.commit(), author.day, author.headlines, set()
    for side, branch in enumerate(["left", "right"]):
        box.git("switch", "-qc", branch, start)
        author.day, author.headlines = day, old[side::2]
        for _ in range(3):
            for _ in range(5):
                author.step(side)
            box.commit()
        written |= words(box)
    box.git(how, "left")

    assert words(box) >= written - author.resolved
    monkeypatch.setenv("WORKLOG_TODAY", "2027-01-01")
    assert box.faults() == [], box.read(BRIEF_PATH)
    text = box.read(JOB)
    log = read_worklog(Document.of(text))
    names = {f"part {each.number}": each.name for each in log.parts}
    names |= {f"item #{each.number}": each.name for each in log.items}
    names |= dict(re.findall(r"(item #\d+): (\w+) —", text))
    assert not author.resolved & {each.name for each in log.items}
    for word, name in author.mentions.items():
        (cited,) = {*re.findall(rf"{word} (item #\d+|part \d+)", text)}
        assert names.get(cited) == name or (name in author.resolved and cited not in names)
