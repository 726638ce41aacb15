"""Promises that hold for any document."""

import re
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support import strategies, texts
from tests.support.invariants import exercise
from tests.support.strategies import as_saved, damaged, damaged_files
from tests.support.texts import BRIEF_PATH, LOG_PATH, STATUS_LINE, WORKLOG, WORKLOG_PATH
from worklog_lsp import analysis
from worklog_lsp.analysis import operations
from worklog_lsp.formats.history.model.reader import split_entries
from worklog_lsp.formats.history.operations.merge_log import merge_logs
from worklog_lsp.results import Action, Safety
from worklog_lsp.text import parsing
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.markdown import read_structure

SLUG, DATE = "[a-z0-9]+(-[a-z0-9]+)*", "[0-9]{4}-[0-9]{2}-[0-9]{2}"
FORMS = {
    "active": f"<!-- Work log: status=active slug={SLUG} created={DATE} -->",
    "closed": f"<!-- Work log: status=closed slug={SLUG} created={DATE} closed={DATE} -->",
}
CLOSED_LINE = STATUS_LINE.replace("active", "closed").replace(" -->", " closed=2026-03-19 -->")


@pytest.mark.parametrize("committed", [False, True])
def test_every_range_is_inside_and_every_action_applies(box, committed):
    box.write(texts.PROJECT)
    if committed:
        box.commit()
    workspace = analysis.open_snapshot().workspace

    @given(damaged_files(), st.lists(st.integers(0, 60), max_size=3))
    def check(damaged_file, lines):
        name, text = damaged_file
        snapshot = analysis.Snapshot(workspace, {box.root / name: Document.of(text)})
        for each in {name, BRIEF_PATH if name == LOG_PATH else name}:
            if file := analysis.file_at(snapshot, box.root / each):
                exercise(file, lines)

    check()


def test_the_verdict_on_line_one_is_that_of_the_two_patterns(box):
    pieces = st.sampled_from(
        ["", " ", "-", "a", "A", "0", "_", "٣", "\t", "closed", "=", "\u00a0", "\x0c", ">"]
    )
    splices = st.builds(strategies.Splice, st.integers(0, 1000), st.integers(0, 1), pieces)

    @given(st.sampled_from([STATUS_LINE, CLOSED_LINE]), st.lists(splices, max_size=2), st.data())
    def check(line, splices, data):
        for splice in splices:
            start, end = strategies.ends_of(line, splice)
            line = line[:start] + splice.text + line[end:]
        box.write({WORKLOG_PATH: data.draw(as_saved(WORKLOG.replace(STATUS_LINE, line)))})
        verdict = next(
            (name for name, form in FORMS.items() if re.fullmatch(form, line)), "malformed line 1"
        )
        assert box.json("list")[0]["label"] == verdict
        assert ("status-line-malformed" in box.faults()) == (verdict not in FORMS)

    check()


def words(text):
    """Its letters, but for line 1, conflict markers and headings, which a fix may correct."""
    text = re.sub(
        r"(?m)^\s*<!.*work.?log.*|^<{7}.*|^>{7}.*|^#+ [A-Za-z ]*$", "", text, flags=re.IGNORECASE
    )
    return Counter(re.findall(r"[^\W\d_]", text.casefold()))


def test_safe_fixes_are_idempotent_and_drop_no_word(box):
    @given(damaged_files(LOG_PATH, BRIEF_PATH, WORKLOG_PATH, texts.WORKSHEET_PATH))
    def check(damaged_file):
        name, text = damaged_file
        found = box.write(texts.PROJECT | {name: text}).json("check", name)
        # Correcting a heading's slip takes one letter.
        slips = sum("should read" in each["message"] and each["fix"] == "safe" for each in found)
        box.cli("check", "--fix", name)
        fixed = box.read(name)
        lost = words(text) - Counter(re.findall(r"[^\W\d_]", fixed.casefold()))
        assert lost.total() <= slips
        assert "safe" not in [each["fix"] for each in box.json("check", name)]
        box.cli("check", "--fix", name)
        assert box.read(name) == fixed

    check()


def test_a_manual_fix_is_never_applied_in_bulk(box, monkeypatch):
    built, initialise = [], Action.__init__

    def recording(self, title, safety, build):
        initialise(self, title, safety, lambda: (built.append(safety), build())[1])

    monkeypatch.setattr(Action, "__init__", recording)

    @given(damaged_files())
    @example((WORKLOG_PATH, texts.FINISHED_WORKLOG.replace("number: 3", "number: 1")))
    def check(damaged_file):
        box.write(texts.PROJECT | dict([damaged_file])).cli("check", "--fix", "--unsafe-fixes")

    check()
    assert {*built} == {Safety.SAFE, Safety.UNSAFE}


OPERATIONS = {
    "add_part": ({"name": ...}, []),
    "set_part": ({"number": 2, "status": "dropped", "reason": ...}, ["| 2 | Writer"]),
    "add_item": ({"text": ...}, ["Next item"]),
    "resolve_item": ({"number": 2}, ["| 2 | Rows"]),
    "accept_item": ({"number": 2, "reason": ...}, ["| 2 | Rows"]),
    "add_limit": ({"text": ...}, []),
    "add_rule": ({"text": ...}, []),
    "add_decision": ({"title": ..., "reason": ...}, []),
    "add_follow_up": ({"decision": 1, "text": ...}, []),
    "close": ({"anyway": True}, ["<!-- Work log", "| 2 | Rows"]),
    "update": ({}, []),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_an_operation_leaves_every_other_line_byte_for_byte(box, name):
    arguments, named = OPERATIONS[name]
    (operation,) = (e.function for e in operations.operations() if e.function.__name__ == name)
    pieces = [each for each in strategies.PIECES[:48] if not re.search(r"\d|…", each)]
    endings = st.lists(st.sampled_from(["\n", "\r\n", "  \n", "\t\r\n"]), min_size=60, max_size=60)

    @given(
        endings,
        st.sampled_from(["", "\ufeff"]),
        st.lists(st.sampled_from(pieces), max_size=5).map("".join),
    )
    def check(endings, bom, text):
        first, *rest = WORKLOG.split("\n")[:-1]
        before = [bom + first + endings[0].lstrip(" \t"), *map(str.__add__, rest, endings[1:])]
        box.write({WORKLOG_PATH: "".join(before)})
        given = {key: text if value is ... else value for key, value in arguments.items()}
        change = operation(box.file(WORKLOG_PATH).project, **given)
        for each in change.files:
            box.write({WORKLOG_PATH: each.after.text})
        after = iter(re.findall(r"[^\n]*\n", box.read(WORKLOG_PATH)))
        kept = [line for line in before if not line.removeprefix(bom).startswith(tuple(named))]
        assert all(line in after for line in kept)
        assert box.read(WORKLOG_PATH).startswith(bom + "<!--")
        assert box.faults() == []

    check()


HEADLINES = st.lists(
    st.sampled_from(
        [
            "tea",
            "milk",
            "not",
            "5",
            ":",
            "decision:",
            "a: b",
            "—",
            "`x`",
            "日本",
            "<!-- c -->",
            "…3 more",
            "!",
            "(2026-01-01)",
            "[promoted]",
            "|",
            "#",
        ]
    ),
    max_size=4,
).map(" ".join)
DAYS = st.sampled_from(
    [
        "2026-03-14",
        "2026-03-14",
        "2026-03-01",
        "2026-02-20",
        "2026-02-02",
        "2027-01-01",
        "14.03.2026",
        "",
    ]
)
ENTRIES = st.builds(
    "\n#### {} | `{}` | {}\n{}".format,
    DAYS,
    st.sampled_from(["decision", "failure", "failure", "gotcha", "question", "learning"]),
    HEADLINES,
    st.just("")
    | HEADLINES.map("- {}\n".format)
    | st.builds("supersedes: {} {}\n".format, DAYS, HEADLINES),
)
LOGS = st.lists(ENTRIES, max_size=30).map("".join)


@pytest.mark.parametrize("strict", ["false", "true"])
def test_a_regenerated_brief_has_no_finding_and_is_a_fixed_point(box, strict):
    @given(damaged(texts.LOG) | st.just(texts.PREAMBLE), LOGS, damaged(texts.BRIEF))
    @example(
        "",
        "#### 2026-03-14 | `question` | decision:\n#### 2026-03-14 | `decision` | decision: !\n",
        "",
    )
    @example("", "#### 2026-03-14 | `failure` | <!-- c --> tea\n- tea\n", "")
    def check(log, more, brief):
        box.write(
            {
                LOG_PATH: log + more,
                BRIEF_PATH: brief,
                ".worklog-lsp.toml": f"strict-brief = {strict}",
            }
        )
        box.ok("brief")
        assert [each for each in box.findings(BRIEF_PATH) if each.code != "ignore-unknown"] == []
        regenerated = box.read(BRIEF_PATH)
        box.ok("brief")
        assert box.read(BRIEF_PATH) == regenerated

    check()


@given(
    st.lists(
        st.tuples(st.integers(0, 9), st.sampled_from(["ours", "theirs", "both"])),
        max_size=8,
        unique_by=lambda each: each[0],
    )
)
def test_a_merge_of_appends_holds_every_entry_once(appends):
    def log(*sides):
        entry = "\n#### 2026-03-15 | `gotcha` | fact {}\n\n- same\n\n→ same.py\n".format
        return Document.of(texts.LOG + "".join(entry(n) for n, side in appends if side in sides))

    merged, conflicts = merge_logs(log(), log("ours", "both"), log("theirs", "both"))
    entries = [
        sorted(text for _, _, text in split_entries(each))
        for each in (merged, log("ours", "theirs", "both"))
    ]
    assert (conflicts, entries[0]) == (0, entries[1])


def test_a_document_parsed_in_pieces_has_the_structure_of_the_whole(monkeypatch):
    monkeypatch.setattr(parsing, "_BULLETS_IN_A_PIECE", 1)
    shapes = (
        "- a|* b|  - c|1. d|7. e|f|  g|      h||  |# i|  ## j|---|===|-|> k|```|  ```|- - -|- # l"
    )
    lines = st.lists(st.sampled_from(shapes.split("|")), max_size=12).map("\n".join)

    @settings(max_examples=400)
    @given(lines, lines)
    def check(above, below):
        earlier = Document.of(below)
        read_structure(earlier)
        edited = earlier.apply([Edit(Span.at(0), above)])
        with monkeypatch.context() as patch:
            patch.setattr(parsing, "_cuts", lambda _: [])
            whole = read_structure(Document.of(edited.text))
        assert read_structure(edited) == whole

    check()


def test_reading_only_what_an_edit_touched_gives_what_a_whole_reading_does(box):
    box.write(texts.PROJECT).commit()
    workspace, path = analysis.open_snapshot().workspace, box.root / LOG_PATH

    def seen(document):
        file = analysis.file_at(analysis.Snapshot(workspace, {path: document}), path)
        found = [(each.code, each.span, each.message) for each in analysis.findings(file)]
        return found, analysis.symbols(file)

    within_a_line = st.builds(
        strategies.Splice, st.integers(0, 1000), st.integers(0, 1), st.sampled_from("x1 ")
    )

    @given(
        LOGS,
        st.lists(st.lists(strategies.splices | within_a_line, min_size=1, max_size=3), max_size=6),
    )
    def check(more, bursts):
        document = Document.of(texts.LOG + more)
        seen(document)
        for burst in bursts:
            for splice in burst:
                text = document.text
                start, end = (Document.of(text[:n]).end for n in strategies.ends_of(text, splice))
                document = document.apply([Edit(Span(*start, *end), splice.text)])
            assert seen(document) == seen(Document.of(document.text))
            assert document.size == sum(map(len, document.lines))

    check()
