"""How one file's findings depend on another's text, so that an edit rechecks no more than that.

A file gives some facts, each of which has some topics, and it needs some topics. It is rechecked
when a fact with one of those topics comes or goes.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.formats import history, plan, worklog
from worklog_lsp.formats.history.files import BRIEF_PATH
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.plan.model.generated_doc import linked_path
from worklog_lsp.formats.worklog.model.reader import has_mark
from worklog_lsp.project.snapshot import Source
from worklog_lsp.text import words
from worklog_lsp.workflows.related import PROPOSALS

#: A failure's headline, or a topic by itself. A topic that is no word begins with a slash.
Fact = str
_IS_A_WORK_LOG = "/work log"
_PROPOSALS = {kind.name: proposals for kind, proposals in PROPOSALS.items()}


class Dependencies(NamedTuple):
    gives: frozenset[Fact]
    needs: frozenset[str]
    #: The files that depend on all of its text.
    followers: tuple[Path, ...] = ()


#: Of a file in one of our folders that is not ours, such as a diary among the work logs.
OF_A_STRANGER = Dependencies(frozenset(), frozenset([_IS_A_WORK_LOG]))


def dependencies_of(source: Source, kind: str) -> Dependencies:
    project = source.project
    if kind == history.LOG.name:
        failures = frozenset(each.text.heading.headline for each in log_of(source).live_failures)
        return Dependencies(failures, frozenset(), (project.root / BRIEF_PATH,))
    gives: set[Fact] = set()
    needs: set[str] = set()
    if proposals := _PROPOSALS.get(kind):
        needs = {*words.terms(" ".join(each.text for each in proposals(source) if each.is_open))}
    if kind == worklog.WORKLOG.name:
        (gives if has_mark(source.document) else needs).add(_IS_A_WORK_LOG)
    elif kind == plan.PLAN.name:
        needs.add(f"/{source.path.name}")
    elif kind == plan.GENERATED_DOC.name and (path := linked_path(source)):
        gives.add(f"/{path.name}")
    return Dependencies(frozenset(gives), frozenset(needs))


def topics_of(facts: Iterable[Fact]) -> set[str]:
    return {topic for fact in facts for topic in (fact, *words.terms(fact))}
