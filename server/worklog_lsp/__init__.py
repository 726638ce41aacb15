"""A language server and checker for a project's memory in Markdown."""

__version__ = "0.4.0"
