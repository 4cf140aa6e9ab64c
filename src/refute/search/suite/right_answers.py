"""The answer to a test: one that the validators allow and all right solutions agree on."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from refute.core.verdict import cut
from refute.judge.prepared import PreparedTask
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Build
from refute.sandbox.faults import Stalled
from refute.sandbox.run import Run, Status
from refute.search.suite.accepted import REFERENCE, Accepted
from refute.search.suite.options import Dispute, SuiteOptions
from refute.search.task_runner import TaskRunner

# A right solution gets this many times the problem's limit, since this machine may be slower,
_LIMIT_FACTOR = 3
# or this long if the problem has none.
_NO_LIMIT_SECONDS = 10
# A solution is not asked if it would need this share of the time-out for a suite of examples,
_MAX_ANSWERING_SHARE = 0.5
# unless it needs less than this for one, as any runtime does to start.
_AFFORDABLE_SECONDS = 1.0
# When time is up, a run still gets this long, beside what its solution takes for an example.
_HURRIED_SECONDS = 0.5
# A dispute quotes this much of a difference.
_MAX_CAUSE_CHARACTERS = 200
# The reference answers so many more times, to show whether its answer varies,
_REPEATS = 8
# where a run is this quick
_MAX_REPEATED_SECONDS = 0.02
# and its input and output are this short, so that all of them cost next to nothing.
_MAX_REPEATED_BYTES = 20_000


@dataclass(frozen=True)
class RightSolution:
    """`seconds` is what it takes for the shortest example."""

    name: str
    build: Build
    seconds: float


def right_solutions(accepted: Accepted) -> Iterator[RightSolution]:
    for name, task in accepted.tasks.items():
        shortest = sorted(task.calibration.inputs, key=len)[:1]
        seconds = sum(task.run_target(each.encode()).seconds for each in shortest)
        yield RightSolution(name, task.target, seconds)


def affordable(
    right: list[RightSolution], options: SuiteOptions
) -> tuple[list[RightSolution], list[str]]:
    """Those that can answer a whole suite in time, as the reference must, and notes on the rest."""
    most = max(_MAX_ANSWERING_SHARE * options.timeout / options.size, _AFFORDABLE_SECONDS)
    slow = [each for each in right[1:] if each.seconds > most and options.max_rounds is None]
    notes = [f"{it.name} was not asked: it needs {it.seconds:.1f} s for an example" for it in slow]
    return [each for each in right if each not in slow], notes


class _OutOfTime(Exception):
    """A run was stopped before its limit, which says nothing of the solution."""


class RightAnswers:
    """The first of `right` is the reference. `disputes` has the valid inputs with no answer."""

    def __init__(self, task: PreparedTask, runner: TaskRunner, right: list[RightSolution]) -> None:
        self._task, self._runner = task, runner
        own = _LIMIT_FACTOR * (task.task.time_limit_ms or 0) / 1000 or _NO_LIMIT_SECONDS
        self._limits = replace(task.target_limits, seconds=min(own, task.target_limits.seconds))
        self._programs = {each: runner.program(each.build, self._limits) for each in right}
        self._reference, self._until = right[0], math.inf
        # The shortest input on which a solution fails for want of this machine's tools, and why.
        self._excused_from: dict[RightSolution, tuple[int, str]] = {}
        # What the inputs with no answer have cost, and the length of the shortest.
        self._lost_seconds, self._shortest_lost = 0.0, math.inf
        self._known: dict[bytes, bytes | None] = {}
        self.disputes: list[Dispute] = []

    def is_known(self, given: bytes) -> bool:
        return given in self._known

    def is_worth_asking(self, given: bytes, patience: float) -> bool:
        """A right solution may hang on hundreds of inputs, each time for its whole limit.

        Once inputs with no answer have cost `patience` seconds, only far shorter ones are tried.
        """
        is_far_shorter = 2 * len(given) < self._shortest_lost
        return self.is_known(given) or self._lost_seconds < patience or is_far_shorter

    def notes(self) -> Iterator[str]:
        for solution, (length, why) in self._excused_from.items():
            yield f"{solution.name} was not asked about inputs of {length:,} bytes or more: {why}"

    def answer(self, given: bytes, until: float = math.inf) -> bytes | None:
        """There is none if a solution is still at work at `until`, unless it ends soon after."""
        if given not in self._known:
            self._known[given], started = None, self._runner.clock.measured()
            self._until = until
            with contextlib.suppress(Unjudged, Stalled, _OutOfTime):
                found = None if self._task.objection(given) else self._agreed(given)
                if isinstance(found, str):
                    self.disputes.append(Dispute(given, cut(found, _MAX_CAUSE_CHARACTERS)))
                else:
                    self._known[given] = found
            if self._known[given] is None:
                self._lost_seconds += self._runner.clock.measured() - started
                self._shortest_lost = min(self._shortest_lost, len(given))
        return self._known[given]

    def _agreed(self, given: bytes) -> bytes | str | None:
        """The answer, or why there is none, or None if this machine is the cause."""
        task = self._task
        seconds = self._seconds_for(self._reference)
        run = task.run_solution(task.reference, given, replace(self._limits, seconds=seconds))
        if run.status is Status.TIME_LIMIT and seconds < self._limits.seconds:
            raise _OutOfTime
        answer = run.output if task.task.has_outputs else b""
        if run.shortage or task.reference.excuse(run):
            return None
        if not run.ok:
            return f"{REFERENCE} {run.describe()}"
        if task.comparison.is_nonsense(answer):
            return f"{REFERENCE} prints NaN or infinity"
        if answer.decode(errors="replace").encode() != answer:
            return f"{REFERENCE} prints what is not text"
        task.comparison.require_accepted(given, answer)
        if self._varies(given, run):
            return f"{REFERENCE} gives another answer from run to run"
        for each in self._programs:
            if how := self._objection(each, given, answer):
                return f"{each.name} {how}"
        return answer

    def _seconds_for(self, solution: RightSolution) -> float:
        left = self._until - self._runner.clock.measured()
        return min(self._limits.seconds, max(left, _HURRIED_SECONDS) + 2 * solution.seconds)

    def _varies(self, given: bytes, first: Run) -> bool:
        task, length = self._task, len(given) + len(first.output)
        if task.interactor or first.seconds > _MAX_REPEATED_SECONDS or length > _MAX_REPEATED_BYTES:
            return False
        runs = task.repeater.runs(task.reference, given, self._limits, _REPEATS, first.output)
        return not all(
            run.ok and task.comparison.agrees(given, first.output, run.output) for run in runs
        )

    def _objection(self, solution: RightSolution, given: bytes, answer: bytes) -> str | None:
        """Only a fresh process is believed when it differs."""
        task, program = self._task, self._programs[solution]
        if solution in self._excused_from and len(given) >= self._excused_from[solution][0]:
            return None
        program.usual_seconds = self._limits.seconds  # it gets all of its limit
        output, hung = next(program.run_batch([given], seconds := self._seconds_for(solution)))
        if hung and seconds < self._limits.seconds:
            raise _OutOfTime
        if output is not None and task.comparison.agrees(given, answer, output):
            return None
        if hung:
            run = Run(Status.TIME_LIMIT, b"", "", 0, self._limits.seconds)
        else:
            run = task.run_solution(solution.build, given, self._limits)
        if why := run.shortage or solution.build.excuse(run):
            self._excused_from[solution] = len(given), why
            return None
        if not run.ok:
            return run.describe()
        other = "its own first run" if solution.name == REFERENCE else REFERENCE
        try:
            difference = task.difference(given, answer, run.output)
        except Unjudged as doubt:
            return f"may differ from {other}: {doubt.verdict.info}"
        return difference and f"differs from {other} at {difference}"
