import json
import os
import subprocess

import click
import pytest

from tests.support import texts
from tests.support.sandbox import PROGRAM
from tests.support.texts import LOG, LOG_PATH, WORKLOG, WORKLOG_PATH
from tests.support.tools import node_file, posix_only
from worklog_lsp import __version__
from worklog_lsp.cli import terminal
from worklog_lsp.cli.main import program

BAD_LOG = LOG.replace("`failure`", "`failur`")


@pytest.fixture
def faulty(box):
    return box.write({LOG_PATH: BAD_LOG})


def test_text_shows_the_place_the_code_and_the_marked_source(box):
    box.write({WORKLOG_PATH: WORKLOG.replace("| in progress", "| In Progress")})
    assert box.cli("check") == (
        1,
        f"{WORKLOG_PATH}:20:18: error[part-status-unknown] `In Progress` is not a status. "
        "Write `in progress`.\n"
        "  20 | | 2 | Writer 🙂 | In Progress | 2026-03-09 | | Waits for item #2 |\n"
        "     |                   ^^^^^^^^^^^\n"
        "     = fix (safe): Change to `in progress`\n\n"
        "Checked 1 file: 1 error.\nFixable: 1 with `--fix`.\n",
        "",
    )


def test_json_is_relative_to_the_current_folder(faulty, monkeypatch):
    faulty.write({"src/a": ""})
    monkeypatch.chdir("src")
    assert json.loads(faulty.cli("check", "--output-format", "json").out) == [
        {
            "path": f"../{LOG_PATH}", "line": 13, "column": 20, "end_line": 13, "end_column": 26,
            "code": "entry-type-unknown", "severity": "error", "fix": "unsafe",
            "message": "`failur` is not an entry type. "
            "Use `decision`, `failure`, `gotcha` or `question`.",
        }
    ]  # fmt: skip


def test_exit_codes(faulty):
    flags = [
        [],
        ["--exit-zero"],
        ["--ignore", "entry-type-unknown,entry-style"],
        ["--fix"],
        ["--no-such"],
    ]
    assert [faulty.cli("check", *each).code for each in flags] == [1, 0, 0, 1, 2]
    assert "nowhere.md: no such file" in faulty.refused(
        "check", "nowhere.md", "--exit-zero", code=2
    )
    assert "`entry-style`" in faulty.refused("check", "--ignore", "entry-stile", code=2)
    assert faulty.write({"README.md": "```"}).cli("check", "README.md").code == 0


def test_fix_with_diff_writes_nothing(faulty):
    outcome = faulty.cli("check", "--fix", "--unsafe-fixes", "--diff")
    assert "+#### 2026-02-20 | `failure` |" in outcome.out
    assert (outcome.code, faulty.read(LOG_PATH)) == (1, BAD_LOG)


def test_nested_projects_are_found_and_foreign_folders_skipped(box):
    folders = (
        "a",
        "packages/b",
        "docs/c",
        "node_modules/d",
        "vendor/e",
        "out/f",
        ".cache/g",
        "old/h",
    )
    box.write({f"{folder}/{LOG_PATH}": BAD_LOG for folder in folders})
    box.write({".gitignore": "out/\n", ".worklog-lsp.toml": 'exclude = ["old"]'}).commit()
    found = [each["path"] for each in box.json("check") if each["severity"] == "error"]
    assert sorted(found) == [f"{folder}/{LOG_PATH}" for folder in ("a", "docs/c", "packages/b")]
    assert box.faults("packages") == ["entry-type-unknown"]


def test_github_annotations_are_escaped(box):
    box.write(
        {
            "a,b: 100%/.worklog/LOG.md": LOG
            + "\n#### 2026-03-15 | `gotcha` | x\nsupersedes: 2026-03-14 exports 100%\n"
        }
    )
    box.edit("a,b: 100%/.worklog/LOG.md", "500 rows", "50% rows")
    line = box.cli("check", "--output-format", "github").out
    assert line.startswith(
        "::error file=a%2Cb%3A "
        "100%25/.worklog/LOG.md,line=28,endLine=28,col=1,endColumn=36,"
        "title=supersedes-unknown::No entry"
    )
    box.edit("a,b: 100%/.worklog/LOG.md", "exports 100%", "exports")
    assert "50%25 rows" in box.cli("check", "--output-format", "github").out


def test_sarif_validates_against_its_schema(box):
    box.write(
        {
            f"a b/{LOG_PATH}": BAD_LOG
            + "\n#### 2026-03-15 | `gotcha` | x — y\nsupersedes: 2026-03-14 exports\n"
        }
    )
    box.edit(f"a b/{LOG_PATH}", "500 rows", "[n] {0} rows")
    report = json.loads(box.cli("check", "--output-format", "sarif").out)
    schema = json.loads(node_file("@microsoft/jest-sarif/**/sarif-2.1.0*.json").read_text("utf-8"))
    pytest.importorskip("jsonschema", exc_type=ImportError).validate(report, schema)
    first, second = report["runs"][0]["results"]
    assert first["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b/.worklog/LOG.md"},
        "region": {"startLine": 13, "startColumn": 20, "endLine": 13, "endColumn": 26},
    }
    assert r"\[n\] {{0}} rows" in second["message"]["text"]


@pytest.mark.parametrize(("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
@posix_only
def test_colour_on_a_terminal(faulty, environment, coloured):
    ours, theirs = os.openpty()
    subprocess.run(
        [*PROGRAM, "check"], stdout=theirs, env=os.environ | {"TERM": "xterm"} | environment
    )
    output = os.read(ours, 9999)
    os.close(ours)
    os.close(theirs)
    assert b"entry-type-unknown" in output
    assert (b"\x1b[" in output) == coloured


def test_a_files_text_cannot_steer_the_terminal(faulty):
    assert "\x1b" not in faulty.edit(LOG_PATH, "zip", "\x1b[2J").cli("check").out


@posix_only
def test_an_ascii_terminal(faulty):
    faulty.edit(LOG_PATH, "zip the", "zip → 日")
    ours, theirs = os.openpty()
    environment = os.environ | {"PYTHONIOENCODING": "ascii", "NO_COLOR": "1"}
    assert subprocess.run([*PROGRAM, "check"], stdout=theirs, env=environment).returncode == 1
    assert b"zip -> ? exports" in os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)


def test_a_closed_pipe(faulty):
    read, write = os.pipe()
    os.close(read)
    done = subprocess.run([*PROGRAM, "check"], stdout=write, stderr=subprocess.PIPE)
    os.close(write)
    assert (done.returncode, done.stderr) == (1, b"")


@posix_only
def test_progress_is_shown_on_a_terminal_once_a_run_is_slow(monkeypatch):
    ours, theirs = os.openpty()
    monkeypatch.setattr(terminal, "_PROGRESS_AFTER_SECONDS", 0)
    with open(theirs, "w") as stream, monkeypatch.context() as patch:
        patch.setattr("sys.stderr", stream)
        with terminal.progress("Looking") as progress:
            progress.text, output = "Checking 1/2", b""
            while b"1/2" not in output:
                output += os.read(ours, 999)
        assert os.read(ours, 9999).endswith(b"\r\x1b[K")
    os.close(ours)


def test_a_bad_date_variable_is_named(box, monkeypatch):
    monkeypatch.setenv("WORKLOG_TODAY", "tomorrow")
    assert "WORKLOG_TODAY" in box.refused("check", code=2)


def commands(group=program, path=()):
    yield path
    for name, command in group.commands.items() if isinstance(group, click.Group) else ():
        yield from commands(command, (*path, name))


@pytest.mark.parametrize("path", [*commands()], ids=" ".join)
def test_each_commands_help_has_an_example_of_it(box, path):
    assert f"Example:\n    worklog-lsp {' '.join(path)}" in box.ok(*path, "--help")


def test_version_rule_and_shell_completion(box):
    assert box.ok("--version") == f"worklog-lsp {__version__}\n"
    assert "Fix: Correct the field" in box.ok("rule", "slug-mismatch")
    assert "`slug-mismatch`" in box.refused("rule", "slug-mismach", code=2)
    assert "complete -o" in box.process("completion", "bash").out
    asking = {
        "_WORKLOG_LSP_COMPLETE": "bash_complete",
        "COMP_WORDS": "worklog-lsp rule slug",
        "COMP_CWORD": "2",
    }
    assert box.process(env=asking).out == "plain,slug-mismatch\n"


class TestSettings:
    @pytest.mark.parametrize(
        ("settings", "severities"),
        [
            ('ignore = ["entry-type-unknown"]', []),
            ('severity.entry-type-unknown = "off"', []),
            ('severity.entry-type-unknown = "hint"', ["hint"]),
            ('per-file-ignores."LOG.md" = ["entry-type-unknown"]', []),
            ('per-file-ignores."docs/**" = ["entry-type-unknown"]', ["error"]),
            ('exclude = [".worklog/"]', []),
        ],
    )
    @pytest.mark.parametrize("name", [".worklog-lsp.toml", "pyproject.toml"])
    def test_both_files_are_read_alike(self, faulty, name, settings, severities):
        faulty.write(
            {name: "\ufeff" + "[tool.worklog-lsp]\r\n" * (name == "pyproject.toml") + settings}
        )
        assert [each["severity"] for each in faulty.json("check")] == severities

    @pytest.mark.parametrize(
        ("settings", "says"),
        [
            ("strict_brief = true", "the nearest is `strict-brief`"),
            ('ignore = ["entry-stile"]', "the nearest is `entry-style`"),
            ('severity.entry-style = "warn"', "the nearest is `warning`"),
            ('exclude = "docs"', "list of strings"),
            ("ignore = [", "not valid TOML"),
        ],
    )
    @pytest.mark.parametrize("command", ["check", "status"])
    def test_a_fault_is_named(self, faulty, command, settings, says):
        assert says in faulty.write({".worklog-lsp.toml": settings}).refused(command, code=2)

    def test_a_broken_pyproject_that_is_not_about_us_is_not_our_business(self, faulty):
        assert faulty.write({"pyproject.toml": "[[["}).faults() == ["entry-type-unknown"]


class TestIgnoreComments:
    def test_one_covers_the_entry_that_follows_and_no_other(self, faulty):
        faulty.edit(LOG_PATH, "`question`", "`qestion`").commit()
        faulty.act(LOG_PATH, "`failur`", "Ignore entry-type-unknown here")
        assert "<!-- worklog-ignore: entry-type-unknown -->\n#### 2026-02-20" in faulty.read(
            LOG_PATH
        )
        assert [each["line"] for each in faulty.json("check") if each["severity"] == "error"] == [
            26
        ]

    def test_one_for_a_row_goes_above_its_table(self, box):
        box.write({WORKLOG_PATH: WORKLOG.replace("whole work", "9")}).act(
            WORKLOG_PATH, "| 9", "Ignore"
        )
        assert "<!-- worklog-ignore: part-unknown -->\n\n| # | Item" in box.read(WORKLOG_PATH)
        assert box.faults() == []

    def test_line_one_stays_line_one(self, box):
        box.write({WORKLOG_PATH: WORKLOG.replace("=exports", "=old")}).act(
            WORKLOG_PATH, "=old", "Ignore"
        )
        assert box.read(WORKLOG_PATH).split("\n")[1:4] == [
            "",
            "<!-- worklog-ignore-file: slug-mismatch -->",
            "",
        ]
        assert box.faults() == []

    def test_one_for_a_brief_line_covers_only_that_line(self, box):
        box.write(texts.PROJECT).append(
            texts.BRIEF_PATH, "- 2026-03-01 — Tea?\n- 2026-03-01 — Milk?\n"
        )
        box.act(texts.BRIEF_PATH, "Tea?", "Ignore brief-unbacked here")
        assert box.faults() == ["brief-unbacked"]

    def test_one_in_a_fence_is_an_example(self, faulty):
        faulty.append(LOG_PATH, "```\n<!-- worklog-ignore-file: entry-type-unknown -->\n```\n")
        assert faulty.faults() == ["entry-type-unknown"]
