"""Chooses a suite from the pool, as a weighted set cover."""

from collections.abc import Callable, Iterator

import numpy as np

from refute.search.suite.goals import SIZES, Goal, Kind, size_of
from refute.search.suite.pool import Candidate, Pool

# What a goal is worth to the first, second and third test that reach it. A real mistake is seldom
# exactly a mutant, so another test of the same thing often catches it.
_WORTH_BY_TURN = np.array([1, 0.3, 0.1, 0])
# What it is worth besides, to the first test of each size.
_WORTH_BY_SIZE = 0.3
# These need only one test.
_ONCE = (Kind.KNOWN, Kind.RECORD)


def cover(pool: Pool, is_usable: Callable[[Candidate], bool]) -> Iterator[tuple[bytes, list[Goal]]]:
    """Each time the usable input that adds most, with the goals that it adds, the rarest first."""
    candidates = sorted(pool.candidates, key=lambda each: len(each.given))
    reaches = np.zeros((len(candidates), len(pool.goals)), np.float32)
    for row, each in zip(reaches, candidates, strict=True):
        row[each.goals] = 1
    sizes = np.array([size_of(each.given) for each in candidates], np.intp)
    weights = pool.weights * np.log((len(candidates) + 2) / (reaches.sum(axis=0) + 1))
    is_once = np.array([goal.kind in _ONCE for goal in pool.goals], np.bool_)
    turns, by_size = np.zeros(len(weights), np.intp), np.tile(~is_once, (len(SIZES), 1))
    for _ in candidates:
        worth = weights * (_WORTH_BY_TURN[turns] + _WORTH_BY_SIZE * by_size)
        gains = np.einsum("cg,cg->c", reaches, worth[sizes])
        if gains[best := int(gains.argmax())] <= 0:
            return
        chosen, reaches[best] = candidates[best], 0
        if is_usable(chosen):
            own = worth[sizes[best], chosen.goals]
            order = chosen.goals[np.argsort(-own, kind="stable")[: np.count_nonzero(own)]]
            first = order[turns[order] == 0]
            yield chosen.given, [pool.goals[each] for each in (first if first.size else order)]
            last = len(_WORTH_BY_TURN) - 1
            turns[order] = np.minimum(turns[order] + np.where(is_once[order], last, 1), last)
            by_size[sizes[best], order] = False
