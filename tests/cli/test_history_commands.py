import os
import re

import pytest
import yaml

from tests.support import texts
from tests.support.texts import BRIEF, BRIEF_PATH, LOG, LOG_PATH, PREAMBLE

MARK = "<!-- worklog-entry:2026-03-14:772717 -->"
RULE = f"Keep to: exports are streamed in pages of 500 rows (2026-03-14) {MARK}"


@pytest.fixture
def project(box):
    return box.write(texts.PROJECT)


def test_init_creates_what_is_missing_and_only_once(box):
    box.write({"CLAUDE.md": "Be brief."}).ok("log", "init", "--agents")
    assert "no entries yet" in box.read(BRIEF_PATH)
    assert box.read(".worklog/.gitattributes") == "LOG.md merge=union\n"
    assert box.read("CLAUDE.md") == "Be brief.\n\n" + box.read("AGENTS.md").rstrip("\n")
    assert box.json("check") == []
    assert box.ok("log", "init", "--agents") == "Nothing to change.\n"


@pytest.mark.parametrize("log", [LOG, LOG.rstrip("\n")])
def test_add_appends_and_regenerates(project, log):
    project.write({LOG_PATH: log}).ok(
        "log", "add", "Decision", "exports go\nto S3", "-m", "cheap", "-m", "- fast",
        "--supersedes", "streamed pages", "--file", "src/export.py",
    )  # fmt: skip
    assert project.read_unmarked(LOG_PATH) == LOG + (
        "\n#### 2026-03-20 | `decision` | exports go to S3\n\n- cheap\n- fast\n\n"
        "supersedes: 2026-03-14 exports are streamed in pages of 500 rows\n→ src/export.py\n"
    )
    assert "- 2026-03-20 — decision: exports go to S3\n" in project.read(BRIEF_PATH)
    assert "stream" not in project.read(BRIEF_PATH)
    assert project.json("check", ".worklog") == []


@pytest.mark.parametrize(
    "text",
    [
        "```",
        "<!-- x",
        "a#### 2026-03-01 | `gotcha` | b",
        "supersedes: 2026-02-20 zip",
        "x [promoted]",
    ],
)
def test_a_users_text_stays_text(project, text):
    project.ok("log", "add", "gotcha", text, "-m", text)
    assert project.faults() == []
    assert project.json("status")["history"]["entries"] == 5
    assert project.read(BRIEF_PATH).count("\n- ") == 5


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["add", "learning", "x"], "did you mean gotcha"),
        (["add", "gotcha", " "], "needs a headline"),
        (
            ["add", "gotcha", "x", "--supersedes", "exports"],
            "fits 4 entries; add a word or the date:\n  2026-03-14 do exports",
        ),
        (
            ["add", "gotcha", "x", "--supersedes", "2026-02-20 tea"],
            "candidates are:\n  2026-02-20 zip",
        ),
        (["promote", "header row"], "a question is no rule"),
        (["promote", "built in memory"], "superseded by"),
        (["migrate"], "no .worklog/WORKLOG.md"),
    ],
)
def test_refusals(project, arguments, says):
    assert says in project.refused("log", *arguments)


def test_regenerating_keeps_sound_wording_and_reports_what_goes(project):
    comment = "\n<!-- worklog-ignore-file: brief-behind -->\n\n## Recent"
    project.write(
        {BRIEF_PATH: BRIEF.replace("\n## Recent", comment) + "- 2026-03-14 — Tea is free\n"}
    )
    project.append(LOG_PATH, "\n#### `gotcha` | undated\n")
    assert project.cli("brief", "--check").code == 1
    report = project.ok("brief")
    assert project.read(BRIEF_PATH) == BRIEF.replace("\n## Recent", comment)
    assert "Tea is free" in report and "undated" in report
    project.ok("brief", "--check")
    project.ok("brief", "--fresh")
    assert "— zip the exports on the fly: the archive needs its size up front\n" in project.read(
        BRIEF_PATH
    )


def test_caps_and_overflow_lines(box):
    entries = [
        f"\n#### 2026-0{month}-{day:02} | `{kind}` | {kind} {month} {day}\n"
        for kind in ("failure", "decision", "question")
        for month in (1, 3)
        for day in range(1, 10)
    ]
    box.write({LOG_PATH: PREAMBLE + "".join(entries)}).ok("brief")
    sections = [re.split("\n+", each.strip()) for each in box.read(BRIEF_PATH).split("## ")[1:]]
    assert [(lines[0], len(lines) - 1, lines[-1]) for lines in sections] == [
        ("Recent (last 14 days)", 10, "- 2026-03-06 — question: question 3 6"),
        ("Don't retry (dead ends)", 16, '…3 more: grep LOG.md for "| `failure` |"'),
        ("Constraints in force", 11, "…5 more in LOG.md"),
        ("Open questions", 6, "…13 more"),
    ]


class TestPromote:
    @pytest.mark.parametrize(
        ("before", "after"),
        [
            (None, f"## Hard nos\n\n- {RULE}\n"),
            ("# A\r\n", f"# A\r\n\r\n## Hard nos\r\n\r\n- {RULE}\r\n"),
            ("### HARD NO'S\n1. a\n\n## B\n", f"### HARD NO'S\n1. a\n2. {RULE}\n\n## B\n"),
        ],
    )
    def test_to_agents_once(self, project, before, after):
        project.write({"AGENTS.md": before} if before else {}).commit()
        for _ in range(2):
            project.ok("log", "promote", "streamed")
            assert project.read("AGENTS.md") == after
            assert project.read(LOG_PATH) == LOG.replace("500 rows", "500 rows [promoted]")
            assert "stream" not in project.read(BRIEF_PATH)
            assert project.faults() == []

    def test_through_a_link_inside_the_root_only(self, project):
        os.symlink("../outside.md", project.root / "AGENTS.md")
        assert "outside the project" in project.refused("log", "promote", "streamed")
        (project.root / "AGENTS.md").unlink()
        os.symlink("CLAUDE.md", project.write({"CLAUDE.md": "# A\n"}).root / "AGENTS.md")
        project.ok("log", "promote", "streamed", "--rule", "Stream it.")
        assert (project.root / "AGENTS.md").is_symlink()
        assert project.read("CLAUDE.md").endswith(f"- Stream it. (2026-03-14) {MARK}\n")

    @pytest.mark.parametrize(
        "paths", ['\n  - "src/**/*.{py,ts}"', " **/*.py, docs/*", ' ["src/*"]']
    )
    def test_to_the_rules_file_whose_globs_match(self, project, paths):
        rules = f"---\npaths:{paths}\n---\n\n- a\n"
        project.write(
            {".claude/rules/a.md": "---\npaths: web/**\n---\n", ".claude/rules/b.md": rules}
        )
        project.ok("log", "promote", "streamed", "--to", "rules")
        assert project.read(".claude/rules/b.md") == f"{rules}- {RULE}\n"

    def test_to_a_new_rules_file(self, project):
        project.ok("log", "promote", "streamed", "--to", "rules")
        text = project.read(".claude/rules/exports-are-streamed-in-pages-of-500.md")
        assert text == f'---\npaths:\n  - "src/export.py"\n---\n\n- {RULE}\n'

    @pytest.mark.parametrize(
        ("headline", "name"), [("../../up: 'x'", "up-x"), ("日本語", "gotcha-2026-03-20")]
    )
    def test_to_a_skill_whose_name_cannot_leave_its_folder(self, project, headline, name):
        project.ok("log", "add", "gotcha", headline, "-m", "first", "-m", "second")
        project.ok("log", "promote", headline, "--to", "skill")
        _, front, body = project.read(f".claude/skills/{name}/SKILL.md").split("---\n")
        assert yaml.safe_load(front) == {"name": name, "description": headline}
        assert "- first\n- second\n" in body

    def test_a_skill_keeps_the_commands(self, project):
        steps = "- then run:\n\n  ```\n  make release\n  ```\n  1. wait\n"
        project.append(LOG_PATH, f"\n#### 2026-03-15 | `gotcha` | releasing\n\n{steps}")
        project.ok("log", "promote", "releasing", "--to", "skill")
        assert project.read(".claude/skills/releasing/SKILL.md").endswith(steps)


def test_recall_cites_the_failure_with_its_outcome(project):
    best = project.json("log", "recall", "Send a zipped archive")[0]
    assert best.pop("score") > 0
    assert best | {"outcome": ""} == {
        "project": ".", "file": LOG_PATH, "line": 13, "date": "2026-02-20",
        "first_date": "2026-02-20", "type": "failure", "headline": "zip the exports on the fly",
        "state": "live", "outcome": "", "files": [],
    }  # fmt: skip
    assert "failed: the archive needs its size up front" in project.ok("log", "recall", "zip")
    assert project.json("log", "recall", "unrelated tea") == []


def test_migrate(box):
    old = """# Worklog
An introduction.
### 3 Feb 2026

#### 4:05pm | `correction` | use UTC

- not local time
tags: time

#### 9:00am | `learning` | tea is hot

#### 8:00am | `musing` | no such type

---

### 2 Feb 2026

#### 11:00pm | `failure` | zip it
"""
    box.write({".worklog/WORKLOG.md": old, ".worklog/INDEX.md": ""})
    assert box.codes(".worklog/WORKLOG.md") == ["legacy-layout"]
    report = box.ok("log", "migrate")
    assert box.read(LOG_PATH).split("---\n")[1] == (
        "\n#### 2026-02-02 | `failure` | zip it\n\n#### 2026-02-03 | `gotcha` | tea is hot\n"
        "\n#### 2026-02-03 | `decision` | use UTC\n\n- not local time\n"
    )
    assert all(
        each in report
        for each in (
            "became `decision`",
            "Not converted: WORKLOG.md line 12",
            "INDEX.md",
            "stays behind",
        )
    )
    assert (box.faults(), box.read(".worklog/WORKLOG.md")) == ([], old)
    assert "never overwritten" in box.write({LOG_PATH: LOG}).refused("log", "migrate")


def test_migrate_drops_only_an_entrys_own_tags(box):
    body = "- the file has\n  tags: latest, which must be pinned\n\n      tags: [always]\n"
    old = f"### 3 Feb 2026\n\n#### 4:05pm | `gotcha` | pins\n\n{body}tags: docker\n"
    box.write({".worklog/WORKLOG.md": old}).ok("log", "migrate")
    assert box.read(LOG_PATH).endswith(f"| pins\n\n{body}")


def test_a_sign_at_the_start_of_a_bullet_stays(box):
    box.write(texts.PROJECT).ok("log", "add", "gotcha", "tea", "-m", "+ 5 ms", "-m", "- hot")
    assert box.read_unmarked(LOG_PATH).endswith("- \\+ 5 ms\n- hot\n")


def test_a_line_number_is_no_part_of_a_rules_glob(box):
    box.write(texts.PROJECT).ok("log", "add", "gotcha", "tea", "--file", "src/export.py:42")
    box.ok("log", "promote", "tea", "--to", "rules")
    assert '"src/export.py"' in box.read(".claude/rules/tea.md")


def test_a_patch_from_a_subfolder_applies_at_the_root(box, monkeypatch):
    box.write(texts.PROJECT).commit()
    monkeypatch.chdir("src")
    box.write({"patch": box.ok("log", "add", "gotcha", "tea", "--diff")}).git("apply", "patch")
    assert box.read(LOG_PATH).endswith("| tea\n")


@pytest.mark.parametrize("target", ["agents", "rules", "skill"])
def test_demote_takes_a_promotion_back(box, target):
    before = box.write(texts.PROJECT | {"AGENTS.md": "## Hard nos\n\n- One\n"}).snapshot()
    assert "not promoted" in box.refused("log", "demote", "zip")
    box.ok("log", "promote", "zip", "--to", target)
    box.ok("log", "demote", "zip")
    assert box.snapshot() == before


def test_a_reworded_rule_is_known_after_half_an_undo(box):
    box.write(texts.PROJECT).ok("log", "promote", "streamed", "--rule", "Never buffer the rows.")
    box.edit(LOG_PATH, " [promoted]", "")
    assert "Take back the promotion" in box.titles(LOG_PATH, "are streamed")
    assert "has this rule already" in box.ok("log", "promote", "streamed", "--to", "rules")
    box.ok("log", "add", "gotcha", "tea is hot", "--date", "2026-03-14")
    box.ok("log", "promote", "tea")
    assert box.read("AGENTS.md").count("(2026-03-14)") == 2 and not (box.root / ".claude").exists()
