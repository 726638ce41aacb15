"""Whatever happens to the project or to the cache, a cached result is the fresh one."""

import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.support import texts
from tests.support.changes import step
from tests.support.texts import LOG_PATH, WORKLOG_PATH
from worklog_lsp.agents.events import Event
from worklog_lsp.agents.handlers import handle
from worklog_lsp.analysis import cached
from worklog_lsp.project import cache, memory

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
DEAD_END = "\n#### 2026-03-19 | `failure` | polling\n\n- avoid: `poll(`\n\n→ src/export.py\n"
EVENTS = [
    {"hook_event_name": "UserPromptSubmit", "prompt": "write the pages, and zip the exports"},
    *({"hook_event_name": "PostToolUse", "tool_input": {"path": name}}
      for name in ("src/export.py", "src/rows.py", "api/tea.py")),
    *({"hook_event_name": "PreToolUse", "tool_input": {"path": name, "content": "poll(1)"}}
      for name in ("src/export.py", "src/rows.py")),
]  # fmt: skip


def files():
    return [path for path in Path(memory.home(), "results").glob("*") if path.is_file()]


def answers(box):
    return [box.cli("check", "--hints"), *(handle(Event(each)) for each in EVENTS)]


@pytest.fixture
def repo(box):
    box.write(texts.PROJECT).append(LOG_PATH, DEAD_END).commit()
    return box


@pytest.fixture
def checked(monkeypatch):
    """The names of the files that were really checked."""
    names, findings = [], cached.findings
    monkeypatch.setattr(
        cached, "findings", lambda f, *a: names.append(f.path.name) or findings(f, *a)
    )
    return names


@pytest.mark.parametrize("seed", range(3))
def test_cached_results_are_fresh_ones_properties(repo, monkeypatch, seed):
    chance = random.Random(seed)
    repo.git("branch", "side")
    for _ in range(20):
        step(repo, chance)
        monkeypatch.setenv("WORKLOG_TODAY", chance.choice(["2026-03-20"] * 5 + ["2026-06-01"]))
        cached = answers(repo)
        with monkeypatch.context() as inner:
            inner.setenv(cache.VARIABLE, "1")
            assert cached == answers(repo)


@pytest.mark.parametrize(
    "own",
    [
        {".config/git/ignore": ""},
        {"rules": "", ".gitconfig": "[core]\n\texcludesFile = ~/rules # mine\n"},
        {"my #1": "", ".config/git/config": '[core] excludesfile="~/my #1"\r\n'},
        {"rules": "", ".gitconfig": "[include]\npath = b", "b": "[core]\nexcludesfile = ~/rules"},
    ],
)
def test_the_users_own_ignore_rules_count(box, monkeypatch, own):
    for name in ("XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"):
        monkeypatch.delenv(name, raising=False)
    box.write({"README.md": "# Read me\n"}).commit()
    box.write(texts.PROJECT | {Path.home() / name: text for name, text in own.items()})
    for rule in ("", Path(WORKLOG_PATH).name, ""):
        box.write({Path.home() / next(iter(own)): rule})
        assert ("worklog-ignored" in box.faults()) == bool(rule)


def test_another_git_configuration_has_results_of_its_own(box, monkeypatch, tmp_path):
    box.write({"README.md": "# Read me\n"}).commit()
    box.write(texts.PROJECT | {tmp_path / "other/git/ignore": Path(WORKLOG_PATH).name})
    assert "worklog-ignored" not in box.faults()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "other"))
    assert "worklog-ignored" in box.faults()


def test_a_nested_project_that_gets_its_own_repository_is_checked_again(repo):
    repo.write({f"sub/{name}": text for name, text in texts.PROJECT.items()}).commit()
    repo.git("rm", "--quiet", "sub/src/export.py")
    repo.commit()
    before = repo.cli("check", "--hints")
    repo.git("init", "sub")
    assert before != repo.cli("check", "--hints") == repo.cli("check", "--hints", "--no-cache")


def test_only_what_read_a_changed_file_is_checked_again(repo, checked):
    first = repo.cli("check", "--hints")
    checked.clear()
    assert repo.cli("check", "--hints") == first and checked == []
    repo.edit(WORKLOG_PATH, "slug=exports", "slug=exporst")
    assert repo.faults() == ["slug-mismatch"] and "LOG.md" not in checked
    assert repo.faults("--ignore", "slug-mismatch") == []


def test_no_cache_neither_reads_nor_writes(repo, checked):
    for command in (["check", "--no-cache"], ["--no-cache", "why"], ["why", "--no-cache"]):
        repo.ok(*command)
    assert checked and files() == []
    repo.ok("check")
    assert files()


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"zip", b"tar")]
)
def test_a_damaged_cache_counts_as_empty(repo, damage):
    before = answers(repo)
    for path in files():
        path.write_bytes(damage(path.read_bytes()))
    assert answers(repo) == before
    shutil.rmtree(memory.home())
    Path(memory.home()).write_text("no folder")
    assert answers(repo) == before


def test_many_processes_share_it(repo):
    repo.edit(WORKLOG_PATH, "slug=exports", "slug=old")
    with ThreadPoolExecutor() as pool:
        outcomes = {*pool.map(lambda _: repo.process("check", "--json"), range(6))}
    assert len(outcomes) == 1 and "slug-mismatch" in json.dumps(outcomes.pop().out)


def test_it_holds_no_secret_and_stays_within_its_size(repo, monkeypatch):
    leak = f"\n#### 2026-03-20 | `failure` | {TOKEN}\n- avoid: `{TOKEN}`\n"
    leak += f"- `error {TOKEN}`\n→ {TOKEN}\n"
    repo.append(LOG_PATH, leak)
    answers(repo)
    handle(Event({"hook_event_name": "PostToolUse", "tool_input": {"command": "a"}, "error": "b"}))
    assert len(files()) > 5
    assert not any(TOKEN[10:].lower().encode() in each.read_bytes().lower() for each in files())
    monkeypatch.setattr(cache, "MOST_BYTES", 3000)
    for number in range(9):
        cache.store(number, "x" * 900)
    assert 0 < sum(each.stat().st_size for each in files()) <= 3000
