"""Keeps the slow inputs of a tactic from taking the place of thousands of quick ones.

A brute force may need a microsecond for six rows and a second for twelve. So inputs are grouped by
their length, and those of a slow group are let through only so often. They still get most of the
time, but no longer all of it.
"""

import random
from collections.abc import Sequence

# An input may cost this much on average,
_AFFORDABLE_SECONDS = 0.001
# or this many times what the quickest group costs, if that is more.
_AFFORDABLE_FACTOR = 3
# The weight of a new timing in the moving average, which smooths out noise.
_NEW_WEIGHT = 0.3


def _group(given: bytes) -> int:
    """The group of an input by its length, with two groups for each doubling."""
    return (len(given) ** 2).bit_length()


class Throttle:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._seconds: dict[int, float] = {}
        self._affordable = _AFFORDABLE_SECONDS

    def allows(self, given: bytes) -> bool:
        """A group that has not run is taken to be like the next shorter one that has."""
        group = _group(given)
        while group and group not in self._seconds:
            group -= 1
        return self._rng.random() * self._seconds.get(group, 0) <= self._affordable

    def record(self, inputs: Sequence[bytes], seconds: float) -> None:
        """The inputs took this long together. Each group gets its expected share of that."""
        if not inputs or seconds <= 0:
            return
        groups, mean = list(map(_group, inputs)), seconds / len(inputs)
        expected = {group: self._seconds.get(group, mean) for group in groups}
        surprise = seconds / sum(map(expected.__getitem__, groups))
        for group, before in expected.items():
            self._seconds[group] = before * (1 + _NEW_WEIGHT * (surprise - 1))
        quickest = min(self._seconds.values())
        self._affordable = max(_AFFORDABLE_SECONDS, _AFFORDABLE_FACTOR * quickest)
