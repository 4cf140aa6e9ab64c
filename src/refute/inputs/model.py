"""All that is known of a task's inputs, from the valid ones seen so far."""

import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from refute.inputs.bounds import FAR, Bounds, Domain
from refute.inputs.case import Case
from refute.inputs.grammar import Count, Grammar, Repeat
from refute.inputs.rules.candidates import candidates, is_uncommon, merged
from refute.inputs.rules.lists import Distinct, DistinctRows, Ranks, Total, Unequal
from refute.inputs.rules.networks import Edges, edge_fields
from refute.inputs.rules.rule import Rows, Rule
from refute.inputs.rules.tables import Once

_TRIALS, _CHANCE, _MOST_LISTS = 60, 0.05, 8


@dataclass(frozen=True)
class Network:
    """A graph whose number of edges is stated after the field that numbers its `vertices`."""

    vertices: int
    is_connected: bool
    is_simple: bool

    def edge_counts(self, vertices: int) -> tuple[int, int]:
        """The fewest and the most."""
        most = vertices * (vertices - 1) // 2 if self.is_simple else FAR
        return (vertices - 1) * self.is_connected, most


class Model:
    """`rules` and `edges` are by the id of a repeat, and `networks` by the field that counts edges.

    `labels` are the fields that bound others. `sizes` cannot grow unless the input does.
    """

    def __init__(self, grammar: Grammar, samples: Iterable[Case]) -> None:
        self.grammar, self.samples = grammar, list(samples)
        self.bounds = Bounds(grammar)
        self.domains: dict[int, Domain] = {}
        self.rules: dict[int, list[Rule]] = {}
        self.edges: dict[int, tuple[int, int]] = {}
        self.labels: frozenset[int] = frozenset()
        self.networks: dict[int, Network] = {}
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
        self.networks = dict(self._networks())
        connected = {each.vertices for each in self.networks.values() if each.is_connected}
        self.sizes = self.grammar.sizes | connected

    def _networks(self) -> Iterator[tuple[int, Network]]:
        for repeat in self.grammar.repeats:
            pair, count, rules = self.edges.get(repeat.id), repeat.count.a, self.rules[repeat.id]
            if not pair or count not in self.grammar.fields or repeat.count != Count(count):
                continue
            assert count is not None
            bounding = (i for i, _ in self.domains[pair[1]].below if i in self.labels)
            for vertices in (i for i in bounding if i in self.grammar.neighbours[count]):
                is_simple = DistinctRows(pair, in_any_order=True) in rules
                yield count, Network(vertices, Edges(*pair) in rules, is_simple)

    def refresh(self) -> None:
        domains = self.domains = self.bounds.domains()
        pairs = {each.id: edge_fields(each, domains) for each in self.grammar.repeats}
        edges = {i: pair for i, pair in pairs.items() if pair}
        upper = {i for domain in domains.values() for i, _ in domain.below}
        inner = {field.id for each in self.grammar.repeats if each.flat for field in each.own}
        self.labels = frozenset(upper & self.grammar.fields.keys() - inner)
        if edges != self.edges or not self._standing:
            self.edges = edges
            self._guess_rules()

    def reach(self, case: Case) -> None:
        """Of a valid input that is too large to look at, only the sizes count."""
        for i in self.sizes:
            self.bounds.reach(i, max(case.columns[i], default=0))
        self.refresh()

    def loosen(self, rng: random.Random) -> None:
        """For when nobody can be asked: sizes and values go down to 1, and labels stay labels.

        An uncommon rule stands only if random values would seldom have kept it as the examples do.
        """
        self.bounds.loosen()
        self.refresh()
        for i, standing in self._standing.items():
            spans = ((c, s) for c in self.samples for s in c.spans if s.repeat.id == i and s.length)
            seen = [Rows.of(*each, self.domains) for each in islice(spans, _MOST_LISTS)]
            trials = [[rows.scrambled(rng) for rows in seen] for _ in range(_TRIALS)]
            if len(seen) == 1:  # one list has some sum
                standing[:] = [
                    r for r in standing if not isinstance(r, Total) or r.stated is not None
                ]
            # A few values mostly differ by chance. Declared names and permutations must differ.
            ranked = {r.field for r in standing if isinstance(r, Ranks)}
            is_long = any(rows.length > 3 for rows in seen)
            needed = self.grammar.sources.keys() | (ranked if is_long else set())
            distinct = [r for r in standing if isinstance(r, Distinct) and r.field not in needed]
            for rule in [*filter(is_uncommon, standing), *distinct]:
                if sum(all(map(rule.holds, trial)) for trial in trials) > _TRIALS * _CHANCE:
                    standing.remove(rule)
        self.test_rules(self.samples)

    def doubtful_rules(self) -> list[frozenset[Rule]]:
        """Ever larger sets: the uncommon ones, all but those that are most often true, and all."""
        rules = [rule for each in self.rules.values() for rule in each]
        likely = (Unequal, Edges, Once, DistinctRows)
        names = {Distinct(i) for i in self.grammar.sources}
        unlikely = (rule for rule in rules if not isinstance(rule, likely) and rule not in names)
        return [frozenset(filter(is_uncommon, rules)), frozenset(unlikely), frozenset(rules)]

    def network_of(self, repeat: Repeat) -> Network | None:
        return self.networks.get(repeat.count.ids[0]) if repeat.count.ids else None

    def largest(self, field: int) -> int:
        return self.bounds.largest(field)

    def _guess_rules(self) -> None:
        spans = [(case, span) for case in self.samples for span in case.spans]
        for repeat in self.grammar.repeats:
            own = [(case, span) for case, span in spans if span.repeat is repeat]
            longest = max(own, key=lambda each: each[1].length, default=None)
            first = Rows.of(*longest, self.domains) if longest and longest[1].length else None
            found = dict.fromkeys(candidates(self.grammar, repeat, first) if first else ())
            self._standing[repeat.id] = [r for r in found if (repeat.id, r) not in self._broken]
        for case in self.samples:
            self._test_rules(case)

    def _test_rules(self, case: Case) -> None:
        for span in case.spans:
            if standing := self._standing[span.repeat.id]:
                rows = Rows.of(case, span, self.domains)
                for rule in [rule for rule in standing if not rule.holds(rows)]:
                    standing.remove(rule)
                    self._broken.add((span.repeat.id, rule))
