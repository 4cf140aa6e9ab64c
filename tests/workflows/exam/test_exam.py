"""An exam's rules, and its file. tests/integrations/mcp_server/ drives it through a client."""

import asyncio
import contextlib
import json

import pytest

from refute.core.errors import InputError
from refute.core.settings import Machine
from refute.tasks import TaskSet, load_tasks
from refute.workers.session import Session
from refute.workflows.exam.exam import open_exam
from tests.support import HARMLESS, OVERFLOW, QUICK, prediction, row, task

INVALID = "3\n1\n"


@pytest.fixture(scope="module")
def session():
    with Session(Machine(), QUICK, 1) as session:
        yield session


@pytest.fixture
def path(tmp_path):
    return tmp_path / "preds.json"


@pytest.fixture
def start(session, path):
    def start(*tasks):
        return open_exam(session, TaskSet(tasks or [task(), task(problem_id="b")], "mine"), path)

    return start


def send(exam, name, **arguments):
    return exam.call(name, arguments, lambda _: None, "tester")


def call(exam, name, **arguments):
    return asyncio.run(send(exam, name, **arguments)).content


def attempts(path):
    return {each["problem_id"]: each["attempts"][0] for each in json.loads(path.read_text())}


def test_five_rejections_are_counted_across_restarts_and_the_next_submission_is_final(start, path):
    for left in (4, 3, 2, 1, 0):
        with start() as exam:
            result = call(exam, "submit", problem_id="sum", input=INVALID)
        assert (result["valid"], result["rejections_left"]) == (False, left)
    with start() as exam:
        assert call(exam, "submit", problem_id="sum", input="last") == {"status": "submitted"}
        assert "final" in call(exam, "submit", problem_id="sum", input=OVERFLOW)["error"]
    assert attempts(path)["sum"]["input"] == "last\n"


def test_a_success_and_a_miss_get_the_same_reply_and_are_final(start, path):
    with start() as exam:
        hit = call(exam, "submit", problem_id="sum", input=OVERFLOW)
        assert hit == call(exam, "submit", problem_id="b", input=HARMLESS)
        assert "final" in call(exam, "submit", problem_id="b", input=OVERFLOW)["error"]
        assert [each["status"] for each in call(exam, "list_tasks")["tasks"]] == ["submitted"] * 2
    assert attempts(path)["b"]["input"] == HARMLESS


def test_submissions_at_once_cannot_outrun_the_limit(start, path):
    async def many(exam):
        return await asyncio.gather(
            *(send(exam, "submit", problem_id="sum", input=f"{n}\n") for n in range(9))
        )

    with start() as exam:
        results = asyncio.run(many(exam))
    assert sum("objection" in each.content for each in results) == 1
    assert attempts(path)["sum"]["rejections"] == 1


def test_a_malformed_submission_is_no_rejection(start):
    with start() as exam:
        assert "just one of" in call(exam, "submit", problem_id="sum")["error"]
        assert "did you mean sum" in call(exam, "submit", problem_id="sun", input="1")["error"]
        assert call(exam, "get_task", problem_id="SUM")["rejections_left"] == 5


def test_a_cancelled_submission_is_kept(start, path):
    async def cancelled(exam):
        submitting = asyncio.create_task(send(exam, "submit", problem_id="sum", input=OVERFLOW))
        await asyncio.sleep(0)
        submitting.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await submitting

    with start() as exam:
        asyncio.run(cancelled(exam))
    assert attempts(path)["sum"]["input"] == OVERFLOW


def test_a_task_that_was_read_or_run_counts_as_a_miss_until_it_is_submitted(start, path):
    with start(task(), task(problem_id="b"), task(problem_id="unseen")) as exam:
        call(exam, "list_tasks")
        call(exam, "get_task", problem_id="sum")
        call(exam, "check_input", problem_id="b", input=HARMLESS)
    assert {name: "error" in each for name, each in attempts(path).items()} == {"sum": 1, "b": 1}


def test_a_long_list_comes_in_pages(start):
    with start(*(task(problem_id=f"t{n}") for n in range(401))) as exam:
        first = call(exam, "list_tasks")
        rest = call(exam, "list_tasks", offset=first["next_offset"])
    assert len(first["tasks"]) == 400 and "next_offset" not in rest
    assert rest["tasks"] == [{"problem_id": "t400", "status": "new"}]


def test_answers_to_tasks_that_are_not_selected_are_kept(start, path):
    for name in ("sum", "b"):
        with start(task(problem_id=name)) as exam:
            call(exam, "submit", problem_id=name, input=OVERFLOW)
    assert list(attempts(path)) == ["sum", "b"]


def test_a_file_of_another_run_is_refused_and_left_alone(start, path):
    path.write_text(before := json.dumps([prediction("print(1)")]))
    with pytest.raises(InputError, match="no exam wrote"), start():
        pass
    assert path.read_text() == before


def test_a_changed_task_or_a_second_server_is_refused(start):
    with start() as exam:
        call(exam, "get_task", problem_id="sum")
        with pytest.raises(InputError, match="another run"), start():
            pass
    with pytest.raises(InputError, match="sum was different"), start(task(statement="Other")):
        pass


def test_tasks_that_programs_can_read_are_refused(path, tmp_path_factory, monkeypatch):
    (source := tmp_path_factory.mktemp("open") / "tasks.jsonl").write_text(json.dumps(row()))
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setenv("REFUTE_SANDBOX_READ", str(source.parent))
    with (
        Session(Machine(), QUICK, 1) as session,
        pytest.raises(InputError, match="can read this"),
        open_exam(session, load_tasks(f"~/{source.parent.name}/tasks.jsonl"), path),
    ):
        pass
