"""To be deleted once pipeline.py imports from step_runner."""

from refute.workflows.curate.step_runner import StepRunner

Examiner = StepRunner
