"""The inputs that may become tests: for each goal and size, those that reach most rare goals."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from refute.search.suite.goals import SIZES, WEIGHTS, Goal, size_of

Numbers = NDArray[np.intp]

# An input is kept if it is worth this many times the best so far, which bounds their number.
_LEAST_GAIN = 1.02
# Past this many bytes, an input is kept only on its merits. It takes minutes to make so many.
_ROOM_BYTES = 512 << 20


@dataclass(eq=False)
class Candidate:
    """A valid input, with the numbers of the goals that it reaches."""

    given: bytes
    goals: Numbers

    def add(self, goals: Numbers) -> None:
        self.goals = np.union1d(self.goals, goals)


class Pool:
    """Goals go by their places in `goals`, so that an input's hundreds are counted at once."""

    def __init__(self) -> None:
        self.goals: list[Goal] = []
        self.weights = np.zeros(0)
        self.candidates: list[Candidate] = []
        self._numbers: dict[Goal, int] = {}
        self._kept_bytes = 0
        self._inputs = np.zeros(len(SIZES))
        # By size and goal: the inputs that reached it, and the most that one of them was worth.
        self._counts, self._best = np.zeros((2, len(SIZES), 0))
        self._records: dict[Goal, tuple[float, Candidate]] = {}

    def numbers(self, goals: Iterable[Goal]) -> Numbers:
        known = self._numbers
        numbers = [known.setdefault(goal, len(known)) for goal in goals]
        if new := len(known) - len(self.goals):
            self.goals = list(known)
            self.weights = np.array([WEIGHTS[goal.kind] for goal in self.goals])
            widths = [(0, 0), (0, 0), (0, new)]
            self._counts, self._best = np.pad([self._counts, self._best], widths)
        return np.array(numbers, np.intp)

    def offer(self, new: Candidate, amounts: dict[Goal, float], *, keep: bool = False) -> bool:
        """Keeps it if it is the best so far for a goal, and says whether it did.

        With `keep`, so it does with any input that there is room for. Each goal of `amounts` is
        reached only by the input with the greatest amount.
        """
        keep = keep and self._kept_bytes < _ROOM_BYTES
        size, goals = size_of(new.given), new.goals
        counts, best = self._counts[size], self._best[size]
        self._inputs[size] += 1
        counts[goals] += 1
        worth = self.weights[goals] @ np.log((self._inputs[size] + 1) / counts[goals])
        bettered = goals[best[goals] < worth]
        best[bettered] = worth * _LEAST_GAIN
        for goal, amount in amounts.items():
            record, holder = self._records.get(goal, (0, None))
            if amount > record * _LEAST_GAIN:
                self._records[goal], keep = (amount, new), True
                new.add(number := self.numbers([goal]))
                if holder:
                    holder.goals = np.setdiff1d(holder.goals, number)
        if keep := keep or bool(bettered.size):
            self.candidates.append(new)
            self._kept_bytes += len(new.given)
        return keep
