"""Builds the input of a recipe, at any size up to the largest."""

import math
import random
from collections.abc import Iterator
from dataclasses import replace

from refute.inputs import graph_shapes
from refute.inputs.builder import MAX_VALUES, Builder
from refute.inputs.case import Case
from refute.inputs.edge_lists import EdgeList
from refute.inputs.grammar import Columns, Repeat, Scope
from refute.inputs.orders import Order
from refute.inputs.patterns import patterned
from refute.inputs.values import Distribution, Distributions
from refute.search.hunt.hacks import worst_cases
from refute.search.hunt.hacks.recipes import Graph, Level, Recipe

# Smaller sizes are cut last: they take little room, and the cost may be exponential in them.
_SMALL_SIZE = 32
# Enough halvings to find the sizes that fill a budget to within a few in a hundred.
_BISECTIONS = 12
_LEAST_SCALE = 1e-7


class RecipeBuilder:
    """`builder` lends its model, and the share of inputs that keep its optional rules."""

    def __init__(self, builder: Builder, numbers: list[int]) -> None:
        self._builder, self._numbers = builder, numbers
        self._grammar = grammar = builder.model.grammar
        self._around = {
            i: [each for each in grammar.repeats if field in each.fields]
            for i, field in grammar.fields.items()
        }

    def weight(self, recipe: Recipe, budget: int = MAX_VALUES) -> int:
        """About how many values `build` gives."""
        return self._grammar.weight(self._sizes(recipe, budget))

    def build(self, recipe: Recipe, budget: int = MAX_VALUES) -> Case | None:
        """With at most about `budget` values. The same arguments give the same input."""
        distributions = Distributions(random.Random(recipe.seed), self._numbers)
        builder, sizes = Builder(self._builder.model, distributions), self._sizes(recipe, budget)
        builder.optional, builder.waive_chance = self._builder.optional, self._builder.waive_chance
        if recipe.is_pattern:
            longest = max(map(builder.model.largest, builder.model.sizes), default=1)
            return patterned(builder, recipe.seed, max(longest, 1), budget)
        plan = builder.plan(1, 1)
        sources = {i: self._source(recipe, i, sizes) for i in self._grammar.fields}
        given: Columns = {}
        for repeat in self._grammar.repeats:
            if graph := recipe.graphs.get(repeat.id):
                given |= self._edges(graph, repeat, sizes, _own_rng(recipe, repeat.id, "graph"))
        room = min(4 * self._grammar.weight(sizes) + budget, 2 * MAX_VALUES)
        plan = replace(plan, sources=sources, caps=sizes, exact=frozenset(sizes))
        return builder.build(replace(plan, arranges=0, max_values=room), given or None)

    def _sizes(self, recipe: Recipe, budget: int) -> Scope:
        """The recipe's sizes, all cut by one factor until they fit. Some are spared at first."""
        model, weight = self._builder.model, self._grammar.weight
        sizes = self._scaled(recipe, Scope())
        cut = model.sizes | {each.vertices for each in model.graphs.values()}
        stages = ((cut - {recipe.focus}, _SMALL_SIZE), (cut, _SMALL_SIZE), (cut, 1))
        for fields, least in stages:
            if weight(sizes) <= budget:
                break
            low, high, whole = _LEAST_SCALE, 1.0, sizes
            for step in range(_BISECTIONS + 1):
                scale = math.sqrt(low * high) if step < _BISECTIONS else low
                caps = {
                    i: max(int(whole[i] * scale), least) if i in fields else whole[i] for i in whole
                }
                sizes = self._scaled(recipe, {i: min(whole[i], caps[i]) for i in cut})
                low, high = (scale, high) if weight(sizes) <= budget else (low, scale)
        return sizes

    def _scaled(self, recipe: Recipe, caps: Scope) -> Scope:
        """Each size at its level, or else at its cap, within what the earlier ones allow."""
        model, sizes = self._builder.model, Scope()
        for i in (each for each in self._grammar.fields if each in model.sizes | model.labels):
            low, high = self._bounds(i, sizes)
            high = min(high, model.largest(i))
            if (graph := model.graphs.get(i)) and graph.vertices in sizes:
                least, most = graph.edge_counts(sizes[graph.vertices])
                low, high = max(low, least), min(high, most)
            shared = high // max(math.prod(self._rows(r, sizes) for r in self._around[i]), 1)
            by_level = {Level.MOST: high, Level.HALF: high // 2, Level.SHARED: shared}
            by_level |= {Level.ROOT: math.isqrt(max(high, 0)), Level.LEAST: 1}
            size = caps.get(i, by_level[recipe.levels.get(i, Level.MOST)])
            sizes[i] = max(min(size, high), low, 0)
        return sizes

    def _bounds(self, i: int, sizes: Scope) -> tuple[int, int]:
        """The widest, leaving out those by other values than sizes."""
        domain = self._builder.model.domains[i]
        above, below = (
            [link for link in s if link[0] in sizes] for s in (domain.above, domain.below)
        )
        known = replace(domain, above=tuple(above), below=tuple(below))
        if not domain.uses <= sizes.keys():
            known = replace(known, lows=(), highs=())
        return known.within(sizes)

    def _rows(self, repeat: Repeat, sizes: Scope) -> int:
        """A list whose length is its row's number in another list is taken at its longest."""
        longest = max(sizes.values(), default=1)
        return max(repeat.count.of({i: sizes.get(i, longest) for i in repeat.count.ids}), 0)

    def _source(self, recipe: Recipe, i: int, sizes: Scope) -> Distribution:
        distributions = Distributions(_own_rng(recipe, i, "values"), self._numbers)
        rows = self._rows(self._around[i][-1], sizes) if self._around[i] else 1
        source = worst_cases.VALUES[recipe.values.get(i, worst_cases.RANDOM)](distributions, rows)
        order = worst_cases.COSTLY_ORDERS.get(recipe.orders.get(i, worst_cases.AS_DRAWN))
        if order and rows > 1:
            source = _ordered(source, order, rows, _own_rng(recipe, i, "order"))
        return _up_to(source, sizes[recipe.stretched[i]]) if i in recipe.stretched else source

    def _edges(self, graph: Graph, repeat: Repeat, sizes: Scope, rng: random.Random) -> Columns:
        """The same graph in each instance of the list."""
        pair, rows = self._builder.model.edges.get(repeat.id), self._rows(repeat, sizes)
        if not (pair and rows and self._grammar.structural.isdisjoint(pair)):
            return {}
        (low, high), (other_low, other_high) = (self._bounds(i, sizes) for i in pair)
        first = min(low, other_low)
        vertices = min(max(high, other_high) - first, rows) + 1
        natural = graph_shapes.graph(vertices, rows, rng, connected=True, shape=graph.shape)
        listed = worst_cases.LISTINGS[graph.listing](natural, rng)
        listed = EdgeList(*pair).ordered(listed, self._builder.model.domains)
        columns = {i: [first + edge[end] for edge in listed] for end, i in enumerate(pair)}
        weights = [i for i in self._grammar.numbers_in(repeat) if i not in pair]
        if graph == Graph(worst_cases.SPFA_SHAPE) and weights:
            bounds = self._bounds(weights[0], sizes)
            columns[weights[0]] = worst_cases.spfa_weights(natural, *bounds, rng)
        instances = math.prod(self._rows(each, sizes) for each in self._around[pair[0]][:-1])
        return {i: column * instances for i, column in columns.items()}


def _own_rng(recipe: Recipe, i: int, purpose: str) -> random.Random:
    """So that no choice depends on how many values were drawn before it, and so on the size."""
    return random.Random(f"{recipe.seed} {i} {purpose}")


def _up_to(source: Distribution, most: int) -> Distribution:
    return lambda low, high: source(low, max(high, most))


def _ordered(source: Distribution, order: Order, rows: int, rng: random.Random) -> Distribution:
    """Draws a whole list at a time, within the bounds of its first row."""
    pending: Iterator[int] = iter(())

    def next_value(low: int, high: int) -> int:
        nonlocal pending
        if (value := next(pending, None)) is None:
            pending = iter(order([source(low, high) for _ in range(rows)], low, high, rng))
            value = next(pending)
        return low if value < low else high if value > high else value

    return next_value
