"""An audit from start to end: build, try every test, and hunt what survives them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from refute.core.errors import InputError, MachineError
from refute.core.task import Task
from refute.core.verdict import Verdict
from refute.sandbox.faults import stopping_on_fault
from refute.tasks import Skipped
from refute.tasks.sources.packages.tree import Unusable
from refute.workers.evaluator import Evaluator
from refute.workers.session import Session
from refute.workflows.audit import worker_jobs
from refute.workflows.audit.package import Package
from refute.workflows.audit.report import AuditReport, NewTest
from refute.workflows.audit.saving import save_test
from refute.workflows.audit.worker_jobs import BuiltSolution, Pair, TestResult

K = TypeVar("K")
T = TypeVar("T")

_UNCONFIRMED = "The hunt's find did not hold when all solutions were run on it"

# What is being done, and how many of how many are done.
OnProgress = Callable[[str, int, int], None]


def audit(
    session: Session, package: Package, timeout: float, folder: Path | None, show: OnProgress
) -> AuditReport:
    """New tests are saved in `folder` as they are found. `timeout` is for each hunt."""
    session.call(Evaluator.describe)
    with stopping_on_fault():
        accepted = [each for each in package.solutions if each.is_accepted]
        problem = session.call(worker_jobs.with_reference, package.problem, accepted)
        if isinstance(problem, str):
            raise InputError(f"{package.problem.problem_id}: cannot be audited: {problem}")
        run = _Audit(session, problem, show, AuditReport([], list(package.left_out)))
        run.build_all(package)
        run.try_tests(package)
    try:
        with stopping_on_fault():
            run.hunt_survivors(timeout, folder)
    except (KeyboardInterrupt, InputError, MachineError) as stop:
        run.report.stopped_by = stop
    return run.report


@dataclass(frozen=True)
class _Audit:
    session: Session
    problem: Task
    show: OnProgress
    report: AuditReport

    def build_all(self, package: Package) -> None:
        submit, solutions = self.session.pool.submit, package.solutions
        futures = [submit(worker_jobs.build_solution, self.problem, each) for each in solutions]
        self.show("Building", 0, len(solutions))
        for done, (solution, future) in enumerate(zip(solutions, futures, strict=True), 1):
            if isinstance(result := future.result(), str):
                self.report.left_out.append(Skipped(solution.name, result))
            else:
                self.report.solutions.append(result)
            self.show("Building", done, len(solutions))

    def try_tests(self, package: Package) -> None:
        # Test groups share tests through links, so each distinct content is run only once.
        keys: dict[str, object] = {}
        results: dict[object, TestResult] = {}
        pool, built = self.session.pool, self.report.solutions

        def calls() -> Iterator[tuple[object, Future[TestResult]]]:
            seen = set()
            for test in package.tests:
                try:
                    texts = test.read()
                except Unusable as error:
                    keys[test.name] = test.name
                    results[test.name] = TestResult({}, invalid=str(error))
                    continue
                keys[test.name] = key = tuple(t and hashlib.sha256(t).digest() for t in texts)
                if key not in seen:
                    seen.add(key)
                    yield key, pool.submit(worker_jobs.try_test, self.problem, built, *texts)

        self.show("Testing", 0, len(package.tests))
        for key, result in _finished(calls(), pool.window):
            results[key] = result
            self.show("Testing", sum(k in results for k in keys.values()), len(package.tests))
        self.report.tests = {name: results[key] for name, key in keys.items()}

    def hunt_survivors(self, timeout: float, folder: Path | None) -> None:
        """If a find shows that the reference is wrong, its target is hunted with the next best."""
        report, pool, survivors = self.report, self.session.pool, self.report.survivors
        to_hunt = [each for each in report.solutions if each.name in survivors]

        def calls(targets: list[BuiltSolution]) -> Iterator[tuple[Pair, Future[Verdict]]]:
            for target in targets:
                faults = report.disagreements
                pair = min(report.accepted, key=lambda each: len(faults.get(each.name, ()))), target
                if not report.new_test_for(target.name):  # else an earlier find catches it
                    yield pair, pool.submit(worker_jobs.hunt, self.problem, pair, timeout)

        def show() -> None:
            done = sum(n in report.missed or bool(report.new_test_for(n)) for n in survivors)
            self.show("Hunting", done, len(survivors))

        show()
        for _ in report.accepted:
            targets, to_hunt = to_hunt, []
            for (reference, target), verdict in _finished(calls(targets), pool.size):
                report.missed[target.name] = _UNCONFIRMED if verdict.success else verdict.info
                if verdict.input and verdict.success and not report.new_test_for(target.name):
                    caught = self._add_test(target.name, verdict.input.encode(), folder)
                    to_hunt += [target] if reference.name in caught else []
                show()

    def _add_test(self, name: str, given: bytes, folder: Path | None) -> set[str]:
        """Runs every solution on a find, keeps it if it is useful, and returns those that fail."""
        report, call = self.report, self.session.call
        result = call(worker_jobs.try_test, self.problem, report.solutions, given, None, True)
        # A find is also useful if it is the first to break an accepted solution.
        unbroken = {each.name for each in report.accepted} - report.disagreements.keys()
        newly_broken = result.caught & unbroken
        if result.answer is not None and (name in result.caught or newly_broken):
            name = name if name in result.caught else min(newly_broken)
            path = folder and save_test(folder, name, given, result.answer)
            report.new_tests.append(NewTest(given, result.answer, result, path))
        return result.caught


def _finished(calls: Iterable[tuple[K, Future[T]]], window: int) -> Iterator[tuple[K, T]]:
    """Results as they finish. `calls` submits lazily, so at most `window` run at once."""
    waiting = iter(calls)
    running: dict[Future[T], K] = {}
    while True:
        running |= {future: key for key, future in islice(waiting, window - len(running))}
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
