"""What the build of one problem's suite is asked to do, and what it gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SuiteOptions:
    size: int = 30
    timeout: float = 60.0
    seed: int = 0
    # Stop after this many valid inputs, and make no choice by measured time.
    max_rounds: int | None = None


@dataclass(frozen=True)
class BuiltTest:
    given: bytes
    answer: bytes
    why: str


@dataclass(frozen=True)
class Dispute:
    """A valid input that is kept out of the suite, and `how` the right solutions differ on it."""

    given: bytes
    how: str


@dataclass(frozen=True)
class BuiltSuite:
    """`notes` say what the suite lacks, such as a test for a known wrong solution."""

    tests: tuple[BuiltTest, ...]
    disputes: tuple[Dispute, ...] = ()
    notes: tuple[str, ...] = ()
