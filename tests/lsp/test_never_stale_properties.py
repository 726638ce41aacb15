"""After any edits, commits, renames and switches of branch, the server says what `check` says."""

import asyncio
import random

import pytest

from tests.support import texts
from tests.support.changes import step


def without_advice(message):
    """A shell is given a command where an editor is pointed to the quick fix."""
    return message.partition(" If it is, ")[0]


@pytest.mark.parametrize("seed", range(3))
async def test_the_servers_findings_are_those_of_a_fresh_check(box, launch, seed):
    chance = random.Random(seed)
    box.write(texts.PROJECT).commit()
    box.git("branch", "side")
    editor = await launch()
    for _ in range(14):
        for _ in range(chance.randint(1, 3)):
            step(box, chance)
        # Only `check` reports a deleted LOG.
        found = (each for each in box.json("check") if (box.root / each["path"]).exists())
        fresh = {
            (each["path"], each["line"] - 1, without_advice(each["message"])) for each in found
        }
        for _ in range(600):
            shown = {
                (editor.name(uri), each.range.start.line, without_advice(each.message))
                for uri, diagnostics in editor.client.diagnostics.items()
                for each in diagnostics
            }
            if shown == fresh:
                break
            await asyncio.sleep(0.05)
        assert shown == fresh
