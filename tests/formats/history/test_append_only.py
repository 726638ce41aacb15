import os

import pytest

from tests.support import texts
from tests.support.texts import LOG, LOG_PATH

BULLET = "- the archive needs its size up front\n"
ZIP = f"#### 2026-02-20 | `failure` | zip the exports on the fly\n\n{BULLET}\n"
QUESTION = "\n#### 2026-03-14 | `question` | do exports need a header row?\n"
NEW = "#### 2026-03-20 | `gotcha` | tea is hot\n"


@pytest.fixture
def repo(box):
    box.write(texts.PROJECT).commit()
    return box


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        ("up front", "at the end", "manual"),
        ("3 MB", "3.0 MB", "manual"),
        (BULLET, BULLET + "- and more\n", "manual"),
        ("zip the exports", "tar the exports", "manual"),
        ("`failure`", "`gotcha`", "manual"),
        ("2026-02-20", "2026-02-21", "manual"),
        ("a header row", "a footer row", "manual"),
        (BULLET, f"<!-- {BULLET} -->\n", "manual"),
        (BULLET, "", "unsafe"),
        ("→ src/export.py\n", "", "unsafe"),
        (ZIP, "", "unsafe"),
        (QUESTION, "", "unsafe"),
        (LOG[len(texts.PREAMBLE) :], "", "unsafe"),
    ],
)
def test_an_edit_is_one_error_whose_fix_restores_the_entry(repo, old, new, fix):
    repo.edit(LOG_PATH, old, new)
    (finding,) = repo.findings(LOG_PATH)
    assert (finding.code, finding.fix) == ("entry-edited", fix)
    repo.act(LOG_PATH, repo.read(LOG_PATH).split("\n")[finding.span.line], finding.fixes[0].title)
    assert repo.read(LOG_PATH) == LOG


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("on the fly", "on the fly [promoted]"),
        (ZIP, f"<!-- worklog-ignore: entry-style -->\n{ZIP}"),
        (BULLET, "*   the archive needs\n    its size up front  \n\n\n"),
        (QUESTION, f"{QUESTION}\n---\n\n## Later\n\n{NEW}"),
        (QUESTION, f"{QUESTION}\n<!-- added by\nan agent -->\n{NEW}"),
        (QUESTION, f"{QUESTION}\n###"),
        (LOG, "\ufeff" + LOG.replace("\n", "\r\n").rstrip()),
    ],
)
def test_what_is_no_edit(repo, old, new):
    assert repo.edit(LOG_PATH, old, new).codes(LOG_PATH) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("#### 2026-02-20 | `failure`", "## 2026-02-20 9:15am | Failure"),
        ("`failure`", "`failur`"),
        ("`failure`", "ops | `failure`"),
        ("2026-02-20", "20 Feb 2026"),
        ("2026-02-20 | ", ""),
        ("supersedes: 2026-02-02", "supersedes: 2026-02-03"),
        ("supersedes: 2026-02-02", "supersedes:"),
        ("up front\n\n####", "up front####"),
        (ZIP, ZIP + ZIP),
    ],
)
def test_our_own_repairs_are_no_edit(box, old, new):
    box.write(texts.PROJECT).edit(LOG_PATH, old, new).commit()
    assert box.faults(LOG_PATH)
    box.cli("check", "--fix", "--unsafe-fixes")
    assert box.codes(LOG_PATH) == []


def test_closing_a_fence_is_no_edit(box):
    box.write(texts.PROJECT).edit(LOG_PATH, BULLET, f"{BULLET}\n```\nzip\n").commit()
    assert box.edit(LOG_PATH, "```\nzip\n", "```\nzip\n```\n").codes(LOG_PATH) == []


def test_a_repair_is_no_licence_to_rewrite(box):
    box.write(texts.PROJECT).edit(LOG_PATH, "`failure`", "failure").commit()
    box.edit(LOG_PATH, "failure | zip the exports", "`failure` | mail the reports")
    assert box.codes(LOG_PATH) == ["entry-edited"]


def test_deleting_the_file_is_an_edit_too(repo):
    repo.git("rm", "-rq", ".worklog")
    assert repo.faults() == ["entry-edited"]
    repo.ok("check", "--fix", "--unsafe-fixes", LOG_PATH)
    assert repo.read(LOG_PATH) == LOG


def test_a_lost_heading_is_one_edit(repo):
    repo.edit(LOG_PATH, ZIP, f"{BULLET}\n")
    assert repo.codes(LOG_PATH).count("entry-edited") == 1
    repo.ok("check", "--fix", "--unsafe-fixes")
    assert repo.read(LOG_PATH) == LOG


@pytest.mark.parametrize("start", [".", "old"])
@pytest.mark.parametrize("step", ["moved", "staged", "committed"])
def test_a_log_is_followed_when_its_project_moves(box, start, step):
    box.write({f"{start}/{LOG_PATH}": LOG, f"{start}/keep": "", "new/keep": ""}).commit()
    box.git("switch", "-qc", "topic")
    os.rename(f"{start}/.worklog", "new/.worklog")
    {"moved": str, "staged": lambda: box.git("add", "-A"), "committed": box.commit}[step]()
    assert box.faults("--base", "main") == []
    box.edit(f"new/{LOG_PATH}", "3 MB", "9 MB")
    assert box.faults() == ["entry-edited"]


def test_a_packages_log_may_go_only_with_the_package(box):
    box.write({f"package/{LOG_PATH}": LOG, "package/keep": "", "keep": ""}).commit()
    box.git("switch", "-qc", "topic")
    box.git("rm", "-rq", "package/.worklog")
    assert box.faults() == ["entry-edited"]
    box.commit()
    assert (box.faults(), box.faults("--base", "main")) == ([], ["entry-edited"])
    box.git("rm", "-rq", "package")
    assert box.faults("--base", "main") == []


def test_a_promoted_tag_may_come_and_go(repo):
    repo.ok("log", "promote", "zip")
    assert repo.faults() == []
    repo.commit()
    assert repo.edit(LOG_PATH, " [promoted]", "").codes(LOG_PATH) == []


def test_an_edit_can_become_a_superseding_entry(repo):
    repo.edit(LOG_PATH, "up front", "at the end").act(LOG_PATH, "at the end", "Append the edit")
    assert repo.read_unmarked(LOG_PATH) == LOG + (
        "\n#### 2026-03-20 | `failure` | zip the exports on the fly\n\n"
        "- the archive needs its size at the end\n\n"
        "supersedes: 2026-02-20 zip the exports on the fly\n"
    )
    assert repo.codes(LOG_PATH) == []


def test_a_new_entry_is_moved_to_the_end(repo):
    assert repo.edit(LOG_PATH, ZIP, f"{NEW}\n{ZIP}").codes(LOG_PATH) == ["entry-not-at-end"]
    repo.ok("check", "--fix")
    assert repo.read(LOG_PATH) == f"{LOG}\n{NEW}"


def test_any_number_of_new_entries_are_moved_in_their_order(repo):
    new = "\n".join(f"#### 2026-03-15 | `gotcha` | tea fact {n}\n" for n in range(30))
    repo.edit(LOG_PATH, ZIP, f"{new}\n{ZIP}").ok("check", "--fix")
    assert repo.read(LOG_PATH) == f"{LOG}\n{new}"


@pytest.mark.parametrize("below", ["2,400,000 rows\n", "open it\n", "500 rows\n"])
@pytest.mark.parametrize("body", ["", "\n- very\n"])
def test_an_entry_put_inside_another_is_moved_out_alone(repo, below, body):
    repo.edit(LOG_PATH, below, f"{below}\n{NEW}{body}").ok("check", "--fix")
    assert repo.read(LOG_PATH) == f"{LOG}\n{NEW}{body}"


def test_padding_a_table_is_no_edit(box):
    box.write(texts.PROJECT).edit(LOG_PATH, BULLET, f"{BULLET}\n|a|b|\n|-|-|\n").commit()
    assert box.edit(LOG_PATH, "|a|b|\n|-|-|", "| a | b |\n| --- | --- |").codes(LOG_PATH) == []


def test_style_rules_apply_only_until_an_entry_is_committed(repo):
    repo.append(LOG_PATH, "\n#### 2026-03-15 | `gotcha` | a — b\n")
    assert repo.codes(LOG_PATH) == ["entry-style"]
    repo.commit()
    assert repo.codes(LOG_PATH) == []


class TestBase:
    @pytest.fixture(autouse=True)
    def branch(self, repo):
        repo.git("switch", "-qc", "topic")

    def test_a_committed_edit_is_caught_and_can_be_undone(self, repo):
        repo.edit(LOG_PATH, "3 MB", "9 MB").commit()
        assert repo.faults() == []
        assert repo.faults("--base", "main") == ["entry-edited"]
        repo.write({LOG_PATH: LOG})
        assert repo.faults("--base", "main") == repo.faults() == []

    def test_what_main_added_since_the_branch_began_is_not_missed(self, repo):
        repo.ok("log", "promote", "zip")
        repo.commit()
        repo.git("switch", "-q", "main")
        repo.append(LOG_PATH, f"\n{NEW}").commit()
        repo.git("switch", "-q", "topic")
        assert repo.faults("--base", "main") == []

    def test_deleting_the_whole_history_is_caught(self, repo):
        repo.git("rm", "-rq", ".worklog")
        repo.commit()
        assert repo.faults("--base", "main") == ["entry-edited"]

    @pytest.mark.parametrize("revision", ["nowhere", "--output=x"])
    def test_an_unknown_base_is_wrong_usage(self, repo, revision):
        assert revision in repo.refused("check", f"--base={revision}", code=2)


def committed_with(box, body):
    box.write(texts.PROJECT).edit(LOG_PATH, BULLET, f"{body}\n").commit()
    return box


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- run `rm -rf build/*`", "- run `rm -rf build/`"),
        ("- run rm -rf build/*", "- run rm -rf build/"),
        ("- run rm -rf /tmp/x", "- run rm -rf / tmp/x"),
        ("- match `a\\.b`", "- match `a.b`"),
        ("- match \\d+", "- match d+"),
        ("- see `__init__.py`", "- see `init.py`"),
        ("- call `_private`", "- call `*private`"),
        ("- 2*3 rows", "- 2_3 rows"),
        ("- > 5 rows", "- 5 rows"),
        ('```js\nf("1")\n```', "```js\nf(1)\n```"),
        ("- 5 rows", "- -5 rows"),
        ("```py\nif a:\n    b()\n    c()\n```", "```py\nif a:\n    b()\nc()\n```"),
        ("```sh\nls *\n```", "```sh\nls\n```"),
        ("```\n- a\n```", "```\n+ a\n```"),
    ],
)
def test_every_sign_with_a_meaning_counts(box, old, new):
    assert committed_with(box, old).edit(LOG_PATH, old, new).codes(LOG_PATH) == ["entry-edited"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- *very* __bold__", "- _very_ **bold**"),
        ("- a ** loose ** one", "- a **loose** one"),
        ("- 2 * 3, a_ and [x]", "- 2 \\* 3, a\\_ and \\[x\\]"),
        ("- see https://example.com/a_b", "- see <https://example.com/a_b>"),
        ("- run `make all` now", "- run `make\n  all` now"),
        ("- [a]( b 'c' ) www.example.com", '- [a](b "c") <https://www.example.com>'),
        ("a | b\n--|--\n1 | 2", "| a | b |\n| - | - |\n| 1 | 2 |"),
        ("- R&amp;D", "- R&D"),
        ("1. a\n1. b", "1. a\n2. b"),
        ("~~~\n$ make\n~~~", "```text\nmake\n```"),
        ("text\n\n    a_\n      b", "text\n\n```\na_\n  b\n```"),
        ("```js\nf('a',x=>1)\n```", '```js\nf("a", (x) => 1);\n```'),
        ("- 注文履歴はPostgreSQLに保存", "- 注文履歴は PostgreSQL に\n  保存"),
    ],
)
def test_what_formatters_and_linters_change_does_not(box, old, new):
    assert committed_with(box, old).edit(LOG_PATH, old, new).codes(LOG_PATH) == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("retry when `status == 429`", "retry when `status != 429`"),
        ("retry when status == 429", "retry when status != 429"),
        ("clean build/*", "clean build/"),
        ("pass `-v`", "pass `-V`"),
    ],
)
def test_a_sign_tells_two_headlines_apart(repo, one, other):
    repo.ok("log", "add", "decision", one)
    repo.ok("log", "add", "decision", other)
    repo.ok("check", "--fix", "--unsafe-fixes")
    assert f"| {one}\n" in repo.read(LOG_PATH) and f"| {other}\n" in repo.read(LOG_PATH)
