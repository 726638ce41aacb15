"""Where plans, and the docs that are made from them, are kept."""

import os
from pathlib import Path

from worklog_lsp.project import disk
from worklog_lsp.project.workspace import Project

DOCS = "docs"
_PLANS = "docs/plans"


def plan_folders(project: Project) -> list[Path]:
    """The configured folder comes first. One outside the root is never read."""
    configured = project.root / os.path.expanduser(project.settings.plans_directory)
    configured = Path(os.path.normpath(configured))
    is_usable = configured != project.root and project.holds(configured)
    return [*dict.fromkeys([*[configured] * is_usable, project.root / _PLANS])]


def owns_plan(project: Project, relative: str) -> bool:
    path = project.root / relative
    return relative.endswith(".md") and any(map(path.is_relative_to, project.once(plan_folders)))


def find_plans(project: Project) -> list[Path]:
    folders = filter(project.holds, project.once(plan_folders))
    found = (path for folder in folders for path in disk.markdown_below(folder))
    return [
        path for path in dict.fromkeys(found) if not os.path.islink(path) or project.holds(path)
    ]


def owns_doc(_: Project, relative: str) -> bool:
    return relative.startswith(f"{DOCS}/") and relative.endswith(".md")


def find_docs(project: Project) -> list[Path]:
    """Any Markdown under `docs/` that is no plan. Only its text tells whether it was generated."""
    plans = {*project.once(find_plans)}
    found = disk.markdown_below(project.root / DOCS) if project.holds(project.root / DOCS) else []
    return [p for p in found if p not in plans and (not os.path.islink(p) or project.holds(p))]
