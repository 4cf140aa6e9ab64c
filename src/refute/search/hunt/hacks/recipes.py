"""A recipe says what an input is like, apart from how large it is built."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import product

from refute.inputs.grammar import Kind
from refute.inputs.graph_shapes import GRAPH_SHAPES
from refute.inputs.model import Model
from refute.search.hunt.hacks.worst_cases import (
    AS_DRAWN,
    COSTLY_ORDERS,
    LARGEST,
    LEAST,
    LISTINGS,
    SPFA_SHAPE,
    VALUES,
    VARIED,
)

_CLASSIC_ORDERS = (
    *("counting up", "counting down", "ascending", "equal but for one", "up then down"),
    *("against a middle pivot", "against a median of three"),
)
_CLASSIC_SHAPES = ("path", "star", "caterpillar", "broom", SPFA_SHAPE, "layers", "dense")
# Most such guesses are wrong, and each costs a run of the validator on a long input.
_MAX_CLASSIC_STRETCHES = 4


class Level(Enum):
    """How large a size is, within its bounds."""

    MOST = auto()
    HALF = auto()
    ROOT = auto()
    SHARED = auto()  # its bound, divided among the rows of the lists around it
    LEAST = auto()


@dataclass(frozen=True)
class Graph:
    """`shape` is one of GRAPH_SHAPES, and `listing` one of LISTINGS."""

    shape: str
    listing: str = next(iter(LISTINGS))


@dataclass(frozen=True)
class Recipe:
    """What it leaves out is as large as can be, and random. `graphs` are by the id of a list.

    Where not all sizes fit in one input, the `focus` is the last to be cut. One that
    `is_pattern` is the pattern of its seed, such as points on a circle, and says nothing else.
    A `stretched` field goes up to the given size, past a bound that was seen only in small inputs.
    """

    seed: int
    levels: Mapping[int, Level] = field(default_factory=dict)
    values: Mapping[int, str] = field(default_factory=dict)
    orders: Mapping[int, str] = field(default_factory=dict)
    graphs: Mapping[int, Graph | None] = field(default_factory=dict)
    focus: int | None = None
    is_pattern: bool = False
    stretched: Mapping[int, int] = field(default_factory=dict)


class Recipes:
    """Proposes recipes for the inputs of a model."""

    def __init__(self, model: Model, rng: random.Random) -> None:
        self._model, self._rng, grammar = model, rng, model.grammar
        self._sizes = sorted(model.sizes | model.labels)
        self._values = [i for i in grammar.fields if i not in self._sizes]
        rows = ([f.id for f in each.own if f.id in self._values] for each in grammar.repeats)
        self._rows = [row for row in rows if row]
        self._columns = [i for row in self._rows for i in row]
        # The sizes that count tests, or the rows of a table, and the sizes inside those.
        lists = [r for r in grammar.repeats if any(f.id in grammar.sizes for f in r.fields)]
        self._outer = {i for each in lists for i in each.count.ids if i in grammar.sizes}
        self._inner = {f.id for each in lists for f in each.fields if f.id in self._sizes}
        # A position in a list that grows or shrinks has no bound that a small input could teach.
        self._stretches = [
            {i: size}
            for i in self._columns
            if grammar.fields[i].kind is Kind.NUMBER and not model.is_stated(i)
            if not ((domain := model.domains[i]).choices or domain.depends_on)
            for size in self._sizes
            if domain.high < model.largest(size)
        ]

    def sizings(self) -> list[Recipe]:
        """Random values, in each of the usual ways to spend the largest input."""
        shared = dict.fromkeys(self._inner, Level.SHARED)
        levels: list[dict[int, Level]] = [{}]
        if self._outer:
            outer = (dict.fromkeys(self._outer, each) for each in (Level.LEAST, Level.ROOT))
            one, some = outer
            levels = [one, shared, {}, some | shared, dict.fromkeys(self._inner, Level.LEAST)]
        return [Recipe(self._seed(), each) for each in levels]

    def classics(self, base: Recipe) -> Iterator[Recipe]:
        """The worst cases that most often matter, at the sizes of `base`."""
        for stretched in self._stretches[:_MAX_CLASSIC_STRETCHES]:
            yield replace(base, stretched=stretched)
        for style in (LARGEST, LEAST, "two", "special", "small"):
            yield replace(base, values=dict.fromkeys(self._values, style))
        for shape in _CLASSIC_SHAPES if self._model.edges else ():
            yield replace(base, graphs=dict.fromkeys(self._model.edges, Graph(shape)))
        for order in _CLASSIC_ORDERS if self._columns else ():
            yield replace(base, orders=dict.fromkeys(self._columns, order))
        for styles in ((LEAST, LARGEST), (LARGEST, LEAST)):  # such as queries of the whole range
            by_place = {i: styles[at % 2] for row in self._rows for at, i in enumerate(row)}
            yield replace(base, values=dict.fromkeys(self._values, LARGEST) | by_place)
        listings = [*LISTINGS][1:4] if self._model.edges else []
        for shape, listing in product(_CLASSIC_SHAPES[:2], listings):
            yield replace(base, graphs=dict.fromkeys(self._model.edges, Graph(shape, listing)))

    def pattern(self) -> Recipe:
        return Recipe(self._seed(), is_pattern=True)

    def changed(self, recipe: Recipe, changes: int) -> Recipe:
        for _ in range(changes):
            recipe = self._with_one_change(recipe)
        return recipe

    def _with_one_change(self, recipe: Recipe) -> Recipe:
        rng, edges = self._rng, sorted(self._model.edges)
        parts = {"seed": 1, "level": 2 * bool(self._sizes), "graph": 3 * bool(edges)}
        parts |= {"values": 5 * bool(self._values), "order": 3 * bool(self._columns)}
        match rng.choices([*parts], [*parts.values()])[0]:
            case "level":
                size, level = rng.choice(self._sizes), rng.choice((Level.MOST, *Level))
                focus = rng.choice((size, None)) if level is Level.MOST else recipe.focus
                return replace(recipe, levels={**recipe.levels, size: level}, focus=focus)
            case "graph":
                old = recipe.graphs.get(repeat := rng.choice(edges))
                shape = old.shape if old and rng.random() < 0.4 else rng.choice([*GRAPH_SHAPES])
                graph = Graph(shape, rng.choice([*LISTINGS])) if rng.random() < 0.85 else None
                return replace(recipe, graphs={**recipe.graphs, repeat: graph})
            case "values":
                new = dict.fromkeys(self._some(self._values), rng.choice((VARIED, *VALUES)))
                return replace(recipe, values={**recipe.values, **new})
            case "order":
                order = AS_DRAWN if rng.random() < 0.15 else rng.choice([*COSTLY_ORDERS])
                new = dict.fromkeys(self._some(self._columns), order)
                return replace(recipe, orders={**recipe.orders, **new})
        return replace(recipe, seed=self._seed())

    def _some(self, fields: list[int]) -> list[int]:
        """One field, or all of one row."""
        rng = self._rng
        return rng.choice(self._rows) if self._rows and rng.random() < 0.3 else [rng.choice(fields)]

    def _seed(self) -> int:
        return self._rng.getrandbits(32)
