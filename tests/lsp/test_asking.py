"""Commands that ask instead of refusing, their one message, the overview and the search."""

import json

import pytest
from pygls.exceptions import JsonRpcException

from tests.support import texts
from tests.support.sandbox import unmarked
from tests.support.texts import BRIEF_PATH, DOC_PATH, LOG_PATH, PLAN_PATH, WORKLOG, WORKLOG_PATH


async def question(editor, command, arguments):
    with pytest.raises(JsonRpcException) as refusal:
        await editor.command(command, arguments)
    assert "--" not in refusal.value.message
    assert "worklog-lsp" not in refusal.value.message
    return refusal.value.data["question"]


async def test_several_work_logs_get_a_picker_and_an_unfinished_one_close_anyway(box, launch):
    box.write({WORKLOG_PATH: WORKLOG, "docs/worklogs/b.md": WORKLOG.replace("=exports", "=b")})
    editor = await launch()
    choices = (await question(editor, "worklog.closeWorkLog", {}))["choices"]
    assert [each["label"] for each in choices] == ["b", "exports"]
    (anyway,) = (await question(editor, "worklog.closeWorkLog", choices[1]["arguments"]))["choices"]
    assert "Rows are cut off" in anyway["detail"]
    await editor.command("worklog.closeWorkLog", anyway["arguments"])
    assert [*editor.texts] == [WORKLOG_PATH]
    assert "status=closed" in editor.texts[WORKLOG_PATH]


async def test_no_history_gets_the_offer_to_start_one(box, launch):
    editor = await launch()
    entry = {"type": "gotcha", "headline": "tea", "bullets": ["hot; very"]}
    assert await editor.command("worklog.checkAnswers", "worklog.appendEntry", entry) is None
    (start,) = (await question(editor, "worklog.appendEntry", entry))["choices"]
    await editor.command("worklog.appendEntry", entry | start["arguments"])
    assert unmarked(editor.texts[LOG_PATH]).endswith("tea\n\n- hot; very\n")
    assert "tea" in editor.texts[BRIEF_PATH]
    assert len(editor.client.messages) == 1


async def test_an_existing_doc_gets_overwrite_or_another_name(box, launch):
    box.write(texts.PROJECT | {DOC_PATH: "# Mine\n"})
    editor = await launch(plugin=True)
    editor.open(PLAN_PATH)
    await editor.act(PLAN_PATH, "status", "Document this plan")
    rename, overwrite = editor.outcomes[0].ask.question.choices
    assert (rename.followUp.argument, overwrite.arguments.overwrite) == ("slug", True)
    await editor.command("worklog.documentPlan", {"plan": rename.arguments.plan, "slug": "other"})
    assert editor.outcomes[-1].notes == ["Documented add-exports.md in docs/other.md."]
    assert box.read(DOC_PATH) == "# Mine\n"


async def test_each_answer_is_checked_and_nothing_is_written(box, launch):
    box.write({WORKLOG_PATH: WORKLOG})
    editor, new = await launch(), "worklog.newWorkLog"
    asked = [each["argument"] for each in await editor.command("worklog.questions", new)]
    assert asked[:2] == ["slug", "title"]
    said = [
        await editor.command("worklog.checkAnswers", new, {"slug": slug})
        for slug in ("Bad Slug", "exports", "fine")
    ]
    assert ("not a valid slug" in said[0], "exists" in said[1], said[2]) == (True, True, None)
    assert not editor.texts


async def test_a_command_does_not_follow_a_file_from_elsewhere(box, launch, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    editor = await launch()
    await editor.command("worklog.init", {"uri": (tmp_path / "elsewhere/notes.md").as_uri()})
    assert LOG_PATH in editor.texts
    assert not [*(tmp_path / "elsewhere").iterdir()]


@pytest.mark.parametrize(
    ("command", "arguments", "says"),
    [
        ("regenerateBrief", {}, "Nothing had to change."),
        ("newWorkLog", {"slug": "new-one"}, "Created new-one.md."),
        ("addLimit", {"text": "Slow"}, "Updated exports.md."),
        ("promote", {"text": "zip the"}, 'Promoted 2026-02-20 "zip the exports on the fly".'),
    ],
)
async def test_a_command_ends_in_one_message(box, launch, command, arguments, says):
    box.write(texts.PROJECT)
    editor = await launch()
    await editor.command(f"worklog.{command}", arguments)
    assert [each.message for each in editor.client.messages] == [says]


async def test_many_notes_make_one_short_message_and_go_whole_to_the_log(box, launch):
    lines = "".join(f"- 2026-01-{day:02} — made up claim number {day}\n" for day in range(1, 10))
    box.write(texts.PROJECT).append(BRIEF_PATH, lines)
    editor = await launch()
    await editor.command("worklog.regenerateBrief")
    (message,) = editor.client.messages
    assert len(message.message) < 330
    assert sum("made up claim" in each.message for each in editor.client.log_messages) == 9


def rows(places, depth=0):
    for place in places:
        yield depth, place
        yield from rows(place["children"], depth + 1)


async def test_the_overview_leads_to_each_thing(box, launch):
    box.write(texts.PROJECT | {DOC_PATH: ""})
    editor = await launch()
    found = [*rows((await editor.command("worklog.status"))["places"])]
    assert [each["label"] for depth, each in found if not depth] == [
        "Work logs", "Worksheets", "History", "Plans",
    ]  # fmt: skip
    details = {each["label"]: each["detail"] for _, each in found}
    assert details["BRIEF"] == "lists the newest entries"
    assert details["Add exports"] == "ready to document"
    for wanted in (
        "Download button",
        "Rows are cut off",
        "Write the pages",
        "header row",
        "zip the",
    ):
        (location,) = (each["location"] for _, each in found if wanted in each["label"])
        assert wanted in editor.text_in(editor.name(location["uri"]), location["range"])
    box.edit(PLAN_PATH, "modified: 2026-01-30", "completed: 2026-03-19")
    assert "can be documented on 2026-04-18" in json.dumps(await editor.command("worklog.status"))


async def test_a_search_returns_every_hit_and_ignores_the_words_of_asking(box, launch):
    box.write(texts.PROJECT).ok("log", "add", "gotcha", "we have already tried tea")
    editor = await launch()
    hits = (await editor.command("worklog.recall", {"text": "have we tried exports?"}))["hits"]
    assert len(hits) == 4
    assert any("size up front" in each["detail"] for each in hits)
    assert (await editor.command("worklog.recall", {"text": "have we tried"}))["hits"] == []


async def interview(editor, command, *replies, **answers):
    """Answer the server's questions in turn, with a choice's label or a text, and run it."""
    for reply in replies:
        (asked,) = await editor.command("worklog.questions", command, answers)
        chosen = [each["arguments"] for each in asked.get("choices", ()) if reply in each["label"]]
        answers |= chosen[0] if chosen else {asked["argument"]: reply or asked["value"] or []}
    assert await editor.command("worklog.questions", command, answers) == []
    return await editor.command(command, answers)


async def test_an_entry_can_answer_a_question_and_name_the_file_at_hand(box, launch):
    box.write(texts.PROJECT)
    editor = await launch(plugin=True)
    replies = ["decision", "yes, one row", "", "header row", ""]
    await interview(editor, "worklog.appendEntry", *replies, uri=editor.uri("src/export.py"))
    assert "answers the question of 2026-03-14" in editor.texts[LOG_PATH]
    assert unmarked(editor.texts[LOG_PATH]).endswith("→ src/export.py\n")
    assert not hasattr(editor.outcomes[0], "reveal")


async def test_a_number_is_picked_and_nothing_to_pick_is_said(box, launch):
    box.write({WORKLOG_PATH: WORKLOG, "docs/worklogs/b.md": WORKLOG.replace("=exports", "=b")})
    editor = await launch()
    await interview(editor, "worklog.resolveItem", "exports", "Rows are cut off")
    for command, answers, says in [
        ("resolveItem", {"slug": "exports"}, "exports has no open item"),
        ("documentPlan", {}, "no plan has been completed"),
        ("demote", {"start": True}, "the LOG has no promoted entry"),
    ]:
        with pytest.raises(JsonRpcException, match=says):
            await editor.command("worklog.questions", f"worklog.{command}", answers)
    said = await editor.command(
        "worklog.checkAnswers", "worklog.newWorkLog", {"slug": "CSV Export"}
    )
    assert "`csv-export`" in said and "^" not in said


async def test_a_monorepo_a_broken_work_log_and_a_superseded_entry(box, launch):
    box.write({f"packages/api/{name}": text for name, text in texts.PROJECT.items()})
    box.write({"packages/api/docs/worklogs/Bad Name.md": WORKLOG}).commit()
    editor = await launch()
    found = [each for _, each in rows((await editor.command("worklog.status"))["places"])]
    details = {each["label"]: each["detail"] for each in found}
    assert (found[0]["label"], details["#2 Rows are cut off"]) == (
        "packages/api",
        "blocks whole work",
    )
    assert details["Bad Name.md"].startswith("needs repair")
    (hit, *_) = (await editor.command("worklog.recall", {"text": "built in memory"}))["hits"]
    assert hit["label"].startswith("packages/api · (superseded) 2026-02-02")
    for command in ("log recall zip", "log list", "list"):
        assert box.json(*command.split())[0]["project"] == "packages/api"
    assert box.json("log", "show", "zip")["line"] and box.json("worksheet", "search", "driver")
