"""Where a project keeps its history."""

LOG_PATH = ".worklog/LOG.md"
BRIEF_PATH = ".worklog/BRIEF.md"
LEGACY_LOG_PATH = ".worklog/WORKLOG.md"
ATTRIBUTES_PATH = ".worklog/.gitattributes"
AGENTS_PATH = "AGENTS.md"
CLAUDE_PATHS = ("CLAUDE.md", ".claude/CLAUDE.md")
