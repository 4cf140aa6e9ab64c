"""Makes inputs that follow a model, from nothing or from columns that were changed."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from refute.inputs.bounds import Domain
from refute.inputs.case import Case
from refute.inputs.edge_lists import EdgeList, GraphGuess
from refute.inputs.grammar import Body, Choice, Columns, Field, Kind, Repeat, Scope
from refute.inputs.graph_shapes import Edge
from refute.inputs.model import Model
from refute.inputs.notation import Name
from refute.inputs.rows import Rows
from refute.inputs.rules.rule import Rule
from refute.inputs.values import Distribution, Distributions

# An input of this many values takes about a second to make.
MAX_VALUES = 2_100_000
# A letter or a keyword is a position in a list, and there is nothing beyond its bounds.
_COUNTED = (Kind.NUMBER, Kind.LENGTH)


class TooLarge(Exception):
    pass


@dataclass
class Plan:
    """How to fill an input. A size is drawn up to its cap, or with `exact` is its cap.

    To learn more, the `unbounded` fields go past their known bounds, the `waived` rules are not
    imposed, and a `guess` fills two fields with a graph. `arranges` is the chance that a list is
    put in an extreme order.
    """

    sources: dict[int, Distribution]
    caps: dict[int, int] = field(default_factory=dict)
    exact: frozenset[int] = frozenset()
    unbounded: frozenset[int] = frozenset()
    waived: frozenset[Rule] = frozenset()
    arranges: float = 0.0
    max_values: int = MAX_VALUES
    guess: GraphGuess | None = None


class Builder:
    def __init__(self, model: Model, distributions: Distributions) -> None:
        self.model, self.distributions, self.rng = model, distributions, distributions.rng
        # These rules of the model are all waived, in this share of the inputs.
        self.optional: frozenset[Rule] = frozenset()
        self.waive_chance = 0.0

    def _waived(self) -> frozenset[Rule]:
        waives = self.optional and self.rng.random() < self.waive_chance
        return self.optional if waives else frozenset()

    def plan(self, size: int, budget: int, fixed: Mapping[int, int] | None = None) -> Plan:
        """Lists of up to `size` rows, with about `budget` values in all, and some sizes `fixed`."""
        model, rng, distributions, fixed = self.model, self.rng, self.distributions, fixed or {}
        shared, together = distributions.source(size), rng.choice((0.3, 0.8, 1))
        fields, own = model.grammar.fields, distributions.source
        sources = {i: shared if rng.random() < together else own(size) for i in fields}
        for i, each in fields.items():
            if each.kind is Kind.WORD and rng.random() < 0.8:
                sources[i] = distributions.small(len(each.words))
            elif each.kind is Kind.LETTER and rng.random() < 0.3:
                sources[i] = distributions.scattered(sources[i])
            elif isinstance(each.notation, Name) and rng.random() < 0.6:
                sources[i] = distributions.names(each.notation)
            elif each.decimals and rng.random() < 0.6:
                sources[i] = distributions.rounded(sources[i], 10 ** rng.randint(0, each.decimals))
        caps = {}
        for count, graph in model.graphs.items():
            if count in fixed and graph.vertices not in fixed:
                least, most = math.isqrt(2 * fixed[count]) + 2, fixed[count] + 1
                fixed = {**fixed, graph.vertices: rng.choice((least, most // 2 + 2, most))}
        for i in sorted(model.sizes | model.labels):
            if i in model.sizes or i in fixed or rng.random() < 0.7:
                cap = size if rng.random() < 0.7 else round(size ** rng.random())
                caps[i] = fixed.get(i, max(min(cap, model.largest(i)), model.domains[i].low))
        loose = sorted(model.grammar.sizes - fixed.keys())
        while model.grammar.weight(caps) > budget:
            if not (loose := [i for i in loose if caps[i] > max(model.domains[i].low, 1)]):
                break
            caps[rng.choice(loose)] //= 2
        exact = frozenset(caps if size > 50 and rng.random() < 0.6 else fixed)
        arranges = rng.choice((0, 0.3, 0.7))
        max_values = min(20 * budget + 5000, MAX_VALUES)
        return Plan(
            sources, caps, exact, waived=self._waived(), arranges=arranges, max_values=max_values
        )

    def build(self, plan: Plan, old: Columns | None = None) -> Case | None:
        """`old` values are used up first, as far as they fit. None if it grows too large."""
        filler = _Filler(self, plan, old or {})
        try:
            filler.fill(self.model.grammar.body)
        except TooLarge:
            return None
        return Case(self.model.grammar, filler.columns)

    def repair(self, old: Columns) -> Case | None:
        """With counts, bounds and rules made to hold again."""
        sources = dict.fromkeys(self.model.grammar.fields, self.distributions.small())
        most = min(5 * sum(map(len, old.values())) + 500, MAX_VALUES)
        return self.build(Plan(sources, waived=self._waived(), max_values=most), old)

    def all_tiny(self, width: int, size: int) -> Iterator[Case]:
        """Every input whose fields take their `width` smallest values, and sizes `size`."""
        choices: list[list[int]] = []  # [choice, how many there are]

        def source(options: int) -> Distribution:
            def choose(low: int, high: int) -> int:
                low = max(low, min(-(options // 3), high - options + 1))
                at = next(asked)
                if at == len(choices):
                    choices.append([0, min(options, high - low + 1)])
                return min(low + choices[at][0], high)

            return choose

        sizes = self.model.grammar.sizes
        sources = {i: source(size if i in sizes else width) for i in self.model.grammar.fields}
        plan = Plan(sources, waived=self._waived())
        while True:
            asked = iter(range(MAX_VALUES))
            if not (case := self.build(replace(plan, max_values=200))):
                return
            yield case
            while choices and choices[-1][0] + 1 >= choices[-1][1]:
                choices.pop()
            if not choices:
                return
            choices[-1][0] += 1


class _Filler:
    def __init__(self, builder: Builder, plan: Plan, old: Columns) -> None:
        self._model, self._domains = builder.model, builder.model.domains
        self._distributions, self._rng = builder.distributions, builder.rng
        self._plan, self._old = plan, old
        self._is_probe = not plan.waived <= builder.optional
        self._scope = Scope()
        self._room = plan.max_values
        self.columns: Columns = {i: [] for i in builder.model.grammar.fields}

    def fill(self, body: Body) -> None:
        for node in body:
            if isinstance(node, Field):
                value, domain = self._value(node.id), self._domains[node.id]
                if domain.conditions:
                    value = domain.nearest_allowed(node.id, value, self._scope)
                self._scope[node.id] = value
                self.columns[node.id].append(value)
            elif isinstance(node, Repeat):
                self._repeat(node)
            elif isinstance(node, Choice):
                self.fill(node.forms[self._scope[node.key]])

    def _limits(self, i: int, domain: Domain) -> tuple[int, int]:
        low, high = domain.within(self._scope)
        spec = self._model.grammar.fields[i]
        if i in self._plan.unbounded and spec.kind in _COUNTED and not spec.source:
            return min(2 * low, 0), 2 * abs(high) + 9
        return low, high

    def _value(self, i: int) -> int:
        plan, domain = self._plan, self._domains[i]
        old, at = self._old.get(i, ()), len(self.columns[i])
        if at < len(old):
            if not domain.depends_on or i in plan.unbounded:
                return old[at]
            low, high = domain.within(self._scope, links_only=True)
            return min(max(old[at], low), high)
        low, high = self._limits(i, domain)
        if (graph := self._model.graphs.get(i)) and i in plan.caps and i not in plan.exact:
            vertices = self._scope[graph.vertices]
            least, most = graph.edge_counts(vertices)
            room = max(plan.caps[i], 2 * min(vertices, 10)) + self._rng.choice((0, least))
            low = max(low, least, 0)
            value = self._rng.randint(low, max(low, min(high, most, room)))
        elif i in plan.caps:
            low, cap = max(low, 0), plan.caps[i]
            cap = cap if i in plan.unbounded else min(max(cap, low), high)
            value = cap if i in plan.exact else cap - int((cap - low + 1) * self._rng.random() ** 2)
        else:
            value = plan.sources[i](low, high)
            if domain.choices:
                return domain.choices[value]
        return value if domain.step == 1 or i in plan.unbounded else domain.stepped(value, low)

    def _repeat(self, repeat: Repeat) -> None:
        count = repeat.count.of(self._scope)
        self._room -= max(count, 0) * max(len(repeat.own), 1)
        if self._room < 0 or count < 0:
            raise TooLarge
        rules, pair = self._model.rules.get(repeat.id), self._model.edges.get(repeat.id)
        is_ruled = rules or pair or self._plan.guess
        starts = {f.id: len(self.columns[f.id]) for f in repeat.fields} if is_ruled else {}
        inner = {repeat.id, *(each.id for each in repeat.own)}
        domains = [self._domains[each.id] for each in repeat.own]
        if repeat.flat and all(inner.isdisjoint(d.depends_on) for d in domains):
            for each in repeat.own:
                self.columns[each.id] += self._column(each.id, count)
        else:
            for self._scope[repeat.id] in range(count):
                self.fill(repeat.body)
        if starts and count:
            # Among random pairs, a graph with no edge twice is hard to come by unless it is sparse.
            graph = None if self._old else self._model.graph_of(repeat)
            is_dense = graph and graph.is_simple and count >= self._scope[graph.vertices]
            shaped = pair and (is_dense or self._rng.random() < self._plan.arranges)
            self._impose(rules or [], pair if shaped else None, count, starts)

    def _column(self, i: int, count: int) -> list[int]:
        domain, at = self._domains[i], len(self.columns[i])
        column = self._old[i][at : at + count] if i in self._old else []
        if column and domain.depends_on:
            low, high = domain.within(self._scope, links_only=True)
            column = [low if value < low else high if value > high else value for value in column]
        if len(column) == count:
            return column
        (low, high), source = self._limits(i, domain), self._plan.sources[i]
        drawn = [source(low, high) for _ in range(count - len(column))]
        if len(drawn) > 1 and self._rng.random() < self._plan.arranges:
            drawn = self._distributions.arrange(drawn, low, high)
        if domain.choices:
            drawn = [domain.choices[value] for value in drawn]
        elif domain.step > 1 and i not in self._plan.unbounded:
            drawn = [domain.stepped(value, low) for value in drawn]
        return column + drawn

    def _impose(self, rules: list[Rule], edge: Edge | None, count: int, starts: Scope) -> None:
        columns = {i: self.columns[i][start:] for i, start in starts.items()}
        rows = Rows(count, columns, dict(self._scope), self._domains)
        if edge and not self._is_probe and self._model.grammar.structural.isdisjoint(edge):
            EdgeList(*edge).fill(rows, self._rng, connected=self._rng.random() < 0.5)
        for rule in rules:
            if rule not in self._plan.waived and not rule.holds(rows):
                rule.impose(rows, self._rng)
        if self._plan.guess:
            self._plan.guess.fill(rows, self._rng)
        for i, start in starts.items():
            self.columns[i][start:] = rows.columns[i]
        for i, value in rows.scope.items():
            if value != self._scope[i]:
                self._scope[i] = self.columns[i][-1] = value
