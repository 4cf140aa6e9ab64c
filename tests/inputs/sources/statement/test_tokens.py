"""Fitting a layout with no types to an example."""

import pytest

from refute.inputs.sources.statement.tokens import read_tokens
from refute.inputs.spec.expressions import Variable, number
from refute.inputs.spec.syntax import Block, Form, Forms, Items, Line, Literal, Range, Value

N, A, B = Value("n"), Value("a"), Value("b")
LIST = (Line((N,)), Line((Items((A,), Variable("n")),)))


def test_each_value_gets_its_tokens() -> None:
    assert read_tokens(LIST, b"2\r\n\n7  x \n") == {N: ["2"], A: ["7", "x"]}
    assert read_tokens(LIST, b"0\n") == {N: ["0"]}


@pytest.mark.parametrize("example", [b"", b"2\n1\n2\n", b"1\n1 2\n", b"1\n1\n1\n", b"x\n1\n"])
def test_an_example_of_another_layout_does_not_fit(example: bytes) -> None:
    assert read_tokens(LIST, example) is None


def test_queries_up_to_an_end_mark() -> None:
    first = Value("a", joined=True)
    forms = Forms((Form("+", (first, Literal("/", joined=True), B)), Form("?")))
    layout = (Block(Range(number(1), number(9)), (forms,), until="end"),)
    assert read_tokens(layout, b"+ 1/25\n?\nend\n") == {first: ["1"], B: ["25"]}
    assert read_tokens(layout, b"?\n") is None


def test_a_huge_count_of_empty_lines_ends() -> None:
    layout = (Line((N,)), Block(Variable("n"), (Line((Items((A,), number(0)),)),)))
    assert read_tokens(layout, b"1000000000000\n") is None
