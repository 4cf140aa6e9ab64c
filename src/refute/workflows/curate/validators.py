"""Scores a model-written validator on a worker, by changing tests that are known to be valid."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice

from refute.core.task import Task
from refute.workers.evaluator import Evaluator
from refute.workflows.check import near_misses
from refute.workflows.curate.candidates import wording
from refute.workflows.tool_trials import try_validator

# Each change of a test costs a run of the validator.
_MAX_CHANGED_TESTS = 2
_MAX_CHANGED_NUMBERS = 4
# A test may hold millions of numbers.
_MAX_SCANNED_NUMBERS = 1000
_NUMBER = re.compile(rb"(?<!\S)(?:0|-?[1-9][0-9]{0,17})(?!\S)")
_HUGE = b"9" * 30
# If the statement has these words, a number of thirty digits may be valid.
_LONG_NUMBERS = re.compile(r"(?i)digit|string|10\s*\^\s*\{?\s*(?:19|[2-9]\d|\d{3}|10\s*\^)")


def score_validator(evaluator: Evaluator, task: Task, known: Sequence[bytes]) -> int | str:
    """The objection to the task's validator, or else how strict it is."""
    return try_validator(evaluator, task, known, partial(_invalid, task), _doubtful)


def _invalid(task: Task, tests: Sequence[bytes]) -> Iterator[tuple[str, bytes]]:
    """Changes to valid tests that almost no problem allows, each with its flaw."""
    beyond = [b"-" + _HUGE] if _LONG_NUMBERS.search(wording(task)) else [b"-" + _HUGE, _HUGE]
    yield "nothing in it", b""
    for valid in tests[:_MAX_CHANGED_TESTS]:
        yield from near_misses(valid)
        for number in _numbers(valid):
            for value in beyond:
                yield "a number far out of range", _with(number, value)


def _doubtful(valid: bytes) -> Iterator[bytes]:
    """Inputs that may or may not be valid. The more a validator rejects, the more it checks."""
    yield from (valid.replace(b" ", b"  ", 1), valid.replace(b"\n", b" ", 1), b"\n" + valid)
    yield re.sub(rb"[A-Za-z]", b"?", valid, count=1)
    for number in _numbers(valid):
        for value in (0, -1, int(number[0]) + 1, 10**6 + 1, 10**9 + 1, 10**18 + 1):
            yield _with(number, b"%d" % value)
        yield _with(number, b"0" + number[0])


def _numbers(given: bytes) -> list[re.Match[bytes]]:
    """The first few, which are sizes more often than not, and one from further on."""
    found = list(islice(_NUMBER.finditer(given), _MAX_SCANNED_NUMBERS))
    return found[: _MAX_CHANGED_NUMBERS - 1] + found[_MAX_CHANGED_NUMBERS - 1 :][-1:]


def _with(number: re.Match[bytes], value: bytes) -> bytes:
    return number.string[: number.start()] + value + number.string[number.end() :]
