import random

import pytest

from refute.inputs.parser import parse
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.learner import Learner
from refute.search.hunt.options import HuntOptions
from refute.search.task_runner import TaskRunner
from tests.search.problems import problem

SIZE = "n = int(input()); assert 2 <= n <= 200000\n"
LIST = SIZE + "a = list(map(int, input().split())); assert len(a) == n\n"


@pytest.fixture
def learn(evaluator):
    """Returns what was learnt, its fields by name, and the share of its inputs that are valid."""

    def learn(example, validator, **changes):
        prepared = evaluator.prepared(problem(example, validator, "False", **changes))
        with TaskRunner(prepared, replays=True) as runner:
            learnt = Learner(runner, random.Random(0), 10).learn([example.encode()])
            cases = [learnt.builder.build(learnt.builder.plan(20, 100)) for _ in range(30)]
            share = len(runner.valid_cases([*filter(None, cases)])) / len(cases)
        return learnt.builder.model, {name: i for i, name in learnt.names.items()}, share

    return learn


def test_the_largest_sizes_and_the_names_are_known_at_once(learn):
    model, ids, share = learn("2\n1 1\n", LIST + "assert all(-7 <= x <= n for x in a)")
    assert (model.largest(ids["n"]), model.largest(ids["a"])) == (200000, 200000)
    assert (model.domains[ids["a"]].low, model.all_rules(), share) == (-7, [], 1)


def test_a_rule_that_is_checked_in_code_is_found_by_probing(learn):
    tree = (
        "group = list(range(n + 1))\n"
        "for _ in range(n - 1):\n"
        "    u, v = map(int, input().split()); assert 1 <= u <= n and 1 <= v <= n\n"
        "    assert group[u] != group[v]\n"
        "    group = [group[u] if each == group[v] else each for each in group]"
    )
    model, ids, share = learn("4\n1 2\n2 3\n2 4\n", SIZE + tree)
    assert model.largest(ids["n"]) == 200000 and share > 0.8


def test_a_bound_that_is_not_read_is_found_by_probing(learn):
    model, ids, share = learn("2\n1 5\n", LIST + "assert all(0 < x and x * x < 10**6 for x in a)")
    assert model.largest(ids["n"]) == 200000 and model.domains[ids["a"]].low == 1 and share > 0.8


def test_a_valid_input_corrects_a_misread_bound(learn):
    lenient = "for x in a:\n    assert 0 <= x <= 99\n    if x % 2: continue\n    assert x <= 10"
    model, ids, _ = learn("2\n1 2\n", LIST + lenient)
    assert model.domains[ids["a"]].high == 10
    model.see([parse(model.grammar, b"2\n1 51\n")])
    assert model.domains[ids["a"]].high == 51 and not model.is_stated(ids["a"])


def test_the_statement_is_read_where_the_validator_cannot_be(learn):
    page = (
        "Input\n\nThe first line contains an integer $k$ ($2 \\le k \\le 200000$). The second "
        "line contains $k$ integers $w_1, \\ldots, w_k$ ($1 \\le w_i \\le 50$).\n\nOutput\n\nIt."
    )
    hidden = LIST + "assert all(0 < x <= 50 for x in a)"
    model, ids, share = learn("2\n1 5\n", f"exec({hidden!r})", statement=page)
    assert (model.largest(ids["k"]), model.largest(ids["w"]), share) == (200000, 50, 1)


@pytest.mark.parametrize("expects_slow", [False, True])
def test_a_spec_that_knows_the_sizes_is_kept_for_a_slow_target(
    evaluator, monkeypatch, expects_slow
):
    """Another grammar may give more valid inputs, but it would not know how large they can be."""
    tries = []
    monkeypatch.setattr(Learner, "relearn", lambda *_: tries.append(None))
    prepared = evaluator.prepared(problem("2\n1 1\n", LIST + "assert 0 <= min(a) <= 9", "False"))
    options = HuntOptions(600, 0, max_rounds=1, expects_slow=expects_slow)
    hunter = Hunter(prepared, options)
    with hunter.runner:
        hunter._learn()
        hunter._relearn()
    assert bool(tries) != expects_slow
