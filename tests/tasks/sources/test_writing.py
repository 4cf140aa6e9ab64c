import json
from dataclasses import replace
from datetime import date

import pytest

from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.task import Example, Task, Validator
from refute.tasks import load_tasks
from refute.tasks.sources.files.writer import EXTENSIONS, check_task_path, write_tasks

BUILT = Task(
    "p/a.c",
    Program("é\r\n\u2028", "C", (("a.h", "x"),)),
    Program("print()", "Python 3"),
    (Validator(Program("v", "C++20", (("d/v.h", "y"),)), 42), Validator(Program("EOF", "ctd"))),
    (("n=1",), ()),
    (Example("1\n", "2\n"), Example("3\n", "")),
    checker="tokens",
    time_limit_ms=1500.0,
)
ODD = [
    {"mixed": 1, "empty": {}, "ragged": {"a": 1}, "huge": 2**70, "plain": 5},
    {"mixed": "one", "empty": {}, "ragged": {"b": [2]}, "huge": None, "plain": 6},
]


@pytest.fixture(params=EXTENSIONS)
def path(request, tmp_path):
    return tmp_path / f"tasks{request.param}"


def test_tasks_and_unknown_columns_come_back_equal(path):
    rows = [{"problem_id": str(n), "wrong_code": "x", **odd} for n, odd in enumerate(ODD)]
    tasks = [*map(Task.from_row, rows), BUILT]
    write_tasks(tasks, path)
    loaded = list(load_tasks(path).values())
    assert loaded == tasks
    assert [{name: task.row[name] for name in ODD[0]} for task in loaded[:2]] == ODD


def test_a_task_changed_in_code_is_written_as_changed(path):
    task = Task.from_row({"problem_id": "a", "wrong_code": "x", "correct_cpp": "y", "mine": 1})
    changed = replace(task, reference=Program("z", "Python 3"))
    write_tasks([changed], path)
    assert load_tasks(path)["a"] == changed
    assert load_tasks(path)["a"].row["mine"] == 1


def test_values_that_json_lacks_become_standard_json(tmp_path):
    row = {"problem_id": "a", "date": date(2024, 1, 2), "rating": float("nan")}
    write_tasks([Task.from_row(row)], tmp_path / "t.jsonl")
    written = json.loads((tmp_path / "t.jsonl").read_text())
    assert written == {"problem_id": "a", "date": "2024-01-02", "rating": None}


def test_an_unknown_extension_is_refused_early(tmp_path):
    with pytest.raises(InputError, match=r"must end in \.jsonl"):
        check_task_path(tmp_path / "tasks.csv")
