"""One sound file of each format. Tests change a little of one, and say what that causes."""

LOG_PATH = ".worklog/LOG.md"
BRIEF_PATH = ".worklog/BRIEF.md"
WORKLOG_PATH = "docs/worklogs/exports.md"
WORKSHEET_PATH = ".worksheets/ws-1773500000000-0a1b2c3d-exports.md"
PLAN_PATH = "docs/plans/add-exports.md"
DOC_PATH = "docs/add-exports.md"

PREAMBLE = "# Worklog\n\nOldest first.\n\n---\n"
LOG = f"""{PREAMBLE}
#### 2026-02-02 | `decision` | exports are built in memory

- the largest is 3 MB 🙂

→ src/export.py

#### 2026-02-20 | `failure` | zip the exports on the fly

- the archive needs its size up front

#### 2026-03-14 | `decision` | exports are streamed in pages of 500 rows

- one customer has 2,400,000 rows
- rejected Parquet, nobody can open it

supersedes: 2026-02-02 exports are built in memory
→ src/export.py

#### 2026-03-14 | `question` | do exports need a header row?
"""
BRIEF = """# Project brief

Built from .worklog/LOG.md through 2026-03-14. Log it; don't edit this file.
On merge conflict: take either side, then regenerate from LOG.

## Recent (last 14 days)

- 2026-03-14 — question: do exports need a header row?
- 2026-03-14 — decision: exports are streamed in pages of 500 rows

## Don't retry (dead ends)

- 2026-02-20 — zip the exports on the fly: the archive needs its size up front

## Open questions

- 2026-03-14 — do exports need a header row?
"""
STATUS_LINE = "<!-- Work log: status=active slug=exports created=2026-03-02 -->"
WORKLOG = f"""{STATUS_LINE}

# Work log: Exports

**Goal:** Let customers export their rows.

**Done when:** A million rows arrive whole.

**Admission rule:** Only what blocks a part.

## How to maintain this document

Write `item #<n>` to cite an item, as in item #40.

## Parts

| # | Part | Status | Since | Commit | Note |
|---|------|--------|-------|--------|------|
| 1 | Reader | done | 2026-03-05 | 1a2b3c4 | |
| 2 | Writer 🙂 | in progress | 2026-03-09 | | Waits for item #2 |
| 3 | Download button | not started | | | |

## Rules for the next parts

1. Quote every field. (from part 1, 2026-03-05)

## Open items

| # | Item | Part | Found | Blocks |
|---|------|------|-------|--------|
| 2 | Rows are cut off | 2 | 2026-03-10 | whole work |

Next item number: 3

## Accepted limits

- 2026-03-04 item #1: Tabs become spaces — nobody uses them

## Decisions

### 2026-03-02 Plain CSV

**Decision:** Write CSV.
**Reason:** Everything opens it.
"""
FINISHED_WORKLOG = (
    WORKLOG.replace("in progress | 2026-03-09 | |", "done | 2026-03-09 | 5d6e7f8 |")
    .replace("| 3 | Download button | not started | | | |\n", "")
    .replace("| 2 | Rows are cut off | 2 | 2026-03-10 | whole work |\n", "")
)
WORKSHEET = """# Exports — 2026-03-14 10:00

## Task

Stream the exports.

## Human notes

Keep the old flag.

## Todos

- [x] Read the rows
- [ ] Write the pages

## Progress

## Findings

- The driver buffers the whole result

## Decisions

- Use a server-side cursor

## Questions / Next steps

- [x] Which delimiter?
"""
PLAN = """---
status: completed
type: feature
created: 2026-01-05
modified: 2026-01-30
---

# Plan: Add exports

## Context

Customers copy rows by hand. That takes hours.

## Objective

Let a customer download every row.

## Steps

1. Write `src/export.py`. *Why:* one place for the format. *Verify:* `pytest tests/` passes.
2. Call it from `src/app.py:42`. Why: the button needs it.
"""
DOC = """# Add exports

<!-- generated:start -->

**Status:** Shipped 2026-01-30 **Plan:** [add-exports.md](plans/add-exports.md)

<!-- generated:end -->

- Plan: [add-exports.md](plans/add-exports.md)
"""
PROJECT = {
    LOG_PATH: LOG,
    BRIEF_PATH: BRIEF,
    ".worklog/.gitattributes": "LOG.md merge=union\n",
    WORKLOG_PATH: WORKLOG,
    WORKSHEET_PATH: WORKSHEET,
    PLAN_PATH: PLAN,
    DOC_PATH: DOC,
    "src/export.py": "def export_rows():\n    pass\n",
}
OURS = (LOG_PATH, BRIEF_PATH, WORKLOG_PATH, WORKSHEET_PATH, PLAN_PATH, DOC_PATH)
