"""Takes the pictures in docs/images.: `python -m tests.editors.screenshot`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.editors import vscode
from tests.editors.tools import CHECKOUT, EXAMPLE, LOG, until, until_in

PICTURE = CHECKOUT / "docs/images/vscode.png"
LOOK = {
    "worklog.serverPath": str(Path(sys.executable).with_name("worklog-lsp")),
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.activityBar.location": "hidden",
    "window.commandCenter": False,
    "breadcrumbs.enabled": False,
    "editor.occurrencesHighlight": "off",
    "editor.lightbulb.enabled": "off",
    "editor.scrollBeyondLastLine": False,
    "editor.hover.above": False,
}


def take(folder):
    # The day after the example's last entry.
    os.environ["WORKLOG_TODAY"] = "2026-10-20"
    root = Path(shutil.copytree(EXAMPLE, folder / "ferry-times"))
    extensions = vscode.install(folder)
    display = {"viewport": {"width": 1400, "height": 880}, "device_scale_factor": 1.5}
    with (
        vscode.chromium() as browser,
        vscode.running(browser, extensions, folder / "user", root, LOG, LOOK, **display) as code,
    ):
        until_in("superseded", lambda: code.texts(".view-line"))
        code.page.locator(".pane-header", has_text="ferry-times").click()
        code.run("Worklog: Show Overview")
        code.overview_row("Dead ends").wait_for()
        code.run("Problems: Focus on Problems View")
        until_in("entry-type-unknown", lambda: code.texts(".markers-panel"))
        code.open(LOG)
        code.press("Control+End")
        code.go_to(LOG, "2026-09-07 departures")
        code.hover("no push channel")
        PICTURE.parent.mkdir(exist_ok=True)
        code.page.screenshot(path=PICTURE, animations="disabled")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        subprocess.run(["git", *command], cwd=root, check=True, capture_output=True)
    with (root / "src/feed.ts").open("a", encoding="utf-8") as file:
        file.write("\nconst timer = setInterval(() => location.reload(), 30_000);\n")
    display["viewport"] = {"width": 1000, "height": 640}
    with (
        vscode.chromium() as browser,
        vscode.running(
            browser, extensions, folder / "other", root, "src/feed.ts", LOOK, **display
        ) as code,
    ):
        code.press("Control+B")
        until(lambda: code.squiggles("warning"))
        code.go_to("src/feed.ts", "Interval(")
        code.hover("Open the entry")
        area = {"x": 0, "y": 34, "width": 1000, "height": 480}
        code.page.screenshot(path=PICTURE.with_stem("dead-end"), animations="disabled", clip=area)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        take(Path(temporary))
