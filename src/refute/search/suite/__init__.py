"""Builds a suite: a few tests that catch the wrong solutions which nobody has seen yet."""
