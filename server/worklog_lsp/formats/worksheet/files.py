"""Which files are worksheets."""

import re
from pathlib import Path

from worklog_lsp.project.settings import matches
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text.patterns import lazy_pattern

FOLDER = ".worksheets"
_NAME = lazy_pattern(r"\.worksheets/(?!(?i:readme)\.md)[^/]*\.md")


def owns(project: Project, relative: str) -> bool:
    if _NAME.fullmatch(relative):
        return True
    return relative.endswith(".md") and matches(relative, project.settings.worksheets)


def find(project: Project) -> list[Path]:
    found = project.markdown_in(project.root / FOLDER)
    for glob in project.settings.worksheets:
        # Only the folder that the glob starts with is searched.
        fixed = re.split(r"[*?\[{]", glob)[0] if "/" in glob.rstrip("/") else ""
        start = project.root / (fixed if fixed == glob else fixed.rpartition("/")[0]).strip("/")
        if project.contains(start):
            named = re.split(r"[/{},]", glob)
            found += (
                [start]
                if project.exists(start) and start.is_file()
                else project.markdown_below(start, named)
            )
    return [path for path in dict.fromkeys(found) if owns(project, project.relative(path))]


def sources(project: Project) -> list[Source]:
    return [source for path in find(project) if (source := project.readable(path))]
