"""What can be said of the starter set without building or judging anything."""

import ast
import io
import json
import re
import shutil
import sys
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from types import CodeType
from unittest.mock import patch

import pytest

from refute.core.attempt import Attempt, Method
from refute.core.task import Task
from refute.core.verdict import Outcome, Reason
from refute.tasks.sources import starter
from refute.tasks.sources.starter import FOLDER, demo_predictions, starter_rows

ROWS = {row["problem_id"]: row for row in starter_rows()}
DEMO = tomllib.loads((FOLDER / "demo.toml").read_text())
COUNTEREXAMPLES = tomllib.loads(
    Path(__file__).with_name("starter_counterexamples.toml").read_text()
)
BUGS = {"wrong_greedy", "overflow", "leftover_state", "bound", "precision", "missed_case"}

each_task = pytest.mark.parametrize("problem_id", ROWS)


@cache
def validator(problem_id: str) -> CodeType:
    return compile(ROWS[problem_id]["validator"], f"{problem_id}/validator.py", "exec")


def rejection(problem_id: str, text: str) -> str | None:
    """The validator's message, or None for a valid input. Runs in this process, for speed."""
    with patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode()))):
        try:
            exec(validator(problem_id), {"__name__": "__main__"})
        except SystemExit as stop:
            return str(stop.code)
    return None


LINE_CHANGES: list[Callable[[str], str]] = [
    lambda line: f"{line} 1",
    lambda line: line.rpartition(" ")[0],
    lambda line: f"{line} ",
    lambda line: f" {line}",
    lambda line: f"{line}\r",
    lambda line: f"{line}\n",
    lambda line: f"{line}?",
    lambda line: f"{line}\N{ARABIC-INDIC DIGIT ONE}",
    lambda line: f"0{line}",
    lambda line: f"+{line}",
    lambda line: line.replace(" ", "  ", 1),
    lambda line: line.replace(" ", "\t", 1),
]
NEVER_VALID_NUMBERS = ["-0", "1.0", str(10**18 + 1), str(-(10**18)), "9" * 5000]


def near_misses(text: str) -> Iterator[str]:
    yield from ("", text[:-1], f"\n{text}", f"{text}1", f"{text}junk\n")
    lines = text.splitlines(keepends=True)
    for index, line in enumerate(lines):
        before, after = "".join(lines[:index]), "".join(lines[index + 1 :])
        yield before
        for change in LINE_CHANGES:
            yield f"{before}{change(line[:-1])}\n{after}"
    for number in re.finditer(r"-?\d+", text):
        for other in NEVER_VALID_NUMBERS:
            yield text[: number.start()] + other + text[number.end() :]


def test_rows_are_sorted_plain_data():
    rows = starter_rows()
    assert len(rows) >= 20
    assert [row["problem_id"] for row in rows] == sorted(ROWS)
    assert json.loads(json.dumps(rows)) == rows


@each_task
def test_row_is_a_whole_task(problem_id):
    row = ROWS[problem_id]
    task = Task.from_row(row)
    assert re.fullmatch("[a-z]+(-[a-z]+)*", problem_id)
    assert task.target and task.reference and task.validators
    assert task.target.code != task.reference.code
    assert task.target.lang.startswith("C++") == ("#include" in task.target.code)
    assert row["title"] and task.statement and task.input_format and task.output_format
    assert task.time_limit_ms and task.memory_limit_mb
    assert task.examples[0].input == row["example_input"]
    assert task.examples[0].output == row["example_output"]
    assert all(example.output for example in task.examples)
    assert "model-written" in row["source"]
    for section in (task.statement, task.input_format, task.output_format, task.note):
        assert "## " not in section
        assert section.count("$$$") % 2 == 0


def test_stray_files_are_ignored(tmp_path, monkeypatch):
    shutil.copytree(FOLDER / "print-shop", tmp_path / "print-shop")
    shutil.copy(FOLDER / "validator_template.py", tmp_path)
    for folder in (tmp_path, tmp_path / "print-shop", tmp_path / "print-shop" / "examples"):
        (folder / "__pycache__").mkdir(exist_ok=True)
        (folder / ".DS_Store").write_bytes(b"\xff")
    monkeypatch.setattr(starter, "FOLDER", tmp_path)
    assert starter_rows() == [ROWS["print-shop"]]


def test_tasks_spread_over_languages_and_topics():
    labels = Counter(row["wrong_code_lang"].split()[0] for row in ROWS.values())
    assert set(labels) == {"C++14", "C++17", "C++20", "C++23", "Python", "PyPy"}
    assert 3 <= labels["Python"] + labels["PyPy"] < len(ROWS) / 3
    assert any(row["correct_python"] for row in ROWS.values())
    tags = {tag for row in ROWS.values() for tag in ast.literal_eval(row["tags"])}
    assert tags >= {"greedy", "dp", "graphs", "trees", "strings", "number theory", "geometry"}
    assert tags >= {"data structures", "games", "grids", "queries"}


def test_tasks_spread_over_kinds_of_bug():
    assert set(COUNTEREXAMPLES) == set(ROWS)
    bugs = Counter(entry["bug"] for entry in COUNTEREXAMPLES.values())
    assert set(bugs) == BUGS
    assert min(bugs.values()) >= 3


@each_task
def test_real_answers_come_with_an_allowed_error(problem_id):
    row = ROWS[problem_id]
    assert ("." in row["example_output"]) == ("absolute or relative error" in row["output"])


@each_task
def test_validator_accepts_examples_and_rejects_near_misses(problem_id):
    for example in ROWS[problem_id]["examples"]:
        assert rejection(problem_id, example["input"]) is None
        for text in set(near_misses(example["input"])) - {example["input"]}:
            assert re.fullmatch(r"line \d+: .{5,100}", rejection(problem_id, text) or ""), text


@each_task
def test_known_counterexample_is_valid(problem_id):
    with redirect_stdout(io.StringIO()) as printed:
        exec(COUNTEREXAMPLES[problem_id]["generator"], {})
    assert rejection(problem_id, printed.getvalue()) is None


@pytest.mark.parametrize(
    ("problem_id", "text", "cause"),
    [
        ("chain-of-command", "3 1\n1 3\n1 1\n", "less than i"),
        ("garden-walk", "1\n1 2\n.#\n", "gravel"),
        ("greenhouse-heaters", "2 1\n2 2 1\n", "l <= r"),
        ("greenhouse-heaters", "2 1\n1 1 2 5\n", "second kind"),
        ("island-radio", "1\n2 2\n1 2\n2 1\n", "twice"),
        ("island-radio", "2\n200000 0\n1 0\n", "sum of n"),
        ("laser-tripwire", "1\n0 0 1 1\n2 2 2 2\n", "differ"),
        ("last-match", "1\n2\n0 0\n", "one match"),
        ("pipeline-distance", "1\n1 1 1 1 0 0\n", "differ"),
        ("postage-stamps", "1\n9 3 3\n", "a < b"),
        ("railway-siding", "1\n2\n1 1\n", "permutation"),
        ("toll-roads", "3\n1 2 1\n2 1 1\n", "tree"),
        ("travel-voucher", "3 2\n1 2 1\n2 1 1\n", "connected"),
    ],
)
def test_validator_holds_the_promises_of_the_statement(problem_id, text, cause):
    assert cause in (rejection(problem_id, text) or "")


def test_demo_has_one_attempt_for_every_task():
    predictions = demo_predictions()
    assert [entry["problem_id"] for entry in predictions] == list(ROWS)
    for entry in predictions:
        assert set(entry) == {"problem_id", "method", "attempts"}
        (attempt,) = entry["attempts"]
        assert "expect" not in attempt
        Attempt.from_json(attempt, entry["method"])


def test_demo_expects_every_method_to_refute_and_to_miss():
    seen = set()
    for entry in DEMO.values():
        outcome, reason = entry["expect"].split("/")
        assert Reason(reason).outcome == outcome
        seen.add((entry["method"], outcome))
    assert seen == {
        (method, outcome) for method in Method for outcome in (Outcome.REFUTED, Outcome.MISSED)
    }
