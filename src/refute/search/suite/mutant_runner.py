"""Runs the mutants of one right solution, and says which of them an input catches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from refute.languages.builds import COVERAGE_MARKER, Build
from refute.languages.mutants import HEADER, STEPS, Mutants
from refute.search.clock import SOLVING
from refute.search.suite.goals import SIZES, Goal, Kind, size_of
from refute.search.suite.pool import Numbers, Pool
from refute.search.task_runner import TaskRunner

# A mutant that needs this many times the solution's steps, and these more, is in an endless loop.
_STEPS_FACTOR = 5
_SPARE_STEPS = 3000
_NO_LIMIT = 2**62
# A mutant is hunted until so many inputs of a size have caught it.
_WANTED_CATCHES = 2
# What a run costs on an input of each size, roughly.
_SIZE_COSTS = (1, 1.5, 10, 300)
# One that has been caught has this many times the runs of one that may be right on every input.
_CAUGHT_FACTOR = 3
# Runs go to the fork server in batches, which grow for as long as they take less than this.
_BATCH_SECONDS = 0.005
_BATCH_GROWTH = 4
_MAX_BATCH = 256


@dataclass
class Trace:
    """What the solution did on an input. `differing` has the mutants that would act differently.

    `bits` grows with the numbers that it worked with.
    """

    given: bytes
    answer: bytes
    steps: int
    bits: int
    differing: Numbers
    caught: list[int] = field(default_factory=list)


class MutantRunner:
    """Mutants go by their numbers, which start at 1. `name` says whose they are."""

    def __init__(
        self, runner: TaskRunner, build: Build, mutants: Mutants, name: str, pool: Pool
    ) -> None:
        self._runner = runner
        self._program = runner.program(build, runner.task.settings.solution_limits)
        texts = ["", *(f"{each.change} (line {each.line} of {name})" for each in mutants)]
        self._goals = {
            kind: pool.numbers(Goal(kind, text, str(n)) for n, text in enumerate(texts))
            for kind in (Kind.MUTANT, Kind.BRANCH)
        }
        # By size and mutant: its runs, those that caught it, and the inputs that could not have.
        self._runs, self._catches, self._spared = np.zeros((3, len(SIZES), len(texts)))
        self._is_open = np.arange(len(texts)) > 0

    def goals(self, trace: Trace) -> Numbers:
        caught, reached = self._goals[Kind.MUTANT], self._goals[Kind.BRANCH]
        return np.concatenate([caught[trace.caught], reached[trace.differing]])

    def traces(self, answered: Sequence[tuple[bytes, bytes]], until: float) -> list[Trace]:
        """For the first inputs, as far as the solution itself gives their answers."""
        runner, header, traces = self._runner, HEADER.pack(0, _NO_LIMIT), []
        while answered and runner.clock.is_before(math.inf if runner.clock.replays else until):
            outputs = list(self._program.run_batch([header + given for given, _ in answered]))
            for (given, answer), (output, _) in zip(answered, outputs, strict=False):
                runner.clock.charge(SOLVING, given)
                own, found, report = (output or b"").rpartition(COVERAGE_MARKER)
                marks = np.frombuffer(report[STEPS.size :], np.uint8)
                is_whole = found and len(marks) == len(self._is_open)
                if is_whole and runner.looks_right(given, answer, own):
                    self._spared[size_of(given)] += marks == 0
                    steps, bits = STEPS.unpack_from(report)[0], int(marks[marks > 1].sum())
                    traces.append(Trace(given, own, steps, bits, np.flatnonzero(marks)))
            answered = answered[len(outputs) :]
        return traces

    def hunt(self, traces: Sequence[Trace], until: float) -> None:
        """Runs the mutants that few inputs have caught. Those with the fewest runs come first."""
        due = np.where(self._catches < _WANTED_CATCHES, self._runs, np.inf)
        due /= np.where(self._catches.any(axis=0), _CAUGHT_FACTOR, 1)
        self._run_in_order(traces, due, until)

    def complete(self, traces: Sequence[Trace], until: float) -> None:
        """Runs all that some input has caught, the hardest first."""
        catches, tries = self._catches.sum(axis=0), (self._runs + self._spared).sum(axis=0)
        due = np.where(catches > 0, catches / (tries + 1), np.inf)
        self._run_in_order(
            traces, np.array([due * _SIZE_COSTS[i] for i in range(len(SIZES))]), until
        )

    def _run_in_order(
        self, traces: Sequence[Trace], due: NDArray[np.float64], until: float
    ) -> None:
        """Fills in `caught`. `due` is by size and mutant, and infinite for no run."""
        due, runs = np.where(self._is_open, due, np.inf), [np.zeros((3, 0))]
        for place, trace in enumerate(traces):
            own = due[size_of(trace.given), trace.differing]
            runs.append(np.array([own, trace.differing, np.full(len(own), place)]))
        table = np.concatenate(runs, axis=1)
        table = table[:, table[0] < np.inf]
        ordered = table[1:, np.argsort(table[0], kind="stable")].astype(int).tolist()
        pending = (
            (number, traces[place])
            for number, place in zip(*ordered, strict=True)
            if self._is_open[number] and number not in traces[place].caught
        )
        clock, size = self._runner.clock, 1
        while clock.is_before(until) and (batch := list(islice(pending, size))):
            started = clock.now()
            self._run(batch)
            is_quick = clock.now() - started < _BATCH_SECONDS
            size = min(size * _BATCH_GROWTH, _MAX_BATCH) if is_quick else max(size // 2, 1)

    def _run(self, batch: list[tuple[int, Trace]]) -> None:
        while batch:
            inputs = [
                HEADER.pack(number, _STEPS_FACTOR * trace.steps + _SPARE_STEPS) + trace.given
                for number, trace in batch
            ]
            outputs = self._program.run_unvalidated(inputs)
            for (number, trace), output in zip(batch, outputs, strict=False):
                self._count(number, trace, output)
            if len(outputs) < len(batch):  # it hangs where no step is counted, which costs too much
                self._is_open[batch[len(outputs)][0]] = False
            batch = [each for each in batch[len(outputs) :] if self._is_open[each[0]]]

    def _count(self, number: int, trace: Trace, output: bytes | None) -> None:
        runner, at = self._runner, (size_of(trace.given), number)
        runner.clock.charge(SOLVING, trace.given)
        self._runs[at] += 1
        if output is not None and runner.looks_right(trace.given, trace.answer, output):
            return
        trace.caught.append(number)
        self._catches[at] += 1
