"""Has a model write the validator that a task lacks, and keeps the strictest sound draft."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from refute.core.description import describe_problem
from refute.core.program import Program
from refute.core.task import Task, Validator
from refute.models.methods.tool_writer import write_program
from refute.workers.evaluator import Evaluator
from refute.workflows.check import near_misses
from refute.workflows.curate.candidates import wording
from refute.workflows.tool_trials import try_validator

if TYPE_CHECKING:  # workers import this module, and must not load pydantic
    from refute.workflows.curate.journaled_calls import JournaledCalls

# Drafts differ in how much they check, and each is a paid conversation.
DRAFTS = 3
# Each change of a test costs a run of the validator.
_MAX_CHANGED_TESTS = 2
_MAX_CHANGED_NUMBERS = 4
# A test may hold millions of numbers.
_MAX_SCANNED_NUMBERS = 1000
_NUMBER = re.compile(rb"(?<!\S)(?:0|-?[1-9][0-9]{0,17})(?!\S)")
_HUGE = b"9" * 30
# If the statement has these words, a number of thirty digits may be valid.
_LONG_NUMBERS = re.compile(r"(?i)digit|string|10\s*\^\s*\{?\s*(?:19|[2-9]\d|\d{3}|10\s*\^)")


async def write_validator(
    calls: "JournaledCalls", task: Task, known: Sequence[bytes]
) -> Program | str:
    """The strictest of several drafts that pass their trial, or why there is none."""
    problem = replace(task.without_reference(), problem_id="", target=None)
    rejections: dict[Program, int] = {}

    async def trial(program: Program) -> str | None:
        tried = replace(problem, validators=(Validator(program),), validator_flags=((),))
        result = await calls.run(score_validator, tried, known)
        if isinstance(result, str):
            return result
        rejections[program] = result
        return None

    drafts = [
        await write_program("validator", describe_problem(task), calls.asker(draft), trial)
        for draft in range(DRAFTS)
    ]
    sound = [draft for draft in drafts if isinstance(draft, Program)]
    return max(sound, key=rejections.__getitem__) if sound else drafts[0]


def score_validator(evaluator: Evaluator, task: Task, known: Sequence[bytes]) -> int | str:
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
