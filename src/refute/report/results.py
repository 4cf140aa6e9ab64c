"""Reads a results file, ours or the original tool's."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refute.core import fields
from refute.core.errors import InputError
from refute.core.verdict import Outcome, Reason
from refute.storage.records import read_records

UNSPECIFIED = "unspecified"
# Far beyond any real count or price, and sums of such numbers stay finite.
_MAX_AMOUNT = 1e15
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}
_OWNERS = {reason.value: reason.outcome for reason in Reason}
_ORIGINAL_INFO = {
    "Validation failed": Reason.INVALID_INPUT,
    "Buggy and correct codes agree": Reason.AGREE,
    "Search time limit exceeded": Reason.SEARCH_EXHAUSTED,
}
_OTHER_FILES = {
    "attempts": "a predictions file, not results; judge it first with `refute eval --pred_path`",
    "wrong_code": "a task file, not results; pass it as --tasks",
    "journal": "a journal, not results; name the results file beside it",
    "runs": "a report, not results",
}


@dataclass(frozen=True, slots=True)
class Judged:
    """A verdict as it was stored. `reason` is text, since a later release may add reasons."""

    outcome: Outcome
    reason: str
    is_search: bool
    usage: Mapping[str, float]
    stored: Mapping[str, Any]

    @property
    def success(self) -> bool:
        return self.outcome is Outcome.REFUTED


def read_results(path: Path) -> tuple[dict[str, list[Judged]], list[str]]:
    """The verdicts by task, and notes on the file."""
    results: dict[str, list[Judged]] = {}
    repeated = set()
    for place, value in read_records(path):
        with fields.inside(place):
            entry = fields.record(value, "a result")
            _require_verdicts(entry)
            name = fields.problem_id(entry)
        if name in results:
            repeated.add(name)
        verdicts = results.setdefault(name, [])
        for number, verdict in enumerate(entry["verdicts"], 1):
            try:
                verdicts.append(_judged(fields.record(verdict, "a verdict")))
            except InputError as error:
                raise InputError(f"{place} ({name[:80]}): verdict {number}: {error}") from None
    note = f"Tasks listed more than once ({len(repeated):,}) have their attempts pooled."
    return results, [note] if repeated else []


def _require_verdicts(entry: Mapping[str, Any]) -> None:
    if "verdicts" not in entry:
        kind = next((kind for mark, kind in _OTHER_FILES.items() if mark in entry), None)
        raise InputError(f"this is {kind}" if kind else '"verdicts" is missing')
    if not isinstance(entry["verdicts"], list):
        raise fields.wrong_kind('"verdicts"', "a list", entry["verdicts"])


def _judged(stored: Mapping[str, Any]) -> Judged:
    if "success" not in stored:
        raise InputError('"success" is missing')
    success = stored["success"]
    if success not in (True, False):
        raise fields.wrong_kind('"success"', "true or false", success)
    reason, named = fields.text(stored, "reason"), fields.text(stored, "outcome")
    if named and named not in _OUTCOMES:
        raise InputError(f'"outcome" must be one of {", ".join(Outcome)}, not {named[:40]!r}')
    plain = Outcome.REFUTED if success else Outcome.MISSED
    outcome = _OUTCOMES.get(named) or _OWNERS.get(reason, plain)
    if (outcome is Outcome.REFUTED) != success:
        raise InputError(f'"success" is {str(success).lower()}, but the outcome is {outcome}')
    if _OWNERS.get(reason, outcome) is not outcome:
        raise InputError(f"the reason {reason} does not belong to the outcome {outcome}")
    if not reason and outcome is Outcome.MISSED:
        info = str(stored.get("info"))
        reason = next((r.value for words, r in _ORIGINAL_INFO.items() if words in info), "")
    is_search = not fields.is_null(stored.get("rounds"))
    return Judged(outcome, reason or UNSPECIFIED, is_search, _usage(stored.get("usage")), stored)


def _usage(value: object) -> dict[str, float]:
    if fields.is_null(value):
        return {}
    usage, amounts = fields.record(value, '"usage"'), {}
    for name in ("input_tokens", "output_tokens", "cost"):
        amount = usage.get(name)
        if isinstance(amount, int | float) and 0 <= amount < _MAX_AMOUNT:
            amounts[name] = amount
        elif not fields.is_null(amount):
            raise InputError(f'"usage": "{name}" must be a number, 0 or more, not {amount!r:.40}')
    return amounts
