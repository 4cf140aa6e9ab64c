"""Takes the results of a pool's calls while only a few are under way."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def finished(calls: Iterable[tuple[K, Future[T]]], window: int) -> Iterator[tuple[K, T]]:
    """Results as they finish. `calls` submits lazily, so at most `window` run at once."""
    waiting = iter(calls)
    running: dict[Future[T], K] = {}
    while True:
        running |= {future: key for key, future in islice(waiting, window - len(running))}
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
