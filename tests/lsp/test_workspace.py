"""Commands, unopened files, changes on disk, roots and settings."""

import asyncio
import os
import shutil

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.bench import history
from tests.support import texts
from tests.support.capabilities import BARE
from tests.support.sandbox import CHECKOUT, unmarked
from tests.support.texts import BRIEF_PATH, LOG, LOG_PATH, WORKLOG, WORKLOG_PATH

MISNAMED = WORKLOG.replace("=exports", "=old")
ENTRY = "\n#### 2026-03-15 | `gotcha` | tea is hot\n"


async def test_a_work_log_from_new_to_close(box, launch):
    box.commit("Start")
    editor = await launch()
    await editor.command(
        "worklog.newWorkLog",
        {"slug": "exports", "doneWhen": "It works.", "parts": ["Reader", "Writer"]},
    )
    commits = []
    for needle, title in [
        ("| Reader", "Mark part 1 in progress"),
        ("| Reader", "Add an item found in part 1"),
        ("## Open items", "Add an item"),
        ("| Reader", "Add a rule"),
        ("## Accepted", "Add a limit"),
        ("## Decisions", "Add a decision"),
        ("**Decision", "Add a follow-up"),
        ("| 1 |  | 1", "Resolve item #1"),
        ("| 2 |  | 1", "Accept item #2"),
        ("## Parts", "Add a part"),
        ("| Writer", "Mark part 2 dropped"),
        ("| 3 |", "Mark part 3 dropped"),
        ("| Reader", "Mark part 1 done"),
        ("status", "Close work log"),
    ]:
        await editor.act(WORKLOG_PATH, needle, title)
        editor.save()
        assert box.faults() == [], title
        subject = "exports: part 1" if "done" in title else "Work"
        commits.append(box.write({"code.py": title}).commit(subject))
    assert "status=closed" in box.read(WORKLOG_PATH)
    assert f"| 1 | Reader | done | 2026-03-20 | {commits[-2]} | |" in box.read(WORKLOG_PATH)


async def test_commands_take_arguments_and_refuse_with_the_reason(box, launch):
    editor = await launch()
    await editor.command("worklog.init")
    await editor.command(
        "worklog.appendEntry",
        {"uri": editor.uri(LOG_PATH), "type": "gotcha", "headline": "tea", "bullets": ["hot"]},
    )
    assert unmarked(editor.texts[LOG_PATH]).endswith(
        "---\n\n#### 2026-03-20 | `gotcha` | tea\n\n- hot\n"
    )
    assert "gotcha: tea" in editor.texts[BRIEF_PATH]
    for arguments, says in [
        ({"type": "musing", "headline": "x"}, "is not an entry type"),
        ({"type": "gotcha"}, "`headline` is missing"),
        ({"type": "gotcha", "headline": 1}, "wrong type"),
        ({"kind": "gotcha"}, "Unknown argument `kind`"),
    ]:
        with pytest.raises(JsonRpcException, match=says):
            await editor.command("worklog.appendEntry", arguments)


async def test_a_client_that_resolves_nothing_gets_whole_edits(box, launch):
    editor = await launch(BARE)
    editor.open(WORKLOG_PATH, MISNAMED)
    assert "changes" in (await editor.act(WORKLOG_PATH, "=old", "Change the slug"))["edit"]
    assert editor.texts[WORKLOG_PATH] == WORKLOG


async def test_unopened_files_are_covered_and_cleared(box, launch):
    editor = await launch()
    box.write({WORKLOG_PATH: MISNAMED})
    await editor.sees(WORKLOG_PATH, "slug-mismatch")
    os.rename(WORKLOG_PATH, "docs/worklogs/other.md")
    await editor.sees("docs/worklogs/other.md", "slug-mismatch")
    await editor.sees(WORKLOG_PATH)
    shutil.rmtree("docs")
    await editor.sees("docs/worklogs/other.md")


@pytest.mark.parametrize("log_is_open", [False, True])
async def test_an_outside_append_reaches_the_brief(box, launch, log_is_open):
    box.write(texts.PROJECT)
    editor = await launch()
    for name in [BRIEF_PATH, LOG_PATH][: 1 + log_is_open]:
        editor.open(name)
        await editor.sees(name)
    box.append(LOG_PATH, ENTRY)
    await editor.sees(BRIEF_PATH, "brief-behind")
    await editor.act(BRIEF_PATH, "through", "Regenerate")
    assert "tea is hot" in editor.texts[BRIEF_PATH]


async def test_a_buffer_that_is_older_than_its_file_is_not_edited(box, launch):
    box.write(texts.PROJECT)
    editor = await launch()
    editor.open(LOG_PATH)
    editor.open(WORKLOG_PATH)
    await editor.sees(WORKLOG_PATH)
    box.append(LOG_PATH, ENTRY)
    await editor.act(WORKLOG_PATH, "Write CSV", "Promote to LOG")
    assert editor.texts[LOG_PATH] == LOG
    assert "reload" in editor.client.messages[-1].message


@pytest.mark.parametrize("is_modified", [False, True])
async def test_an_agents_entry_counts_before_the_open_log_is_reloaded(box, launch, is_modified):
    box.write(texts.PROJECT).commit()
    editor = await launch()
    editor.open(LOG_PATH)
    if is_modified:
        editor.type(LOG_PATH, "Oldest first", "The oldest is first")
    await editor.sees(LOG_PATH)
    box.ok("log", "add", "gotcha", "tea is hot")
    box.write({WORKLOG_PATH: WORKLOG.replace("Write CSV", "Write TSV")}).commit()
    # This shows only once the server has heard of that commit.
    box.write({WORKLOG_PATH: WORKLOG})
    await editor.sees(WORKLOG_PATH, "decision-rewritten", at_least=types.DiagnosticSeverity.Warning)
    await editor.act(LOG_PATH, "zip the", "Promote to AGENTS.md")
    assert "reload" in editor.client.messages[-1].message
    await editor.command("worklog.regenerateBrief", {"uri": editor.uri(LOG_PATH)})
    assert [*editor.texts] == [LOG_PATH]
    await editor.sees(LOG_PATH, *["changed-on-disk"] * is_modified)
    await editor.sees(BRIEF_PATH)


async def test_a_hint_follows_the_file_that_it_misses(box, launch):
    entry = "\n#### 2026-03-20 | `gotcha` | tea is hot\n→ tea.py\n"
    box.write({LOG_PATH: texts.PREAMBLE + entry})
    editor, hints = await launch(), {"at_least": types.DiagnosticSeverity.Hint}
    await editor.sees(LOG_PATH, "entry-file-missing", **hints)
    box.write({"tea.py": ""})
    await editor.sees(LOG_PATH, **hints)
    os.remove("tea.py")
    await editor.sees(LOG_PATH, "entry-file-missing", **hints)


async def test_a_commit_shows_without_a_restart(box, launch):
    box.write(texts.PROJECT).commit()
    editor = await launch()
    editor.open(LOG_PATH)
    editor.type(LOG_PATH, "3 MB", "9 MB")
    await editor.sees(LOG_PATH, "entry-edited")
    editor.save()
    box.commit()
    await editor.sees(LOG_PATH)


async def test_several_roots_a_link_and_a_worktree(box, launch):
    box.write(
        {f"a/{WORKLOG_PATH}": MISNAMED, f"b/{WORKLOG_PATH}": MISNAMED, **texts.PROJECT}
    ).commit()
    os.symlink("b", "link")
    box.git("worktree", "add", "-q", "tree")
    editor = await launch(folders=[box.root / "a", box.root / "link"])
    for root in ("a", "link"):
        await editor.sees(f"{root}/{WORKLOG_PATH}", "slug-mismatch")
    editor.open(f"link/{WORKLOG_PATH}", WORKLOG)
    await editor.sees(f"link/{WORKLOG_PATH}")
    editor.open(f"tree/{LOG_PATH}", LOG.replace("3 MB", "9 MB"))
    await editor.sees(f"tree/{LOG_PATH}", "entry-edited")
    assert editor.uri(f"b/{WORKLOG_PATH}") not in editor.client.diagnostics
    event = types.WorkspaceFoldersChangeEvent([], [types.WorkspaceFolder(editor.uri("a"), "a")])
    editor.client.workspace_did_change_workspace_folders(
        types.DidChangeWorkspaceFoldersParams(event)
    )
    await editor.sees(f"a/{WORKLOG_PATH}")


async def test_other_files_and_schemes_get_silence_and_our_uri_is_echoed(box, launch):
    box.write({f"deep/package/{WORKLOG_PATH}": MISNAMED})
    editor = await launch()
    ours = editor.uri(WORKLOG_PATH).replace("%C3%B8", "%c3%b8")
    others = [editor.uri("README.md"), editor.uri(".worklog/notes.md"), "untitled:Untitled-1"]
    for uri in [*others, ours.replace("file:", "git:"), ours]:
        item = types.TextDocumentItem(uri, "markdown", 1, MISNAMED)
        editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    await editor.sees(WORKLOG_PATH, "slug-mismatch", uri=ours)
    assert await editor.ask("hover", "README.md", position={"line": 0, "character": 9}) is None
    assert [*editor.client.diagnostics] == [ours]


async def test_settings_are_reloaded_and_a_fault_is_said_once(box, launch):
    box.write({WORKLOG_PATH: MISNAMED, ".worklog-lsp.toml": 'ignore = ["slug-mismatch"]'})
    editor = await launch()
    editor.open(WORKLOG_PATH)
    await editor.sees(WORKLOG_PATH)
    box.write({".worklog-lsp.toml": 'ignore = ["slug-mismatch", "entry-stile"]'})
    await editor.sees(WORKLOG_PATH, "slug-mismatch")
    box.write({"docs/worklogs/other.md": MISNAMED})
    await editor.sees("docs/worklogs/other.md", "slug-mismatch")
    (message,) = editor.client.messages
    assert "`entry-style`" in message.message


async def test_the_editor_and_check_agree_on_the_example_under_other_settings(
    box, launch, monkeypatch
):
    monkeypatch.setenv("WORKLOG_TODAY", "2026-12-01")
    shutil.copytree(CHECKOUT / "docs/example", box.root, dirs_exist_ok=True)
    by_default = box.json("check")
    settings = 'strict-brief = true\nignore = ["question-open"]\nexclude = ["tide-*"]\n'
    settings += 'severity.slug-mismatch = "error"\n'
    box.write(
        {".worklog-lsp.toml": settings + 'per-file-ignores."LOG.md" = ["promotion-candidate"]'}
    ).commit()
    expected = box.json("check")
    assert expected != by_default
    editor, shown = await launch(), []
    for name in dict.fromkeys(each["path"] for each in expected):
        codes = [each["code"] for each in expected if each["path"] == name]
        for each in await editor.sees(name, *codes, at_least=types.DiagnosticSeverity.Hint):
            start, severity = (
                each["range"]["start"],
                types.DiagnosticSeverity(each["severity"]).name.lower(),
            )
            shown.append(
                [
                    name,
                    start["line"] + 1,
                    start["character"] + 1,
                    each["code"],
                    severity,
                    each["message"],
                ]
            )
    keys = ("path", "line", "column", "code", "severity", "message")
    assert shown == [[each[key] for key in keys] for each in expected]
    assert sum(map(len, editor.client.diagnostics.values())) == len(expected)


async def test_a_squiggle_does_not_wait_for_a_search(box, launch):
    box.write({LOG_PATH: history.log_text(5000), WORKLOG_PATH: texts.WORKLOG})
    editor = await launch()
    editor.open(WORKLOG_PATH)
    await editor.sees(WORKLOG_PATH)
    search = asyncio.create_task(editor.command("worklog.recall", {"text": "batch size 4711"}))
    await asyncio.sleep(0.01)
    editor.type(WORKLOG_PATH, "slug=exports", "slug=other")
    editor.stop_typing(WORKLOG_PATH)
    await editor.sees(WORKLOG_PATH, "slug-mismatch")
    assert not search.done()
    assert "4711" in (await search)["hits"][0]["label"]
