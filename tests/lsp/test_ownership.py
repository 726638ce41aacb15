"""The server tells an editor which files to send it."""

import json
from pathlib import Path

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


async def is_ours(editor, uri):
    return await editor.client.protocol.send_request_async("worklog/isOurs", {"uri": uri})


async def test_which_files_are_ours(box, launch):
    names = [*OURS, *NOT_OURS]
    box.write(dict.fromkeys(names, "") | SETTINGS)
    (Path.home() / ".claude").mkdir()
    (Path.home() / ".claude/settings.json").write_text(USERS_SETTINGS)
    editor = await launch()
    answers = {name: await is_ours(editor, editor.uri(name)) for name in names}
    assert answers == {name: name in OURS for name in names}


async def test_a_file_need_not_be_saved_but_must_have_a_path(launch):
    editor = await launch()
    assert await is_ours(editor, editor.uri("docs/worklogs/new.md")) is True
    assert await is_ours(editor, "untitled:docs/worklogs/new.md") is False


async def test_the_answer_follows_the_disk(box, launch):
    box.write({".worklog-lsp.toml": "", "AGENTS.md": "", "notes/a.md": ""})
    editor = await launch()
    uris = [editor.uri("AGENTS.md"), editor.uri("notes/a.md")]
    assert [await is_ours(editor, uri) for uri in uris] == [False, False]
    box.write({".worklog-lsp.toml": 'worksheets = ["notes"]\n', ".worklog/LOG.md": "# Worklog\n"})
    assert [await is_ours(editor, uri) for uri in uris] == [True, True]


async def test_the_readme_of_a_project_inside_docs_is_not_ours(box, launch):
    box.write({".worklog/LOG.md": "# Worklog\n", "docs/inner/.worksheets/ws-1.md": ""})
    editor = await launch()
    assert await is_ours(editor, editor.uri("docs/inner/README.md")) is False
