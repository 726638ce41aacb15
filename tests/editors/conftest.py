import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.editors.tools import EXAMPLE, EXAMPLE_TODAY, program


@pytest.fixture
def project(box, monkeypatch):
    """An empty project, where an editor finds our server and none of the user's settings."""
    for name in [name for name in os.environ if name.startswith(("XDG_", "VSCODE_", "TMUX"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("WORKLOG_TODAY", EXAMPLE_TODAY)
    return box


@pytest.fixture
def example(project):
    shutil.copytree(EXAMPLE, project.root, dirs_exist_ok=True)
    return project


@pytest.fixture
def marksman(monkeypatch):
    """conda-forge's build starts only if it is told where its .NET is."""
    prefix = Path(program("marksman")).parents[1]
    if (prefix / "lib/dotnet").is_dir():
        monkeypatch.setenv("CONDA_PREFIX", str(prefix))
        monkeypatch.setenv("DOTNET_ROOT", str(prefix / "lib/dotnet"))
