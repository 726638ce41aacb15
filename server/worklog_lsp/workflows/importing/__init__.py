"""Filling the LOG from what a project has written down already."""
