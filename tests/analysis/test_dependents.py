"""An edit rechecks every file whose findings it changes, and leaves the rest alone."""

import pytest

from tests.support import texts
from tests.support.texts import BRIEF_PATH, DOC_PATH, LOG_PATH, PLAN_PATH, WORKSHEET_PATH
from worklog_lsp import analysis
from worklog_lsp.text.document import Document

FAILURE = "#### 2026-02-20 | `failure` | zip the exports on the fly"
RETRY = texts.WORKSHEET.replace("Write the pages", "Zip the exports on the fly")


def rechecked_and_changed(box, name, old, new):
    snapshot, graph = analysis.open_snapshot(), analysis.DependencyGraph()
    paths = [box.root / each for each in texts.OURS]

    def findings(snapshot, path):
        file = analysis.file_at(snapshot, path)
        return analysis.findings(file) if file else []

    def said(snapshot):
        return {p: [(f.message, f.related) for f in findings(snapshot, p)] for p in paths}

    for path in paths:
        graph.note_findings(path, findings(snapshot, path))
        graph.update(snapshot, path)
    before, edited = said(snapshot), box.root / name
    assert old in box.read(name)
    text = Document.of(box.read(name).replace(old, new))
    later = analysis.Snapshot(snapshot.workspace, {edited: text})
    rechecked = graph.update(later, edited)
    changed = {path for path, now in said(later).items() if now != before[path]} - {edited}
    return [{p.relative_to(box.root).as_posix() for p in each} for each in (rechecked, changed)]


@pytest.mark.parametrize(
    ("name", "old", "new", "dependents"),
    [
        (LOG_PATH, "the largest is 3 MB", "the largest is 4 MB", {BRIEF_PATH}),
        (LOG_PATH, "`question` | do exports", "`failure` | brew tea", {BRIEF_PATH}),
        (
            LOG_PATH,
            "`question` | do exports need a header row?",
            "`failure` | smaller pages",
            {BRIEF_PATH, WORKSHEET_PATH},
        ),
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
