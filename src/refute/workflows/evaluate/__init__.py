"""Judging a predictions file into a results file."""
