"""Coding agents: their hook events, our answers, and their configuration."""
