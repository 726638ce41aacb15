"""The file formats. Each folder holds one: its reader, rules, operations and editor assists."""
