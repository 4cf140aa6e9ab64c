"""The journal beside a results file: each verdict as it is made, and what produced it.

Each start adds {"journal": FORMAT, "run": {...}}, and each verdict {"key": ..., "problem_id": ...,
"verdict": {...}}. The key is a digest of all that decides the verdict, so a line stays good until
something that it depends on changes.
"""

import contextlib
from collections.abc import Mapping
from typing import Any

from refute.core.verdict import Reason
from refute.storage.journal import Log, Place


class Journal:
    """Only the place of each verdict is kept in memory."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._places: dict[str, Place] = {}
        for record, place in log.records():
            with contextlib.suppress(KeyError, TypeError, ValueError):
                if Reason(record["verdict"]["reason"]).outcome == record["verdict"]["outcome"]:
                    self._places[record["key"]] = place

    def add(self, key: str, problem_id: str, verdict: Mapping[str, Any]) -> None:
        record = {"key": key, "problem_id": problem_id, "verdict": verdict}
        self._places[key] = self._log.append(record)

    def get(self, key: str) -> dict[str, Any] | None:
        return self._log.read(self._places[key])["verdict"] if key in self._places else None
