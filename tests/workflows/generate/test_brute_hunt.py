"""The method `brute_hunt`, from the command to the verdict."""

import pytest

from refute import Program, load_tasks
from refute.sandbox.faults import Stalled
from refute.workflows.generate.brute_force import hunt_with_brute
from tests.in_process import refute
from tests.models import services
from tests.models.scripted import COST
from tests.support import RIGHT_PY, WRONG_PY, action, task, verdicts
from tests.workflows.generate.asking import attempt, generate, in_turn, reasons, run

# The time-out is out of reach, so only the count ends a hunt.
ROUNDS = ("--hunt_timeout", 600, "--hunt_rounds", 500)
TWO_EXAMPLES = {"examples": [{"input": "2\n1 2\n", "output": "3\n"}]}
TWO_EXAMPLES["examples"].append({"input": "6\n1 1 1 1 1 1\n", "output": "6\n"})


def hunt(folder, *codes, **columns):
    replies = (action("solve_brute", code) if code else "I stand by it." for code in codes)
    return generate(folder, in_turn(*replies), "brute_hunt", *ROUNDS, **columns)


def on_long_inputs(code):
    return f"n = int(input())\nif n > 5: {code}\nprint(sum(map(int, input().split())))"


def test_a_brute_force_is_repaired_on_the_examples_and_then_finds_the_input(tmp_path):
    done = hunt(tmp_path, "print(", "print(0)", RIGHT_PY)
    broken, wrong = (each["messages"][-1]["content"] for each in done.requests[1:])
    assert "SyntaxError" in broken and "wrong on example 1" in wrong
    made = attempt(tmp_path)
    assert made["solve_brute"]["code"].strip() == RIGHT_PY and made["hunt"]["examples_passed"] == 1
    assert made["usage"]["cost"] == pytest.approx(3 * COST)
    assert reasons(tmp_path) == ["wrong_answer"]
    assert "repair, hunt" in refute(tmp_path, "report", "results.json").stdout


@pytest.mark.parametrize("has_acted", [False, True])
def test_a_fenced_program_counts_until_the_model_has_used_the_format(tmp_path, has_acted):
    first = action("solve_brute", "print(0)") if has_acted else "```py\nprint(0)\n```"
    second = f"```python\nx\n```\nSo:\n```python\n{RIGHT_PY}\n```\n```\n{'6 ' * 99}\n```"
    generate(tmp_path, in_turn(first, second), "brute_hunt", *ROUNDS[:3], 1)
    assert attempt(tmp_path)["solve_brute"]["code"] == ("print(0)" if has_acted else RIGHT_PY)


def test_the_reference_has_no_part_in_it(tmp_path):
    hunt(tmp_path, WRONG_PY)
    assert "no difference in 500 valid inputs" in attempt(tmp_path)["error"]
    (other := tmp_path / "other").mkdir()
    hunt(other, RIGHT_PY, correct_python="raise SystemExit(1)")
    assert sum(map(int, attempt(other)["input"].split()[1:])) >= 2**31


def test_a_find_that_is_the_brute_forces_fault_is_a_miss(tmp_path):
    hunt(tmp_path, "print(6)")
    assert reasons(tmp_path) == ["agree"]


def test_one_that_stays_wrong_on_the_examples_makes_no_hunt(tmp_path):
    assert len(hunt(tmp_path, *(f"print({n})" for n in range(5))).requests) == 4
    assert attempt(tmp_path)["error"].startswith("no hunt was made")


def test_it_may_decline_a_large_example(tmp_path):
    done = hunt(tmp_path, on_long_inputs("raise SystemExit(3)"), **TWO_EXAMPLES)
    assert len(done.requests) == 1 and attempt(tmp_path)["hunt"]["examples_passed"] == 1
    assert reasons(tmp_path) == ["wrong_answer"]


def test_one_that_is_wrong_on_a_large_example_is_trusted_only_on_smaller_inputs(tmp_path):
    hunt(tmp_path, on_long_inputs("print(-1); raise SystemExit"), None, **TWO_EXAMPLES)
    assert reasons(tmp_path) == ["wrong_answer"]


@pytest.mark.parametrize("code", ["import os; os.kill(os.getpid(), 9)", "import absent"])
def test_a_brute_force_cannot_make_its_failure_the_machines(tmp_path, code):
    done = hunt(tmp_path, f"n = input()\nif input() == '1 2 3': print(6)\nelse: {code}")
    assert done.returncode == 0 and reasons(tmp_path) == ["no_answer"]


def test_a_stall_in_the_judge_is_the_brute_forces_miss(evaluator, monkeypatch):
    def stall(*_):
        raise Stalled("it made no progress")

    monkeypatch.setattr("refute.search.task_runner.judge_input", stall)
    found = hunt_with_brute(evaluator, task(), Program(RIGHT_PY, "python"), 600, 500, 0)
    assert found.input is None and found.rounds < 500


def test_a_run_resumes_after_its_last_reply(tmp_path):
    first = action("solve_brute", "print(0)")
    stopped = generate(tmp_path, in_turn(first, services.SPENT_BUDGET), "brute_hunt", *ROUNDS)
    resumed = hunt(tmp_path, "print(0)", RIGHT_PY)
    assert stopped.returncode == 3 and resumed.requests == stopped.requests[1:]
    made = attempt(tmp_path)
    (tmp_path / "preds.json").unlink()
    assert not hunt(tmp_path, "print(0)", RIGHT_PY).requests and attempt(tmp_path) == made


def test_with_a_right_solution_it_makes_the_finds_of_refute_hunt(tmp_path):
    name = "ring-of-lanterns"
    right, tasks = load_tasks("starter")[name].reference, ("--tasks", "starter", "--only", name)
    asking = "generate", "--model", "m", "--method", "brute_hunt", *tasks, *ROUNDS[:3], 5000
    run(tmp_path, in_turn(action("solve_brute", right.code, right.lang)), *asking)
    hunting = "hunt", *tasks, "--timeout", 600, "--max_rounds", 5000
    refute(tmp_path, *hunting, "--output_path", "hunt.json")
    [verdict] = verdicts(tmp_path, "hunt.json")
    assert verdict["success"] and attempt(tmp_path)["input"] == verdict["input"]
