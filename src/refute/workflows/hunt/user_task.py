"""A contestant's files as a task for the judge."""

from collections.abc import Sequence
from dataclasses import replace

from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.settings import MIB, Settings
from refute.core.task import CustomChecker, Example, Interactor, Task, Validator
from refute.core.verdict import assumption
from refute.inputs.sources.statement.run_limits import read_run_limits
from refute.judge.problem_limits import ProblemLimits
from refute.tasks.sources.user_files import ExampleFile, UserFiles

# What most statements allow for real numbers.
_DEFAULT_TOLERANCE = 1e-6
# Far above any contest's limits, and within what the sandbox can count.
_MAX_TIME_LIMIT_SECONDS = 3600
_MAX_MEMORY_LIMIT_MB = 1 << 16
NOTHING = Program("pass", "Python 3")


def task_of(
    files: UserFiles,
    examples: Sequence[ExampleFile],
    validator: Validator | None,
    checker: CustomChecker | None,
    interactor: Interactor | None = None,
) -> Task:
    """A part that is missing has a stand-in, which does nothing."""
    texts = ((e.given.decode(), (e.answer or b"").decode(errors="replace")) for e in examples)
    return Task(
        problem_id=files.solution.name,
        target=files.solution.program,
        reference=files.reference.program if files.reference else NOTHING,
        validators=(validator or Validator(NOTHING),),
        examples=tuple(Example(*pair) for pair in texts),
        output_format=files.statement,
        checker=_checker_flags(files.tolerance),
        custom_checker=checker,
        interactor=interactor,
    )


def limits_of(files: UserFiles) -> ProblemLimits:
    """Those that the user gave, or else the statement's."""
    stated = read_run_limits(files.statement)
    seconds, megabytes = files.time_limit or stated.seconds, files.memory_limit or stated.megabytes
    time = memory = ""
    if seconds and not files.time_limit:
        what = f"The time limit is {seconds:g} s"
        time = assumption(what, source="the statement", override="give --time_limit")
    if megabytes and not files.memory_limit:
        what = f"The memory limit is {megabytes:g} MB"
        memory = assumption(what, source="the statement", override="give --memory_limit")
    return ProblemLimits(seconds, int(megabytes * MIB) if megabytes else None, time, memory)


def with_own_limits(settings: Settings, files: UserFiles) -> Settings:
    """No run may be stopped before it has passed the problem's limits by their margins."""
    most = {"time_limit": _MAX_TIME_LIMIT_SECONDS, "memory_limit": _MAX_MEMORY_LIMIT_MB}
    for name, bound in most.items():
        if (getattr(files, name) or 0) > bound:
            raise InputError(f"--{name} must be at most {bound:,}")
    if (files.memory_limit or 1) < 1:
        raise InputError("--memory_limit is in megabytes, and must be at least 1")
    usual = settings.solution_limits
    own = limits_of(files).with_margins(usual)
    seconds, memory = max(usual.seconds, own.seconds), max(usual.memory_bytes, own.memory_bytes)
    return replace(settings, solution_limits=replace(usual, seconds=seconds, memory_bytes=memory))


def _checker_flags(tolerance: float | None) -> str:
    """A hunt must see a difference among several answers, to save it and ask for a checker."""
    if tolerance is None:
        return f"fair one_answer default_tolerance {_DEFAULT_TOLERANCE}"
    return f"fair one_answer float_tolerance {tolerance}" if tolerance else "tokens"
