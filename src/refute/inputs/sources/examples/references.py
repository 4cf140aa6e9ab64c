"""Finds the fields that name what an earlier list has declared, as roads name their towns.

Such a field is then held as a row's number in that list, which makes it a label like any other.
"""

from collections.abc import Sequence
from dataclasses import replace

from refute.inputs.grammar import Body, Choice, Count, Field, Grammar, Kind, Node, Repeat
from refute.inputs.notation import Name
from refute.inputs.parser import parse
from refute.inputs.sources.examples.inference import infer
from refute.inputs.sources.examples.lines import LineReader


def likeliest(examples: Sequence[bytes], reader: LineReader) -> list[Grammar]:
    """The grammars that fit, best first. Words that a list declares are taken for names."""
    found = infer(examples, reader)
    named = with_names(examples, reader) if len(word_lists(found[0])) > 1 else found[0]
    refers = any(field.source and field.source.notation for field in named.fields.values())
    return [named] * refers + found


def with_names(examples: Sequence[bytes], reader: LineReader) -> Grammar:
    """The best grammar in which each word is one value."""
    reader.names = True
    try:
        return with_references(infer(examples, reader)[0], examples)
    finally:
        reader.names = False


def word_lists(grammar: Grammar) -> list[Repeat]:
    return [r for r in grammar.repeats if any(field.kind is Kind.LETTER for field in r.own)]


def with_references(grammar: Grammar, examples: Sequence[bytes]) -> Grammar:
    """The same grammar, if there are none."""
    cases = [case for given in examples if (case := parse(grammar, given))]
    declared: list[Field] = []
    for node in grammar.fields.values():
        values = [value for case in cases for value in case.columns[node.id]]
        if node.kind is not Kind.NUMBER or node.id in grammar.structural or node.decimals:
            continue
        # Small numbers are labels as they stand.
        if not values or (not node.notation and max(values) <= max(c.weight for c in cases)):
            continue
        for source in declared:
            if isinstance(source.notation, Name) == isinstance(node.notation, Name):
                changed = replace(node, notation=None, source=source)
                trial = Grammar(_replaced(grammar.body, changed))
                if all(parse(trial, case.text) for case in cases):
                    grammar = trial
                    break
        else:
            declared += [node] * any(node in r.own and _is_counted(r) for r in grammar.repeats)
    return grammar


def _is_counted(repeat: Repeat) -> bool:
    count = repeat.count
    return count.a is not None and count == Count(count.a, count.offset)


def _replaced(body: Body, field: Field) -> Body:
    def new(node: Node) -> Node:
        if isinstance(node, Repeat):
            return replace(node, body=_replaced(node.body, field))
        if isinstance(node, Choice):
            return replace(node, forms=tuple(_replaced(form, field) for form in node.forms))
        return field if isinstance(node, Field) and node.id == field.id else node

    return tuple(map(new, body))
