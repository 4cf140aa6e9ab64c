"""Temporary, until the callers import judge_predictions."""

from refute.workflows.evaluate.judge_predictions import Summary, evaluate_predictions

__all__ = ["Summary", "evaluate_predictions"]
