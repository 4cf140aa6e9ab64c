"""Has a model write the validator that a task lacks, and trusts it only as far as it is tried."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from refute.core.description import describe_problem
from refute.core.program import Program
from refute.core.task import Task, Validator
from refute.core.verdict import cut
from refute.judge.tidy import tidy_space, unix_lines
from refute.judge.unjudged import Unjudged
from refute.judge.validation import Validators
from refute.models.methods.tool_writer import write_program
from refute.sandbox.faults import Stalled
from refute.workers.evaluator import Evaluator
from refute.workflows.check import near_misses
from refute.workflows.curate.bench import Bench
from refute.workflows.curate.candidates import wording

DRAFTS = 3
# Each change of a test costs a run of the validator.
_CHANGED_TESTS, _CHANGED_NUMBERS = 2, 4
_SECONDS_FOR_A_CHANGED_TEST = 5.0
_SHOWN_CHARACTERS = 500
_NUMBER = re.compile(rb"(?<!\S)(?:0|-?[1-9][0-9]{0,17})(?!\S)")
_HUGE = b"9" * 30
# Then a number of thirty digits may well be valid.
_LONG_NUMBERS = re.compile(r"(?i)digit|string|10\s*\^\s*\{?\s*(?:19|[2-9]\d|\d{3}|10\s*\^)")


async def write_validator(bench: Bench, task: Task, known: Sequence[bytes]) -> Program | str:
    """The strictest of several drafts that pass their trial, or why there is none."""
    problem = replace(task.without_reference(), problem_id="", target=None)
    rejections: dict[Program, int] = {}

    async def trial(program: Program) -> str | None:
        tried = replace(problem, validators=(Validator(program),), validator_flags=((),))
        result = await bench.run(try_validator, tried, known)
        if isinstance(result, str):
            return result
        rejections[program] = result
        return None

    drafts = [
        await write_program("validator", describe_problem(task), bench.asker(draft), trial)
        for draft in range(DRAFTS)
    ]
    sound = [draft for draft in drafts if isinstance(draft, Program)]
    return max(sound, key=rejections.__getitem__) if sound else drafts[0]


def try_validator(evaluator: Evaluator, task: Task, known: Sequence[bytes]) -> int | str:
    """What is wrong with the task's validator, or else how many doubtful inputs it rejects."""
    limits = evaluator.settings.generator_limits
    try:
        validators = Validators.of(evaluator.repeater, task, limits)
        accepted = []
        for given in map(unix_lines, known):
            # In a scraped test, stray white space is more likely than white space that matters.
            forms = dict.fromkeys([tidy_space(given), given])
            objections = {form: validators.objection(form) for form in forms}
            if all(objections.values()):
                return f"It rejects a valid test ({objections[given]}):\n{_shown(given)}"
            accepted.append(next(form for form in forms if not objections[form]))
        limits = replace(limits, seconds=_SECONDS_FOR_A_CHANGED_TEST)
        validators = replace(validators, limits=limits, finish=True, accept=True)
        models = list(dict.fromkeys(accepted))[:_CHANGED_TESTS]
        for flaw, given in (miss for model in models for miss in _invalid(model, task)):
            if given not in accepted and validators.objection(given) is None:
                return f"It accepts a test with {flaw}:\n{_shown(given)}"
        return sum(validators.objection(given) is not None for given in _doubtful(models[0]))
    except Unjudged as problem:
        return problem.verdict.info
    except Stalled as stall:
        return f"It stalls: {stall}"


def _invalid(valid: bytes, task: Task) -> Iterator[tuple[str, bytes]]:
    """Near-valid inputs that next to no problem allows."""
    yield "nothing in it", b""
    yield from near_misses(valid)
    beyond = [b"-" + _HUGE] if _LONG_NUMBERS.search(wording(task)) else [b"-" + _HUGE, _HUGE]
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
    found = list(islice(_NUMBER.finditer(given), 1000))
    return found[: _CHANGED_NUMBERS - 1] + found[_CHANGED_NUMBERS - 1 :][-1:]


def _with(number: re.Match[bytes], value: bytes) -> bytes:
    return number.string[: number.start()] + value + number.string[number.end() :]


def _shown(given: bytes) -> str:
    return cut(given, _SHOWN_CHARACTERS)
