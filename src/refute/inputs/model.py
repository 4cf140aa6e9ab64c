"""All that is known of a task's inputs, from the valid ones seen so far."""

import random
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from refute.inputs.bounds import FAR, Bounds, Domain
from refute.inputs.case import Case
from refute.inputs.edge_lists import edge_fields
from refute.inputs.grammar import Columns, Count, Grammar, Repeat
from refute.inputs.rows import Rows
from refute.inputs.rules.rule import ListSample, Prior, Rule, candidates, merged

# With no validator, a doubtful rule stands if under this share of scrambled examples keep it.
_MAX_CHANCE = 0.05
# Enough scrambles to measure that share, of enough lists to make chance unlikely.
_SCRAMBLES = 60
_MAX_SCRAMBLED_LISTS = 8
# Whatever a spec allows, no list is made longer than this, and no label larger.
MAX_SIZE = 10**6
MAX_LABEL = 10**18


@dataclass(frozen=True)
class GraphSize:
    """A graph whose number of edges is stated after the field that numbers its `vertices`."""

    vertices: int
    is_connected: bool
    is_simple: bool

    def edge_counts(self, vertices: int) -> tuple[int, int]:
        """The fewest and the most."""
        most = vertices * (vertices - 1) // 2 if self.is_simple else FAR
        return (vertices - 1) * self.is_connected, most


@dataclass(frozen=True)
class Inequalities:
    """Those of a spec that are no bound of one value, such as a limit on a sum.

    `texts` are the equations of their edges, and `met` gives those that an input's values meet.
    """

    texts: tuple[str, ...] = ()
    met: Callable[[Columns], Iterable[str]] = lambda columns: ()


class Model:
    """`rules` and `edges` are by the id of a repeat, and `graphs` by the field that counts edges.

    `labels` are the fields that bound others. `sizes` cannot grow unless the input does.
    """

    inequalities = Inequalities()

    def __init__(self, grammar: Grammar, samples: Iterable[Case]) -> None:
        self.grammar, self.samples = grammar, list(samples)
        self.bounds = Bounds(grammar)
        self.domains: dict[int, Domain] = {}
        self.rules: dict[int, list[Rule]] = {}
        self.edges: dict[int, tuple[int, int]] = {}
        self.labels: frozenset[int] = frozenset()
        self.graphs: dict[int, GraphSize] = {}
        self.sizes = grammar.sizes
        self._broken: set[tuple[int, Rule]] = set()
        self._standing: dict[int, list[Rule]] = {}
        self.see(self.samples)

    def see(self, valid: Iterable[Case]) -> None:
        cases = list(valid)
        for case in cases:
            self.bounds.see(case)
        self.refresh()
        self.test_rules(cases)

    def test_rules(self, valid: Iterable[Case]) -> None:
        for case in valid:
            self._test_rules(case)
        self.rules = {i: merged(standing) for i, standing in self._standing.items()}
        self.graphs = dict(self._graphs())
        connected = {each.vertices for each in self.graphs.values() if each.is_connected}
        self.sizes = self.grammar.sizes | connected

    def _graphs(self) -> Iterator[tuple[int, GraphSize]]:
        for repeat in self.grammar.repeats:
            pair, count, rules = self.edges.get(repeat.id), repeat.count.a, self.rules[repeat.id]
            if not pair or count not in self.grammar.fields or repeat.count != Count(count):
                continue
            bounding = (i for i, _ in self.domains[pair[1]].below if i in self.labels)
            for vertices in (i for i in bounding if i in self.grammar.neighbours[count]):
                is_connected = any(rule.connects(pair) for rule in rules)
                is_simple = any(rule.forbids_parallel(pair) for rule in rules)
                yield count, GraphSize(vertices, is_connected, is_simple)

    def refresh(self) -> None:
        self._use(self.bounds.domains())

    def _use(self, domains: dict[int, Domain]) -> None:
        self.domains = domains
        pairs = {each.id: edge_fields(each, domains) for each in self.grammar.repeats}
        edges = {i: pair for i, pair in pairs.items() if pair}
        upper = {i for domain in domains.values() for i, _ in domain.below}
        inner = {field.id for each in self.grammar.repeats if each.flat for field in each.own}
        self.labels = frozenset(upper & self.grammar.fields.keys() - inner)
        if edges != self.edges or not self._standing:
            self.edges = edges
            self._guess_rules()

    def see_sizes(self, case: Case) -> None:
        """Of a valid input that is too large to look at, only the sizes count."""
        for i in self.sizes:
            self.bounds.see_size(i, max(case.columns[i], default=0))
        self.refresh()

    def loosen(self, rng: random.Random, is_doubtful: Callable[[Rule], bool] | None = None) -> None:
        """For when there is no validator: sizes and values go down to 1, and labels stay labels.

        A doubtful rule stands only if random values would seldom have kept it as the examples do.
        """
        self.bounds.loosen()
        self.refresh()
        for i, standing in self._standing.items():
            spans = ((c, s) for c in self.samples for s in c.spans if s.repeat.id == i and s.length)
            seen = [Rows.of(*each, self.domains) for each in islice(spans, _MAX_SCRAMBLED_LISTS)]
            trials = [[rows.scrambled(rng) for rows in seen] for _ in range(_SCRAMBLES)]
            doubtful = [r for r in standing if r.needs_evidence(self.grammar, seen, standing)]
            for rule in filter(is_doubtful, standing[:]) if is_doubtful else doubtful:
                if sum(all(map(rule.holds, t)) for t in trials) > _SCRAMBLES * _MAX_CHANCE:
                    standing.remove(rule)
            standing[:] = [rule for rule in standing if not rule.is_vacuous(seen)]
        self.test_rules(self.samples)

    def all_rules(self) -> list[Rule]:
        return [rule for each in self.rules.values() for rule in each]

    def describe_rules(self) -> list[str]:
        """The fields are called a, b, c and so on, in the order in which they are read."""
        fields = enumerate(self.grammar.fields)
        names = {i: chr(ord("a") + n % 26) + "'" * (n // 26) for n, i in fields}
        letters = {i for i, domain in self.domains.items() if domain.choices}
        return [rule.describe(names, letters) for rule in self.all_rules()]

    def doubtful_rules(self) -> list[frozenset[Rule]]:
        """Ever larger sets: the uncommon rules, all but the likely ones, and all."""
        rules = self.all_rules()
        return [frozenset(r for r in rules if r.prior(self.grammar) <= prior) for prior in Prior]

    def with_value(self, case: Case, field: int, position: int, value: int) -> Case:
        """Changes one value, and what the rules tie to it."""
        changed = case.with_value(field, position, value)
        for repeat, rules in self.rules.items():
            for rule in rules:
                if (kept := rule.keep(case, changed, repeat, field, position)) is not changed:
                    return kept
        return changed

    def sizes_to_probe(self) -> list[int]:
        """A graph's number of edges can grow only once its number of vertices has.

        The number of tests comes first in an input, and is the least likely to matter.
        """
        return sorted(self.sizes, key=lambda i: (i in self.graphs, -i))

    def graph_of(self, repeat: Repeat) -> GraphSize | None:
        return self.graphs.get(repeat.count.ids[0]) if repeat.count.ids else None

    def largest(self, field: int) -> int:
        return self.bounds.largest(field)

    def is_stated(self, field: int) -> bool:
        """Whether its bounds are known without asking the validator."""
        return False

    def _guess_rules(self) -> None:
        spans = [(case, span) for case in self.samples for span in case.spans]
        for repeat in self.grammar.repeats:
            own = [(case, span) for case, span in spans if span.repeat is repeat]
            longest = max(own, key=lambda each: each[1].length, default=None)
            first = Rows.of(*longest, self.domains) if longest and longest[1].length else None
            found = self._candidates(repeat, first)
            self._standing[repeat.id] = [r for r in found if (repeat.id, r) not in self._broken]
        for case in self.samples:
            self._test_rules(case)

    def _candidates(self, repeat: Repeat, rows: Rows | None) -> list[Rule]:
        return candidates(ListSample(self.grammar, repeat, rows)) if rows else []

    def _test_rules(self, case: Case) -> None:
        for span in case.spans:
            if standing := self._standing[span.repeat.id]:
                rows = Rows.of(case, span, self.domains)
                for rule in [rule for rule in standing if not rule.holds(rows)]:
                    standing.remove(rule)
                    self._broken.add((span.repeat.id, rule))


class FixedModel(Model):
    """A model whose bounds and rules are given, by a spec. It learns nothing from inputs."""

    def __init__(
        self,
        grammar: Grammar,
        samples: Iterable[Case],
        domains: dict[int, Domain],
        rules: Mapping[int, list[Rule]],
    ) -> None:
        self._given_domains, self._given_rules = domains, rules
        super().__init__(grammar, samples)

    def with_rules(self, more: Iterable[tuple[int, Rule]]) -> "FixedModel":
        """`more` are further rules, each with the id of its list."""
        rules = {i: list(each) for i, each in self._given_rules.items()}
        for repeat, rule in more:
            rules.setdefault(repeat, []).append(rule)
        model = FixedModel(self.grammar, self.samples, self._given_domains, rules)
        model.inequalities = self.inequalities
        return model

    def see(self, valid: Iterable[Case]) -> None:
        self._use(self._given_domains)
        self.test_rules(())

    def largest(self, field: int) -> int:
        most = MAX_SIZE if field in self.sizes else MAX_LABEL
        return max(min(self.domains[field].high, most), 0)

    def _guess_rules(self) -> None:
        for repeat in self.grammar.repeats:
            rules = self._given_rules.get(repeat.id, [])
            self._standing[repeat.id] = sorted(rules, key=lambda rule: rule.stage)

    def _test_rules(self, case: Case) -> None:
        pass
