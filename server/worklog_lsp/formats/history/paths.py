"""Where a project keeps its history."""

LOG = ".worklog/LOG.md"
BRIEF = ".worklog/BRIEF.md"
LEGACY_LOG = ".worklog/WORKLOG.md"
ATTRIBUTES = ".worklog/.gitattributes"
AGENTS = "AGENTS.md"
