"""`refute hunt SOLUTION --interactor FILE`, and an audit of an interactive package."""

import json
import shlex

import pytest

from tests.in_process import refute
from tests.interactive import VALIDATOR, interactor, solution

BUDGET = ("--max_rounds", "300", "--timeout", "600", "--jobs", "1")
HUNT = ("hunt", "mine.py", "--interactor", "jury.py", *BUDGET)
ALL = ("--reference", "right.py", "--validator", "valid.py", "--example", "1.in")


@pytest.fixture
def folder(tmp_path):
    files = {
        "mine.py": solution("low += 1"),
        "right.py": solution(),
        "valid.py": VALIDATOR.replace("200", "15"),
        "jury.py": interactor(),
        "1.in": "14 7\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.parametrize("protocol", ["kattis", "testlib"])
def test_a_find_is_shrunk_shows_who_said_what_and_replays(folder, protocol):
    (folder / "jury.py").write_text(interactor(protocol))
    done = refute(folder, *HUNT, *ALL)
    assert done.returncode == 1 and done.stdout.startswith("Counterexample")
    assert "interactor: 13\n" in done.stdout and "solution:   ! 14\n" in done.stdout
    assert (folder / "counterexample.in").read_text() == "13 13\n"
    again = refute(folder, *shlex.split(done.stdout.splitlines()[-1])[1:])
    assert again.returncode == 1 and "wrong secret" in again.stdout


def test_an_example_is_enough_for_a_finding_and_the_statement_gives_no_spec(folder):
    (folder / "page.md").write_text("## Input\nOne line holds n and k (1 <= n <= 20, 5 <= k <= 7).")
    done = refute(folder, *HUNT, "--example", "1.in", "--statement", "page.md", "--json")
    found = json.loads(done.stdout)
    assert (found["outcome"], found["reason"]) == ("finding", "wrong_answer")
    assert found["input"].endswith(" 13\n") and found["dialogue"].endswith("solution: ! 14\n")


def test_a_missing_flush_is_found_under_a_time_limit(folder):
    (folder / "mine.py").write_text(solution("print('? 1'); sys.stdin.readline()"))
    found = json.loads(refute(folder, *HUNT, *ALL, "--time_limit", "9", "--json").stdout)
    assert (found["outcome"], found["input"]) == ("counterexample", "13 13\n")
    assert "flush" in found["info"]


@pytest.mark.parametrize(
    ("jury", "flags", "words"),
    [
        ("1 / 0", ALL, "jury.py fails on the input '14 7'"),
        ("print(1)", ALL, "jury.py accepts a solution that says nothing"),
        (interactor(on_answer="reject('never')"), ALL, "right.py fails the example 1.in"),
        (interactor(), (*ALL, "--checker", "valid.py"), "nothing for --checker"),
        (interactor(), (), "hidden data"),
    ],
)
def test_an_error_names_the_file_at_fault(folder, jury, flags, words):
    (folder / "jury.py").write_text(jury)
    done = refute(folder, *HUNT, *flags)
    assert done.returncode == 2 and words in done.stderr


def test_an_audit_runs_stored_tests_and_hunts_through_the_interactor(tmp_path):
    exits = VALIDATOR.replace("200", "15") + "sys.exit(42)"
    files = {
        "problem.yaml": "validation: custom interactive\n",
        "input_validators/valid.py": exits,
        "output_validators/jury.py": interactor(),
        "submissions/accepted/right.py": solution(),
        "submissions/wrong_answer/rare.py": solution("low += 1"),
        "submissions/wrong_answer/caught.py": solution(before="high -= high == 15"),
        **dict.fromkeys(("data/sample/1.ans", "data/secret/1.ans"), ""),
        "data/sample/1.in": "14 7\n",
        "data/secret/1.in": "15 15\n",
    }
    for name, text in files.items():
        (tmp_path / "guess" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "guess" / name).write_text(text)
    done = refute(tmp_path, "audit", "guess", "--output_dir", "new", "--skip=probes", *BUDGET)
    assert "rare.py" in done.stdout
    assert [path.read_text() for path in (tmp_path / "new").glob("*.in")] == ["13 13\n"]
