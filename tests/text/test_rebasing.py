import pytest
from hypothesis import given
from hypothesis import strategies as st

from worklog_lsp.text.diff import hunks_between
from worklog_lsp.text.document import Document
from worklog_lsp.text.rebasing import rebased


def merge(*texts):
    documents = (Document.of(each.replace("/", "\n") + "\n") for each in texts)
    return "/".join(rebased(*documents).lines[:-1])


@pytest.mark.parametrize(
    ("saved", "typed", "other", "merged"),
    [
        ("# a", "# a//# mine", "# a//# theirs", "# a//# theirs//# mine"),
        ("# a", "# a/- mine", "# a//# theirs", "# a/- mine//# theirs"),
        ("# a/- x", "# a/- x more", "# a/- x//# theirs", "# a/- x more//# theirs"),
        ("# a//# old", "# a//# old//# mine", "# a//# new", "# a//# new//# mine"),
        ("# a//# old", "# a//# old//# mine", "# a", "# a//# mine"),
        ("|1//next 2", "|1/|mine//next 3", "|1/|theirs//next 3", "|1/|mine/|theirs//next 3"),
        ("a/b/c", "a/B/c", "a/β/c", "a/B/β/c"),
        ("a/b/c/d", "A/b/c/d", "a/b/c/D", "A/b/c/D"),
        ("# a", "# a//# mine", "# a//# mine//# theirs", "# a//# mine//# theirs"),
        ("# a", "# a//# theirs//# mine", "# a//# theirs", "# a//# theirs//# mine"),
    ],
)
def test_both_sides_changes_are_kept(saved, typed, other, merged):
    assert merge(saved, typed, other) == merged


@st.composite
def edited(draw, base, mark):
    lines = [*base]
    for count in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(lines)))
        new = draw(st.sampled_from([[], [f"- {mark}{count}"], ["", f"# {mark}{count}", ""]]))
        lines[start : start + draw(st.integers(0, 2))] = new
    return lines


BASE = ["# one", "", "- a", "", "# two", "", "- b", "- c"]


@given(edited(BASE, "mine"), edited(BASE, "theirs"))
def test_no_line_that_either_side_wrote_or_both_kept_is_lost_or_doubled(typed, other):
    merged = merge(*("/".join(each) for each in (BASE, typed, other))).split("/")
    wanted = {*typed, *other}.difference(BASE) | {*typed}.intersection(other)
    assert sorted(filter(None, merged)) == sorted(filter(None, wanted))


@given(st.randoms())
def test_the_hunks_of_a_long_text_are_small_and_give_the_new_text(random):
    old = [line for number in range(400) for line in (f"# {number}", "")]
    new = [*old]
    for _ in range(5):
        new.insert(random.randrange(len(new)), new.pop(random.randrange(len(new))))
    hunks, rebuilt = hunks_between(old, new), [*old]
    for start, stop, new_start, new_stop in reversed(hunks):
        rebuilt[start:stop] = new[new_start:new_stop]
    assert rebuilt == new
    assert sum(each.stop - each.start for each in hunks) < 40
