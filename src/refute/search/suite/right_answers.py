"""The answer to a test: one that the validators allow and all right solutions agree on."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from refute.core.task import Task
from refute.core.verdict import cut
from refute.judge.prepared import PreparedTask
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Build
from refute.sandbox.faults import Stalled
from refute.sandbox.run import Run, Status
from refute.search.suite.options import Dispute
from refute.search.task_runner import TaskRunner

Prepare = Callable[[Task], PreparedTask]

# A right solution gets this many times the problem's limit, since this machine may be slower,
_LIMIT_FACTOR = 3
# or this long if the problem has none.
_NO_LIMIT_SECONDS = 10
# A dispute quotes this much of a difference.
_MAX_CAUSE_CHARACTERS = 200


@dataclass(frozen=True)
class RightSolution:
    """`seconds` is what it takes for the shortest example."""

    name: str
    build: Build
    seconds: float


def right_solutions(prepare: Prepare, problem: Task) -> Iterator[RightSolution]:
    """The reference, and each other accepted solution that passes the examples here."""
    others = {f"other_correct {n}": each for n, each in enumerate(problem.other_correct, 1)}
    for name, program in {"the reference": problem.reference, **others}.items():
        try:
            task = prepare(replace(problem, target=program))
            shortest = sorted(task.calibration.inputs, key=len)[:1]
            seconds = sum(task.run_target(each.encode()).seconds for each in shortest)
        except Unjudged:
            continue
        yield RightSolution(name, task.target, seconds)


class RightAnswers:
    """`disputes` has the valid inputs to which there is no such answer."""

    def __init__(self, task: PreparedTask, runner: TaskRunner, right: list[RightSolution]) -> None:
        self._task, self._runner = task, runner
        own = _LIMIT_FACTOR * (task.task.time_limit_ms or 0) / 1000 or _NO_LIMIT_SECONDS
        self._limits = replace(task.target_limits, seconds=min(own, task.target_limits.seconds))
        self._programs = {each: runner.program(each.build, self._limits) for each in right}
        # The shortest input for which a solution is too slow with this machine's tools.
        self._excused_from: dict[RightSolution, int] = {}
        self._known: dict[bytes, bytes | None] = {}
        self.disputes: list[Dispute] = []

    def is_known(self, given: bytes) -> bool:
        return given in self._known

    def answer(self, given: bytes) -> bytes | None:
        if given not in self._known:
            self._known[given] = None
            with contextlib.suppress(Unjudged, Stalled):
                found = None if self._task.objection(given) else self._agreed(given)
                if isinstance(found, str):
                    self.disputes.append(Dispute(given, cut(found, _MAX_CAUSE_CHARACTERS)))
                else:
                    self._known[given] = found
        return self._known[given]

    def _agreed(self, given: bytes) -> bytes | str | None:
        """The answer, or why there is none, or None if this machine is the cause."""
        task = self._task
        run = task.run_solution(task.reference, given, self._limits)
        answer = run.output if task.task.has_outputs else b""
        if run.shortage or task.reference.excuse(run):
            return None
        if not run.ok:
            return f"the reference {run.describe()}"
        if task.comparison.is_nonsense(answer):
            return "the reference prints NaN or infinity"
        if answer.decode(errors="replace").encode() != answer:
            return "the reference prints what is not text"
        task.comparison.require_accepted(given, answer)
        for each in self._programs:
            if how := self._objection(each, given, answer):
                return f"{each.name} {how}"
        return answer

    def _objection(self, solution: RightSolution, given: bytes, answer: bytes) -> str | None:
        """Only a fresh process is believed when it differs."""
        task, program = self._task, self._programs[solution]
        if len(given) >= self._excused_from.get(solution, len(given) + 1):
            return None
        program.usual_seconds = self._limits.seconds  # it gets all of its limit
        output, hung = next(program.run_batch([given]))
        if output is not None and task.comparison.agrees(given, answer, output):
            return None
        if hung:
            run = Run(Status.TIME_LIMIT, b"", "", 0, self._limits.seconds)
        else:
            run = task.run_solution(solution.build, given, self._limits)
        if run.shortage or solution.build.excuse(run):
            self._excused_from[solution] = len(given)
            return None
        if not run.ok:
            return run.describe()
        try:
            difference = task.difference(given, answer, run.output)
        except Unjudged as doubt:
            return f"may differ from the reference: {doubt.verdict.info}"
        return difference and f"differs from the reference at {difference}"
