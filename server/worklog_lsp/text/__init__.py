"""Text and Markdown, with no knowledge of projects or formats."""
