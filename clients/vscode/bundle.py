"""Puts the server and its libraries into `bundled/`, which runs on any Python from 3.11 on."""

import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
BUNDLE = HERE / "bundled"
# pip judges markers by this machine, so what only another system or Python needs is named.
FOR_OTHER_SYSTEMS = ["colorama", "filelock", "typing-extensions"]
# PyYAML's compiled parser is optional, and pip's own records name folders of this machine.
LEFT_OUT = [
    "bin",
    "Scripts",
    "**/__pycache__",
    "**/*.so",
    "**/*.pyd",
    "*/direct_url.json",
    "*/RECORD",
]
MAIN = """\
import os
import sys

if sys.version_info < (3, 11):
    sys.exit("worklog-lsp needs Python 3.11 or later.")
sys.path.insert(0, os.path.join(os.path.dirname(os.path.abspath(__file__)), "libs"))

from worklog_lsp.__main__ import main

main()
"""


def bundle() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Bundling needs Python 3.11 or later; PYTHON names another interpreter.")
    libs = BUNDLE / "libs"
    shutil.rmtree(BUNDLE, ignore_errors=True)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target"]
    subprocess.run([*install, libs, CHECKOUT, *FOR_OTHER_SYSTEMS], check=True)
    for path in [path for pattern in LEFT_OUT for path in libs.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    (BUNDLE / "__main__.py").write_text(MAIN, encoding="utf-8")
    shutil.copy(CHECKOUT / "LICENSE", HERE)


if __name__ == "__main__":
    bundle()
