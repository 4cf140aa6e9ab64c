"""An audit as JSON. These models also give its schema."""

from pydantic import Field

from refute.core.validation import Record
from refute.storage.entries import VersionedRecord
from refute.workflows.audit.results import (
    AuditReport,
    ContestAudit,
    Mark,
    NewTest,
    Remark,
    Row,
    Severity,
    Topic,
)

# Timings vary by more than a millisecond.
_DIGITS = 3


class StoredCell(Record):
    result: Mark
    seconds: float | None = Field(default=None, description="CPU time, and any sleep.")
    info: str = ""


class StoredRow(Record):
    name: str
    group: str = ""
    sample: bool = False
    invalid: str | None = Field(default=None, description="Why the input is not allowed.")
    flaw: str | None = Field(default=None, description="A doubt about the stored answer.")
    cells: dict[str, StoredCell] = Field(description="By solution, for those that were run.")


class StoredNewTest(StoredRow):
    input: str
    output: str | None = Field(default=None, description="Null if the interactor alone decides.")
    path: str | None = Field(default=None, description="Where the input was saved.")


class StoredSolution(Record):
    name: str
    expected: str = Field(description="Its folder in the Kattis format.")
    language: str
    worst_seconds: float | None = Field(default=None, description="On any stored test.")


class StoredRemark(Record):
    topic: Topic
    severity: Severity = Field(description="An error gives the exit status 1.")
    subject: str
    text: str
    test: str | None = Field(default=None, description="The stored or new test that shows it.")
    input: str | None = Field(default=None, description="Another input that shows it.")
    output: str | None = Field(default=None, description="What the checker was given for that.")


class StoredReport(Record):
    title: str
    time_limit: float | None = Field(default=None, description="In seconds.")
    solutions: list[StoredSolution]
    tests: list[StoredRow]
    new_tests: list[StoredNewTest]
    covering_tests: list[str] = Field(description="Stored tests that catch as much as all.")
    remarks: list[StoredRemark]


class StoredPackage(Record):
    name: str
    report: StoredReport | None = None
    cause: str | None = Field(default=None, description="Why there is no report.")


class StoredAudit(VersionedRecord):
    """The audit of one package or of a contest."""

    name: str
    complete: bool = Field(description="False if Ctrl-C or the machine stopped the audit.")
    packages: list[StoredPackage]


def as_stored(audit: ContestAudit) -> StoredAudit:
    packages = [
        StoredPackage(
            name=each.name, report=_report(each.report) if each.report else None, cause=each.cause
        )
        for each in audit.packages
    ]
    return StoredAudit(name=audit.name, complete=audit.is_whole, packages=packages)


def _report(report: AuditReport) -> StoredReport:
    solutions = []
    for each in report.solutions:
        slowest = report.slowest(each.name)
        seconds = round(slowest[0], _DIGITS) if slowest else None
        solutions.append(StoredSolution(**vars(each), worst_seconds=seconds))
    return StoredReport(
        title=report.title,
        time_limit=report.time_limit,
        solutions=solutions,
        tests=list(map(_row, report.tests)),
        new_tests=list(map(_new_test, report.new_tests)),
        covering_tests=list(report.covering),
        remarks=list(map(_remark, report.remarks)),
    )


def _remark(remark: Remark) -> StoredRemark:
    return StoredRemark(
        topic=remark.topic,
        severity=remark.topic.severity,
        subject=remark.subject,
        text=remark.text,
        test=remark.test,
        input=_text(remark.given),
        output=_text(remark.output),
    )


def _text(content: bytes | None) -> str | None:
    return None if content is None else content.decode(errors="replace")


def _row(row: Row) -> StoredRow:
    cells = {
        name: StoredCell(
            result=c.mark, seconds=c.seconds and round(c.seconds, _DIGITS), info=c.info
        )
        for name, c in row.cells.items()
    }
    doubts = {"invalid": row.invalid, "flaw": row.flaw}
    return StoredRow(name=row.name, group=row.group, sample=row.is_sample, cells=cells, **doubts)


def _new_test(test: NewTest) -> StoredNewTest:
    return StoredNewTest(
        **dict(_row(test.row)),
        input=test.given.decode(errors="replace"),
        output=_text(test.answer),
        path=str(test.path) if test.path else None,
    )
