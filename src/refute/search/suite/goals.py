"""What a test can be good for. A suite is the fewest tests that reach the goals."""

from bisect import bisect
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

# An input is small, medium, long or large, by its bytes.
SIZES = ("small", "medium", "long", "large")
_SIZE_BOUNDS = (120, 2000, 100_000)
# So many goals of one kind are named in a test's reason, and the others are counted.
_NAMED = 2


class Kind(Enum):
    KNOWN = auto()  # it catches a known wrong solution
    RECORD = auto()  # it is the longest or the slowest, has the largest answer, or is a pack
    NEAR_MISS = auto()  # a small change gives it another kind of answer
    BOUND = auto()
    MUTANT = auto()  # it catches one
    ANSWER = auto()
    VALUES = auto()  # they are special, such as all equal
    BRANCH = auto()  # it gets to where a mutant would act differently


# What a goal is worth beside the others. There are hundreds of mutants, and of places for them.
WEIGHTS = {
    Kind.KNOWN: 1e9,
    Kind.RECORD: 30,
    Kind.NEAR_MISS: 1.5,
    Kind.BOUND: 1,
    Kind.MUTANT: 1,
    Kind.ANSWER: 2,
    Kind.VALUES: 0.3,
    Kind.BRANCH: 0.1,
}
_VERBS = {
    Kind.KNOWN: "catches",
    Kind.RECORD: "is",
    Kind.NEAR_MISS: "is",
    Kind.BOUND: "has",
    Kind.MUTANT: "catches a mutant in which",
    Kind.ANSWER: "has an answer with",
    Kind.VALUES: "has",
    Kind.BRANCH: "gets to where it could matter that",
}
# A reason names goals of this many kinds.
_NAMED_KINDS = 3


class Goal(NamedTuple):
    """Goals with the same `text` differ in their `variant`."""

    kind: Kind
    text: str
    variant: str = ""


def size_of(given: bytes) -> int:
    """An index of SIZES."""
    return bisect(_SIZE_BOUNDS, len(given))


def reason(goals: Sequence[Goal]) -> str:
    """Why a test is in a suite. Of each kind, the first goals are named."""
    sentences = []
    for kind, verb in _VERBS.items():
        if texts := [*dict.fromkeys(goal.text for goal in goals if goal.kind is kind)]:
            named = len(texts) if kind is Kind.KNOWN else _NAMED
            more = f", and {len(texts) - named} more" * (len(texts) > named)
            sentences.append(f"It {verb} {', and '.join(texts[:named])}{more}.")
    return " ".join(sentences[:_NAMED_KINDS])
