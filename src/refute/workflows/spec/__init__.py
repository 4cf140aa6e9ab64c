"""Derives the spec of a problem from all that is known of it."""
