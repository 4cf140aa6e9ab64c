"""Finds a test for each known wrong solution: one of those at hand, or else by a hunt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from refute.core.program import Program
from refute.core.task import Task
from refute.judge.prepared import PreparedTask
from refute.judge.problem_limits import ProblemLimits
from refute.judge.unjudged import Unjudged
from refute.search.clock import Clock
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.options import HuntOptions
from refute.search.suite.options import SuiteOptions
from refute.search.suite.right_answers import Prepare, RightAnswers
from refute.search.suite.verdicts import verdict_on_test

# A shorter hunt would end before it has learnt the input.
_MIN_HUNT_SECONDS = 1.0


class KnownSolutions:
    """`notes` say why a solution has no test."""

    def __init__(self, answers: RightAnswers, clock: Clock, options: SuiteOptions) -> None:
        self._answers, self._clock, self._options = answers, clock, options
        self.notes: list[str] = []

    def catches(
        self, prepare: Prepare, problem: Task, known: Mapping[str, Program], inputs: Sequence[bytes]
    ) -> Iterator[tuple[str, bytes]]:
        """Names, each with an input that has a right answer and that the solution fails."""
        survivors = []
        for name, program in known.items():
            try:
                given = self._first_catch(prepare(replace(problem, target=program)), inputs)
            except Unjudged as fault:
                self.notes.append(f"{name} is left out: {fault.verdict.info}")
                continue
            if given is None:
                survivors.append(name)
            else:
                yield name, given
        found: list[bytes] = []
        for done, name in enumerate(survivors):
            task = prepare(replace(problem, target=known[name]))
            given = self._first_catch(task, found)
            if given is None and (given := self._hunt(name, task, len(survivors) - done)):
                found.append(given)
            if given:
                yield name, given

    def _first_catch(self, task: PreparedTask, inputs: Sequence[bytes]) -> bytes | None:
        for given in sorted(inputs, key=len):
            if verdict_on_test(task, given, self._answers.answer(given)).success:
                return given
        return None

    def _hunt(self, name: str, task: PreparedTask, hunts_left: int) -> bytes | None:
        options = self._options
        share = (options.timeout - self._clock.measured()) / hunts_left
        seconds = options.timeout if self._clock.replays else max(share, _MIN_HUNT_SECONDS)
        limits = ProblemLimits.of(task.task) if task.settings.limits == "task" else ProblemLimits()
        chosen = HuntOptions(seconds, options.seed, options.max_rounds, limits=limits)
        verdict = Hunter(task, replace(chosen, without=frozenset(["hints"]))).hunt()
        if not (verdict.success and verdict.input):
            self.notes.append(f"no test catches {name}: {verdict.info}")
        elif self._answers.answer(given := verdict.input.encode()) is None:
            self.notes.append(f"no test catches {name}: right solutions differ where it fails")
        else:
            return given
        return None
