"""The command by which an agent runs our hook, and the unsafe one that 0.3.0 wrote."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from worklog_lsp.formats.common.fixes import SAFE, edit_fix
from worklog_lsp.formats.common.kind import FileKind
from worklog_lsp.formats.common.rule import ERROR, Problem, Problems, Rules
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text.document import Document, Edit, Span

RULES = Rules()

_CONFIGURATIONS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".gemini/settings.json",
    ".github/hooks/worklog-lsp.json",
)
_JSON_STRING = r'"(?:[^"\\]|\\.)*+"'
#: In sh this begins a comment, which swallows whatever an agent appends to the command.
_COMMENT = " #> "
_UNSAFE_COMMAND = (
    r"echo `# <#` >/dev/null; command -v worklog-lsp >/dev/null \|\| exit 0; "
    r"worklog-lsp (hook(?: --agent \w+)?) #> > \$null; "
    r"if \(Get-Command worklog-lsp -ErrorAction Ignore\) "
    r"\{ worklog-lsp \1; exit \$LASTEXITCODE \}; exit 0"
)


def hook_command(arguments: str) -> str:
    """One simple command in every shell, so that an agent can pipe or redirect an event to it.

    It has to succeed where the program is missing, or Copilot denies every edit. That test needs
    a shell whose syntax is known, and git brings its own sh on every system.
    """
    script = f"command -v worklog-lsp >/dev/null || exit 0; worklog-lsp {arguments}"
    return f'git -c "alias.worklog-hook=!{script}" worklog-hook'


def _unsafe_commands(document: Document) -> Iterator[tuple[Span, str]]:
    for number, line in enumerate(document.lines):
        for found in re.finditer(_JSON_STRING, line) if "worklog-lsp" in line else ():
            with suppress(ValueError):
                command = json.loads(found[0])
                if "worklog-lsp" in command and _COMMENT in command:
                    yield Span.on(number, *found.span()), command


def _replacement(span: Span, command: str) -> list[Edit]:
    """The edit to the safe command. There is none if someone has altered the old one."""
    found = re.fullmatch(_UNSAFE_COMMAND, command)
    return [Edit(span, json.dumps(hook_command(found[1])))] if found else []


def with_safe_commands(document: Document) -> Document:
    commands = _unsafe_commands(document)
    return document.apply(edit for found in commands for edit in _replacement(*found))


@RULES.define("hook-command-unsafe", ERROR, no_ignore_action=True)
def hook_command_unsafe(source: Source) -> Problems:
    """An agent's configuration has the hook command that worklog-lsp 0.3.0 wrote.

    Under Cursor's CLI, which reads Claude Code's settings too, that command makes the shell run the
    text of the agent's edits as code.

    Wrong: (a hook command that has `#>` in it)
    Right: (the command that `worklog-lsp setup` writes now)
    Fix: Replace the command, unless someone has altered it (safe).
    """
    for span, command in _unsafe_commands(source.document):
        edits = _replacement(span, command)
        advice = (
            "`worklog-lsp check --fix` replaces it."
            if edits
            else f"Someone has altered it, so rewrite it by hand as: {hook_command('hook')}"
        )
        message = f"This hook command lets a shell run the text of an agent's edit. {advice}"
        fixes = [edit_fix("Replace it with the safe command", SAFE, *edits)] if edits else []
        yield Problem(span, message, fixes)


def _find(project: Project) -> list[Path]:
    return [path for name in _CONFIGURATIONS if project.exists(path := project.root / name)]


#: These files belong to the agents. One counts as ours only while it has the unsafe command.
HOOK_CONFIGURATION = FileKind(
    name="agent's configuration",
    owns=lambda _, relative: relative in _CONFIGURATIONS,
    find=_find,
    rules=RULES,
    is_markdown=False,
    recognises=lambda source: any(_unsafe_commands(source.document)),
)
