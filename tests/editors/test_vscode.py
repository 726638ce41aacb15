"""Starting VS Code takes ten seconds, so each test here is a short sitting, not a single check."""

import contextlib
import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.editors import vscode
from tests.editors.tools import (
    BRIEF,
    EVERY_COMMAND,
    EXAMPLE_TODAY,
    FINISHED,
    INSERTIONS,
    LOG,
    MISNAMED,
    PENDING,
    PENDING_HEADING,
    REFUND_ENTRY,
    RELAY,
    RELAY_DATE,
    in_windows_style,
    on_a_topic_branch,
    path_without_server,
    program,
    until,
    until_in,
    until_saved,
    with_an_empty_pending_file,
    with_two_records,
)
from tests.support import texts
from tests.support.sandbox import Sandbox, replaced

pytestmark = pytest.mark.xdist_group("editors")

VENV_SERVER = ".venv/bin/worklog-lsp"


@pytest.fixture(scope="module")
def extensions(tmp_path_factory):
    return vscode.install(tmp_path_factory.mktemp("vscode"))


@pytest.fixture(scope="module")
def browser():
    with vscode.chromium() as browser:
        yield browser


@pytest.fixture
def start(extensions, browser, project, tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda name, **options: stack.enter_context(
            vscode.running(browser, extensions, tmp_path / "data", project.root, name, **options)
        )


def plant_server(project, name, input_filter="cat"):
    """Put the real server at this place. Returns the file that gets a copy of all it is sent."""
    heard = project.root.parent / "heard.txt"
    copy, server = shlex.quote(str(heard)), shlex.quote(shutil.which("worklog-lsp"))
    project.write({name: f'#!/bin/sh\ntee -a {copy} | {input_filter} | {server} "$@"\n'})
    (project.root / name).chmod(0o755)
    return heard


def test_a_squiggle_a_hover_an_outside_append_and_a_completion(example, start):
    code = start(LOG)
    until(lambda: code.squiggles("error") == 2)
    until_in("superseded", lambda: code.texts(".view-line"))

    code.go_to(LOG, "2026-09-07 departures")
    assert "poll the harbour feed" in code.hover("the feed has no push channel")
    code.press("Escape")

    code.open(BRIEF)
    until(lambda: code.squiggles("error") == 1)
    example.append(LOG, REFUND_ENTRY)
    until(lambda: code.squiggles("error") == 0 and code.squiggles("warning") > 0)

    code.open(LOG)
    until_in("refunded", lambda: code.texts(".view-line"))
    code.press("Control+End")
    code.page.keyboard.type("\n#### 2026-11-20 | ")
    assert code.suggestions("`", "gotcha") == ["decision", "failure", "gotcha", "question"]


def test_the_slug_fix_close_and_promote_save_the_right_bytes(example, start):
    in_windows_style(example, FINISHED, "AGENTS.md")
    before = {name: example.read(name) for name in [MISNAMED, FINISHED, LOG, "AGENTS.md"]}
    code = start(MISNAMED)
    until(lambda: code.squiggles("warning"))
    until_in("1 open item", lambda: code.texts(".codelens-decoration"))
    code.go_to(MISNAMED, "offline-mode")
    code.act("Change the slug")
    code.save()
    assert example.read(MISNAMED) == replaced(before[MISNAMED], "-mode", "-timetable")

    code.open(FINISHED)
    until(lambda: code.squiggles("info"))
    code.go_to(FINISHED, "active")
    code.act("Close work log")
    code.save()
    closed = replaced(before[FINISHED], "=active", "=closed")
    assert example.read(FINISHED) == replaced(closed, " -->", f" closed={EXAMPLE_TODAY} -->")

    code.open(LOG)
    until(lambda: code.squiggles("error"))
    code.go_to(LOG, RELAY)
    code.act("Promote to AGENTS.md")
    code.wait_for_tab("AGENTS.md")
    rule = f"- Keep to: departures → {RELAY} {RELAY_DATE}\r\n"
    assert until_saved(example, "AGENTS.md", RELAY) == before["AGENTS.md"] + rule
    promoted = replaced(before[LOG], RELAY, f"{RELAY} [promoted]")
    assert until_saved(example, LOG, f"{RELAY} [promoted]") == promoted
    until(code.unsaved, lambda unsaved: not unsaved)


def test_palette_commands_start_a_project_and_leave_its_readme_alone(project, start):
    heard = plant_server(project, VENV_SERVER)
    project.write({"README.md": "# New\n", "AGENTS.md": "# Rules\n"})
    code = start("README.md")
    until_in("not started", code.output)
    assert not heard.exists()

    code.run("Worklog: Start Project History")
    code.pick("Tell coding agents about it")
    until_saved(project, "AGENTS.md", BRIEF)
    until_saved(project, BRIEF, "# Project brief")
    code.wait_for_tab(LOG)

    code.open("README.md")
    code.page.keyboard.type("A private thought ")
    code.open(BRIEF)
    code.page.keyboard.type("Half a thought ")
    brief = project.read(BRIEF)
    code.open(LOG)
    code.run("Worklog: Append LOG Entry")
    code.pick("gotcha")
    code.answer("The headline", "see [the café](https://example.invalid) 🚢")
    for bullet in ("one; two", "three", ""):
        code.answer("Reasons", bullet)
    code.answer("The files", "")
    assert "\n- one; two\n- three\n" in until_saved(project, LOG, "café")
    until_in("example.invalid", code.notices)
    assert code.texts(".notification-list-item-message a") == ""
    until_in("Project brief", lambda: code.texts(".view-line"))
    until(code.unsaved, lambda unsaved: unsaved == {"BRIEF.md", "README.md"})
    assert project.read(BRIEF) == brief

    code.run("Worklog: Search History")
    code.answer("What to look for", "café")
    until_in("one; two; three", lambda: code.texts(".quick-input-list"))
    code.screenshot("search")
    code.press("Escape")

    code.run("Worklog: Restart Server")
    until(lambda: heard.read_text().count('"method":"initialized"') == 2)
    code.run("Worklog: New Work Log")
    code.page.locator(".quick-input-message", has_text="file name").wait_for()
    code.page.keyboard.type("First steps")
    until_in("not a valid slug", lambda: code.texts(".quick-input-message"))
    code.screenshot("prompt")
    code.press("Escape")
    code.run("Worklog: New Work Log")
    until_in("First steps", code.page.locator(".quick-input-box input").input_value)
    for prompt in ("file name", "title", "goal", "When is it done", "Its parts"):
        code.answer(prompt, "first-steps")
    code.answer("Its parts", "")
    code.answer("Which findings", "")
    until_saved(project, "docs/worklogs/first-steps.md", "| 1 | first-steps | not started |")
    code.wait_for_tab("first-steps.md")
    code.run("Worklog: Close Work Log")
    until_in("first-steps has 1 unfinished part", lambda: code.texts(".quick-input-title"))
    code.screenshot("close-anyway")
    code.pick("Close anyway")
    until_saved(project, "docs/worklogs/first-steps.md", "status=closed")

    messages = heard.read_text()
    # The restarted server was given the BRIEF's unsaved text.
    assert "gotcha: see" in messages.rpartition('"method":"initialized"')[2]
    assert "README" not in "".join(
        each for each in messages.split("Content-Length") if "textDocument/" in each
    )
    assert "private thought" not in messages


def test_an_untrusted_workspace_runs_nothing_of_its_own(example, start, monkeypatch):
    plant_server(example, VENV_SERVER)
    heard = plant_server(example, "tools/server")
    named = {"worklog.serverPath": "${workspaceFolder}/tools/server"}
    example.write({".vscode/settings.json": json.dumps(named)})
    # Once the workspace is trusted, its setting must win over this.
    (example.root / VENV_SERVER).write_text("#!/bin/sh\nexit 1\n")
    monkeypatch.setenv("PATH", path_without_server())

    code = start(LOG, is_trusted=False)
    until(lambda: code.squiggles("error"))
    assert "bundled" in until_in("Starting", code.output)
    assert (code.notices(), heard.exists()) == ("", False)

    # The palette does not always list the command behind this button.
    code.page.locator(".statusbar-item", has_text="Restricted Mode").click()
    code.page.locator(".workspace-trust-editor .monaco-button", has_text="Trust").first.click()
    until_in("textDocument/didOpen", lambda: heard.read_text() if heard.exists() else "")


def test_only_our_files_are_sent_with_what_was_typed_while_the_answer_was_pending(project, start):
    # Holds back the editor's question while the file `hold` exists.
    gate = """import os, time
while data := os.read(0, 65536):
    while b"isOurs" in data and os.path.exists({hold!r}):
        time.sleep(0.05)
    os.write(1, data)
"""
    hold = project.root / "hold"
    project.write({"gate.py": gate.format(hold=str(hold)), "hold": ""})
    heard = plant_server(
        project, VENV_SERVER, shlex.join([sys.executable, str(project.root / "gate.py")])
    )
    project.write({"pyproject.toml": '[tool.worklog-lsp]\nworksheets = ["notes"]\n'})
    project.write({"notes/a.md": "# A\n\n## Todos\n\n", "other/b.md": "A private thought\n"})

    code = start("other/b.md")
    code.open("notes/a.md")
    until_in("notes/a.md", lambda: heard.read_text() if heard.exists() else "")
    code.press("Control+End")
    code.page.keyboard.insert_text("- [] early")
    until_in("early", lambda: code.texts(".view-line"))
    assert "textDocument/did" not in heard.read_text()

    hold.unlink()
    until_in("textDocument/didOpen", heard.read_text)
    code.page.keyboard.insert_text(" late")
    messages = until_in("textDocument/didChange", heard.read_text)
    assert re.findall(r"textDocument/(didOpen|didChange)", messages)[:2] == ["didOpen", "didChange"]
    assert "- [] early" in messages
    assert "private thought" not in messages


def test_typing_right_after_each_inserting_action_gives_a_right_line(example, start):
    code = start(MISNAMED)
    until(lambda: code.squiggles("warning"))
    for number, (name, at, title, line) in enumerate(INSERTIONS):
        code.open(name)
        code.go_to(name, at)
        place = code.texts("[id='status.editor.selection']")
        code.act(title)
        until(lambda: code.texts("[id='status.editor.selection']"), place.__ne__)
        if "Promote" in title:
            name = "AGENTS.md"
            code.wait_for_tab(name)
            until_in("selected", lambda: code.texts("[id='status.editor.selection']"))
            code.screenshot("promote")
        # The edit moves the cursor too, a moment before the server's word on where it belongs.
        code.page.wait_for_timeout(700)
        code.page.keyboard.type(f"Typed{number}")
        code.save()
        assert line.replace("Typed", f"Typed{number}") in example.read(name), title


def test_an_outside_append_a_branch_switch_and_quiet_typing(example, start):
    example.ok("check", "--fix", "--unsafe-fixes", "--exit-zero")
    on_a_topic_branch(example)
    code = start(LOG)
    until_in("superseded", lambda: code.texts(".view-line"))
    code.press("Control+End")
    code.page.keyboard.type(f"\n#### {EXAMPLE_TODAY} | ")
    code.press("Escape")
    code.page.keyboard.insert_text("`gotcha` | my own words\nsupers")
    code.press("Control+Space")
    until_in("supersedes:", lambda: code.texts(".suggest-widget.visible"))
    code.press("Enter")
    until_in("topic branch", lambda: code.texts(".suggest-widget.visible"))
    code.screenshot("completion")
    assert code.squiggles("error") == code.squiggles("warning") == 0
    code.press("Escape", "Shift+Home", "Delete")

    changes = {
        "append": lambda: example.append(LOG, REFUND_ENTRY).commit(),
        "switch": lambda: example.git("checkout", "-q", "main"),
    }
    for name, change in changes.items():
        change()
        until(lambda: (code.squiggles("warning"), code.squiggles("error")) == (1, 0))
        code.screenshot(name)
        code.act("Bring in the changes")
        until(lambda: code.squiggles("warning") == code.squiggles("error") == 0)
        shown = code.texts(".view-line")
        assert "my own words" in shown
        assert ("refunded" in shown) == ("topic branch" in shown) == (name == "append")


def test_unsaved_typing_is_protected_after_a_restart_and_a_reload(example, start):
    example.cli("check", "--fix", "--unsafe-fixes")
    example.commit()
    code = start(LOG)
    until_in("BRIEF", lambda: code.texts(".codelens-decoration"))
    code.press("Control+End")
    code.page.keyboard.insert_text(f"\n#### {EXAMPLE_TODAY} | `gotcha` | my own words\n")
    code.press("Control+Home")
    # A lens above line 1 can be left just out of view.
    until_in(
        "3 entries behind",
        lambda: code.press("Control+ArrowUp") or code.texts(".codelens-decoration"),
    )
    example.append(LOG, REFUND_ENTRY).commit()
    for command in ("Worklog: Restart Server", "Developer: Reload Window"):
        code.run(command)
        code.page.wait_for_timeout(3000)
        code.wait_for_tab(LOG)
        code.press("Control+End")
        until(lambda: (code.squiggles("warning"), code.squiggles("error")) == (1, 0))
    code.act("Bring in the changes")
    until(lambda: code.squiggles("warning") == code.squiggles("error") == 0)
    shown = code.texts(".view-line")
    assert "my own words" in shown and "refunded" in shown


def test_redacting_a_selection_and_picking_a_commit_before_closing(example, start):
    example.cli("check", "--fix", "--unsafe-fixes")
    example.ok("new", "map", "--part", "Route")
    example.ok("part", "set", "1", "done", "--slug", "map")
    commit = example.commit("Draw it", day=EXAMPLE_TODAY)
    code = start(LOG)
    until_in("BRIEF", lambda: code.texts(".codelens-decoration"))
    code.go_to(LOG, "headland")
    code.press(*["Shift+ArrowRight"] * len("headland"))
    code.act("Redact the selection", keeps_selection=True)
    code.save()
    assert "behind the [redacted]," in example.read(LOG) and example.faults(LOG) == []

    code.open("docs/worklogs/map.md")
    code.page.locator(".codelens-decoration a", has_text="Close work log").click()
    code.pick(f"{commit} (Draw it)")
    assert f"| {commit} |" in until_saved(example, "docs/worklogs/map.md", "status=closed")


def test_every_palette_command_in_a_monorepo(project, start):
    package = Sandbox(project.root / "packages/api").write(texts.PROJECT)
    project.commit()
    code = start("packages/api/src/export.py")
    until_in("1 decision", lambda: code.texts(".codelens-decoration"))
    for title, _, replies, name, wanted in EVERY_COMMAND:
        code.open("packages/api/src/export.py")
        code.run(f"Worklog: {title}")
        for prompt, text in replies:
            code.pick(text, exact=False) if prompt is None else code.answer(prompt, text)
        if name:
            until_saved(package, name, wanted)
        else:
            until_in(wanted, lambda: code.texts(".quick-input-list") + code.notices())
            code.press("Escape")
        if title.startswith("Append"):
            code.wait_for_tab("export.py")


def test_a_double_click_the_overview_a_files_history_and_a_rename(example, start):
    code = start(FINISHED)
    code.page.locator(".codelens-decoration a", has_text="Close work log").dblclick()
    until_in("Closed:", lambda: code.texts(".codelens-decoration"))
    code.save()
    assert (example.read(FINISHED).count("closed="), code.notices()) == (1, "")

    code.page.locator(".pane-header", has_text=example.root.name).click()
    code.run("Worklog: Show Overview")
    example.append(LOG, "\n#### 2026-11-20 | `question` | do dogs need a ticket?\n")
    code.overview_row("do dogs need").click()
    until_in("do dogs need", lambda: code.texts(".view-line"))
    code.screenshot("overview")

    code.open("src/feed.ts")
    lens = code.page.locator(
        ".codelens-decoration a >> visible=true", has_text="2 dead ends, 1 decision"
    )
    lens.click()
    until_in("900 phones", lambda: code.texts(".quick-input-list"))
    code.screenshot("why")
    code.press("Escape")
    example.write({".vscode/settings.json": '{"worklog.showFileHistory": false}'})
    lens.wait_for(state="detached")

    code.open(MISNAMED)
    code.run("File: Reveal Active File in Explorer View")
    code.rename("offline-timetable.md", "cached-times.md")
    code.page.get_by_role("button", name="OK").click()
    until_in("slug=cached-times ", lambda: code.texts(".view-line"))
    until_saved(example, "docs/worklogs/cached-times.md", "slug=cached-times ")


def test_the_package_alone_gives_a_squiggle_and_its_fix(example, start, monkeypatch):
    monkeypatch.setenv("PATH", path_without_server())
    code = start(MISNAMED)
    until(lambda: code.squiggles("warning"))
    code.go_to(MISNAMED, "offline-mode")
    code.act("Change the slug")
    code.save()
    assert "slug=offline-timetable" in example.read(MISNAMED)
    assert "bundled" in until_in("Starting", code.output)


def test_without_python_one_message_leads_to_the_setting(example, start, monkeypatch, tmp_path):
    (tools := tmp_path / "tools").mkdir()
    for each in Path("/usr/bin").iterdir():
        if not each.name.startswith("py"):
            (tools / each.name).symlink_to(each)
    folder = Path(program("code-server")).parent
    monkeypatch.setenv("PATH", f"{tools}{os.pathsep}{folder}")
    code = start(LOG)
    assert until(code.notices).count("needs Python 3.11") == 1
    code.screenshot("no-python")
    code.page.get_by_role("link", name="Open Setting").click()
    setting = code.page.locator(".setting-item-contents[data-key='worklog.pythonPath'] input")
    setting.fill(sys.executable)
    code.screenshot("setting")
    setting.press("Enter")
    code.page.locator(".squiggly-error").first.wait_for(state="attached")
    until(code.notices, lambda said: "Python" not in said)


def test_a_dead_end_is_underlined_in_a_source_file_and_one_is_recorded(example, start):
    example.write({"tools/load.txt": "first\nsleep(60)\n"}).commit()
    code = start("src/feed.ts")
    until_in("dead end", lambda: code.texts(".codelens-decoration"))
    code.press("Control+End")
    code.page.keyboard.insert_text("setInterval(() => {}, 500);")
    until(lambda: code.squiggles("warning"))
    code.press("Home", "ArrowRight")
    code.hover("Open the entry")
    code.act("Ignore dead-end-returns")
    until(lambda: not code.squiggles("warning"))
    code.open("tools/load.txt")
    code.press("Control+Home", "ArrowDown", "Shift+End")
    code.run("Worklog: Record as a Dead End")
    code.answer("headline", "waiting a minute")
    code.answer("Why", "too slow")
    assert "→ tools/load.txt" in until_saved(example, LOG, "- avoid: `sleep(60)`")
    code.wait_for_tab("load.txt")
    code.press("Control+End")
    code.page.keyboard.insert_text("sleep(60)")
    until(lambda: code.squiggles("warning"))


def test_picking_what_to_import(example, start):
    with_two_records(example)
    code = start("src/feed.ts")
    code.run("Worklog: Import into")
    code.pick("adr", exact=False)
    until_in("Left out: it is a draft", lambda: code.texts(".quick-input-list"))
    code.page.locator(".quick-input-list .monaco-list-row", has_text="Use tabs").click()
    code.page.locator(".quick-input-action", has_text="OK").click()
    assert "Use tabs" not in until_saved(example, LOG, "Use tea")


def test_overwriting_in_a_hurry_loses_nothing(project, start):
    def overwrite(name, mine, theirs):
        code.press("Control+End")
        code.page.keyboard.insert_text(mine)
        until(lambda: Path(name).name in code.unsaved())
        project.append(name, theirs)
        until(lambda: code.squiggles("warning"))
        code.press("Control+s")
        code.page.get_by_role("button", name="Overwrite").last.click()

    sheet, entry = texts.WORKSHEET_PATH, "\n#### 2026-03-20 | `gotcha` | {}\n"
    project.write(texts.PROJECT).commit()
    code = start(LOG)
    until_in("superseded", lambda: code.texts(".view-line"))
    overwrite(LOG, entry.format("my words"), entry.format("the agent's words"))
    until_in("back in the file", code.notices)
    until_in("the agent's words", lambda: code.texts(".view-line"))
    assert "my words" in project.read(LOG) and "the agent's words" in project.read(LOG)

    code.open(sheet)
    until_in("open", lambda: code.texts(".codelens-decoration"))
    overwrite(sheet, "\n- my question\n", "\n- the agent's question\n")
    code.page.get_by_role("button", name="Put back").click()
    until_in("the agent's question", lambda: project.read(sheet))
    assert "my question" in project.read(sheet)


def test_a_pending_entry_is_typed_superseded_and_folded(project, start):
    with_an_empty_pending_file(project)
    code = start(PENDING)
    code.page.keyboard.insert_text(PENDING_HEADING.replace("decision", "decison"))
    code.save()
    until(lambda: code.squiggles("error") == 1)
    code.go_to(PENDING, "decison")
    code.act("Change")
    code.save()
    until(lambda: code.squiggles("error") == 0)
    code.act("Supersede")
    until_in("Replaces", lambda: code.texts(".view-line"))
    until(code.page.locator(".selected-text").count)
    code.page.keyboard.type("all is UTC")
    code.save()
    code.run("Worklog: Fold the Pending")
    until_saved(project, BRIEF, "all is UTC")
    assert "supersedes: 2026-11-19 tides are local" in project.read(LOG)
    until(lambda: not [*(project.root / PENDING).parent.glob("*.md")])


def test_one_box_fast_typing_a_way_back_and_a_review_that_is_settled(project, start):
    package = Sandbox(project.root / "packages/api").write(texts.PROJECT)
    package.append(LOG, "\n#### 2026-11-01 | `failure` | napping\n\n→ src/gone.py\n")
    project.write({"main.py": "x = 1\n"}).commit()
    code = start("main.py")
    code.page.locator(".pane-header", has_text="Worklog").wait_for()

    code.run("Worklog: Add a Decision")
    code.pick("In packages/api")
    code.answer("in one line", "Tabs")
    code.page.locator(".quick-input-left-action-bar .action-label").click()
    until_in("in one line", lambda: code.texts(".quick-input-message"))
    assert "(2)" in code.texts(".quick-input-title")
    code.page.keyboard.type(" win\nthey align\n", delay=30)
    written = until_saved(package, texts.WORKLOG_PATH, "they align")
    assert "Tabs win" in written and "main.py" not in code.unsaved()
    code.wait_for_tab(texts.WORKLOG_PATH)

    code.open("main.py")
    code.run("Worklog: Review the")
    code.pick("napping", exact=False)
    assert "worklog-lsp" not in until_in("Retire", lambda: code.texts(".quick-input-widget"))
    code.pick("Point an Entry", exact=False)
    code.answer("Its files", "export.py")
    code.screenshot("files")
    code.answer("Its files", "")
    until_saved(package, LOG, "supersedes: 2026-11-01 napping")
    assert "→ src/export.py" in package.read(LOG).rpartition("####")[2]


def test_a_wrong_server_path_gets_one_message_and_is_recovered_from(example, start):
    programs = {
        "folder/x": ("", "is a folder"),
        "other": ("#!/bin/sh\necho hello\n", "is not worklog-lsp"),
        "orphan": ("#!/gone/python\n", "is gone"),
        "deaf": ('#!/bin/sh\n[ "$1" = serve ] || echo worklog-lsp 1\n', "ended before"),
        "mute": ("#!/bin/sh\nexec sleep 100\n", "does not answer"),
    }

    def name(path):
        example.write({".vscode/settings.json": json.dumps({"worklog.serverPath": str(path)})})

    for file, (text, _) in programs.items():
        (example.write({file: text}).root / file).chmod(0o755)
    name(example.root / "folder")
    code = start(LOG)
    for file, (_, cause) in programs.items():
        name(example.root / file.removesuffix("/x"))
        until_in(cause, code.notices)
        assert "worklog.serverPath" in until(code.notices, lambda said: "\n" not in said)
    name(shutil.which("worklog-lsp"))
    until(lambda: code.squiggles("error") and not code.notices())
