"""Follows one call on a worker, and can end it."""

import threading
from collections.abc import Callable


class Watch:
    """The call is ended `seconds` after a worker has begun it, by the clock, or by cancel().

    `on_progress` gets what the call reports, on a thread of the pool.
    """

    def __init__(self, seconds: float, on_progress: Callable[[str], None]) -> None:
        self.seconds, self.on_progress = seconds, on_progress
        self.cancelled = threading.Event()

    def cancel(self) -> None:
        self.cancelled.set()


class CallEnded(Exception):
    """A watched call was cancelled or ran out of time. Its worker and its programs are gone."""
