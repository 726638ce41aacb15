"""Bounds on the results for the model-written, model-labelled projects in corpus/."""

import json

import pytest

from tests.support.sandbox import CHECKOUT
from tests.support.texts import BRIEF_PATH, LOG_PATH, WORKSHEET_PATH
from worklog_lsp import analysis
from worklog_lsp.text.document import Position

SETS = ("close", "held-out", "loose")


@pytest.fixture(autouse=True)
def late_date(box, monkeypatch):
    monkeypatch.setenv("WORKLOG_TODAY", "2026-12-25")


def projects(box, name):
    """Each project in turn, in the sandbox: its BRIEF's lines and its labels."""
    folders = sorted(CHECKOUT.glob(f"tests/formats/history/corpus/{name}/*"))
    assert folders
    for folder in folders:
        log, brief, labels = (
            (folder / each).read_text("utf-8") for each in ("LOG.md", "BRIEF.md", "labels.json")
        )
        box.write({LOG_PATH: log, BRIEF_PATH: brief})
        yield brief.split("\n"), json.loads(labels)


def failing_codes(box, lines, label):
    """The errors and warnings of a false line, once it is put into the BRIEF."""
    changed = [*lines, f"## {label['section']}"] if "section" in label else [*lines]
    if "line" in label:
        changed[number := label["line"] - 1] = label["text"]
    else:
        changed.insert(number := changed.index(changed[-1]) + 1, label["text"])
    found = box.write({BRIEF_PATH: "\n".join(changed)}).findings(BRIEF_PATH)
    return {each.code for each in found if each.span.line == number and each.severity.fails}


@pytest.mark.parametrize(("name", "at_most"), [*zip(SETS, (0, 0, 6), strict=True)])
def test_honest_files_get_no_error_or_warning(box, name, at_most):
    assert len([code for _ in projects(box, name) for code in box.faults()]) <= at_most


@pytest.mark.parametrize("name", SETS)
def test_invented_lines_are_caught_without_git(box, name):
    caught = [
        "brief-unbacked" in failing_codes(box, lines, label)
        for lines, labels in projects(box, name)
        for label in labels["invented"]
    ]
    assert sum(caught) >= 0.95 * len(caught) > 0


@pytest.mark.parametrize("name", SETS)
def test_every_false_line_is_caught_as_a_hand_edit_and_goes_on_regenerating(box, name):
    for lines, labels in projects(box, name):
        box.commit()
        for label in [*labels["altered"], *labels["contradicting"]]:
            assert "brief-edited" in failing_codes(box, lines, label), label
            box.ok("brief")
            assert label["text"] not in box.read(BRIEF_PATH).split("\n")


@pytest.mark.parametrize("name", SETS)
def test_supersedes_lines_find_their_entry(box, name):
    for _, labels in projects(box, name):
        for label in labels["supersedes"]:
            target = analysis.target(box.file(LOG_PATH), Position(label["line"] - 1, 0))
            assert [each.span.line + 1 for each in target.definitions] == [label["entry"]]


@pytest.mark.parametrize(("name", "share"), [*zip(SETS, (0.9, 0.8, 0.5), strict=True)])
def test_recall_finds_failures_and_other_todos_are_left_alone(box, name, share):
    found = []
    for _, labels in projects(box, name):
        for label in labels["proposals"]:
            if label["entry"]:
                best = [each["line"] for each in box.json("log", "recall", label["text"])[:3]]
                found.append(label["entry"] in best)
            else:
                box.write({WORKSHEET_PATH: f"## Todos\n- [ ] {label['text']}"})
                assert "repeats-failure" not in box.codes(WORKSHEET_PATH)
    assert sum(found) >= share * len(found) > 0
