import pytest

from tests.support import texts
from tests.support.cases import Case, case_id, check
from tests.support.texts import BRIEF_PATH, LOG_PATH
from worklog_lsp import analysis

HEADLINE = STREAM = "exports are streamed in pages of 500 rows"
ZIP = "- 2026-02-20 — zip the exports on the fly: the archive needs its size up front\n"
CONSTRAINT = "\n## Constraints in force\n"

CASES = [
    Case(
        "brief-unbacked",
        ZIP,
        ZIP + "- «2026-02-20 — Mailing reports is too slow»\n",
        "manual",
        says="LOG.md:13",
    ),
    Case(
        "brief-unbacked",
        "2026-03-14 — decision",
        "2026-03-13 — decision",
        "unsafe",
        says="another date",
    ),
    Case(
        "brief-unbacked",
        "",
        f"{CONSTRAINT}- 2026-03-14 — built in memory\n",
        "unsafe",
        f"{CONSTRAINT}- 2026-02-02 — built in memory\n",
    ),
    Case(
        "brief-altered",
        STREAM,
        "exports are streamed in pages of 900 rows",
        "manual",
        HEADLINE,
        "900",
    ),
    Case("brief-altered", "500 rows", "-500 rows", "manual", says="-500"),
    Case("brief-reworded", STREAM, "exports are not streamed in pages", "manual", says="500 rows"),
    Case("brief-reworded", STREAM, "exports are Parquet, in pages of 500 rows", "manual"),
    Case("brief-reworded", STREAM, "exports are streamed by `pg_dump`", "manual", says="500 rows"),
    Case(
        "brief-not-live",
        "",
        f"{CONSTRAINT}- 2026-02-02 — exports are built in memory\n",
        "unsafe",
        says="superseded by",
    ),
    Case("brief-undated", "2026-02-20 — zip", "zip", "unsafe"),
    Case("brief-undated", ZIP, ZIP + "\n«We are moving to the cloud.»\n", "manual", ZIP + "\n"),
    Case("brief-wrong-section", "", f"- 2026-03-14 — {HEADLINE}\n", "unsafe", says="Constraints"),
    Case("brief-wrong-section", "decision: exports", "gotcha: exports", "unsafe"),
    Case(
        "brief-wrong-section",
        "500 rows\n",
        "500 rows\n- 2026-02-20 — failure: zip the exports on the fly\n",
        "unsafe",
        says="14 days",
    ),
    Case("brief-header", "through 2026-03-14", "through «2026-03-15»", "unsafe"),
    Case("brief-header", " through 2026-03-14", "", "unsafe"),
    Case("brief-layout", "", "\n## «Roadmap»\n", "unsafe"),
    Case("brief-layout", "", CONSTRAINT, "unsafe", says="empty"),
    Case(
        "brief-layout",
        "",
        "- 2026-03-14 — do exports need a header row?\n" * 5,
        "unsafe",
        says="6 lines",
    ),
    Case("date-invalid", "2026-02-20", "«2026/02/20»", "safe"),
    Case(
        "brief-undated", ZIP, ZIP + "\n«…3 more and all of them are mailed»\n", "manual", ZIP + "\n"
    ),
    Case(None, "through 2026", "through\n2026"),
    Case("brief-reworded", "up front", "up front ([entry](LOG.md#L13))", "manual", "up front"),
    Case(None, "— do exports", "— Do exports"),
    Case(None, "2026-02-20 — ", "**2026-02-20** - "),
    Case(None, "## Don't retry (dead ends)\n\n-", "### DON’T RETRY\n\n*"),
    Case(None, "fly: the archive", "fly:\n  the archive"),
    Case(None, ZIP, ZIP + "…3 more: grep LOG.md\n\n<!-- a comment -->\n"),
    Case(None, "On merge conflict: take either side, then regenerate from LOG.\n", ""),
]


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_rule(box, case):
    # A line that cites another entry than it should also makes the BRIEF differ from the LOG.
    check(box, BRIEF_PATH, case, but=["brief-behind"] if case.code else [])


def severities(box):
    return [(each.code, each.severity.label) for each in box.findings(BRIEF_PATH)]


def test_a_brief_that_merely_lags_gets_information_only(box):
    box.write(texts.PROJECT)
    box.ok(
        "log",
        "add",
        "decision",
        "exports have a header",
        "--supersedes",
        "header row",
        "--no-brief",
    )
    lagging = ("brief-not-live", "information")
    assert severities(box) == [("brief-behind", "information"), lagging, lagging]
    box.edit(BRIEF_PATH, "through 2026-03-14", "through 2026-03-20")
    box.edit(BRIEF_PATH, "days)\n\n", "days)\n\n- 2026-03-20 — decision: exports have a header\n")
    assert (
        severities(box) == [("brief-behind", "information")] + [("brief-not-live", "warning")] * 2
    )


@pytest.mark.parametrize(
    ("bullet", "answers"),
    [
        ("answers the question of 2026-03-14", True),
        ("beantwortet die Frage vom 2026-03-14", True),
        ("2026-03-14 の質問に回答", True),
        ("does not answer the question of 2026-03-14", False),
        ("see the question of 2026-03-14", False),
        ("closes ticket 5; see the question of 2026-03-14", False),
        ("the question of 2026-03-14, now answered", True),
        ("the proxy closes idle sockets, see the question of 2026-03-14", False),
        ("closed PR 12, which raised the question of 2026-03-14", False),
        ("answers the question of 2026-03-14: no, not needed", True),
        ("this settles our open 2026-03-14 question", True),
        ("Frage vom 14. März 2026 ist damit beantwortet", True),
        ("still no answer to the 2026-03-14 question", False),
        ("support will answer the 2026-03-14 question", False),
        ("the 2026-03-14 question must be answered", False),
        ("2026-03-14 の質問は未回答", False),
    ],
)
def test_a_bullet_can_answer_a_question(box, bullet, answers):
    box.write(texts.PROJECT).ok("log", "add", "decision", "yes", "-m", bullet)
    assert ("header row" not in box.read(BRIEF_PATH)) == answers


def test_an_entry_appended_on_the_headers_own_date_counts_as_lag(box):
    box.write(texts.PROJECT).append(LOG_PATH, "\n#### 2026-03-14 | `gotcha` | tea is hot\n")
    assert box.codes(BRIEF_PATH) == ["brief-behind"]


@pytest.mark.parametrize(
    ("old", "new"),
    [("this file.", "this file. Seed it first."), (ZIP, ZIP + "```\nSeed it first.\n```\n")],
)
def test_text_that_is_no_claim_never_goes_unreported(box, old, new):
    box.write(texts.PROJECT).edit(BRIEF_PATH, old, new).append(BRIEF_PATH, CONSTRAINT)
    assert [each.fix for each in box.findings(BRIEF_PATH)] == ["manual"]
    assert 'Removed "Seed it first."' in box.ok("brief")


def test_an_omitted_failure_is_named(box):
    box.write(texts.PROJECT).edit(BRIEF_PATH, f"## Don't retry (dead ends)\n\n{ZIP}", "")
    _behind, finding = box.findings(BRIEF_PATH)
    assert (finding.code, "zip the exports" in finding.message) == ("brief-omits-failure", True)


def test_a_loose_paraphrase_is_not_an_error(box):
    box.write(texts.PROJECT)
    box.edit(
        BRIEF_PATH,
        ZIP,
        "- 2026-02-20 — Compressing exports while sending: archive length must be known\n",
    )
    assert severities(box) == [("brief-unbacked", "information")]


def test_strict_brief_allows_only_words_of_the_headline(box):
    box.write(texts.PROJECT | {".worklog-lsp.toml": "strict-brief = true\n"})
    box.edit(BRIEF_PATH, STREAM, "exports stream in pages, since one customer has 2.4M rows")
    assert box.faults() == ["brief-unbacked"]
    box.ok("brief")
    assert box.faults() == []
    assert "- 2026-02-20 — zip the exports on the fly\n" in box.read(BRIEF_PATH)
    assert box.edit(BRIEF_PATH, " of 500 rows", "").faults() == ["brief-reworded"]


def test_a_brief_without_a_log_has_one_finding(box):
    assert box.write({BRIEF_PATH: texts.BRIEF}).codes(BRIEF_PATH) == ["brief-unbacked"]


def test_a_conflict_is_the_only_finding_and_regenerating_settles_it(box):
    box.write(texts.PROJECT).edit(BRIEF_PATH, ZIP, f"<<<<<<< a\n{ZIP}=======\n{ZIP}>>>>>>> b\n")
    assert box.codes(BRIEF_PATH) == ["conflict-marker"]
    box.ok("check", "--fix", "--unsafe-fixes")
    assert box.read(BRIEF_PATH) == texts.BRIEF


def test_regenerating_keeps_no_wording_and_prints_what_goes(box):
    box.write(texts.PROJECT).edit(BRIEF_PATH, "500 rows", "500 rows, for now")
    assert "500 rows, for now" in box.ok("brief")
    assert box.read(BRIEF_PATH) == texts.BRIEF


def test_brief_check_goes_by_the_entries_and_the_findings(box):
    box.write(texts.PROJECT).edit(BRIEF_PATH, STREAM, "exports stream in pages")
    assert [box.cli("brief", "--check", *more).code for more in ([], ["--fresh"])] == [0, 1]
    assert (
        box.edit(BRIEF_PATH, "in pages", "in pages of 900 rows").cli("brief", "--check").code == 1
    )
    box.write({BRIEF_PATH: texts.BRIEF}).edit(BRIEF_PATH, ZIP, "")
    assert box.cli("brief", "--check").code == 1


def test_a_formatted_brief_is_left_as_it_is(box):
    formatted = texts.BRIEF.replace("\n- ", "\n* ").replace("fly: ", "fly:\n  ")
    box.write(texts.PROJECT | {BRIEF_PATH: formatted}).ok("brief")
    assert box.read(BRIEF_PATH) == formatted


class TestHandEdits:
    @pytest.fixture(autouse=True)
    def committed(self, box):
        box.write(texts.PROJECT).edit(BRIEF_PATH, STREAM, "exports stream in pages").commit()

    def test_a_changed_line_is_caught_in_any_words(self, box):
        assert box.codes(BRIEF_PATH) == ["brief-reworded"]
        box.edit(BRIEF_PATH, "exports stream", "exports never stream")
        assert severities(box) == [("brief-edited", "warning")]
        assert "faulty" in analysis.lenses(box.file(BRIEF_PATH))[0].title
        assert "**never**" in box.hover(BRIEF_PATH, "never")

    def test_so_is_text_that_is_no_claim(self, box):
        assert box.append(BRIEF_PATH, "\n```\nnever zip\n```\n").faults() == ["brief-edited"]

    def test_formatting_and_regenerating_are_no_hand_edit(self, box):
        assert box.edit(BRIEF_PATH, "stream in", "stream\n  in").faults() == []
        box.ok("brief")
        assert box.codes(BRIEF_PATH) == []

    def test_a_new_wording_may_come_with_a_change_of_the_log(self, box):
        box.append(LOG_PATH, "\n#### 2026-03-14 | `gotcha` | tea is hot\n").commit()
        assert box.edit(BRIEF_PATH, "exports stream", "we stream exports").faults() == []

    def test_a_committed_one_is_caught_against_the_base(self, box):
        box.git("switch", "-qc", "topic")
        box.edit(BRIEF_PATH, "exports stream", "exports never stream").commit()
        assert (box.faults(), box.faults("--base", "main")) == ([], ["brief-edited"])


def test_past_five_reworded_lines_one_finding_counts_them(box):
    box.write(texts.PROJECT)
    for fruit in ("apples", "pears", "plums", "figs", "limes", "dates"):
        box.ok("log", "add", "gotcha", f"{fruit} rot")
    box.write({BRIEF_PATH: box.read(BRIEF_PATH).replace(" rot", " rot fast")})
    (finding,) = box.findings(BRIEF_PATH)
    assert (finding.code, finding.span.line) == ("brief-reworded", 2)
    assert finding.message.startswith("6 lines")


def test_a_brief_that_lists_other_entries_is_behind(box):
    box.write(texts.PROJECT).edit(BRIEF_PATH, f"- 2026-03-14 — decision: {STREAM}\n", "")
    assert box.codes(BRIEF_PATH) == ["brief-behind"]
