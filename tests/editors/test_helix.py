import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.editors.tools import (
    CHECKOUT,
    LOG,
    RELAY,
    RELAY_DATE,
    documented,
    program,
    until_in,
    until_saved,
)

pytestmark = pytest.mark.xdist_group("editors")

CONFIGURATION = CHECKOUT / "clients/helix/languages.toml"


@pytest.fixture
def tmux(example, marksman):
    """Sends commands to a terminal of its own, in which Helix has the example's LOG open."""
    helix = program("hx")
    folder = Path.home() / ".config/helix"
    folder.mkdir(parents=True)
    (folder / "languages.toml").write_bytes(CONFIGURATION.read_bytes())
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as sockets:
        command = [program("tmux"), "-u", "-f", "/dev/null", "-S", f"{sockets}/tmux"]

        def tmux(*arguments):
            return subprocess.check_output([*command, *arguments], encoding="utf-8")

        tmux("new-session", "-d", "-x", "160", "-y", "70", helix, LOG)
        yield tmux
        tmux("kill-server")


def test_the_manual_gives_these_lines():
    assert documented("toml", "language-server") == CONFIGURATION.read_text()


def test_a_diagnostic_a_hover_and_promote(example, tmux):
    def see(text):
        return until_in(text, lambda: tmux("capture-pane", "-p"))

    def go_to(text):
        tmux("send-keys", "/", text, "Enter", ";")

    see("● 2")
    go_to("learning")
    see("entry-type-unknown")

    go_to("supersedes: 2026-09-07")
    tmux("send-keys", "Space", "k")
    until_in(2, lambda: [tmux("capture-pane", "-p").count("the feed has no push channel")])

    go_to(RELAY)
    tmux("send-keys", "Space", "a")
    see("Promote to AGENTS.md")
    tmux("send-keys", "Enter")
    see(f"{RELAY} [promoted]")
    tmux("send-keys", ":wa", "Enter")
    assert until_saved(example, "AGENTS.md", RELAY).endswith(f"{RELAY_DATE}\n")
    until_saved(example, LOG, f"{RELAY} [promoted]")
