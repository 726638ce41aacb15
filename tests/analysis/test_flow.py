"""The invariants in docs/architecture.md."""

import dataclasses
import gc
import weakref
from collections import Counter

import pytest

from tests.support import texts
from tests.support.texts import LOG_PATH
from worklog_lsp import analysis
from worklog_lsp.project import disk
from worklog_lsp.text.document import Span


def test_a_check_reads_each_file_once(box, monkeypatch):
    box.write(texts.PROJECT).commit()
    reads, real = Counter(), disk.read_content
    monkeypatch.setattr(disk, "read_content", lambda path: reads.update([path]) or real(path))
    box.cli("check")
    assert [reads[box.root / name] for name in texts.OURS] == [1] * len(texts.OURS)


def test_a_snapshot_does_not_see_later_changes(box):
    project = box.write(texts.PROJECT).file(LOG_PATH).project
    assert not project.exists(box.root / "AGENTS.md")
    box.write({LOG_PATH: "", "AGENTS.md": ""})
    assert project.content(box.root / LOG_PATH).document.text == texts.LOG
    assert project.content(box.root / "AGENTS.md") is None


def test_one_rules_exception_costs_only_its_own_findings(box):
    file = box.write(texts.PROJECT).edit(LOG_PATH, "`failure`", "`failur`").file(LOG_PATH)
    first, *others = file.kind.rules
    rules = [dataclasses.replace(first, check=lambda _: 1 / 0), *others]
    found = analysis.findings(
        analysis.File(file.source, dataclasses.replace(file.kind, rules=rules))
    )
    assert [each.code for each in found if each.severity.fails] == [
        "rule-failed",
        "entry-type-unknown",
    ]
    assert first.code in found[0].message


def test_two_faults_in_a_selection_get_two_fixes(box):
    log = "### 2026-03-01 | `gotcha` | one\n\n### 2026-03-02 | `gotcha` | two\n"
    file = box.write({LOG_PATH: log}).file(LOG_PATH)
    offers = analysis.offers(file, Span(0, 0, 2, 0), analysis.findings(file))
    fixes = [each for each in offers if each.action.title.startswith("Rewrite the heading")]
    assert len({each.action.title for each in offers}) == len(offers)
    assert [each.findings[0].span.line for each in fixes] == [0, 2]
    assert all(each.id for each in offers)


def test_no_rule_guesses_while_git_is_at_work(box):
    fused = "\n#### 2026-03-20 | `gotcha` | a — b\n\n→ src/export.py\n- more\n"
    box.write(texts.PROJECT).append(LOG_PATH, fused).commit()
    never = analysis.Background(on_answer=lambda: None, later=lambda _: None)
    snapshot = analysis.Snapshot(analysis.open_workspace(never))
    found = analysis.findings(analysis.file_at(snapshot, box.root / LOG_PATH))
    assert "entry-style" not in [each.code for each in found]


@pytest.mark.parametrize("name", texts.OURS)
def test_a_snapshot_is_freed_without_the_garbage_collector(box, name):
    """The collector counts objects, so it would let many copies of a long LOG pile up."""
    box.write(texts.PROJECT).commit()
    gc.disable()
    try:
        snapshot = analysis.open_snapshot()
        analysis.findings(analysis.file_at(snapshot, box.root / name))
        alive = weakref.ref(snapshot)
        del snapshot
        assert alive() is None
    finally:
        gc.enable()
