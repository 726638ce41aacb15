"""The real agents, against a stand-in model. Each is skipped unless its program is on PATH."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agents.model import stand_in
from tests.editors.tools import program
from tests.support import texts
from tests.support.sandbox import CHECKOUT
from tests.support.texts import LOG_PATH

pytestmark = pytest.mark.slow
SOURCE = "src/export.py"
BREAK_THE_LOG = f"echo '#### 2026-03-20 | `musing` | tea' >> {LOG_PATH}"
PROMPT = "Can we zip each export as we send it?"
FAIL = "echo relation ledger 'does not' exist >&2; exit 3"
GOTCHA = "\n#### 2026-03-19 | `gotcha` | tests\n\n- see `relation ledger does not exist`\n"
FAILURE = "\n#### 2026-03-19 | `failure` | polling\n\n- avoid: `poll(`\n\n→ other.py\n"
POLL = "*** Begin Patch\n*** Add File: other.py\n+poll(1)\n*** End Patch\n"


def run(*command, **environment):
    done = subprocess.run(
        command,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=120,
    )
    assert done.returncode == 0, done
    print(done.stdout.decode(), done.stderr.decode())


@pytest.fixture
def project(box, monkeypatch):
    prefixes = ("CLAUDE", "ANTHROPIC", "OPENAI", "GEMINI", "GOOGLE")
    for name in [name for name in os.environ if name.startswith(prefixes)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    box.write(texts.PROJECT).append(LOG_PATH, GOTCHA + FAILURE).commit()
    return box


def claude(root, instead=None):
    log = str(root / LOG_PATH)
    calls = [
        ("Bash", {"command": f"cat {SOURCE}"}),
        ("Bash", {"command": FAIL}),
        ("Write", {"file_path": str(root / "other.py"), "content": "poll(1)\n"}),
        ("Read", {"file_path": log}),
        ("Edit", {"file_path": log, "old_string": "3 MB", "new_string": "9 MB"}),
        ("Bash", {"command": BREAK_THE_LOG}),
    ]
    with stand_in(instead or calls) as (address, heard):
        allowed = ("--allowedTools", "Read,Edit,Write,Bash,Agent")
        run(
            program("claude"),
            "-p",
            PROMPT,
            *allowed,
            ANTHROPIC_BASE_URL=address,
            ANTHROPIC_API_KEY="none",
        )
    return heard


def copilot(root, instead=None):
    calls = [
        ("bash", {"command": f"cat {SOURCE}", "description": "Read"}),
        ("bash", {"command": FAIL, "description": "Test"}),
        ("create", {"path": str(root / "other.py"), "file_text": "poll(1)\n"}),
        ("edit", {"path": str(root / LOG_PATH), "old_str": "3 MB", "new_str": "9 MB"}),
        ("bash", {"command": BREAK_THE_LOG, "description": "Append"}),
    ]
    with stand_in(instead or calls) as (address, heard):
        provider = {"COPILOT_PROVIDER_BASE_URL": address, "COPILOT_PROVIDER_TYPE": "anthropic"}
        run(
            program("copilot"), "-p", PROMPT, "--allow-all-tools", "--model", "claude-sonnet-4.5",
            **provider, COPILOT_PROVIDER_API_KEY="none", COPILOT_OFFLINE="true",
            COPILOT_ALLOW_ALL="true",
        )  # fmt: skip
    return heard


def codex(root, instead=None):
    change = "@@\n-- the largest is 3 MB 🙂\n+- the largest is 9 MB\n"
    calls = [
        ("exec_command", {"cmd": f"cat {SOURCE}", "login": False}),
        ("exec_command", {"cmd": FAIL, "login": False}),
        ("apply_patch", POLL),
        ("apply_patch", f"*** Begin Patch\n*** Update File: {LOG_PATH}\n{change}*** End Patch\n"),
        ("exec_command", {"cmd": BREAK_THE_LOG, "login": False}),
    ]
    with stand_in(instead or calls) as (address, heard):
        (home := Path.home() / ".codex").mkdir(exist_ok=True)
        (home / "config.toml").write_text(
            'model = "gpt-5.5"\nmodel_provider = "local"\ncheck_for_update_on_startup = false\n'
            # Its sandbox would put an empty `.git` into the temporary folder, above other tests.
            "sandbox_workspace_write.exclude_slash_tmp = true\n"
            "sandbox_workspace_write.exclude_tmpdir_env_var = true\n"
            "analytics.enabled = false\nfeatures.plugins = false\n"
            f'model_providers.local = {{ name = "local", base_url = "{address}/v1" }}\n'
            f'projects.{json.dumps(str(root), ensure_ascii=False)}.trust_level = "trusted"\n',
            encoding="utf-8",
        )
        # The only hooks are those that this test has just set up.
        run(
            program("codex"),
            "exec",
            "--dangerously-bypass-hook-trust",
            "-s",
            "workspace-write",
            PROMPT,
        )
    return heard


def gemini(root):
    change = {"old_string": "3 MB", "new_string": "9 MB", "instruction": "Correct the size"}
    calls = [
        ("run_shell_command", {"command": f"cat {SOURCE}"}),
        ("run_shell_command", {"command": FAIL}),
        ("write_file", {"file_path": str(root / "other.py"), "content": "poll(1)\n"}),
        ("replace", {"file_path": str(root / LOG_PATH), **change}),
        ("run_shell_command", {"command": BREAK_THE_LOG}),
    ]
    settings = {
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "tools": {"useRipgrep": False},
    }
    (home := Path.home() / ".gemini").mkdir(exist_ok=True)
    (home / "settings.json").write_text(json.dumps(settings))
    (home / "trustedFolders.json").write_text(json.dumps({str(root): "TRUST_FOLDER"}))
    with stand_in(calls) as (address, heard):
        run(
            program("gemini"), "-p", PROMPT, "--approval-mode", "yolo", "-m", "gemini-2.5-pro",
            GOOGLE_GEMINI_BASE_URL=address, GEMINI_API_KEY="none",
        )  # fmt: skip
    return heard


def assert_the_model_was_told(project, heard):
    assert "zip the exports on the fly" in heard[0]
    assert heard[-1].count("This project's memory") == 1
    assert heard[0].count("may bear on this request") == 1
    assert heard[-1].count("quotes an error") == 1
    assert heard[-1].count("brings back code") == 1 and not (project.root / "other.py").exists()
    assert heard[-1].count(f"1 decision about {SOURCE}") == 1
    assert "would change or remove the committed entry" in heard[-1]
    assert "3 MB" in project.read(LOG_PATH)
    assert "error[entry-type-unknown]" in heard[-1]


@pytest.mark.parametrize(
    ("agent", "configurations"),
    [
        (claude, ["claude"]),
        (codex, ["codex"]),
        (copilot, ["copilot"]),
        (gemini, ["gemini"]),
        (copilot, ["claude"]),
        (copilot, ["claude", "copilot"]),
    ],
)
def test_an_agent_hears_the_history_and_cannot_rewrite_it(project, agent, configurations):
    for name in configurations:
        project.ok("setup", name)
    assert_the_model_was_told(project, agent(project.root))


def test_the_plugin_beside_our_settings_and_another_called_worklog(project, tmp_path):
    command = {"type": "command", "command": "echo the other plugin speaks"}
    other = {
        ".claude-plugin/marketplace.json": {
            "name": "other", "owner": {"name": "Test"},
            "plugins": [{"name": "worklog", "source": "./p"}],
        },
        "p/.claude-plugin/plugin.json": {"name": "worklog"},
        "p/hooks/hooks.json": {"hooks": {"SessionStart": [{"hooks": [command]}]}},
    }  # fmt: skip
    project.write({tmp_path / "other" / path: json.dumps(value) for path, value in other.items()})
    for marketplace, plugin in [
        (tmp_path / "other", "worklog@other"),
        (CHECKOUT, "worklog-lsp@worklog-lsp"),
    ]:
        run(program("claude"), "plugin", "marketplace", "add", marketplace)
        run(program("claude"), "plugin", "install", plugin)
    project.ok("setup", "claude")
    heard = claude(project.root)
    assert_the_model_was_told(project, heard)
    assert "the other plugin speaks" in heard[0]


def test_copilot_can_still_edit_if_our_program_is_missing(project, monkeypatch):
    for name in ("claude", "copilot"):
        project.ok("setup", name)
    folders = os.environ["PATH"].split(os.pathsep)
    kept = (each for each in folders if not shutil.which("worklog-lsp", path=each))
    monkeypatch.setenv("PATH", os.pathsep.join(kept))
    copilot(project.root)
    assert "9 MB" in project.read(LOG_PATH)


TASK = "Look around, helper"


_ASKED = {"description": "Look", "prompt": TASK}
_WAIT = ("exec_command", {"cmd": "sleep 5", "login": False})


@pytest.mark.parametrize(
    ("agent", "calls"),
    [
        (claude, [("Agent", _ASKED | {"subagent_type": "general-purpose"})]),
        (copilot, [("task", _ASKED | {"agent_type": "general-purpose", "name": "look"})]),
        (codex, [("multi_agent_v1.spawn_agent", {"message": TASK}), _WAIT, _WAIT]),
    ],
)
def test_a_subagent_hears_the_dead_ends(project, agent, calls):
    project.ok("setup", agent.__name__)
    heard = agent(project.root, calls)
    own = [each for each in heard if TASK in each and PROMPT not in each]
    assert own and "Dead ends." in own[0] and "zip the exports" in own[0]
