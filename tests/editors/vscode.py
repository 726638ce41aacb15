"""The packaged extension in code-server, which is VS Code in a browser, worked by Playwright."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path
from urllib.parse import quote, urlencode

from tests.editors.tools import CHECKOUT, PATIENCE_SECONDS, absent, program, until, until_in

try:
    from playwright import sync_api
except ImportError:
    sync_api = None

EXTENSION = CHECKOUT / "clients/vscode"
VSIX = EXTENSION / "worklog-lsp.vsix"

_SETTINGS = {
    "files.autoSave": "off",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.editor.enablePreview": False,
    "security.workspace.trust.startupPrompt": "never",
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.stickyScroll.enabled": False,
    "workbench.quickOpen.closeOnFocusLost": False,
    "git.enabled": False,
}
_QUIET = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"]


def _code_server(data, extensions):
    """Its command and environment. It needs the Node.js beside it, and no marketplace."""
    command = Path(program("code-server"))
    path = f"{command.parent}{os.pathsep}{os.environ['PATH']}"
    folders = ["--user-data-dir", data, "--extensions-dir", extensions]
    # Extensions get their PATH from a login shell.
    data.mkdir(parents=True, exist_ok=True)
    (data / ".profile").write_text(f"PATH={shlex.quote(path)}\n")
    shell = {"HOME": str(data), "SHELL": "/bin/sh", "PATH": path}
    environment = os.environ | shell | {"EXTENSIONS_GALLERY": "{}"}
    return [command, "--config", data / "config.yaml", *folders], environment


def install(folder):
    """Install the package, built again if it is out of date. Returns the extensions' folder."""
    command, environment = _code_server(folder / "data", folder / "extensions")
    if not (EXTENSION / "node_modules").is_dir():
        absent("The extension's toolchain")
    sources = [
        EXTENSION / "package.json",
        *EXTENSION.glob("src/*"),
        *CHECKOUT.glob("server/**/*.py"),
    ]
    if not VSIX.exists() or VSIX.stat().st_mtime < max(each.stat().st_mtime for each in sources):
        subprocess.run([program("npm"), "run", "package"], cwd=EXTENSION, check=True)
    subprocess.run([*command, "--install-extension", VSIX], env=environment, check=True)
    return folder / "extensions"


@contextlib.contextmanager
def chromium():
    if sync_api is None:
        absent("Playwright")
    executable = program("chromium")
    only_local = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=[only_local])


@contextlib.contextmanager
def _serving(data, extensions, is_trusted):
    command, environment = _code_server(data, extensions)
    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", *_QUIET]
    command += ["--disable-workspace-trust"] * is_trusted
    output = data / "output.txt"
    options = {"env": environment, "stderr": subprocess.STDOUT, "start_new_session": True}
    with output.open("w") as log, subprocess.Popen(command, stdout=log, **options) as process:
        try:
            yield until(lambda: re.search(r"listening on http://(\S+)/", output.read_text()))[1]
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def running(browser, extensions, data, root, name, settings=None, is_trusted=True, **display):
    (data / "User").mkdir(parents=True)
    (data / "User/settings.json").write_text(json.dumps(_SETTINGS | (settings or {})))
    display = {"viewport": {"width": 1400, "height": 1200}} | display
    with _serving(data, extensions, is_trusted) as host, browser.new_context(**display) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        page = context.new_page()
        payload = json.dumps([["openFile", f"vscode-remote://{host}{quote(str(root / name))}"]])
        query = urlencode({"folder": root, "payload": payload}, quote_via=quote)
        page.goto(f"http://{host}/?{query}")
        try:
            editor = VSCode(page, root)
            editor.wait_for_tab(name)
            yield editor
        finally:
            # What a failed test was looking at.
            page.screenshot(path=data / "last.png")


class VSCode:
    def __init__(self, page, root):
        self.page = page
        self._root = root
        self._group = page.locator(".editor-group-container.active")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def _pop_up(self, ask, selector, wanted):
        """The text of a pop-up, which is asked for until it shows what is wanted.

        VS Code closes one on any scroll or change of focus, and does not make one again that it
        made before the extension had loaded.
        """

        def look():
            ask()
            with contextlib.suppress(sync_api.TimeoutError):
                shown = self.page.locator(f"{selector} >> visible=true").filter(has_text=wanted)
                shown.first.wait_for(timeout=5000)
            return self.texts(selector)

        return until_in(wanted, look)

    def _quick_input(self, text, row):
        field = self.page.locator(".quick-input-box input")

        def ask():
            self.press("F1")
            field.fill(text)

        self._pop_up(ask, ".quick-input-list .monaco-list-row.focused", row)
        field.press("Enter")

    def run(self, title):
        self._quick_input(f">{title}", title)

    def answer(self, prompt, text):
        """A file is picked from a list, and any other text is typed."""
        box = self.page.locator(".quick-input-widget")
        title = box.locator(".quick-input-title")
        shown = box.locator(".quick-input-message, .quick-input-title").locator("visible=true")
        shown.filter(has_text=re.compile(re.escape(prompt))).first.wait_for()
        step = title.inner_text()
        box.locator(".quick-input-box input").fill(text)
        if box.locator(".quick-input-list").is_visible():
            box.locator(".monaco-list-row", has_text=text or "Done").first.click()
        else:
            self.press("Enter")
        until(lambda: not title.is_visible() or self.texts(".quick-input-title") != step)

    def pick(self, label, exact=True):
        rows = self.page.locator(".quick-input-list .label-name")
        rows.get_by_text(label, exact=exact).first.click()

    def open(self, name):
        self._quick_input(str(self._root / name), Path(name).name)
        self.wait_for_tab(name)

    def wait_for_tab(self, name):
        self._group.locator(".tab.active", has_text=Path(name).name).wait_for()
        self._group.locator(
            f".monaco-editor.focused[data-uri$='{name}'] .view-line"
        ).first.wait_for()

    def go_to(self, name, text):
        before = (self._root / name).read_text(encoding="utf-8-sig").partition(text)[0].split("\n")
        self._quick_input(f":{len(before)}:{len(before[-1]) + 1}", f"line {len(before)}")

    def act(self, title, keeps_selection=False):
        """Choose a code action at the cursor."""
        rows = ".action-widget .monaco-list-row"
        keys = ["Control+."] if keeps_selection else ["Escape", "Control+."]
        self._pop_up(lambda: self.press(*keys), rows, title)
        focused = self.page.locator(f"{rows}.focused")
        until(lambda: title in focused.inner_text() or self.press("ArrowDown"))
        self.press("Enter")

    def rename(self, old, new):
        """In the Explorer, which drops the input box whenever it redraws."""
        explorer = self.page.locator(".explorer-folders-view")

        def attempt():
            explorer.locator(".monaco-list-row", has_text=old).click()
            self.page.wait_for_timeout(500)
            self.press("F2")
            with contextlib.suppress(sync_api.TimeoutError):
                explorer.locator("input").fill(new, timeout=2000)
                return True

        until(attempt)
        self.press("Enter")

    def overview_row(self, text):
        return self.page.locator(".customview-tree .monaco-list-row", has_text=text).first

    def screenshot(self, name):
        """For a person to look at, if SCREENSHOTS names a folder."""
        if folder := os.environ.get("SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))

    def save(self):
        self._group.locator(".tab.active.dirty").wait_for()
        self.press("Control+s")
        self._group.locator(".tab.active.dirty").wait_for(state="detached")

    def hover(self, wanted):
        return self._pop_up(lambda: self.run("Show or Focus Hover"), ".monaco-hover", wanted)

    def suggestions(self, trigger, wanted):
        """What is offered when this character is typed."""
        # Something to take back, so that every attempt is alike.
        self.press("Space")
        labels = ".suggest-widget.visible .label-name"
        return self._pop_up(lambda: self.press("Backspace", trigger), labels, wanted).split()

    def texts(self, selector):
        found = self.page.locator(f"{selector} >> visible=true").all_inner_texts()
        return "\n".join(found).replace("\xa0", " ")

    def squiggles(self, severity):
        return self._group.locator(f".squiggly-{severity}").count()

    def unsaved(self):
        return set(self.texts(".tab.dirty .label-name").split())

    def notices(self):
        return self.texts(".notification-list-item-message")

    def output(self):
        """Empty at first: VS Code cannot show a log until it has found the log's file."""
        if not (shown := self.texts(".output-view .view-line")):
            self.run("Worklog: Show Output")
        return shown
