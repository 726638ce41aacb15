- id: worklog-lsp
  name: worklog-lsp
  description: Check work logs, history, worksheets and plans.
  entry: worklog-lsp check
  language: python
  files: '\.md$|(^|/)\.worklog-lsp\.toml$'
  # A change to LOG.md can make BRIEF.md wrong, so the whole project is checked.
  pass_filenames: false
