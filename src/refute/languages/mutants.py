"""What the languages share about mutants: small changes that make a right solution wrong.

All mutants of a solution are in one build, in which each change is behind a switch. Its input
starts with HEADER: the number of the mutant to be, counted from 1, and the steps after which it
gives up. With number 0 it is the solution itself, and after its output it prints COVERAGE_MARKER,
the STEPS that it took, and a byte for each number. That byte is set if the change would have made
a difference somewhere in the run, which it must for the mutant to fail. For the first change of a
NUMBER, the byte is more than the bits of the largest whole number there.
"""

import struct
from dataclasses import dataclass

HEADER = struct.Struct("qq")
STEPS = struct.Struct("q")

# The changes of each kind of place. The switches of every language take them in this order.
CONDITION = ("a condition is never true", "a condition is always true")
COMPARISON = ("a comparison treats equal values the other way",)
EXTREME = ("a minimum or maximum is its first argument", "a minimum or maximum is its second one")
STATEMENT = ("a statement is left out",)
NUMBER = (
    "a number is one more",
    "a number is one less",
    "a number has a type of half the width",
    "a number is rounded to a double",
    "a number is rounded to a float",
)
CONSTANT = (
    "a tolerance is zero",
    "a tolerance is 1,000 times as large",
    "a large constant is 1,000 times smaller",
)
# A heuristic looks at only so many candidates, and a loop with too small a bound does the same.
LOOP_ROUNDS = (1, 2, 5, 20, 100, 1000, 30_000)
LOOP = tuple(f"a loop ends after round {rounds:,}" for rounds in LOOP_ROUNDS)
ARRAY = ("an array is a tenth shorter",)


@dataclass(frozen=True)
class Mutant:
    line: int
    change: str


class Mutants(list[Mutant]):
    def add(self, line: int, changes: tuple[str, ...]) -> int:
        """The number of the first new one."""
        self.extend(Mutant(line, change) for change in changes)
        return len(self) - len(changes) + 1
