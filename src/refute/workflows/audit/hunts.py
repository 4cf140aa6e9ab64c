"""The hunts of an audit: one for all accepted solutions, and one for each wrong one that survives.

Every find is tried on all solutions, and becomes a new test if it is the first to catch one.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from refute.core.task import Task
from refute.core.verdict import Verdict
from refute.workers.finished import finished
from refute.workers.session import Session
from refute.workflows.audit import worker_jobs
from refute.workflows.audit.cross_hunt import CrossResult, cross_hunt
from refute.workflows.audit.results import AuditReport, NewTest, Remark, Topic
from refute.workflows.audit.saving import save_test
from refute.workflows.audit.worker_jobs import BuiltSolution, Pair, Start, TestCase

# What is being done, and how many of how many are done.
OnProgress = Callable[[str, int, int], None]
# A job, after the function that takes its result.
_Call = tuple[Callable[[Any], None], Future[Any]]

_UNCONFIRMED = "The hunt's find did not hold when all solutions were run on it"
# A setter can read a test of this size, so it is not shrunk again. It is quick to change too.
SMALL_BYTES = 200


@dataclass
class Hunts:
    """`report` gains the new tests as they are found."""

    session: Session
    problem: Task
    solutions: Sequence[BuiltSolution]
    report: AuditReport
    start: Start
    folder: Path | None
    show: OnProgress
    # Why a survivor's hunt gave no test.
    _missed: dict[str, str] = field(default_factory=dict)
    _to_hunt: list[BuiltSolution] = field(default_factory=list)
    _shrunk: set[str] = field(default_factory=set)
    # It is set once the accepted solutions' hunt has ended.
    _cross: CrossResult | None = None

    def run(self) -> None:
        """If a find shows that the reference is wrong, its target is hunted with the next best."""
        survivors, has_rivals = self.report.survivors, len(self._standing) > 1
        total = len(survivors) + has_rivals
        self._to_hunt = [each for each in self.solutions if each.name in survivors]

        def show() -> None:
            ended = (name in self._missed or self.report.new_test_for(name) for name in survivors)
            done = sum(map(bool, ended)) + (self._cross is not None)
            self.show("Hunting", done, total)

        show()
        for turn, _ in enumerate(self._accepted):
            calls = self._calls(compares=has_rivals and not turn)
            for take, result in finished(calls, self.session.pool.size):
                take(result)
                show()
        if has_rivals and not self._cross:  # the other hunts left only one standing
            self.show("Hunting", total, total)
        for each in self._accepted:
            tests = [test.given for test in self.report.new_tests if each.name in test.row.caught]
            if tests and len(smallest := min(tests, key=len)) > SMALL_BYTES:
                self._add_shrunk(each, smallest)

    def remarks(self, unhunted: str) -> Iterator[Remark]:
        """`unhunted` is what to say of a survivor whose hunt has not ended."""
        for name in self.report.survivors:
            if test := self.report.new_test_for(name):
                how = f"{test.row.cells[name].mark.words} on {test.row.name}"
                yield Remark(Topic.SURVIVOR, name, how, test.row.name)
            elif self.report.unjudged_tests(name):
                why = "a test may well catch it, but its run there could not be judged"
                yield Remark(Topic.SURVIVOR, name, why, self.report.unjudged_tests(name)[0].name)
            else:
                yield Remark(Topic.SURVIVOR, name, self._missed.get(name, unhunted))
        if self.report.new_tests and (missing := self.problem.missing_validators):
            why = f"they may be invalid, since {'; '.join(missing)}"
            yield Remark(Topic.NOT_JUDGED, "the new tests", why)
        if self.report.new_tests and (doubtful := [r for r in self.report.tests if r.flaw]):
            why = f"their answers may be wrong, since that of {doubtful[0].name} is in doubt"
            yield Remark(Topic.NOT_JUDGED, "the new tests", why, doubtful[0].name)
        if len(self._accepted) == 1:
            why = "it is the only accepted solution, so nothing can question its answers"
            yield Remark(Topic.NOT_TRIED, self._accepted[0].name, why)
        for name, gap in self._cross.gaps.items() if self._cross else ():
            if not (self._failures(name) or self.report.unjudged_tests(name)):
                yield gap

    @property
    def _accepted(self) -> list[BuiltSolution]:
        return [each for each in self.solutions if each.is_accepted]

    @property
    def _standing(self) -> list[BuiltSolution]:
        """The accepted solutions that have failed nothing yet."""
        return [each for each in self._accepted if not self._failures(each.name)]

    @property
    def _start(self) -> Start:
        """What breaks one solution is often a few changes away from what breaks another."""
        found = (test.given for test in self.report.new_tests if len(test.given) <= SMALL_BYTES)
        return replace(self.start, seeds=(*self.start.seeds, *found))

    def _failures(self, name: str) -> int:
        return sum(name in row.caught for row in self.report.all_rows)

    def _calls(self, *, compares: bool) -> Iterator[_Call]:
        """Each is chosen only once a worker is free, so that it profits from the earlier finds."""
        submit, problem = self.session.pool.submit, self.problem
        targets, self._to_hunt = self._to_hunt, []
        for target in targets:
            if not self.report.new_test_for(target.name):
                pair = min(self._accepted, key=lambda each: self._failures(each.name)), target
                job = submit(worker_jobs.hunt, problem, pair, self._standing[1:], self._start)
                yield partial(self._take_verdict, pair), job
        if compares and len(self._standing) > 1:
            yield self._take_disagreements, submit(cross_hunt, problem, self._standing, self._start)

    def _take_verdict(self, pair: Pair, verdict: Verdict) -> None:
        reference, target = pair
        why = verdict.info.replace("The target", "It")
        self._missed[target.name] = _UNCONFIRMED if verdict.success else why
        if verdict.input and verdict.success and not self.report.new_test_for(target.name):
            caught = self._add_test(target.name, verdict.input.encode())
            self._to_hunt += [target] if reference.name in caught else []

    def _take_disagreements(self, result: CrossResult) -> None:
        self._cross = result
        for each in self._accepted:
            given = result.found.get(each.name)
            if given is not None and not self._failures(each.name):
                self._add_shrunk(each, given, result.found)
                if not self._failures(each.name):
                    result.add_gap(Topic.NOT_JUDGED, each.name, _UNCONFIRMED, given)

    def _add_shrunk(self, target: BuiltSolution, given: bytes, fallen: Iterable[str] = ()) -> None:
        """For an accepted solution. The vote on the smaller input may go another way."""
        if target.name in self._shrunk:
            return
        self._shrunk.add(target.name)
        others = (each for each in self._accepted if each is not target)
        reference = min(others, key=lambda each: (each.name in fallen) + self._failures(each.name))
        pair, call = (reference, target), self.session.call
        smaller = call(worker_jobs.shrink, self.problem, pair, given, self.start)
        if smaller != given:
            self._add_test(target.name, smaller)
        if not self._failures(target.name):
            self._add_test(target.name, given)

    def _add_test(self, name: str, given: bytes) -> set[str]:
        """Keeps a find if it catches `name` or a standing solution. Returns those that fail it."""
        report = self.report
        known = {each for row in report.all_rows for each in row.caught}
        # A solution that is too slow would use up the time limit twice, and show nothing new.
        tried = [s for s in self.solutions if not (s.expected.is_slow and s.name in known)]
        row, answer = self.session.call(worker_jobs.try_test, self.problem, tried, TestCase(given))
        newly_broken = row.caught & {each.name for each in self._standing}
        if answer is not None and (name in row.caught or newly_broken):
            name = name if name in row.caught else min(newly_broken)
            path = self.folder and save_test(self.folder, name, given, answer)
            row = replace(row, name=str(path or f"new test {len(report.new_tests) + 1}"))
            test = NewTest(row, given, answer if self.problem.has_outputs else None, path)
            self.report = replace(report, new_tests=(*report.new_tests, test))
        return row.caught
