"""Where plans, and the docs that are made from them, are kept."""

import os
from pathlib import Path

from worklog_lsp.project.snapshot import Project, tracked
from worklog_lsp.text.memo import memoized

DOCS = "docs"
_PLANS = "docs/plans"


@memoized
def plan_folders(project: Project) -> list[Path]:
    """The configured folder comes first. One outside the root is never read."""
    configured = project.root / os.path.expanduser(project.settings.plans_directory)
    configured = Path(os.path.normpath(configured))
    is_usable = configured != project.root and project.contains(configured)
    return [*dict.fromkeys([*([configured] if is_usable else []), project.root / _PLANS])]


def owns_plan(project: Project, relative: str) -> bool:
    path = project.root / relative
    return relative.endswith(".md") and any(map(path.is_relative_to, plan_folders(project)))


@tracked
def find_plans(project: Project) -> list[Path]:
    folders = filter(project.contains, plan_folders(project))
    found = (path for folder in folders for path in project.markdown_below(folder))
    return [
        path for path in dict.fromkeys(found) if not os.path.islink(path) or project.contains(path)
    ]


def owns_doc(_: Project, relative: str) -> bool:
    return relative.startswith(f"{DOCS}/") and relative.endswith(".md")


@tracked
def find_docs(project: Project) -> list[Path]:
    """Any Markdown under `docs/` that is no plan. Only its text tells whether it was generated."""
    plans = {*find_plans(project)}
    found = (
        project.markdown_below(project.root / DOCS) if project.contains(project.root / DOCS) else []
    )
    return [p for p in found if p not in plans and (not os.path.islink(p) or project.contains(p))]
