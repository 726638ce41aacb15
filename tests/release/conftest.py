import json
import re
from pathlib import Path

import pytest

RECORDED = Path(__file__).parent / "827b045"


@pytest.fixture(scope="session")
def recorded():
    """The JSON files that were recorded from commit 827b045, by name."""
    return {path.stem: json.loads(path.read_bytes()) for path in RECORDED.glob("*.json")}


@pytest.fixture
def old_project(box):
    """The project that commit 827b045 wrote, committed to a new repository."""
    text = (RECORDED / "project.txt").read_text(encoding="utf-8")
    _, *pieces = re.split(r"(?m)^==> (.+) <==\n", text)
    box.write(dict(zip(pieces[::2], pieces[1::2], strict=True))).commit()
    return box
