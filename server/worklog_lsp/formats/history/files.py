"""Where a project keeps its history."""

from worklog_lsp.project import layout

LOG_PATH = layout.LOG_PATH
BRIEF_PATH = ".worklog/BRIEF.md"
PENDING_PATH = ".worklog/pending"
HISTORY_PATHS = (LOG_PATH, PENDING_PATH)
LEGACY_LOG_PATH = ".worklog/WORKLOG.md"
ATTRIBUTES_PATH = ".worklog/.gitattributes"
AGENTS_PATH = "AGENTS.md"
CLAUDE_PATHS = ("CLAUDE.md", ".claude/CLAUDE.md")
