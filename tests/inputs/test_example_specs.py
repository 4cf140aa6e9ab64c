import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute import InputError
from refute.inputs.sources.examples.spec import spec_from_examples
from refute.inputs.spec.syntax import text_lines


def derived(*examples):
    spec = spec_from_examples([each.encode() for each in examples])
    assert all(node.note.startswith("guess: ") for _, node in text_lines(spec.lines))
    assert [spec.check(each) for each in examples] == [None] * len(examples)
    return "\n".join(text for text, _ in text_lines(spec.lines))


@pytest.mark.parametrize(
    ("examples", "expected"),
    [
        (["5\n30 10 40 10 50\n", "2\n9 70\n"], "n: 1..10\na[n]: 1..70"),
        (
            ["4\n1 2\n4 2\n3 1\n", "6\n2 1\n3 1\n4 6\n6 1\n5 3\n"],
            "n: 2..12\nrepeat n-1:\n    u: 1..n, v: 1..n\nu, v form a tree",
        ),
        (
            ["9 5\nadd 3 70\nask 9\nadd 1 20\nask 2\nask 2\n"],
            "n: 1..9, m: 1..10\nrepeat m:\n"
            '    either "add", x: 1..3, y: 1..70\n    or "ask", z: 1..n',
        ),
        (
            ["3 4\n.#..\n..#.\n##..\n", "2 3\n#.#\n#.#\n"],
            "n: 1..8, m: 1..8\nrepeat n:\n    s: [#.]{m}",
        ),
        (
            ["17 40\n35 20\n17 40\n0 0\n", "90 35\n0 0\n"],
            'repeat 1..8 until "0 0":\n    a: 1..90, b: 1..40\na != b',
        ),
        (
            ["09:30 2.5 3/4\r\n", "17:05  -0.25 1/8 "],
            's: 00:01..17:05, x: -0.25..2.5 with 2 decimals, y: 1..3 & "/" & z: 1..8',
        ),
    ],
    ids=["list", "tree", "queries", "grid", "end mark", "notations"],
)
def test_examples_give_their_layout_and_habits(examples, expected):
    assert derived(*examples) == expected


TOKENS = st.sampled_from(["0", "1", "2", "3", "-1", "07", "1.5", "ab", "#.", '"', "]-", "é", ""])
LINES = st.lists(st.lists(TOKENS, max_size=3).map(" ".join), min_size=1, max_size=4)


@settings(max_examples=40)
@given(st.lists(LINES.map("\n".join), min_size=1, max_size=2))
def test_any_examples_are_accepted(examples):
    derived(*examples)


def test_an_example_too_large_for_inference_gives_plain_lines():
    assert derived("12 345678\n" * 20_001) == "repeat 1..20001:\n    s: [ 1-8]{1..9}"


def test_what_is_no_text_is_refused():
    with pytest.raises(InputError, match=r"the character '\\x01', which is not text"):
        spec_from_examples([b"a\x01\n"])
    with pytest.raises(InputError, match="no example"):
        spec_from_examples([])
