"""Messages for an editor, where an action does the job of a shell command."""

import re
from functools import cache

from worklog_lsp.analysis import operations
from worklog_lsp.results import Finding

_QUICK_FIX = "its quick fix"
#: In backticks, or else at the end of a line, after a colon.
_COMMAND = r"`worklog-lsp ([^`\n]*)`|(?<=: )worklog-lsp (.*)"


@cache
def _titles() -> dict[str, str]:
    found = {operation.cli: f"“{operation.title}”" for operation in operations.operations()}
    return found | {"part set": _QUICK_FIX}


def without_commands(text: str) -> str:
    def named(found: re.Match[str]) -> str:
        words = (found[1] or found[2] or "").split()
        titles = (_titles().get(" ".join(words[:count])) for count in (2, 1))
        return next(filter(None, titles), found[0])

    return re.sub(_COMMAND, named, re.sub(r" \([^()]*`--(?:all|only)`[^()]*\)", "", text))


def message_of(finding: Finding) -> str:
    """A finding's message, pointing to the quick fix in place of a shell command.

    Only the last sentence is changed, because the text before it may quote the user.
    """
    if not finding.fixes or "worklog-lsp " not in finding.message:
        return finding.message
    text = re.sub(r"run `worklog-lsp [^`]*`\.$", f"use {_QUICK_FIX}.", finding.message)
    return re.sub(r"`worklog-lsp [^`]*`(?= replaces it\.$)", _QUICK_FIX.capitalize(), text)
