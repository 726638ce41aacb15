"""Every rule, by its code."""

from worklog_lsp.dead_ends.rules import SOURCE
from worklog_lsp.formats.common.file_rules import RULES as FILE_RULES
from worklog_lsp.formats.common.file_rules import limit_exceeded
from worklog_lsp.formats.common.fixes import UNSAFE, replace_fix
from worklog_lsp.formats.common.ignores import read_ignores
from worklog_lsp.formats.common.rule import INFORMATION, WARNING, Problem, Problems, Rule, Rules
from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.escape import shorten
from worklog_lsp.text.words import nearest
from worklog_lsp.workflows import KINDS

_OWN_RULES = Rules()


@_OWN_RULES.define("ignore-unknown", INFORMATION, no_ignore_action=True)
def ignore_unknown(source: Source) -> Problems:
    """An ignore comment names a code that no rule has.

    The comment then switches nothing off.
    Wrong: <!-- worklog-ignore: date-invlaid -->
    Right: <!-- worklog-ignore: date-invalid -->
    Fix: Change it to the nearest code (unsafe).
    """
    for ignore in read_ignores(source.document):
        for code, span in ignore.codes.items():
            if code not in RULES:
                best = nearest(code, RULES)
                message = f"No rule has the code `{shorten(code)}`." + (
                    f" The nearest is `{best}`." if best else ""
                )
                yield Problem(span, message, [replace_fix(span, best, UNSAFE)] if best else [])


# The analysis raises these three itself, in place of what could not be checked as it is.
@_OWN_RULES.define("git-failed", INFORMATION, no_ignore_action=True)
def git_failed(_: Source) -> Problems:
    """There is a repository, but git could not answer, so some rules were not checked.

    The message names them, and gives git's own words. Under `--base` this is an error.
    Wrong: (a checkout that has another owner)
    Right: (a checkout that you own, or that `safe.directory` names)
    """
    return ()


@_OWN_RULES.define("rule-failed", WARNING, no_ignore_action=True)
def rule_failed(_: Source) -> Problems:
    """One of our rules crashed, so what it looks for was not checked. The other rules have run.

    That is a fault in worklog-lsp. Please report it, and turn that rule off meanwhile.
    Wrong: (a file on which one of our rules crashes)
    Right: (a release in which the rule is mended)
    """
    return ()


@_OWN_RULES.define("changed-on-disk", WARNING, no_ignore_action=True)
def changed_on_disk(_: Source) -> Problems:
    """In an editor, someone else has changed a file in which you have unsaved typing.

    Saving would drop their words. Meanwhile the file is checked as if it had both changes. If a
    save does drop them, the warning stays until you put them back or discard them.
    Wrong: (a buffer that lacks the entry which an agent has just appended)
    Right: (the buffer with that entry and your own typing)
    Fix: Bring their changes into the buffer (manual).
    """
    return ()


#: The rules for any file. They run after a kind's own, which has read the file by then.
COMMON_RULES = [*FILE_RULES, *_OWN_RULES]
GIT_FAILED, RULE_FAILED, LIMIT_EXCEEDED, CHANGED_ON_DISK = (
    next(rule for rule in COMMON_RULES if rule.check is check)
    for check in (git_failed, rule_failed, limit_exceeded, changed_on_disk)
)


def _catalogue() -> tuple[dict[str, Rule], dict[str, list[str]]]:
    rules = {rule.code: rule for rule in COMMON_RULES}
    scopes = {code: ["any file"] for code in rules}
    for kind in (*KINDS, SOURCE):
        for rule in kind.rules:
            rules.setdefault(rule.code, rule)
            scopes.setdefault(rule.code, []).append(kind.name)
    return rules, scopes


#: `SCOPES` names the kinds of file that each rule applies to.
RULES, SCOPES = _catalogue()
