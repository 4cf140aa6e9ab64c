import json
from dataclasses import replace

import pytest

from refute import Program, Task, load_tasks
from refute.core.settings import Machine, Settings
from refute.search.suite.options import SuiteOptions
from refute.workers.session import Session
from refute.workflows.suite.building import build_suites
from refute.workflows.suite.problems import merged, tasks_by_problem
from tests.in_process import refute

SPEC = "n: 1..30, k: 0..1000000000\na[n]: 0..1000000000\n"
READ = "n, k = map(int, input().split()); a = list(map(int, input().split()))\n"
# Whether the values fit a budget.
RIGHT = f"{READ}total = 0\nfor x in a:\n    total += x\nprint('yes' if total <= k else 'no')"
WRONG = {
    "equal": RIGHT.replace("<=", "<"),
    "wraps": RIGHT.replace("total <=", "(total + 2**31) % 2**32 - 2**31 <="),
    "short": RIGHT.replace("in a", "in a[:5]"),
}
RARE = RIGHT.replace("total <= k", "total <= k and k != 31337")
ROUNDS = 600


def row(name, code, **changes):
    return {
        "problem_id": f"fit/{name}",
        "problem": "fit",
        "example_input": "2 9\n1 2\n",
        "example_output": "yes\n",
        "wrong_code": code,
        "wrong_code_lang": "Python 3",
        "correct_python": RIGHT,
        "spec": SPEC,
    } | changes


def save(folder, *rows):
    (folder / "tasks.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in rows))


def build(folder, *flags, rounds=ROUNDS):
    common = ("--tasks", "tasks.jsonl", "--output_path", "s.jsonl", "--jobs", 1)
    return refute(folder, "suite", "build", *common, "--max_rounds", rounds, *flags)


def suites(folder):
    return [json.loads(line) for line in (folder / "s.jsonl").read_text().splitlines()]


def score(folder):
    flags = ("--tasks", "tasks.jsonl", "--jobs", 1, "--json")
    return json.loads(refute(folder, "suite", "score", "s.jsonl", *flags).stdout)


@pytest.fixture(scope="module")
def blind(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blind")
    save(folder, *(row(*each) for each in WRONG.items()))
    assert build(folder, "--blind", "--size", 12).returncode == 0
    return folder


def test_a_blind_suite_catches_mistakes_that_it_has_not_seen(blind):
    found = score(blind)
    assert (found["tests"], found["wrong"], found["caught"]) == (12, 3, 3)
    assert found["invalid_tests"] == found["doubtful_tests"] == found["rejected_accepted"] == 0


def test_each_test_says_why_it_is_there(blind):
    (suite,) = suites(blind)
    reasons = " ".join(each["why"] for each in suite["tests"])
    assert all(each["why"].startswith("It ") for each in suite["tests"])
    for words in ("a mutant in which", "of the reference", "n = 30", "one small change away"):
        assert words in reasons


class Unreadable(Program):
    def __getattribute__(self, name):
        if name == "__class__":
            return type(self)
        raise AssertionError(f"the target's {name} was read")


def test_a_blind_build_never_reads_a_target(blind, tmp_path):
    """It cannot even be sent to a worker, and the suite is the one that other targets gave."""
    hidden = object.__new__(Unreadable)
    loaded = load_tasks(str(blind / "tasks.jsonl"))
    tasks = {n: replace(task, target=hidden, row={"problem": "fit"}) for n, task in loaded.items()}
    output, options = tmp_path / "s.jsonl", SuiteOptions(size=12, max_rounds=ROUNDS)
    with Session(Machine(), Settings(runs_per_eval=1), 1) as session:
        build_suites(session, tasks, output, options, lambda *_: None, blind=True)
        assert suites(tmp_path) == suites(blind)
        with pytest.raises(AssertionError, match="was read"):
            build_suites(session, tasks, output, options, lambda *_: None, blind=False)


def test_known_wrong_solutions_are_hunted_and_named(tmp_path):
    rows = (row("rare", RARE), row("right", f"{RIGHT}\n"), row("broken", "print('no')"))
    save(tmp_path, *rows)
    done = build(tmp_path, "--size", 3, rounds=2000)
    (suite,) = suites(tmp_path)
    (catching,) = (each for each in suite["tests"] if "It catches fit/rare" in each["why"])
    assert catching["input"].split()[1] == "31337" and catching["output"] == "yes\n"
    assert "fit: no test catches fit/right" in done.stdout
    assert "fit: fit/broken is left out" in done.stdout


def test_an_input_on_which_right_solutions_disagree_is_reported_and_kept_out(tmp_path):
    other = [{"code": WRONG["equal"], "lang": "Python 3"}]
    save(tmp_path, row("wraps", WRONG["wraps"], other_correct=other))
    done = build(tmp_path, "--blind", "--size", 8)
    assert "is kept out, since other_correct 1 differs from the reference" in done.stdout
    _, k, *values = map(int, suites(tmp_path)[0]["disputed"][0]["input"].split())
    assert sum(values) == k
    found = score(tmp_path)
    assert (found["tests"], found["accepted"], found["rejected_accepted"]) == (8, 2, 0)


def test_a_problem_without_a_suite_is_named_and_a_second_run_builds_only_what_is_missing(tmp_path):
    faults = {
        "unchecked": {"spec_derived_from": "statement"},
        "unanswered": {"correct_python": "print('no')"},
        "unvalidated": {"spec": None},
    }
    faulty = [row(name, RARE, problem=name, **changes) for name, changes in faults.items()]
    save(tmp_path, *faulty, row("rare", RARE))
    done = build(tmp_path, "--blind", "--size", 2, rounds=20)
    assert done.returncode == 0 and "Wrote 2 tests for 1 of 4 problems" in done.stdout
    assert "unchecked: no suite: It has no validator, and nobody has checked" in done.stdout
    assert "unvalidated: no suite: The task has no validator" in done.stdout
    assert "unanswered: no suite: The reference" in done.stdout
    first = suites(tmp_path)
    (tmp_path / "s.jsonl").unlink()
    assert build(tmp_path, "--blind", "--size", 2, rounds=20).stdout == done.stdout
    assert suites(tmp_path) == first
    assert (tmp_path / "s.jsonl.journal").read_text().count('"tests"') == 1


def test_a_file_that_no_build_made_is_not_overwritten(tmp_path):
    save(tmp_path, row("rare", RARE))
    (tmp_path / "s.jsonl").write_text(mine := '{"problem": "fit", "tests": []}\n')
    done = build(tmp_path)
    assert done.returncode == 2 and "s.jsonl: it exists, and no build made it" in done.stderr
    (tmp_path / "s.jsonl.journal").write_text('{"journal": 1, "run": {"settings": {}}}\n')
    assert build(tmp_path).returncode == 2
    assert (tmp_path / "s.jsonl").read_text() == mine


def test_the_tasks_of_a_problem_pool_their_parts():
    rows = (
        row("bare", RARE, correct_python=None, spec=None, problem=7.0),
        row("whole", RARE, problem="7"),
        row("other", RARE, correct_python=f"{RIGHT}\n#", problem=" 7"),
        row("alone", RARE, problem=float("nan")),
    )
    found = tasks_by_problem({each["problem_id"]: Task.from_row(each) for each in rows})
    assert list(found) == ["7", "fit/alone"]
    problem = merged("7", found["7"])
    assert problem.spec and problem.target is None
    accepted = (problem.reference, *problem.other_correct)
    assert [each.code for each in accepted] == [RIGHT, f"{RIGHT}\n#"]


def test_suites_on_standard_output_stay_apart_from_the_summary(tmp_path, capfd):
    save(tmp_path, row("rare", RARE))
    done = build(tmp_path, "--blind", "--size", 1, "--output_path", "/dev/stdout", rounds=5)
    assert not done.stdout and "Wrote 1 test for 1 of 1 problem" in done.stderr
    assert len(json.loads(capfd.readouterr().out)["tests"]) == 1


def test_where_the_examples_are_all_the_inputs_they_are_the_suite(tmp_path):
    save(tmp_path, row("rare", RARE, spec="n: 2..2, k: 9..9\na: 1..1, b: 2..2\n"))
    build(tmp_path, "--blind", rounds=20)
    assert suites(tmp_path)[0]["tests"] == [
        {"input": "2 9\n1 2\n", "output": "yes\n", "why": "It is an example."}
    ]


def test_where_an_input_is_a_list_of_tests_hundreds_share_a_place(tmp_path):
    code = "for _ in range(int(input())): input(); print(max(map(int, input().split())))"
    spec = "t: 1..1000\nrepeat t:\n    n: 1..5\n    a[n]: 0..99\n"
    example = {"example_input": "1\n2\n1 2\n", "example_output": "2\n"}
    save(tmp_path, row("max", code, correct_python=code, spec=spec, **example))
    build(tmp_path, "--blind", "--size", 4, rounds=200)
    packs = [each for each in suites(tmp_path)[0]["tests"] if "tried, in one" in each["why"]]
    assert max(int(each["input"].split()[0]) for each in packs) >= 200
