"""What an audit has learnt, and what follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from refute.core.verdict import Outcome, Verdict
from refute.tasks import Skipped
from refute.workflows.audit.package import Solution
from refute.workflows.audit.trials import Tried


@dataclass(frozen=True)
class Proposal:
    """A new test, which was tried like any other. `path` is where its input is saved."""

    given: bytes
    answer: bytes
    tried: Tried
    path: Path | None = None


@dataclass
class Findings:
    """`tests` are by name, in the package's order. `missed` says why a hunt gave no test.

    `stopped_by` is what cut the hunts short, to be raised once the rest is reported.
    """

    solutions: list[Solution]
    left_out: list[Skipped]
    tests: dict[str, Tried] = field(default_factory=dict)
    proposals: list[Proposal] = field(default_factory=list)
    missed: dict[str, str] = field(default_factory=dict)
    stopped_by: BaseException | None = None

    @property
    def wrong(self) -> list[str]:
        return [each.name for each in self.solutions if not each.is_accepted]

    def failures(self, solution: str) -> dict[str, Verdict]:
        return self._verdicts(solution, Outcome.REFUTED)

    def unjudged(self, solution: str) -> dict[str, Verdict]:
        return self._verdicts(solution, Outcome.UNJUDGED)

    @property
    def survivors(self) -> list[str]:
        """The wrong solutions that no test is known to catch."""
        return [name for name in self.wrong if not self.failures(name)]

    def proposal_for(self, survivor: str) -> Proposal | None:
        return next((each for each in self.proposals if survivor in each.tried.caught), None)

    def name_of(self, proposal: Proposal) -> str:
        return str(proposal.path or f"new test {self.proposals.index(proposal) + 1}")

    @property
    def disagreements(self) -> dict[str, dict[str, Verdict]]:
        """Where each accepted solution fails, on the new tests too."""
        accepted = [each.name for each in self.solutions if each.is_accepted]
        found = {name: self.failures(name) for name in accepted}
        for proposal in self.proposals:
            for name in proposal.tried.caught & found.keys():
                found[name][self.name_of(proposal)] = proposal.tried.verdicts[name]
        return {name: failures for name, failures in found.items() if failures}

    @property
    def invalid(self) -> dict[str, str]:
        return {name: tried.invalid for name, tried in self.tests.items() if tried.invalid}

    @property
    def flawed(self) -> dict[str, str]:
        return {name: tried.flaw for name, tried in self.tests.items() if tried.flaw}

    @property
    def is_clean(self) -> bool:
        return not (self.survivors or self.disagreements or self.invalid or self.flawed)

    def small_set(self) -> dict[str, set[str]]:
        """Tests that catch as much as all of them, and the wrong solutions that each catches."""
        wrong = set(self.wrong)
        return cover({name: tried.caught & wrong for name, tried in self.tests.items()})

    def _verdicts(self, solution: str, outcome: Outcome) -> dict[str, Verdict]:
        return {
            name: verdict
            for name, tried in self.tests.items()
            if (verdict := tried.verdicts.get(solution)) and verdict.outcome is outcome
        }


def cover(catches: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """Greedy, and then without any pick that the later ones have made needless."""
    left: set[str] = set().union(*catches.values())
    picked = []
    while left:
        picked.append(max(catches, key=lambda name: len(catches[name] & left)))
        left -= catches[picked[-1]]
    for name in list(picked):
        if catches[name] <= set().union(*(catches[other] for other in picked if other != name)):
            picked.remove(name)
    return {name: caught for name, caught in catches.items() if name in picked}
