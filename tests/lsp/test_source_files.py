"""A source file gets the squiggle of a dead end, its hover and its fixes, and nothing else."""

import asyncio

import pytest

from tests.support.texts import LOG_PATH

CODE, FILE = "dead-end-returns", "src/export.py"
ENTRY = "\n#### 2026-03-19 | `failure` | polling\n\n- blocked\n- avoid: `poll(`\n\n→ src/\n"


async def is_ours(editor, name):
    params = {"uri": editor.uri(name)}
    return await editor.client.protocol.send_request_async("worklog/isOurs", params)


async def test_the_squiggle_its_hover_and_both_ways_past_it(box, editor):
    box.append(LOG_PATH, ENTRY).commit()
    assert await is_ours(editor, FILE) and not await is_ours(editor, "other.py")
    editor.open(FILE)
    editor.type(FILE, "", "```\n<<<<<<< x\n  é = poll(")
    (found,) = await editor.sees(FILE, CODE)
    assert editor.text_in(FILE, found["range"]) == "poll("
    assert "LOG.md#L" in (await editor.ask("hover", FILE, "po‸ll("))["contents"]["value"]
    assert not (await editor.ask("completion", FILE, "poll("))["items"]
    titles = [each["title"].split()[0] for each in await editor.actions(FILE, "poll(")]
    assert titles == ["Supersede", "Ignore"]
    await editor.act(FILE, "poll(", "Ignore")
    assert f"  # worklog-ignore: {CODE}\n  é" in editor.texts[FILE]
    await editor.sees(FILE)
    editor.type(FILE, "", ")\npoll(2)")
    await editor.sees(FILE, CODE)
    await editor.act(FILE, "poll(2", "Supersede")
    await editor.sees(FILE)


@pytest.mark.parametrize("is_committed", [False, True])
async def test_recorded_lines_are_flagged_where_they_are_new(box, launch, is_committed):
    box.write({FILE: "", LOG_PATH: "# Worklog\n"}).commit()
    box.write({FILE: "a = 1\nwhile True:\n    poll(url)\n"})
    box.commit() if is_committed else None
    editor = await launch()
    assert not await is_ours(editor, FILE)
    given = {"headline": "polling", "reason": "blocked", "selection": "while True:\n    poll(url)"}
    await editor.command("worklog.recordDeadEnd", given | {"uri": editor.uri(FILE)})
    assert "- avoid: `while True: poll(url)`" in editor.texts[LOG_PATH]
    assert f"→ {FILE}" in editor.texts[LOG_PATH] and not editor.client.shown_documents
    async with asyncio.timeout(30):
        while not editor.changes_of_ours:
            await asyncio.sleep(0.05)
    editor.open(FILE)
    editor.type(FILE, "a = 1", "while True: poll(url)")
    await editor.sees(FILE, *[CODE] * (1 if is_committed else 2))
    editor.type(FILE, "while True: poll(url)", "a = 1")
    await editor.sees(FILE, *[] if is_committed else [CODE])
    editor.type(FILE, "poll(url)", "listen(url)")
    await editor.sees(FILE)


async def test_a_line_that_moves_to_another_file_is_not_new(box, launch):
    box.write({FILE: "poll(1)\n", "src/b.py": "", LOG_PATH: ENTRY}).commit()
    editor = await launch()
    editor.open(FILE)
    editor.open("src/b.py")
    editor.type("src/b.py", "", "poll(1)\n")
    await editor.sees("src/b.py", CODE)
    editor.type(FILE, "poll(1)\n", "")
    await editor.sees("src/b.py")
