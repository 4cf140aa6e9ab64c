"""What a package says of a solution's verdicts, in the words of the Kattis format."""

from dataclasses import dataclass
from typing import Self

VERDICTS = ("AC", "WA", "TLE", "RTE")
_ANY = " ".join(VERDICTS)


@dataclass(frozen=True)
class Expectation:
    """Every one of the `tests` gets a `permitted` verdict, and some one a `required` verdict.

    With no `tests` it is about all of them. `place` is the package's name for those tests.
    """

    permitted: frozenset[str]
    required: frozenset[str]
    tests: frozenset[str] | None = None
    place: str = ""

    @classmethod
    def of(cls, permitted: str = _ANY, required: str = _ANY) -> Self:
        return cls(frozenset(permitted.split()), frozenset(required.split()))


# The rules of the folders from the format 2023-07 on. Any other folder has none.
FOLDER_RULES = {
    "accepted": Expectation.of("AC"),
    "wrong_answer": Expectation.of("AC WA", "WA"),
    "time_limit_exceeded": Expectation.of("AC TLE", "TLE"),
    "run_time_error": Expectation.of("AC RTE", "RTE"),
    "brute_force": Expectation.of("AC TLE RTE", "TLE RTE"),
    "rejected": Expectation.of(required="WA TLE RTE"),
}
