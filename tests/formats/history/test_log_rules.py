import pytest

from tests.support import texts
from tests.support.cases import Case, case_id, check
from tests.support.texts import LOG_PATH

ZIP = "#### 2026-02-20 | `failure` | zip the exports on the fly"
LINK = "supersedes: 2026-02-02 exports are built in memory"
NEW = "\n#### 2026-03-15 | `decision` | reports are cached\n"
MALFORMED = "entry-heading-malformed"

CASES = [
    Case(MALFORMED, "#### 2026-02-20", "## 2026-02-20", "safe", says="`#### `"),
    Case(MALFORMED, "#### 2026-02-20", "####2026-02-20", "safe"),
    Case(MALFORMED, "#### 2026-02-20", "2026-02-20", "safe"),
    Case(MALFORMED, ZIP, f"**{ZIP[5:]}**", "safe"),
    Case(MALFORMED, ZIP, ZIP.replace("| `", "| ops | `"), "unsafe", f"{ZIP} (ops)", "must follow"),
    Case(MALFORMED, "", "\n#### \n", says="malformed: it has no date"),
    Case("supersedes-malformed", LINK, "supersedes: built in memory (partly)", "manual"),
    Case(None, "", f"{NEW}\n- we went from v1\n  → v2\n- then it worked\n"),
    Case(MALFORMED, "`failure`", "failure", "safe", says="backticks"),
    Case(MALFORMED, "`failure`", "‘failure’", "safe", says="backticks"),
    Case(MALFORMED, "`failure`", "`Failure`", "safe", says="lower case"),
    Case(MALFORMED, "20 | `failure` | zip", "20 — `failure` — zip", "safe"),
    Case(MALFORMED, "2026-02-20 |", "2026-02-20 14:30 |", "unsafe", says="time of day"),
    Case(MALFORMED, "2026-02-20 | ", "", "unsafe", "2026-03-20 | ", says="no date"),
    Case(MALFORMED, "`failure` | ", "", "manual", "`decision` | ", says="no type"),
    Case(MALFORMED, "up front\n\n####", "up front####", "safe", says="middle of a line"),
    Case(MALFORMED, "", "\n#### 2026-03-15 | `gotcha` |\n", says="no headline"),
    Case(MALFORMED, "#### 2026-02-02 | ", "#### ", "unsafe", "#### 2026-03-20 | "),
    Case("entry-type-unknown", "`failure`", "`«failrue»`", "unsafe"),
    Case("entry-type-unknown", "`failure`", "`«learning»`", "unsafe", "`gotcha`"),
    Case("entry-type-unknown", "`failure`", "`«change»`", "unsafe", "`decision`"),
    Case("entry-type-unknown", "`failure`", "`«xyz»`", "manual", "`decision`"),
    Case("date-invalid", "#### 2026-02-02", "#### «2026/2/2»", "safe"),
    Case("date-invalid", "2026-02-20", "«20 Feb 2026»", "safe"),
    Case("date-invalid", "2026-02-20", "«20.02.2026»", "safe"),
    Case("date-invalid", "2026-02-20", "«03/02/2026»", "manual", "2026-02-03", "2026-03-02"),
    Case("date-invalid", "2026-02-20", "«2026-02-30»"),
    Case("date-invalid", "supersedes: 2026-02-02", "supersedes: «2026-2-2»", "safe"),
    Case("date-in-future", "2026-02-20", "«2026-03-22»"),
    Case("entry-duplicate", "", f"\n{ZIP}\n", "unsafe", ""),
    Case("entry-duplicate", "", f"\n{ZIP}\n\n- another reason\n", says="reword"),
    Case("entry-duplicate", ZIP, f"{ZIP} [promoted]\n{ZIP}", "unsafe", f"{ZIP} [promoted]"),
    Case("entry-fused", "", f"{NEW}\n→ a.py\n«- more»\n"),
    Case("entry-fused", "", f"{NEW}\n→ a.py\n«→ b.py»\n"),
    Case("entry-style", "", "\n#### 2026-03-20 | `gotcha` | slow «—» very\n"),
    Case(
        "entry-style", "", "\n#### 2026-03-20 | `gotcha` | slow\n\n«A paragraph»\nof two lines.\n"
    ),
    Case(
        "entry-file-missing", "", "\n#### 2026-03-20 | `gotcha` | slow\n→ src/export.py, «b.py»\n"
    ),
    Case("supersedes-malformed", LINK, "«supersedes: built in memory»", "unsafe", says="no date"),
    Case("supersedes-malformed", LINK, "«supersedes: 2026-02-02»", "manual", says="no headline"),
    Case("supersedes-unknown", LINK, "«supersedes: 2026-02-03 built in memory»", "unsafe"),
    Case("supersedes-unknown", LINK, "«supersedes: 2026-02-02 tea is served»", "manual"),
    Case("supersedes-unknown", LINK, "«supersedes: 2025-01-01 tea is served»"),
    Case(
        "supersedes-ambiguous",
        "",
        f"{NEW}«supersedes: 2026-03-14 exports»\n",
        "manual",
        f"{NEW}supersedes: 2026-03-14 exports are streamed in pages of 500 rows\n",
    ),
    Case(
        "supersedes-not-earlier",
        "",
        f"{NEW}supersedes: 2026-03-15 reports are cached\n",
        says="itself",
    ),
    Case(
        "supersedes-not-earlier", ZIP, f"{ZIP}\n«supersedes: 2026-03-14 header row»", says="later"
    ),
    Case(
        "supersedes-not-earlier",
        "",
        f"{NEW}«supersedes: 2026-03-15 tea»\n\n#### 2026-03-15 | `decision` | tea\n"
        "supersedes: 2026-03-15 reports are cached\n",
        says="circle",
    ),
    Case(
        "supersedes-stale",
        "",
        f"{NEW}«{LINK}»\n",
        "manual",
        f"{NEW}supersedes: 2026-03-14 exports are streamed in pages of 500 rows\n",
    ),
    Case("promoted-rule-stale", "in memory\n", "in memory [promoted]\n"),
    Case("block-unclosed", "up front\n", "up front\n\n«```sh»\nzip -\n"),
    Case("block-unclosed", "up front\n", "up front\n\n«<!-- a note»\n"),
    Case(
        "conflict-marker",
        "",
        f"«<<<<<<< HEAD»{NEW}=======\n#### 2026-03-16 | `gotcha` | b\n>>>>>>> topic\n",
        "safe",
        f"{NEW[1:]}\n#### 2026-03-16 | `gotcha` | b\n",
    ),
    Case(
        "conflict-marker", "", "<<<<<<< a\n- x\n=======\n- y\n>>>>>>> b\n", "unsafe", "- x\n- y\n"
    ),
    Case("conflict-marker", "", "«>>>>>>> topic»\n"),
    Case(
        "ignore-unknown",
        "",
        "<!-- worklog-ignore: «entry-stlye» -->\n",
        "unsafe",
        "<!-- worklog-ignore: entry-style -->\n",
    ),
    Case("limit-exceeded", "", "- " + "x" * 10_000 + "\n"),
    Case(None, "", "\n#### 2026-03-21 | `gotcha` | a → b | c\n"),
    Case(None, "", "#### 2026-01-01 | `gotcha` | out of order, with no blank line\n"),
    Case(
        None,
        "",
        "\n#### 2026-03-15 | `gotcha` | n > 0 in C++\n\n#### 2026-03-15 | `gotcha` | n < 0 in C#\n",
    ),
    Case(None, "", f"{NEW}\n- follows up on {ZIP}\n- the lock file\n  supersedes: the old one\n"),
    Case(MALFORMED, "up front\n\n####", "up front ####", "unsafe", "up front \n\n####"),
    Case(MALFORMED, ZIP, ZIP.replace("20 |", "20 (draft) |"), "unsafe", f"{ZIP} (draft)"),
    Case(None, "", "\n## March\n\n---\n"),
    Case(
        None, "", f"{NEW}\n```\n### 2026-03-15 | x | an example\n<<<<<<< HEAD\nsupersedes:\n```\n"
    ),
    Case(None, "", f"{NEW}\n- write `#### 2026-03-15 | x` there\n- supersedes the old way\n"),
    Case(None, "", "\n#### 2026-03-20 | `gotcha` | gone\n→ old.py (removed), src/*.py\n"),
    Case(None, ZIP, ZIP.replace(" | ", "\u00a0|  ") + "  "),
    Case(None, LINK, "Supersedes:  2026-02-02 — `Exports` are built, in memory. [promoted]"),
    Case(None, LINK, "  supersedes: 2026-02-02 | `decision` | exports are built in memory"),
    Case(None, f"{LINK}\n→", f"{LINK} →"),
    Case(None, LINK, "- supersedes: 2026-02-02 building the export"),
    Case(None, "\n" + LINK, f"{LINK}\nsupersedes: 2026-02-20 zip"),
]


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_rule(box, case):
    check(box, LOG_PATH, case)


def candidates(box):
    return [each["line"] for each in box.json("check") if each["code"] == "promotion-candidate"]


def test_only_settled_live_facts_are_promotion_candidates(box, monkeypatch):
    box.write(texts.PROJECT)
    monkeypatch.setenv("WORKLOG_TODAY", "2026-04-12")
    assert candidates(box) == []
    monkeypatch.setenv("WORKLOG_TODAY", "2026-04-13")
    assert candidates(box) == [17]


def test_a_restated_entry_is_a_candidate_at_once(box):
    box.write(texts.PROJECT)
    box.append(LOG_PATH, "\n#### 2026-03-18 | `gotcha` | every export streams 500 rows a page\n")
    assert candidates(box) == [17]


def test_at_most_ten_candidates_are_shown(box):
    entries = (f"\n#### 2026-01-{day:02} | `gotcha` | fact {day}\n" for day in range(1, 13))
    box.write({LOG_PATH: texts.PREAMBLE + "".join(entries)})
    assert candidates(box) == list(range(11, 31, 2))


def test_time_alone_raises_no_error_or_warning(box, monkeypatch):
    box.write(texts.PROJECT).commit()
    monkeypatch.setenv("WORKLOG_TODAY", "2036-01-01")
    assert box.faults() == []


def test_the_merge_attribute_is_asked_for_only_in_a_repository(box):
    box.write({LOG_PATH: texts.LOG, "src/export.py": ""})
    assert box.codes(LOG_PATH) == []
    box.commit()
    assert box.codes(LOG_PATH) == ["merge-attribute-missing"]
    box.ok("check", "--fix")
    assert box.read(".worklog/.gitattributes") == "LOG.md merge=union\n"
    assert box.codes(LOG_PATH) == []


@pytest.mark.parametrize(
    ("headline", "short", "faults"),
    [
        ("时刻表在每天凌晨自动同步", "时刻表自动同步", []),
        ("расписание загружаем из портового канала", "загрузка расписания из канала", []),
        ("시간표는 매일 새벽에 동기화한다", "시간표 동기화", []),
        ("οι εξαγωγές γράφονται στον δίσκο", "εξαγωγή στον δίσκο", []),
        ("时刻表在每天凌晨自动同步", "票价手动更新", ["supersedes-unknown"]),
        ("расписание загружаем из канала", "цены храним в базе", ["supersedes-unknown"]),
    ],
)
def test_a_shortened_supersedes_in_any_script(box, headline, short, faults):
    old = f"\n#### 2026-03-14 | `decision` | {headline}\n"
    new = f"\n#### 2026-03-15 | `decision` | new\n\nsupersedes: 2026-03-14 {short}\n"
    assert box.write({LOG_PATH: texts.PREAMBLE + old + new}).faults() == faults


@pytest.mark.parametrize(
    ("text", "is_reported"),
    [
        ("- 2026-03-15 gotcha: tea is hot", True),
        ("- **2026-03-15** tea is hot", True),
        ("2026-03-15 gotcha: tea is hot", True),
        ("## 2026-03-15\n\nTea is hot.", True),
        ("### Gotcha: tea is hot", True),
        ("## 2026-03-15\n\n#### 2026-03-15 | `gotcha` | tea is hot", False),
        ("## Decisions\n\n- `decision`: a choice. Kept since 2026-03-15.", False),
        ("```\n- 2026-03-15 gotcha: an example\n```", False),
    ],
)
def test_text_that_is_meant_as_an_entry_and_is_none(box, text, is_reported):
    box.write({LOG_PATH: f"{texts.PREAMBLE}\n{text}\n"})
    assert box.faults() == (["entry-unrecognized"] if is_reported else [])


def test_a_dated_bullet_is_rewritten_as_an_entry(box):
    box.write({LOG_PATH: f"{texts.PREAMBLE}\n- 2026-03-15 gotcha: -1 is hot\n"})
    box.ok("check", "--fix", "--unsafe-fixes")
    assert box.read(LOG_PATH) == f"{texts.PREAMBLE}\n#### 2026-03-15 | `gotcha` | -1 is hot\n"
