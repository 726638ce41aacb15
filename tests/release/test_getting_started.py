"""Each step of docs/getting-started.md works, and prints what the page says."""

import re
import subprocess

from tests.support.sandbox import CHECKOUT
from tests.support.tools import posix_only


@posix_only
def test_the_steps_run_in_order_in_a_repository(box):
    box.write({"a.js": ""}).commit()
    page = (CHECKOUT / "docs/getting-started.md").read_text(encoding="utf-8")
    steps = re.findall(r"(?ms)^```(bash|text)\n(.*?)^```$", page)
    exit_codes, output = [], ""
    for language, block in steps:
        if language == "bash":
            done = subprocess.run(["bash", "-ec", block], capture_output=True, encoding="utf-8")
            exit_codes.append(done.returncode)
            output = done.stdout + done.stderr
        else:
            assert output.startswith(block.strip())
    # Only the check that shows the mistake fails.
    assert exit_codes == [0, 0, 0, 1, 0, 0]
    assert "failure: polling the feed" in output
