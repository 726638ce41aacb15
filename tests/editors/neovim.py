"""A real, headless Neovim, worked as a user would work it."""

import contextlib
import json
import select
import subprocess
from pathlib import Path

from tests.editors.tools import CHECKOUT, PATIENCE_SECONDS, documented, until, until_in

_DRIVER = Path(__file__).with_name("driver.lua")


def install_line(clone=CHECKOUT, having="runtimepath"):
    return documented("lua", having).replace("/path/to/worklog-lsp", str(clone))


@contextlib.contextmanager
def running(program, folder, configuration, *files):
    init, messages = folder / "init.lua", folder / "messages.txt"
    init.write_text(configuration, encoding="utf-8")
    driver = f"lua dofile({json.dumps(str(_DRIVER))})"
    command = [program, "--headless", "-n", "-i", "NONE", "--cmd", driver, "-u", init, *files]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with messages.open("w") as log, subprocess.Popen(command, stderr=log, **pipes) as process:
        try:
            yield Neovim(process)
        finally:
            process.stdin.close()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()
            print(said := messages.read_text(encoding="utf-8", errors="replace"))
    assert "Error" not in said
    assert "stack traceback" not in said


class Neovim:
    def __init__(self, process):
        self._process = process

    def lua(self, code, *arguments):
        request = json.dumps({"code": code, "arguments": arguments})
        self._process.stdin.write(f"{request}\n".encode())
        self._process.stdin.flush()
        is_ready, _, _ = select.select([self._process.stdout], [], [], PATIENCE_SECONDS)
        assert is_ready, f"Neovim does not answer {code}"
        answer = json.loads(self._process.stdout.readline())
        assert answer["ok"], answer["value"]
        return answer.get("value")

    def command(self, line):
        self.lua("vim.cmd(...)", line)

    def press(self, keys):
        self.lua("vim.api.nvim_input(...)", keys)

    def edit(self, name):
        self.lua("vim.cmd.edit(vim.fn.fnameescape(...))", name)

    def open(self, name):
        self.edit(name)
        until_in("worklog", self.servers)

    def go_to(self, text):
        assert self.lua("vim.fn.cursor(1, 1); return vim.fn.search(..., 'c')", rf"\V{text}")

    def act(self, at, title):
        """Choose a code action from the menu, and wait for its edit of the current buffer."""
        before = self.text()
        self.go_to(at)
        self.lua("menu = nil; vim.lsp.buf.code_action()")
        self.choose(title)
        until(self.text, lambda text: text != before)

    def choose(self, title):
        """The first row of the menu that has this text."""
        titles = until(lambda: self.lua("return menu and menu.titles"))
        index = next((n for n, each in enumerate(titles, 1) if title in each), None)
        assert index, titles
        self.lua("local old = menu; menu = nil; old.choose(old.items[...], ...)", index)

    def answer(self, prompt, text):
        """Returns what the prompt was filled in with. A text of None cancels it."""
        until_in(prompt, lambda: self.lua("return prompt and prompt.text or ''"))
        reply = "local old = prompt; prompt = nil; old.confirm(... or nil); return old.default"
        return self.lua(reply, False if text is None else text)

    def type_at_cursor(self, text):
        """Once an action has left the editor ready for it."""
        until(lambda: self.lua("return vim.fn.mode()"), lambda mode: mode in "is")
        self.press(f"{text}<Esc>")
        until(lambda: self.lua("return vim.fn.mode()"), lambda mode: mode == "n")
        return until_in(text, lambda: self.lua("return vim.fn.getline('.')"))

    def text(self):
        return "\n".join(self.lua("return vim.fn.getline(1, '$')"))

    def name(self):
        return self.lua("return vim.fn.expand('%:p:.')")

    def servers(self):
        return self.lua(
            "return vim.tbl_map(function(c) return c.name end, vim.lsp.get_clients({bufnr = 0}))"
        )

    def codes(self):
        return self.lua("return vim.tbl_map(function(d) return d.code end, vim.diagnostic.get(0))")

    def notices(self):
        return "\n".join(self.lua("return notices"))

    def unsaved(self):
        """Each modified buffer's name, and whether it is in view."""
        buffers = self.lua(
            """return vim.tbl_map(function(buffer)
                return {vim.fn.fnamemodify(buffer.name, ':.'), #buffer.windows > 0}
            end, vim.fn.getbufinfo({bufmodified = 1}))"""
        )
        return dict(buffers)

    def floating_text(self):
        return self.lua(
            """for _, window in ipairs(vim.api.nvim_list_wins()) do
                if vim.api.nvim_win_get_config(window).relative ~= '' then
                    return vim.fn.join(vim.fn.getbufline(vim.fn.winbufnr(window), 1, '$'), '\\n')
                end
            end
            return ''"""
        )

    def marks(self):
        """The details of all that is drawn over the current buffer."""
        marks = self.lua("return vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, {details = true})")
        return [{"line": line, "column": column, **details} for _, line, column, details in marks]
