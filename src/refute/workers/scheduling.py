"""TEMPORARY."""

from refute.workers.session import AttemptJob

Work = AttemptJob
