"""Asking a model for attempts, into a predictions file."""
