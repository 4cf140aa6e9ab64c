"""An audit's result as plain data, for Python callers."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from refute.core.errors import InputError
from refute.core.plain_text import one_line
from refute.core.verdict import cut
from refute.workers.evaluator import Evaluator
from refute.workflows.audit.audit_json import as_stored
from refute.workflows.audit.contest import Contest, ContestOptions, audit_contest
from refute.workflows.audit.results import ContestAudit, Severity

# What is shown must fit on a screen.
_MAX_SHOWN_REMARKS = 20
_WIDTH = 200


@dataclass(frozen=True)
class AuditRemark:
    """`subject` is a solution, a test or a bound. `severity` is error, warning or note."""

    package: str
    topic: str
    severity: str
    subject: str
    text: str


@dataclass(frozen=True)
class ProposedTest:
    """`catches` are the solutions that fail it. `path` is its input, if it was saved."""

    package: str
    input: str = field(repr=False)
    output: str | None = field(repr=False)
    catches: tuple[str, ...]
    path: Path | None


@dataclass(frozen=True, repr=False)
class AuditSummary:
    """The audit of a package or a contest. `to_json()` has all of it, with every run."""

    name: str
    remarks: tuple[AuditRemark, ...]
    new_tests: tuple[ProposedTest, ...]
    _json: str

    @property
    def ok(self) -> bool:
        """Whether every package was audited, and none has an error."""
        return not self._count(Severity.ERROR)

    def to_json(self) -> dict[str, Any]:
        return dict(json.loads(self._json))

    def _count(self, severity: Severity) -> int:
        return sum(each.severity == severity for each in self.remarks)

    def _totals(self) -> str:
        totals = {"errors": self._count(Severity.ERROR), "warnings": self._count(Severity.WARNING)}
        totals["new tests"] = len(self.new_tests)
        return ", ".join(f"{n:,} {noun[:-1] if n == 1 else noun}" for noun, n in totals.items())

    def __repr__(self) -> str:
        return f"<AuditSummary of {self.name!r}: {self._totals()}>"

    def __str__(self) -> str:
        grave = [each for each in self.remarks if each.severity != Severity.NOTE]
        grave.sort(key=lambda each: each.severity != Severity.ERROR)
        lines = [f"Audit of {self.name}: {self._totals()}"]
        for each in grave[:_MAX_SHOWN_REMARKS]:
            place = "" if each.package == self.name else f"{each.package}: "
            lines.append(f"{each.severity} ({each.topic}): {place}{each.subject}: {each.text}")
        lines += [f"... {len(grave):,} in all"] if grave[_MAX_SHOWN_REMARKS:] else []
        return "\n".join(cut(one_line(line), _WIDTH) for line in lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """How IPython and notebooks show it."""
        printer.text(str(self))


def audit_and_summarize(
    evaluator: Evaluator, contest: Contest, options: ContestOptions
) -> AuditSummary:
    """A whole audit as one call in a worker, which starts workers of its own."""
    machine = evaluator.runtime.toolchains.machine
    audits, stop = audit_contest(contest, machine, options)
    if stop:
        raise stop
    if len(audits.packages) == 1 and (cause := audits.packages[0].cause):
        raise InputError(f"{contest.name}: cannot be audited: {cause}")
    return _summary(audits, contest)


def _summary(audits: ContestAudit, contest: Contest) -> AuditSummary:
    remarks = [
        AuditRemark(each.name, "left_out", Severity.NOTE.value, each.name, each.reason)
        for each in contest.left_out
    ]
    stored, tests = as_stored(audits), []
    for package in stored.packages:
        name, report = package.name, package.report
        if not report:
            cause = package.cause or ""
            remarks.append(AuditRemark(name, "not_audited", Severity.ERROR.value, name, cause))
            continue
        for r in report.remarks:
            remarks.append(AuditRemark(name, r.topic.value, r.severity.value, r.subject, r.text))
        for test in report.new_tests:
            catches = tuple(who for who, cell in test.cells.items() if cell.result.is_failure)
            path = Path(test.path) if test.path else None
            tests.append(ProposedTest(name, test.input, test.output, catches, path))
    return AuditSummary(audits.name, tuple(remarks), tuple(tests), json.dumps(stored.model_dump()))
