"""The parameters that several operations on a work log have."""

from pathlib import Path
from typing import Annotated

from worklog_lsp.declaration import About, Arguments
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import RefusedError

from ..files import choose, owns
from ..model.reader import read_worklog
from .draft import WorkLogDraft


def _slug_of(project: Project, path: Path) -> str | None:
    return path.stem if owns(project, project.relative(path)) else None


def numbered(noun: str, question: str) -> About:
    """A number that an editor lets the user pick from the work log's parts, items or decisions."""

    def offer(project: Project, answers: Arguments) -> dict[int, str]:
        source = choose(project, answers.get("slug"))
        log = read_worklog(source.document)
        rows: dict[str, list[tuple[int | None, str]]] = {
            "part": [(part.number, f"{part.name} ({part.written_status})") for part in log.parts],
            "open item": [(item.number, item.name) for item in log.items],
            "decision": [
                (number, decision.title) for number, decision in enumerate(log.decisions, 1)
            ],
        }
        if found := {number: f"{number}. {text}" for number, text in rows[noun] if number}:
            return found
        raise RefusedError(f"{source.path.stem} has no {noun}")

    return About(f"The {noun}'s number.", ask=question, offer=offer)


def _require_active(project: Project, answers: Arguments) -> None:
    WorkLogDraft(project, answers.get("slug"))


_WHICH = "The work log. Needed if several are active."
Slug = Annotated[
    str | None, About(_WHICH, "--slug -s", from_file=_slug_of, require=_require_active)
]
SlugArgument = Annotated[str | None, About(_WHICH, from_file=_slug_of, require=_require_active)]
Origin = Annotated[int | None, About("The part that it comes from. Default: the one in progress.")]
