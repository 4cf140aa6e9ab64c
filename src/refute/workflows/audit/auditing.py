"""The audit of one package: build, try every test, probe the tools, and hunt what survives."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from pathlib import Path

from refute.core.errors import InputError, MachineError
from refute.core.task import Task
from refute.judge.problem_limits import TIME_MARGIN
from refute.judge.tidy import unix_lines
from refute.sandbox.faults import stopping_on_fault
from refute.tasks.sources.packages.tree import Unusable
from refute.workers.evaluator import Evaluator
from refute.workers.finished import finished
from refute.workers.session import Session
from refute.workflows.audit import remarks, worker_jobs
from refute.workflows.audit.hunts import SMALL_BYTES, Hunts, OnProgress
from refute.workflows.audit.package import Package
from refute.workflows.audit.probes.probing import probe
from refute.workflows.audit.results import AuditReport, Column, Remark, Row, Topic
from refute.workflows.audit.worker_jobs import BuiltSolution, Start, TestCase

_STOPPED = "The audit was stopped before its hunt ended"
_SKIPPED = "It was not hunted"
# Each hunt learns the input anew from its seeds, so they must be few.
_MAX_SEEDS = 12


@dataclass(frozen=True)
class AuditOptions:
    """`timeout` is for each hunt. New tests are saved in `folder` as they are found."""

    timeout: float
    folder: Path | None = None
    probes: bool = True
    hunts: bool = True


def audit(
    session: Session, package: Package, options: AuditOptions, show: OnProgress
) -> tuple[AuditReport, BaseException | None]:
    """The report, and what cut the probes or the hunts short.

    Raises Unusable if no accepted solution can be the reference.
    """
    session.call(Evaluator.describe)
    with stopping_on_fault():
        accepted = [each for each in package.solutions if each.is_accepted]
        problem = session.call(worker_jobs.with_reference, package.problem, accepted)
        if isinstance(problem, str):
            raise Unusable(problem)
        run = _Audit(session, package, problem, show)
        run.build_all()
        rows = run.try_tests()
    columns = tuple(Column(each.name, each.expected.value, each.program.lang) for each in run.built)
    limit = problem.time_limit_ms / 1000 if problem.time_limit_ms else None
    report = AuditReport(package.title, limit, columns, rows)
    start = Start(options.timeout, run.seeds(rows))
    hunts = Hunts(session, problem, run.built, report, start, options.folder, show)
    stop = None
    try:
        with stopping_on_fault():
            if options.probes:
                run.run_probes(rows)
            if options.hunts:
                hunts.run()
    except (KeyboardInterrupt, InputError, MachineError) as error:
        stop = error
    found = [*run.remarks, *hunts.remarks(_STOPPED if options.hunts else _SKIPPED)]
    for part, is_done in (("the probes", options.probes), ("the hunts", options.hunts)):
        found += [] if is_done else [Remark(Topic.NOT_TRIED, part, "they were skipped")]
    return remarks.completed(hunts.report, package.expectations, found, run.at_bounds), stop


@dataclass
class _Audit:
    session: Session
    package: Package
    problem: Task
    show: OnProgress
    built: list[BuiltSolution] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    small_inputs: dict[str, bytes] = field(default_factory=dict)
    at_bounds: set[str] = field(default_factory=set)

    def build_all(self) -> None:
        submit, solutions = self.session.pool.submit, self.package.solutions
        self.remarks += [Remark(Topic.NOT_TRIED, s.name, s.reason) for s in self.package.left_out]
        futures = [submit(worker_jobs.build_solution, self.problem, each) for each in solutions]
        self.show("Building", 0, len(solutions))
        for done, (solution, future) in enumerate(zip(solutions, futures, strict=True), 1):
            if isinstance(result := future.result(), str):
                self.remarks.append(Remark(Topic.NOT_TRIED, solution.name, result))
            else:
                self.built.append(result)
            self.show("Building", done, len(solutions))

    def try_tests(self) -> tuple[Row, ...]:
        # Test groups share tests through links, so each distinct content is run only once.
        keys: dict[str, object] = {}
        rows: dict[object, Row] = {}
        pool, tests, solutions = self.session.pool, self.package.tests, list(self.built)

        def calls() -> Iterator[tuple[object, Future[tuple[Row, bytes | None]]]]:
            seen, first_in_group = set(), dict[object, str]()
            for test in tests:
                try:
                    given, answer = test.read()
                except Unusable as error:
                    keys[test.name] = test.name
                    rows[test.name] = Row("", {}, invalid=str(error))
                    continue
                if len(given) <= SMALL_BYTES and not test.sample:
                    self.small_inputs[test.name] = unix_lines(given)
                texts = tuple(text and hashlib.sha256(text).digest() for text in (given, answer))
                arguments = self.package.validator_arguments.get(test.name)
                first = first_in_group.setdefault((texts, test.group), test.name)
                if first != test.name:
                    self.remarks.append(Remark(Topic.IDLE_TEST, test.name, f"repeats {first}"))
                keys[test.name] = key = texts, arguments
                if key not in seen:
                    seen.add(key)
                    case = TestCase(given, answer, arguments)
                    yield key, pool.submit(worker_jobs.try_test, self.problem, solutions[:], case)

        self.show("Testing", 0, len(tests))
        for key, (row, _) in finished(calls(), pool.window):
            rows[key] = row
            solutions[:] = [_after(row, each) for each in solutions]
            self.show("Testing", sum(each in rows for each in keys.values()), len(tests))
        return tuple(
            replace(rows[keys[test.name]], name=test.name, group=test.group, is_sample=test.sample)
            for test in tests
        )

    def seeds(self, rows: Sequence[Row]) -> tuple[bytes, ...]:
        """The small tests that catch the most."""
        usable = [row for row in rows if row.cells and row.name in self.small_inputs]
        usable.sort(key=lambda row: -len(row.caught))
        return tuple(dict.fromkeys(self.small_inputs[row.name] for row in usable))[:_MAX_SEEDS]

    def run_probes(self, rows: Sequence[Row]) -> None:
        valid = [
            test for test, row in zip(self.package.tests, rows, strict=True) if not row.invalid
        ]
        self.show("Probing", 0, 1)
        found, self.at_bounds = probe(self.session, self.problem, valid)
        self.remarks += found
        self.show("Probing", 1, 1)


def _after(row: Row, solution: BuiltSolution) -> BuiltSolution:
    """Once a solution has passed the margin, later runs may stop at the limit."""
    cell = row.cells.get(solution.name)
    is_shown = cell and (cell.seconds or 0) >= TIME_MARGIN * solution.limits.seconds
    return replace(solution, shows_margin=False) if is_shown else solution
