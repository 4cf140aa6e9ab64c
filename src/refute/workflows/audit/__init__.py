"""Trying a problem package's tests against its solutions."""
