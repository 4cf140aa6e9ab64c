"""When a failed request is tried again, and how long it waits first."""

import random
from collections.abc import Callable

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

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


def retrying(retries: int, on_retry: Callable[[str], None]) -> AsyncRetrying:
    """Retries one request on TransientError. When it gives up, it raises one that says why."""

    def stop(state: RetryCallState) -> bool:
        return state.attempt_number > retries or _told_to_wait_too_long(state)

    def announce(state: RetryCallState) -> None:
        on_retry(f"{_last_fault(state)}; trying again in {state.upcoming_sleep:.0f} s")

    return AsyncRetrying(
        retry=retry_if_exception_type(TransientError),
        wait=_wait,
        stop=stop,
        before_sleep=announce,
        retry_error_callback=_give_up,
    )


def _wait(state: RetryCallState) -> float:
    """Jitter keeps requests that failed together from coming back together."""
    if (retry_after := _last_fault(state).retry_after) is not None:
        return retry_after + random.uniform(0, FIRST_WAIT)
    return wait_exponential(FIRST_WAIT, MAX_BACKOFF)(state) * random.uniform(0.75, 1.25)


def _told_to_wait_too_long(state: RetryCallState) -> bool:
    return (_last_fault(state).retry_after or 0) > MAX_RETRY_AFTER


def _give_up(state: RetryCallState) -> None:
    fault = _last_fault(state)
    if _told_to_wait_too_long(state):
        raise TransientError(f"{fault} (told to wait {fault.retry_after:.0f} s)")
    raise TransientError(f"{fault} (tries: {state.attempt_number})")


def _last_fault(state: RetryCallState) -> TransientError:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, TransientError)
    return fault
