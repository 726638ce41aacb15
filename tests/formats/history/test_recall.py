"""What recall finds, and when it says that nothing is related."""

import json

import pytest

from tests.support.sandbox import CHECKOUT
from tests.support.texts import LOG_PATH

ENTRIES = [
    "`failure` | making the option public\n- it will make for more options",
    "`decision` | pygments is required",
    "`failure` | the skip option\n- skipping is done by `skip_all`",
    "`gotcha` | the pager\n- `--no-skip` and `read_all` are in src/cli.py, since 1b381d527735",
    "`gotcha` | le téléphone perd le réseau",
    "`gotcha` | загрузка расписания падает",
    "`gotcha` | 缓存数据库连接失败",
    "`failure` | twin one",
    "`decision` | twin two",
    "`decision` | keep it and move on",
    "`decision` | move on and keep it",
]
REQUESTS = CHECKOUT / "tests/formats/history/requests"


@pytest.fixture
def log(box):
    return box.write({LOG_PATH: "".join(f"#### 2026-03-01 | {each}\n\n" for each in ENTRIES)})


def recalled(box, text):
    return json.loads(box.ok("log", "recall", "--json", "--", text))


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("make pygments optional", "pygments"),
        ("--no-skip", "the pager"),
        ("read_all", "the pager"),
        ("what about 1b381d5", "the pager"),
        ("where is cli.py used", "the pager"),
        ("TELEPHONE", "le télé"),
        ("загрузку расписаний", "загрузка"),
        ("数据库", "缓存"),
        ("twin", "twin one"),
    ],
)
def test_the_best_entry_is_first(log, text, first):
    best = recalled(log, text)[0]
    assert best["headline"].startswith(first) and best["score"] > 0


@pytest.mark.parametrize("text", ["make the footer link to the help page", "the", "?", "天气预报"])
def test_nothing_is_related(log, text):
    assert "nothing related" in log.ok("log", "recall", text)


def test_show_takes_a_phrase(log):
    assert log.json("log", "show", "it and move")["headline"] == "keep it and move on"
    assert "fits 2" in log.refused("log", "show", "move on")


def test_the_requests_that_nothing_was_tuned_on(box):
    box.write({LOG_PATH: (REQUESTS / "LOG.md").read_bytes()})
    requests = json.loads((REQUESTS / "prompts.json").read_bytes())
    hits = sum(
        each["headline"] in [e["headline"] for e in recalled(box, each["request"])[:3]]
        for each in requests["repeats"]
    )
    same, other = (
        sum(not recalled(box, each) for each in requests[key])
        for key in ("same_project", "other_projects")
    )
    print(hits, same, other)
    assert hits >= 0.6 * len(requests["repeats"]) and other >= 0.7 * len(requests["other_projects"])
