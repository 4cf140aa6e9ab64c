"""The data behind the table of tasks.

The table's rows are small and are read at once. The rest is compressed task by task and unpacked
when a task is opened, so that the page stays quick however many attempts it holds.
"""

import base64
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from refute.core import fields
from refute.core.errors import RefuteError
from refute.core.task import Task
from refute.core.verdict import cut
from refute.report import columns
from refute.report.origin import places
from refute.report.page.statement import statement_nodes
from refute.report.results import ReportVerdict
from refute.report.run import Run, all_tasks
from refute.storage.records import read_records
from refute.workflows.generate.journal_records import Slot, read_conversations

_TEXTS = ("info", "input", "expected", "actual", "dialogue", "input_path", "rounds")
# These keep one huge task from bloating the page.
_MAX_STATEMENT_CHARACTERS = 50_000
_MAX_SOLUTION_CHARACTERS = 80_000
# A model may think for 50,000 tokens on each of thousands of attempts. The journal has it all.
_MAX_PROGRAM_CHARACTERS = 20_000
_MAX_MESSAGE_CHARACTERS = 20_000
_MAX_THOUGHT_CHARACTERS = 4000

Attempts = Mapping[str, Sequence[Mapping[str, Any]]]


def task_names(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in run.results))


def table_rows(runs: Sequence[Run]) -> list[dict[str, Any]]:
    tasks = all_tasks(runs)
    return [
        {"id": name, **_about(tasks.get(name)), "cells": [_cell(run, name) for run in runs]}
        for name in task_names(runs)
    ]


def packed_details(runs: Sequence[Run], attempts: Sequence[Attempts | None]) -> list[str]:
    """For each row of the table, its task and attempts as compressed JSON in base64."""
    tasks = all_tasks(runs)

    def detail(name: str) -> bytes:
        tried = [
            [
                _verdict(verdict) | dict(made[name][i] if made else {})
                for i, verdict in enumerate(run.results.get(name, ()))
            ]
            for run, made in zip(runs, attempts, strict=True)
        ]
        task = _task(tasks[name]) if name in tasks else None
        return json.dumps({"task": task, "runs": tried}, separators=(",", ":")).encode()

    # zlib releases the GIL, so one task is compressed while the next is built.
    with ThreadPoolExecutor(1) as packer:
        return list(packer.map(_packed, map(detail, task_names(runs))))


def _packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 1)).decode()


def _about(task: Task | None) -> dict[str, Any]:
    if task is None:
        return {"title": "", "rating": None, "tags": []}
    title = given if isinstance(given := task.row.get("title"), str) else ""
    rating = columns.number(task, "problem_rating")
    return {"title": title, "rating": rating, "tags": columns.tags(task)}


def _cell(run: Run, name: str) -> dict[str, Any] | None:
    if name not in run.results:
        return None
    _, attempts, refuted, unjudged = run.tallies[name]
    reasons = [reason for reason, _ in Counter(v.reason for v in run.results[name]).most_common()]
    return {"attempts": attempts, "refuted": refuted, "unjudged": unjudged, "reasons": reasons}


def _verdict(verdict: ReportVerdict) -> dict[str, Any]:
    stored = verdict.stored
    texts = {name: cut(str(stored[name])) for name in _TEXTS if stored.get(name) is not None}
    shown = {"outcome": verdict.outcome, "reason": verdict.reason, **texts, **verdict.usage}
    if isinstance(assumptions := stored.get("assumptions"), list):
        shown["assumptions"] = [cut(str(each)) for each in assumptions]
    return shown


def _task(task: Task) -> dict[str, Any]:
    texts = (task.statement, task.input_format, task.output_format, task.note)
    return {
        "sections": [
            (heading, statement_nodes(cut(text, _MAX_STATEMENT_CHARACTERS)))
            for heading, text in zip(("", "Input", "Output", "Note"), texts, strict=True)
            if text.strip()
        ],
        "examples": [(cut(example.input), cut(example.output)) for example in task.examples],
        "programs": [
            (title, program.lang, cut(program.code, _MAX_SOLUTION_CHARACTERS))
            for title, program in (("Target", task.target), ("Reference", task.reference))
            if program
        ],
    }


def read_attempts(run: Run) -> Attempts | None:
    """The programs and conversations by task, in the verdicts' order. None if no file fits."""
    for path in places(run.origin.predictions, run.path):
        with suppress(RefuteError):
            stored = _stored(path, run)
            if all(len(stored[name]) >= len(each) for name, each in run.results.items()):
                turns = _conversations(path, run)
                return {n: [_shown(n, each, turns) for each in stored[n]] for n in run.results}
    return None


def _stored(path: Path, run: Run) -> dict[str, list[Any]]:
    """The file's attempts by task, without those of another run that has since replaced it."""
    attempts: dict[str, list[Any]] = defaultdict(list)
    for _, value in read_records(path):
        entry = fields.record(value, "a prediction")
        if not run.origin.generated or entry.get("generated") == run.origin.generated:
            listed = fields.items(entry, "attempts")
            attempts[fields.problem_id(entry)] += [fields.record(a, "an attempt") for a in listed]
    return attempts


def _conversations(predictions: Path, run: Run) -> dict[Slot, list[dict[str, str]]]:
    if isinstance(settings := run.origin.generated.get("settings"), str):
        with suppress(RefuteError):
            return read_conversations(predictions, settings)
    return {}


def _shown(name: str, attempt: Any, turns: dict[Slot, list[dict[str, str]]]) -> dict[str, Any]:
    number = attempt.get("attempt")
    messages = turns.get((name, number), []) if isinstance(number, int) else []
    given, hunt = attempt.get("input"), attempt.get("hunt")
    counts = all(fields.is_null(attempt.get(key)) for key in ("generate_inp", "error"))
    return {
        **({"given": cut(given)} if counts and isinstance(given, str) else {}),
        **({"rounds": str(hunt.get("rounds"))} if isinstance(hunt, dict) else {}),
        "programs": [
            (title, str(part.get("lang")), cut(str(part.get("code")), _MAX_PROGRAM_CHARACTERS))
            for key, title in (("generate_inp", "Generator"), ("solve_brute", "Brute force"))
            if isinstance(part := attempt.get(key), dict)
        ],
        "messages": [
            (
                message["role"],
                cut(message["content"], _MAX_MESSAGE_CHARACTERS),
                cut(message.get("thoughts", ""), _MAX_THOUGHT_CHARACTERS),
            )
            for message in messages
        ],
    }
