"""What an editor offers besides findings."""
