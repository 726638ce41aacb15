"""Findings and their fixes."""
