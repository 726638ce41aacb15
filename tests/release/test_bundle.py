"""The server that the VS Code extension carries. `npm run package` builds it."""

import json
import os
import sys

import pytest

import worklog_lsp
from tests.support import texts
from tests.support.sandbox import CHECKOUT
from tests.support.wire import Wire

BUNDLE = CHECKOUT / "clients/vscode/bundled"


@pytest.fixture
def libs():
    if not BUNDLE.is_dir():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("the bundle is not built")
    return BUNDLE / "libs"


def test_it_has_each_licence_and_no_compiled_file(libs):
    assert not [each for each in libs.rglob("*") if each.suffix in (".so", ".pyd", ".dll", ".exe")]
    for package in libs.glob("*.dist-info"):
        names = (each.name.upper() for each in package.rglob("*"))
        assert any(name.startswith(("LICEN", "COPYING")) for name in names), package


@pytest.mark.slow
def test_it_answers_on_a_bare_python(box, libs):
    box.write(
        {
            texts.LOG_PATH: texts.LOG.replace(
                "supersedes: 2026-02-02 exports are", "supersedes: 2026-02-03"
            )
        }
    )
    uri = (box.root / texts.LOG_PATH).as_uri()
    # -S hides every installed package, and -B keeps compiled files out of the bundle.
    with Wire([sys.executable, "-I", "-S", "-B", BUNDLE, "serve"]) as wire:
        wire.start(box.root, {})
        wire.open(uri, box.read(texts.LOG_PATH))
        assert "Did you mean" in str(wire.diagnostics(uri))


@pytest.mark.parametrize("name", ["vscode/package.json", "claude-code/.claude-plugin/plugin.json"])
def test_every_package_has_one_version(name):
    manifest = json.loads((CHECKOUT / "clients" / name).read_bytes())
    assert manifest["version"] == worklog_lsp.__version__
