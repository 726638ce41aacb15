import os

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from tests.support.sandbox import TODAY, Sandbox  # noqa: E402

# HYPOTHESIS_PROFILE=search looks for new failures; the default run is seeded and quick.
_common = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("seeded", derandomize=True, max_examples=80, **_common)
settings.register_profile("search", derandomize=False, max_examples=1500, **_common)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture
def box(tmp_path, monkeypatch):
    """An empty project, as the current folder, with a fixed date and no user settings."""
    root, home = tmp_path.resolve() / "my prøject", tmp_path / "home"
    root.mkdir()
    home.mkdir()
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    for name in (
        "NO_COLOR",
        "FORCE_COLOR",
        "XDG_CONFIG_HOME",
        "XDG_CACHE_HOME",
        "XDG_STATE_HOME",
        "CLAUDE_PROJECT_DIR",
        "WORKLOG_NO_CACHE",
        "GITHUB_STEP_SUMMARY",
    ):
        monkeypatch.delenv(name, raising=False)
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("WORKLOG_TODAY", TODAY)
    monkeypatch.setenv("WORKLOG_DEBUG", "1")
    monkeypatch.chdir(root)
    if os.name == "nt":
        # Windows wants a privilege for them, and Wine only pretends to make them.
        monkeypatch.setattr(os, "symlink", lambda *_, **__: pytest.skip("needs symbolic links"))
    return Sandbox(root)


#: These start editors, installers, servers or many processes, or try many inputs.
SLOW = (
    "tests/editors/", "test_installing", "test_limits", "properties", "test_corpus",
    "tests/lsp/test_workspace", "tests/lsp/test_protocol", "neovim]", "helix]", "test_writing",
    "test_hook_commands", "test_real_agents", "test_merge_drivers", "test_git_failures",
    "test_other_writers", "formatter",
    "commands_run_in_order", "no_git_program", "test_compatibility", "test_any_client",
    "test_portability",
)  # fmt: skip


def pytest_collection_modifyitems(items):
    for item in items:
        if any(each in item.nodeid for each in SLOW):
            item.add_marker(pytest.mark.slow)
