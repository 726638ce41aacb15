"""A pending entry in an editor, and the text that is joined from all of them."""

import random
from pathlib import Path

import pytest

from tests.support.texts import LOG_PATH
from worklog_lsp.formats.history.model.reader import EntryCache
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.joining import Joined, JoinedFile

FIRST, SECOND = (f".worklog/pending/2026-03-2{n}-a.md" for n in (0, 1))
ENTRY = "#### 2026-03-20 | `decision` | tides are local\n"
SUCCESSOR = "#### 2026-03-20 | `decision` | all is UTC\n\nsupersedes: 2026-03-20 tides are local\n"


async def test_a_keystroke_in_one_file_is_seen_in_the_others(box, launch):
    box.ok("log", "init", "--pull-requests")
    box.write({FIRST: ENTRY, SECOND: SUCCESSOR})
    editor = await launch()
    editor.open(FIRST)
    editor.type(FIRST, "tides are local", "something else")
    await editor.sees(SECOND, "supersedes-unknown")
    with pytest.raises(Exception, match=r"save .* first"):
        await editor.command("worklog.fold", {"uri": editor.uri(FIRST)})
    editor.type(FIRST, "something else", "tides are local")
    await editor.sees(SECOND)
    await editor.command("worklog.fold", {"uri": editor.uri(FIRST)})
    assert box.read(LOG_PATH).endswith(f"{ENTRY}\n{SUCCESSOR}") and not (box.root / FIRST).exists()
    await editor.sees(FIRST)


@pytest.mark.parametrize("seed", range(3))
def test_reading_after_an_edit_is_reading_afresh_properties(seed):
    chance, cache = random.Random(seed), EntryCache()
    parts = [JoinedFile(Path(str(n)), Document.of(ENTRY + "\n- a\n")) for n in range(4)]
    joined = Joined(parts)
    for _ in range(200):
        cache.read(joined.document)
        path, document, _ = parts[index := chance.randrange(4)]
        scan_blocks(document)
        ends = sorted(document.clamp(chance.randrange(7), chance.randrange(5)) for _ in range(2))
        text = chance.choice(["", "x", "\n", ENTRY, "```\n"])
        edited = JoinedFile(path, document.apply([Edit(Span(*ends[0], *ends[1]), text)]))
        joined = Joined(parts := [*parts[:index], edited, *parts[index + 1 :]], joined)
        logs = cache.read(joined.document), EntryCache().read(Joined(parts).document)
        assert len({(*((e.line, e.text.lines) for e in log.entries),) for log in logs}) == 1
