"""The Model Context Protocol: the declared operations and queries as tools."""
