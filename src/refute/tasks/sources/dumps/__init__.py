"""Dumps of Codeforces problems and submissions, of any size, as a source of tasks."""
