"""An audit from start to end: build, try every test, and hunt what survives them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TypeVar

from refute.core.errors import InputError, MachineError
from refute.core.task import Task
from refute.core.verdict import Reason, Verdict
from refute.sandbox.faults import stopping_on_fault
from refute.tasks import Skipped
from refute.tasks.sources.packages.tree import Unusable
from refute.workers.evaluator import Evaluator
from refute.workers.session import Session
from refute.workflows.audit import trials
from refute.workflows.audit.findings import Findings, Proposal
from refute.workflows.audit.package import Package
from refute.workflows.audit.saving import save_test
from refute.workflows.audit.trials import BuiltSolution, Tried

K = TypeVar("K")
T = TypeVar("T")

_UNCONFIRMED = "The hunt's find did not hold when all solutions were run on it"

# What is being done, and how many of how many are done.
OnProgress = Callable[[str, int, int], None]


def audit(
    session: Session, package: Package, timeout: float, folder: Path | None, show: OnProgress
) -> Findings:
    """New tests are saved in `folder` as they are found. `timeout` is for each hunt."""
    session.call(Evaluator.describe)
    with stopping_on_fault():
        run = _Audit(session, _with_reference(session, package), show)
        entrants, findings = run.enter(package)
        run.try_tests(package, entrants, findings)
    try:
        with stopping_on_fault():
            run.hunt(entrants, findings, timeout, folder)
    except (KeyboardInterrupt, InputError, MachineError) as stop:
        findings.stopped_by = stop
    return findings


def _with_reference(session: Session, package: Package) -> Task:
    """The problem, with the first accepted solution that builds as reference and as target."""
    faults = []
    for solution in (each for each in package.solutions if each.is_accepted):
        problem = replace(package.problem, reference=solution.program, target=solution.program)
        if (obstacle := session.call(trials.obstacle, problem)) is None:
            return problem
        about_solution = obstacle.reason is Reason.TARGET_UNUSABLE
        info = obstacle.info.replace("The target", solution.name, 1) if about_solution else None
        faults.append(info or obstacle.info)
        if obstacle.reason is Reason.VALIDATOR_FAILED:
            break
    raise InputError(f"{package.problem.problem_id}: cannot be audited: {faults[0]}")


@dataclass(frozen=True)
class _Audit:
    session: Session
    problem: Task
    show: OnProgress

    def enter(self, package: Package) -> tuple[list[BuiltSolution], Findings]:
        submit, solutions = self.session.pool.submit, package.solutions
        entered = [submit(trials.enter, self.problem, solution) for solution in solutions]
        entrants, left_out = [], list(package.left_out)
        for done, (solution, future) in enumerate(zip(solutions, entered, strict=True)):
            self.show("Building", done, len(solutions))
            if isinstance(entrant := future.result(), str):
                left_out.append(Skipped(solution.name, entrant))
            else:
                entrants.append(entrant)
        self.show("Building", len(solutions), len(solutions))
        return entrants, Findings([each.solution for each in entrants], left_out)

    def try_tests(
        self, package: Package, entrants: Sequence[BuiltSolution], findings: Findings
    ) -> None:
        # Test groups share tests through links, and each is run only once.
        contents: dict[str, object] = {}
        results: dict[object, Tried] = {}

        def calls() -> Iterator[tuple[object, Future[Tried]]]:
            seen = set()
            for test in package.tests:
                try:
                    texts = test.read()
                except Unusable as error:
                    contents[test.name] = test.name
                    results[test.name] = Tried({}, invalid=str(error))
                    continue
                key = tuple(text and hashlib.sha256(text).digest() for text in texts)
                contents[test.name] = key
                if key not in seen:
                    seen.add(key)
                    submit = self.session.pool.submit
                    yield key, submit(trials.try_test, self.problem, entrants, *texts)

        self.show("Testing", 0, len(package.tests))
        for key, tried in _finished(calls(), self.session.pool.window):
            results[key] = tried
            self.show("Testing", sum(k in results for k in contents.values()), len(package.tests))
        findings.tests = {name: results[key] for name, key in contents.items()}

    def hunt(
        self,
        entrants: Sequence[BuiltSolution],
        findings: Findings,
        timeout: float,
        folder: Path | None,
    ) -> None:
        """A find may show that the reference is the wrong one. The next best then takes over."""
        accepted = [each for each in entrants if each.solution.is_accepted]
        survivors, submit = findings.survivors, self.session.pool.submit
        to_hunt = [each for each in entrants if each.solution.name in survivors]

        def calls(
            targets: list[BuiltSolution],
        ) -> Iterator[tuple[list[BuiltSolution], Future[Verdict]]]:
            for target in targets:
                faults = findings.disagreements
                reference = min(accepted, key=lambda each: len(faults.get(each.solution.name, ())))
                if not findings.proposal_for(target.solution.name):  # an earlier find catches it
                    future = submit(trials.hunt, self.problem, reference, target, timeout)
                    yield [reference, target], future

        def show() -> None:
            done = sum(n in findings.missed or bool(findings.proposal_for(n)) for n in survivors)
            self.show("Hunting", done, len(survivors))

        show()
        for _ in accepted:
            targets, to_hunt = to_hunt, []
            for (reference, target), verdict in _finished(calls(targets), self.session.pool.size):
                name = target.solution.name
                findings.missed[name] = _UNCONFIRMED if verdict.success else verdict.info
                if verdict.input and verdict.success and not findings.proposal_for(name):
                    caught = self._propose(name, verdict.input.encode(), entrants, findings, folder)
                    to_hunt += [target] if reference.solution.name in caught else []
                show()

    def _propose(
        self,
        name: str,
        given: bytes,
        entrants: Sequence[BuiltSolution],
        findings: Findings,
        folder: Path | None,
    ) -> set[str]:
        """Tries every solution on a find, and returns those that fail."""
        tried = self.session.call(trials.try_test, self.problem, entrants, given, None, True)
        # A find that breaks an accepted solution is worth as much.
        sound = {each.solution.name for each in entrants if each.solution.is_accepted}
        news = tried.caught & (sound - findings.disagreements.keys())
        if tried.answer is not None and (name in tried.caught or news):
            name = name if name in tried.caught else min(news)
            path = folder and save_test(folder, name, given, tried.answer)
            findings.proposals.append(Proposal(given, tried.answer, tried, path))
        return tried.caught


def _finished(calls: Iterable[tuple[K, Future[T]]], window: int) -> Iterator[tuple[K, T]]:
    """`calls` submits each as it is drawn, which is only while fewer than `window` are running."""
    waiting = iter(calls)
    running: dict[Future[T], K] = {}
    while True:
        running |= {future: key for key, future in islice(waiting, window - len(running))}
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future.result()
