"""Temporary, until the callers import journaled_calls."""

from refute.workflows.curate.journaled_calls import JournaledCalls as Bench

__all__ = ["Bench"]
