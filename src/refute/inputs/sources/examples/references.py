"""Finds the fields that name what an earlier list has declared, as edges name their towns.

Such a field is then held as a row's number in that list, which makes it a label like any other.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from refute.inputs.grammar import (
    Body,
    Choice,
    Count,
    Field,
    Grammar,
    Kind,
    Node,
    Repeat,
    nodes,
)
from refute.inputs.notation import Name
from refute.inputs.parser import parse


def with_references(grammar: Grammar, examples: Sequence[bytes]) -> Grammar:
    """The same grammar, if there are none."""
    cases = [case for given in examples if (case := parse(grammar, given))]
    declared: list[Field] = []
    for node in nodes(grammar.body):
        if not (isinstance(node, Field) and node.kind is Kind.NUMBER):
            continue
        values = [value for case in cases for value in case.columns[node.id]]
        if node.id in grammar.structural or node.decimals or not values:
            continue
        # Small numbers are labels as they stand.
        if not node.notation and max(values) <= max(case.weight for case in cases):
            continue
        for source in declared:
            if isinstance(source.notation, Name) == isinstance(node.notation, Name):
                changed = replace(node, notation=None, source=source)
                trial = Grammar(_replaced(grammar.body, {node.id: changed}))
                if all(parse(trial, case.text) for case in cases):
                    grammar = trial
                    break
        else:
            declared += [node] * any(node in r.own and _is_counted(r) for r in grammar.repeats)
    return grammar


def _is_counted(repeat: Repeat) -> bool:
    count = repeat.count
    return count.a is not None and count == Count(count.a, count.offset)


def _replaced(body: Body, fields: Mapping[int, Field]) -> Body:
    def new(node: Node) -> Node:
        if isinstance(node, Repeat):
            return replace(node, body=_replaced(node.body, fields))
        if isinstance(node, Choice):
            return replace(node, forms=tuple(_replaced(form, fields) for form in node.forms))
        return fields.get(node.id, node) if isinstance(node, Field) else node

    return tuple(map(new, body))
