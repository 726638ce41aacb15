- id: worklog-lsp
  name: worklog-lsp
  description: Check work logs, history, worksheets and plans.
  entry: worklog-lsp check --tracked
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  # pre-commit names no deleted file, and deleting the LOG has to be caught too.
  always_run: true
  # A change to LOG.md can make BRIEF.md wrong, so the whole project is checked.
  pass_filenames: false
