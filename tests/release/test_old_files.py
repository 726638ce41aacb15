"""Files that an earlier release wrote can still be read and changed, with nothing lost."""

import shlex
import sys

import pytest

LOG = ".worklog/LOG.md"
BRIEF = ".worklog/BRIEF.md"
ACTIVE = "docs/worklogs/live-map.md"
CLOSED = "docs/worklogs/offline-timetable.md"
WORKSHEET = ".worksheets/ws-1798278348735-564ab060-fix-sorting.md"
PLAN = "docs/plans/add-departure-relay.md"
DOC = "docs/add-departure-relay.md"
RULES = ".claude/rules/times-past-midnight-are-written-as-24-20.md"
SKILL = ".claude/skills/a-release-needs-the-store-listing/SKILL.md"


def with_old_keys(new, old):
    """`new` without the keys that were added since `old`, because adding a key is allowed."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: with_old_keys(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [*map(with_old_keys, new, old)]
    return new


def lost_lines(before, after):
    return [line for line in before.splitlines() if line not in after.splitlines()]


def codes(box, *arguments):
    return [each["code"] for each in box.json("check", *arguments)]


def test_there_is_no_error_or_warning(old_project):
    assert old_project.faults() == []
    old_project.ok("brief", "--check", "--fresh")


@pytest.mark.parametrize("name", [LOG, BRIEF, ACTIVE, WORKSHEET, PLAN, DOC])
def test_each_file_is_checked_to_its_last_line(old_project, name):
    old_project.append(name, "\n<!-- worklog-ignore: no-such-rule -->\n")
    assert "ignore-unknown" in codes(old_project, name)


def without_nested(data):
    """A query now covers the projects below too."""
    if isinstance(data, dict):
        return {key: without_nested(each) for key, each in data.items()}
    if isinstance(data, list):
        return [without_nested(each) for each in data if "packages/app" not in str(each)]
    return data


def test_the_listing_commands_give_the_same_data(old_project, recorded):
    for command, old in recorded["answers"].items():
        new = without_nested(old_project.json(*command.split()))
        if "recall" in command:
            # The ranking may improve.
            new, old = (sorted(each, key=lambda entry: entry["line"]) for each in (new, old))
        assert with_old_keys(new, old) == old, command


def test_the_active_work_log_can_be_finished(old_project):
    box, before = old_project, old_project.read(ACTIVE)
    box.ok("part", "add", "Add a legend")
    box.ok("item", "add", "The map is slow")
    (work_log,) = [each for each in box.json("list") if each["path"] == ACTIVE]
    assert [each["number"] for each in work_log["parts"]] == [1, 2, 3, 4, 5]
    assert [each["number"] for each in work_log["open_items"]] == [1, 2, 5]
    assert lost_lines(before, box.read(ACTIVE)) == ["Next item number: 5"]
    for number in (1, 2, 5):
        box.ok("item", "resolve", number)
    for number in (1, 2, 4, 5):
        box.ok("part", "set", number, "done")
    box.ok("update")
    assert "It may be" in box.refused("close")
    box.ok("close", "--anyway")
    assert "status=closed" in box.read(ACTIVE).splitlines()[0]
    assert box.read(ACTIVE).endswith(before[before.index("## Accepted limits") :])
    assert box.faults() == []


def test_the_closed_work_log_stays_closed(old_project):
    assert "closed" in old_project.refused("part", "add", "More", "--slug", "offline-timetable")


def test_the_closed_work_log_can_be_reopened(old_project):
    box = old_project.edit(CLOSED, "status=closed", "status=active")
    box.edit(CLOSED, " closed=2026-01-10", "")
    box.ok("item", "add", "The cache is too large", "--slug", "offline-timetable")
    assert "Next item number: 3" in box.read(CLOSED)
    assert box.faults() == []


def test_an_old_entry_can_be_superseded(old_project):
    box, log, brief = old_project, old_project.read(LOG), old_project.read(BRIEF)
    box.ok("log", "add", "decision", "the operator sends JSON", "--supersedes", "by the relay")
    assert box.read(LOG).startswith(log)
    assert lost_lines(brief, box.read(BRIEF)) == [
        "- 2026-03-20 — decision: timetables are parsed by the relay"
    ]
    assert box.faults() == []


@pytest.mark.parametrize(("target", "name"), [("agents", "AGENTS.md"), ("rules", RULES)])
def test_a_new_rule_joins_the_promoted_ones(old_project, target, name):
    box, before = old_project, old_project.read(name)
    box.ok("log", "add", "gotcha", "holidays use Sunday times", "--file", "src/timetable.ts")
    box.ok("log", "promote", "holidays", "--to", target, "--rule", "Look up holidays.")
    assert box.read(name).startswith(before + "- Look up holidays. (2026-03-20) <!-- worklog-entry")
    assert box.faults() == []


def test_a_new_skill_leaves_the_old_one_alone(old_project):
    before = old_project.read(SKILL)
    old_project.ok("log", "promote", "map tiles", "--to", "skill")
    assert old_project.read(SKILL) == before
    assert len([*old_project.root.glob(".claude/skills/*/SKILL.md")]) == 2


def test_starting_the_history_again_changes_nothing(old_project):
    before = old_project.snapshot()
    old_project.ok("log", "init", "--agents")
    assert old_project.snapshot() == before


def test_a_change_to_the_worksheet_is_reported(old_project):
    old_project.edit(WORKSHEET, "- [ ] Sort", "- [x] Sort")
    (change,) = old_project.json("worksheet", "changes", "--since", "HEAD")
    assert change["todos_completed"] == ["Sort by service day"]


def test_the_generated_doc_can_be_refreshed(old_project):
    box = old_project.append(DOC, "\nA note outside the markers.\n")
    box.edit(PLAN, "started to block us", "now blocked us")
    box.ok("plan", "document", PLAN)
    assert "now blocked us" in box.read(DOC)
    assert box.read(DOC).count("## What shipped") == 1
    assert box.read(DOC).endswith("A note outside the markers.\n")


@pytest.mark.parametrize(
    ("name", "comment", "code"),
    [
        (LOG, "worklog-ignore", "entry-file-missing"),
        (WORKSHEET, "worklog-ignore-file", "comment-unanswered"),
    ],
)
def test_an_ignore_comment_still_hides_its_finding(old_project, name, comment, code):
    # `entry-file-missing` is reported only for an entry that is not yet committed.
    old_project.git("update-ref", "-d", "HEAD")
    assert code not in codes(old_project, name)
    old_project.edit(name, f"<!-- {comment}: {code} -->\n", "")
    assert code in codes(old_project, name)


def test_the_settings_still_apply(old_project):
    box = old_project
    assert codes(box, "docs/plans/archive/broken.md") == []
    for name in ("notes/tides.md", "packages/app/tasks/icons.md"):
        box.append(name, "\n<!-- worklog-ignore: no-such-rule -->\n")
        assert "ignore-unknown" in codes(box, name)
    for slug in ("old-import", "import"):
        status = f"<!-- Work log: status=active slug={slug} created=2026-01-02 -->"
        box.write({f"docs/worklogs/{slug}.md": f"{status}\n\n# Import\n"})
    assert "section-missing" in codes(box, "docs/worklogs/import.md")
    assert "section-missing" not in codes(box, "docs/worklogs/old-import.md")
    box.append(LOG, "\n#### 2026-03-20 | `question` | who pays for the relay?\n")
    assert box.faults(BRIEF) == ["brief-behind"]


def test_the_merge_driver_that_was_installed_then_still_merges(old_project, recorded):
    box, driver = old_project, recorded["merge-driver"]
    for key, value in driver["config"].items():
        box.git("config", key, value.replace("{python}", shlex.quote(sys.executable)))
    box.write({".git/info/attributes": driver["attributes"]})
    # Both entries end in the same line. Without the driver, a union merge would keep only one.
    ours, theirs = (
        f"\n#### 2026-03-20 | `gotcha` | {headline}\n\n→ src/feed.ts\n"
        for headline in ("the feed is gzipped", "piers have two names")
    )
    before = box.read(LOG)
    box.git("switch", "-c", "other")
    box.append(LOG, theirs).commit()
    box.git("switch", "main")
    box.append(LOG, ours).commit()
    box.git("merge", "--no-edit", "other")
    assert box.read(LOG) == before + ours + theirs
