import random
from collections import defaultdict, deque

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.inputs.builder import Builder
from refute.inputs.spec.spec import Spec
from refute.inputs.stated_model import StatedModel
from refute.inputs.values import Distributions
from refute.search.hunt.hacks.description import describe
from refute.search.hunt.hacks.recipe_builder import RecipeBuilder
from refute.search.hunt.hacks.recipes import Graph, Level, Recipe, Recipes
from refute.search.hunt.hacks.worst_cases import COSTLY_ORDERS, SPFA_SHAPE

TESTS = "t: 1..10^4\nrepeat t:\n    n: 1..2*10^5\n    a[n]: 1..10^9\nsum(n) <= 2*10^5"
TREE = "n: 2..10^5\nrepeat n-1 as edges:\n    u: 1..n, v: 1..n\nedges form a tree"
GRAPH = "n: 2..10^5, m: 1..2*10^5\nrepeat m:\n    u: 1..n, v: 1..n, w: 1..10^9"
QUERIES = "n: 1..10^5, q: 1..10^5\na[n]: -9..9\nrepeat q:\n    l: 1..n, r: l..n"
SUBSETS = "n: 1..10^6, k: 1..20\na[n]: 0..10^18\nb[k]: 1..n"


class Inputs:
    def __init__(self, text):
        self.spec, rng = Spec.parse(f"spec 1\n{text}\n"), random.Random(0)
        self.model = self.spec.model()
        self.ids = {self.spec.name_of(i): i for i in self.model.grammar.fields}
        self.builder = RecipeBuilder(Builder(self.model, Distributions(rng, [])), [])

    def columns(self, recipe, budget):
        case = self.builder.build(recipe, budget)
        return {name: case.columns[i] for name, i in self.ids.items()}

    def with_graph(self, *graph):
        return Recipe(0, graphs=dict.fromkeys(self.model.edges, Graph(*graph)))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.sampled_from([TESTS, TREE, GRAPH, QUERIES, SUBSETS]), st.integers(0, 10**6))
def test_any_recipe_gives_the_same_valid_input_within_its_budget(text, seed):
    inputs = Inputs(text)
    recipes = Recipes(inputs.model, random.Random(seed))
    recipe = recipes.changed(Recipe(seed), seed % 8)
    case = inputs.builder.build(recipe, 600)
    assert inputs.spec.check(case.text) is None and case.weight <= 600
    assert inputs.builder.build(recipe, 600).text == case.text


def test_a_bound_on_a_sum_is_spent_on_one_test_or_on_many():
    inputs = Inputs(TESTS)
    one, many, *_ = Recipes(inputs.model, random.Random(0)).sizings()
    assert inputs.columns(one, 10**6)["n"] == [200_000]
    assert inputs.columns(many, 10**6)["n"] == [20] * 10_000


def test_a_small_size_is_not_cut_with_the_large_ones():
    columns = Inputs(SUBSETS).columns(Recipe(0), 1000)
    assert columns["k"] == [20] and 950 < columns["n"][0] < 1000


def test_a_level_sets_one_size():
    inputs = Inputs(QUERIES)
    recipe = Recipe(0, {inputs.ids["n"]: Level.ROOT, inputs.ids["q"]: Level.LEAST})
    assert inputs.builder.build(recipe).text.startswith(b"316 1\n")


def quicksort_depth(values, pivot_of):
    deepest, parts = 0, [(0, len(values) - 1, 0)]
    while parts:
        low, high, depth = parts.pop()
        deepest, i, j, pivot = max(deepest, depth), low, high, pivot_of(values, low, high)
        while i <= j:
            while values[i] < pivot:
                i += 1
            while values[j] > pivot:
                j -= 1
            if i <= j:
                values[i], values[j], i, j = values[j], values[i], i + 1, j - 1
        parts += [(a, b, depth + 1) for a, b in ((low, j), (i, high)) if a < b]
    return deepest


@pytest.mark.parametrize(
    ("order", "pivot_of"),
    [
        ("against a middle pivot", lambda a, low, high: a[(low + high) // 2]),
        (
            "against a median of three",
            lambda a, low, high: sorted((a[low], a[(low + high + 1) // 2], a[high]))[1],
        ),
    ],
)
def test_quicksort_goes_deep_on_the_order_made_against_its_pivot(order, pivot_of):
    rng = random.Random(0)
    values = rng.sample(range(10**6), 800)
    ordered = COSTLY_ORDERS[order](values, 0, 10**6, rng)
    assert sorted(ordered) == sorted(values)
    assert quicksort_depth(values, pivot_of) < 40 < 150 < quicksort_depth(ordered, pivot_of)


def spfa_visits(columns):
    leaving = defaultdict(list)
    for u, v, w in zip(columns["u"], columns["v"], columns["w"], strict=True):
        leaving[u].append((v, w))
        leaving[v].append((u, w))
    distance, queue, waiting, visits = {1: 0}, deque([1]), {1}, 0
    while queue:
        waiting.remove(u := queue.popleft())
        visits += 1
        for v, w in leaving[u]:
            if distance[u] + w < distance.get(v, 10**99):
                distance[v] = distance[u] + w
                queue += [v] * (v not in waiting)
                waiting.add(v)
    return visits


def test_spfa_visits_each_vertex_of_its_grid_many_times():
    inputs = Inputs(GRAPH)
    plain, grid = (
        inputs.columns(each, 20_000) for each in (Recipe(0), inputs.with_graph(SPFA_SHAPE))
    )
    assert spfa_visits(grid) > 15 * spfa_visits(plain) > 1000


@pytest.mark.parametrize("swaps", [False, True])
def test_a_union_find_without_ranks_gets_a_chain_whichever_way_it_joins(swaps):
    def depth(columns):
        above, deepest = {}, 0
        for ends in zip(columns["u"], columns["v"], strict=True):
            roots = []
            for vertex in ends[:: -1 if swaps else 1]:
                steps = 0
                while vertex in above:
                    vertex, steps = above[vertex], steps + 1
                roots, deepest = [*roots, vertex], max(deepest, steps)
            above[roots[0]] = roots[1]
        return deepest

    inputs = Inputs(TREE)
    classics = Recipes(inputs.model, random.Random(0)).classics(Recipe(0))
    assert max(depth(inputs.columns(each, 400)) for each in classics if each.graphs) > 190


def test_an_input_is_described_by_its_names_and_its_shape():
    inputs = Inputs(GRAPH)
    names = {i: name for name, i in inputs.ids.items()}
    levels = dict.fromkeys(inputs.model.sizes | inputs.model.labels, Level.ROOT)
    recipe = Recipe(0, levels, {inputs.ids["w"]: "largest"}, {}, inputs.with_graph("star").graphs)
    assert describe(inputs.builder.build(recipe), inputs.model, names, recipe) == (
        "n = 316; m = 447; u and v: edges in the shape 'star', in order; w: all 1000000000"
    )


@pytest.mark.parametrize("is_guessed", [True, False])
def test_only_a_guessed_bound_is_stretched_to_a_size(is_guessed):
    inputs = Inputs("n: 1..10^5\nrepeat n:\n    p: 0..9")
    model = inputs.spec.model([b"2\n0\n9\n"])
    position = inputs.ids["p"]
    model = StatedModel(model, [(position, 1)] * is_guessed)
    builder = RecipeBuilder(Builder(model, Distributions(random.Random(0), [])), [])
    recipe = next(Recipes(model, random.Random(0)).classics(Recipe(0)))
    assert (max(builder.build(recipe, 1000).columns[position]) > 500) == is_guessed
