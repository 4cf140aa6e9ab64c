"""What the journal beside a results file says of the run. Any of it may be absent."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from refute.core.errors import InputError
from refute.storage.journal import journal_path, read_log

HUNT = "hunt (baseline that sees the reference)"


@dataclass(frozen=True)
class Origin:
    version: str = ""
    started: str = ""
    model: str = ""
    method: str = ""
    task_source: str = ""
    task_revision: str = ""
    task_digest: str = ""
    task_count: int | None = None
    tasks_available: int | None = None
    predictions: str = ""
    generated: Mapping[str, Any] = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)


def read_origin(results: Path) -> tuple[Origin, list[str]]:
    """The last start's header counts. Also returns notes."""
    path = journal_path(results)
    try:
        headers = [r for r in read_log(path) if "journal" in r] if os.path.isfile(path) else []
    except InputError:
        return Origin(), ["A newer release wrote its journal, so the model and limits are unknown."]
    if not headers:
        return Origin(), ["It has no journal, so the model, task set and limits are unknown."]
    run = _part(headers[-1], "run")
    tasks, predictions = _part(run, "tasks"), _part(run, "predictions")
    generated, methods = _part(predictions, "generated"), predictions.get("methods")
    model, method = _text(generated, "model"), _text(generated, "asked_by")
    if not method and isinstance(methods, list):
        method = ", ".join(map(str, methods))
    if "hunt" in run or method == "hunt":
        model, method = HUNT, "hunt"
    return Origin(
        version=_text(run, "version"),
        started=_text(run, "started"),
        model=model,
        method=method,
        task_source=_text(tasks, "source"),
        task_revision=_text(tasks, "revision"),
        task_digest=_text(tasks, "digest"),
        task_count=_count(tasks, "count"),
        tasks_available=_count(tasks, "available"),
        predictions=_text(predictions, "path"),
        generated=generated,
        settings=_part(run, "settings"),
    ), []


def places(recorded: str, results: Path) -> list[Path]:
    """Where a file that the journal names is now: where it was, or moved with the results."""
    if not Path(recorded).name:
        return []
    candidates = dict.fromkeys([Path(recorded), results.parent / Path(recorded).name])
    return [path for path in candidates if os.path.isfile(path) or os.path.isdir(path)]


def _part(record: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    return value if isinstance(value := record.get(name), dict) else {}


def _text(record: Mapping[str, Any], name: str) -> str:
    value = record.get(name)
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _count(record: Mapping[str, Any], name: str) -> int | None:
    return value if isinstance(value := record.get(name), int) else None
