"""Hostile sizes, through the real process, with its memory capped at 1 GB."""

import cProfile
import json
import os
from collections import Counter

import pytest

from tests.support import texts
from tests.support.texts import BRIEF_PATH, LOG_PATH, PREAMBLE, WORKLOG_PATH, WORKSHEET_PATH
from tests.support.tools import posix_only
from worklog_lsp.formats.history.model.entry_text import identity_of


def check(box, *arguments):
    def cap():
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    outcome = box.process(
        "check", "--json", *arguments, preexec_fn=cap if os.name == "posix" else None
    )
    assert outcome.err == ""
    return outcome.code, Counter(each["code"] for each in json.loads(outcome.out))


def entry(number, more=""):
    return f"\n#### 2026-03-14 | `gotcha` | tea fact {number}\n{more}"


def test_a_line_of_a_megabyte(box):
    box.write(
        texts.PROJECT
        | {name: texts.PROJECT[name] + "| `a #" * 170_000 + "\n" for name in texts.OURS}
    )
    assert check(box) == (0, {"limit-exceeded": len(texts.OURS)})


@pytest.mark.parametrize(
    "piece",
    [
        " ",
        ".",
        "](",
        "`",
        "|",
        "#",
        "- ",
        "*",
        "[",
        "<!--",
        "1",
        "\\",
        "(",
        "`a",
        "item #1,",
        "→ a,",
        "a: ",
    ],
)
def test_a_line_just_within_the_limit(box, piece):
    line = piece * (9900 // len(piece)) + "x"
    starts = (
        "",
        "- ",
        "- 2026-03-14 — ",
        "#### 2026-03-14 | `gotcha` | ",
        "supersedes: ",
        "| 7 | ",
        "→ ",
    )
    lines = "".join(f"\n{start}{line}\n" for start in starts)
    box.write(texts.PROJECT | {name: texts.PROJECT[name] + lines for name in texts.OURS})
    assert check(box)[0] == 1


def test_ten_thousand_entries_on_one_date(box):
    entries = (
        entry(n, f"supersedes: 2026-03-14 fact {n - 1}\n" * (n % 10 == 9)) for n in range(10_000)
    )
    box.write({LOG_PATH: PREAMBLE + "".join(entries)}).ok("brief")
    box.append(
        BRIEF_PATH, "\n## Open questions\n- 2026-03-14 — is tea a fact worth knowing\n"
    ).commit()
    assert check(box) == (1, {"brief-unbacked": 1, "merge-attribute-missing": 1})


@pytest.mark.parametrize(
    ("first_supersedes", "found"), [("", {}), (9999, {"supersedes-not-earlier": 1})]
)
def test_a_chain_of_ten_thousand(box, first_supersedes, found):
    targets = [first_supersedes, *range(9999)]
    entries = (
        entry(n, f"supersedes: 2026-03-14 tea fact {t}\n" * (t != ""))
        for n, t in enumerate(targets)
    )
    box.write({LOG_PATH: PREAMBLE + "".join(entries)})
    assert check(box)[1] == found
    assert "How it went" in box.hover(LOG_PATH, "supersedes: 2026-03-14 tea fact 5000")


def test_findings_past_the_limit_are_counted(box):
    entries = (entry(n, f"supersedes: 2026-03-13 milk fact {n}\n") for n in range(10_000))
    box.write({LOG_PATH: PREAMBLE + "".join(entries)})
    assert check(box) == (1, {"supersedes-unknown": 1000, "limit-exceeded": 1})


@pytest.mark.parametrize(
    "piece",
    [
        "> # a\nb\n",
        "- > # a\nb\n",
        "```\n## a\n",
        "<!--\n## a\n",
        "[a]:\n",
        "- a\n  ```\n",
        "<!-- worklog-ignore: date-invalid -->\n",
    ],
)
def test_input_that_makes_a_parser_quadratic_costs_linear_work(box, piece):
    def calls(count):
        box.write(
            texts.PROJECT | {name: texts.PROJECT[name] + piece * count for name in texts.OURS}
        )
        with cProfile.Profile() as profile:
            assert box.cli("check").code < 2
        return sum(each.callcount for each in profile.getstats())

    calls(1)
    assert calls(800) < 5 * calls(200)


def test_a_long_line_of_the_brief_is_not_looked_up_at_each_of_its_colons(box):
    def lookups(count):
        box.write(texts.PROJECT).edit(BRIEF_PATH, "up front", "up front" + "\n[a]:" * count)
        identity_of.cache_clear()
        box.cli("check", "--no-cache")
        return identity_of.cache_info().hits + identity_of.cache_info().misses

    assert 0 < lookups(5000) < 2 * lookups(100)


def test_deep_nesting_is_named_and_hides_nothing_below_it(box):
    nested = "".join("  " * depth + "- a\n" for depth in range(300)) + "- " * 3000 + "a\n"
    box.write({WORKSHEET_PATH: texts.WORKSHEET.replace("## Progress", f"{nested}\n## Progress")})
    assert check(box) == (0, {"limit-exceeded": 1})


def test_a_file_over_twenty_megabytes_is_not_read(box):
    box.write({LOG_PATH: b"x" * (21 << 20), BRIEF_PATH: texts.BRIEF})
    assert check(box) == (1, {"file-too-large": 1})


@posix_only
def test_a_named_pipe_and_link_loops(box):
    box.write({"docs/plans/a.md": "", ".worklog/x": "", ".worksheets/x": "", "docs/worklogs/x": ""})
    for name in (LOG_PATH, WORKLOG_PATH, "pyproject.toml"):
        os.mkfifo(name)
    os.symlink("ws-1.md", ".worksheets/ws-1.md")
    os.symlink("..", "docs/plans/up")
    assert check(box) == (2, {"file-unreadable": 3})
    assert "not a regular file" in box.process("check", LOG_PATH).err
    assert "not a regular file" in box.process("log", "add", "gotcha", "x").err


def test_fixing_many_work_logs_costs_linear_work(box):
    def calls(count):
        text = texts.WORKLOG.replace("1a2b3c4", "").replace("slug=exports", "slug=wrong")
        box.write({f"docs/worklogs/w{n}.md": text for n in range(count)}).commit()
        with cProfile.Profile() as profile:
            assert box.cli("check", "--fix", "--diff").out.count("+<!-- Work log") == count
        return sum(each.callcount for each in profile.getstats())

    calls(2)
    few = calls(20)
    assert calls(80) < 4.5 * few


def completed_plan(n):
    return f"docs/plans/p{n}.md", texts.PLAN.replace("status: todo", "status: completed")


def work_log_without_a_commit(n):
    text = texts.WORKLOG.replace("1a2b3c4", "").replace("created=2026", f"created={2026 - n}")
    return f"docs/worklogs/w{n}.md", text.replace("slug=exports", f"slug=w{n}")


@pytest.mark.parametrize("nth_file", [completed_plan, work_log_without_a_commit])
def test_git_is_asked_no_more_often_for_more_files(box, monkeypatch, nth_file):
    def questions(count):
        box.write(dict(map(nth_file, range(count)))).commit()
        trace = box.root.parent / f"trace-{count}"
        with monkeypatch.context() as patch:
            patch.setenv("GIT_TRACE", str(trace))
            # The cache would first repeat the questions of the run with fewer files.
            patch.setenv("WORKLOG_NO_CACHE", "1")
            box.process("status"), box.process("check")
        return trace.read_text(encoding="utf-8").count("built-in: git ")

    assert 0 < questions(3) == questions(50)
