"""One hunt for all accepted solutions: each runs on the inputs that are made for the first.

Learning, making and validating inputs cost more than running most solutions, and are done once.
A solution that differs is only a suspect. All of them then run in fresh processes and vote, and the
judge confirms who fails.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from refute.core.task import Task
from refute.core.verdict import Reason
from refute.search.hunt.finds import may_be_endless
from refute.search.hunt.hunter import Hunter
from refute.search.task_runner import Failure, ProgramRunner, Trial
from refute.workers.evaluator import Evaluator
from refute.workflows.audit.results import Mark, Remark, Topic
from refute.workflows.audit.worker_jobs import (
    NOT_REPEATED,
    BuiltSolution,
    Start,
    TestCase,
    paired,
    try_test,
    verdict_of,
)

# The others' runs come on top of the hunt's time, up to this many times it for all together. A slow
# one skips inputs to keep its part.
_RUNNING_FACTOR = 1
# A vote starts every solution, so one that differs this often without failing is run no more.
_MAX_FALSE_ALARMS = 5
_ALL = "the accepted solutions"


@dataclass
class CrossResult:
    """`found` has an input for each solution that fails one. `gaps` say what stayed undecided.

    Both are by solution.
    """

    found: dict[str, bytes] = field(default_factory=dict)
    gaps: dict[str, Remark] = field(default_factory=dict)

    def add_gap(self, topic: Topic, subject: str, text: str, given: bytes | None = None) -> None:
        self.gaps.setdefault(subject, Remark(topic, subject, text, given=given))


def cross_hunt(
    evaluator: Evaluator, problem: Task, accepted: Sequence[BuiltSolution], start: Start
) -> CrossResult:
    result, rounds = CrossResult(), 0
    while len(standing := [each for each in accepted if each.name not in result.found]) > 1:
        hunt = _CrossHunt(evaluator, problem, accepted, start, result)
        verdict = verdict_of(hunt.hunter.hunt)
        if verdict.success and verdict.input:  # the first solution disagrees with itself
            hunt.vote(verdict.input.encode())
        elif verdict.reason is not Reason.SEARCH_EXHAUSTED:
            result.add_gap(Topic.NOT_JUDGED, _ALL, f"their hunt met a fault. {verdict.info}")
        rounds += hunt.hunter.progress.rounds
        start = replace(start, timeout=start.timeout - hunt.hunter.progress.seconds)
        if standing[0].name not in result.found or start.timeout <= 0:
            break
    if not rounds:
        result.add_gap(Topic.NOT_TRIED, _ALL, "the hunt made no valid input to compare them on")
    return result


class _CrossHunt:
    """Hunts the `voters` that have not failed yet, until the first of them does or all others."""

    def __init__(
        self,
        evaluator: Evaluator,
        problem: Task,
        voters: Sequence[BuiltSolution],
        start: Start,
        result: CrossResult,
    ) -> None:
        self._evaluator, self._problem, self._voters = evaluator, problem, voters
        self._result = result
        self._first, *others = (each for each in voters if each.name not in result.found)
        task = paired(evaluator.prepared(problem), self._first, self._first)
        self.hunter = Hunter(task, replace(start.options(evaluator), on_trials=self._watch))
        self._runner = self.hunter.runner
        self._others = {each.name: self._runner.program(each.build, each.limits) for each in others}
        self._false_alarms = Counter[str]()

    def vote(self, given: bytes) -> None:
        row, _ = try_test(self._evaluator, self._problem, self._voters, TestCase(given))
        for name, cell in row.cells.items():
            if cell.mark.is_failure:
                self._result.found.setdefault(name, given)
            elif cell.mark is Mark.NOT_JUDGED and cell.info != NOT_REPEATED:
                text = f"on an input of the hunt. {cell.info}"
                self._result.add_gap(Topic.NOT_JUDGED, name, text, given)

    def _watch(self, valid: Sequence[Trial], unvalidated: Sequence[Trial]) -> None:
        clock = self._runner.clock
        started = clock.measured()
        for name, program in self._others.items():
            share = _RUNNING_FACTOR * started / max(len(self._watched()), 1)
            if name not in self._watched() or (program.seconds > share and not clock.replays):
                continue
            if given := next(self._suspects(program, valid, unvalidated), None):
                self.vote(given)
                self._count_alarm(name, given)
            if self._first.name in self._result.found or not self._watched():
                clock.deadline = 0
                break
        clock.rewind_to(started)

    def _count_alarm(self, name: str, given: bytes) -> None:
        self._false_alarms[name] += self._result.found.keys().isdisjoint([name, self._first.name])
        if self._false_alarms[name] == _MAX_FALSE_ALARMS:
            text = f"the rest of the hunt, as it differed {_MAX_FALSE_ALARMS} times without failing"
            self._result.add_gap(Topic.NOT_TRIED, name, f"it was left out of {text}", given)

    def _watched(self) -> list[str]:
        left = (name for name in self._others if name not in self._result.found)
        return [name for name in left if self._false_alarms[name] < _MAX_FALSE_ALARMS]

    def _suspects(
        self, program: ProgramRunner, valid: Sequence[Trial], unvalidated: Sequence[Trial]
    ) -> Iterator[bytes]:
        """Valid inputs on which the program and the first solution seem to differ."""
        pending = list(valid)
        while pending:
            results = list(program.run_batch([trial.given for trial in pending]))
            for trial, (output, hung) in zip(pending, results, strict=False):
                if self._differs(trial, output, hung):
                    yield trial.given
                if hung:
                    return
            del pending[: len(results)]
        outputs = program.run_unvalidated([trial.given for trial in unvalidated])
        pairs = zip(unvalidated, outputs, strict=False)
        differing = [trial.given for trial, output in pairs if self._differs(trial, output, False)]
        yield from self._runner.valid_texts(differing) if differing else ()

    def _differs(self, trial: Trial, output: bytes | None, hung: bool) -> bool:
        """Accepted solutions are not held to the time limit, so only an endless run counts."""
        if trial.answer is None:
            return output is not None and may_be_endless(replace(trial, failure=Failure.HANG))
        failure = self._runner.failure(trial.given, trial.answer, output, hung)
        return may_be_endless(replace(trial, failure=failure)) if hung else failure is not None
