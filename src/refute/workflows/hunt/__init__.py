"""Hunting one solution, or every target of a task set."""
