"""A project's settings, from `.worklog-lsp.toml` or `pyproject.toml`."""

import json
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from worklog_lsp.project import disk
from worklog_lsp.project.layout import CLAUDE_SETTINGS, PYPROJECT, SETTINGS_FILE
from worklog_lsp.results import Severity, UsageError
from worklog_lsp.text.document import Document
from worklog_lsp.text.words import nearest

KEYS = ("ignore", "severity", "per-file-ignores", "exclude", "strict-brief", "worksheets")
OFF = "off"
LEVELS = (*(severity.label for severity in Severity), OFF)


@dataclass(frozen=True)
class Settings:
    ignore: frozenset[str] = frozenset()
    severity: Mapping[str, Severity] = field(default_factory=dict)
    per_file_ignores: Mapping[str, Sequence[str]] = field(default_factory=dict)
    exclude: Sequence[str] = ()
    strict_brief: bool = False
    worksheets: Sequence[str] = ()
    plans_directory: str = ""
    #: Why the file was not accepted; all else then has its default.
    problem: str = ""

    def fails(self, code: str, default: Severity, relative: str) -> bool:
        return self.severity.get(code, default).fails and code not in self.ignored_in(relative)

    def ignored_in(self, relative: str) -> frozenset[str]:
        ignores = self.per_file_ignores.items()
        return self.ignore.union(*(codes for glob, codes in ignores if matches(relative, [glob])))


def matches(relative: str, globs: Sequence[str]) -> bool:
    """A glob matches a file or any folder above it; one with no `/` does so at any depth."""
    if not globs:
        return False
    from wcmatch import glob

    bare = [re.sub(r"^\./", "/", text).rstrip("/") for text in globs]
    anchored = [text.lstrip("/") if "/" in text else f"**/{text}" for text in bare]
    patterns = [*anchored, *(f"{pattern}/**" for pattern in anchored)]
    try:
        return glob.globmatch(relative, patterns, flags=glob.GLOBSTAR | glob.DOTGLOB | glob.BRACE)
    except Exception:  # wcmatch has no public class for "too many patterns".
        return False


def settings_files(root: Path) -> list[Path]:
    return [root / SETTINGS_FILE, root / PYPROJECT, *_claude_files(root)]


def _claude_files(root: Path) -> list[Path]:
    users = Path(os.path.expanduser("~/.claude/settings.json"))
    return [*(root / name for name in CLAUDE_SETTINGS), users]


def load_settings(root: Path, codes: Collection[str]) -> Settings:
    plans_directory = _plans_directory(root)
    path = root / SETTINGS_FILE if disk.exists(root / SETTINGS_FILE) else root / PYPROJECT
    try:
        table = _read_table(path.name, disk.read_content(path)) if disk.exists(path) else {}
        return _settings(table, codes, plans_directory)
    except UsageError as error:
        return Settings(plans_directory=plans_directory, problem=f"{path}: {error}")


def settings_in(name: str, document: Document, codes: Collection[str]) -> Settings:
    """From a settings file as some commit has it. Invalid settings give the defaults."""
    try:
        return _settings(_read_table(name, disk.Content(document)), codes, "")
    except UsageError:
        return Settings()


def _read_table(name: str, content: disk.Content) -> Any:
    text = "\n".join(content.document.lines)
    if name == PYPROJECT and "worklog-lsp" not in text:
        return {}
    if reason := content.unreadable_reason:
        raise UsageError(f"the file {reason}")
    import tomllib

    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        if name == PYPROJECT and not re.search(r"tool\W+worklog-lsp", text):
            # It only names us, as a dependency perhaps, so its fault is not ours to report.
            return {}
        raise UsageError(f"not valid TOML: {error}") from None
    if name != PYPROJECT:
        return table
    return _table(table.get("tool", {}), "tool").get("worklog-lsp", {})


def _settings(value: Any, codes: Collection[str], plans_directory: str) -> Settings:
    table = _table(value, "tool.worklog-lsp")
    for key in table:
        require_known(key, KEYS, "setting")

    def code_list(value: Any, key: str) -> list[str]:
        return [require_known(code, codes, "rule code") for code in _strings(value, key)]

    levels = {
        require_known(code, codes, "rule code"): require_known(str(level), LEVELS, "severity")
        for code, level in _table(table.get("severity", {}), "severity").items()
    }
    per_file = _table(table.get("per-file-ignores", {}), "per-file-ignores")
    if not isinstance(strict_brief := table.get("strict-brief", False), bool):
        raise UsageError("`strict-brief` must be true or false")
    turned_off = [code for code, level in levels.items() if level == OFF]
    return Settings(
        ignore=frozenset(code_list(table.get("ignore", []), "ignore") + turned_off),
        severity={code: Severity[level.upper()] for code, level in levels.items() if level != OFF},
        per_file_ignores={glob: code_list(rules, glob) for glob, rules in per_file.items()},
        exclude=_strings(table.get("exclude", []), "exclude"),
        strict_brief=strict_brief,
        worksheets=_strings(table.get("worksheets", []), "worksheets"),
        plans_directory=plans_directory,
    )


def require_known(word: str, known: Collection[str], noun: str) -> str:
    if word not in known:
        raise UsageError(f"unknown {noun} `{word}`; the nearest is `{nearest(word, known, 0)}`")
    return word


def _table(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UsageError(f"`{key}` must be a table")
    return value


def _strings(value: Any, key: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise UsageError(f"`{key}` must be a list of strings")
    return value


def _plans_directory(root: Path) -> str:
    """These files are another tool's, so a fault in one is not ours to report."""
    for path in _claude_files(root):
        try:
            value = json.loads("\n".join(disk.read_content(path).document.lines))["plansDirectory"]
        except (ValueError, KeyError, TypeError, RecursionError):
            continue
        if isinstance(value, str) and value and "\0" not in value:
            return value
    return ""
