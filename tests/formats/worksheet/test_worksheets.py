import re

import pytest

from tests.support import texts
from tests.support.cases import Case, case_id, check
from tests.support.texts import LOG_PATH, WORKSHEET, WORKSHEET_PATH
from worklog_lsp import analysis

TODO = "- [ ] Write the pages"
NOTE = "Keep the old flag."
REPLY = "\n## Agent response\n\n- Kept it.\n"

EVERY_RULE = {
    ".worklog-lsp.toml": '[severity]\ncheckbox-untracked = "hint"\n'
    'worksheet-section-missing = "hint"'
}

CASES = [
    Case("checkbox-malformed", "- [ ] Write", "«- []» Write", "safe"),
    Case("checkbox-malformed", "- [x] Read", "«-[x]» Read", "safe"),
    Case("checkbox-malformed", "- [x] Read", "«- [ x]» Read", "safe"),
    Case("checkbox-malformed", "- [x] Read", "«- [x]»Read", "safe"),
    Case("checkbox-malformed", NOTE, "- [] mine", "manual", "- [ ] mine"),
    Case("checkbox-untracked", "- [ ] Write", "«*» [ ] Write", "safe"),
    Case("checkbox-untracked", "- Use a", "- «[ ]» Use a"),
    Case("checkbox-untracked", TODO, f"### Later\n\n{TODO}"),
    Case("todo-duplicate", TODO, f"{TODO}\n«- [x] write the  pages»"),
    Case("question-open", "[x] Which delimiter?", "[ ] «Which delimiter?»", "manual"),
    Case("question-open", "[x] Which delimiter?", "«Which delimiter?»", "manual"),
    Case("worksheet-section-missing", "## Progress\n\n", "", "safe", says="Progress"),
    Case("repeats-failure", "Write the pages", "«Zip the exports on the fly»", says="2026-02-20"),
    Case(None, TODO, f"{TODO}\n- [](link)\n- []string is a type\n- [x](link)\n\n```\n- []\n```"),
    Case(None, TODO, "- [X]-axis is off"),
    Case(
        "checkbox-malformed",
        f"Human notes\n\n{NOTE}",
        "Human's notes\n\n- [] a",
        "manual",
        "Human's notes\n\n- [ ] a",
    ),
    Case(None, "- The driver", "- [] is what the driver"),
    Case(None, "## Todos", "## TODOS (today)"),
    Case(None, "[x] Which delimiter?", "Ship on Monday"),
    Case(None, NOTE, f"> {NOTE}\n{REPLY}"),
]


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_rule(box, case):
    box.write(EVERY_RULE)
    check(box, WORKSHEET_PATH, case)


@pytest.mark.parametrize(
    "text", ["", "just words", "# T\n## Todos\n## Todos\n## Extra\n", "# 14 March\n- [ ] a\n"]
)
def test_a_loose_worksheet_gets_hints_at_most(box, text):
    assert box.write({WORKSHEET_PATH: text}).codes(WORKSHEET_PATH) == []
    found = box.write(EVERY_RULE).findings(WORKSHEET_PATH)
    assert {each.severity.label for each in found} == {"hint"}


def test_other_files_are_ours_only_by_the_setting(box):
    assert box.write({".worksheets/notes.md": "- [] a"}).faults() == ["checkbox-malformed"]
    (box.root / ".worksheets/notes.md").unlink()
    box.write({".worksheets/README.md": "- [] a", "notes/deep/a.md": "- [] a"})
    assert box.faults() == []
    box.write({".worklog-lsp.toml": 'worksheets = ["notes/**/*.md"]'})
    assert box.faults() == box.faults("notes/deep/a.md") == ["checkbox-malformed"]


def test_nothing_rewrites_human_notes(box):
    notes = "- [] a\n* [ ] b\n\n### Decisions\n\n- [ ] c"
    box.write({WORKSHEET_PATH: WORKSHEET.replace(NOTE, notes)})
    box.cli("check", "--fix", "--unsafe-fixes")
    box.act(WORKSHEET_PATH, TODO, "Drop")
    assert f"## Human notes\n\n{notes}\n\n## Todos" in box.read(WORKSHEET_PATH)
    assert [
        title for title in box.titles(WORKSHEET_PATH, "- [ ] c") if not title.startswith("Ignore")
    ] == []


def test_tick_reopen_and_drop(box):
    box.write({WORKSHEET_PATH: WORKSHEET.replace(TODO, f"{TODO}\n  - 500 rows each")})
    box.act(WORKSHEET_PATH, "Read the", "Reopen")
    assert "- [ ] Read the rows" in box.read(WORKSHEET_PATH)
    box.act(WORKSHEET_PATH, "Read the", "Tick")
    box.act(WORKSHEET_PATH, TODO, "Drop")
    record = "cursor\n- 2026-03-20 Dropped the todo: Write the pages\n  - 500 rows each\n"
    assert box.read(WORKSHEET_PATH) == WORKSHEET.replace(TODO + "\n", "").replace(
        "cursor\n", record
    )


def test_a_comment_awaits_a_reply_to_it(box):
    box.write({WORKSHEET_PATH: WORKSHEET.replace(NOTE, f"> {NOTE}") + REPLY})
    assert box.codes(WORKSHEET_PATH) == []
    box.edit(WORKSHEET_PATH, NOTE, f"{NOTE}\n\n> Second")
    assert box.codes(WORKSHEET_PATH) == ["comment-unanswered"]
    box.commit()
    assert box.codes(WORKSHEET_PATH) == ["comment-unanswered"]
    box.act(WORKSHEET_PATH, "> Second", "Add a reply")
    assert box.read(WORKSHEET_PATH).endswith('- Kept it.\n- 2026-03-20 On "Second": \n')
    assert box.codes(WORKSHEET_PATH) == []


def test_a_committed_reply_is_restored_without_losing_the_new_words(box):
    box.write({WORKSHEET_PATH: WORKSHEET + REPLY}).commit()
    assert box.edit(WORKSHEET_PATH, "Kept it", "Removed it").codes(WORKSHEET_PATH) == [
        "response-edited"
    ]
    box.act(WORKSHEET_PATH, "Agent response", "Restore")
    assert box.read(WORKSHEET_PATH).endswith("- Kept it.\n\n- Removed it.\n")


def test_the_lens_and_the_marks_show_what_awaits_whom(box):
    box.write({WORKSHEET_PATH: WORKSHEET}).commit()
    box.edit(WORKSHEET_PATH, "[ ] Write", "[x] Write").edit(WORKSHEET_PATH, NOTE, f"> {NOTE}")
    file = box.append(WORKSHEET_PATH, "- Which encoding?\n").file(WORKSHEET_PATH)
    assert [lens.title for lens in analysis.lenses(file)] == [
        "0 open todos, 1 open question, 1 unanswered comment"
    ]
    assert [file.document.lines[mark.line] for mark in analysis.marks(file)] == [
        "- [x] Write the pages"
    ]


def test_changes_reports_exactly_what_a_person_did(box):
    box.write({WORKSHEET_PATH: WORKSHEET + "- [ ] Which encoding?\n- [ ] Zip it?\n"}).commit()
    assert box.json("worksheet", "changes") == []
    box.edit(WORKSHEET_PATH, "[ ] Write", "[x] Write").edit(WORKSHEET_PATH, "[x] Read", "[ ] Read")
    box.edit(WORKSHEET_PATH, "- [ ] Which encoding?\n", "").edit(
        WORKSHEET_PATH, "[ ] Zip", "[x] Zip"
    )
    box.edit(WORKSHEET_PATH, NOTE, f"{NOTE}\n\n> Reading drops the last row.")
    (changes,) = box.json("worksheet", "changes", "exports")
    assert {key: value for key, value in changes.items() if value} == {
        "path": WORKSHEET_PATH,
        "sections_touched": ["Human notes", "Todos", "Questions / Next steps"],
        "todos_completed": ["Write the pages"],
        "todos_reopened": ["Read the rows"],
        "questions_closed": ["Zip it?"],
        "questions_deleted": ["Which encoding?"],
        "new_comments": ["Reading drops the last row."],
    }
    assert "  todo completed: Write the pages\n" in box.ok("worksheet", "changes")
    box.commit()
    assert box.json("worksheet", "changes", "--since", "HEAD~1") == [changes]


def test_an_answer_on_the_same_line_closes_a_question_and_deletes_nothing(box):
    box.write({WORKSHEET_PATH: WORKSHEET + "- [ ] Zip it?\n- [ ] Keep the\n  flag?\n"}).commit()
    box.edit(WORKSHEET_PATH, "[ ] Zip it?", "[x] Zip it? No.")
    box.edit(WORKSHEET_PATH, "[ ] Write the pages", "[x] Write the pages, twice")
    (changes,) = box.json("worksheet", "changes")
    assert {key: value for key, value in changes.items() if value and key[0] in "tq"} == {
        "todos_completed": ["Write the pages, twice"],
        "questions_closed": ["Zip it? No."],
    }
    assert box.json("worksheet", "list")[0]["open_questions"] == ["Keep the flag?"]


@pytest.mark.parametrize("at", ["Use a banner", "It fits"])
def test_a_decision_under_a_heading_is_promoted_whole(box, at):
    box.write(texts.PROJECT).edit(
        WORKSHEET_PATH, "cursor\n", "cursor\n\n### Use a banner\n\nIt fits.\n"
    )
    box.act(WORKSHEET_PATH, at, "Promote to LOG")
    assert "| `decision` | Use a banner\n\n- It fits.\n" in box.read(texts.LOG_PATH)


def test_dropping_a_todo_leaves_the_code_below_it(box):
    code = "\n```\nmake\n```\n"
    box.write({WORKSHEET_PATH: WORKSHEET}).edit(WORKSHEET_PATH, f"{TODO}\n", f"{TODO}\n{code}")
    box.act(WORKSHEET_PATH, TODO, "Drop")
    assert f"Read the rows\n{code}\n## Progress" in box.read(WORKSHEET_PATH)


def test_a_restored_reply_keeps_its_paragraphs(box):
    replied = f"{WORKSHEET}{REPLY}\n> why\n\nBecause.\n"
    box.write({WORKSHEET_PATH: replied}).commit()
    box.write({WORKSHEET_PATH: WORKSHEET}).act(WORKSHEET_PATH, "# Exports", "Restore")
    assert box.read(WORKSHEET_PATH) == replied


def test_new_list_and_search(box):
    box.ok("worksheet", "new", "../Fix login", "--task", "# Why\ndo sessions expire?")
    (sheet,) = box.json("worksheet", "list")
    assert re.fullmatch(r"\.worksheets/ws-\d{13}-[0-9a-f]{8}-fix-login\.md", sheet["path"])
    assert re.fullmatch(r"\.\./Fix login — 2026-03-20 \d\d:\d\d", sheet["title"])
    assert box.json("check") == []
    (match,) = box.json("worksheet", "search", "SESSIONS", "expire")
    assert (match["section"], match["text"]) == ("Task", "\\# Why do sessions expire?")


def test_a_finding_is_promoted_to_the_log(box):
    box.write(texts.PROJECT).act(WORKSHEET_PATH, "The driver", "Promote to LOG")
    entry = (
        "\n#### 2026-03-20 | `gotcha` | The driver buffers the whole result\n\n→ "
        f"{WORKSHEET_PATH}\n"
    )
    assert box.read_unmarked(LOG_PATH) == texts.LOG + entry
    assert box.faults() == []


def test_a_decision_starts_a_history_where_there_is_none(box):
    box.write({texts.WORKLOG_PATH: texts.WORKLOG}).act(
        texts.WORKLOG_PATH, "Write CSV", "Promote to LOG"
    )
    assert (
        "`decision` | Plain CSV\n\n- Decision: Write CSV.\n- Reason: Everything opens it.\n"
        in box.read(LOG_PATH)
    )
    assert box.json("check", ".worklog") == []


@pytest.mark.parametrize(
    ("name", "old"),
    [
        (WORKSHEET_PATH, "Write the pages"),
        (texts.WORKLOG_PATH, "Download button"),
        (texts.PLAN_PATH, "Call it"),
    ],
)
def test_related_history_on_a_todo_a_part_and_a_step(box, name, old):
    box.write(texts.PROJECT).edit(name, old, "Offer a zipped archive")
    change = box.act(name, "Offer a", "Show related history")
    assert change.notes[0] == (
        "2026-02-20 failure: zip the exports on the fly — "
        "Tried, and it failed: the archive needs its size up front"
    )
    assert (change.files, change.reveal.span.line) == ((), 12)


@pytest.mark.parametrize(
    "finding", ["-1 is returned", "--force is needed", "2026-04-01 is the deadline", ": is a key"]
)
def test_promoting_carries_the_words_unchanged(box, finding):
    code = "```\n  a  = 1\n```"
    block = f"{finding}\n\n  " + code.replace("\n", "\n  ")
    box.write(texts.PROJECT).edit(WORKSHEET_PATH, "The driver buffers the whole result", block)
    box.act(WORKSHEET_PATH, finding, "Promote to LOG")
    assert f"`gotcha` | {finding}\n\n{code}\n" in box.read(LOG_PATH)


@pytest.mark.parametrize(
    "table", ["[tool.'worklog-lsp']\n", "[tool]\nworklog-lsp.", '[ tool . "worklog-lsp" ]\n']
)
@pytest.mark.parametrize(
    ("glob", "name"),
    [("notes.md", "sub/notes.md"), ("notes", "a/notes/b.md"), ("{.a,b}/*.md", ".a/x.md")],
)
def test_the_setting_in_any_toml_with_any_glob(box, table, glob, name):
    box.write({"pyproject.toml": f"{table}worksheets = ['{glob}']", name: "- [] a"})
    assert box.faults() == box.faults(name) == ["checkbox-malformed"]


def test_one_shared_word_is_no_reply(box):
    sheet = WORKSHEET.replace(NOTE, "> Do not delete the cache") + REPLY
    box.write({WORKSHEET_PATH: sheet.replace("Kept it.", "The cache is warm now.")})
    assert box.codes(WORKSHEET_PATH) == ["comment-unanswered"]


@pytest.mark.parametrize(
    ("comments", "replies", "left"),
    [
        (["Use Postgres.", "Do not use Postgres."], ['On "Use Postgres.": done.'], [1]),
        (["Use Postgres.", "Do not use Postgres."], ['On "Do not use Postgres.": gone.'], [0]),
        (["Use Postgres.", "Do not use Postgres."], ["Postgres it is.", "Postgres runs."], [1]),
        (["Do not use Postgres."], ['On "Use Postgres.": done.'], [0]),
        (["Try again.", "Try again."], ['On "Try again.": no luck.'], [1]),
        (["Try again.", "Try again."], ['On "Try again.": no luck.', 'On "Try again.": yes.'], []),
    ],
)
def test_a_reply_answers_one_comment(box, comments, replies, left):
    lines = [
        "## Task",
        *(f"> {each}" for each in comments),
        "## Agent response",
        *(f"- {each}" for each in replies),
    ]
    (sheet,) = box.write({WORKSHEET_PATH: "\n\n".join(lines)}).json("worksheet", "list")
    assert sheet["unanswered_comments"] == [comments[each] for each in left]


def test_a_finding_can_go_to_the_log_as_any_type(box):
    box.write(texts.PROJECT).act(WORKSHEET_PATH, "The driver", "Promote to LOG as a failure")
    assert "`failure` | The driver buffers" in box.read(LOG_PATH)
