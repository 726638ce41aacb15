import os

import pytest

from tests.support import texts
from tests.support.cases import Case, case_id, check
from tests.support.texts import DOC, DOC_PATH, PLAN, PLAN_PATH

START, END = "<!-- generated:start -->\n", "<!-- generated:end -->\n"
TABLE = "\n## Files changed\n\n| Path | Role | Status |\n|---|---|---|\n"


@pytest.mark.parametrize(
    ("name", "case"),
    [
        (PLAN_PATH, Case("plan-status-spelling", "completed", "«Done»", "unsafe")),
        (PLAN_PATH, Case(None, "type: feature", "glance: a: b [ 'c")),
        (DOC_PATH, Case("generated-markers", END, "", says="no partner")),
        (DOC_PATH, Case("generated-markers", END, END + END, says="repeated")),
        (DOC_PATH, Case("plan-link-broken", "(plans/add-exports.md)", "(«plans/gone.md»)")),
        (DOC_PATH, Case(None, "(plans/add-exports.md)", "(https://example.invalid/plan)")),
        (DOC_PATH, Case(None, "(plans/add-exports.md)", "(../../outside.md)")),
        (DOC_PATH, Case(None, "(plans/add-exports.md)", "(plans/add-exports.md?plain=1)")),
        (
            DOC_PATH,
            Case(
                "plan-link-broken",
                "- Plan: [add-exports.md](plans/",
                "- Plan: [add-exports.md](old/",
                "unsafe",
            ),
        ),
        (
            DOC_PATH,
            Case(None, "", f"{TABLE}| `a.py` | x | Missing |\n| `src/export.py` | x | Created |\n"),
        ),
        (
            DOC_PATH,
            Case(
                "documented-file-missing",
                "",
                f"{TABLE}| «`a.py`» | a `x|y` | Created |\n",
                "unsafe",
                f"{TABLE}| `a.py` | a `x|y` | Missing (was Created) |\n",
            ),
        ),
    ],
    ids=lambda each: each if isinstance(each, str) else case_id(each),
)
def test_rule(box, name, case):
    check(box, name, case)


def test_a_plan_never_gets_an_error_or_warning(box):
    box.write({PLAN_PATH: "<<<<<<< a\n=======\n>>>>>>> b\n```\n", "docs/plans/b.md": b"\xe9"})
    assert {each["severity"] for each in box.json("check")} == {"information"}


def test_another_tools_markers_are_left_alone(box):
    assert box.write({"docs/api.md": f"{END}{START}```\n"}).json("check") == []


def test_a_link_follows_an_archived_plan(box):
    box.write({"docs/plans/archive/add-exports.md": PLAN, DOC_PATH: DOC})
    box.ok("check", "--fix", "--unsafe-fixes")
    assert box.read(DOC_PATH) == DOC.replace("(plans/", "(plans/archive/")
    assert box.json("check") == []


def test_plans_are_found_where_claude_settings_put_them(box):
    box.write({".claude/settings.json": '{"plansDirectory": "./notes"}', "notes/a.md": PLAN})
    assert box.codes("notes/a.md") == ["plan-ready-to-document"]
    box.act("notes/a.md", "status", "Document this plan")
    assert "[a.md](../notes/a.md)" in box.read("docs/a.md")
    assert box.codes("notes/a.md") == []


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("completed", "in-progress", 'not completed (it says "status: in-progress")'),
        ("modified: 2026-01-30", "modified: 2026-02-19", "eligible on 2026-03-21"),
        ("created: 2026-01-05\nmodified: 2026-01-30\n", "", "no known age"),
    ],
)
def test_the_gates(box, old, new, says):
    assert says in box.write({PLAN_PATH: PLAN.replace(old, new)}).refused("plan", "document")


def test_an_existing_doc_without_markers_is_overwritten_only_on_request(box):
    box.write({PLAN_PATH: PLAN, DOC_PATH: "Mine.\n"})
    assert "--overwrite" in box.refused("plan", "document")
    assert "no name" in box.refused("plan", "document", "--slug", "../up")
    box.ok("plan", "document", "--overwrite")
    assert box.read(DOC_PATH).startswith("# Add exports\n\n> Let a customer download every row.\n")


@pytest.mark.parametrize("link", ["plans/a(v2).md", r"plans/a\(v2\).md"])
def test_a_link_may_have_brackets(box, link):
    box.write({"docs/plans/a(v2).md": PLAN, DOC_PATH: DOC.replace("plans/add-exports.md", link)})
    assert box.json("check") == []


@pytest.mark.parametrize(
    "sentence",
    ["**Fix it. Keep the API.**", "Read [sec. 2](https://example.invalid).", "Use U.S. dates."],
)
def test_a_steps_first_sentence_is_whole(box, sentence):
    box.write({PLAN_PATH: f"{PLAN}3. {sentence} Then more.\n"}).ok("plan", "document")
    assert f"\n- {sentence}\n" in box.read(DOC_PATH)


def test_a_steps_links_are_kept_and_its_commands_are_not(box):
    step = "3. See [the spec][r], and run:\n\n   ```sh\n   make flag\n   ```\n\n   Then wait.\n"
    box.write({PLAN_PATH: f"{PLAN}{step}\n[r]: spec.md\n[unused]: x\n"}).ok("plan", "document")
    assert "\n[r]: plans/spec.md\n\n<!-- generated:" in box.read(DOC_PATH)
    assert "make flag" not in box.read(DOC_PATH)


def test_the_items_within_a_step_stay_apart(box):
    step = "3. Remove the flags\n   - keep verbose\n   - drop quiet\n   - Why: noise\n"
    box.write({PLAN_PATH: PLAN + step}).ok("plan", "document")
    assert "- Remove the flags; keep verbose; drop quiet. _Why:_ noise\n" in box.read(DOC_PATH)


def test_nothing_outside_the_root_is_read(box):
    (box.root.parent / "SKILL.md").write_text("---\ndescription: private\n---\n")
    tokens = (
        "`../SKILL.md`, `out/SKILL.md`, `/export`, `~/x.md`, `src/*.py`, `origin/main`, `a b/c.py`"
    )
    box.write({PLAN_PATH: f"{PLAN}3. See {tokens}.\n", "src/export.py": "", "src/app.py": ""})
    os.symlink("..", box.root / "out")
    box.ok("plan", "document")
    rows = [line.split("`")[1] for line in box.read(DOC_PATH).split("\n") if line.startswith("| `")]
    assert rows == ["src/export.py", "src/app.py"]
    assert "private" not in box.read(DOC_PATH)
    assert "outside" in box.refused("plan", "document", "../SKILL.md")


class TestInARepository:
    @pytest.fixture(autouse=True)
    def history(self, box):
        names = ("src/app.py", "src/old.py", "src/legacy.py", "src/untouched.py")
        box.write({name: f"# {name}\n" * 9 for name in names}).commit("Start", day="2025-12-01")
        steps = "3. Trim `src/old.py` and `legacy.py` for 1.2.0. Verify: `src/untouched.py` runs.\n"
        box.write({PLAN_PATH: PLAN + steps}).commit("Plan it", day="2026-01-05")
        box.write(
            {"src/export.py": "def export_rows(): ...\n", "CHANGELOG.md": "## 1.2.0 - 2026-01-30\n"}
        )
        box.append("src/old.py", "#\n").append("src/legacy.py", "#\n").commit(
            "Add", day="2026-01-06"
        )
        for day in range(7, 29):
            box.append("src/app.py", "#\n").commit(
                f"Wire a | b, step {day}", day=f"2026-01-{day:02}"
            )
        box.append(PLAN_PATH, "\n").commit("Complete the plan", day="2026-01-30")
        box.git("mv", "src/old.py", "src/new name.py")
        box.git("rm", "-q", "src/legacy.py")
        box.commit("Tidy up", day="2026-02-10")
        self.report = box.ok("plan", "document", PLAN_PATH)

    def test_the_doc_is_right(self, box):
        doc = box.read(DOC_PATH)
        assert (
            "**Status:** Shipped 2026-01-30 **Plan:** [add-exports.md](plans/add-exports.md)\n"
            in doc
        )
        assert (
            "| `src/export.py` | Source | Created |\n"
            "| `src/app.py` | Source | Modified |\n"
            "| `src/new name.py` | Source (planned as `src/old.py`) | Relocated |\n"
            "| `src/legacy.py` | Source | Missing |\n\n"
        ) in doc
        commits = [
            line[12:]
            for line in doc.split("## Commits that touched")[1].split("\n")
            if line.startswith("| `")
        ]
        assert commits[:2] == [
            "| 2026-01-30 | Complete the plan |",
            "| 2026-01-28 | Wire a \\| b, step 28 |",
        ]
        assert len(commits) == 20
        assert "_Showing 20 of 25 commits — run `git log` for the full history._" in doc
        assert "[CHANGELOG v1.2.0](../CHANGELOG.md#120---2026-01-30)" in doc
        assert "_Why:_ one place for the format." in doc
        assert "Files indexed: 4 (3 found, 1 missing)" in self.report
        assert box.json("check") == []

    def test_a_refresh_keeps_every_byte_outside_the_markers(self, box):
        generated = box.read(DOC_PATH).split(START)[1].split(END)[0]
        mine = f"\ufeff# Mine  \n{START}{{}}{END}\nAlso mine".replace("\n", "\r\n")
        box.write({DOC_PATH: mine.format("stale\r\n")}).ok("plan", "document")
        assert box.read(DOC_PATH) == mine.format(generated.replace("\n", "\r\n"))

    def test_a_later_move_is_found_and_corrected(self, box):
        box.git("mv", "src/app.py", "src/main.py")
        box.commit()
        assert box.codes(DOC_PATH) == ["documented-file-missing"]
        box.ok("check", "--fix")
        assert "| `src/main.py` | Source | Relocated (was Modified as `src/app.py`) |" in box.read(
            DOC_PATH
        )
        assert box.codes(DOC_PATH) == []


def test_status_shows_all_four_formats(box):
    box.write({name: text for name, text in texts.PROJECT.items() if name != DOC_PATH})
    box.ok("log", "add", "gotcha", "tea is hot", "--no-brief")
    screen = box.ok("status")
    for line in (
        f"exports: 1 of 3 parts done, 1 open item  {texts.WORKLOG_PATH}",
        "#2 Rows are cut off",
        "BRIEF: 1 entry behind",
        "do exports need a header row?",
        f"  {texts.WORKSHEET_PATH}:1",
        "1 open todo",
        PLAN_PATH,
    ):
        assert line in screen
    assert box.json("status")["history"]["brief_behind"] == 1


def test_a_partial_path_means_the_file_that_the_plan_lists_or_its_commits_changed(box):
    box.write({"README.md": "old"}).commit(day="2025-12-01")
    more = (
        "3. Fill `kit/` with `README.md`, and edit `lib/b.py`.\n\n## Files\n\n- `x/lib/b.py` "
        "(new)\n"
    )
    box.write({PLAN_PATH: PLAN + more, "README.md": "new", "kit/README.md": "kit"})
    box.write({"x/lib/b.py": ""})
    box.commit(day="2026-01-06")
    box.ok("plan", "document")
    rows = [line.split("`")[1] for line in box.read(DOC_PATH).split("\n") if line.startswith("| `")]
    assert rows[0] == "x/lib/b.py" and "kit/README.md" in rows and "lib/b.py" not in rows


def test_the_users_own_plans_folder_counts_in_any_project(box):
    box.write({"../home/.claude/settings.json": '{"plansDirectory": "ideas"}', "ideas/a.md": PLAN})
    assert box.write({texts.LOG_PATH: texts.LOG}).codes("ideas/a.md") == ["plan-ready-to-document"]


TODO = (
    "# Relay\n\n## Progress Tracking\n\nTick as you go.\n\n## Design\n\nIt polls once.\n\n"
    "## Tasks\n\n### Task 1: Poll the feed\n\n- [ ] edit `src/a.py` and `src/b.py`\n"
)


@pytest.mark.parametrize("sign", ["status", "boxes", "folder"])
def test_the_doc_ends_at_the_commit_that_completed_the_plan(box, sign):
    box.write({"src/a.py": "", "src/b.py": ""}).commit(day="2026-01-02")
    path = "docs/plans/relay.md"
    box.write({path: TODO}).commit(day="2026-01-02")
    if sign == "folder":
        (box.root / path).unlink()
        path = "docs/plans/completed/relay.md"
    texts = {"status": f"---\nstatus: completed\n---\n{TODO}", "boxes": TODO.replace("[ ]", "[x]")}
    box.write({path: texts.get(sign, TODO), "src/a.py": "1"})
    assert "no known age" in box.refused("plan", "document", path)
    shipped = box.commit("Ship", day="2026-01-09")
    box.write({"src/b.py": "1"}).commit("Later that day", day="2026-01-09")
    box.append(path, "\nSee the wiki.\n").commit("Tidy", day="2026-03-15")
    assert box.codes(path) == (["plan-ready-to-document"] if sign == "status" else [])
    box.ok("plan", "document", path)
    doc = box.read("docs/relay.md")
    assert "Shipped 2026-01-09" in doc and f"| --- |\n| `{shipped}` | 2026-01-09 | Ship |" in doc
    assert "| `src/a.py` | Source | Modified |\n\nThe plan also refers to `src/b.py`." in doc
    assert "\n- Poll the feed\n" in doc and "It polls once." in doc
    assert "Tick as" not in doc and "edit `" not in doc


def test_moving_the_plans_folder_completes_nothing(box):
    box.write({"plans/relay.md": TODO.replace("[ ]", "[x]"), "docs/a.md": ""})
    box.commit(day="2026-01-02")
    box.git("mv", "plans", "docs/plans")
    box.commit(day="2026-03-15")
    assert "Shipped date: 2026-01-02" in box.ok("plan", "document")


def test_with_no_commit_no_file_is_called_modified(box):
    box.write({PLAN_PATH: f"{PLAN}\n## Files to modify\n\n- `a.py`\n", "a.py": ""})
    box.ok("plan", "document")
    assert "| `a.py` | Source | Present |" in box.read(DOC_PATH)


@pytest.mark.parametrize(
    ("old", "new", "title"),
    [
        ("Plan: Add", "Plan — Add", "Add exports"),
        ("# Plan: Add exports", "## Implementation Plan: Add exports", "Add exports"),
        ("type: feature", "title: Row exports", "Row exports"),
        ("# Plan: Add exports", "# Context", "add-exports"),
        ("Plan: Add exports", "Plan mode", "Plan mode"),
    ],
)
def test_the_title(box, old, new, title):
    box.write({PLAN_PATH: PLAN.replace(old, new)}).ok("plan", "document")
    assert box.read(DOC_PATH).startswith(f"# {title}\n")


def test_a_plan_committed_after_its_code_starts_on_the_day_in_its_name(box):
    box.write({"src/a.py": "", "src/b.py": ""}).commit(day="2026-01-02")
    box.write({"src/a.py": "1"}).commit(day="2026-01-08")
    box.write({"docs/plans/completed/20260107-relay.md": TODO}).commit(day="2026-01-09")
    assert "2 in the window 2026-01-07 – 2026-01-09" in box.ok("plan", "document", "20260107-relay")
    assert "| `src/a.py` | Source | Modified |\n\n" in box.read("docs/20260107-relay.md")


def test_a_readme_among_agents_is_no_agent(box):
    box.write({PLAN_PATH: f"{PLAN}3. Edit `agents/README.md`.\n", "agents/README.md": "Hi.\n"})
    box.ok("plan", "document")
    assert "| `agents/README.md` | Documentation |" in box.read(DOC_PATH)
