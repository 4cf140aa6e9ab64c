import pytest

from refute.inputs.reach import Reach
from refute.inputs.spec.spec import Spec
from refute.inputs.stated_model import StatedModel

TESTS = "t: 1..3\nrepeat t:\n  n: 1..5, k: 0..n\n  a[n]: -9..9\nsum(n) <= 6\n"
GRAPH = "n: 2..9, m: 0..n*(n-1)/2\nrepeat m:\n  u: 1..n, v: 1..n\n  u < v\n"
QUERIES = 'q: 1..9\nrepeat q:\n  either "add", x: 1..row\n  or "ask", s: [ab]{1..3}\n'


def reach_of(spec: Spec) -> Reach:
    return Reach(spec.model(), {i: spec.name_of(i) for i in spec.grammar.fields})


def reached(text: str, given: str) -> set[str]:
    spec = Spec.parse(text)
    assert spec.check(given) is None
    return set(map(str, reach_of(spec).of(spec.case_of(given))))


@pytest.mark.parametrize(
    ("text", "goals"),
    [
        (TESTS, "t = 1; t = 3; n = 1; n = 5; k = 0; k = n; a = -9; a = 9; sum(n) = 6"),
        (GRAPH, "n = 2; n = 9; m = 0; m = n*(n-1)/2; u = 1; u = n-1; v = u+1; v = n"),
        ("n: 1..99\nn % 2 = 0\n", "n = 2; n = 98"),
        ("n: 1..9, m: 1..9\nn*m < 50\n", "n = 1; n = 9; m = 1; m = 9; n*m = 50-1"),
        ("x: 0..1 with 2 decimals, c: [a-z]\n", 'x = 0.00; x = 1.00; c has "a"; c has "z"'),
        ("a[3]: 7..7\na is sorted\n", "a has equal neighbours"),
        ("a[3]: 1..5\na is sorted\na is distinct\n", "a = 1; a = 5"),
        ("n: 1..10^1500\n", "n = 1"),
    ],
)
def test_the_goals_of_a_spec(text, goals):
    found = list(map(str, reach_of(Spec.parse(text)).goals))
    assert found == goals.split("; ")


@pytest.mark.parametrize(
    ("text", "given", "goals"),
    [
        (TESTS, "2\n2 1\n0 0\n3 2\n1 2 3\n", set()),
        (TESTS, "2\n2 1\n0 9\n4 4\n1 2 3 4\n", {"a = 9", "k = n", "sum(n) = 6"}),
        (GRAPH, "5 1\n2 4\n", set()),
        (GRAPH, "3 3\n1 3\n1 3\n1 3\n", {"m = n*(n-1)/2", "u = 1", "v = n"}),
        (GRAPH, "5 2\n2 4\n2 3\n", {"v = u+1"}),
        ("n: 1..9\na[n]: 0..row*2\n", "2\n1 4\n", {"a = row*2"}),
        ("a[2]: 0..9\nb[2]: 0..9\na <= b\n", "1 2\n2 2\n", {"a = b"}),
        ("repeat 2:\n  s: [a-z]{1..3}\ns is distinct\n", "ab\nqqq\n", {"the length of s = 3"}),
        (
            QUERIES,
            "2\nask aa\nadd 2\n",
            {'the kind of query is "add"', 'the kind of query is "ask"', 's has "a"', "x = row"},
        ),
    ],
)
def test_what_an_input_reaches(text, given, goals):
    assert reached(text, given) == goals


@pytest.mark.parametrize("text", [TESTS, GRAPH, QUERIES])
def test_samples_reach_every_goal_and_no_other(text):
    spec = Spec.parse(text)
    reach = reach_of(spec)
    found = set().union(*(reach.of(spec.case_of(each)) for each in spec.sample(150)))
    assert found == set(reach.goals)


def test_a_model_that_starts_from_a_spec_keeps_its_limits_on_sums():
    model = StatedModel(Spec.parse(TESTS).model([b"1\n1 1\n1\n"]))
    assert "sum(n) = 6" in map(str, Reach(model).goals)
