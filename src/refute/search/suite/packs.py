"""Joins many of the short inputs that were tried into one, where an input is a list of tests.

One place in the suite then does the work of hundreds.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, zip_longest

from refute.inputs.builder import Builder
from refute.inputs.case import Case
from refute.search.hunt.packing import joined, number_of_tests
from refute.search.task_runner import TaskRunner

_PACKS = 3
# A part has at most this many values, and a pack this many, which is still quick to check.
_MAX_PART_WEIGHT = 600
_MAX_WEIGHT = 40_000
# So many inputs are kept for each kind of answer.
_MAX_PARTS = 3000
# A pack that is refused, for a bound on all tests together, is tried at this share of its length.
_SHORTER = 3


class Packs:
    def __init__(self, builder: Builder, runner: TaskRunner) -> None:
        self._builder, self._runner = builder, runner
        self._number = number_of_tests(builder.model, flat=True)
        self._favoured: list[Case] = []
        self._parts = defaultdict[str, list[Case]](list)

    def offer(self, case: Case, answer: bytes, kind: str, *, favoured: bool) -> None:
        """Takes a valid input. Each `kind` of answer gets as much room as any other."""
        if self._number is None or case.weight > _MAX_PART_WEIGHT:
            return
        if len(answer.split()) < case.columns[self._number][0]:
            self._number = None  # the rows have no answers of their own, so they are no tests
        elif favoured:
            self._favoured.append(case)
        elif len(parts := self._parts[kind]) < _MAX_PARTS:
            parts.append(case)
        else:
            parts[self._builder.rng.randrange(_MAX_PARTS)] = case

    def inputs(self) -> Iterator[Case]:
        if (number := self._number) is None:
            return
        for parts in self._parts.values():
            self._builder.rng.shuffle(parts)
        mixed = filter(None, chain.from_iterable(zip_longest(*self._parts.values())))
        left = [*reversed(self._favoured), *mixed]
        for _ in range(_PACKS):
            count = self._fitting(left, number)
            while count > 1:
                pack = joined(self._builder, number, left[:count])
                if pack and self._runner.valid_cases([pack]):
                    yield pack
                    break
                count //= _SHORTER
            del left[: max(count, 1)]

    def _fitting(self, parts: list[Case], number: int) -> int:
        tests, weight = self._builder.model.largest(number), _MAX_WEIGHT
        for count, each in enumerate(parts):
            tests, weight = tests - each.columns[number][0], weight - each.weight
            if min(tests, weight) < 0:
                return count
        return len(parts)
