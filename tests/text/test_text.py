import difflib
import subprocess

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support.tools import node_file
from worklog_lsp.formats.history.model.reader import split_entries
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.dates import possible_dates
from worklog_lsp.text.diff import edits_between, patch_lines
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.escape import one_line
from worklog_lsp.text.markdown import read_structure
from worklog_lsp.text.tables import display_width

TEXTS = st.lists(
    st.sampled_from(["a", "b", "🙂", "\n", "\r\n", "\r", "\u2028", "\x0c"]), max_size=12
).map("".join)
HEADING = "#### 2026-03-14 | `gotcha` | tea"
LINES = [
    *[HEADING, HEADING, "", "", "- a", "  - b", "1. c", "text", "  text", "→ a.py", "---"],
    *[
        "```",
        "```sh",
        "````",
        "~~~",
        "``` `x`",
        " ```",
        "  ```",
        "   ```",
        "    ```",
        "- ```",
        "\t```",
    ],
    *["<!--", "-->", "<!-- x -->", "  <!--"],
]


@settings(max_examples=settings().max_examples * 10)
@given(st.lists(st.sampled_from(LINES), max_size=14))
@example(["- a", "``` `x`", "   ```", HEADING])
@example(["```sh", "- a", "  ```", "\t```"])
@example(["- a", "  <!--", "→ a.py", "    ```"])
def test_the_log_scan_agrees_with_markdown_it_on_what_is_code(lines):
    document = Document.of("\n".join([*lines, ""]))
    # Past a block that is never closed we read on, on purpose.
    unclosed = scan_blocks(document).unclosed
    limit = unclosed[0] if unclosed else len(lines)
    tokens = MarkdownIt().parse(document.text)
    headings = [t.map[0] for t in tokens if t.type == "heading_open" and t.markup == "####"]
    assert [line for line, _, _ in split_entries(document) if line < limit] == headings
    fences = [t.map[0] for t in tokens if t.type == "fence"]
    assert [start for start, _ in scan_blocks(document).fences if start <= limit] == fences


@given(TEXTS, TEXTS)
def test_a_diff_turns_one_text_into_the_other(old, new):
    before = Document.of(old)
    after = before.apply(edits_between(before, Document.of(new)))
    assert after.same_as(Document.of(new))


@given(TEXTS, st.text("ab\n", min_size=1))
def test_an_append_never_starts_past_the_last_line(old, more):
    assume(old.strip("\n") and "\r" not in old)
    before = Document.of(old + "\n")
    edits = edits_between(before, Document.of(f"{old}\n{more}\n"))
    assert all(edit.span.end_line < before.line_count for edit in edits)


def test_overlapping_edits_are_refused():
    with pytest.raises(ValueError, match="overlap"):
        Document.of("abc").apply([Edit(Span.on(0, 0, 2), ""), Edit(Span.on(0, 1, 3), "")])


@pytest.mark.parametrize(
    ("text", "days"),
    [
        *(
            (each, ["2026-03-14"])
            for each in ("2026/3/14", "14.03.2026", "3/14/2026", "14 Mar 2026", "March 14th, 2026")
        ),
        *(
            (each, ["2026-03-14"])
            for each in (
                "14. März 2026",
                "2026年3月14日",
                "20260314",
                "2026‑03‑14",
                "２０２６-03-14",
            )
        ),
        ("03/04/2026", ["2026-03-04", "2026-04-03"]),
        *((each, []) for each in ("2026-02-30", "3/4/26", "soon", "")),
    ],
)
def test_what_a_date_can_mean(text, days):
    assert [str(day) for day in possible_dates(text)] == days


@given(st.sets(st.integers(0, 150)), st.sets(st.integers(0, 150)), st.integers(0, 150))
def test_a_patch_is_what_difflib_writes(deleted, added, length):
    old = [f"{n}\n" for n in range(length)]
    new = []
    for n, line in enumerate(old):
        new += [line] * (n not in deleted) + [f"+{line}"] * (n in added)
    assert [*patch_lines(old, new)] == [*difflib.unified_diff(old, new)][2:]


@pytest.mark.parametrize("gap", ["\n", " \r\n\t", "\u2028", " \x0c ", "\x85"])
def test_every_kind_of_line_break_becomes_one_space(gap):
    assert one_line(f"a  b{gap}c") == "a  b c"


def test_an_edit_of_a_long_list_parses_a_small_part_of_it(monkeypatch):
    document = Document.of("".join(f"- [ ] todo {n}\n" for n in range(2000)))
    read_structure(document)
    parsed, parse = [], MarkdownIt.parse
    monkeypatch.setattr(MarkdownIt, "parse", lambda *both: parsed.append(both[1]) or parse(*both))
    edited = document.apply([Edit(Span.at(1000), "- one more\n")])
    assert [item.line for item in read_structure(edited).items] == [*range(2001)]
    assert 0 < "".join(parsed).count("\n") < 200


@pytest.mark.parametrize(
    "sign", ["⚠️", "❤️", "👩‍💻", "👨‍👩‍👧", "👍🏽", "1️⃣", "🇩🇪", "🏳️‍🌈", "✅", "漢", "é", "→"]
)
def test_a_cell_is_as_wide_as_prettier_makes_it(sign):
    command = [node_file(".bin/prettier"), "--parser=markdown"]
    table = subprocess.check_output(command, input=f"|abcdef|\n|-|\n|{sign}|\n", encoding="utf-8")
    assert {*map(display_width, table.splitlines())} == {10}
