"""Programs that some tests need, and that `.ci/run` installs."""

import os

import pytest

from tests.support.sandbox import CHECKOUT

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell, signals or modes")


def node_file(pattern):
    found = sorted((CHECKOUT / ".tools/node/node_modules").glob(pattern))
    if not found:
        reason = f"needs {pattern} in .tools/node; .ci/run shows how to install it"
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    return found[-1]
