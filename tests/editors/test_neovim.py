import contextlib
import os
import shutil

import pytest

from tests.editors import neovim
from tests.editors.tools import (
    BRIEF,
    CHECKOUT,
    EVERY_COMMAND,
    EXAMPLE_TODAY,
    FINISHED,
    INSERTIONS,
    LOG,
    MINE,
    MISNAMED,
    PENDING,
    PENDING_HEADING,
    REFUND_ENTRY,
    RELAY,
    RELAY_DATE,
    absent,
    documented,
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


# .ci/editors names the oldest version that the plugin supports, too.
NEOVIMS = {"current": "nvim", "oldest": os.environ.get("OLDEST_NVIM")}
REAL_HOME = os.environ.get("HOME", "")


@pytest.fixture(params=[version for version, name in NEOVIMS.items() if name])
def start(request, project, tmp_path):
    """Starts Neovim, by default with the line that the manual gives as its whole configuration."""
    nvim = program(NEOVIMS[request.param])
    with contextlib.ExitStack() as stack:

        def start(*files, configuration=None):
            lines = configuration or neovim.install_line()
            editor = stack.enter_context(neovim.running(nvim, tmp_path, lines, *files))
            if not editor.lua("return vim.fn.has('nvim-0.11') == 1"):
                absent("Neovim 0.11 or later")
            return editor

        yield start


@pytest.fixture
def nvim(example, start):
    return start()


def test_a_squiggle_a_hover_and_a_completion(example, start):
    nvim = start(LOG)
    until_in("entry-type-unknown", nvim.codes)
    lines = example.read(LOG).split("\n")
    squiggles = [each for each in nvim.marks() if "UnderlineError" in str(each.get("hl_group"))]
    assert "learning" in [lines[m["line"]][m["column"] : m["end_col"]] for m in squiggles]

    nvim.go_to("supersedes: 2026-09-07")
    nvim.press("K")
    assert "the feed has no push channel" in until(nvim.floating_text)

    nvim.press("Go<CR>#### 2026-11-20 | `<C-x><C-o>")
    items = until(lambda: nvim.lua("return vim.fn.complete_info().items"))
    assert {item["abbr"] for item in items} == {"decision", "failure", "gotcha", "question"}


@pytest.mark.parametrize("is_windows_style", [False, True], ids=["lf", "bom-crlf"])
def test_the_slug_fix_close_and_promote_save_the_right_bytes(example, nvim, is_windows_style):
    names = [MISNAMED, FINISHED, LOG, "AGENTS.md"]
    if is_windows_style:
        in_windows_style(example, *names)
    before = {name: example.read(name) for name in names}

    nvim.open(MISNAMED)
    nvim.act("offline-mode", "Change the slug to `offline-timetable`")
    nvim.command("write")
    assert example.read(MISNAMED) == replaced(before[MISNAMED], "-mode", "-timetable")

    nvim.open(FINISHED)
    nvim.act("active", "Close work log")
    nvim.command("write")
    closed = replaced(before[FINISHED], "=active", "=closed")
    assert example.read(FINISHED) == replaced(closed, " -->", f" closed={EXAMPLE_TODAY} -->")

    nvim.open(LOG)
    nvim.act(RELAY, "Promote to AGENTS.md")
    agents = until_saved(example, "AGENTS.md", RELAY)
    until(nvim.unsaved, lambda unsaved: unsaved == {LOG: True})
    assert nvim.name() == "AGENTS.md"
    nvim.command("wall")
    assert example.read(LOG) == replaced(before[LOG], RELAY, f"{RELAY} [promoted]")
    assert agents.startswith(before["AGENTS.md"])
    assert agents.endswith(RELAY_DATE + ("\r\n" if is_windows_style else "\n"))
    assert agents.count("\r\n") == (agents.count("\n") if is_windows_style else 0)


def test_a_buffer_with_the_users_changes_is_shown_and_not_saved(example, nvim):
    before = example.read("AGENTS.md")
    nvim.open("AGENTS.md")
    nvim.command("call append(1, ['', 'Half a thought'])")
    nvim.open(LOG)
    assert nvim.unsaved() == {"AGENTS.md": False}

    nvim.act(RELAY, "Promote to AGENTS.md")

    until(nvim.unsaved, lambda unsaved: unsaved == {LOG: True, "AGENTS.md": True})
    assert example.read("AGENTS.md") == before
    nvim.command("wall")
    kept, _, added = example.read("AGENTS.md").partition("(2026-09-21)\n")
    assert "Half a thought" in kept
    assert RELAY in added


def test_a_buffer_that_cannot_be_written_is_shown(example, nvim):
    nvim.open(BRIEF)
    nvim.command("setlocal readonly")
    nvim.open(MISNAMED)
    nvim.command("Worklog brief")
    until(nvim.unsaved, lambda unsaved: unsaved == {BRIEF: True})
    assert "Tickets" in example.read(BRIEF)


def test_going_to_a_result_does_not_hide_a_modified_buffer(nvim):
    nvim.open(MISNAMED)
    nvim.command("call append('$', 'Half a thought')")
    nvim.command("Worklog recall ship positions")
    nvim.choose("transponders go silent")
    assert nvim.name() == LOG
    assert "guessing delays" in nvim.lua("return vim.fn.getline('.')")
    assert nvim.unsaved() == {MISNAMED: True}


def test_commands_start_a_project_that_has_none_of_our_files(project, start):
    project.write({"README.md": "# New\n", "AGENTS.md": "# Rules\n"})
    nvim = start("README.md")

    nvim.command("Worklog init agents")
    until_saved(project, "AGENTS.md", BRIEF)
    assert "merge=union" in until_saved(project, ".worklog/.gitattributes", "LOG.md")
    until_in(LOG, nvim.name)

    nvim.command("Worklog append gotcha the café → closed 🚢")
    until_saved(project, BRIEF, "the café → closed 🚢")
    entry = f"\n\n#### {EXAMPLE_TODAY} | `gotcha` | the café → closed 🚢\n"
    assert until_saved(project, LOG, "café").rstrip("\n").endswith(entry.rstrip("\n"))

    nvim.command("Worklog new first-steps The first steps")
    until_saved(project, "docs/worklogs/first-steps.md", "# Work log: The first steps\n")
    nvim.command("Worklog worksheet try-it")
    until_in("-try-it.md", nvim.name)

    assert nvim.unsaved() == {}
    assert project.faults() == []
    assert nvim.lua("return #vim.lsp.get_clients()") == 1


def test_closing_unfinished_work_asks_and_a_bang_answers(example, nvim):
    nvim.command("Worklog close offline-timetable")
    assert "Close anyway" in until(lambda: nvim.lua("return menu and menu.titles[1]"))
    assert "status=active" in example.read(MISNAMED)
    nvim.command("Worklog! close offline-timetable")
    until_saved(example, MISNAMED, "status=closed")
    nvim.open(FINISHED)
    nvim.command("Worklog update")
    until_in("tide-warnings is up to date", nvim.notices)


def test_the_command_completes_and_explains_itself(nvim):
    def completions(line):
        return nvim.lua("return vim.fn.getcompletion(..., 'cmdline')", line)

    assert completions("Worklog re") == ["recall", "restart"]
    assert completions("Worklog append g") == ["gotcha"]
    assert completions("Worklog! close t") == ["tide-warnings"]
    assert completions("Worklog append gotcha ") == []
    nvim.command("Worklog append gotcha")
    nvim.command("Worklog clsoe")
    assert "use :Worklog append {type} {headline}" in nvim.notices()
    assert 'there is no "clsoe"' in nvim.notices()
    nvim.command("help :Worklog")
    for name in completions("Worklog "):
        assert f" {name} " in nvim.text()


def test_every_command_in_a_monorepo(project, start):
    package = Sandbox(project.root / "packages/api").write(texts.PROJECT)
    project.commit()
    nvim = start()
    for _, command, replies, name, wanted in EVERY_COMMAND:
        nvim.edit("packages/api/src/export.py")
        nvim.command(f"Worklog {command}")
        # A command that has its words asks nothing.
        for prompt, text in () if " " in command else replies:
            nvim.choose(text) if prompt is None else nvim.answer(prompt, text)
        if name:
            until_saved(package, name, wanted)
        else:
            until_in(wanted, lambda: f"{nvim.lua('return menu and menu.titles')}{nvim.notices()}")
            nvim.lua("menu = nil")
    nvim.edit("packages/api/src/export.py")
    nvim.command("Worklog part-set 1 in progress")
    until_saved(package, "docs/worklogs/maps.md", "Draw | in progress")


def test_a_restart_attaches_a_new_server(nvim):
    def client():
        return nvim.lua("return (vim.lsp.get_clients({bufnr = 0})[1] or {}).id")

    nvim.open(LOG)
    old = client()
    nvim.command("Worklog restart")
    until(client, lambda new: new not in (None, old))
    assert "entry-type-unknown" in until(nvim.codes)


def test_an_outside_append_reaches_brief_and_the_open_log(example, nvim):
    nvim.open(LOG)
    nvim.open(BRIEF)
    until_in("brief-unbacked", nvim.codes)
    example.append(LOG, REFUND_ENTRY)
    until(nvim.codes, lambda codes: codes and "brief-unbacked" not in codes)
    last = until_in("refunded", lambda: nvim.lua("return vim.fn.getbufline('LOG.md', '$')[1]"))
    assert last == REFUND_ENTRY.strip()


def test_lenses_and_hints_are_on_in_our_buffers_and_a_readme_is_left_alone(example, nvim):
    hints_are_on = "return vim.lsp.inlay_hint.is_enabled({bufnr = 0})"
    example.write({"README.md": example.read(LOG)})
    nvim.edit("README.md")
    nvim.open(LOG)
    until_in("superseded", lambda: str(nvim.lua("return vim.lsp.inlay_hint.get({bufnr = 0})")))
    nvim.open(MISNAMED)
    lenses = "return vim.lsp.codelens.get(vim.lsp.codelens.enable and {bufnr = 0} or 0)"
    until_in("1 open item", lambda: str(nvim.lua(lenses)))
    assert nvim.lua(hints_are_on)

    nvim.edit("README.md")
    assert (nvim.servers(), nvim.marks(), nvim.lua(hints_are_on)) == ([], [], False)


def test_only_a_project_starts_the_server_and_only_its_files_are_attached(project, start):
    project.write({"plain/docs/a.md": "", "python/notes/a.md": "", "python/other/a.md": ""})
    project.write({"python/pyproject.toml": '[tool.worklog-lsp]\nworksheets = ["notes"]\n'})
    clients = "return #vim.lsp.get_clients({_uninitialized = true})"
    nvim = start("plain/docs/a.md")
    assert nvim.lua(clients) == 0

    # This buffer is gone before the server has started, let alone answered.
    nvim.command("edit python/notes/gone.md | bwipeout")
    nvim.edit("python/other/a.md")
    nvim.open("python/notes/a.md")
    attached = "return vim.tbl_keys(vim.lsp.get_clients()[1].attached_buffers)"
    assert nvim.lua(attached) == [nvim.lua("return vim.fn.bufnr()")]
    assert nvim.lua(clients) == 1


def test_a_worksheet_that_the_settings_name_is_checked(project, start):
    project.write({".worklog-lsp.toml": 'worksheets = ["notes"]\n'})
    project.write({"notes/a.md": "# A\n\n## Todos\n\n- [] one\n"})
    assert "checkbox-malformed" in until(start("notes/a.md").codes)


def test_beside_marksman(example, marksman, start):
    example.commit()
    nvim = start(
        configuration=neovim.install_line()
        + """vim.lsp.config('marksman', {
            cmd = {'marksman', 'server'}, filetypes = {'markdown'}, root_markers = {'.git'},
        })
        vim.lsp.enable('marksman')"""
    )
    nvim.edit("README.md")
    assert until(nvim.servers) == ["marksman"]
    nvim.open(MISNAMED)
    until_in("marksman", nvim.servers)
    until_in("slug-mismatch", nvim.codes)
    nvim.act("offline-mode", "Change the slug to `offline-timetable` [worklog]")
    assert "slug=offline-timetable" in nvim.text()


def test_health_names_the_server_and_its_project(example, nvim):
    nvim.open(LOG)
    nvim.command("checkhealth worklog")
    report = until_in(f"Running in {example.root}", nvim.text)
    assert "OK worklog-lsp " in report
    assert "ERROR" not in report


def test_a_missing_server_is_explained_once(example, start, monkeypatch):
    monkeypatch.setenv("PATH", path_without_server())
    nvim = start("README.md")
    assert nvim.notices() == ""
    nvim.edit(LOG)
    nvim.edit(BRIEF)
    assert until(nvim.notices).count(":Worklog install") == 1
    nvim.command("checkhealth worklog")
    assert "ERROR The program worklog-lsp was not found" in until_in(":Worklog install", nvim.text)


def test_a_server_that_is_not_on_the_path_can_be_named(example, start, monkeypatch):
    server = shutil.which("worklog-lsp")
    monkeypatch.setenv("PATH", path_without_server())
    naming = documented("lua", "cmd =").replace("/path/to/bin/worklog-lsp", server)
    nvim = start(LOG, configuration=neovim.install_line() + naming)
    until_in("entry-type-unknown", nvim.codes)
    assert nvim.notices() == ""


@pytest.mark.parametrize("start", ["current"], indirect=True)
def test_the_lines_for_vim_pack(example, start, tmp_path):
    if not start().lua("return vim.pack ~= nil"):
        pytest.skip("vim.pack came with Neovim 0.12")
    clone = tmp_path / "worklog-lsp"
    shutil.copytree(CHECKOUT / "clients/neovim", clone / "clients/neovim")
    Sandbox(clone).commit()
    agree = "vim.fn.confirm = function() return 1 end\n"
    nvim = start(LOG, configuration=agree + neovim.install_line(clone, "vim.pack"))
    assert "entry-type-unknown" in until(nvim.codes)


def test_typing_right_after_each_inserting_action_gives_a_right_line(nvim):
    for name, at, title, line in INSERTIONS:
        nvim.open(name)
        nvim.act(at, title)
        assert line in nvim.type_at_cursor("Typed"), title
        nvim.command("wall")


def test_typing_is_quiet_and_one_completion_leads_to_the_next(example, nvim):
    example.ok("check", "--fix", "--unsafe-fixes", "--exit-zero")
    nvim.open(LOG)
    before = until(nvim.codes)
    nvim.press(f"Go<CR>{MINE}<CR>supers<C-x><C-o>")
    until_in("supersedes:", lambda: nvim.lua("return vim.fn.getline('.')"))
    nvim.press("<C-y>")
    until_in("guessing delays", lambda: str(nvim.lua("return vim.fn.complete_info().items")))
    assert "supersedes-malformed" not in [*before, *nvim.codes()]


@pytest.mark.parametrize("change", ["append", "switch"])
def test_unsaved_typing_beside_an_outside_change(example, start, change):
    on_a_topic_branch(example)
    nvim = start(LOG)
    until(nvim.codes)
    nvim.press(f"Go<CR>{MINE}<Esc>")
    until_in(MINE, nvim.text)
    if change == "append":
        example.append(LOG, REFUND_ENTRY).commit()
    else:
        example.git("checkout", "-q", "main")
    assert not {"entry-edited", "entry-not-at-end"} & {*until_in("changed-on-disk", nvim.codes)}
    nvim.act("my own words", "Bring in the changes")
    assert nvim.text() == f"{example.read(LOG)}\n{MINE}"
    until(nvim.codes, lambda codes: "changed-on-disk" not in codes)


def test_a_lens_that_is_run_twice_acts_once(nvim):
    nvim.open(FINISHED)
    nvim.lua(
        """local client = vim.lsp.get_clients({bufnr = 0})[1]
        local document = {textDocument = vim.lsp.util.make_text_document_params()}
        local lens = client:request_sync('textDocument/codeLens', document, 30000).result[2]
        answers = 0
        for _ = 1, 2 do
            client:exec_cmd(lens.command, {}, function() answers = answers + 1 end)
        end"""
    )
    until(lambda: nvim.lua("return answers") == 2)
    assert nvim.text().count("closed=") == 1


def test_the_status_leads_to_each_thing_and_keeps_itself_current(example, nvim):
    nvim.command("Worklog status")
    until_in("Dead ends", nvim.text)
    example.append(LOG, "\n#### 2026-11-20 | `question` | do dogs need a ticket?\n")
    until_in("do dogs need", nvim.text)
    nvim.go_to("do dogs need")
    nvim.press("<CR>")
    until_in(LOG, nvim.name)
    assert "do dogs need" in nvim.lua("return vim.fn.getline('.')")


def test_prompts_check_and_keep_answers_and_offer_a_history(project, start, tmp_path):
    (tmp_path / "elsewhere.md").write_text("")
    nvim = start(tmp_path / "elsewhere.md")
    nvim.command("Worklog new")
    nvim.answer("file name", "Bad Slug")
    assert nvim.answer("not a valid slug", None) == "Bad Slug"
    nvim.command("Worklog append")
    nvim.choose("Start a history")
    nvim.choose("gotcha")
    for prompt, text in [
        ("headline", "tea"),
        ("Reasons", "hot; very"),
        ("Reasons", ""),
        ("files", ""),
    ]:
        nvim.answer(prompt, text)
    assert "\n- hot; very\n" in until_saved(project, LOG, "tea")
    assert len(until(lambda: nvim.lua("return notices"))) == 1


def test_a_source_file_shows_its_history_and_is_not_attached(example, start):
    example.edit(LOG, "- avoid:", "- once:")
    nvim = start("src/feed.ts")
    until_in("1 decision", lambda: str(nvim.marks()))
    assert (nvim.servers(), nvim.codes()) == ([], [])
    nvim.command("Worklog why")
    nvim.choose("900 phones")
    assert RELAY in nvim.lua("return vim.fn.getline('.')")
    nvim.command("let g:worklog_file_history = v:false | edit src/feed.ts")
    assert nvim.marks() == []


@pytest.mark.parametrize("start", ["current"], indirect=True)
def test_from_the_plugin_alone_to_a_squiggle(example, start, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", path_without_server())
    # pip's own settings live in the real home folder.
    monkeypatch.setenv("HOME", REAL_HOME)
    for name in ("DATA", "STATE", "CONFIG"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(tmp_path / name))
    nvim = start(LOG)
    nvim.command("Worklog install")
    assert "is installed" not in nvim.notices()
    said = until(nvim.notices, lambda text: " installed" in text, seconds=600)
    assert "the server is installed" in said
    until_in("entry-type-unknown", nvim.codes)
    until_in("entry-type-unknown", start(LOG).codes)


@pytest.mark.parametrize("start", ["current"], indirect=True)
def test_the_lines_for_lazy_nvim(example, start):
    if not (lazy := os.environ.get("LAZY_NVIM")):
        pytest.skip("LAZY_NVIM must name a clone of lazy.nvim")
    configuration = f"vim.opt.runtimepath:prepend([[{lazy}]])\n"
    nvim = start(LOG, configuration=configuration + neovim.install_line(having="lazy"))
    assert "entry-type-unknown" in until(nvim.codes)
    assert nvim.lua("return vim.fn.exists(':Worklog')") == 2


def test_a_dead_end_is_underlined_in_a_source_file_and_one_is_recorded(example, start):
    example.write({"tools/load.py": "a = 1\nb = sleep(60) + 1\n"}).commit()
    nvim = start()
    nvim.edit("src/feed.ts")
    nvim.press("GosetInterval(refresh, 500);<Esc>0")
    until_in("dead-end-returns", nvim.codes)
    assert nvim.lua("return vim.bo.omnifunc .. vim.bo.tagfunc").count("vim.lsp") == 0
    assert not nvim.lua(
        "return vim.lsp.get_clients({bufnr = 0, method = 'textDocument/definition'})"
    )
    nvim.lua("vim.lsp.buf.hover()")
    until_in("blocked our address", nvim.floating_text)
    nvim.command("write")
    nvim.edit("tools/load.py")
    nvim.press("j0fsvf):Worklog dead-end<CR>")
    nvim.answer("headline", "waiting a minute")
    nvim.answer("Why", "too slow")
    assert "→ tools/load.py" in until_saved(example, LOG, "- avoid: `sleep(60)`")
    assert nvim.name().endswith("load.py")
    nvim.press("Gosleep(60)<Esc>")
    until_in("dead-end-returns", nvim.codes)


def test_picking_what_to_import(example, start):
    with_two_records(example)
    nvim = start("src/feed.ts")
    nvim.command("Worklog log-import")
    for title in ("adr", "[x] 2026-01-05 Use tabs", "Go on"):
        nvim.choose(title)
    assert "Use tabs" not in until_saved(example, LOG, "Use tea")


def test_an_entry_that_arrives_just_before_a_forced_save_and_quit_is_not_lost(example, nvim):
    nvim.open(LOG)
    until(nvim.codes)
    nvim.lua("vim.fn.append('$', {'', '#### 2026-10-20 | `gotcha` | my words'})")
    theirs = "{'', '#### 2026-10-20 | `gotcha` | their words'}"
    quitting = f"vim.fn.writefile({theirs}, vim.fn.expand('%'), 'a'); vim.cmd('wq!')"
    nvim.lua(f"vim.defer_fn(function() {quitting} end, 500)")
    nvim.press("y")
    until(lambda: "my words" in example.read(LOG) and "their words" in example.read(LOG))


def test_a_pending_entry_is_typed_superseded_and_folded(project, start):
    with_an_empty_pending_file(project)
    nvim = start()
    nvim.open(LOG)
    nvim.open(PENDING)
    nvim.press(f"i{PENDING_HEADING.replace('decision', 'decison')}<Esc>:write<CR>")
    until_in("entry-type-unknown", nvim.codes)
    nvim.act("decison", "decision")
    nvim.command("write")
    nvim.act("tides", "Supersede")
    nvim.type_at_cursor("all is UTC")
    nvim.command("Worklog log-fold")
    until_in("first", nvim.notices)
    nvim.command("write")
    nvim.command("Worklog log-fold")
    until_saved(project, BRIEF, "all is UTC")
    nvim.edit(LOG)
    until_in("supersedes: 2026-11-19 tides are local", nvim.text)
    assert project.faults() == [] and not [*(project.root / PENDING).parent.glob("*.md")]
