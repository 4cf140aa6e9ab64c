"""What a worker does for a suite: build it, check its tests, or try a wrong solution on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from refute.core.program import Program
from refute.core.task import Task
from refute.core.verdict import Reason
from refute.judge.prepared import PreparedTask
from refute.judge.unjudged import Unjudged
from refute.sandbox.faults import HarnessFault
from refute.search.suite.accepted import REFERENCE, accepted_solutions
from refute.search.suite.options import BuiltSuite, SuiteOptions
from refute.search.suite.verdicts import cause_of, verdict_on_test
from refute.workers.evaluator import Evaluator

# Only these take a target out of the score. A test's own faults must not spare its suite a miss.
_LEAVES_OUT = (Reason.HARNESS_ERROR, Reason.TARGET_UNUSABLE, Reason.UNCONFIRMED)


@dataclass(frozen=True)
class NumberedTest:
    """With no `answer`, the reference gives it."""

    number: int
    given: bytes
    answer: bytes | None


@dataclass
class Review:
    """What a problem's validators and accepted solutions make of its tests.

    `invalid` and `doubtful` have a cause for each such test's number, and the others are `sound`.
    `rejected` says, for each accepted solution that fails a valid test, on which and how.
    """

    accepted: int = 0
    sound: list[int] = field(default_factory=list)
    invalid: dict[int, str] = field(default_factory=dict)
    doubtful: dict[int, str] = field(default_factory=dict)
    rejected: dict[str, str] = field(default_factory=dict)


def build(
    evaluator: Evaluator, problem: Task, known: Mapping[str, Program], options: SuiteOptions
) -> BuiltSuite | str:
    """Or why the problem has no suite."""
    # Imported here, since it is slow to import and scoring does not need it.
    from refute.search.suite.building import build_suite

    try:
        return build_suite(evaluator.prepared, problem, known, options)
    except (Unjudged, HarnessFault) as fault:
        return cause_of(fault)


def review(evaluator: Evaluator, problem: Task, tests: Sequence[NumberedTest]) -> Review | str:
    """Or why the problem cannot be judged. The problem's own target plays no part."""
    try:
        return _review(accepted_solutions(evaluator.prepared, problem).tasks, tests)
    except (Unjudged, HarnessFault) as fault:
        return cause_of(fault)


def _review(solutions: Mapping[str, PreparedTask], tests: Sequence[NumberedTest]) -> Review:
    found = Review(len(solutions))
    for test in tests:
        if objection := _objection(solutions[REFERENCE], test.given):
            found.invalid[test.number] = objection
            continue
        verdicts = {
            name: verdict_on_test(each, test.given, test.answer, excuses_spacing=False)
            for name, each in solutions.items()
        }
        for name, verdict in verdicts.items():
            if verdict.success:
                found.rejected.setdefault(name, f"test {test.number}: {verdict.info}")
        if any(each.reason is Reason.AGREE for each in verdicts.values()):
            found.sound.append(test.number)
        else:
            found.doubtful[test.number] = verdicts[REFERENCE].info
    return found


def first_catch(
    evaluator: Evaluator, task: Task, tests: Sequence[NumberedTest]
) -> int | str | None:
    """The number of the first test that the target fails, or why that cannot be told, or None."""
    try:
        prepared = evaluator.prepared(task)
    except (Unjudged, HarnessFault) as fault:
        return cause_of(fault)
    doubt = None
    for test in tests:
        if (verdict := verdict_on_test(prepared, test.given, test.answer)).success:
            return test.number
        if verdict.reason in _LEAVES_OUT:
            doubt = doubt or f"test {test.number}: {verdict.info}"
    return doubt


def lost(loss: Exception) -> str:
    """What any of these jobs gives if its workers die, so that the others go on."""
    return f"Its worker failed twice: {loss}"


def _objection(task: PreparedTask, given: bytes) -> str | None:
    """Raises Unjudged if the validator fails on every input, which is no fault of a test."""
    try:
        return task.objection(given)
    except Unjudged as fault:
        if task.calibration.constant_objection:
            raise
        return fault.verdict.info
