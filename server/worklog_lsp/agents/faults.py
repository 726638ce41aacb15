"""The faults that an agent is told of, and which of them it has brought about."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from worklog_lsp import analysis
from worklog_lsp.analysis import Memory, digest, shell
from worklog_lsp.results import Finding, Safety
from worklog_lsp.text.escape import shorten
from worklog_lsp.text.traces import RULE

_MOST_FINDINGS = 12


class Fault(NamedTuple):
    path: Path
    finding: Finding
    #: It stays the same when the fault moves to another line.
    key: str


def faults_in(files: Iterable[analysis.File]) -> Iterator[Fault]:
    """The errors, the warnings, and the failures that are about to be repeated."""
    for file in files:
        seen: Counter[object] = Counter()
        for each in analysis.findings(file):
            if each.severity.fails or each.code == shell.REPEATS_FAILURE:
                line = file.document.lines[each.span.line].strip()
                identity = (str(file.path), each.code, line, re.sub(r"\d+", "", each.message))
                seen[identity] += 1
                yield Fault(file.path, each, digest((identity, seen[identity])))


def _files_below(folders: Iterable[str]) -> list[analysis.File]:
    snapshot = replace(analysis.open_snapshot(), skips_git=True)
    tops = {analysis.project_root(Path(analysis.repository_top(each) or each)) for each in folders}
    roots = {root for top in tops for root in (top, *analysis.nested_roots(snapshot, top))}
    return [file for root in sorted(roots) for file in analysis.files_of(snapshot.project(root))]


def _stamp(path: Path) -> str:
    return digest((str(path), analysis.stamp(path)))


def _returns(folder: str, since: str | None) -> list[Fault]:
    """The dead ends' code that is back since a commit, or since the last one."""
    snapshot, top = analysis.open_snapshot(), _top(folder)
    lenient = snapshot.project(top).afresh(skips_git=True)
    snapshot.workspace.base = shell.start_of_own_work(lenient, since) if since else None
    snapshot.workspace.base_top = snapshot.project(top).git.top
    roots = [top, *analysis.nested_roots(snapshot, top)]
    return [*faults_in(analysis.changed_sources(snapshot, roots, (), False, {}))]


def _top(folder: str) -> Path:
    return analysis.project_root(Path(analysis.repository_top(folder) or folder))


def remember_start(memory: Memory, folder: str) -> None:
    """A session that is resumed starts anew: what happened meanwhile was not the agent's doing."""
    files = _files_below([folder])
    stamps = [_stamp(file.path) for file in files]
    old = [fault.key for fault in (*faults_in(files), *_returns(folder, None))]
    commit = shell.head_of(replace(analysis.open_snapshot(), skips_git=True).project(_top(folder)))
    memory.put("start", {"folder": folder, "stamps": stamps, "old": old, "commit": commit})


def was_there_at_start(memory: Memory) -> set[str]:
    return {*(memory.get("start") or {}).get("old", ())}


def new_faults(memory: Memory, folder: str) -> list[Fault]:
    """Without a record of the session's start, the last commit stands in for it."""
    start = memory.get("start") or {}
    folders = (start.get("folder"), os.environ.get("CLAUDE_PROJECT_DIR"), folder)
    # A project that the agent has only wandered into has old faults of which nothing is known.
    files = _files_below([folder := next(each for each in folders if each and os.path.isdir(each))])
    if start:
        stamps, old = {*start["stamps"]}, {*start["old"]}
        changed = [file for file in files if _stamp(file.path) not in stamps]
    else:
        changed = [file for file in files if _differs_from_commit(file)]
        old = {fault.key for fault in faults_in(filter(None, map(_as_committed, changed)))}
    # A change to the LOG can make its BRIEF wrong.
    briefs = {
        file.path.with_name("BRIEF.md") for file in changed if start and file.kind.name == "LOG"
    }
    paths = briefs.union(file.path for file in changed)
    found = [*faults_in(file for file in files if file.path in paths)]
    found += _returns(folder, start.get("commit"))
    return [fault for fault in found if fault.key not in old and fault.finding.severity.fails]


def _differs_from_commit(file: analysis.File) -> bool:
    old = file.source.committed()
    return old.lines != file.document.lines if old else file.project.git.repository is not None


def _as_committed(file: analysis.File) -> analysis.File | None:
    committed = file.source.committed()
    if committed is None or not committed.line_count:
        return None
    return analysis.file_in(file.project.with_drafts({file.path: committed}), file.path)


def _fix_command(path: str, finding: Finding) -> str:
    if finding.code == shell.REPEATS_FAILURE:
        return "choose another way, or tell the user why it will work this time"
    if finding.code == RULE:
        return "this was tried before: take it out, or tell the user before you go on"
    if any(fix.id == shell.REGENERATE for fix in finding.fixes):
        return "worklog-lsp brief"
    flags = {Safety.SAFE: "--fix", Safety.UNSAFE: "--fix --unsafe-fixes"}
    if finding.fix and finding.fix in flags:
        return f"worklog-lsp check {flags[finding.fix]} {shlex.quote(path)}"
    return f"edit the file; `worklog-lsp rule {finding.code}` explains"


def report(faults: Sequence[Fault]) -> str:
    lines = [
        f"{name}:{each.span.line + 1}: {each.severity.label}[{each.code}] "
        f"{shorten(each.message, 350)}\n  fix: {_fix_command(name, each)}"
        for path, each, _ in faults[:_MOST_FINDINGS]
        for name in [analysis.shown(path)]
    ]
    if len(faults) > _MOST_FINDINGS:
        lines.append(f"`worklog-lsp check` shows {len(faults) - _MOST_FINDINGS} more.")
    return "\n".join(["worklog-lsp found faults:", *lines]) if faults else ""
