import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.inputs.builder import Builder
from refute.inputs.spec.scanner import SpecError
from refute.inputs.spec.spec import Spec

TREES = """t: 1..10^4                    # statement
repeat t:
    n: 2..2*10^5              # statement
    a[n]: -10^9..10^9
    repeat n-1 as edges:
        u: 1..n, v: 1..n
    edges form a tree
    a is distinct             # guess: true in the examples
sum(n) <= 2*10^5
"""
# A spec, an input that keeps it, and one that breaks it with the place and the spec's line.
CASES = {
    "trees": (TREES, "1\n3\n1 2 3\n1 2\n3 2\n", "1\n3\n1 2 3\n1 2\n2 1\n", (4, 1, 7)),
    "a sum over tests": (
        "t: 1..9\nrepeat t:\n n: 1..9\nsum(n) <= 10",
        "2\n5\n5",
        "2\n5\n6",
        (4, 1, 4),
    ),
    "a stated sum": (
        "n: 1..9, s: n..99\na[n]: 1..99\nsum(a) = s",
        "2 5\n2 3",
        "2 5\n2 2",
        (1, 3, 3),
    ),
    "ranges": (
        "n: 2..99, q: 1..99\nrepeat q:\n l: 1..n, r: 1..n\n l < r",
        "5 1\n2 5",
        "5 2\n2 5\n3 3",
        (3, 3, 4),
    ),
    "a simple graph": (
        "n: 2..99, m: n-1..min(n*(n-1)/2, 99)\nrepeat m:\n u: 1..n, v: 1..n\n u != v\n"
        "u, v are distinct in any order\nu, v form a connected graph",
        "3 2\n1 2\n3 1",
        "3 4\n1 2\n1 2\n1 2\n1 2",
        (1, 3, 1),
    ),
    "queries": (
        'n: 1..9, q: 1..9\nrepeat q:\n either "+", x: 1..n\n or "?", l: 1..n, r: l..n',
        "3 2\n+ 1\n? 2 3",
        "3 2\n+ 1\n? 3 2",
        (3, 5, 4),
    ),
    "a maze": (
        'h: 2..9, w: 1..9\nh*w <= 20\nrepeat h:\n g: [#.ES]{w}\ng has each of "ES" once',
        "2 2\nS.\n#E",
        "2 2\nS.\n#x",
        (3, 2, 4),
    ),
    "a word that is too long": (
        "n: 1..9\ns: [a-z]{n}, t: [a-z]{1..3}",
        "2\nab c",
        "2\nabc",
        (2, 3, 2),
    ),
    "reals": (
        "p: 0.1..1 with 3 decimals, q: p..2 with 1 decimals",
        "0.25 0.3",
        "0.25 0.2",
        (1, 6, 1),
    ),
    "an end mark": (
        'repeat 1..9 until "0 0":\n a: 1..9, b: 1..9',
        "1 2\n0 0",
        "1 2\n0 0\n1",
        (3, 1, 1),
    ),
    "parents": ("n: 1..99\np[n-1]: 1..row", "1\n", "3\n1 3", (2, 3, 2)),
    "names": (
        "n: 2..9, m: 1..9\nrepeat n:\n s: [a-z]{1..5}\ns is distinct\nrepeat m:\n u: one of s",
        "2 1\nann\nbo\nbo",
        "2 1\nann\nbo\ncy",
        (4, 1, 6),
    ),
    "times and fractions": (
        'at: 08:00..17:30, a: 1..9 & "/" & b: 1..9',
        "09:15 3/4",
        "17:31 3/4",
        (1, 1, 1),
    ),
    "every row": ("a[1..9]: -5..5\na != 0\nlen(a) % 2 = 0", "1 -1", "1 0", (1, 3, 2)),
    "a prime": ("p: 2..10^18\nprime(p) = 1", "998244353", "3215031751", (1, 1, 2)),
    "leading zeros": ("n: 0..99", "7", "07", (1, 1, 1)),
    "a sentence": ("s: [ a-z]{1..20}", "a  b", "a  B", (1, 4, 1)),
}


@pytest.mark.parametrize("name", CASES)
def test_a_spec_says_which_of_its_lines_rejects_which_token(name):
    text, valid, invalid, place = CASES[name]
    spec = Spec.parse(text)
    assert spec.check(valid) is None
    violation = spec.check(invalid)
    assert (violation.line, violation.column, violation.spec_line) == place


@pytest.mark.parametrize("name", CASES)
def test_a_spec_prints_without_loss_and_its_samples_vary(name):
    spec = Spec.parse(CASES[name][0])
    assert Spec.parse(str(spec)) == spec == pickle.loads(pickle.dumps(spec))
    samples = spec.sample(10, seed=1)
    assert len(set(samples)) == 10 and samples == spec.sample(10, seed=1)


def test_sampled_trees_are_trees():
    for sample in Spec.parse(TREES).sample(10):
        tokens = iter(map(int, sample.split()))
        for _ in range(next(tokens)):
            n = next(tokens)
            assert len({next(tokens) for _ in range(n)}) == n
            group = list(range(n + 1))
            for _ in range(n - 1):
                u, v = group[next(tokens)], group[next(tokens)]
                assert u != v
                group = [u if each == v else each for each in group]


def test_files_as_people_save_them_read_as_clean_ones():
    spec = Spec.parse("\ufeff" + TREES.replace("    ", "\t").replace("\n", " \r\n"))
    assert spec == Spec.parse(TREES)
    assert spec.check(b"\xef\xbb\xbf1\r\n2 \r\n 1  2\r\n1\t2\r\n\r\n") is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n: 1.10", "s, line 1, column 8: expected '..' and an upper bound"),
        ("n: 1..9\n  m: 1..9", "s, line 2, column 3: only the lines under"),
        ("n: 1..m", "s, line 1, column 7: m is not declared"),
        ("a[3]: 1..9\nb: 1..a", "s, line 2, column 7: a has many values"),
        (
            "a[3]: 1..9\na is distinkt",
            "s, line 2, column 3: no rule says 'is distinkt'; the nearest is 'is distinct'",
        ),
        ("n: 5..4", "s, line 1, column 1: no value of n"),
        ("a[10^18]: 1..9", "s: even its smallest input has more than"),
        ("a[10^6]: 10^300..10^301", "s: even its smallest input has more than 64 MB"),
        ("spec 2\nn: 1..9", "s, line 1, column 7: a newer release"),
        ("n: 1.." + "(" * 999, "the formula has more than 60 terms"),
        ("n: __import__('os')..9", "s, line 1, column 4: expected a number or a name"),
        ("", "s: it describes no value"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(SpecError) as error:
        Spec.parse(text, "s")
    assert message in str(error.value)


def test_a_spec_that_cannot_be_met_is_refused_when_it_is_sampled():
    with pytest.raises(SpecError, match="line 1: no input was found"):
        Spec.parse("a[5]: 1..3\na is distinct").sample(1)


def test_a_large_spec_that_cannot_be_met_gets_few_tries(monkeypatch):
    tries = []
    monkeypatch.setattr(Builder, "build", lambda _, plan: tries.append(plan))
    with pytest.raises(SpecError, match="no input was found"):
        Spec.parse("a[10^5]: 1..9\na is distinct").sample(1)
    assert len(tries) == 5


PIECES = sorted({piece for text, *_ in CASES.values() for piece in text.split(" ")})
LINES = sorted({line for text, *_ in CASES.values() for line in text.split("\n")})


@settings(max_examples=400)
@given(st.sampled_from(list(CASES.values())), st.sampled_from(" \n"), st.data())
def test_any_changed_spec_is_refused_clearly_or_works(case, separator, data):
    parts = case[0].split(separator)
    for _ in range(data.draw(st.integers(1, 2))):
        at, lost = data.draw(st.integers(0, len(parts))), data.draw(st.integers(0, 1))
        parts[at : at + lost] = [data.draw(st.sampled_from(PIECES if separator == " " else LINES))]
    try:
        spec = Spec.parse(separator.join(parts))
    except SpecError:
        return
    assert Spec.parse(str(spec)) == spec
    spec.check(case[1])
    try:
        samples = spec.sample(2)
    except SpecError:
        return
    assert not any(map(spec.check, samples))


NAMED = "n: 2..5\na[n]: 1..9\na is distinct\n"


@pytest.mark.parametrize(
    ("text", "good", "bad"),
    [
        ("n: 2..9\na[n]: [a-z]{1..5}\na is distinct\na is sorted", "2\naa b", "2\nb aa"),
        ("s: [a-z]{1..5}\na[2]: 1..9\nlen(s) <= sum(a)", "ab\n1 1", "abc\n1 1"),
        (NAMED + "u: one of a, v: one of a\nu != v", "2\n5 3\n3 5", "2\n5 3\n3 3"),
        (NAMED + "a is sorted\nu: one of a, v: one of a\nu < v", "2\n3 5\n3 5", "2\n3 5\n5 3"),
        ("s: [v^]{2}", "^v", "av"),
    ],
)
def test_values_are_compared_as_they_are_written(text, good, bad):
    spec = Spec.parse(text)
    assert spec.check(good) is None and spec.check(bad)
    assert Spec.parse(str(spec)) == spec and len(spec.sample(5)) == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NAMED + "w: one of a\nw > 2", "line 5, column 1: w is `one of` a list"),
        (NAMED + "b[2]: one of a\nb is sorted", "a range in place of `one of`"),
        (
            "(x: 0..9, y: 0..9, r: 0..9 with 2 decimals)[2]\nx, y, r form disjoint circles",
            "the same number of decimals",
        ),
        ("a[2]: 0..9 with 1 decimals\na has at least one 1", "not for reals"),
        ("s: [0-9]{3}\ns has at least one 1", "one of its letters"),
        ("s: [^#]{3}", "line 1, column 4: list the letters that are allowed"),
    ],
)
def test_a_line_that_would_mean_something_else_is_refused(text, message):
    with pytest.raises(SpecError) as error:
        Spec.parse(text)
    assert message in str(error.value)


@pytest.mark.parametrize("bad_row", [None, 1, 256, 257, 600, 700])
@pytest.mark.parametrize("bad", ["5 x", "5", "05 1", "5 10"])
def test_a_long_list_is_checked_in_every_row(bad_row, bad):
    spec = Spec.parse("n: 1..999\nrepeat n:\n    a: 1..9, b: -9..9")
    rows = (bad if row == bad_row else f"{row % 9 + 1} -3" for row in range(1, 701))
    text = "700\n" + "".join(f"{row}\n" for row in rows)
    if bad_row:
        assert spec.check(text).line == bad_row + 1
    else:
        assert spec.check(text) is None and spec.case_of(text).text == text.encode()


@pytest.mark.parametrize("length", ["n", "1..999"])
def test_a_long_word_is_read_as_a_short_one_is(length):
    spec = Spec.parse(f"n: 1..999\ns: [ab]{{{length}}}, k: 0..9\n")
    text = f"600\n{'ab' * 300} 7\n"
    assert spec.case_of(text).text == text.encode()
    violation = spec.check(text.replace("ab 7", "ac 7"))
    assert (violation.line, violation.column) == (2, 600)
    assert spec.check(text.replace("ab 7", "ab" * 300 + " 7"))
