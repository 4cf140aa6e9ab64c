"""The ways in which an input may say how long a list is, each with a cost for how odd it is."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations

from refute.inputs.grammar import Count

# The costs of a field, and of a list whose length nothing states. All others are set against them.
FIELD_COST = 6
FREE_COST = 10
# (cost, form, factor, offset)
_OF_ONE = (
    *((0, "a", 1, 0), (2, "a", 1, -1), (5, "a", 1, 1), (5, "a", 2, 0), (12, "a", 1, -2)),
    *((14, "a", 1, 2), (12, "a", 2, -1), (14, "a", 2, 1), (9, "a", 3, 0), (9, "2^a", 1, 0)),
    *((9, "2^a", 1, -1), (9, "a^3", 1, 0), (9, "pairs", 1, 0)),
)
# (cost, form, offset)
_OF_TWO = ((9, "a*b", 0), (15, "a-b", 0), (16, "a-b", -1), (24, "a+b", 0))
# A count is seldom stated further back than this many numbers, or fewer if it takes two.
_NEAREST = 8
_NEAREST_FOR_PAIRS = 4


@lru_cache(maxsize=1024)
def counts(visible: tuple[int, ...]) -> Sequence[tuple[float, Count]]:
    """The cheapest first. The numbers that were read last are the likeliest."""
    found: list[tuple[float, Count]] = []
    for distance, a in enumerate(reversed(visible[-_NEAREST:])):
        for cost, form, factor, offset in _OF_ONE:
            found.append((cost + distance / 10, Count(a, offset, factor, form)))
        found.append((7, Count(a, form="a*b", b=a)))
    for a, b in permutations(visible[-_NEAREST_FOR_PAIRS:], 2):
        for cost, form, offset in _OF_TWO:
            if form == "a-b" or a < b:
                found.append((cost, Count(a, offset, form=form, b=b)))
    return sorted(found, key=lambda each: each[0])
