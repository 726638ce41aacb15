"""However a file was saved or formatted, it gives the clean file's result or names the cause."""

import re
import subprocess

import pytest

from tests.support import texts
from tests.support.texts import BRIEF_PATH, LOG_PATH, WORKLOG_PATH, WORKSHEET_PATH
from tests.support.tools import node_file

# One fault in each file shows that the file is still being read.
FAULTY = texts.PROJECT | {
    name: texts.PROJECT[name].replace(old, new)
    for name, old, new in [
        (LOG_PATH, "`question`", "`qestion`"),
        (BRIEF_PATH, "500 rows", "700 rows"),
        (WORKLOG_PATH, "whole work", "9"),
        (WORKSHEET_PATH, "[x] Which", "[ ] Which"),
        (texts.PLAN_PATH, "completed", "done"),
        (texts.DOC_PATH, "(plans/", "(old/"),
    ]
}


def below_line_one(change):
    return lambda text: text.partition("\n")[0] + "\n" + change(text.partition("\n")[2])


SAME_RESULT = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mixed line ends": lambda text: text.replace("\n\n", "\r\n\n"),
    "no final newline": lambda text: text.rstrip("\n"),
    "trailing spaces": below_line_one(lambda text: text.replace("\n", " \t\n")),
    "non-breaking spaces": below_line_one(
        lambda text: (
            text.replace(" ", "\u00a0")
            .replace("[\u00a0]", "[ ]")
            .replace("-\u00a0[", "- [")
            .replace("]\u00a0", "] ")
        )
    ),
    "curly quotes": lambda text: text.replace("'", "’"),
    "upper-case headings": lambda text: re.sub(r"(?m)^## .*", lambda found: found[0].upper(), text),
    "deeper headings": lambda text: re.sub(r"(?m)^(#{2,3}) ", r"\1# ", text),
    "star bullets": lambda text: re.sub(r"(?m)^- (?!\[)", "*   ", text),
    "plain dashes": lambda text: text.replace("—", "-"),
    "no blank lines": lambda text: re.sub(r"\n\n(?=[#|-][^-])", "\n", text),
}


def result(box):
    # The sound work log's hash is of no repository.
    found = box.json("check", "--ignore", "commit-unreachable")
    status = box.json("status")
    for history in filter(None, [status["history"], *status["histories"]]):
        del history["has_merge_drivers"]
    return sorted((each["path"], each["code"]) for each in found), status


@pytest.fixture
def clean(box):
    found = result(box.write(FAULTY))
    assert {path for path, _ in found[0]} == {*texts.OURS}
    return found


def plain(found):
    return repr(found).replace("\\xa0", " ").replace("—", "-")


@pytest.mark.parametrize("way", SAME_RESULT)
def test_the_result_is_that_of_the_clean_file(box, clean, way):
    box.commit(day="2026-03-01")
    box.write({name: SAME_RESULT[way](FAULTY[name]) for name in texts.OURS})
    assert plain(result(box)) == plain(clean)


def test_utf16_is_named_and_still_checked_but_never_written(box, clean):
    box.write({name: FAULTY[name].encode("utf-16") for name in texts.OURS})
    assert result(box)[0] == sorted(clean[0] + [(name, "encoding-not-utf8") for name in texts.OURS])
    box.refused("check", "--fix", "--unsafe-fixes")
    assert "UTF-16" in box.refused("log", "add", "gotcha", "x")


@pytest.mark.parametrize(
    "name", [LOG_PATH, BRIEF_PATH, WORKLOG_PATH, WORKSHEET_PATH, texts.DOC_PATH]
)
def test_windows_1252_is_the_only_finding_and_names_the_line(box, name):
    text = FAULTY[name].replace("\n\n", "\né\n", 1)
    (finding,) = box.write(FAULTY | {name: text.encode("cp1252", "replace")}).json("check", name)
    line = 1 if name == WORKSHEET_PATH else 2
    assert (finding["code"], finding["line"], f"line {line}" in finding["message"]) == (
        "encoding-not-utf8",
        line,
        True,
    )


@pytest.mark.parametrize("spelling", [r"\1/\2/\3", r"\3.\2.\1", r"\1‑\2‑\3"])
def test_other_date_spellings_are_named_and_nothing_else(box, spelling):
    respelt = {
        name: re.sub(r"(2026)-(\d\d)-([12][3-9]|20)", spelling, texts.PROJECT[name])
        for name in texts.OURS
    }
    assert {*box.write(texts.PROJECT | respelt).faults()} == {"date-invalid"}
    box.ok("check", "--fix")
    assert box.read(LOG_PATH) == texts.LOG


def test_prettier(box, clean):
    box.commit(day="2026-03-01")
    subprocess.run(
        [node_file(".bin/prettier"), "--log-level=error", "--write", *texts.OURS], check=True
    )
    assert box.read(WORKLOG_PATH) != FAULTY[WORKLOG_PATH]
    assert result(box) == clean


def test_rumdl_moves_heading_levels_which_is_named_and_repaired(box, clean):
    box.commit(day="2026-03-01")
    subprocess.run(["rumdl", "fmt", "--no-cache", "--quiet", *texts.OURS], capture_output=True)
    assert {*result(box)[0]} - {*clean[0]} == {(LOG_PATH, "entry-heading-malformed")}
    box.cli("check", "--fix", LOG_PATH)
    assert result(box) == clean


@pytest.mark.parametrize(
    "tool",
    ["prettier --write", "mdformat", "markdownlint --dot --fix", "rumdl fmt --no-cache"],
    ids=lambda tool: tool.split()[0],
)
def test_no_formatter_and_we_undo_each_other(box, tool):
    commands = [
        "log init --agents",
        *(f"log add gotcha fact-{n}_*.py --file __init__.py" for n in range(22)),
        "log add failure zip -m https://example.com --supersedes fact-3_*.py",
        "log promote fact-1_*.py",
        "new map --part Route --part Boat",
        "item add Labels --part 1",
        "part set 2 dropped --reason Late",
        "worksheet new sorting --task Sort",
    ]
    for command in commands:
        box.ok(*command.split())
    box.commit()
    before = box.json("check")
    name, *options = tool.split()
    program = node_file(f".bin/{name}") if name in ("prettier", "markdownlint") else name
    files = [path for path in box.snapshot() if path.suffix == ".md"]
    subprocess.run([program, *options, *files], capture_output=True)
    formatted = box.snapshot()
    assert [each["code"] for each in box.json("check")] == [each["code"] for each in before]
    for command in (
        "check --fix --unsafe-fixes",
        "brief --check",
        "brief",
        "update",
        "log init --agents",
    ):
        box.ok(*command.split())
    assert box.snapshot() == formatted
