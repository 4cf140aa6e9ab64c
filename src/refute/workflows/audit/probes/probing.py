"""Runs every probe of a package in the workers. Start here."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import count

from refute.core.task import Task
from refute.inputs.reach import Goal
from refute.judge.tidy import unix_lines
from refute.judge.unjudged import Unjudged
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
# The probes start from so many tests, of at most this size if there are any.
_MAX_SMALL_TESTS = 20
_MAX_SMALL_BYTES = 20_000


def probe(session: Session, problem: Task, tests: Sequence[StoredTest]) -> list[Remark]:
    """`problem` has a reference and a target, and all the `tests` are valid and can be read."""
    if not (small := _small_tests(tests)):
        return [not_tried("the bounds, the validator and the checker", "there is no valid test")]
    futures = [session.pool.submit(run_probe, *each, problem, small) for each in _PROBES.items()]
    found = _unreached(session, problem, tests, small)
    return [*(remark for future in futures for remark in future.result()), *found]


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


def _small_tests(tests: Sequence[StoredTest]) -> Tests:
    """From the shortest test to the longest small one, at even steps."""
    small: dict[bytes, ValidTest] = {}
    shortest: list[ValidTest] = []
    for each in tests:
        given, answer = each.read()
        test = ValidTest(each.name, unix_lines(given), answer and unix_lines(answer))
        shortest = [min([*shortest, test], key=lambda each: len(each.given))]
        if max(len(given), len(answer or b"")) <= _MAX_SMALL_BYTES:
            small.setdefault(test.given, test)
    ordered = sorted(small.values(), key=lambda each: len(each.given)) or shortest
    places = {at * len(ordered) // _MAX_SMALL_TESTS for at in range(_MAX_SMALL_TESTS)}
    return tuple(each for at, each in enumerate(ordered) if at in places)


def _unreached(
    session: Session, problem: Task, tests: Sequence[StoredTest], small: Tests
) -> Sequence[Remark]:
    """By the most trusted spec whose layout the tests have."""
    cause = "no bound could be read in the validator or the statement"
    for place in count():
        if not (spec := session.call(unreached.specs_with_goals, problem, small, place)):
            break
        left = spec.goals
        for test, reached in _reached(session, spec, tests):
            if reached is None:
                cause = f"{test} does not have the layout that was read in {spec.source}"
                break
            if not (left := [goal for goal in left if goal not in reached]):
                return ()
        else:
            work = unreached.unreached_goals
            return session.call(run_probe, _REACH, work, problem, small, spec, left)
    return [not_tried(_REACH, cause)]


def _reached(
    session: Session, spec: SourcedSpec, tests: Sequence[StoredTest]
) -> Iterator[tuple[str, frozenset[Goal] | None]]:
    """Each test's name and goals. Only a few tests are in memory at once."""
    running = deque[tuple[str, Future[frozenset[Goal] | None]]]()
    for number, test in enumerate(tests, 1):
        future = session.pool.submit(unreached.reached_goals, spec, test.read()[0])
        running.append((test.name, future))
        while running and (len(running) >= session.pool.size or number == len(tests)):
            name, future = running.popleft()
            yield name, future.result()
