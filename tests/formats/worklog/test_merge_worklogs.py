"""What the merge of two work logs gives, case by case."""

import pytest

from tests.support.sandbox import replaced
from tests.support.texts import STATUS_LINE, WORKLOG
from worklog_lsp.formats.worklog.operations.merge import merge_worklogs
from worklog_lsp.text.document import Document

BUTTON = "| 3 | Download button | not started | | | |\n"
ITEM = "| 2 | Rows are cut off | 2 | 2026-03-10 | whole work |\n"
LIMIT = "nobody uses them\n"
CLOSED = STATUS_LINE.replace("active", "closed").replace(" -->", " closed=2026-03-20 -->")


def merge(ours, theirs, base=WORKLOG):
    merged = merge_worklogs(*map(Document.of, (base, ours, theirs)))
    assert merged.conflicts == merged.document.text.count("<<<<<<<")
    return merged.document.text


def changed(*pairs, text=WORKLOG):
    for old, new in pairs:
        text = replaced(text, old, new)
    return text


def below(old, new):
    return old, old + new


def counter(value):
    return "number: 3", f"number: {value}"


def with_item(name):
    return changed(below(ITEM, f"| 3 | {name} | 2 | 2026-03-11 | 2 |\n"), counter(4))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (("in progress", "done"), ("Waits for", "Waited for")),
        (("in progress", "done"), ("not started | |", "dropped | 2026-03-11 |")),
        (("their rows", "all rows"), ("A million", "Two million")),
        ((ITEM, ""), below(LIMIT, "- 2026-03-11 Slow\n")),
        (("Quote every", "Quote each"), ("Tabs become", "Tabs turn into")),
        (("# Work log: Exports", "# Work log: CSV"), below(BUTTON, "\nA remark.\n")),
    ],
)
def test_changes_to_different_cells_or_paragraphs_are_both_taken(ours, theirs):
    assert merge(changed(ours), changed(theirs)) == changed(ours, theirs)
    assert merge(changed(theirs), changed(ours)) == changed(ours, theirs)


@pytest.mark.parametrize("old", ["Download", "their rows", "nobody", "Write `item #<n>` to cite"])
def test_two_changes_to_one_cell_or_paragraph_are_one_conflict(old):
    text = merge(changed((old, "tea")), changed((old, "milk")))
    (conflict,) = text.split("<<<<<<< ours\n")[1:]
    ours, theirs = conflict.split(">>>>>>> theirs\n")[0].split("=======\n")
    assert "tea" in ours and "milk" in theirs and ours.count("\n") == theirs.count("\n") == 1


def test_resolving_an_item_that_the_other_side_reworded_is_a_conflict():
    text = merge(changed((ITEM, "")), changed(("cut off", "torn")))
    assert "<<<<<<< ours\n=======\n| 2 | Rows are torn" in text


def test_the_same_status_on_different_days_takes_the_later_one():
    ours, theirs = (changed(("not started | |", f"done | 2026-03-1{n} |")) for n in (2, 5))
    assert merge(ours, theirs) == merge(theirs, ours) == theirs


def test_a_commit_moves_to_the_note_when_the_other_side_reopened_the_part():
    base = changed((" 1a2b3c4 ", " "))
    text = merge(WORKLOG, changed(("| done", "| in progress"), text=base), base)
    assert "| 1 | Reader | in progress | 2026-03-05 | | was done in 1a2b3c4 |" in text


def test_their_part_and_item_are_renumbered_with_their_mentions_only():
    def side(name, part, item):
        return (
            below(BUTTON, f"| {part} | {name} | not started | | | See item #{item} |\n"),
            below(ITEM, f"| {item} | No {name} | {part} | 2026-03-11 | 2, {part} |\n"),
            below(LIMIT, f"- 2026-03-11 {name} of parts 1 and {part}, not `part 4`\n"),
        )

    ours, theirs = (changed(*side(name, 4, 3), counter(4)) for name in ("tea", "milk"))
    assert merge(ours, theirs) == changed(*side("milk", 5, 4), *side("tea", 4, 3), counter(5))


@pytest.mark.parametrize("limit", ["item #{}: milk — sour", "Slow since item #{} was fixed"])
def test_an_item_that_has_left_the_table_is_renumbered_too(limit):
    theirs = changed(below(LIMIT, f"- 2026-03-11 {limit.format(3)}\n"), counter(4))
    new = below(LIMIT, f"- 2026-03-11 {limit.format(4)}\n"), ("number: 4", "number: 5")
    assert merge(with_item("tea"), theirs) == changed(*new, text=with_item("tea"))


def test_a_later_commit_of_a_rebase_follows_the_new_number():
    first = with_item("milk")
    rebased = merge(with_item("tea"), first)
    second = changed(("| 3 | milk | 2 | 2026-03-11 | 2 |\n", ""), text=first)
    assert merge(rebased, second, first) == with_item("tea").replace("number: 4", "number: 5")


def test_the_same_new_row_on_both_sides_is_one_row():
    assert merge(with_item("tea"), with_item("tea") + "\nMore.\n") == with_item("tea") + "\nMore.\n"


def test_rules_are_counted_on_and_a_follow_up_stays_with_its_decision():
    rule = "(from part 1, 2026-03-05)\n"
    decision, follow_up = "\n### 2026-03-11 Tea\n\nHot.\n", "\n**Follow-up** 2026-03-12: Milk.\n"
    text = merge(
        changed(below(rule, "2. Tea.\n")) + decision, changed(below(rule, "2. Milk.\n")) + follow_up
    )
    assert text == changed(below(rule, "2. Tea.\n3. Milk.\n")) + follow_up + decision


def test_a_row_takes_the_padding_that_the_other_side_gave_the_table():
    header = ("| # | Item | Part |", "| # | Item             | Part |")
    text = merge(changed(header), with_item("milk"))
    assert f"{header[1]} Found | Blocks |\n" in text
    assert "| 3 | milk             | 2    | 2026-03-11 | 2      |\n" in text


def test_a_work_log_stays_active_for_work_that_the_closing_side_did_not_know():
    closed = changed((STATUS_LINE, CLOSED), (ITEM, ""))
    assert merge(closed, with_item("milk")) == with_item("milk").replace(ITEM, "")
    assert merge(closed, WORKLOG + "\nMore.\n") == closed + "\nMore.\n"


def test_line_ends_and_byte_order_mark_stay():
    def saved(text):
        return "\ufeff" + text.replace("\n", "\r\n")

    versions = with_item("tea"), with_item("milk"), WORKLOG
    assert merge(*map(saved, versions)) == saved(merge(*versions))


def test_a_work_log_that_both_sides_added_gets_the_rows_of_both():
    theirs = changed(("Download button", "Upload"), ("created=2026-03-02", "created=2026-03-03"))
    expected = changed(below(BUTTON, "| 4 | Upload | not started | | | |\n"))
    assert merge(WORKLOG, theirs, "") == expected
