"""What a build does with right solutions that are not quite right."""

from dataclasses import replace

import pytest

from refute import Program, Task
from refute.judge.unjudged import Unjudged
from refute.sandbox.faults import Stalled
from refute.search.clock import Clock
from refute.search.suite.accepted import REFERENCE, accepted_solutions
from refute.search.suite.building import build_suite
from refute.search.suite.known_solutions import KnownSolutions
from refute.search.suite.options import SuiteOptions
from refute.search.suite.right_answers import (
    RightAnswers,
    RightSolution,
    affordable,
    right_solutions,
)
from refute.search.task_runner import TaskRunner

DOUBLE = "n = int(input())\nprint(2 * n)\n"
OPTIONS = SuiteOptions(size=3, max_rounds=20)
EXAMPLES = [{"input": "1\n", "output": "2\n"}, {"input": "2\n", "output": "4\n"}]


def problem(reference=DOUBLE, *others, **changes):
    row = {"problem_id": "double", "spec": "n: 1..9999\n", "examples": EXAMPLES}
    accepted = [{"code": each, "lang": "Python 3"} for each in others]
    return Task.from_row(row | {"correct_python": reference, "other_correct": accepted} | changes)


@pytest.fixture
def answers_of(evaluator):
    runners = []

    def make(task):
        accepted = accepted_solutions(evaluator.prepared, task)
        runners.append(runner := TaskRunner(accepted.tasks[REFERENCE]))
        return RightAnswers(runner.task, runner, list(right_solutions(accepted)))

    yield make
    for each in runners:
        each.__exit__()


def test_an_input_on_which_the_reference_crashes_is_reported(evaluator):
    built = build_suite(evaluator.prepared, problem(f"{DOUBLE}assert n < 3"), {}, OPTIONS)
    assert built.disputes[0].how.startswith("the reference exited with status 1")
    assert [each.given for each in built.tests] == [b"1\n", b"2\n"]
    assert "only the examples" in built.notes[0]


def test_a_reference_whose_answer_varies_gives_none(answers_of):
    code = "import os\nn = int(input())\nprint(2 * n + (n > 2) * os.urandom(1)[0] % 2)"
    answers = answers_of(problem(code))
    # Two runs would agree on half of these. All of an input's runs do so once in 500 times.
    assert sum(answers.answer(b"%d\n" % n) is not None for n in range(3, 23)) < 5


def test_a_solution_that_shows_the_reference_wrong_is_not_just_left_out(evaluator):
    with pytest.raises(Unjudged, match="reference fails an example that other_correct 1 passes"):
        build_suite(evaluator.prepared, problem("print(2)", DOUBLE), {}, OPTIONS)


def test_what_makes_a_suite_less_sure_is_noted(evaluator):
    examples = [*EXAMPLES, {"input": "3\n", "output": "7\n"}]
    task = problem(DOUBLE, "print(0)", examples=examples)
    first, second = build_suite(evaluator.prepared, task, {}, OPTIONS).notes
    assert first == "the reference does not give the answer of 1 of the examples"
    assert second.startswith("other_correct 1 was not asked: The target fails example 1")


def test_invalid_examples_are_not_blamed_on_the_reference(evaluator):
    with pytest.raises(Unjudged, match="None of the examples is a valid input"):
        build_suite(evaluator.prepared, problem(spec="n: 5..9\n"), {}, OPTIONS)


def test_once_inputs_with_no_answer_have_cost_too_much_only_shorter_ones_are_tried(answers_of):
    answers = answers_of(problem(DOUBLE, f"{DOUBLE}assert n < 1000"))
    assert answers.answer(b"999\n") and answers.answer(b"1000\n") is None
    worth = [answers.is_worth_asking(each, 0) for each in (b"9\n", b"999\n", b"998\n")]
    assert worth == [True, True, False] and answers.is_worth_asking(b"998\n", 60)


def test_a_known_solution_is_noted_only_if_no_chosen_test_catches_it(evaluator, answers_of):
    codes = {"late": "print(2 * min(int(input()), 5))", "early": "print(2 * (int(input()) % 7))"}
    codes |= {"once": "n = int(input()); print(2 * n * (n != 7))", "stalled": "pass"}
    tasks = {n: replace(problem(), target=Program(code, "Python 3")) for n, code in codes.items()}

    def prepare(task):
        if task is tasks["stalled"]:
            raise Stalled("its build made no progress")
        return evaluator.prepared(task)

    clock = Clock(evaluator.runtime, replays=True)
    known = KnownSolutions(prepare, tasks, answers_of(problem()), clock, OPTIONS)
    assert known.catches([b"7\n", b"70\n"]) == dict.fromkeys(["late", "early", "once"], b"7\n")
    assert list(known.notes([b"70\n"])) == [
        "it has no room to catch once",
        "stalled is left out: The machine got in the way twice: its build made no progress",
    ]


def test_once_time_is_up_a_slow_run_is_given_up_and_is_no_dispute(answers_of):
    answers = answers_of(problem(DOUBLE, f"{DOUBLE}while n == 7: pass"))
    assert answers.answer(b"7\n", until=0) is None and not answers.disputes
    assert answers.answer(b"8\n") == b"16\n"


def test_a_solution_too_slow_for_a_whole_suite_is_named_and_the_reference_never_is():
    right = [RightSolution(name, None, seconds) for name, seconds in (("a", 9), ("b", 9), ("c", 1))]
    asked, notes = affordable(right, SuiteOptions())
    assert [each.name for each in asked] == ["a", "c"]
    assert notes == ["b was not asked: it needs 9.0 s for an example"]
