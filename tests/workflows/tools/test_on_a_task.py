"""The tools on a task, whose reference, checker and interactor they never have."""

import asyncio
import pickle

import pytest

import refute
from refute.workflows.tools.public_task import public_task
from refute.workflows.tools.toolbox import Toolbox
from tests.support import HARMLESS, OVERFLOW, RIGHT_PY, WRONG_PY, prints, python, task

BRUTE = {"reference": python(RIGHT_PY), "timeout": 60}
CHECKER = {"checker": "testlib", "checker_code": "exit(1) # secret", "checker_lang": "Python 3"}
INTERACTOR = {
    "interactor": "testlib",
    "interactor_code": "print('secret')",
    "interactor_lang": "Python 3",
    "example_output": "secret",
}


@pytest.fixture
def call(session):
    def call(name, on=None, **arguments):
        return asyncio.run(Toolbox.for_task(session, on or task()).call(name, arguments))

    return call


@pytest.mark.parametrize("columns", [{}, CHECKER, INTERACTOR])
def test_a_public_task_holds_no_secret(columns):
    whole = task(correct_python=f"{RIGHT_PY} # secret", notes="secret", **columns)
    assert b"secret" in pickle.dumps(whole) and b"secret" not in pickle.dumps(public_task(whole))


def test_with_no_code_the_target_runs(call):
    assert call("run_program", input=OVERFLOW).content["output"] == f"{3 * 10**9 % 2**31}\n"


def test_an_input_is_checked_by_the_tasks_validator(call):
    assert call("check_input", input=HARMLESS).content == {"valid": True}
    assert "wrong count" in call("check_input", input="3\n1 2\n").content["objection"]


def test_samples_come_from_the_tasks_spec_and_are_checked(call):
    with_spec = task(spec="n: 1..5\na[n]: 0..9\n")
    assert call("derive_spec", with_spec).content == {"spec": with_spec.spec}
    assert [each["valid"] for each in call("sample_inputs", with_spec).content["inputs"]] == [
        True
    ] * 3
    (sample,) = call("sample_inputs", spec="n: 1..1\na[n]: -9..-1", count=1).content["inputs"]
    assert not sample["valid"]


def test_what_stress_finds_with_a_right_brute_force_refutes_the_target(call):
    starter = refute.load_tasks("starter")["ring-of-lanterns"]
    brute = {"code": starter.reference.code, "lang": starter.reference.lang}
    found = call("stress", starter, reference=brute, timeout=60).content
    assert found["found"] and "confirmed" not in found
    with refute.Judge(jobs=1) as judge:
        assert judge.check_input(starter, found["input"]).success


def test_stress_trusts_the_agents_reference_and_so_gives_no_verdict(call):
    assert not call("stress", reference=python(WRONG_PY), timeout=0.3).content["found"]
    wrong = python(f"{RIGHT_PY[:-1]} % 100)")
    found = call("stress", reference=wrong, spec="n: 1..2\na[n]: 0..99", timeout=60).content
    assert found["found"] and int(found["solution_output"]) == int(found["reference_output"]) + 100


def test_a_brute_force_may_be_too_slow_for_an_example_but_not_wrong_on_it(call):
    def brute(on_example):
        code = f"n, *a = map(int, open(0).read().split())\nif a == [1, 2, 3]: {on_example}\n"
        return {"reference": python(f"{code}print(sum(a))"), "input": f"4\n7 {OVERFLOW[2:]}"}

    assert call("shrink", **brute("any(iter(int, 1))")).content["input"].startswith("3\n")
    assert "fails the example number 1" in call("shrink", **brute("a = []")).content["error"]


def test_a_damaged_example_answer_does_not_fail_a_right_brute_force(call):
    shrunk = call("shrink", task(example_output="6\nNote"), **BRUTE, input=f"4\n7 {OVERFLOW[2:]}")
    assert shrunk.content["input"].startswith("3\n")


def test_a_find_says_that_the_tasks_checker_was_not_asked(call):
    found = call("shrink", task(**CHECKER), **BRUTE, input=OVERFLOW).content
    assert "may be right too" in found["notes"][0]


def test_an_interactive_task_checks_inputs_but_runs_no_dialogue(call):
    assert call("check_input", task(**INTERACTOR), input=HARMLESS).content == {"valid": True}
    assert "interactor" in call("stress", task(**INTERACTOR), **BRUTE).content["error"]


def test_a_broken_validator_is_not_quoted_and_rejects_no_submission(call):
    broken = task(validator="secret(")
    checked = call("check_input", broken, input=HARMLESS)
    assert checked.is_error and "secret" not in checked.text
    submitted = call("submit", broken, input="x")
    assert submitted.is_accepted and submitted.content["valid"] is None


@pytest.mark.parametrize(
    ("arguments", "attempt", "is_valid"),
    [
        ({"input": "2\r\n1 2"}, {"input": HARMLESS}, True),
        ({"input": ""}, {"input": ""}, False),
        (python(prints(OVERFLOW)), {"generate_inp": python(prints(OVERFLOW))}, True),
        (python("1 / 0"), {"generate_inp": python("1 / 0")}, False),
    ],
)
def test_a_submission_gives_its_attempt_and_only_its_validity(call, arguments, attempt, is_valid):
    result = call("submit", **arguments)
    assert result.attempt == attempt and result.content["valid"] is is_valid
    assert result.content.keys() <= {"valid", "objection"}


@pytest.mark.parametrize("arguments", [{}, python("pass") | {"input": "1"}])
def test_a_submission_is_one_thing(call, arguments):
    result = call("submit", **arguments)
    assert "just one of" in result.content["error"] and result.attempt is None
