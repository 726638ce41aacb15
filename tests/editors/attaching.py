"""Which files a client hands to the server. Both clients are held to this one table."""

import json

SETTINGS = {
    "history/.worklog/LOG.md": "# Worklog\n",
    "globs/.worklog-lsp.toml": (
        '# worksheets = ["no"]\nworksheets = [\n  "notes/[a-c]*.md", # "other"\n'
        "  './tasks/', 'TODO.md', 'README.md', 'x/{one,two}.md',\n"
        "  'y/*/[!b]?.md', 'z/**/a.md',\n]\nexclude = ['other']\n"
    ),
    "python/pyproject.toml": (
        '[tool.before]\nworksheets = ["other"]\n[tool.worklog-lsp]\nworksheets = ["notes/**"]\n'
    ),
    "foreign/pyproject.toml": '[tool.worklog-lsp]\n[tool.after]\nworksheets = ["notes"]\n',
    "broken/.worklog-lsp.toml": "worksheets = [",
    "broken/.claude/settings.json": "{",
    "claude/.claude/settings.json": json.dumps({"plansDirectory": "./shared"}),
    "local/.claude/settings.json": json.dumps({"plansDirectory": "shared"}),
    "local/.claude/settings.local.json": json.dumps({"plansDirectory": "mine"}),
    "history/docs/nested/.git": "gitdir: elsewhere\n",
    "history/docs/inner/.worksheets/ws-1.md": "",
}
USERS_SETTINGS = json.dumps({"plansDirectory": "ideas"})

OURS = [
    "bare/docs/worklogs/a.md",
    "bare/docs/plans/deep/a.md",
    "bare/.worksheets/ws-1.md",
    "history/.worklog/LOG.md",
    "history/docs/guide/a.md",
    "history/AGENTS.md",
    "history/ideas/a.md",
    "globs/notes/b.md",
    "globs/tasks/deep/a.md",
    "globs/deep/TODO.md",
    "globs/x/two.md",
    "globs/y/one/a1.md",
    "globs/z/a.md",
    "globs/z/one/two/a.md",
    "python/notes/a.md",
    "claude/shared/a.md",
    "local/mine/a.md",
]
NOT_OURS = [
    "plain/docs/a.md",
    "plain/AGENTS.md",
    "bare/AGENTS.md",
    "history/README.md",
    "history/src/AGENTS.md",
    "history/.worklog/notes.txt",
    "history/docs/nested/a.md",
    "history/docs/inner/README.md",
    "globs/README.md",
    "globs/notes/z.md",
    "globs/y/one/b1.md",
    "globs/y/one/two/a1.md",
    "globs/tasks-old/a.md",
    "globs/no/a.md",
    "globs/other/a.md",
    "python/other/a.md",
    "foreign/notes/a.md",
    "broken/a.md",
    "claude/ideas/a.md",
    "local/shared/a.md",
]


def lay_out(project, home):
    project.write(dict.fromkeys([*OURS, *NOT_OURS], "") | SETTINGS)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(USERS_SETTINGS)
