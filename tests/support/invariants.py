"""What must hold for any text at all. The property tests and the fuzzer share it."""

from worklog_lsp import analysis
from worklog_lsp.results import RefusedError
from worklog_lsp.text.diff import edits_between
from worklog_lsp.text.document import Document, Position, Span


def assert_inside(document, span):
    assert Position(0, 0) <= span.start <= span.end, span
    assert (document.clamp(*span.start), document.clamp(*span.end)) == (span.start, span.end), span


def assert_applies_cleanly(file, action):
    try:
        change = analysis.build(file, action)
    except RefusedError:
        return
    for each in change.files:
        assert Document.of(each.after.text).lines == each.after.lines or "\r" in each.after.text
        if each.before:
            edits = edits_between(each.before, each.after)
            assert each.before.apply(edits).text == each.after.text, action.title
            assert each.after.bom == each.before.bom


def exercise(file, lines):
    """Ask everything that an editor can, on the given lines and on each line with a finding."""
    document, found = file.document, analysis.findings(file)
    assert [each.message for each in found if each.code == "rule-failed"] == []
    symbols = analysis.symbols(file)
    for each in [
        *found,
        *analysis.links(file),
        *symbols,
        *(c for s in symbols for c in s.children),
    ]:
        assert_inside(document, each.span)
    for each in [*analysis.marks(file), *analysis.lenses(file)]:
        assert each.line < len(document.lines)
    for line in {
        *(n % len(document.lines) for n in lines),
        *(each.span.line for each in found[:8]),
    }:
        for column in {0, len(document.lines[line]) // 2, len(document.lines[line])}:
            for completion in analysis.completions(file, Position(line, column)):
                assert_inside(document, completion.span)
                assert completion.span.contains(Position(line, column))
            if target := analysis.target(file, Position(line, column)):
                assert_inside(document, target.span)
                target.describe()
                target.references()
        for offer in analysis.offers(file, Span.at(line), found):
            assert_applies_cleanly(file, offer.action)
