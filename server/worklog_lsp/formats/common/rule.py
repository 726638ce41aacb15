"""How a rule is defined: its code, severity, explanation, example and check, in one place."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import NamedTuple

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Finding, Related, Severity
from worklog_lsp.text.document import Span

ERROR, WARNING, INFORMATION, HINT = Severity


class Problem(NamedTuple):
    """A finding, before it is given its rule's code."""

    span: Span
    message: str
    fixes: Sequence[Action] = ()
    related: Sequence[Related] = ()
    #: Set where this case is milder than its rule.
    severity: Severity | None = None


Problems = Iterable[Problem]
Check = Callable[[Source], Problems]


@dataclass(frozen=True)
class Rule:
    code: str
    severity: Severity
    summary: str
    why: str
    example: str
    fix: str
    check: Check
    #: The example, put right.
    right: str
    #: It is reported, with its fix, whatever else is wrong with the file, and in a closed one too.
    unconditional: bool = False
    #: It is about the file's name, so its fixes are offered even where the file is never written.
    about_the_name: bool = False
    #: It is off until the setting `severity` names it.
    optional: bool = False
    #: It is about the file and not about its text, so it holds even where that cannot be read.
    about_the_file: bool = False
    #: Nothing in the file was checked, so `check` exits 2.
    stops_the_check: bool = False
    #: It is about line 1, or about what kind of file this is.
    about_identity: bool = False
    #: It reports that something is absent, which an unclosed block may only be hiding.
    about_absence: bool = False
    #: It reports a merge conflict, whose fixes each format supplies.
    about_conflicts: bool = False
    #: An ignore comment would be in the way, or of no use.
    no_ignore_action: bool = False
    #: More typing cannot put it right, so it is reported on the line that is being typed too.
    even_while_typing: bool = False
    #: It is about its whole line, so typing further along that line may still put it right.
    about_the_line: bool = False


def _field(text: str) -> str:
    return dedent(text).strip() if text.startswith("\n") else " ".join(text.split())


class Rules(list[Rule]):
    """The rules of one module."""

    def define(self, code: str, severity: Severity, **flags: bool) -> Callable[[Check], Check]:
        """The check's docstring is the rule's documentation.

        It says what the rule finds, then why that matters. `Wrong:`, `Right:` and, if there is one,
        `Fix:` follow, each going on in indented lines. An example in brackets is only described.
        """

        def register(check: Check) -> Check:
            prose, *labelled = re.split(r"\n *(?:Wrong|Right|Fix):", check.__doc__ or "")
            summary, why = (" ".join(paragraph.split()) for paragraph in prose.split("\n\n", 1))
            wrong, right, fix = [*map(_field, labelled), ""][:3]
            self.append(Rule(code, severity, summary, why, wrong, fix, check, right, **flags))
            return check

        return register


#: A finding, with the rule that raised it.
Raised = tuple[Rule, Finding]
