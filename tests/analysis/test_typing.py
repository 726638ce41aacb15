"""Typing: no false alarm on the way, and a right line after every action that inserts one."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import strategies, texts
from tests.support.sandbox import CURSOR, position_of, replaced
from tests.support.texts import LOG, LOG_PATH, WORKLOG, WORKLOG_PATH, WORKSHEET_PATH
from worklog_lsp import analysis
from worklog_lsp.text.document import Document, Edit, Span

RULE_MARK = "<!-- worklog-entry:2026-02-20:0a942f -->"


def alarms(box, name, document, cursor, workspace=None):
    """The errors and warnings on the cursor's line."""
    path = box.root / name
    workspace = workspace or analysis.open_snapshot().workspace
    file = analysis.file_at(analysis.Snapshot(workspace, {path: document}), path)
    editing = analysis.Editing(cursor)
    found = analysis.findings_in_editor(file, editing, analysis.findings(file)) if file else []
    return [each.code for each in found if each.severity.fails and each.span.line == cursor.line]


def type_out(box, name, text, below=""):
    """Key by key, above the text `below`."""
    document, cursor = Document.of(below), Document.of("").end
    workspace = analysis.open_snapshot().workspace
    for count, key in enumerate(text, 1):
        document = document.apply([Edit(Span.at(*cursor), key)])
        cursor = Document.of(text[:count]).end
        # Enter in front of a line leaves the cursor on that line, of which nothing was typed.
        if cursor.column or not below:
            assert alarms(box, name, document, cursor, workspace) == [], text[:count][-80:]


@pytest.mark.parametrize("name", texts.OURS)
def test_typing_a_sound_file_raises_nothing_on_the_line_being_typed(box, name):
    box.write(texts.PROJECT)
    type_out(box, name, texts.PROJECT[name])


@pytest.mark.parametrize("name", [LOG_PATH, WORKLOG_PATH, WORKSHEET_PATH])
def test_typing_any_line_into_the_rest_of_its_file_raises_nothing_there(box, name):
    box.write(texts.PROJECT)
    lines, workspace = texts.PROJECT[name].split("\n"), analysis.open_snapshot().workspace
    for number, line in enumerate(lines):
        for column in range(1, len(line) + 1):
            document = Document.of(
                "\n".join([*lines[:number], line[:column], *lines[number + 1 :]])
            )
            cursor = Span.at(number, column).start
            assert alarms(box, name, document, cursor, workspace) == [], line[:column]


@pytest.mark.slow
@pytest.mark.parametrize("name", strategies.SOUND)
@settings(max_examples=8, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_typing_any_sound_file_raises_nothing_on_the_line_being_typed(box, name, data):
    text = data.draw(strategies.SOUND[name])
    box.write({name: text})
    assert box.faults() == []
    type_out(box, name, text)


@pytest.mark.parametrize(
    ("old", "new", "codes"),
    [
        ("`failure` | zip the exports on the fly", "`lesson` | zip‸", ["entry-type-unknown"]),
        ("`failure`", "`fail‸`", []),
        ("2026-02-20 |", "2026-13-20 |‸", ["date-invalid"]),
    ],
)
def test_what_lies_finished_before_the_cursor_is_reported(box, old, new, codes):
    text = replaced(LOG, old, new)
    plain = text.replace(CURSOR, "")
    assert (
        alarms(box.write({LOG_PATH: LOG}), LOG_PATH, Document.of(plain), position_of(plain, text))
        == codes
    )


@pytest.mark.parametrize(("typed", "codes"), [("9 MB‸", ["entry-edited"]), ("[reda‸", [])])
def test_an_edit_of_a_committed_entry_is_reported_at_once_unless_it_may_be_a_redaction(
    box, typed, codes
):
    box.write(texts.PROJECT).commit()
    text = replaced(LOG, "3 MB", typed)
    plain = text.replace(CURSOR, "")
    assert alarms(box, LOG_PATH, Document.of(plain), position_of(plain, text)) == codes


@pytest.mark.parametrize(
    ("name", "at", "title", "line"),
    [
        (WORKLOG_PATH, "## Parts", "Add a part", "| 4 | Typed | not started | | | |"),
        (WORKLOG_PATH, "## Open", "Add an item", "| 3 | Typed | 2 | 2026-03-20 | 2 |"),
        (WORKLOG_PATH, "## Rules", "Add a rule", "2. Typed (from part 2, 2026-03-20)"),
        (WORKLOG_PATH, "## Accepted", "Add a limit", "- 2026-03-20 Typed"),
        (WORKLOG_PATH, "## Decisions", "Add a decision", "### 2026-03-20 Typed"),
        (WORKLOG_PATH, "Write CSV", "Add a follow-up", "**Follow-up** 2026-03-20: Typed"),
        (
            WORKLOG_PATH,
            "Rows are cut",
            "Accept item",
            "- 2026-03-20 item #2: Rows are cut off — Typed",
        ),
        (WORKLOG_PATH, "Download", "Mark part 3 dropped", "### 2026-03-20 Typed"),
        (WORKSHEET_PATH, "## Todos", "Add a todo", "- [ ] Typed"),
        (WORKSHEET_PATH, "Write the pages", "Drop this", "- 2026-03-20 Typed: Write the pages"),
        (LOG_PATH, "zip the", "Supersede", "#### 2026-03-20 | `decision` | Typed"),
        (LOG_PATH, "header row", "Answer this", "#### 2026-03-20 | `decision` | Typed"),
        (LOG_PATH, "zip the", "Promote to AGENTS.md", f"- Typed (2026-02-20) {RULE_MARK}"),
    ],
)
def test_just_typing_after_an_insertion_gives_a_right_line(box, name, at, title, line):
    box.write(texts.PROJECT)
    change = box.act(name, at, title)
    assert change.awaits_typing
    path, span = change.reveal
    typed = Document.of(path.read_text(encoding="utf-8")).apply([Edit(span, "Typed")])
    assert typed.lines[span.line] == line
    box.write({path: typed.text}).ok("brief")
    assert box.faults() == []


@pytest.mark.parametrize(("name", "at"), [(LOG_PATH, "####"), (WORKLOG_PATH, "###")])
def test_a_snippets_placeholder_that_is_left_in_is_reported(box, name, at):
    start = {LOG_PATH: LOG, WORKLOG_PATH: WORKLOG}[name] + "\n"
    offered = box.complete(name, f"{start}{at}{CURSOR}")
    (snippet,) = (each for each in offered.values() if each.snippet)
    assert box.write({name: start + snippet.text}).faults() == ["placeholder-left"]


def test_one_completion_leads_to_the_next(box):
    box.write(texts.PROJECT)
    assert box.complete(LOG_PATH, f"{LOG}sup{CURSOR}")["supersedes:"].continues
    assert box.complete(LOG_PATH, f"{LOG}→ s{CURSOR}")["src/"].continues
    assert not box.complete(LOG_PATH, f"{LOG}→ src/{CURSOR}")["export.py"].continues


def test_closing_is_offered_on_line_one_and_the_title_alone(box):
    box.write(texts.PROJECT)
    lines = [line for line in WORKLOG.split("\n") if line]
    offered = [at for at in lines if any("Close" in each for each in box.titles(WORKLOG_PATH, at))]
    assert offered == lines[:2]


def test_the_real_fix_comes_before_the_actions_of_a_hint(box):
    box.write({LOG_PATH: replaced(LOG, "2026-02-02 | `decision`", "2026-02-02 | decision")})
    box.edit(LOG_PATH, "supersedes: 2026-02-02 exports are built in memory\n", "")
    titles = box.titles(LOG_PATH, "decision")
    assert titles[0] == "Rewrite the heading"
    assert "Promote to AGENTS.md" in titles
    assert not [each for each in titles if "promotion-candidate" in each]


def test_an_edit_of_a_superseded_entry_cannot_revive_it(box):
    box.write(texts.PROJECT).commit()
    titles = box.edit(LOG_PATH, "3 MB", "9 MB").titles(LOG_PATH, "9 MB")
    assert [each for each in titles if "upersed" in each] == []
    box.act(LOG_PATH, "9 MB", "Discard the edit")
    assert "supersedes-stale" not in box.codes(LOG_PATH)
