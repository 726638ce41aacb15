"""The one door to the core: findings, fixes and editor assists for a file.

The language server and the command line hold no rule, so they cannot disagree.
"""

from worklog_lsp.analysis.absent import absent_log, unchecked_absences
from worklog_lsp.analysis.assists import (
    Offer,
    completions,
    lenses,
    links,
    marks,
    offers,
    symbols,
    target,
)
from worklog_lsp.analysis.catalogue import RULES, SCOPES
from worklog_lsp.analysis.checking import Unchecked, findings, git_failure, has_faults
from worklog_lsp.analysis.discovery import is_project, nested_roots, project_root
from worklog_lsp.analysis.files import (
    File,
    file_at,
    file_in,
    files_of,
    is_ours,
    open_workspace,
    paths_of,
)
from worklog_lsp.analysis.fixing import build, fix_all
from worklog_lsp.formats.rule import Rule

__all__ = [
    "RULES",
    "SCOPES",
    "File",
    "Offer",
    "Rule",
    "Unchecked",
    "absent_log",
    "build",
    "completions",
    "file_at",
    "file_in",
    "files_of",
    "findings",
    "fix_all",
    "git_failure",
    "has_faults",
    "is_ours",
    "is_project",
    "lenses",
    "links",
    "marks",
    "nested_roots",
    "offers",
    "open_workspace",
    "paths_of",
    "project_root",
    "symbols",
    "target",
    "unchecked_absences",
]
