"""What the merge of two BRIEFs gives, case by case."""

from worklog_lsp.formats.history.operations.merge_brief import merge_briefs
from worklog_lsp.text.document import Document

TITLES = {
    "recent": "Recent (last 14 days)",
    "dead": "Don't retry (dead ends)",
    "constraints": "Constraints in force",
    "questions": "Open questions",
}


def brief(through, **sections):
    """Days are those of March. A line is a day and its text, or is given as it stands."""
    text = f"# Project brief\n\nBuilt from .worklog/LOG.md through 2026-03-{through:02}.\n"
    for name, lines in sections.items():
        shown = (x if isinstance(x, str) else f"- 2026-03-{x[0]:02} — {x[1]}" for x in lines)
        text += f"\n## {TITLES[name]}\n\n" + "".join(f"{line}\n" for line in shown)
    return text


def merge(base, ours, theirs):
    merged = merge_briefs(*map(Document.of, (base, ours, theirs)))
    assert merged.conflicts == 0
    return merged.document.text


TEA, MILK, OLD = (5, "gotcha: tea"), (6, "gotcha: milk"), (1, "decision: sugar is white")


def test_new_claims_stay_under_the_earlier_date():
    sides = brief(5, recent=[TEA, OLD]), brief(6, recent=[MILK, OLD])
    assert merge(brief(1, recent=[OLD]), *sides) == brief(5, recent=[MILK, TEA, OLD])


def test_the_first_claims_of_an_empty_brief():
    empty = brief(1).replace("through 2026-03-01", "(no entries yet)")
    sides = brief(5, recent=[TEA]), brief(6, recent=[MILK])
    assert merge(empty, *sides) == brief(5, recent=[MILK, TEA])


def test_a_claim_that_one_side_retired_goes_from_the_section_that_it_moved_to():
    late = (20, "gotcha: late")
    aged = brief(20, recent=[late], constraints=[(1, "sugar is white")])
    assert merge(brief(1, recent=[OLD]), aged, brief(1)) == brief(1, recent=[late])


def test_a_claim_that_is_no_longer_recent_becomes_a_constraint():
    late = (25, "gotcha: late")
    text = merge(brief(1), brief(5, recent=[TEA]), brief(25, recent=[late]))
    assert text == brief(5, recent=[late], constraints=[(5, "tea")])


def test_a_dead_end_is_one_claim_with_and_without_its_reason():
    dead, late = [(1, "zip: too slow")], (20, "gotcha: late")
    base = brief(1, recent=[(1, "failure: zip")], dead=dead)
    text = merge(base, brief(20, recent=[late], dead=dead), brief(1))
    assert text == brief(1, recent=[late])


def test_a_cap_holds_and_the_rest_is_counted():
    old = [(day, f"q{day}?") for day in (4, 3, 2, 1)]
    sides = (brief(day, questions=[(day, f"q{day}?"), *old]) for day in (5, 6))
    expected = brief(5, questions=[(6, "q6?"), (5, "q5?"), *old[:3], "…1 more"])
    assert merge(brief(4, questions=old), *sides) == expected.replace("\n…", "\n\n…")


def test_a_claim_from_beyond_the_cap_is_left_out_as_the_other_side_may_have_retired_it():
    shown = [(day, f"q{day}?") for day in (6, 5, 4, 3, 2)]
    base = brief(6, questions=[*shown, "…1 more"])
    text = merge(base, brief(6, questions=[*shown[1:], (1, "q1?")]), brief(6, questions=shown))
    assert text == brief(6, questions=shown[1:])


def test_comments_and_words_by_hand_stay():
    base = brief(1, recent=[OLD])
    ours = brief(5, recent=[TEA, OLD]).replace("\n## ", "\n<!-- one\ntwo -->\n\n## ")
    theirs = brief(1, recent=[(1, "decision: our sugar is white")]) + "\n## Mine\n\nA remark.\n"
    text = merge(base, ours, theirs)
    assert all(each in text for each in ("<!-- one\ntwo -->", "our sugar", "## Mine\n\nA remark."))
    assert text.count("sugar") == 1


def test_a_rewording_of_what_the_other_side_retired_stays_as_a_comment():
    reworded = brief(5, recent=[TEA, (1, "decision: our sugar is white")])
    text = merge(brief(5, recent=[TEA, OLD]), reworded, brief(5, recent=[TEA]))
    comment = "<!-- Retired on another branch: 2026-03-01 — our sugar is white -->"
    assert text == brief(5, recent=[TEA]).replace("\n## ", f"\n{comment}\n\n## ")


def test_a_reworded_reason_replaces_the_old_one():
    recent = [(1, "failure: zip")]
    base, ours = (brief(1, recent=recent, dead=[(1, f"zip: {why}")]) for why in ("slow", "big"))
    assert merge(base, ours, f"{base}\n<!-- x -->\n") == f"{ours}\n<!-- x -->\n"
