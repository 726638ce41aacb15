"""Everything that an earlier release offered is still offered. Additions are allowed."""

import json
import re

import pytest
import yaml

from tests.support.capabilities import EDITORS
from tests.support.sandbox import CHECKOUT, PROGRAM
from tests.support.wire import Wire
from worklog_lsp.analysis.operations import operations

LOG = ".worklog/LOG.md"
WORKSHEET = ".worksheets/ws-1798278348735-564ab060-fix-sorting.md"
WRONG_ENTRY = "\n#### 2026-03-20 | `decison` | a typo\n"
INVALID_PARAMS = -32602
REQUEST_FAILED = -32803
VALUES = {"string": "x", "strings": ["x"], "number": 1, "boolean": False}


class DecliningWire(Wire):
    """It declines every edit, so that each command meets the same, unchanged project."""

    def send(self, *messages):
        if "result" in messages[0] and self.received[-1]["method"] == "workspace/applyEdit":
            messages = [messages[0] | {"result": {"applied": False}}]
        super().send(*messages)


@pytest.fixture
def offered(recorded):
    return recorded["offered"]


@pytest.fixture
def wire(old_project):
    with DecliningWire([*PROGRAM, "serve"]) as wire:
        wire.capabilities = wire.start(old_project.root, EDITORS["vscode"])["capabilities"]
        yield wire


def key_paths(value, prefix=""):
    """Every key in a JSON value. A nested one is written as `outer.inner`."""
    if isinstance(value, list):
        return {path for each in value for path in key_paths(each, prefix)}
    if isinstance(value, dict):
        nested = (key_paths(each, f"{prefix}{key}.") for key, each in value.items())
        return {prefix + key for key in value}.union(*nested)
    return set()


def test_commands_flags_and_choices(box, offered):
    for command, old in offered["commands"].items():
        help_text = box.ok(*command.split(), "--help")
        option_lists = re.findall(r"(?m)^  (-[\w-]+(?:, -[\w-]+)*)", help_text)
        assert {*old["flags"]} <= {*", ".join(option_lists).split(", ")}, command
        assert {*old["choices"]} <= {*re.findall(r"\w+", help_text)}, command


def test_exit_codes(old_project):
    assert old_project.cli("check").code == 0
    assert old_project.append(LOG, WRONG_ENTRY).cli("check").code == 1
    assert old_project.cli("check", "--exit-zero").code == 0
    assert old_project.cli("close").code == 1
    assert old_project.cli("check", "--no-such-flag").code == 2


def test_json_keys(old_project, offered):
    old_project.append(LOG, WRONG_ENTRY).edit(WORKSHEET, "- [ ] Sort", "- [x] Sort")
    for command, keys in offered["json_keys"].items():
        assert {*keys} <= key_paths(old_project.json(*command.split())), command


def test_rule_codes(box, offered):
    assert {*offered["rule_codes"]} <= {each["code"] for each in box.json("rule")}


def test_settings(box, offered):
    values = {"severity": "{}", "per-file-ignores": "{}", "strict-brief": "true"}
    lines = "".join(f"{key} = {values.get(key, '[]')}\n" for key in offered["settings"])
    box.write({".worklog-lsp.toml": lines}).ok("check")
    box.append(".worklog-lsp.toml", "no-such-setting = 1\n").refused("check", code=2)


def test_lsp_commands_and_their_arguments(wire, offered):
    listed = wire.capabilities["executeCommandProvider"]["commands"]
    assert {*offered["lsp_commands"], *offered["lsp_passed_on_commands"]} <= {*listed}

    def accepts(command, arguments):
        """An operation may refuse these made-up values, but only after it has accepted them."""
        params = {"command": command, "arguments": [arguments]}
        error = wire.ask("workspace/executeCommand", params).get("error")
        assert not error or error["code"] in (INVALID_PARAMS, REQUEST_FAILED), (command, error)
        return not error or error["code"] != INVALID_PARAMS

    assert not accepts("worklog.recall", {"text": "x", "noSuchArgument": 1})
    for command, arguments in offered["lsp_commands"].items():
        # The changelog has the upgrade step for this one.
        arguments = {name: each for name, each in arguments.items() if name != "fresh"}
        every = {name: VALUES[each["type"]] for name, each in arguments.items()}
        required = {name: every[name] for name, each in arguments.items() if each["required"]}
        assert accepts(command, every), command
        assert accepts(command, required), command


def test_action_titles(old_project, wire, offered):
    box = old_project
    box.ok("new", "finished", "--part", "The only part")
    box.ok("part", "set", 1, "done", "--slug", "finished")
    plan = box.read("docs/plans/add-departure-relay.md")
    box.write({"docs/plans/undocumented.md": plan})
    places = [
        ("docs/worklogs/finished.md", "<!-- Work log"),
        ("docs/worklogs/live-map.md", "<!-- Work log"),
        (LOG, "map tiles"),
        (LOG, "cancelled sailings"),
        (WORKSHEET, "Sort by service day"),
        (WORKSHEET, "ends at 03:00"),
        ("docs/plans/undocumented.md", "status: completed"),
        ("docs/add-departure-relay.md", "# Add a departure relay"),
    ]
    for name in {name for name, _ in places}:
        wire.open((box.root / name).as_uri(), box.read(name))
        wire.diagnostics((box.root / name).as_uri())
    titles = set()
    for name, words in places:
        line = box.read(name).partition(words)[0].count("\n")
        params = {
            "textDocument": {"uri": (box.root / name).as_uri()},
            "range": {
                "start": {"line": line, "character": 0},
                "end": {"line": line, "character": len(box.read(name).splitlines()[line])},
            },
            "context": {"diagnostics": []},
        }
        titles |= {each["title"] for each in wire.ask("textDocument/codeAction", params)["result"]}
    # Each title counts for its longest opening, so "… anyway" does not stand in for the plain one.
    openings = offered["action_titles"]
    found = {max(filter(title.startswith, openings), key=len, default="") for title in titles}
    assert {*openings} <= found, titles


def test_diagnostic_source(old_project, wire, offered):
    uri = (old_project.root / LOG).as_uri()
    wire.open(uri, old_project.read(LOG) + WRONG_ENTRY)
    found = wire.diagnostics(uri, lambda params: params["diagnostics"])
    assert {each["source"] for each in found} == {offered["diagnostic_source"]}


def test_vscode_commands_and_settings(offered):
    manifest = json.loads((CHECKOUT / "clients/vscode/package.json").read_bytes())["contributes"]
    commands = {each["command"]: each["title"] for each in manifest["commands"]}
    assert offered["vscode"]["commands"].items() <= commands.items()
    assert {*offered["vscode"]["settings"]} <= {*manifest["configuration"]["properties"]}


def test_neovim_commands_and_settings(offered):
    """This reads the plugin's source, so that it needs no Neovim. tests/editors runs the plugin."""
    files = (CHECKOUT / "clients/neovim").rglob("*.lua")
    source = "".join(path.read_text(encoding="utf-8") for path in files)
    assert "nvim_create_user_command('Worklog'" in source
    names = {*re.findall(r"(?m)^  (\w+) = ", source), *(e.usage.split()[0] for e in operations())}
    assert {*offered["neovim"]["subcommands"]} <= names
    assert {*offered["neovim"]["settings"]} <= {*re.findall(r"vim\.g\.(\w+)", source)}


def test_pre_commit_id(offered):
    hooks = yaml.safe_load((CHECKOUT / ".pre-commit-hooks.yaml").read_bytes())
    assert offered["pre_commit_id"] in [each["id"] for each in hooks]
