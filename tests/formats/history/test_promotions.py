"""A promoted entry and its rule find each other by a recorded link, and never by shared words."""

import subprocess

import pytest

from tests.support.texts import LOG_PATH, PREAMBLE
from tests.support.tools import node_file

CACHE, RELAY = "cache tide tables in memory", "the relay drops idle connections"
PIN = "the admin pin is plum-9921-boat"
REWORDED = "- Never ask the relay for the same data twice (2026-03-01)\n"


def log(*headlines):
    return {
        LOG_PATH: PREAMBLE + "".join(f"\n#### 2026-03-01 | `gotcha` | {h}\n" for h in headlines)
    }


def findings(box):
    found = box.json("check", LOG_PATH)
    return [(each["code"], each["severity"]) for each in found if "promoted-rule" in each["code"]]


MISSING, UNREDACTED = ("promoted-rule-missing", "information"), "promoted-rule-unredacted"


def test_an_older_reworded_rule_stays_with_its_entry_when_a_second_is_promoted(box):
    box.write(log(f"{CACHE} [promoted]", RELAY) | {"AGENTS.md": f"## Hard nos\n\n{REWORDED}"})
    assert "not promoted" in box.refused("log", "demote", "idle")
    box.ok("log", "promote", "idle")
    assert RELAY in box.read("AGENTS.md") and findings(box) == []
    box.ok("log", "demote", "idle")
    assert RELAY not in box.read("AGENTS.md") and "Never ask" in box.read("AGENTS.md")
    assert "line 3 of AGENTS.md" in box.ok("log", "demote", "tide")


def test_two_promoted_entries_and_one_older_rule_are_left_to_the_user(box):
    box.write(log(f"{CACHE} [promoted]", f"{RELAY} [promoted]") | {"AGENTS.md": REWORDED})
    assert findings(box) == [MISSING] * 2
    box.act(LOG_PATH, "tide tables", 'Its rule is "Never ask')
    assert findings(box) == [MISSING]
    box.ok("log", "promote", "idle")
    assert findings(box) == [] and RELAY in box.read("AGENTS.md")


def test_older_rules_in_their_generated_words_are_known(box):
    rules = "".join(f"* Remember: {each}\n  (2026-03-01)\n" for each in (CACHE, RELAY))
    box.write(log(f"{CACHE} [promoted]", f"{RELAY} [promoted]") | {"AGENTS.md": rules})
    assert findings(box) == []
    box.ok("log", "demote", "idle")
    assert box.read("AGENTS.md") == f"* Remember: {CACHE}\n  (2026-03-01)\n"


def test_a_rule_is_known_when_it_is_rewritten_rewrapped_and_moved(box):
    box.write(log(CACHE, RELAY))
    for words in ("tide", "idle"):
        box.ok("log", "promote", words)
    box.edit("AGENTS.md", f"Remember: {CACHE} (2026-03-01)", "Ask the relay once")
    wrap = ["--write", "--prose-wrap=always", "--print-width=20"]
    subprocess.run([node_file(".bin/prettier"), *wrap, "AGENTS.md"], check=True)
    (box.root / "AGENTS.md").rename(box.root / "CLAUDE.md")
    assert findings(box) == []
    box.ok("log", "demote", "idle")
    assert box.read("CLAUDE.md").count("worklog-entry") == 1 and findings(box) == []


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("wording", [[], ["--rule", "Never print plum-9921-boat."]])
def test_a_redacted_word_is_reported_in_its_rule_and_can_be_redacted(box, wording, is_committed):
    box.write(log(PIN, RELAY))
    box.ok("log", "promote", "pin", *wording)
    box.ok("log", "promote", "idle")
    box.commit()
    box.edit(LOG_PATH, "plum-9921-boat", "[redacted]")
    if is_committed:
        box.commit()
    assert findings(box) == [(UNREDACTED, "warning")]
    assert "plum" not in box.cli("check", LOG_PATH).out
    box.ok("check", "--fix", "--unsafe-fixes")
    assert "plum" not in box.read("AGENTS.md") and findings(box) == []


@pytest.mark.parametrize("target", ["rules", "skill"])
def test_a_redacted_word_in_the_name_of_the_rules_file(box, target):
    box.write(log(PIN)).ok("log", "promote", "pin", "--to", target)
    box.commit()
    box.edit(LOG_PATH, "plum-9921-boat", "[redacted]").cli("check", "--fix", "--unsafe-fixes")
    assert "Rename it" in box.cli("check").out


def test_a_redacted_bullet_that_a_skill_repeats(box):
    box.write(log(RELAY)).append(LOG_PATH, "\n- log in with hunter2\n")
    box.ok("log", "promote", "idle", "--to", "skill")
    box.edit(LOG_PATH, "hunter2", "[redacted]")
    assert findings(box) == [(UNREDACTED, "warning")]


def test_where_the_old_words_are_unknown_the_user_is_asked_to_look(box):
    box.write(log(PIN)).ok("log", "promote", "pin", "--rule", "Never print the pin.")
    box.edit(LOG_PATH, "plum-9921-boat", "[redacted]")
    assert findings(box) == [(UNREDACTED, "information")]
    box.act(LOG_PATH, "admin pin", "The rule has none")
    assert findings(box) == []
