"""Builds one problem's suite: learn its inputs, explore them, and choose the tests."""

import math
import random
import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice

from refute.core.program import Program
from refute.core.task import Task
from refute.core.verdict import Reason
from refute.judge.prepared import PreparedTask
from refute.judge.unjudged import Unjudged
from refute.sandbox.faults import Stalled
from refute.search.clock import Clock
from refute.search.hunt.learner import Learner
from refute.search.suite.accepted import REFERENCE, Accepted, Prepare, accepted_solutions
from refute.search.suite.cover import cover
from refute.search.suite.exploration import Exploration
from refute.search.suite.goals import SIZES, Goal, Kind, reason, size_of
from refute.search.suite.known_solutions import KnownSolutions
from refute.search.suite.mutant_runner import MutantRunner
from refute.search.suite.options import BuiltSuite, BuiltTest, SuiteOptions
from refute.search.suite.pool import Candidate, Pool
from refute.search.suite.right_answers import (
    RightAnswers,
    RightSolution,
    affordable,
    right_solutions,
)
from refute.search.task_runner import TaskRunner

# Building the programs counts against the time-out, but only up to this share of it.
_MAX_BUILDING_SHARE = 0.4
# With known wrong solutions, this share of the time that is then left goes to hunting them.
_KNOWN_SHARE = 0.4
# The shares of the rest at which learning, exploring and the mutants' last runs end. What is left
# is for the right solutions to answer the chosen tests.
_LEARNT_AT = 0.2
_RELEARNT_AT = 0.25
_EXPLORED_AT = 0.8
_COMPLETED_AT = 0.9
# Answers may come this share of the time-out late, and as much may go to inputs that get none.
_GRACE_SHARE = 0.25
# So many right solutions are changed. Each has corner cases of its own.
_MUTATED = 2
# Start-up times within this much of each other are taken for equal, as timings vary.
_SAME_SECONDS = 0.005
_SEVERAL = "it seems to have several right answers and no checker, so an output is only one of them"
_NO_MUTANTS = "it was built without mutants, since none could be made of a right solution"
_ONLY_EXAMPLES = "it has only the examples, since no other input with a sure answer was made"
_NO_REPLAY = "the time-out cut it short, so the same seed may give another suite"


def build_suite(
    prepare: Prepare, problem: Task, known: Mapping[str, Program], options: SuiteOptions
) -> BuiltSuite:
    """`problem` has no target, and only the `known` wrong solutions are ever run.

    Raises Unjudged, with the cause, if there can be no suite.
    """
    started, replays = time.monotonic(), options.max_rounds is not None
    _require_sure_validity(problem)
    accepted = accepted_solutions(prepare, problem)
    task = accepted.tasks[REFERENCE]
    _require_passed_example(task)
    right, too_slow = affordable(list(right_solutions(accepted)), options)
    quickest = right if replays else sorted(right, key=lambda it: it.seconds // _SAME_SECONDS)
    quick = replace(task, reference=quickest[0].build, target=quickest[0].build)
    with TaskRunner(quick, replays=replays, spec=task.validators.spec) as runner:
        pool, clock = Pool(), runner.clock
        mutants = list(islice(_mutant_runners(runner, quickest, pool), _MUTATED))
        building = min(time.monotonic() - started, _MAX_BUILDING_SHARE * options.timeout)
        clock.rewind_to(0 if replays else building)
        seconds = (options.timeout - clock.now()) * (1 - _KNOWN_SHARE * bool(known))
        deadline = clock.now() + seconds
        clock.deadline = options.timeout
        unanswered = _explore(runner, pool, mutants, options, seconds)
        notes = [*_limits_of(accepted, has_mutants=bool(mutants)), *too_slow]
        notes += [_NO_REPLAY] if replays and not clock.is_before() else []
        deadline = max(deadline, clock.now() + (1 - _COMPLETED_AT) * seconds)
        answers = RightAnswers(task, runner, right)
        tests = _choose(pool, answers, clock, options, deadline)
        if known:
            targets = {name: replace(problem, target=each) for name, each in known.items()}
            hunts = KnownSolutions(prepare, targets, answers, clock, options)
            _add_catches(pool, hunts.catches([each.given for each in tests]))
            tests = _choose(pool, answers, clock, options, deadline)
            notes += hunts.notes([each.given for each in tests])
        if unanswered is not None and answers.is_worth_asking(unanswered, options.timeout):
            answers.answer(unanswered)  # if the failure is real, this reports it as a dispute
        if not tests:
            tests = _examples(task, answers)[: options.size]
            notes.append(_ONLY_EXAMPLES)
    tests.sort(key=lambda each: len(each.given))
    return BuiltSuite(tuple(tests), tuple(answers.disputes), (*notes, *answers.notes()))


def _require_sure_validity(problem: Task) -> None:
    if problem.has_only_derived_spec:
        info = "It has no validator, and nobody has checked its derived spec"
        raise Unjudged(Reason.VALIDATOR_FAILED, info)
    if problem.missing_validators:
        info = f"No input is sure to be valid, since {'; '.join(problem.missing_validators)}"
        raise Unjudged(Reason.VALIDATOR_FAILED, info)


def _require_passed_example(task: PreparedTask) -> None:
    if any(each.output for each in task.task.examples) and not task.calibration.passed:
        if not task.calibration.inputs:
            raise Unjudged(Reason.VALIDATOR_FAILED, "None of the examples is a valid input")
        raise Unjudged(Reason.REFERENCE_FAILED, "The reference passes none of the examples")


def _limits_of(accepted: Accepted, *, has_mutants: bool) -> Iterator[str]:
    """Notes on what makes a suite of this problem weaker or less sure than usual."""
    task = accepted.tasks[REFERENCE]
    answered = min(len(task.calibration.inputs), sum(bool(it.output) for it in task.task.examples))
    if (failed := answered - task.calibration.passed) > 0:
        yield f"the reference does not give the answer of {failed} of the examples"
    yield from (f"{name} was not asked: {why}" for name, why in accepted.left_out.items())
    if not (has_mutants or task.interactor):
        yield _NO_MUTANTS
    if task.comparison.rule.several and not task.comparison.custom:
        yield _SEVERAL


def _mutant_runners(
    runner: TaskRunner, solutions: list[RightSolution], pool: Pool
) -> Iterator[MutantRunner]:
    """An interactor would get what a build with mutants reads and prints for itself."""
    for each in () if runner.task.interactor else solutions:
        try:
            found = each.build.with_mutants(runner.task.runtime.toolchains)
        except Stalled:
            continue
        if found:
            yield MutantRunner(runner, *found, each.name, pool)


def _explore(
    runner: TaskRunner,
    pool: Pool,
    mutants: list[MutantRunner],
    options: SuiteOptions,
    seconds: float,
) -> bytes | None:
    """Fills the pool, and returns the shortest valid input that got no answer."""
    clock, examples = runner.clock, [each.encode() for each in runner.task.calibration.inputs]
    started = clock.now()
    # An example shows how long a run takes, and so how soon to give up on one.
    list(runner.trials(sorted(examples, key=len)[:1]))
    learner = Learner(runner, random.Random(options.seed), started + _LEARNT_AT * seconds)
    if not (learnt := learner.learn(examples)):
        return None
    learnt = learner.relearn(started + _RELEARNT_AT * seconds) or learnt
    exploration = Exploration(learner, learnt, pool, mutants, replace(options, timeout=seconds))
    exploration.run(started + _EXPLORED_AT * seconds)
    exploration.complete((_COMPLETED_AT - _EXPLORED_AT) * seconds)
    return exploration.unanswered


def _choose(
    pool: Pool, answers: RightAnswers, clock: Clock, options: SuiteOptions, deadline: float
) -> list[BuiltTest]:
    """Once time is up, no further large input is answered, and soon no slow one either."""
    grace = _GRACE_SHARE * options.timeout
    until = math.inf if clock.replays else deadline + grace

    def is_usable(each: Candidate) -> bool:
        is_late = not clock.replays and clock.now() > deadline
        if is_late and size_of(each.given) == len(SIZES) - 1 and not answers.is_known(each.given):
            return False
        is_hopeful = answers.is_worth_asking(each.given, grace)
        return is_hopeful and answers.answer(each.given, until) is not None

    chosen = islice(cover(pool, is_usable), options.size)
    return [BuiltTest(given, answers.answer(given) or b"", reason(why)) for given, why in chosen]


def _add_catches(pool: Pool, caught: Mapping[str, bytes]) -> None:
    for name, given in caught.items():
        goals = pool.numbers([Goal(Kind.KNOWN, name)])
        if same := [each for each in pool.candidates if each.given == given]:
            same[0].add(goals)
        else:
            pool.candidates.append(Candidate(given, goals))


def _examples(task: PreparedTask, answers: RightAnswers) -> list[BuiltTest]:
    """The last resort, as where they are the only inputs. Raises Unjudged if none will do."""
    inputs = dict.fromkeys(each.encode() for each in task.calibration.inputs)
    answered = ((given, answers.answer(given)) for given in inputs)
    if tests := [BuiltTest(g, it, "It is an example.") for g, it in answered if it is not None]:
        return tests
    if answers.disputes:
        info = f"No input has a sure answer. On one, {answers.disputes[0].how}"
    else:
        info = "No valid input could be made in time" + ". It has no example" * (not inputs)
    raise Unjudged(Reason.REFERENCE_FAILED, info)
