"""The command line: arguments in, terminal and files out."""
