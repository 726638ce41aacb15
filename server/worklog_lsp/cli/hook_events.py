"""What the hook tells an agent."""

import json
import os
import shlex
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from worklog_lsp import analysis
from worklog_lsp.analysis import operations
from worklog_lsp.cli import terminal
from worklog_lsp.cli.overview import status_lines
from worklog_lsp.cli.running import despite_git
from worklog_lsp.results import Finding, Safety
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import shorten

#: On this exit code the agent is held back, and is shown standard error.
_BLOCK = 2
_MOST_FINDINGS = 12
# The agent is shown 10,000 characters at most.
_MOST_CHARACTERS = 9000


def answer(event: dict[str, Any], folder: str) -> int:
    terminal.prepare()
    os.chdir(folder if os.path.isdir(folder) else os.curdir)
    name = event["hook_event_name"]
    if name == "SessionStart":
        return _on_session_start()
    if name == "Stop":
        return _review()
    file = analysis.file_at(
        analysis.open_snapshot(), Path(folder, event["tool_input"]["file_path"])
    )
    if file is None:
        return 0
    if name == "PreToolUse":
        return _guard(file, event["tool_input"])
    if report := _report([file]):
        terminal.write(
            json.dumps({"hookSpecificOutput": {"hookEventName": name, "additionalContext": report}})
        )
    return 0


def _on_session_start() -> int:
    project = analysis.open_snapshot().project(analysis.project_root(Path.cwd()))
    status = despite_git(project, operations.status)
    if lines := [*status_lines(status, terminal.shown, most=5)]:
        terminal.say(
            "\n".join(["This project's memory (`worklog-lsp status`):", *lines])[:_MOST_CHARACTERS]
        )
    return 0


def _has_changed(file: analysis.File) -> bool:
    committed = file.source.committed()
    if committed is None:
        return file.project.git.repository is not None
    return committed.lines != file.document.lines


def _review() -> int:
    """An append from the shell passes no other hook."""
    snapshot = replace(analysis.open_snapshot(), skips_git=True)
    top = analysis.project_root(Path.cwd())
    files = [
        file
        for root in [top, *analysis.nested_roots(snapshot, top)]
        for file in analysis.files_of(snapshot.project(root))
        if _has_changed(file)
    ]
    if report := _report(files):
        terminal.warn(report)
    return _BLOCK if report else 0


def _guard(file: analysis.File, tool_input: dict[str, Any]) -> int:
    text = "\n".join(file.document.lines)
    if "content" in tool_input:
        text = tool_input["content"]
    else:
        for edit in tool_input.get("edits") or [tool_input]:
            old, new = (edit[key].replace("\r\n", "\n") for key in ("old_string", "new_string"))
            if not old or old not in text:
                return 0
            text = text.replace(old, new, -1 if edit.get("replace_all") else 1)
    if refusal_reason := operations.refusal_reason(file.source, Document.of(text)):
        terminal.warn(refusal_reason)
    return _BLOCK if refusal_reason else 0


def _fix_command(path: str, finding: Finding) -> str:
    if any(fix.id == operations.REGENERATE for fix in finding.fixes):
        return "worklog-lsp brief"
    flags = {Safety.SAFE: "--fix", Safety.UNSAFE: "--fix --unsafe-fixes"}
    if finding.fix and finding.fix in flags:
        return f"worklog-lsp check {flags[finding.fix]} {shlex.quote(path)}"
    return f"edit the file; `worklog-lsp rule {finding.code}` explains"


def _report(files: Iterable[analysis.File]) -> str:
    found = [
        (terminal.shown(file.path), finding)
        for file in files
        for finding in analysis.findings(file)
        if finding.severity.fails
    ]
    lines = [
        f"{path}:{each.span.line + 1}: {each.severity.label}[{each.code}] "
        f"{shorten(each.message, 350)}"
        f"\n  fix: {_fix_command(path, each)}"
        for path, each in found[:_MOST_FINDINGS]
    ]
    if len(found) > _MOST_FINDINGS:
        lines.append(f"`worklog-lsp check` shows {len(found) - _MOST_FINDINGS} more.")
    return "\n".join(["worklog-lsp found faults:", *lines])[:_MOST_CHARACTERS] if found else ""
