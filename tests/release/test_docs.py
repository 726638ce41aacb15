"""The manual says what the program does."""

import json
import re
import shutil
import subprocess
import tomllib

import pytest

from tests.generate_docs import PAGES
from tests.support import texts
from tests.support.sandbox import CHECKOUT
from tests.support.tools import posix_only
from worklog_lsp import analysis
from worklog_lsp.project.settings import KEYS

DOCS = CHECKOUT / "docs"
MANUAL = [CHECKOUT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page.read_text("utf-8"))


def commands(page):
    return [each for each in blocks(page, "sh") if each.startswith("worklog-lsp ")]


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    assert (DOCS / name).read_text("utf-8") == PAGES[name](), "run `python -m tests.generate_docs`"


@pytest.mark.parametrize("page", [*filter(commands, MANUAL)], ids=lambda page: page.name)
@posix_only
def test_a_pages_commands_run_in_order_on_the_example(box, monkeypatch, page):
    monkeypatch.setenv("WORKLOG_TODAY", "2026-12-01")
    # `--reverted HEAD` needs a parent.
    box.commit("Start")
    shutil.copytree(DOCS / "example", box.root, dirs_exist_ok=True)
    box.cli("check", "--fix", "--unsafe-fixes")
    box.ok("brief")
    box.commit()
    box.git("update-ref", "refs/remotes/origin/main", "HEAD")
    done = subprocess.run(["bash", "-ec", "".join(commands(page))], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1$|`[^`\n]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)", prose)
    assert [each for each in targets if not (page.parent / each).exists()] == []


def test_the_settings_example_is_valid_and_complete(box):
    (example,) = blocks(DOCS / "settings.md", "toml")
    schema = json.loads((DOCS / "settings.schema.json").read_text("utf-8"))
    pytest.importorskip("jsonschema", exc_type=ImportError).validate(tomllib.loads(example), schema)
    assert {*tomllib.loads(example)} == {*schema["properties"]} == {*KEYS}
    box.write({".worklog-lsp.toml": example}).ok("check")


def placed(code, example):
    """A rule's example, in a file of the sound project."""
    scope = analysis.SCOPES[code][0]
    name = dict(
        zip(
            ("LOG", "BRIEF", "work log", "worksheet", "plan", "generated doc"),
            texts.OURS,
            strict=True,
        )
    ).get(scope, texts.LOG_PATH)
    text = texts.PROJECT[name]
    if code == "legacy-layout":
        return ".worklog/WORKLOG.md", example
    if code == "repeats-failure":
        return texts.WORKSHEET_PATH, texts.WORKSHEET.replace("- [ ] Write the pages", example)
    if example.startswith(("<!-- Work", "Built", "Next", "**Status")):
        return name, re.sub(rf"(?m)^{re.escape(example[:4])}.*", example, text, count=1)
    if example.startswith("|"):
        last_row = "whole work |\n" if code == "part-unknown" else "started | | | |\n"
        return name, text.replace(last_row, f"{last_row}{example}\n")
    if example.startswith(("---", "# A", "## Open it")):
        return name, f"{texts.STATUS_LINE}\n{example}" if scope == "work log" else example
    if code in ("brief-altered", "brief-reworded"):
        return name, f"{text}\n## Constraints in force\n{example}\n"
    return name, f"{text}\n{example}\n"


@pytest.mark.parametrize(
    "code", [c for c, rule in analysis.RULES.items() if not rule.example.startswith("(")]
)
def test_a_rules_example_breaks_that_rule(box, monkeypatch, code):
    monkeypatch.setenv("WORKLOG_TODAY", "2026-12-01")
    name, text = placed(code, analysis.RULES[code].example)
    box.write(texts.PROJECT | {name: text, ".worklog-lsp.toml": f'severity.{code} = "hint"'})
    if code == "plan-ready-to-document":
        (box.root / texts.DOC_PATH).unlink()
    assert code in [each["code"] for each in box.json("check", name)]


@pytest.mark.parametrize(
    "code", [c for c, rule in analysis.RULES.items() if not rule.right.startswith("(")]
)
def test_a_rules_right_form_does_not(box, monkeypatch, code):
    monkeypatch.setenv("WORKLOG_TODAY", "2026-12-01")
    name, text = placed(code, analysis.RULES[code].right)
    if code == "dead-end-unchecked":
        box.commit()
    box.write(texts.PROJECT | {name: text, ".worklog-lsp.toml": f'severity.{code} = "hint"'})
    lines, right = text.split("\n"), analysis.RULES[code].right.split("\n")
    found = [each for each in box.json("check", name) if each["code"] == code]
    assert [each for each in found if lines[each["line"] - 1] in right] == []


def test_the_readme_shows_what_why_prints(box):
    shutil.copytree(CHECKOUT / "docs/example", box.root / "docs/example")
    shown = re.search(
        r"\$ worklog-lsp (why .*)\n([^`]*)", (CHECKOUT / "README.md").read_text("utf-8")
    )
    assert box.ok(*shown[1].split()) == shown[2]
