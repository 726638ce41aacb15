"""`check`, the server and the hook come to one verdict, with the cache and without."""

import random

import pytest

from tests.dead_ends.test_whole_change import CALL, CODE, FILES, SAMPLE, is_denied, returns
from worklog_lsp.project import cache


@pytest.mark.parametrize("seed", range(2))
async def test_the_three_interfaces_agree_properties(box, launch, monkeypatch, seed):
    chance = random.Random(seed)
    pieces = [CALL, SAMPLE, SAMPLE.replace("boat", "ship"), f"# {CALL}", "y = 2\n", "", ""]
    names = ["src/a.py", "src/b.py", "src/deep/d.py", "src/deep/made.py", "tools/c.py"]
    box.write(FILES | dict.fromkeys(names[2:4], "") | {"src/deep/.gitignore": "made.py\n"}).commit()
    editor, denials = await launch(), 0
    for _ in range(12):
        name, text = chance.choice(names), "".join(chance.choices(pieces, k=2))
        cached = is_denied(path=name, content=text)
        with monkeypatch.context() as inner:
            inner.setenv(cache.VARIABLE, "1")
            assert is_denied(path=name, content=text) == cached
            fresh = returns(box.write({name: text}))
        assert returns(box) == fresh and bool(fresh) == cached
        if name.startswith("src/"):
            editor.open(name)
            await editor.sees(name, *(CODE for _ in fresh))
            editor.close(name)
        denials += cached
        box.commit()
    assert 0 < denials < 12
