"""Trials of the parts of a package that no solution tries: its bounds, validator and checker."""
