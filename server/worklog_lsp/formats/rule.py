"""How a rule is defined: its code, severity, explanation, example and check, in one place."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from worklog_lsp.project.workspace import Source
from worklog_lsp.results import Action, Related, Safety, Severity
from worklog_lsp.text.document import Edit, Span

ERROR, WARNING, INFORMATION, HINT = Severity
SAFE, UNSAFE, MANUAL = Safety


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
    #: It is reported, with its fix, whatever else is wrong with the file, and in a closed one too.
    unconditional: bool = False
    #: It is off until the setting `severity` names it.
    optional: bool = False


class Rules(list[Rule]):
    """The rules of one module."""

    def define(
        self, code: str, severity: Severity, *, example: str, fix: str = "", **flags: bool
    ) -> Callable[[Check], Check]:
        """The check's docstring is the rule's documentation: what it finds, then why it matters."""

        def register(check: Check) -> Check:
            summary, _, why = (check.__doc__ or "").partition("\n\n")
            summary, why = " ".join(summary.split()), " ".join(why.split())
            self.append(
                Rule(code, severity, summary, why, textwrap.dedent(example), fix, check, **flags)
            )
            return check

        return register


def edit_fix(title: str, safety: Safety, *edits: Edit) -> Action:
    return Action(title, safety, lambda: edits)


def replace_fix(span: Span, text: str, safety: Safety) -> Action:
    return edit_fix(f"Change to `{text}`", safety, Edit(span, text))
