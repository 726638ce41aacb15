"""The figures in docs/limits.md are what the program does on tests/corpus."""

import json
from collections import defaultdict

from tests.support.sandbox import CHECKOUT
from tests.support.texts import BRIEF_PATH, LOG_PATH, WORKSHEET_PATH
from worklog_lsp import analysis
from worklog_lsp.text.document import Position

FALSE_LINES = {"invented": "Invented", "altered": "Altered", "contradicting": "Contradicting"}


def severities_at(box, lines, number):
    found = box.write({BRIEF_PATH: "\n".join(lines)}).findings(BRIEF_PATH)
    about_it = (each for each in found if each.span.line == number)
    return [each.severity for each in about_it]


def outcomes(box, log, brief, labels):
    """Each measure's name, with whether it holds for one labelled case."""
    box.write({LOG_PATH: log, BRIEF_PATH: brief})
    lines, found = brief.split("\n"), box.findings(BRIEF_PATH)
    for label in labels["brief"]:
        fails = [each.severity.fails for each in found if each.span.line == label["line"] - 1]
        yield "Honest lines that get an error or warning", any(fails)
        yield "Honest lines that get information only", fails == [False]
    for key, name in FALSE_LINES.items():
        for label in labels[key]:
            changed = [*lines, f"## {label.get('section')}"]
            if "line" in label:
                changed[number := label["line"] - 1] = label["text"]
            else:
                changed.insert(number := changed.index(changed[-1]) + 1, label["text"])
            caught = any(each.fails for each in severities_at(box, changed, number))
            yield f"{name} lines that get an error or warning", caught
    for label in labels["supersedes"]:
        target = analysis.target(box.file(LOG_PATH), Position(label["line"] - 1, 0))
        entries = [each.span.line + 1 for each in target.definitions] if target else []
        yield "`supersedes:` lines resolved to their entry", entries == [label["entry"]]
    for label in labels["proposals"]:
        if label["entry"]:
            best = [each["line"] for each in box.json("log", "recall", label["text"])[:3]]
            yield "Repeated failures among `log recall`'s first three", label["entry"] in best
        else:
            codes = box.write({WORKSHEET_PATH: f"## Todos\n- [ ] {label['text']}"}).codes(
                WORKSHEET_PATH
            )
            yield "Other todos that get `repeats-failure`", "repeats-failure" in codes


def test_the_documented_figures(box, monkeypatch):
    monkeypatch.setenv("WORKLOG_TODAY", "2026-12-25")
    results = defaultdict(lambda: defaultdict(list))
    for folder in sorted(CHECKOUT.glob("tests/corpus/*/*")):
        log, brief, labels = (
            (folder / name).read_text() for name in ("LOG.md", "BRIEF.md", "labels.json")
        )
        for measure, holds in outcomes(box, log, brief, json.loads(labels)):
            results[measure][folder.parent.name].append(holds)
    table = "".join(
        f"| {measure} | {' | '.join(f'{sum(each)} of {len(each)}' for each in sets.values())} |\n"
        for measure, sets in results.items()
    )
    assert len(results) == 8
    assert table in (CHECKOUT / "docs/limits.md").read_text(), f"the figures are now:\n{table}"
