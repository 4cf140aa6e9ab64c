"""The predictions file: for each task, a method and its attempts."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BeforeValidator, Field

from refute.core import fields
from refute.core.attempt import Attempt, Method
from refute.core.errors import InputError
from refute.core.validation import validate
from refute.storage.entries import TaskEntry, locate_entry
from refute.storage.records import read_records

A = TypeVar("A")

_OTHER_FILES = {
    key: f'a {kind} file, not predictions: it has no "attempts"'
    for key, kind in (("verdicts", "results"), ("wrong_code", "task"), ("validator", "task"))
}


class PredictionEntry(TaskEntry, Generic[A]):
    """The attempts on one task."""

    # No default: it would judge a random generator as one fixed input, and lower the score unseen.
    method: Annotated[Method, BeforeValidator(Method.parse)]
    attempts: list[A]
    generated: Any = Field(default=None, description="The model and settings that made them.")


@dataclass(frozen=True)
class Prediction:
    """`usages` has an entry for each attempt. It and `generated` come from `refute generate`."""

    problem_id: str
    method: Method
    attempts: tuple[Attempt, ...]
    usages: tuple[Any, ...]
    generated: Any = None


def read_predictions(path: Path) -> list[Prediction]:
    """Read and check the whole file. An error names the file, entry, attempt and field."""
    return [parse_prediction(place, value) for place, value in read_records(path)]


def parse_prediction(place: str, value: Any) -> Prediction:
    """Check one entry. `place` begins the message of an error."""
    with fields.inside(locate_entry(place, value, "a prediction", "attempts", _OTHER_FILES)):
        if fields.is_null(value.get("method")):
            raise InputError(f'"method" is missing; it must be one of {", ".join(Method)}')
        entry = validate(PredictionEntry[Any], value, "a prediction")
        attempts = []
        for number, attempt in enumerate(entry.attempts, 1):
            with fields.inside(f"attempt {number}"):
                attempts.append(Attempt.from_json(attempt, entry.method))
    usages = tuple(attempt.get("usage") for attempt in entry.attempts)
    return Prediction(entry.problem_id, entry.method, tuple(attempts), usages, entry.generated)
