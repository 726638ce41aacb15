"""What the tests of every editor share."""

import os
import re
import shutil
import time
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
EXAMPLE = CHECKOUT / "docs/example"
EXAMPLE_TODAY = "2026-11-20"
PATIENCE_SECONDS = int(os.environ.get("PATIENCE_SECONDS", 60))

LOG = ".worklog/LOG.md"
BRIEF = ".worklog/BRIEF.md"
FINISHED = "docs/worklogs/tide-warnings.md"
MISNAMED = "docs/worklogs/offline-timetable.md"

#: The entry that backs the line which the example's BRIEF has made up.
REFUND_ENTRY = (
    "\n#### 2026-09-21 | `decision` | Tickets can be refunded until an hour before boarding\n"
)
RELAY = "server-sent events from our own relay"


def absent(what):
    """A user may lack an editor. CI may not, or it would pass without testing it."""
    reason = f"{what} is not installed; .ci/editors installs it"
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def program(name):
    return shutil.which(name) or absent(name)


def path_without_server():
    folders = os.environ["PATH"].split(os.pathsep)
    return os.pathsep.join(each for each in folders if not shutil.which("worklog-lsp", path=each))


def until(look, holds=bool, seconds=PATIENCE_SECONDS):
    """What `look` gives, once it is as wanted."""
    deadline = time.monotonic() + seconds
    while not holds(seen := look()):
        assert time.monotonic() < deadline, f"gave up waiting; last seen:\n{seen}"
        time.sleep(0.05)
    return seen


def until_in(wanted, look):
    return until(look, lambda seen: wanted in seen)


def until_saved(project, name, wanted):
    """The text of a file, once it exists and has this in it."""
    return until_in(wanted, lambda: project.read(name) if (project.root / name).exists() else "")


def documented(language, having):
    """The block of docs/editors.md that has this text."""
    manual = (CHECKOUT / "docs/editors.md").read_text(encoding="utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)
    return next(block for block in blocks if having in block)


def in_windows_style(project, *names):
    project.write({name: "\ufeff" + project.read(name).replace("\n", "\r\n") for name in names})


WORKSHEET = ".worksheets/ws-1792400000000-5f3a9c1e-empty-cache.md"
MINE = f"#### {EXAMPLE_TODAY} | `gotcha` | my own words"
#: How the rule of that entry ends.
RELAY_DATE = "(2026-10-05) <!-- worklog-entry:2026-10-05:f99a9d -->"
#: A file of the example, a place in it, an action there, and its line once "Typed" is typed.
INSERTIONS = [
    (MISNAMED, "## Decisions", "Add a decision", f"### {EXAMPLE_TODAY} Typed"),
    (MISNAMED, "**Decision", "Add a follow-up", f"**Follow-up** {EXAMPLE_TODAY}: Typed"),
    (MISNAMED, "## Accepted", "Add a limit", f"- {EXAMPLE_TODAY} Typed"),
    (MISNAMED, "## Open items", "Add an item", "| Typed "),
    (MISNAMED, "## Rules", "Add a rule", ". Typed (from part"),
    (MISNAMED, "## Parts", "Add a part", "| Typed "),
    (WORKSHEET, "## Todos", "Add a todo", "- [ ] Typed"),
    (LOG, "guessing delays", "Supersede this entry", "`decision` | Typed"),
    (LOG, RELAY, "Promote to AGENTS.md", f"- Typed {RELAY_DATE}"),
]


def on_a_topic_branch(example):
    example.commit()
    example.git("checkout", "-qb", "topic")
    example.append(LOG, "\n#### 2026-11-01 | `gotcha` | only on the topic branch\n").commit()


_JOB = "docs/worklogs/exports.md"
#: In the tests' sound project, in this order: a command's title, its name in Neovim, its replies
#: (to a prompt, or else a choice), and the file that it writes with some of its text, or what it
#: shows.
EVERY_COMMAND = [
    ("Add a Part", "part-add", [("name", "Legend")], _JOB, "| 4 | Legend"),
    ("Set a Part's", "part-set", [(None, "Legend"), (None, "in progress")], _JOB, "Legend | in"),
    ("Add an Open Item", "item-add", [("find", "Slow")], _JOB, "| 3 | Slow"),
    ("Accept an Item", "item-accept", [(None, "Slow"), ("Why", "rare")], _JOB, "Slow — rare"),
    ("Resolve an Item", "item-resolve", [(None, "cut off")], _JOB, "--|\n\nNext item"),
    ("Add an Accepted", "limit-add", [("limit", "No tabs")], _JOB, "No tabs"),
    ("Add a Rule", "rule-add", [("rule", "Flush")], _JOB, "2. Flush"),
    ("Add a Decision", "decision-add", [("one line", "TSV"), ("reason", "tabs")], _JOB, "** tabs"),
    ("Follow Up", "decision-follow-up", [(None, "TSV"), ("follow-up", "Or not")], _JOB, "Or not"),
    ("Update Work Log", "update", [], None, "Part 1"),
    (
        "Append LOG Entry", "append",
        [(None, "gotcha"), ("headline", "tea"), ("Reasons", ""), (None, "header row"),
         ("The files", "src/export.py"), ("The files", "")],
        LOG, "answers the question",
    ),
    ("Promote an Entry", "log-promote", [(None, "zip"), (None, "agents")], "AGENTS.md", "zip"),
    ("Take Back", "log-demote", [(None, "zip")], BRIEF, "zip the"),
    ("Regenerate BRIEF", "brief", [], None, "Nothing had"),
    ("Document a Plan", "plan-document", [(None, "add-exports")], "docs/add-exports.md", "What"),
    ("Migrate", "log-migrate", [], None, "to migrate"),
    ("List LOG", "log-list", [], None, "(superseded)"),
    ("Show a LOG", "log-show", [("Words", "zip")], None, "its size"),
    ("Show This File's", "why", [], None, "gotcha: tea"),
    ("List Work Logs", "list", [], None, "exports: active"),
    ("List Worksheets", "worksheet-list", [], None, "1 open todo"),
    ("Search Worksheets", "worksheet-search", [("look for", "driver")], None, "buffers"),
    ("Show Changes", "worksheet-changes", [], None, "No worksheet has changed"),
    ("Import into", "log-import", [], None, "Took 0 reverts"),
    ("Review the", "log-review", [], None, "No entry needs"),
    (
        "Point an Entry", "log-relink",
        [(None, "zip"), ("Its files", "src/export.py"), ("Its files", "")],
        LOG, "20 | `failure` | zip",
    ),
    (
        "Amend an", "log-amend",
        [(None, "tea"), ("new headline", ""), ("Further reasons", "milk"), ("Further reasons", ""),
         ("Further files", ""), ("Further code", "")],
        LOG, "- milk",
    ),
    ("Fold the Pending", "log-fold", [], None, "Folded 0 pending"),
    ("Give Older", "log-sample", [], None, "Gave 0 entries"),
    ("Retire an", "log-retire", [(None, "tea"), ("Why", "cold")], LOG, "No longer applies"),
    ("New Worksheet", "worksheet", [("name", "cache"), ("title", "")], None, "-cache.md"),
    ("Search History", "recall", [("look for", "zip")], None, "its size"),
    (
        "Record as a Dead End", "dead-end",
        [("headline", "napping"), ("Why", "slow"), ("The code", "nap(1)")],
        LOG, "- avoid: `nap(1)`",
    ),
    (
        "Set a Part's", "part-set", [(None, "Legend"), (None, "dropped"), ("Why", "no room")],
        _JOB, "no room",
    ),
    ("Close Work", "close", [(None, "None of"), (None, "Close anyway")], _JOB, "status=closed"),
    (
        "New Work Log", "new",
        [("file name", "maps"), ("title", ""), ("goal", ""), ("When", ""), ("Its parts", "Draw"),
         ("Its parts", ""), ("Which findings", "")],
        "docs/worklogs/maps.md", "| 1 | Draw |",
    ),
    ("Start Project", "init agents", [(None, "Tell coding")], "AGENTS.md", "## Project history"),
]  # fmt: skip


def with_two_records(example):
    record = "# {}\n\nDate: 2026-01-05\n\n## Status\n\nAccepted\n"
    example.write({f"adr/{each}.md": record.format(f"Use {each}") for each in ("tabs", "tea")})
    example.write({"adr/idea.md": record.replace("Accepted", "Proposed").format("An idea")})
    example.commit()


PENDING = ".worklog/pending/mine.md"
PENDING_HEADING = "#### 2026-11-19 | `decision` | tides are local"


def with_an_empty_pending_file(project):
    project.ok("log", "init", "--pull-requests")
    project.write({PENDING: ""})
