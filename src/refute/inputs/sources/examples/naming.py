"""Gives the fields of a learnt model the names that a statement would give them."""

from collections.abc import Iterator
from itertools import count

from refute.inputs.grammar import Break, Field, Kind, Repeat, nodes
from refute.inputs.model import Model


def field_names(model: Model) -> dict[int, str]:
    """A different name for each field that the input shows."""
    names: dict[int, str] = {}
    taken: set[str] = set()
    for field in model.grammar.fields.values():
        if field.kind is not Kind.LENGTH:
            name = next(each for each in _numbered(_usual(model, field)) if each not in taken)
            names[field.id] = name
            taken.add(name)
    return names


def _usual(model: Model, field: Field) -> str:
    """The letters that suit it, the most usual first."""
    grammar = model.grammar
    if field.id in grammar.sizes | model.labels:
        return "t" if counts_tests(model, field.id) else "nmkq"
    if field.kind is not Kind.NUMBER or field.notation:
        return "swp"
    if any(field.id in pair for pair in model.edges.values()):
        return "uv"
    return "abcdefgh" if any(field in repeat.own for repeat in grammar.repeats) else "xyz"


def counts_tests(model: Model, field: int) -> bool:
    """Whether the input is this number, and so many groups of lines."""
    match model.grammar.body:
        case (Field(id=first), Break(), Repeat(body=body)) if first == field:
            return sum(isinstance(node, Break) for node in nodes(body)) > 1
    return False


def _numbered(letters: str) -> Iterator[str]:
    yield from letters
    yield from (f"{letter}{number}" for number in count(2) for letter in letters)
