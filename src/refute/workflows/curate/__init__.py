"""Checking tasks, and building new benchmarks."""
