"""When a failed request is tried again, and how long it waits first."""

import random
from collections.abc import Callable

import tenacity

# With this many retries the waits add up to over two minutes, which outlasts a per-minute limit.
RETRIES = 8
FIRST_WAIT = 1.0
MAX_BACKOFF = 60.0
# A longer Retry-After is a daily quota; the user is better served by resuming later.
MAX_RETRY_AFTER = 900.0


class TransientError(Exception):
    """A fault that may pass. `retry_after` is the wait that the service asked for, in seconds."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.retry_after = retry_after
        self.can_wait = (retry_after or 0) <= MAX_RETRY_AFTER


def retrying(retries: int, on_retry: Callable[[str], None]) -> tenacity.AsyncRetrying:
    """Retries one request on TransientError, and raises the last one when it gives up."""

    def announce(state: tenacity.RetryCallState) -> None:
        on_retry(f"{_last_fault(state)}; trying again in {state.upcoming_sleep:.0f} s")

    return tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception(
            lambda error: isinstance(error, TransientError) and error.can_wait
        ),
        stop=tenacity.stop_after_attempt(retries + 1),
        wait=_wait,
        before_sleep=announce,
        reraise=True,
    )


def _wait(state: tenacity.RetryCallState) -> float:
    """Jitter keeps requests that failed together from coming back together."""
    if (retry_after := _last_fault(state).retry_after) is not None:
        return retry_after + random.uniform(0, FIRST_WAIT)
    return tenacity.wait_exponential(FIRST_WAIT, MAX_BACKOFF)(state) * random.uniform(0.75, 1.25)


def _last_fault(state: tenacity.RetryCallState) -> TransientError:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, TransientError)
    return fault
