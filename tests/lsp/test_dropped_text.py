"""A save that goes over another writer's words loses none of them."""

import asyncio

import pytest

from tests.support import texts
from tests.support.texts import DOC_PATH, LOG, LOG_PATH, WORKLOG_PATH
from tests.support.texts import WORKSHEET_PATH as SHEET

MINE = "\n#### 2026-03-20 | `gotcha` | my own words\n"
THEIRS = "\n#### 2026-03-19 | `failure` | the agent's words\n"
TODO, WARNING = "- [ ] Write the pages\n", "changed-on-disk"


@pytest.fixture
async def editor(box, launch):
    box.write(texts.PROJECT).commit()
    return await launch()


async def settled(editor):
    await editor.command("worklog.operations")
    await asyncio.sleep(0.1)


async def overwrite(box, editor, name, mine, theirs):
    editor.type(name, "", mine)
    box.append(name, theirs) if name == LOG_PATH else box.edit(name, TODO, TODO + theirs)
    await editor.ask("documentSymbol", name)
    editor.save()
    await settled(editor)


async def put_back(editor, times):
    async with asyncio.timeout(30):
        while len(editor.client.messages) < times:
            await settled(editor)
    await settled(editor)


async def test_the_log_gets_each_dropped_entry_back_unasked(box, editor):
    editor.open(LOG_PATH)
    await overwrite(box, editor, LOG_PATH, MINE, THEIRS)
    await put_back(editor, 1)
    assert box.read(LOG_PATH) == LOG + THEIRS + MINE
    # The editor has not reloaded, and the user overwrites again.
    await overwrite(box, editor, LOG_PATH, "- more\n", THEIRS.replace("agent", "other agent"))
    await put_back(editor, 2)
    editor.close(LOG_PATH)
    saved = box.read(LOG_PATH)
    assert [saved.count(each) for each in (THEIRS, "other agent", MINE, "- more")] == [1] * 4
    assert ["back in the file" in each.message for each in editor.client.messages] == [True] * 2
    assert box.faults() == [] and editor.prompts == []


async def test_saving_a_buffer_with_no_typing_drops_nothing_either(box, editor):
    editor.open(LOG_PATH)
    await editor.sees(LOG_PATH)
    box.append(LOG_PATH, THEIRS)
    await editor.ask("willSaveWaitUntil", LOG_PATH, reason=1)
    editor.save()
    await settled(editor)
    assert box.read(LOG_PATH) == LOG + THEIRS


@pytest.mark.parametrize("typed", ["", MINE])
async def test_a_writer_who_takes_its_own_entry_back_is_left_alone(box, editor, typed):
    editor.open(LOG_PATH)
    editor.type(LOG_PATH, "", typed)
    for on_disk in (LOG + THEIRS, LOG):
        await settled(editor)
        box.write({LOG_PATH: on_disk})
        await editor.ask("codeLens", LOG_PATH)
    assert box.read(LOG_PATH) == LOG and not editor.client.messages


@pytest.mark.parametrize("theirs", ["", THEIRS])
async def test_a_save_that_is_seen_half_written_is_not_someone_elses_text(box, editor, theirs):
    editor.open(LOG_PATH)
    editor.type(LOG_PATH, "", MINE)
    await editor.sees(LOG_PATH)
    for on_disk in (LOG + theirs, "", LOG[:100], "", LOG[:205]):
        box.write({LOG_PATH: on_disk})
        await editor.ask("codeLens", LOG_PATH)
    editor.save()
    await settled(editor)
    assert (box.read(LOG_PATH), len(editor.client.messages)) == (LOG + theirs + MINE, bool(theirs))


async def test_putting_back_deletes_nothing(box, editor):
    editor.open(LOG_PATH)
    await editor.sees(LOG_PATH)
    box.write({LOG_PATH: texts.PREAMBLE})
    await overwrite(box, editor, LOG_PATH, MINE, THEIRS)
    assert box.read(LOG_PATH) == LOG + THEIRS + MINE


async def test_all_dropped_text_outlasts_closing_and_a_restart(box, launch, editor):
    editor.open(SHEET)
    await editor.sees(SHEET)
    for word in ("first", "second"):
        await overwrite(box, editor, SHEET, f"- my {word}\n", f"- [ ] their {word}\n")
    assert len(editor.prompts) == 2
    editor.close(SHEET)
    restarted = await launch()
    await restarted.sees(SHEET, WARNING)
    restarted.button = "Put back"
    restarted.open(SHEET)
    await restarted.sees(SHEET)
    words = [f"{whose} {word}" for whose in ("my", "their") for word in ("first", "second")]
    assert [restarted.texts[SHEET].count(each) for each in words] == [1] * 4
    # Until that is saved, it is still kept.
    restarted.close(SHEET)
    await restarted.sees(SHEET, WARNING)


@pytest.mark.parametrize("decision", ["Put back", "Discard"])
async def test_a_decision_is_final(box, launch, editor, decision):
    editor.open(SHEET)
    await editor.sees(SHEET)
    await overwrite(box, editor, SHEET, "- mine\n", "- [ ] their todo\n")
    assert any(each["title"].startswith(decision) for each in await editor.actions(SHEET, "mine"))
    await editor.command("worklog.settleDroppedText", editor.uri(SHEET), decision)
    await editor.sees(SHEET)
    if decision == "Put back":
        editor.type(SHEET, "their todo", "a reworded todo")
        await editor.sees(SHEET)
        editor.save()
        await settled(editor)
    await (await launch()).sees(SHEET)


async def test_undoing_the_put_back_brings_the_warning_back(box, editor):
    editor.open(SHEET)
    await editor.sees(SHEET)
    await overwrite(box, editor, SHEET, "- mine\n", "- [ ] their todo\n")
    await editor.act(SHEET, "mine", "Put back")
    await editor.sees(SHEET)
    editor.type(SHEET, "- [ ] their todo\n", "")
    await editor.sees(SHEET, WARNING)


def apply_before_opening(editor):
    """VS Code tells the server of a file only once an edit has opened and changed it."""
    tell = editor.client.text_document_did_open, editor.client.text_document_did_change
    editor.client.text_document_did_open = editor.client.text_document_did_change = lambda _: None
    return tell


async def test_an_overwrite_that_the_user_chose_is_no_loss(box, editor):
    box.append(DOC_PATH, "\nA person's last paragraph.\n")
    tell = apply_before_opening(editor)
    await editor.command("worklog.documentPlan", {"plan": texts.PLAN_PATH, "overwrite": True})
    editor.client.text_document_did_open, editor.client.text_document_did_change = tell
    editor.open(DOC_PATH, editor.texts[DOC_PATH])
    await settled(editor)
    editor.save()
    await settled(editor)
    assert "last paragraph" not in box.read(DOC_PATH) and editor.prompts == []


async def test_a_rename_and_back_is_no_loss(box, editor):
    editor.open(WORKLOG_PATH)
    other = "docs/worklogs/csv.md"
    for old, new in ((WORKLOG_PATH, other), (other, WORKLOG_PATH)):
        files = {"files": [{"oldUri": editor.uri(old), "newUri": editor.uri(new)}]}
        editor.apply(await editor.request("workspace/willRenameFiles", files))
        await settled(editor)
        unsaved = editor.texts[old]
        (box.root / old).rename(box.root / new)
        editor.close(old)
        editor.open(new, unsaved)
        await settled(editor)
        editor.save()
        await settled(editor)
    assert box.read(WORKLOG_PATH) == texts.WORKLOG and editor.prompts == []
