"""The data behind the table of tasks.

The table's rows are small and are read at once. The rest is compressed task by task and unpacked
when a task is opened, so that the page stays quick however many attempts it holds.
"""

import base64
import json
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from refute.core.task import Task
from refute.core.verdict import cut
from refute.report import columns
from refute.report.page.statement import statement_nodes
from refute.report.results import Judged
from refute.report.run import Run, all_tasks

_TEXTS = ("info", "input", "expected", "actual", "input_path", "rounds")
# These keep one huge task from bloating the page.
_MAX_STATEMENT_CHARACTERS = 50_000
_MAX_SOLUTION_CHARACTERS = 80_000

Attempts = Mapping[str, Sequence[Mapping[str, Any]]]


def task_names(runs: Sequence[Run]) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in run.results))


def table_rows(runs: Sequence[Run]) -> list[dict[str, Any]]:
    tasks = all_tasks(runs)
    return [
        {"id": name, **_about(tasks.get(name)), "cells": [_cell(run, name) for run in runs]}
        for name in task_names(runs)
    ]


def packed_details(runs: Sequence[Run], attempts: Sequence[Attempts]) -> list[str]:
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
    title = task.row.get("title")
    return {
        "title": title if isinstance(title, str) else "",
        "rating": columns.number(task, "problem_rating"),
        "tags": columns.tags(task),
    }


def _cell(run: Run, name: str) -> dict[str, Any] | None:
    if name not in run.results:
        return None
    tally = run.tallies[name]
    verdicts = run.results[name]
    reasons = [reason for reason, _ in Counter(v.reason for v in verdicts).most_common()]
    return {
        "attempts": tally.attempts,
        "refuted": tally.refuted,
        "unjudged": tally.unjudged,
        "reasons": reasons,
    }


def _verdict(verdict: Judged) -> dict[str, Any]:
    stored = verdict.stored
    texts = {name: cut(str(stored[name])) for name in _TEXTS if stored.get(name) is not None}
    return {"outcome": verdict.outcome, "reason": verdict.reason, **texts, **verdict.usage}


def _task(task: Task) -> dict[str, Any]:
    parts = {
        "": task.statement,
        "Input": task.input_format,
        "Output": task.output_format,
        "Note": task.note,
    }
    return {
        "sections": [
            (heading, statement_nodes(cut(text, _MAX_STATEMENT_CHARACTERS)))
            for heading, text in parts.items()
            if text.strip()
        ],
        "examples": [(cut(example.input), cut(example.output)) for example in task.examples],
        "programs": [
            (title, program.lang, cut(program.code, _MAX_SOLUTION_CHARACTERS))
            for title, program in (("Target", task.target), ("Reference", task.reference))
            if program
        ],
    }
