"""The command `hook`. It runs after every edit of an agent's, so it first decides, with next to no
imports, whether the event concerns one of our files."""

import json
import os
import sys

from worklog_lsp.project import layout


def run_hook() -> int:
    """Whatever goes wrong here is no reason to disturb the agent."""
    try:
        event = json.loads(sys.stdin.buffer.read())
        name, folder = event["hook_event_name"], event.get("cwd") or os.getcwd()
        if name in ("PreToolUse", "PostToolUse"):
            path = os.path.abspath(os.path.join(folder, event["tool_input"]["file_path"]))
            if event["tool_name"] not in ("Edit", "MultiEdit", "Write") or not layout.could_be_ours(
                path
            ):
                return 0
        elif name not in ("SessionStart", "Stop") or event.get("stop_hook_active"):
            return 0
        from worklog_lsp.cli.hook_events import answer

        return answer(event, folder)
    except Exception:
        return 0
