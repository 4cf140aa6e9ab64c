"""Hunts whose inputs follow a spec."""

import shutil
from pathlib import Path

from refute.core.finding import Finding
from refute.inputs.spec.spec import Spec
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.options import HuntOptions
from tests.in_process import refute
from tests.search.problems import problem

ANY = "pass"
GRAPH = Spec.parse("n: 2..10^5, m: 1..10^5\nrepeat m:\n    u: 1..n, v: 1..n")
EXAMPLE = "5 4\n1 2\n2 3\n5 1\n3 4\n"
HAS_A_LOOP = "any(u == v for u, v in rows[1:])"


def hunt(evaluator, task, spec, rounds=3000):
    options = HuntOptions(600, max_rounds=rounds, has_validator=False, spec=spec)
    hunter = Hunter(evaluator.prepared(task), options)
    hunter.hunt()
    return hunter.progress


def test_it_reaches_the_specs_bounds_and_shrinks_inside_them(evaluator):
    spec = Spec.parse("n: 2..10^5\na[n]: 7..10^9")
    task = problem("3\n9 8 9\n", ANY, "max(map(int, rows[1])) > 10**8")
    found = hunt(evaluator, task, spec).found
    assert isinstance(found, Finding) and found.input == "2\n100000001 7\n"


def test_a_find_that_breaks_a_habit_of_the_examples_says_so(evaluator):
    now = hunt(evaluator, problem(EXAMPLE, ANY, HAS_A_LOOP), GRAPH, rounds=200)
    assert "It breaks `u != v`, which every example keeps." in now.doubts
    assert GRAPH.check(now.found.input) is None


def test_a_doubtful_find_gives_way_to_a_surer_one(evaluator):
    task = problem(EXAMPLE, ANY, f"{HAS_A_LOOP} or len(rows) > 25")
    now = hunt(evaluator, task, GRAPH)
    _, *edges = map(str.split, now.found.input.splitlines())
    assert not now.doubts and len(edges) == 25 and all(u != v for u, v in edges)


def test_an_input_that_the_reference_reads_past_is_doubtful(evaluator):
    reference = "import sys; n, *a = sys.stdin.read().split(); print(len(a[: int(n)]))"
    changes = {"correct_python": reference, "wrong_code": "print(input())", "example_output": "2"}
    spec = Spec.parse("n: 1..9\na[2]: 1..9")
    now = hunt(evaluator, problem("2\n4 5\n", ANY, "", **changes), spec)
    assert "The reference reads past its end." in now.doubts


def test_the_readmes_example_goes_from_a_pasted_page_to_a_confirmed_counterexample(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "examples/painted-fence", tmp_path / "fence")
    command = ["hunt", "mine.cpp", "--reference", "brute.py", "--statement", "page.txt"]
    command += ["--max_rounds", "5000", "--timeout", "600", "--no_shrink"]
    derived = refute(tmp_path / "fence", *command)
    assert derived.returncode == 1 and derived.stdout.startswith("Unconfirmed finding")
    assert "l: 1..10^9, r: l..10^9" in derived.stdout
    own = refute(tmp_path / "fence", *command, "--spec", "counterexample.spec")
    assert own.returncode == 1 and own.stdout.startswith("Counterexample")
