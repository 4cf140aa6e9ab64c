"""Rules on lists that describe a graph or a tree."""

import random
from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from refute.inputs import graphs
from refute.inputs.bounds import Domain
from refute.inputs.grammar import Repeat
from refute.inputs.rules.rule import Rows, Rule


@dataclass(frozen=True)
class Edges(Rule):
    """Two fields that name the same vertices. Unless `connected`, it is only a way to fill them."""

    one: int
    other: int
    connected: bool = True

    def labels(self, rows: Rows) -> range:
        (low, high), (other_low, other_high) = rows.limits(self.one), rows.limits(self.other)
        return range(min(low, other_low), min(max(high, other_high), 2**60) + 1)

    def holds(self, rows: Rows) -> bool:
        edges = zip(rows.columns[self.one], rows.columns[self.other], strict=True)
        return graphs.is_connected(edges, len(self.labels(rows)))

    def impose(self, rows: Rows, rng: random.Random) -> None:
        labels = self.labels(rows)
        connected = self.connected and len(labels) <= rows.length + 1
        edges = graphs.graph(len(labels), rows.length, rng, connected=connected)
        domain = rows.domains[self.other]
        if self.one in dict(domain.above + domain.below):
            falls = self.one in dict(domain.below)
            edges = [(max(e), min(e)) if falls else (min(e), max(e)) for e in edges]
        rows.columns[self.one] = [labels.start + u for u, _ in edges]
        rows.columns[self.other] = [labels.start + v for _, v in edges]


@dataclass(frozen=True)
class Guess:
    """That two fields are edges between as many vertices as `size` says, the first being `base`.

    Each `kind` directs the edges in another way.
    """

    one: int
    other: int
    size: int
    base: int
    kind: int = 0

    def applies_to(self, rows: Rows) -> bool:
        return len(rows.columns.get(self.one, ())) == rows.length and self.size not in rows.columns

    def impose(self, rows: Rows, rng: random.Random) -> None:
        vertices, kind = rows.scope[self.size], self.kind % 5
        edges = graphs.graph(vertices, rows.length, rng, connected=True)
        if kind == 0:
            edges = graphs.with_tour(edges, range(vertices), rng)
        elif kind < 3:
            edges = [(min(e), max(e)) if kind == 1 else (max(e), min(e)) for e in edges]
        rows.columns[self.one] = [self.base + u for u, _ in edges]
        rows.columns[self.other] = [self.base + v for _, v in edges]


@dataclass(frozen=True)
class Strong(Rule):
    """Along the edges' directions, every vertex leads to every other."""

    edges: Edges

    def _pairs(self, rows: Rows) -> list[graphs.Edge]:
        return list(zip(rows.columns[self.edges.one], rows.columns[self.edges.other], strict=True))

    def holds(self, rows: Rows) -> bool:
        labels, pairs = self.edges.labels(rows), self._pairs(rows)
        both_ways = (pairs, [(v, u) for u, v in pairs])
        return all(graphs.reached(way, labels.start) >= len(labels) for way in both_ways)

    def impose(self, rows: Rows, rng: random.Random) -> None:
        pairs = graphs.with_tour(self._pairs(rows), self.edges.labels(rows), rng)
        rows.columns[self.edges.one] = [u for u, _ in pairs]
        rows.columns[self.edges.other] = [v for _, v in pairs]


@dataclass(frozen=True)
class Acyclic(Rule):
    """Edges that lead from `one` to `other`, and never in a circle."""

    one: int
    other: int

    def holds(self, rows: Rows) -> bool:
        order = TopologicalSorter[int]()
        for edge in zip(rows.columns[self.one], rows.columns[self.other], strict=True):
            order.add(*edge)
        try:
            order.prepare()
        except CycleError:
            return False
        return True

    def impose(self, rows: Rows, rng: random.Random) -> None:
        ones, others = rows.columns[self.one], rows.columns[self.other]
        ranks = {vertex: rng.random() for vertex in (*ones, *others)}
        for i, (one, other) in enumerate(zip(ones, others, strict=True)):
            ones[i], others[i] = sorted((one, other), key=ranks.__getitem__)


@dataclass(frozen=True)
class Parents(Rule):
    """The rows are the vertices from `first` up. Each names its parent, and all lead to `top`.

    If `top` is no vertex but the mark of the root, then just `one_root` has it.
    """

    field: int
    first: int
    top: int
    one_root: bool

    def holds(self, rows: Rows) -> bool:
        column, vertices = rows.columns[self.field], range(self.first, self.first + rows.length)
        if any(parent != self.top and parent not in vertices for parent in column):
            return False
        is_tree = graphs.is_connected(zip(vertices, column, strict=True), rows.length + 1)
        return is_tree and not (self.one_root and column.count(self.top) > 1)

    def impose(self, rows: Rows, rng: random.Random) -> None:
        """A vertex whose parent closes a circle hangs from one that is known to reach the top."""
        column, vertices = rows.columns[self.field], range(self.first, self.first + rows.length)
        parts, loose, rooted = graphs.Components(), [], list[int]()
        for vertex, parent in zip(vertices, column, strict=True):
            if parent not in vertices or not parts.join(vertex, parent):
                loose.append(vertex)
        members: dict[int, list[int]] = {}
        for vertex in vertices:
            members.setdefault(parts.leader(vertex), []).append(vertex)
        for vertex in loose:
            stays = column[vertex - self.first] == self.top and not self.one_root
            column[vertex - self.first] = self.top if stays or not rooted else rng.choice(rooted)
            rooted += members[parts.leader(vertex)]


def edge_fields(repeat: Repeat, domains: Mapping[int, Domain]) -> tuple[int, int] | None:
    """The first two neighbouring fields that the same earlier value bounds."""
    own = {field.id for field in repeat.own} | {repeat.id}
    for one, other in pairwise(repeat.own):
        if (dict(domains[one.id].below).keys() & dict(domains[other.id].below).keys()) - own:
            return one.id, other.id
    return None
