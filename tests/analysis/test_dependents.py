"""An edit rechecks every file whose findings it changes, and leaves the rest alone."""

import pytest

from tests.support import texts
from tests.support.texts import BRIEF_PATH, DOC_PATH, LOG_PATH, PLAN_PATH, WORKSHEET_PATH
from worklog_lsp import analysis
from worklog_lsp.text.document import Document

FAILURE = "#### 2026-02-20 | `failure` | zip the exports on the fly"
QUESTION = "`question` | do exports need a header row?"
RETRY = texts.WORKSHEET.replace("Write the pages", "Zip the exports on the fly")


def rechecked_and_changed(box, name, old, new):
    workspace, edited = analysis.open_snapshot().workspace, box.root / name

    def said(snapshot):
        found = {}
        for each in texts.OURS:
            recording = snapshot.recording()
            file = analysis.file_at(recording, box.root / each)
            found[each] = [(f.message, f.related) for f in analysis.findings(file)]
            workspace.graph.record(each, recording.reads)
        return found

    before = said(analysis.Snapshot(workspace, keeps_answers=True))
    assert old in box.read(name)
    text = Document.of(box.read(name).replace(old, new))
    later = analysis.Snapshot(workspace, {edited: text}, keeps_answers=True, versions={edited: 1})
    rechecked = workspace.graph.outdated([edited], later.value_of) - {name}
    after = said(analysis.Snapshot(workspace, {edited: text}))
    return rechecked, {each for each in after if after[each] != before[each]} - {name}


@pytest.mark.parametrize(
    ("name", "old", "new", "dependents"),
    [
        (LOG_PATH, "the largest is 3 MB", "the largest is 4 MB", {BRIEF_PATH}),
        (LOG_PATH, QUESTION, "`failure` | brew tea", {BRIEF_PATH}),
        (LOG_PATH, QUESTION, "`failure` | write the pages", {BRIEF_PATH, WORKSHEET_PATH}),
        (WORKSHEET_PATH, "Write the pages", "Brew tea", set()),
        (texts.WORKLOG_PATH, "Rows are cut off", "Rows are lost", set()),
        (DOC_PATH, "plans/add-exports.md", "plans/other.md", {PLAN_PATH}),
    ],
)
def test_only_the_files_that_depend_on_an_edit_are_rechecked(box, name, old, new, dependents):
    box.write(texts.PROJECT).commit()
    rechecked, changed = rechecked_and_changed(box, name, old, new)
    assert changed <= rechecked == dependents


@pytest.mark.parametrize("new", [f"\n{FAILURE}", FAILURE.replace("failure", "gotcha")])
def test_a_finding_follows_the_entry_that_it_cites(box, new):
    box.write(texts.PROJECT | {WORKSHEET_PATH: RETRY}).commit()
    rechecked, changed = rechecked_and_changed(box, LOG_PATH, FAILURE, new)
    assert WORKSHEET_PATH in changed
    assert changed <= rechecked
