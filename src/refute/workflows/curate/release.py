"""A release: the task file, which only ever grows, and the record of what was left out of it."""

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from refute.core import fields
from refute.core.errors import InputError
from refute.core.task import Task
from refute.core.validation import Record
from refute.core.verdict import cut
from refute.storage.atomic import replace_file
from refute.storage.entries import VersionedRecord, refuse_newer_file
from refute.tasks import stored_tests as stored
from refute.tasks.rows import parse_tasks, task_row, to_json
from refute.tasks.sources.files.listing import file_rows
from refute.tasks.sources.files.writer import write_rows
from refute.workflows.curate.candidates import Candidate
from refute.workflows.curate.card import card
from refute.workflows.curate.pipeline import Curation
from refute.workflows.curate.steps import Step, StepOutcome

PUBLISHED_COLUMNS = (
    *("problem_id", "statement", "input", "output", "note", "example_input", "example_output"),
    *("time_limit", "memory_limit", "wrong_code", "wrong_code_lang", "correct_cpp"),
    *("correct_python", "validator", "problem_rating", "author_rating", "tags", "fail_tc"),
)
# A reason may quote a compiler's errors or a whole input.
_MAX_REASON_CHARACTERS = 600


class CurationColumns(Record):
    """The columns that curation adds to a task's row."""

    released: date = Field(description="The day on which the row was added, in UTC.")
    curation_steps: list[Step] = Field(description="The steps that tested it.")


class Decision(VersionedRecord):
    """A line of the decisions file: why a candidate was kept or not."""

    problem_id: str
    decision: Literal["kept", StepOutcome.DROPPED, StepOutcome.UNDECIDED] = "kept"
    step: str | None = Field(default=None, description="The step that stopped it, or `read`.")
    reason: str
    model_labelled: bool = False
    notes: dict[str, str] = Field(default={}, description="What the other steps said.")
    date: date


def decisions_path(release: Path) -> Path:
    return release.with_name(f"{release.name}.decisions.jsonl")


def card_path(release: Path) -> Path:
    return release.with_name(f"{release.name}.card.md")


@dataclass(frozen=True)
class Release:
    """`rows` are the file's rows unchanged, and `tasks` are those rows parsed."""

    path: Path
    rows: list[Any]
    tasks: list[Task]

    @classmethod
    def at(cls, path: Path) -> "Release":
        """Raises InputError for a file that is no release, since adding to it would lose rows."""
        refuse_newer_file(decisions_path(path))
        try:
            records = list(file_rows(path)) if path.exists() and path.stat().st_size else []
            tasks = parse_tasks(records, str(path)) if records else []
        except InputError as error:
            raise InputError(f"cannot add to the file at --output_path: {error}") from None
        return cls(path, [row for _, row in records], tasks)

    def extend(self, curation: Curation, today: date) -> None:
        """Add the kept candidates. The task file goes last, so an interrupted write is redone."""
        new = [_row(candidate, today) for candidate in curation.kept]
        rows = [*self.rows, *new]
        decisions = _earlier_decisions(decisions_path(self.path))
        released = {task.problem_id for task in self.tasks}
        for entry in _decisions(curation, today):
            if entry.problem_id not in released or entry.problem_id not in decisions:
                decisions[entry.problem_id] = entry.model_dump(exclude={"refute_format"})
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
    passed = [step for step, r in candidate.rulings.items() if r.outcome is StepOutcome.PASSED]
    return row | CurationColumns(released=today, curation_steps=passed).model_dump(mode="json")


def _decisions(curation: Curation, today: date) -> Iterator[Decision]:
    def entry(name: str, reason: str, **others: Any) -> Decision:
        reason = cut(reason, _MAX_REASON_CHARACTERS)
        return Decision(problem_id=name, reason=reason, date=today, **others)

    for each in curation.unread:
        yield entry(each.name, each.reason, decision=StepOutcome.DROPPED, step="read")
    yield from (entry(name, "it was released earlier") for name in curation.repeated)
    for candidate in curation.candidates:
        name, last = candidate.task.problem_id, candidate.stopped_at
        notes = {
            step: cut(ruling.reason, _MAX_REASON_CHARACTERS)
            for step, ruling in candidate.rulings.items()
            if ruling.reason and step is not last
        }
        if last is None:
            yield entry(name, "no step dropped it", notes=notes)
        else:
            ruling = candidate.rulings[last]
            marks = {"model_labelled": ruling.model_labelled, "notes": notes}
            yield entry(name, ruling.reason, decision=ruling.outcome, step=last, **marks)


def _earlier_decisions(path: Path) -> dict[str, Any]:
    found = {}
    with contextlib.suppress(FileNotFoundError), path.open("rb") as lines:
        for line in lines:
            with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
                entry = json.loads(line)
                found[entry["problem_id"]] = entry
    return found
