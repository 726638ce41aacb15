"""Random changes to the sound project."""

from tests.support import texts
from tests.support.texts import DOC_PATH, LOG_PATH, PLAN_PATH, WORKLOG_PATH, WORKSHEET_PATH

SWAPS = [
    (LOG_PATH, "3 MB", "9 MB"),
    (LOG_PATH, "`question` | do exports need a header row?", "`failure` | write the pages"),
    (f"api/{LOG_PATH}", "`gotcha`", "`musing`"),
    (DOC_PATH, "plans/add-exports.md", "plans/other.md"),
    (PLAN_PATH, "status: completed", "status: todo"),
    (WORKLOG_PATH, "| 1a2b3c4 |", "|  |"),
    (WORKLOG_PATH, "Write CSV", "Write TSV"),
    (WORKSHEET_PATH, "Write the pages", "Zip the exports on the fly"),
]
MOVES = [
    (PLAN_PATH, "docs/plans/moved.md"),
    ("src/export.py", "src/rows.py"),
    (WORKLOG_PATH, "docs/worklogs/csv.md"),
]
FILES = {
    "docs/plans/other.md": texts.PLAN,
    "docs/worklogs/My Notes.md": "# Notes\n",
    f"api/{LOG_PATH}": "#### 2026-03-01 | `gotcha` | tea\n\n→ tea.py\n",
    "api/tea.py": "",
    ".worklog-lsp.toml": 'ignore = ["entry-edited"]\n',
}


def step(box, chance):
    kind = chance.choice(["edit", "edit", "edit", "file", "file", "rename", "commit", "switch"])
    if kind == "edit":
        name, one, other = chance.choice(SWAPS)
        if (box.root / name).exists():
            box.edit(name, *((one, other) if one in box.read(name) else (other, one)))
    elif kind == "file":
        name = chance.choice([*FILES])
        (box.root / name).unlink() if (box.root / name).exists() else box.write({name: FILES[name]})
    elif kind == "rename":
        pair = chance.choice(MOVES)
        box.git("mv", *(pair if (box.root / pair[0]).exists() else pair[::-1]), check=False)
    else:
        box.commit("exports: part 1")
        if kind == "switch":
            box.git("checkout", "-q", chance.choice(["main", "side"]))
