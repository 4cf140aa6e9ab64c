import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refute import InputError
from refute.sandbox.faults import Stalled
from refute.workflows.suite.exporting import export_suites
from refute.workflows.suite.suite_file import read_suites
from refute.workflows.suite.worker_jobs import NumberedTest, first_catch, review
from tests.in_process import refute
from tests.support import HARMLESS, LENIENT, OVERFLOW, RIGHT_PY, row, task

BIG = {"input": OVERFLOW, "output": "3000000000\n", "why": "the sum passes 2^31"}
SMALL = {"input": HARMLESS, "output": "3\n"}
WRONG_ON_ONE = "n = input(); print(sum(map(int, input().split())) + (n == '1'))"
TASKS = [
    row(
        problem_id="p/narrow", problem="p", other_correct=[{"code": f"{RIGHT_PY}\n", "lang": "py"}]
    ),
    row(problem_id="p/one", problem="p", wrong_code=WRONG_ON_ONE),
    row(problem_id="p/broken", problem="p", wrong_code="print(0)"),
    row(problem_id="alone"),
]


def write(path, *lines):
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return path


def score(folder, *suites, flags=("--json",)):
    write(folder / "tasks.jsonl", *TASKS)
    write(folder / "s.jsonl", *suites)
    return refute(
        folder, "suite", "score", "s.jsonl", "--tasks", "tasks.jsonl", "--jobs", 1, *flags
    )


def test_a_problem_without_a_suite_is_missed_and_an_unusable_target_is_left_out(tmp_path):
    suites = ({"problem": "p", "tests": [SMALL, BIG]}, {"problem": "other", "tests": []})
    found = json.loads(score(tmp_path, *suites).stdout)
    first, second = found.pop("problems")
    assert found == {
        "tests": 2,
        "wrong": 3,
        "caught": 1,
        "accepted": 3,
        "rejected_accepted": 0,
        "invalid_tests": 0,
        "doubtful_tests": 0,
        "unjudged": 1,
        "unused": ["other"],
    }
    assert (first["caught_by"], first["missed"]) == ({"p/narrow": 2}, ["p/one"])
    assert second["missed"] == ["alone"]


def test_an_invalid_input_or_a_wrong_output_catches_nothing(tmp_path):
    tests = [{"input": "1\n-5\n", "output": "-5\n"}, {"input": HARMLESS, "output": "4\n"}]
    done = score(tmp_path, {"problem": "p", "tests": tests}, flags=())
    assert "catch 0 of 3 wrong" in done.stdout and "reject 2 of 3 accepted" in done.stdout
    assert "p: test 1 is invalid" in done.stdout and "passes test 2: Wrong answer" in done.stdout


def test_without_outputs_the_reference_answers(tmp_path):
    found = json.loads(score(tmp_path, {"problem": "p", "inputs": ["1\r\n5", OVERFLOW]}).stdout)
    assert found["problems"][0]["caught_by"] == {"p/narrow": 2, "p/one": 1}
    assert found["rejected_accepted"] == 0


def test_odd_spacing_rejects_an_accepted_solution_but_catches_no_wrong_one(evaluator):
    by_lines = "input(); print(sum(map(int, input().split(' '))))"
    lax = task(
        validator=LENIENT,
        wrong_code=by_lines,
        other_correct=[{"code": by_lines, "lang": "Python 3"}],
    )
    tests = [NumberedTest(1, b"2\n1  2\n", b"3\n")]
    found = review(evaluator, lax, tests)
    assert found.sound == [1] and list(found.rejected) == ["other_correct 1"]
    assert first_catch(evaluator, lax, tests) is None


def test_a_fault_of_the_machine_or_the_validator_leaves_a_problem_unjudged(evaluator, monkeypatch):
    tests = [NumberedTest(1, HARMLESS.encode(), None)]
    assert "on every input" in review(evaluator, task(validator="[][0]"), tests)

    def stall(_):
        raise Stalled("no progress")

    monkeypatch.setattr(evaluator, "prepared", stall)
    for job in (review, first_catch):
        assert job(evaluator, task(), tests) == "The machine got in the way twice: no progress"


def test_suites_for_other_problems_are_an_error(tmp_path):
    done = score(tmp_path, {"problem": "q", "tests": [BIG]})
    assert done.returncode == 2 and "no suite is for a problem of these tasks" in done.stderr


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ({"problem": "b"}, '"tests" is missing'),
        ({"tests": []}, '"problem" is missing'),
        ({"problem": " ", "tests": []}, '"problem" is empty'),
        ({"problem": "b", "tests": [{"input": 5}]}, '"tests", entry 1: "input" must be text'),
        ({"problem": "b", "inputs": ["1"], "outputs": []}, '1 "inputs" but 0 "outputs"'),
        ({"problem": "a", "tests": []}, "an earlier line"),
        ({"problem": "b", "tests": [], "refute_format": 2}, "a newer release"),
    ],
)
def test_a_malformed_line_is_named(tmp_path, line, words):
    path = write(tmp_path / "s.jsonl", {"problem": "a", "tests": []}, line)
    with pytest.raises(InputError, match=f"s.jsonl, line 2.*{words}"):
        list(read_suites(path))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_tests_are_written_as_a_package_has_them(tmp_path):
    write(tmp_path / "s.jsonl", {"problem": "../p", "tests": [BIG]})
    for form in ("kattis", "polygon", "kattis"):
        flags = ("--format", form, "--output_dir", "out")
        assert refute(tmp_path, "suite", "export", "s.jsonl", *flags).returncode == 0
    assert contents(tmp_path / "out" / "%2E.%2Fp") == {
        "data/secret/01.in": OVERFLOW,
        "data/secret/01.ans": "3000000000\n",
        "data/secret/01.desc": "the sum passes 2^31\n",
        "tests/01": OVERFLOW,
        "tests/01.a": "3000000000\n",
    }


def test_a_pipe_is_exported_and_its_tests_are_written_as_they_are_scored(tmp_path):
    reading, writing = os.pipe()
    with open(writing, "w") as pipe:
        json.dump({"problem": "p", "inputs": ["1\r\n5"], "outputs": ["5"]}, pipe)
    with open(reading):
        export_suites(Path(f"/dev/fd/{reading}"), "polygon", tmp_path)
    assert [each.read_bytes() for each in sorted(tmp_path.glob("p/tests/*"))] == [b"1\n5\n", b"5\n"]


def test_a_file_of_suites_may_have_any_size(tmp_path, monkeypatch):
    monkeypatch.setattr("refute.storage.records.MAX_FILE_BYTES", 10)
    assert list(read_suites(write(tmp_path / "s.jsonl", {"problem": "p", "tests": [BIG]})))


def test_nothing_is_written_if_a_file_is_in_the_way_or_an_output_is_missing(tmp_path):
    (tests := tmp_path / "out/p/tests").mkdir(parents=True)
    (tests / "02").write_text("mine")
    for second, words in ((BIG, "02: it exists"), ({"input": "1"}, 'test 2 of p has no "output"')):
        path = write(tmp_path / "s.jsonl", {"problem": "p", "tests": [SMALL, second]})
        with pytest.raises(InputError, match=words):
            export_suites(path, "polygon", tmp_path / "out")
    assert contents(tests) == {"02": "mine"}


@given(st.lists(st.tuples(st.text(max_size=8), st.text(max_size=8)), max_size=3))
def test_the_lists_read_back_as_the_same_tests(tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("lists")
    tests = [{"input": given, "output": answer} for given, answer in pairs]
    path = write(folder / "s.jsonl", {"problem": "p", "tests": tests})
    export_suites(path, "lists", folder)
    assert list(read_suites(folder / "tests.jsonl")) == list(read_suites(path))
