"""The faults that an agent is told of, and which of them it has brought about."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from worklog_lsp import analysis
from worklog_lsp.agents.events import RECORDS
from worklog_lsp.analysis import Memory, digest, hooks
from worklog_lsp.dead_ends.matching import EXCEPTED, RULE
from worklog_lsp.project.stamps import git_folders
from worklog_lsp.results import Finding, Safety
from worklog_lsp.text.escape import shorten

_MOST_FINDINGS = 12

#: What was noted at a session's start, if anything.
Start = dict[str, Any]


class Noticed(NamedTuple):
    """A finding, and the key by which the hook knows it again."""

    path: Path
    finding: Finding
    #: It stays the same when the fault moves to another line.
    key: str


def faults_in(files: Iterable[analysis.File]) -> Iterator[Noticed]:
    """The errors, the warnings, and the failures that are about to be repeated."""
    for file in files:
        seen: Counter[object] = Counter()
        for finding in analysis.findings(file):
            if finding.severity.fails or finding.code in (hooks.REPEATS_FAILURE, EXCEPTED):
                line = file.document.lines[finding.span.line].strip()
                # These messages name the commit that they compare with, which moves.
                said = (
                    ""
                    if finding.code == hooks.ENTRY_EDITED
                    else re.sub(r"\d+", "", finding.message)
                )
                identity = (str(file.path), finding.code, line, said)
                seen[identity] += 1
                yield Noticed(file.path, finding, digest((identity, seen[identity])))


def _top(folder: str) -> Path:
    return analysis.project_root(Path(analysis.repository_top(folder) or folder))


def _projects(snapshot: analysis.Snapshot, top: Path) -> list[analysis.Project]:
    return [*map(snapshot.project, [top, *analysis.nested_roots(snapshot, top)])]


def _stamps(project: analysis.Project) -> dict[str, str]:
    return {str(path): str(analysis.stamp(path)) for path in analysis.paths_of(project)}


def _files(project: analysis.Project, names: Iterable[str]) -> list[analysis.File]:
    """The files to check. A changed LOG adds its BRIEF, which that change can make wrong."""
    paths = {*map(Path, names)}
    paths |= (
        {project.root / analysis.BRIEF_PATH} if project.root / analysis.LOG_PATH in paths else set()
    )
    return [file for path in sorted(paths) if (file := analysis.file_in(project, path))]


def _uncommitted(project: analysis.Project, names: Iterable[str], commit: str | None) -> list[str]:
    unchanged = {
        os.path.join(project.root, *n.split("/")) for n in hooks.unchanged_files(project, commit)
    }
    return [name for name in names if name not in unchanged]


def _against(project: analysis.Project, commit: str | None) -> analysis.Snapshot:
    """A snapshot in which everything that was committed after `commit` counts as new."""
    snapshot = analysis.open_snapshot(None if commit == hooks.head_of(project) else commit)
    snapshot.workspace.base_top = project.git.top
    return snapshot


def _returns(projects: list[analysis.Project], since: str | None) -> list[Noticed]:
    """The dead ends' code that is back since a commit, or since the last one."""
    snapshot = analysis.open_snapshot(since or hooks.head_of(projects[0]))
    snapshot.workspace.base_top, roots = projects[0].git.top, [project.root for project in projects]
    return [*faults_in(analysis.changed_sources(snapshot, roots, (), False, {}))]


def remember_start(snapshot: analysis.Snapshot, memory: Memory, folder: str) -> None:
    """Note the faults of the uncommitted files. Those of the others can be found later, in git."""
    projects = _projects(snapshot, top := _top(folder))
    stamps, old = dict[str, str](), _returns(projects, None)
    for project in projects:
        stamps |= (own := _stamps(project))
        old += faults_in(_files(project, _uncommitted(project, own, hooks.head_of(project))))
    keys, commit = [fault.key for fault in old], hooks.head_of(projects[0])
    git = {"commit": commit, "moves": hooks.moves_of_head(projects[0])}
    memory.put("start", {"top": str(top), "stamps": stamps, "old": keys, **git})


def _since(project: analysis.Project, start: Start) -> str | None:
    """Without a record of the session's start, the last commit stands in for it."""
    # A worktree has its own record of moves, which is all new.
    is_first = (
        project.git.top == project.snapshot.project(Path(start.get("top", project.root))).git.top
    )
    commit, moves = start.get("commit"), start.get("moves", 0) if is_first else 0
    return (commit and hooks.start_of_own_work(project, commit, moves)) or hooks.head_of(project)


def old_keys(files: Sequence[analysis.File], start: Start) -> set[str]:
    """The keys of the faults that these files had before the agent began."""
    keys = {*start.get("old", ())}
    for root in {file.project.root for file in files}:
        project = files[0].project.snapshot.project(root).afresh(skips_git=True)
        paths = [file.path for file in files if file.project.root == root]
        then = (
            hooks.documents_at(project, since, paths) if (since := _since(project, start)) else {}
        )
        old = (analysis.file_in(project.with_drafts(then), path) for path in then)
        keys.update(fault.key for fault in faults_in(filter(None, old)))
    return keys


def _trees(start: Start, folders: Sequence[str]) -> list[Path]:
    """Where the agent began, and the worktrees of that which it has entered since.

    Any other project that it has wandered into has old faults of which nothing is known.
    """

    def repository(top: Path) -> str:
        return os.path.realpath(git_folders(analysis.repository_top(str(top)) or top)[1])

    began = start.get("top") or os.environ.get("CLAUDE_PROJECT_DIR", "")
    tops = [*dict.fromkeys(_top(folder) for folder in (began, *folders) if os.path.isdir(folder))]
    return [top for top in tops if repository(top) == repository(tops[0])]


def new_faults(snapshot: analysis.Snapshot, start: Start, folders: Sequence[str]) -> list[Noticed]:
    found = []
    for top in _trees(start, folders):
        projects, files = _projects(snapshot, top), []
        against = _against(projects[0], since := _since(projects[0], start))
        for project in projects:
            stamps = _stamps(project)
            if str(top) == start.get("top"):
                changed = [name for name, now in stamps.items() if start["stamps"].get(name) != now]
            else:
                changed = _uncommitted(project, stamps, _since(project, start))
            # The finding about a deleted pending file stands at the entry beside it.
            history = str(project.root / ".worklog")
            if any(n.startswith(history) and n not in stamps for n in start.get("stamps", ())):
                changed += [name for name in stamps if name.startswith(history)]
            if project.git.top or start:
                files += _files(against.project(project.root).afresh(skips_git=True), changed)
        now = [fault for fault in faults_in(files) if fault.finding.severity.fails]
        returns = _returns(projects, since)
        now += [f for f in returns if f.finding.severity.fails or f.finding.code == EXCEPTED]
        old = old_keys(files, start) if now else set()
        found += [fault for fault in now if fault.key not in old]
    return found


def _fix_command(path: str, finding: Finding) -> str:
    if finding.code == hooks.REPEATS_FAILURE:
        return "choose another way, or tell the user why it will work this time"
    if finding.code == hooks.ENTRY_EDITED:
        return "put the entry's words back, and append one that supersedes it"
    if finding.code == EXCEPTED:
        return "tell the user that you made this exception, and why"
    if finding.code == RULE:
        return "this was tried before: take it out, or tell the user before you go on"
    if any(fix.id == hooks.REGENERATE for fix in finding.fixes):
        return "worklog-lsp brief"
    flags = {Safety.SAFE: "--fix", Safety.UNSAFE: "--fix --unsafe-fixes"}
    if finding.fix and finding.fix in flags:
        return f"worklog-lsp check {flags[finding.fix]} {shlex.quote(path)}"
    return f"edit the file; `worklog-lsp rule {finding.code}` explains"


def report(faults: Sequence[Noticed]) -> str:
    lines = [
        f"> {name}:{finding.span.line + 1}: {finding.severity.label}[{finding.code}] "
        f"{shorten(finding.message, 350)}\n  fix: {_fix_command(name, finding)}"
        for path, finding, _ in faults[:_MOST_FINDINGS]
        for name in [analysis.shown(path)]
    ]
    if len(faults) > _MOST_FINDINGS:
        lines.append(f"`worklog-lsp check` shows {len(faults) - _MOST_FINDINGS} more.")
    return "\n".join([f"worklog-lsp found faults. {RECORDS}", *lines]) if faults else ""
