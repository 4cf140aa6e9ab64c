"""What an audit found. The terminal, the JSON and the page are all made from this."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Mark(StrEnum):
    """How a solution did on a test. `letter` stands for it in the matrix."""

    letter: str

    PASSES = "passes", "."
    WRONG_ANSWER = "wrong_answer", "W"
    CRASH = "crash", "C"
    TIME_LIMIT = "time_limit", "T"
    MEMORY_LIMIT = "memory_limit", "M"
    OUTPUT_LIMIT = "output_limit", "O"
    NOT_JUDGED = "not_judged", "?"

    def __new__(cls, value: str, letter: str = "?") -> "Mark":
        member = str.__new__(cls, value)
        member._value_ = value
        member.letter = letter
        return member

    @property
    def words(self) -> str:
        return self.value.replace("_", " ")

    @property
    def is_failure(self) -> bool:
        return self not in (Mark.PASSES, Mark.NOT_JUDGED)


class Severity(StrEnum):
    """Only an error gives the exit status 1. A note asks for no change."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Topic(StrEnum):
    """A kind of remark, with the heading under which it is shown. The gravest come first."""

    severity: Severity
    heading: str

    INVALID_TEST = "invalid_test", Severity.ERROR, "Invalid tests"
    DOUBTFUL_ANSWER = "doubtful_answer", Severity.ERROR, "Tests with a doubtful answer"
    ACCEPTED_FAILS = "accepted_fails", Severity.ERROR, "Accepted solutions that disagree"
    SURVIVOR = "survivor", Severity.ERROR, "Wrong solutions that no test catches"
    OTHER_VERDICT = "other_verdict", Severity.WARNING, "Verdicts that the package does not expect"
    THIN_MARGIN = "thin_margin", Severity.WARNING, "Thin margins on the time limit"
    LAX_CHECKER = "lax_checker", Severity.WARNING, "Broken answers that the checker mishandles"
    LAX_VALIDATOR = "lax_validator", Severity.WARNING, "Broken inputs that the validator accepts"
    OTHER_BOUND = "other_bound", Severity.WARNING, "Bounds where validator and statement differ"
    UNREACHED = "unreached", Severity.WARNING, "Bounds and relations that no test reaches"
    NOT_JUDGED = "not_judged", Severity.WARNING, "Not judged"
    NOT_TRIED = "not_tried", Severity.NOTE, "Not tried"
    IDLE_TEST = "idle_test", Severity.NOTE, "Tests that add nothing"

    def __new__(cls, value: str, severity: Severity = Severity.NOTE, heading: str = "") -> "Topic":
        member = str.__new__(cls, value)
        member._value_ = value
        member.severity, member.heading = severity, heading
        return member


@dataclass(frozen=True)
class Remark:
    """`subject` is a solution, a test or a bound. `test` names the stored or new test to see.

    `given` is an input that shows it, and `output` what the checker was given for that input.
    """

    topic: Topic
    subject: str
    text: str
    test: str | None = None
    given: bytes | None = None
    output: bytes | None = None


@dataclass(frozen=True)
class Cell:
    """One run. `seconds` is its CPU time and any sleep, and `info` says how it failed."""

    mark: Mark
    seconds: float | None = None
    info: str = ""


@dataclass(frozen=True)
class Column:
    """A solution. `expected` is its folder in the Kattis format, such as `wrong_answer`."""

    name: str
    expected: str
    language: str

    @property
    def is_accepted(self) -> bool:
        return self.expected == "accepted"


@dataclass(frozen=True)
class Row:
    """A test. `cells` are by solution, and there are none if it is `invalid` or has no answer.

    `flaw` is a doubt about its answer, and `group` is its test group, such as `secret/small`.
    Unless it `has_stored_answer`, its answer is the one that most accepted solutions give.
    """

    name: str
    cells: Mapping[str, Cell]
    group: str = ""
    invalid: str | None = None
    flaw: str | None = None
    has_stored_answer: bool = False
    is_sample: bool = False

    @property
    def caught(self) -> set[str]:
        return {name for name, cell in self.cells.items() if cell.mark.is_failure}

    @property
    def unjudged(self) -> set[str]:
        return {name for name, cell in self.cells.items() if cell.mark is Mark.NOT_JUDGED}


@dataclass(frozen=True)
class NewTest:
    """A test that a hunt found. `answer` is None if the interactor alone decides.

    `path` is its saved input. Slow solutions that were already caught have no cell in its `row`.
    """

    row: Row
    given: bytes
    answer: bytes | None
    path: Path | None = None


@dataclass(frozen=True)
class AuditReport:
    """One package. The accepted `solutions` come first, and `remarks` are in the order of topics.

    `time_limit` is in seconds. `covering` names stored tests that catch as much as all of them.
    """

    title: str
    time_limit: float | None
    solutions: tuple[Column, ...]
    tests: tuple[Row, ...]
    new_tests: tuple[NewTest, ...] = ()
    covering: tuple[str, ...] = ()
    remarks: tuple[Remark, ...] = ()

    @property
    def wrong(self) -> list[str]:
        return [each.name for each in self.solutions if not each.is_accepted]

    @property
    def survivors(self) -> list[str]:
        """The wrong solutions that no stored test catches."""
        return [name for name in self.wrong if not self.failed_tests(name)]

    @property
    def all_rows(self) -> tuple[Row, ...]:
        return (*self.tests, *(each.row for each in self.new_tests))

    def failed_tests(self, solution: str) -> list[Row]:
        return [row for row in self.tests if solution in row.caught]

    def unjudged_tests(self, solution: str) -> list[Row]:
        return [row for row in self.tests if solution in row.unjudged]

    def new_test_for(self, solution: str) -> NewTest | None:
        return next((each for each in self.new_tests if solution in each.row.caught), None)

    def slowest(self, solution: str) -> tuple[float, Row] | None:
        """The solution's worst time on a stored test, and that test."""
        cells = ((row.cells.get(solution), row) for row in self.tests)
        timed = [(cell.seconds, row) for cell, row in cells if cell and cell.seconds is not None]
        return max(timed, key=lambda each: each[0], default=None)

    def count(self, severity: Severity) -> int:
        return sum(each.topic.severity is severity for each in self.remarks)

    @property
    def is_clean(self) -> bool:
        return not self.count(Severity.ERROR)


@dataclass(frozen=True)
class PackageAudit:
    """Either a `report`, or the `cause` why the package could not be audited."""

    name: str
    report: AuditReport | None = None
    cause: str | None = None


@dataclass(frozen=True)
class ContestAudit:
    """One package or several. `is_whole` is False if Ctrl-C or the machine stopped the audit."""

    name: str
    packages: tuple[PackageAudit, ...]
    is_whole: bool = True
