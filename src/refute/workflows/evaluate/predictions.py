"""The predictions file: for each task, a method and its attempts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refute.core import fields
from refute.core.attempt import Attempt, Method
from refute.core.errors import InputError
from refute.storage.records import read_records


@dataclass(frozen=True)
class Prediction:
    """`usages` has an entry for each attempt. It and `generated` come from `refute generate`."""

    problem_id: str
    method: Method
    attempts: tuple[Attempt, ...]
    usages: tuple[Any, ...]
    generated: Any = None


def read_predictions(path: Path) -> list[Prediction]:
    """Read and check the whole file. A fault names the file, entry, attempt and field."""
    return parse_predictions(read_records(path))


def parse_predictions(entries: Iterable[tuple[str, object]]) -> list[Prediction]:
    """Check (place, entry) pairs. Each place begins the message of a fault in its entry."""
    predictions = []
    for place, value in entries:
        with fields.inside(place):
            entry = fields.record(value, "a prediction")
            _refuse_other_files(entry)
            problem_id = fields.problem_id(entry)
        with fields.inside(f"{place} ({problem_id[:80]})"):
            predictions.append(_prediction(problem_id, entry))
    return predictions


def _refuse_other_files(entry: Mapping[str, Any]) -> None:
    if "attempts" in entry:
        return
    for kind, marks in (("results", {"verdicts"}), ("task", {"wrong_code", "validator"})):
        if not marks.isdisjoint(entry):
            raise InputError(f'this is a {kind} file, not predictions: it has no "attempts"')


def _prediction(problem_id: str, entry: Mapping[str, Any]) -> Prediction:
    # A guess would judge a random generator as one fixed input, and lower the score unseen.
    if fields.is_null(entry.get("method")):
        raise InputError(f'"method" is missing; it must be one of {", ".join(Method)}')
    method = Method.parse(entry["method"])
    if "attempts" not in entry:
        raise InputError('"attempts" is missing')
    if not isinstance(entry["attempts"], list | tuple):
        raise fields.wrong_kind('"attempts"', "a list", entry["attempts"])
    attempts = []
    for number, attempt in enumerate(entry["attempts"], 1):
        with fields.inside(f"attempt {number}"):
            attempts.append(Attempt.from_json(attempt, method))
    usages = tuple(attempt.get("usage") for attempt in entry["attempts"])
    return Prediction(problem_id, method, tuple(attempts), usages, entry.get("generated"))
