"""A release: the task file, which only ever grows, and the record of what was left out of it."""

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from refute.core import fields
from refute.core.errors import InputError
from refute.core.task import Task
from refute.core.verdict import cut
from refute.storage.atomic import replace_file
from refute.tasks import stored_tests as stored
from refute.tasks.loading import file_rows
from refute.tasks.rows import parse_tasks, task_row, to_json
from refute.tasks.sources.files.writer import write_rows
from refute.workflows.curate.candidates import Candidate
from refute.workflows.curate.card import card
from refute.workflows.curate.pipeline import Curation
from refute.workflows.curate.steps import Fate

PUBLISHED_COLUMNS = (
    *("problem_id", "statement", "input", "output", "note", "example_input", "example_output"),
    *("time_limit", "memory_limit", "wrong_code", "wrong_code_lang", "correct_cpp"),
    *("correct_python", "validator", "problem_rating", "author_rating", "tags", "fail_tc"),
)
_REASON_CHARACTERS = 600


def decisions_path(release: Path) -> Path:
    return release.with_name(f"{release.name}.decisions.jsonl")


def card_path(release: Path) -> Path:
    return release.with_name(f"{release.name}.card.md")


@dataclass(frozen=True)
class Release:
    """`rows` are as the file has them, which `tasks` need not be."""

    path: Path
    rows: list[Any]
    tasks: list[Task]

    @classmethod
    def at(cls, path: Path) -> "Release":
        """Raises InputError for a file that is no release, since adding to it would lose rows."""
        try:
            records = list(file_rows(path)) if path.exists() and path.stat().st_size else []
            tasks = parse_tasks(records, str(path)) if records else []
        except InputError as error:
            raise InputError(f"cannot add to the file at --output_path: {error}") from None
        return cls(path, [row for _, row in records], tasks)

    def extend(self, curation: Curation, today: date) -> None:
        """The tasks go last. A start that is cut short before them leaves the same work to do."""
        new = [_row(candidate, today) for candidate in curation.kept]
        rows = [*self.rows, *new]
        decisions = _earlier_decisions(decisions_path(self.path))
        released = {task.problem_id for task in self.tasks}
        for entry in _decisions(curation, today):
            if entry["problem_id"] not in released or entry["problem_id"] not in decisions:
                decisions[entry["problem_id"]] = entry
        with replace_file(decisions_path(self.path)) as file:
            file.writelines(f"{to_json(entry)}\n".encode() for entry in decisions.values())
        if new or not self.rows or not os.path.exists(card_path(self.path)):
            with replace_file(card_path(self.path)) as file:
                file.write(card(self.path.name, rows, curation, today).encode())
        if new or not self.rows:
            write_rows(rows, self.path)


def _row(candidate: Candidate, today: date) -> dict[str, Any]:
    row = dict.fromkeys(PUBLISHED_COLUMNS) | task_row(candidate.task)
    row.pop(stored.COLUMN, None)  # they hold the answer to the task
    if fields.is_null(row["example_input"]) and (examples := candidate.task.examples):
        row |= {"example_input": examples[0].input, "example_output": examples[0].output}
    if isinstance(row["tags"], list):
        row["tags"] = str(row["tags"])  # as the published data set has them
    passed = [step.value for step, each in candidate.rulings.items() if each.fate is Fate.PASSED]
    return row | {"released": today.isoformat(), "curation_steps": passed}


def _decisions(curation: Curation, today: date) -> Iterator[dict[str, Any]]:
    def entry(name: str, decision: str, step: str | None, reason: str) -> dict[str, Any]:
        return {
            "problem_id": name,
            "decision": decision,
            "step": step,
            "reason": cut(reason, _REASON_CHARACTERS),
            "model_labelled": False,
            "notes": {},
            "date": today.isoformat(),
        }

    yield from (entry(each.name, Fate.DROPPED, "read", each.reason) for each in curation.unread)
    yield from (entry(name, "kept", None, "it was released earlier") for name in curation.repeated)
    for candidate in curation.candidates:
        name, rulings, last = candidate.task.problem_id, candidate.rulings, candidate.stopped_at
        notes = {
            step: cut(ruling.reason, _REASON_CHARACTERS)
            for step, ruling in rulings.items()
            if ruling.reason and step is not last
        }
        if last is None:
            yield entry(name, "kept", None, "no step dropped it") | {"notes": notes}
        else:
            marks = {"model_labelled": rulings[last].model_labelled, "notes": notes}
            yield entry(name, rulings[last].fate, last, rulings[last].reason) | marks


def _earlier_decisions(path: Path) -> dict[str, Any]:
    found = {}
    with contextlib.suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
                entry = json.loads(line)
                found[entry["problem_id"]] = entry
    return found
