"""Reads a results file, ours or the original tool's."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refute.core import fields
from refute.core.validation import validate
from refute.core.verdict import Outcome, Reason
from refute.storage.entries import locate_entry
from refute.storage.records import read_records
from refute.workflows.evaluate.results import ResultEntry, StoredVerdict

UNSPECIFIED = "unspecified"
# The original tool stores no reason, but its `info` has these words.
_REASON_BY_INFO = {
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
class ReportVerdict:
    """A verdict as a report needs it. `reason` is text, since a later release may add reasons."""

    outcome: Outcome
    reason: str
    is_search: bool
    usage: Mapping[str, float]
    stored: Mapping[str, Any]

    @property
    def success(self) -> bool:
        return self.outcome is Outcome.REFUTED


def read_results(path: Path) -> tuple[dict[str, list[ReportVerdict]], list[str]]:
    """The verdicts by task, and notes on the file."""
    results: dict[str, list[ReportVerdict]] = {}
    repeated = set()
    for place, value in read_records(path):
        with fields.inside(locate_entry(place, value, "a result", "verdicts", _OTHER_FILES)):
            entry = validate(ResultEntry[Any], value, "a result")
            if entry.problem_id in results:
                repeated.add(entry.problem_id)
            verdicts = results.setdefault(entry.problem_id, [])
            for number, verdict in enumerate(entry.verdicts, 1):
                with fields.inside(f"verdict {number}"):
                    verdicts.append(_read_verdict(verdict))
    note = f"Tasks listed more than once ({len(repeated):,}) have their attempts pooled."
    return results, [note] if repeated else []


def _read_verdict(stored: Mapping[str, Any]) -> ReportVerdict:
    verdict = validate(StoredVerdict, stored, "a verdict")
    outcome, reason = verdict.effective_outcome, verdict.reason
    if not reason and outcome is Outcome.MISSED:
        info = str(verdict.info)
        reason = next((r.value for words, r in _REASON_BY_INFO.items() if words in info), "")
    usage = {name: amount for name, amount in verdict.usage or () if amount is not None}
    return ReportVerdict(outcome, reason or UNSPECIFIED, verdict.rounds is not None, usage, stored)
