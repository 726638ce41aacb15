"""One question reaches all four formats, and recording is offered when something fails."""

import json

import pytest

from tests.support.sandbox import CHECKOUT
from tests.support.texts import LOG_PATH

SHEET = ".worksheets/cache.md"


def hook(box, name, *options, **fields):
    event = {"session_id": "1", "cwd": str(box.root), "hook_event_name": name} | fields
    return box.process("hook", *options, input=json.dumps(event)).out


@pytest.fixture
def memory(box):
    findings = (
        "- the harbour sends no ETag header, see `src/feed.py`\n- _(nothing about tides yet)_"
    )
    box.write({SHEET: f"# Cache\n\n## Findings\n\n{findings}\n", "src/feed.py": ""})
    box.ok("new", "job", "--part", "One")
    box.ok(
        "decision", "add", "Keep copyDir with COPYFILE_FICLONE", "--reason", "It follows symlinks."
    )
    box.ok("limit", "add", "No map in flight mode")
    box.ok("close", "--anyway")
    return box


@pytest.mark.parametrize(
    ("text", "source", "kind"),
    [
        ("COPYFILE_FICLONE", "work log", "decision"),
        ("symlinks", "work log", "decision"),
        ("flight mode", "work log", "limit"),
        ("ETag header", "worksheet", "finding"),
        ("src/feed.py", "worksheet", "finding"),
    ],
)
def test_recall_says_where_a_note_is_from(memory, text, source, kind):
    (found,) = memory.json("log", "recall", text)
    assert (found["source"], found["type"]) == (source, kind)
    assert f"{found['file']}:{found['line']}" in memory.ok("log", "recall", text)


@pytest.mark.parametrize(
    "text",
    [
        "tides",
        "admission rule",
        "reason",
        "the flight of a bumblebee",
        "unfinished part",
        "not started",
        "closed work log",
    ],
)
def test_template_text_and_a_chance_word_are_no_hits(memory, text):
    assert memory.json("log", "recall", text) == []


def test_why_and_the_prompt_hook_tell_of_notes(memory):
    assert "ETag" in memory.ok("why", "src/feed.py")
    assert "ETag" not in memory.ok("why", "src/other.py")
    assert SHEET in hook(memory, "UserPromptSubmit", prompt="use the harbour's ETag header")
    memory.append(SHEET, "- the relay drops idle websockets\n")
    assert "idle" in hook(memory, "UserPromptSubmit", prompt="keep idle websockets on the relay")


def test_a_prompt_that_proposes_what_a_decision_rejected(box):
    box.ok("new", "job", "--part", "One")
    box.ok("decision", "add", "Stream the rows", "--rejected", "Parquet files in a bucket")
    assert "Stream the rows" in hook(box, "UserPromptSubmit", prompt="write Parquet to a bucket")


def test_a_dropped_part_is_found_by_its_name_and_not_by_our_words(box):
    box.ok("new", "job", "--part", "Show the wind")
    box.ok("part", "set", "1", "dropped", "--reason", "There is no feed.")
    found = [len(box.json("log", "recall", text)) for text in ("the wind", "drop a part")]
    assert found == [1, 0]
    box.ok("part", "add", "Parallel import of conftest")
    box.ok("part", "set", "2", "dropped", "--reason", "Threads deadlock.")
    assert "deadlock" in hook(box, "UserPromptSubmit", prompt="a parallel import of conftest")


def test_a_follow_up_is_found_by_its_words_and_not_by_its_label(box):
    box.ok("new", "job", "--part", "One")
    box.ok("decision", "add", "Vector tiles", "--reason", "They are small.")
    box.ok("decision", "follow-up", "1", "Raster remains for old phones.")
    assert box.json("log", "recall", "follow-up") == []
    assert "small. Follow-up 2026-03-20: Raster" in box.ok("log", "recall", "old phones")


def test_notes_add_no_hit_for_unrelated_requests(box):
    requests = CHECKOUT / "tests/formats/history/requests"
    for path in (CHECKOUT / "docs/example").rglob("*.md"):
        name = path.relative_to(CHECKOUT / "docs/example").as_posix()
        box.write({name: path.read_bytes()})
    box.write({LOG_PATH: (requests / "LOG.md").read_bytes()})
    asked = json.loads((requests / "prompts.json").read_bytes())
    for text in [*asked["other_projects"], *asked["same_project"]]:
        hits = json.loads(box.ok("log", "recall", "--json", "--", text))
        assert all("source" not in hit for hit in hits), text


@pytest.fixture
def reverted(box):
    box.write({"a.py": ""}).ok("log", "init")
    box.commit()
    hook(box, "SessionStart")
    box.write({"a.py": "poll(feed)\n"}).commit("Poll the feed")
    box.git("revert", "--no-edit", "HEAD")
    return box


def test_an_agent_is_asked_once_to_record_its_revert(reverted):
    said = hook(reverted, "PostToolUse", tool_input={"command": "git revert --no-edit HEAD"})
    assert "failure 'Poll the feed' -m REASON --reverted" in said and not hook(reverted, "Stop")


def test_the_placeholder_of_the_proposed_command_is_not_recorded(reverted):
    pasted = ("failure", "Poll the feed", "-m", "REASON", "--reverted", "HEAD")
    assert "placeholder" in reverted.refused("log", "add", *pasted)


def test_the_prompt_hook_answers_while_the_log_is_empty(box):
    box.ok("log", "init")
    box.ok("new", "live-map", "--part", "Draw the route")
    box.ok("limit", "add", "Safari drops the websocket after sleep")
    assert "Safari" in hook(
        box, "UserPromptSubmit", prompt="Safari drops the websocket after sleep"
    )


def test_amending_again_on_one_day_does_not_pile_up_marks(box):
    box.ok("log", "init")
    box.ok("log", "add", "failure", "threads")
    for reason in ("slow", "racy", "large"):
        box.ok("log", "amend", "threads", "-m", reason)
    assert box.json("log", "list")[-1]["headline"] == "threads (updated 3)"


def test_an_amended_entry_is_one_hit_and_its_first_date_names_it(box):
    box.ok("log", "init")
    box.ok("log", "add", "failure", "caching tides", "--date", "2026-01-05")
    for number in range(6):
        box.ok("log", "amend", "2026-01-05 caching tides", "-m", f"reason {number}")
    assert box.json("log", "recall", "updated") == []
    box.ok("log", "amend", "caching", "--headline", "storing water levels")
    for words in ("caching tides", "water levels"):
        assert [hit["state"] for hit in box.json("log", "recall", words)] == ["live"]
        assert box.json("log", "show", f"2026-01-05 {words}")["state"] == "live"


def test_an_amended_entry_has_its_first_date_in_json_and_on_github(box):
    box.write({"a.py": ""}).ok("log", "init")
    box.ok("log", "add", "failure", "threads", "--date", "2026-01-05", "--file", "a.py")
    box.ok("log", "amend", "threads", "-m", "racy")
    shown = box.json("log", "show", "threads")
    assert (shown["date"], shown["first_date"]) == ("2026-03-20", "2026-01-05")
    assert "2026-01-05 failure" in box.ok("why", "a.py", "--output-format", "github")


def test_it_is_asked_as_it_stops_unless_the_revert_is_recorded(reverted):
    assert "--reverted" in hook(reverted, "Stop") and not hook(reverted, "Stop")
    reverted.git("revert", "--no-edit", "HEAD")
    assert not hook(reverted, "Stop") and reverted.json("log", "review") == []


def test_review_and_the_overview_list_a_revert_until_it_is_recorded(reverted):
    assert "--reverted" in reverted.ok("log", "review") and "Poll" in reverted.ok("status")
    reverted.ok("log", "add", "failure", "asking", "--reverted", "HEAD", "--avoid", "poll(")
    assert reverted.json("log", "review") == [] and not hook(reverted, "Stop")
