"""Accepting a completion in the middle of a line loses and doubles nothing."""

import pytest

from tests.support import texts
from tests.support.texts import BRIEF_PATH, LOG_PATH, PLAN_PATH, WORKLOG_PATH
from worklog_lsp.text.document import Edit

DATED = "#### 2026-03-20 | "
NEW = f"{DATED}`gotcha` | tea\n"


@pytest.mark.parametrize(
    ("name", "text", "label", "result"),
    [
        (LOG_PATH, f"{DATED}‸never poll", "gotcha", f"{DATED}`gotcha` | never poll"),
        (LOG_PATH, f"{DATED}`fa‸ilure` | tea", "gotcha", f"{DATED}`gotcha` | tea"),
        (LOG_PATH, f"{DATED}‸bug | tea", "gotcha", f"{DATED}`gotcha` | tea"),
        (LOG_PATH, f"{NEW}→ src/e‸xport.py", "export.py", f"{NEW}→ src/export.py"),
        (LOG_PATH, f"{NEW}→ s‸rc/export.py", "src/", f"{NEW}→ src/export.py"),
        (WORKLOG_PATH, "See item #‸1.", "2", "See item #2."),
    ],
)
def test_only_the_token_at_the_cursor_is_replaced(box, name, text, label, result):
    sound = texts.PROJECT[name]
    chosen = box.write(texts.PROJECT).complete(name, f"{sound}\n{text}")[label]
    after = box.file(name).document.apply([Edit(chosen.span, chosen.text)])
    assert after.text == f"{sound}\n{result}"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (LOG_PATH, f"{NEW}supersedes: ‸ → src/export.py"),
        (LOG_PATH, f"{NEW}→ ‸src/export.py"),
        (BRIEF_PATH, "## Constraints in force\n- ‸words of my own"),
        (BRIEF_PATH, "## ‸Roadmap"),
        (WORKLOG_PATH, "### ‸Use TSV"),
    ],
)
def test_nothing_is_offered_that_would_take_the_rest_of_the_line(box, name, text):
    assert box.write(texts.PROJECT).complete(name, f"{texts.PROJECT[name]}\n{text}") == {}


def test_a_comment_in_front_matter_stays(box):
    chosen = box.complete(PLAN_PATH, "---\nstatus: ‸ # ask first\n---\n")["todo"]
    after = box.file(PLAN_PATH).document.apply([Edit(chosen.span, chosen.text)])
    assert after.lines[1] == "status: todo # ask first"
