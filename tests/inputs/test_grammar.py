import random
import re
import tracemalloc
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.inputs import edits, graph_shapes
from refute.inputs.builder import Builder
from refute.inputs.model import Model
from refute.inputs.notation import Clock, Name
from refute.inputs.parser import parse
from refute.inputs.rules.polygons import Convex
from refute.inputs.sources.examples.inference import infer
from refute.inputs.sources.examples.lines import LineReader
from refute.inputs.sources.examples.references import with_references
from refute.inputs.values import Distributions, constants
from refute.search.hunt.mutation import Mutator

# Examples; an input of another size that fits; one whose count is wrong.
FORMATS = {
    "a list": (["5\n3 1 4 1 5\n"], "2\n7 7\n", "2\n7 7 7\n"),
    "several tests": (
        ["3\n2 9\n1 2\n1 4\n5\n4 7\n1 1 2 3\n"],
        "1\n3 1\n4 5 6\n",
        "2\n3 1\n4 5 6\n",
    ),
    "a tree": (["4\n1 2\n1 3\n3 4\n", "2\n1 2\n"], "3\n1 2\n2 3\n", "3\n1 2\n"),
    "a first test with no edges": (
        ["3\n1 0\n3 3\n1 2\n2 3\n3 1\n5 2\n1 2\n2 3\n"],
        "1\n9 1\n4 5\n",
        "1\n9 2\n4 5\n",
    ),
    "a grid": (["2 5\n#..#.\n.....\n", "3 1\n#\n.\n#\n"], "1 2\n..\n", "1 2\n...\n"),
    "a binary string": (["2\n4\n1011\n6\n110010\n"], "1\n2\n01\n", "1\n2\n011\n"),
    "queries": (
        ["4 5\n1 2 30\n2 1\n1 4 17\n2 3\n2 4\n", "9 2\n2 7\n1 1 1\n"],
        "2 1\n2 2\n",
        "2 1\n2 2 2\n",
    ),
    "reals": (["2\n0.5 1.25\n-3 2.0\n", "1\n1 1\n"], "1\n7.5 0\n", "3\n7.5 0\n"),
    "times": (["3\n09:30\n23:05\n00:00\n"], "1\n12:00\n", "1\n12\n"),
    "a triangle": (["4\n1\n2 3\n4 5 6\n7 8 9 9\n"], "2\n1\n2 3\n", "2\n1\n2\n"),
    "lists in lines": (["3\n2 5 6\n0\n4 1 2 3 9\n"], "1\n1 8\n", "1\n2 8\n"),
    "a number that happens to be 1": (["9 3 1\n1 2\n2 2\n1 1\n"], "9 1 5\n1 2\n", "9 2 5\n1 2\n"),
    "until a mark": (["3 4\n5 6\n10 2\n0 0\n"], "1 1\n0 0\n", "1 1\n0\n"),
    "until the end": (["7 9\n8 30\n15 4\n99 21\n", "11 12\n"], "1 1\n2 2\n", "1\n"),
}


def builder_for(examples, seed=0):
    texts = [example.encode() for example in examples]
    grammar = infer(texts, LineReader(frozenset(), {}))[0]
    model = Model(grammar, [parse(grammar, text) for text in texts])
    return Builder(model, Distributions(random.Random(seed), [17]))


@pytest.mark.parametrize("name", FORMATS)
def test_the_grammar_of_the_examples_fits_other_sizes_and_no_wrong_count(name):
    examples, other, wrong = FORMATS[name]
    grammar = builder_for(examples).model.grammar
    assert parse(grammar, other.encode()) and not parse(grammar, wrong.encode())


@pytest.mark.parametrize("name", FORMATS)
def test_whatever_is_built_or_changed_reads_back_as_it_was(name):
    builder = builder_for(FORMATS[name][0])
    mutator, made = Mutator(builder), 0
    for size in range(1, 40):
        case = builder.build(builder.plan(size, 300))
        for _ in range(5):
            if case := case and mutator.mutant(case):
                assert parse(case.grammar, case.text).columns == case.columns
                made += 1
    assert made > 100


WORDS = st.sampled_from(
    ["0", "1", "2", "3", "-4", "007", "2.50", "ab", "?", "1:2", "09:30", "é", "", "9" * 30]
)


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.lists(WORDS, max_size=4), min_size=1, max_size=5), min_size=1, max_size=2)
)
def test_any_examples_have_a_grammar_that_reads_them(examples):
    texts = ["".join(" ".join(line) + "\n" for line in lines) for lines in examples]
    builder = builder_for(texts)
    unbounded = replace(builder.plan(4, 100), unbounded=frozenset(builder.model.grammar.fields))
    mutator, samples = Mutator(builder), builder.model.samples * 3
    built = [builder.build(builder.plan(4, 100)), builder.build(unbounded)]
    built += [*map(mutator.mutant, samples), *map(mutator.larger, samples)]
    assert all(builder.model.samples)
    assert all(case.text[-1:] in b"\n" for case in built if case)


@given(st.integers(1, 40), st.integers(0, 60), st.integers())
def test_a_connected_graph_is_connected_and_simple(vertices, extra, seed):
    count = min(vertices - 1 + extra, vertices * (vertices - 1) // 2)
    edges = graph_shapes.graph(vertices, count, random.Random(seed), connected=True)
    assert graph_shapes.is_connected(edges, vertices)
    assert len({frozenset(edge) for edge in edges if edge[0] != edge[1]}) == count == len(edges)
    assert all(0 <= end < vertices for edge in edges for end in edge)


def test_lists_with_one_count_lose_the_same_row():
    model = builder_for(["3\n1 2 3\n40 50 60\n", "5\n9 9 9 9 9\n8 8 8 8 8\n"]).model
    case = model.samples[0]
    columns = edits.without(model, case, case.spans[0], 1, 2)
    assert list(columns.values()) == [[2], [1, 3], [40, 60]]


def test_a_tree_stays_a_tree_when_an_edge_is_contracted():
    builder = builder_for(["4\n1 2\n2 3\n4 2\n", "3\n3 1\n2 3\n", "2\n2 1\n", "2\n1 2\n"])
    case = builder.model.samples[0]
    columns = edits.contracted(builder.model, case, case.spans[0], range(1))
    assert builder.repair(columns).text == b"3\n1 2\n3 1\n"


def test_constants_are_read_as_programs_and_statements_write_them():
    found = constants(["1e9+7; 1LL << 40; 200'001; 10**18; $2 \\cdot 10^{5}$; 1\\,000; x17"])
    assert {10**9 + 7, 2**40, 200_001, 10**18, 200_000, 1000} <= set(found) and 17 not in found


@given(st.sampled_from([Name.of(["Bob"]), Name.of(["a_1"]), Clock(1), Clock(2)]), st.integers(0))
def test_a_name_or_a_time_reads_back_as_its_number(notation, value):
    token = notation.spell(value)
    assert re.fullmatch(notation.pattern, token) and notation.read(token) == value


def test_a_declared_name_is_held_as_its_row_in_its_own_test():
    text, reader = b"2\n2\nann\nbo\nbo ann\n3\ncyd\nbo\nann\nann bo\n", LineReader(frozenset(), {})
    reader.names = True
    grammar = with_references(infer([text], reader)[0], [text])
    case = parse(grammar, text)
    assert [case.columns[i] for i, f in grammar.fields.items() if f.source] == [[2, 3], [1, 2]]
    assert case.text == text and not parse(grammar, text.replace(b"bo ann", b"cyd ann"))


@pytest.mark.parametrize(
    ("example", "is_convex"),
    [("3\n0 0\n9 2\n4 8\n", False), ("7\n0 0\n9 1\n14 5\n15 11\n8 20\n1 13\n-2 6\n", True)],
)
def test_with_no_validator_an_uncommon_rule_needs_more_than_a_coincidence(example, is_convex):
    builder = builder_for([example])
    builder.model.loosen(builder.rng)
    (rules,) = builder.model.rules.values()
    assert any(isinstance(rule, Convex) for rule in rules) == is_convex


def test_a_list_of_tests_is_no_table_and_keeps_each_tests_bounds():
    builder = builder_for(["2\n2\n1 2\n4\n2 4 1 1\n"])
    builder.model.loosen(builder.rng)
    texts = [builder.build(builder.plan(4, 100)).text for _ in range(300)]
    assert max(int(token) for text in texts for token in text.split()) == 4


def test_every_arrangement_of_a_long_list_takes_memory_in_proportion():
    column, distributions = list(range(5000)), Distributions(random.Random(0), [])
    tracemalloc.start()
    try:
        lengths = {len(distributions.arrange(column, 0, 10**9)) for _ in range(200)}
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert lengths == {5000} and peak < 5 << 20
