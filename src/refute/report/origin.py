"""Where a results file came from, as the journal beside it says."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from refute.core.errors import InputError
from refute.models.methods.registry import METHODS
from refute.storage.journal import Header, read_journal
from refute.storage.text import encodable

T = TypeVar("T")

HUNT = "hunt (baseline that sees the reference)"
_HUNT_TOOLS = ("reference", "hunt")


@dataclass(frozen=True)
class Origin:
    """Parts of the `run` in a journal's header. One that is absent or malformed is left empty.

    `tools` names all that the model had beyond the task, and is None if that is unknown.
    """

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
    generated: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    tools: tuple[str, ...] | None = None


def read_origin(results: Path) -> tuple[Origin, list[str]]:
    """The origin by the header of the last start, and notes for the report."""
    try:
        runs = [header.run for header in read_journal(results, Header)]
    except InputError:
        return Origin(), ["A newer release wrote its journal, so the model and limits are unknown."]
    if not runs:
        return Origin(), ["It has no journal, so the model, task set and limits are unknown."]
    run = runs[-1]
    tasks, predictions = _get(run, "tasks", dict) or {}, _get(run, "predictions", dict) or {}
    generated = _get(predictions, "generated", dict) or {}
    methods = ", ".join(map(str, _get(predictions, "methods", list) or ()))
    model, method = _text(generated, "model"), _text(generated, "asked_by") or methods
    tools = _tools(generated, method)
    if "hunt" in run or method == "hunt":
        model, method, tools = HUNT, "hunt", _HUNT_TOOLS
    return Origin(
        version=_text(run, "version"),
        started=_text(run, "started"),
        model=model,
        method=method,
        task_source=_text(tasks, "source"),
        task_revision=_text(tasks, "revision"),
        task_digest=_text(tasks, "digest"),
        task_count=_get(tasks, "count", int),
        tasks_available=_get(tasks, "available", int),
        predictions=_text(predictions, "path"),
        generated=generated,
        settings=_get(run, "settings", dict) or {},
        tools=tools,
    ), []


def _tools(generated: dict[str, Any], method: str) -> tuple[str, ...] | None:
    """Where the predictions list none, the method's name says what they were."""
    if (listed := _get(generated, "tools", list)) is not None:
        return tuple(encodable(str(each)) for each in listed)
    known = METHODS.get(method)
    return known.aids if known and not known.options else None


def places(recorded: str, results: Path) -> list[Path]:
    """Where a file that the journal names is now: where it was, or moved with the results."""
    if not Path(recorded).name:
        return []
    candidates = dict.fromkeys([Path(recorded), results.parent / Path(recorded).name])
    return [path for path in candidates if os.path.isfile(path) or os.path.isdir(path)]


def _get(record: dict[str, Any], name: str, kind: type[T]) -> T | None:
    return value if isinstance(value := record.get(name), kind) else None


def _text(record: dict[str, Any], name: str) -> str:
    return (_get(record, name, str) or "").encode(errors="replace").decode()
