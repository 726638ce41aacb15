"""Every rule, by its code."""

from worklog_lsp.formats.file_rules import FAULT_RULES, TEXT_RULES
from worklog_lsp.formats.ignores import read_ignores
from worklog_lsp.formats.rule import (
    INFORMATION,
    UNSAFE,
    Problem,
    Problems,
    Rule,
    Rules,
    replace_fix,
)
from worklog_lsp.project.workspace import Source
from worklog_lsp.text.escape import shorten
from worklog_lsp.text.words import nearest
from worklog_lsp.workflows import KINDS

_IGNORE_RULES = Rules()


@_IGNORE_RULES.define(
    "ignore-unknown",
    INFORMATION,
    example="<!-- worklog-ignore: date-invlaid -->",
    fix="Change it to the nearest code (unsafe).",
)
def ignore_unknown(source: Source) -> Problems:
    """An ignore comment names a code that no rule has.

    The comment then switches nothing off.
    """
    for ignore in read_ignores(source.document):
        for code, span in ignore.codes.items():
            if code not in RULES:
                best = nearest(code, RULES)
                message = (
                    f"No rule has the code `{shorten(code)}`."
                    + f" The nearest is `{best}`." * bool(best)
                )
                yield Problem(span, message, [replace_fix(span, best, UNSAFE)] if best else [])


#: The rules for any readable text. They run after a kind's own, which has read the file by then.
COMMON_RULES = [*TEXT_RULES, *_IGNORE_RULES]


def _catalogue() -> tuple[dict[str, Rule], dict[str, list[str]]]:
    rules = {rule.code: rule for rule in [*COMMON_RULES, *FAULT_RULES]}
    scopes = {code: ["any file"] for code in rules}
    for kind in KINDS:
        for rule in kind.rules:
            rules.setdefault(rule.code, rule)
            scopes.setdefault(rule.code, []).append(kind.name)
    return rules, scopes


#: `SCOPES` names the kinds of file that each rule applies to.
RULES, SCOPES = _catalogue()
