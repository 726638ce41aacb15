"""Each step of docs/getting-started.md works, and prints what the page says."""

import re
import subprocess

from tests.support.sandbox import CHECKOUT
from tests.support.tools import posix_only


@posix_only
def test_the_steps_run_in_order_from_an_empty_folder(box):
    page = (CHECKOUT / "docs/getting-started.md").read_text(encoding="utf-8")
    steps = re.findall(r"(?ms)^```(bash|markdown|text)\n(.*?)^```$", page)
    exit_codes, output = [], ""
    for language, block in steps:
        if language == "bash":
            done = subprocess.run(["bash", "-ec", block], capture_output=True, encoding="utf-8")
            exit_codes.append(done.returncode)
            output = done.stdout + done.stderr
        elif language == "markdown":
            box.append(".worklog/LOG.md", f"\n{block}")
        else:
            assert output.startswith(block.strip())
    # Only the check that shows the mistake fails.
    assert exit_codes == [0, 0, 1, 0, 0]
    assert "`decision` | the tide feed" in box.git("show", "HEAD:.worklog/LOG.md")
    assert "decision: the tide feed" in box.read(".worklog/BRIEF.md")
