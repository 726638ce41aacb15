"""Which plan a generated doc is about, also after the plan has moved."""

from pathlib import Path
from typing import NamedTuple

from worklog_lsp.project.git import Repository
from worklog_lsp.project.renames import moved_to
from worklog_lsp.project.snapshot import Project, tracked

from ..files import find_docs, find_plans
from ..model.generated_doc import linked_path


class Whereabouts(NamedTuple):
    paths: list[Path]
    is_certain: bool


def _stood_beside(repository: Repository, old: str, other: str) -> bool:
    """Two files that one commit had at the same time are not one file that has moved."""
    last = repository.last_change(old)
    moments = [
        (commit, name)
        for commit in ("HEAD", *(last.parents if last else ()))
        for name in (old, other)
    ]
    found = repository.documents_at(moments)
    return any((commit, old) in found and (commit, other) in found for commit, _ in moments)


@tracked
def whereabouts(project: Project, plan: Path) -> Whereabouts:
    """Where git has recorded no move, the plans of the same file name are only a guess."""
    if project.has(plan):
        return Whereabouts([plan], True)
    name = project.relative(plan)
    if moved := moved_to(project, name):
        return Whereabouts([project.root / moved], True)
    namesakes = (path for path in find_plans(project) if path.name == plan.name)
    ask = project.git.ask
    return Whereabouts(
        [p for p in namesakes if not ask(_stood_beside, name, project.relative(p))], False
    )


@tracked
def _linked_plan(project: Project, doc: Path) -> Whereabouts | None:
    plan = linked_path(source) if (source := project.readable(doc)) else None
    return whereabouts(project, plan) if plan else None


@tracked
def _docs_by_plan(project: Project) -> dict[Path, Path]:
    links = ((doc, _linked_plan(project, doc)) for doc in find_docs(project))
    found = [(plans, doc) for doc, plans in links if plans]
    found.sort(key=lambda pair: not pair[0].is_certain)
    return {plans.paths[0]: doc for plans, doc in reversed(found) if len(plans.paths) == 1}


@tracked
def doc_for(project: Project, plan: Path) -> Path | None:
    return _docs_by_plan(project).get(plan)
