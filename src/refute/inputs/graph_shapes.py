"""Trees and graphs in the shapes that break solutions."""

import random
from collections.abc import Iterable
from itertools import combinations

# A range of labels must have a length that fits a machine word.
MAX_LABEL = 2**60

Edge = tuple[int, int]


class Components:
    def __init__(self) -> None:
        self._leaders: dict[int, int] = {}

    def leader(self, vertex: int) -> int:
        leaders = self._leaders
        while vertex in leaders:
            above = leaders[vertex]
            leaders[vertex] = leaders.get(above, above)
            vertex = leaders[vertex]
        return vertex

    def join(self, one: int, other: int) -> bool:
        """Whether they were apart. The smaller leader stays."""
        one, other = sorted((self.leader(one), self.leader(other)))
        if one != other:
            self._leaders[other] = one
        return one != other


def is_connected(edges: Iterable[Edge], vertices: int) -> bool:
    parts = Components()
    return sum(parts.join(*edge) for edge in edges) >= vertices - 1


def reached(edges: Iterable[Edge], start: int) -> int:
    """How many vertices the directed edges lead to, with `start`."""
    leaving: dict[int, set[int]] = {}
    for one, other in edges:
        leaving.setdefault(one, set()).add(other)
    order, seen = [start], {start}
    for vertex in order:
        order += (new := leaving.get(vertex, set()) - seen)
        seen |= new
    return len(order)


def with_tour(edges: list[Edge], vertices: range, rng: random.Random) -> list[Edge]:
    """If there are edges enough, some give way to a directed tour of all the vertices."""
    if len(vertices) > len(edges):
        return edges
    order = rng.sample(vertices, len(vertices))
    tour = dict.fromkeys(zip(order, order[1:] + order[:1], strict=True))
    rest = sorted(edges, key=lambda edge: edge in tour or edge[::-1] in tour)
    return rng.sample([*tour, *rest[: len(edges) - len(tour)]], len(edges))


def parents(count: int, rng: random.Random) -> list[int]:
    """For each vertex from 1 to `count`, an earlier one."""
    vertices, kind = range(1, count + 1), rng.randrange(9)
    arms = rng.choice((2, 2, 3, rng.randint(1, count + 1)))
    if kind == 0:
        return [v - 1 for v in vertices]
    if kind == 1:  # a broom, which may be a star
        handle = rng.choice((0, count // 2, rng.randint(0, count)))
        return [min(v - 1, handle) for v in vertices]
    if kind == 2:
        return [(v - 1) // arms for v in vertices]
    if kind == 3:  # a spider
        return [max(v - arms, 0) for v in vertices]
    if kind == 4:  # a caterpillar
        return [(v - 1) // 2 * 2 for v in vertices]
    if kind == 5:
        return [max(v - rng.randint(1, arms), 0) for v in vertices]
    if kind == 6:
        return [rng.randrange(v) for v in vertices]
    slots, found = [0] * arms, []
    for v in vertices:  # at most so many children each
        at = rng.randrange(len(slots) if kind == 7 else min(len(slots), 6))
        slots[at], slots[-1] = slots[-1], slots[at]
        found.append(slots.pop())
        slots += [v] * min(arms, 3)
    return found


def graph(vertices: int, count: int, rng: random.Random, *, connected: bool) -> list[Edge]:
    """Edges on 0 to `vertices` - 1, with no loop and none twice, as far as there is room."""
    # A few vertices in many labels would never meet.
    used = max(vertices if connected else min(vertices, rng.choice((count, 2 * count)) + 1), 1)
    edges: dict[Edge, None] = {}
    kind = rng.randrange(6)
    if connected or kind < 2:
        edges = dict.fromkeys(zip(parents(used - 1, rng), range(1, used), strict=True))
    elif kind == 2:  # cycles
        length = rng.choice((used, rng.randint(1, used)))
        ring = ((v, v + 1 if (v + 1) % length else v + 1 - length) for v in range(used))
        edges = dict.fromkeys((min(e), max(e)) for e in ring if e[0] != e[1] and max(e) < used)
    elif kind == 3:  # as dense as can be
        used = min(used, int((2 * count) ** 0.5) + 2)
    if used * used < 8 * count:
        rest = [pair for pair in combinations(range(used), 2) if pair not in edges]
        edges |= dict.fromkeys(rng.sample(rest, min(len(rest), max(count - len(edges), 0))))
    reach = rng.choice((used, used, 4 + 4 * count // used))
    while len(edges) < min(count, used * (used - 1) // 2):
        one = rng.randrange(used)
        other = (one + rng.randrange(1, max(min(reach, used), 2))) % used
        edges[min(one, other), max(one, other)] = None
    found = list(edges)[:count]
    found += rng.choices(found or [(0, 0)], k=count - len(found))
    if rng.random() < 0.5:
        first = rng.randrange(2)  # vertex 0 is often the root
        labels = range(first, max(min(vertices, MAX_LABEL), used))
        names = [*range(first), *rng.sample(labels, used - first)]
        found = [(names[u], names[v]) for u, v in found]
    if rng.random() < 0.3:
        rng.shuffle(found)
        found = [(u, v) if rng.random() < 0.5 else (v, u) for u, v in found]
    return found
