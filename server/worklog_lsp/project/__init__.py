"""A project as the rules see it: its files, settings, date and git history."""
