"""The entry point to the core: findings, fixes and editor assists for a file.

The interfaces above it hold no rule, so they cannot disagree.
"""

from worklog_lsp.formats.common.rule import Rule
from worklog_lsp.formats.history.files import BRIEF_PATH, LOG_PATH
from worklog_lsp.formats.worklog.operations.lifecycle import follow_rename
from worklog_lsp.project.clock import validate_today
from worklog_lsp.project.discovery import is_project, nested_roots, project_root, with_nested
from worklog_lsp.project.disk import encoding_of
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.git_command import TIMEOUT_SECONDS
from worklog_lsp.project.git_view import Background, GitPendingError
from worklog_lsp.project.layout import (
    candidate_roots,
    in_our_folder,
    is_root,
    repository_top,
    respelt,
    through_log_link,
)
from worklog_lsp.project.memory import Memory, digest, user_folder
from worklog_lsp.project.settings import require_known
from worklog_lsp.project.snapshot import OPEN_FILES, Project, Snapshot
from worklog_lsp.project.stamps import stamp
from worklog_lsp.project.workspace import Workspace
from worklog_lsp.workflows.related import as_change

from .assists import Offer, completions, lenses, links, marks, offers, symbols, target
from .catalogue import CHANGED_ON_DISK, RULES, SCOPES
from .checking import findings, has_faults
from .editing import Editing, disk_findings, findings_in_editor, own_findings
from .files import (
    File,
    any_file_at,
    coverage,
    file_at,
    file_in,
    files_of,
    is_ours,
    kinds_in_use,
    open_snapshot,
    open_workspace,
    paths_of,
)
from .fixing import build, fix_all
from .plain import plain, rows, shown
from .running import Result, changed_sources, run_check
from .selecting import checked
