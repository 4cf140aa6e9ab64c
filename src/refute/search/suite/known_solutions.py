"""Finds a test for each known wrong solution: one of those at hand, or else by a hunt."""

import contextlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from refute.core.task import Task
from refute.judge.problem_limits import ProblemLimits
from refute.judge.unjudged import Unjudged
from refute.sandbox.faults import HarnessFault
from refute.search.clock import Clock
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.options import HuntOptions
from refute.search.suite.accepted import Prepare
from refute.search.suite.options import SuiteOptions
from refute.search.suite.right_answers import RightAnswers
from refute.search.suite.verdicts import cause_of, verdict_on_test

# A shorter hunt would end before it has learnt the input.
_MIN_HUNT_SECONDS = 1.0


@dataclass
class _Known:
    """It fails `catch`, and has passed the other inputs that it has `tried`.

    `fault` says why it cannot be judged, and `miss` why its hunt gave no test.
    """

    name: str
    task: Task
    tried: set[bytes] = field(default_factory=set)
    catch: bytes | None = None
    fault: str = ""
    miss: str = ""


class KnownSolutions:
    """`tasks` has each of them as its target. A fault of one does not stop the others."""

    def __init__(
        self,
        prepare: Prepare,
        tasks: Mapping[str, Task],
        answers: RightAnswers,
        clock: Clock,
        options: SuiteOptions,
    ) -> None:
        self._prepare, self._answers, self._clock, self._options = prepare, answers, clock, options
        self._known = [_Known(*each) for each in tasks.items()]

    def catches(self, inputs: Collection[bytes]) -> dict[str, bytes]:
        """By name, an input that has a right answer and that the solution fails."""
        for each in self._known:
            self._try(each, inputs)
        survivors = [each for each in self._known if each.catch is None and not each.fault]
        found: list[bytes] = []
        for done, each in enumerate(survivors):
            self._try(each, found)
            if each.catch is None and not each.fault:
                with _noting_faults(each):
                    self._hunt(each, len(survivors) - done)
                found += [] if each.catch is None else [each.catch]
        return {each.name: each.catch for each in self._known if each.catch is not None}

    def notes(self, chosen: Collection[bytes]) -> Iterator[str]:
        """Why a solution fails none of the inputs that were chosen in the end."""
        for each in self._known:
            if each.catch not in chosen and not each.fault:
                self._try(each, chosen)
            if each.catch in chosen:
                continue
            if each.fault:
                yield f"{each.name} is left out: {each.fault}"
            elif each.catch is None:
                yield f"no test catches {each.name}: {each.miss}"
            else:
                yield f"it has no room to catch {each.name}"

    def _try(self, known: _Known, inputs: Collection[bytes]) -> None:
        with _noting_faults(known):
            task = self._prepare(known.task)
            for given in sorted((each for each in inputs if each not in known.tried), key=len):
                known.tried.add(given)
                if verdict_on_test(task, given, self._answers.answer(given)).success:
                    known.catch = given
                    return

    def _hunt(self, known: _Known, hunts_left: int) -> None:
        options, task = self._options, self._prepare(known.task)
        share = (options.timeout - self._clock.measured()) / hunts_left
        seconds = options.timeout if self._clock.replays else max(share, _MIN_HUNT_SECONDS)
        limits = ProblemLimits.in_force(task.task, task.settings)
        chosen = HuntOptions(seconds, options.seed, options.max_rounds, limits=limits)
        verdict = Hunter(task, replace(chosen, without=frozenset(["hints"]))).hunt()
        if not verdict.success or verdict.input is None:
            known.miss = verdict.info
        elif self._answers.answer(given := verdict.input.encode()) is None:
            known.miss = "the right solutions give no sure answer where it fails"
        else:
            known.catch = given


@contextlib.contextmanager
def _noting_faults(known: _Known) -> Iterator[None]:
    try:
        yield
    except (Unjudged, HarnessFault) as fault:
        known.fault = cause_of(fault)
