"""`why`, and reading and writing the history and work logs from a shell."""

import json

import pytest

from tests.support import texts
from tests.support.texts import LOG_PATH, WORKLOG_PATH
from worklog_lsp import analysis

FILE = "src/feed/poller.py"


def entry(day, type_, headline, tail=""):
    return f"\n#### 2026-03-{day:02} | `{type_}` | {headline}\n{tail}\n"


@pytest.fixture
def project(box):
    entries = [
        entry(1, "decision", "old", f"→ {FILE}"),
        entry(2, "decision", "folder [promoted]", "supersedes: 2026-03-01 old\n→ src/feed/"),
        entry(3, "failure", "polling", f"- blocked, 100%\n→ {FILE}"),
        entry(4, "gotcha", "span", f"- see `{FILE}:12`, not `src`"),
        entry(5, "gotcha", "words", f"- {FILE} and poller.py\n→ src/feed2, src/feed/poller.pyc"),
    ]
    files = {LOG_PATH: texts.PREAMBLE + "".join(entries), FILE: "x = 1\n" * 20, "src/map.py": ""}
    box.write(files).commit()
    return box


def why(box, *arguments):
    return [each["headline"] for each in box.json("why", *arguments)]


def test_exactly_the_entries_that_name_a_file_failures_first(project):
    assert why(project, FILE) == ["polling", "span", "folder"]
    assert why(project, "src/map.py") == why(project, "no/such.py") == []
    assert why(project, "src/feed/new.py") == ["folder"]
    assert why(project, "src") == why(project) == ["polling", "words", "span", "folder"]
    (recalled, *_), (row, *_) = project.json("log", "recall", FILE), project.json("why", FILE)
    assert row | {"score": None} == recalled | {"path": FILE}
    assert project.json("log", "recall", "src/map.py") == []


@pytest.mark.parametrize(
    "written", ["./a/é_b.py", "`a\\é_b.py`", "a/e\u0301\\_b.py:3 (the loop)", "x.py, /a/**", "a"]
)
def test_a_path_as_people_write_it(box, written):
    box.write({LOG_PATH: texts.PREAMBLE + entry(1, "gotcha", "it", f"→ {written}")})
    assert why(box, "a/é_b.py") == ["it"]


def test_renames_are_followed_by_why_and_by_the_links(project):
    project.git("mv", FILE, "src/a.py")
    project.commit()
    project.git("mv", "src/a.py", "src/b.py")
    assert why(project, "src/b.py") == ["polling", "span", "folder"]
    assert {link.path.name for link in analysis.links(project.file(LOG_PATH))} == {"b.py"}
    project.write({FILE: "a shim"}).append(LOG_PATH, entry(21, "gotcha", "shim", f"→ {FILE}"))
    project.git("commit", "-qm", "Move")
    assert why(project, "src/b.py") == ["polling", "span", "folder"]


def test_a_renamed_folders_entry_covers_its_new_files(project):
    project.git("mv", "src/feed", "src/live")
    assert why(project, "src/live/new.py") == ["folder"]


@pytest.mark.parametrize(
    "line",
    ["z.py; a.py", "z.py and a.py", "a.py — the parser", "a.py.", "[a.py](../a.py)", "z.py,\na.py"],
)
def test_a_loosely_written_arrow_line_names_its_files(box, line):
    box.write({f"inner/{LOG_PATH}": texts.PREAMBLE + entry(1, "gotcha", "it", f"→ {line}")})
    assert why(box, "inner/a.py") == why(box, ".") == ["it"]


def test_a_branchs_files_get_notices_with_paths_from_the_top(project, monkeypatch):
    project.git("checkout", "-qb", "topic")
    project.append(FILE, "y = 2\n").append(LOG_PATH, entry(9, "musing", "bad")).commit()
    monkeypatch.chdir("src")
    first, *others = project.ok("why", "--base", "main", "--output-format", "github").splitlines()
    assert first.startswith(f"::notice file={FILE},line=1,")
    assert "polling%0Ablocked, 100%25" in first
    assert (len(others), why(project, "--base", "main", "map.py")) == (2, [])
    assert f"file={LOG_PATH}," in project.cli("check", "--output-format", "github").out
    (run,) = json.loads(project.cli("check", "--output-format", "sarif").out)["runs"]
    assert (
        run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == LOG_PATH
    )
    assert all(rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])
    assert "not a revision" in project.refused("why", "--base", "nowhere", code=2)


def test_without_a_history_there_is_nothing_to_say(box):
    assert why(box, "a.py") == []


def test_list_and_show(project):
    def listed(*options):
        return [each["headline"] for each in project.json("log", "list", *options)]

    assert listed("--type", "decision") == ["old", "folder"]
    assert listed("--state", "superseded", "--state", "promoted") == ["old", "folder"]
    assert listed("--since", "3 March 2026", "--until", "2026/03/04") == ["polling", "span"]
    assert "could mean" in project.refused("log", "list", "--since", "03/04/2026", code=2)
    assert project.ok("log", "show", "old").endswith("(superseded on 2026-03-02)\n")
    assert project.json("log", "show", "polling")["text"].endswith(f"100%\n→ {FILE}")


@pytest.mark.parametrize("other", ["", "\n#### 2026-03-14 | `question` | do exports need a row?\n"])
def test_an_entry_with_a_date_that_answers_a_question(box, other):
    box.write(texts.PROJECT).append(LOG_PATH, other)
    box.ok("log", "add", "decision", "no", "--answers", "header row", "--date", "2026-03-16")
    assert box.json("log", "show", "header row")["state"].endswith(" on 2026-03-16")
    assert len(box.json("log", "list", "--type", "question", "--state", "live")) == bool(other)
    assert box.faults() == []
    assert "future" in box.refused("log", "add", "gotcha", "x", "--date", "2026-03-21")
    assert "fits no question" in box.refused("log", "add", "gotcha", "x", "--answers", "zip")


def test_log_add_mentions_a_failure_that_it_repeats(box):
    said = box.write(texts.PROJECT).ok("log", "add", "decision", "zip exports on the fly")
    assert "This was tried on 2026-02-20 and failed" in said


def test_a_limit_a_rule_a_decision_and_a_follow_up(box):
    box.write(texts.PROJECT)
    box.ok("limit", "add", "Slow")
    box.ok("rule", "add", "Be brief.", "--part", "1")
    box.ok("decision", "add", "Gzip", "--reason", "Small")
    box.ok("decision", "follow-up", "2", "Not for Excel")
    text = box.read(WORKLOG_PATH)
    assert "- 2026-03-20 Slow\n" in text
    assert "2. Be brief. (from part 1, 2026-03-20)\n" in text
    assert text.endswith("**Reason:** Small\n\n**Follow-up** 2026-03-20: Not for Excel\n")


def test_a_monorepos_root_guesses_no_project(box):
    entry = "#### 2026-03-01 | `gotcha` | tea is hot\n"
    box.write({f"{name}/.worklog/LOG.md": entry for name in ("api", "web")}).commit()
    assert "api · 2026-03-01" in box.refused("log", "show", "tea")
    assert "run this in it: api and web" in box.refused("log", "add", "gotcha", "milk")
