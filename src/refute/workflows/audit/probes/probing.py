"""Runs every probe of a package in the workers. Start here."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future

from refute.core.task import Task
from refute.inputs.reach import Goal
from refute.judge.tidy import unix_lines
from refute.judge.unjudged import Unjudged
from refute.sandbox.faults import Stalled
from refute.tasks.stored_tests import StoredTest
from refute.workers.evaluator import Evaluator
from refute.workers.session import Session
from refute.workflows.audit.probes import unreached
from refute.workflows.audit.probes.broken_answers import broken_answers
from refute.workflows.audit.probes.broken_inputs import broken_inputs
from refute.workflows.audit.probes.specs import SourcedSpec
from refute.workflows.audit.probes.stated_bounds import stated_bounds
from refute.workflows.audit.probes.trial import CannotTry, Tests, ValidTest, not_tried
from refute.workflows.audit.results import Remark

# Each probe, by what it is called where it cannot be tried.
_PROBES = {
    "the checker, on broken answers": broken_answers,
    "the validator, on broken inputs": broken_inputs,
    "the validator, against the statement": stated_bounds,
}
_REACH = "which bounds the tests reach"
# The probes start from so many tests, of at most this size.
_MAX_SMALL_TESTS = 20
_MAX_SMALL_BYTES = 20_000
# A spec is fitted to an input of this size in a second or so, and an answer is changed in less.
_MAX_MEDIUM_BYTES = 300_000
# Each reading of a spec is followed by a pass over the tests.
_MAX_READINGS = 4


def probe(
    session: Session, problem: Task, tests: Sequence[StoredTest]
) -> tuple[list[Remark], set[str]]:
    """The remarks, and the names of the tests that are the first to reach some bound.

    `problem` has a reference and a target, and all the `tests` are valid and can be read.
    """
    if not (small := _small_tests(tests)):
        cause = (
            f"no valid test has under {_MAX_SMALL_BYTES:,} bytes" if tests else "no test is valid"
        )
        return [not_tried("the bounds, the validator and the checker", cause)], set()
    futures = [session.pool.submit(run_probe, *each, problem, small) for each in _PROBES.items()]
    found, at_bounds = _unreached(session, problem, tests, small)
    return [*(remark for future in futures for remark in future.result()), *found], at_bounds


def run_probe(
    evaluator: Evaluator, name: str, work: Callable[..., Iterable[Remark]], *arguments: object
) -> tuple[Remark, ...]:
    """In a worker: what a probe finds, or why it cannot be tried."""
    try:
        return tuple(work(evaluator, *arguments))
    except CannotTry as cause:
        return (not_tried(name, str(cause)),)
    except Unjudged as fault:
        return (not_tried(name, fault.verdict.info),)
    except Stalled as stall:
        return (not_tried(name, f"a program stalled: {stall}"),)


def _valid_test(test: StoredTest) -> ValidTest:
    given, answer = test.read()
    return ValidTest(test.name, unix_lines(given), answer and unix_lines(answer))


def _small_tests(tests: Sequence[StoredTest]) -> Tests:
    """From the shortest test to the longest small one, at even steps."""
    small: dict[bytes, ValidTest] = {}
    for test in map(_valid_test, tests):
        if len(test.given) <= _MAX_SMALL_BYTES and len(test.answer or b"") <= _MAX_MEDIUM_BYTES:
            small.setdefault(test.given, test)
    ordered = sorted(small.values(), key=lambda each: len(each.given))
    places = {at * len(ordered) // _MAX_SMALL_TESTS for at in range(_MAX_SMALL_TESTS)}
    return tuple(each for at, each in enumerate(ordered) if at in places)


def _unreached(
    session: Session, problem: Task, tests: Sequence[StoredTest], small: Tests
) -> tuple[Sequence[Remark], set[str]]:
    """A test may have letters or decimals that the small ones lack. It is then read with them."""
    cause = "no bound could be read in the validator or the statement"
    for _ in range(_MAX_READINGS):
        if not (spec := session.call(unreached.spec_with_goals, problem, small)):
            break
        left, at_bounds = spec.goals, set()
        for test, reached in _reached(session, spec, tests):
            if reached is None:
                cause = f"{test.name} does not have the layout that was read in {spec.source}"
                break
            if not reached.isdisjoint(left):
                at_bounds.add(test.name)
            if not (left := [goal for goal in left if goal not in reached]):
                return (), at_bounds
        else:
            work = unreached.unreached_goals
            return session.call(run_probe, _REACH, work, problem, small, spec, left), at_bounds
        if len(test.given) > _MAX_MEDIUM_BYTES or test in small:
            break
        small = (*small, test)
    return [not_tried(_REACH, cause)], set()


def _reached(
    session: Session, spec: SourcedSpec, tests: Sequence[StoredTest]
) -> Iterator[tuple[ValidTest, frozenset[Goal] | None]]:
    """Each test with its goals. Only a few tests are in memory at once."""
    running = deque[tuple[ValidTest, Future[frozenset[Goal] | None]]]()
    for number, test in enumerate(map(_valid_test, tests), 1):
        running.append((test, session.pool.submit(unreached.reached_goals, spec, test.given)))
        while running and (len(running) >= session.pool.size or number == len(tests)):
            done, future = running.popleft()
            yield done, future.result()
