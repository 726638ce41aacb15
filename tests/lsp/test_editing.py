"""Typing beside other writers, and actions that must not misfire."""

import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.support import texts
from tests.support.texts import BRIEF_PATH, LOG, LOG_PATH, WORKLOG, WORKLOG_PATH

MINE = "\n#### 2026-03-20 | `gotcha` | my own words\n"
THEIRS = "\n#### 2026-03-19 | `failure` | the agent's words\n"


@pytest.fixture
async def editor(box, launch):
    box.write(texts.PROJECT).commit()
    editor = await launch()
    editor.open(LOG_PATH)
    await editor.sees(LOG_PATH)
    return editor


@pytest.mark.parametrize("leave", ["another line", "save"])
async def test_an_unfinished_line_is_reported_once_it_is_left(editor, leave):
    editor.type(LOG_PATH, "", "\n#### 2026-03-20 |")
    await editor.sees(LOG_PATH)
    editor.save() if leave == "save" else editor.type(LOG_PATH, "", "\n")
    await editor.sees(LOG_PATH, "entry-heading-malformed")


async def test_an_outside_append_gives_one_warning_whose_fix_keeps_both(box, editor):
    editor.type(LOG_PATH, "", MINE)
    await editor.sees(LOG_PATH)
    box.append(LOG_PATH, THEIRS).commit()
    await editor.sees(LOG_PATH, "changed-on-disk")
    editor.type(LOG_PATH, "", "\n#### 2026-03-20 | `musing` | a real fault\n")
    await editor.sees(LOG_PATH, "changed-on-disk", "entry-type-unknown")
    editor.type(LOG_PATH, "\n#### 2026-03-20 | `musing` | a real fault\n", "")
    assert (await editor.actions(LOG_PATH, "Oldest"))[0]["title"].startswith("Bring in")
    await editor.act(LOG_PATH, "my own", "Bring in")
    assert editor.texts[LOG_PATH] == LOG + THEIRS + MINE
    await editor.sees(LOG_PATH)
    editor.save()
    editor.type(LOG_PATH, "", "- more")
    await editor.sees(LOG_PATH)
    assert not editor.client.messages


async def test_undoing_the_fix_brings_the_warning_back(box, editor):
    editor.type(LOG_PATH, "", MINE)
    box.append(LOG_PATH, THEIRS)
    await editor.sees(LOG_PATH, "changed-on-disk")
    for _ in range(2):
        await editor.act(LOG_PATH, "my own", "Bring in")
        await editor.sees(LOG_PATH)
        editor.type(LOG_PATH, THEIRS, "")
        await editor.sees(LOG_PATH, "changed-on-disk")


async def test_a_save_that_lands_after_the_next_keystroke_is_no_outside_change(box, editor):
    editor.type(LOG_PATH, "", MINE + "- a tpyo")
    saved = editor.texts[LOG_PATH]
    editor.type(LOG_PATH, "tpyo", "typo")
    await editor.sees(LOG_PATH)
    box.write({LOG_PATH: saved})
    editor.type(LOG_PATH, "", "\n")
    await editor.sees(LOG_PATH)


@pytest.mark.parametrize("typed", ["", MINE])
async def test_after_a_branch_switch_nothing_builds_on_the_old_branch(box, launch, typed):
    box.write(texts.PROJECT).commit()
    box.git("checkout", "-qb", "topic")
    box.ok("log", "add", "gotcha", "only on the topic branch")
    box.commit()
    editor = await launch()
    editor.open(LOG_PATH)
    editor.type(LOG_PATH, "", typed)
    await editor.sees(LOG_PATH)
    box.git("checkout", "-q", "main")
    box.append(LOG_PATH, THEIRS).commit()
    await editor.sees(BRIEF_PATH, "brief-behind")
    await editor.sees(LOG_PATH, *["changed-on-disk"] * bool(typed))
    await editor.act(LOG_PATH, "Oldest", "Regenerate")
    assert "changed on disk" in editor.client.messages[-1].message
    await editor.command("worklog.regenerateBrief")
    assert "agent's words" in editor.texts[BRIEF_PATH]
    assert "topic branch" not in editor.texts[BRIEF_PATH]


@pytest.mark.parametrize("typed", ["", MINE])
async def test_a_brief_is_saved_only_if_its_log_is(box, launch, typed):
    box.write(texts.PROJECT).append(LOG_PATH, THEIRS)
    editor = await launch(plugin=True)
    editor.open(LOG_PATH)
    editor.type(LOG_PATH, "", typed)
    await editor.act(LOG_PATH, "Oldest", "Regenerate")
    (outcome,) = editor.outcomes
    assert (outcome.files[0].saveIf is None) == bool(typed) == ("Save the LOG" in outcome.notes[0])


async def test_a_double_click_on_a_lens_acts_once(box, launch):
    box.write({WORKLOG_PATH: texts.FINISHED_WORKLOG})
    editor = await launch()
    editor.open(WORKLOG_PATH)
    lens = (await editor.ask("codeLens", WORKLOG_PATH))[-1]["command"]
    await asyncio.gather(*(editor.command(lens["command"], *lens["arguments"]) for _ in range(2)))
    assert editor.texts[WORKLOG_PATH].count("closed=") == 1
    assert not editor.client.messages


async def test_an_old_close_lens_does_not_close_a_work_log_that_has_new_work(box, launch):
    box.write({WORKLOG_PATH: texts.FINISHED_WORKLOG})
    editor = await launch()
    editor.open(WORKLOG_PATH)
    lens = (await editor.ask("codeLens", WORKLOG_PATH))[-1]["command"]
    await editor.act(WORKLOG_PATH, "## Parts", "Add a part")
    await editor.command(lens["command"], *lens["arguments"])
    assert "status=active" in editor.texts[WORKLOG_PATH]


@pytest.mark.parametrize("title", ["AGENTS.md", ".claude/rules", "a skill"])
@pytest.mark.parametrize("is_half_undone", [False, True])
async def test_a_promotion_is_taken_back_whole(box, launch, title, is_half_undone):
    box.write(texts.PROJECT | {"AGENTS.md": "## Hard nos\n\n- No tabs\n"})
    before = box.snapshot()
    box.act(LOG_PATH, "zip the", f"Promote to {title}")
    if is_half_undone:
        box.write({LOG_PATH: LOG})
    editor = await launch()
    editor.open(LOG_PATH)
    await editor.act(LOG_PATH, "zip the", "Take back the promotion")
    editor.save()
    assert box.snapshot() == before


def test_taking_back_leaves_a_reworded_rule_and_says_where_it_is(box):
    box.write(texts.PROJECT).ok("log", "promote", "zip the exports", "--rule", "Never zip.")
    change = box.act(LOG_PATH, "zip the", "Take back the promotion")
    assert "line 3 of AGENTS.md" in change.notes[0]
    assert ("Never zip." in box.read("AGENTS.md"), box.read(LOG_PATH)) == (True, LOG)


@pytest.mark.parametrize(
    ("new", "slug"),
    [("docs/worklogs/csv.md", "csv"), ("docs/worklogs/No Slug.md", None), ("docs/csv.md", None)],
)
async def test_renaming_a_work_log_corrects_its_slug(editor, new, slug):
    files = [{"oldUri": editor.uri(WORKLOG_PATH), "newUri": editor.uri(new)}]
    edit = await editor.request("workspace/willRenameFiles", {"files": files})
    assert bool(edit) == bool(slug)
    if edit:
        editor.apply(edit)
        assert editor.texts[WORKLOG_PATH] == WORKLOG.replace("=exports", f"={slug}")


async def test_a_completion_shows_its_text_and_asks_for_the_next(editor):
    editor.open(WORKLOG_PATH)
    (row,) = [
        each
        for each in (await editor.ask("completion", WORKLOG_PATH, "Waits for item #‸2"))["items"]
        if each["label"] == "2"
    ]
    assert "Rows are cut off" in row["labelDetails"]["description"]
    editor.type(LOG_PATH, "", "supers")
    (row,) = (await editor.ask("completion", LOG_PATH, "row?\nsupers‸"))["items"]
    assert row["command"]["command"] == "editor.action.triggerSuggest"


@pytest.mark.parametrize("is_known", [True, False])
async def test_the_warning_survives_a_restart(box, launch, editor, is_known):
    if is_known:
        editor.type(LOG_PATH, "", MINE)
        await editor.sees(LOG_PATH)
    box.append(LOG_PATH, THEIRS).commit()
    restarted = await launch()
    restarted.open(LOG_PATH, LOG + MINE)
    await restarted.sees(LOG_PATH, "changed-on-disk")
    await restarted.act(LOG_PATH, "my own", "Bring in")
    assert restarted.texts[LOG_PATH] == LOG + THEIRS + MINE


@pytest.mark.parametrize("is_changed", [True, False])
async def test_a_restart_tells_the_users_deletion_from_anothers_insertion(
    box, launch, editor, is_changed
):
    name, todo = texts.WORKSHEET_PATH, "- [ ] Write the pages\n"
    editor.open(name)
    editor.type(name, "- [x] Which delimiter?\n", "")
    await editor.sees(name)
    if is_changed:
        box.edit(name, todo, f"{todo}- [ ] The agent's todo\n")
    restarted = await launch()
    restarted.open(name, editor.texts[name])
    await restarted.sees(name, *["changed-on-disk"] * is_changed)


async def test_closing_asks_which_commit(box, editor):
    box.write(
        {
            WORKLOG_PATH: texts.FINISHED_WORKLOG.replace("5d6e7f8", "").replace(
                "1a2b3c4", "none needed"
            )
        }
    )
    commit = box.write({"writer.py": ""}).commit("Add the writer")
    with pytest.raises(JsonRpcException) as refusal:
        await editor.command("worklog.closeWorkLog")
    choice = refusal.value.data["question"]["choices"][0]
    await editor.command("worklog.closeWorkLog", choice["arguments"])
    assert f"| {commit} |" in editor.texts[WORKLOG_PATH] and "=closed" in editor.texts[WORKLOG_PATH]


async def test_an_automatic_save_does_not_end_the_grace(editor):
    editor.type(LOG_PATH, "", "\n#### 2026-03-20 |")
    await editor.sees(LOG_PATH)
    document = types.TextDocumentIdentifier(editor.uri(LOG_PATH))
    reason = types.TextDocumentSaveReason.AfterDelay
    editor.client.text_document_will_save(types.WillSaveTextDocumentParams(document, reason))
    editor.save()
    await editor.ask("documentSymbol", LOG_PATH)
    await asyncio.sleep(0.3)
    await editor.sees(LOG_PATH)
    editor.save()
    await editor.sees(LOG_PATH, "entry-heading-malformed")
