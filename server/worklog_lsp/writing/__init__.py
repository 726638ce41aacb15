"""Lock, compare and replace: the only code that writes a project's files."""
