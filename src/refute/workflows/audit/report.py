"""The results of an audit, and the summaries that are computed from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from refute.core.verdict import Outcome, Verdict
from refute.tasks import Skipped
from refute.workflows.audit.worker_jobs import BuiltSolution, TestResult


@dataclass(frozen=True)
class NewTest:
    """A test that a hunt found, with every solution's result. `path` is its saved input."""

    given: bytes
    answer: bytes
    result: TestResult
    path: Path | None = None


@dataclass
class AuditReport:
    """`tests` are by name, in the package's order. `missed` says why a hunt gave no test.

    `stopped_by` is what cut the hunts short, to be raised once the rest is reported.
    """

    solutions: list[BuiltSolution]
    left_out: list[Skipped]
    tests: dict[str, TestResult] = field(default_factory=dict)
    new_tests: list[NewTest] = field(default_factory=list)
    missed: dict[str, str] = field(default_factory=dict)
    stopped_by: BaseException | None = None

    @property
    def accepted(self) -> list[BuiltSolution]:
        return [each for each in self.solutions if each.is_accepted]

    @property
    def wrong(self) -> list[str]:
        return [each.name for each in self.solutions if not each.is_accepted]

    def verdicts(self, solution: str, outcome: Outcome = Outcome.REFUTED) -> dict[str, Verdict]:
        """The solution's verdicts of one outcome, by test."""
        found = {name: result.verdicts.get(solution) for name, result in self.tests.items()}
        return {name: each for name, each in found.items() if each and each.outcome is outcome}

    @property
    def survivors(self) -> list[str]:
        """The wrong solutions that no test is known to catch."""
        return [name for name in self.wrong if not self.verdicts(name)]

    def new_test_for(self, survivor: str) -> NewTest | None:
        return next((each for each in self.new_tests if survivor in each.result.caught), None)

    def name_of(self, new_test: NewTest) -> str:
        return str(new_test.path or f"new test {self.new_tests.index(new_test) + 1}")

    @property
    def disagreements(self) -> dict[str, dict[str, Verdict]]:
        """Where each accepted solution fails, on the new tests too."""
        found = {each.name: self.verdicts(each.name) for each in self.accepted}
        for new_test in self.new_tests:
            for name in new_test.result.caught & found.keys():
                found[name][self.name_of(new_test)] = new_test.result.verdicts[name]
        return {name: failures for name, failures in found.items() if failures}

    @property
    def invalid(self) -> dict[str, str]:
        return {name: result.invalid for name, result in self.tests.items() if result.invalid}

    @property
    def flawed(self) -> dict[str, str]:
        return {name: result.flaw for name, result in self.tests.items() if result.flaw}

    @property
    def is_clean(self) -> bool:
        return not (self.survivors or self.disagreements or self.invalid or self.flawed)

    def covering_tests(self) -> dict[str, set[str]]:
        """Tests that catch as much as all of them, and the wrong solutions that each catches."""
        wrong = set(self.wrong)
        return cover({name: result.caught & wrong for name, result in self.tests.items()})


def cover(catches: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """A greedy set cover, without the picks that later ones made redundant."""
    left: set[str] = set().union(*catches.values())
    picked = []
    while left:
        picked.append(max(catches, key=lambda name: len(catches[name] & left)))
        left -= catches[picked[-1]]
    for name in list(picked):
        if catches[name] <= set().union(*(catches[other] for other in picked if other != name)):
            picked.remove(name)
    return {name: caught for name, caught in catches.items() if name in picked}
