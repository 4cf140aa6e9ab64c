"""The kinds of input that a hunt tries. Each is an endless stream, with a share of the time."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count, islice

from refute.inputs.builder import Builder
from refute.inputs.case import Case
from refute.inputs.parser import parse
from refute.search.hunt import text_mutation as blind
from refute.search.hunt.corpus import Corpus
from refute.search.hunt.learner import Learner
from refute.search.hunt.mutation import Mutator
from refute.search.hunt.prober import Prober

# None says that a step took time and gave no input.
Stream = Iterator[Case | bytes | None]

_TINY_A_LEVEL, _MOST_TINY = 3000, 30_000
_INPUTS_A_PLAN = 4
_EARLY_SECONDS, _LATE_DISCOUNT = 1.5, 0.7
_BARREN_TRIES, _BARREN_DELAY = 30, 5
_MEDIUM_SIZE, _LARGEST_SIZE = 1000, 1_000_000
_INPUTS_BETWEEN_STRETCHES = (12, 60)
_GROWN_WEIGHTS, _TRIES_A_ROW, _GROWING_FAILURES = (30, 60, 60, 150, 400), 4, 30


@dataclass
class Tactic:
    """`seconds` is what it has had. Starting above zero puts off its first turn.

    A `thorough` one lives on many rounds, and is no use when a round is slow. One that `strays`
    from the examples needs a validator. A `costly` one gets a greater share in a long hunt, when
    the cheap ones have had their chance. One that is `paced` skips most of its slow inputs.
    """

    name: str
    share: float
    stream: Stream
    seconds: float = 0.0
    thorough: bool = False
    strays: bool = False
    costly: bool = False
    paced: bool = False
    batch: int = 1
    tried: int = 0
    valid: int = 0

    @property
    def due(self) -> float:
        """The least is next. One whose inputs are hardly ever valid has to wait longer."""
        is_barren = self.tried > _BARREN_TRIES * (self.valid + 4)
        late = max(self.seconds - _EARLY_SECONDS, 0) * _LATE_DISCOUNT * self.costly
        return (self.seconds - late) / self.share * (_BARREN_DELAY if is_barren else 1)


class Tactics:
    def __init__(self, builder: Builder, prober: Prober, learner: Learner, corpus: Corpus) -> None:
        self._builder, self._model, self._rng = builder, builder.model, builder.rng
        self._prober, self._learner, self._corpus = prober, learner, corpus

    def all(self, *, slow: bool) -> list[Tactic]:
        """Where even an example is `slow`, a long input costs no more and tries more."""
        largest = self._stretched(_LARGEST_SIZE, self._largest)
        short, long = (0.4, 4) if slow else (1, 1)
        grown = Tactic("grown", 4, self._grown(), seconds=0.1, strays=True)
        return [grown] * self._learner.is_stuck + [
            Tactic(
                "small",
                5 * short,
                self._random((2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 10), 100),
                paced=True,
            ),
            Tactic("medium", 2.5, self._random((12, 15, 20, 30, 40, 60), 600), paced=True),
            Tactic("changed", 7 * short, self._mutants(), paced=True),
            Tactic("bounds", 0.7, self._bounds(), strays=True),
            Tactic("tiny", 1, self._tiny(), thorough=True),
            Tactic("long", 1.5 * long, self._stretched(_MEDIUM_SIZE, self._long), seconds=0.05),
            Tactic("largest", 4, largest, seconds=0.3, costly=True),
            Tactic("blind", 0.6, self._blind(), thorough=True, strays=True),
        ]

    def _random(self, sizes: tuple[int, ...], budget: int) -> Stream:
        while True:
            plan = self._builder.plan(self._rng.choice(sizes), budget)
            yield from (self._builder.build(plan) for _ in range(_INPUTS_A_PLAN))

    def _tiny(self) -> Stream:
        def levels() -> Iterator[Case]:
            for level in count(1):
                cases = self._builder.all_tiny(level + 1 if level < 4 else 2**level // 2, level)
                yield from islice(cases, _TINY_A_LEVEL * level)
                if level == 14:
                    return

        return islice(levels(), _MOST_TINY)

    def _mutants(self) -> Stream:
        mutator = Mutator(self._builder)
        while self._corpus:
            parent = self._corpus.pick()
            yield from (mutator.mutant(parent) for _ in range(_INPUTS_A_PLAN))

    def _grown(self) -> Stream:
        """Row by row, as far as the validator goes along. That needs no idea of its reasons."""
        mutator, rng = Mutator(self._builder), self._rng
        while self._corpus:
            case, goal, failures = self._corpus.pick(), rng.choice(_GROWN_WEIGHTS), 0
            while case.weight < goal and failures < _GROWING_FAILURES:
                change = mutator.larger if rng.random() < 0.75 else mutator.mutant
                tries = (change(case) for _ in range(_TRIES_A_ROW))
                valid = self._learner.gate.valid_cases(
                    [c for c in tries if c and c.weight >= case.weight]
                )
                failures = 0 if valid and valid[0].weight > case.weight else failures + 1
                case = valid[0] if valid else case
                yield case
            yield None

    def _bounds(self) -> Stream:
        """What the validator has accepted on the way to its bounds, and more of that."""
        found = self._learner.found
        for turn in count(1):
            self._rng.shuffle(found)
            while found:
                yield found.pop()
            explored = self._prober.explore(16)
            yield None
            if explored and turn.bit_count() == 1:  # ever more seldom, what the first look missed
                yield from self._prober.push(self._rng.choice(explored), self._rng.random())
                yield from self._prober.doubt()

    def _stretched(self, limit: int, make: Callable[[], Case | None]) -> Stream:
        """A size may have been refused by bad luck, or by a belief that has since been mended."""
        found, model = self._learner.found, self._model
        for inputs in (*_INPUTS_BETWEEN_STRETCHES, sys.maxsize):
            # The number of tests comes first in an input, and is the least likely to matter.
            for size in sorted(model.sizes, key=lambda i: (i in model.networks, -i)):
                for _ in self._prober.stretch(size, limit):
                    yield found.pop() if found and found[-1].weight > _MEDIUM_SIZE else None
            largest = {i: model.largest(i) for i in model.sizes}
            is_long = max(largest.values(), default=0) > limit // 900 + 50
            if is_long or model.grammar.weight(largest) > limit // 50 + 500:
                yield from (make() for _ in range(inputs))

    def _long(self) -> Case | None:
        size = self._rng.choice((100, 100, 200, 300, 500, _MEDIUM_SIZE, 3 * _MEDIUM_SIZE))
        return self._builder.build(self._builder.plan(size, self._rng.choice((6, 6, 50)) * size))

    def _largest(self) -> Case | None:
        """One size at its bound, or well on the way, and the others as the budget allows."""
        model, rng = self._model, self._rng
        sizes = sorted(model.sizes)
        focus = rng.choices(sizes, [model.largest(i) ** 0.5 + 1 for i in sizes])[0]
        size = max(
            model.largest(focus) // rng.choice((1, 1, 1, 3, 10, 20)), model.domains[focus].low
        )
        budget = rng.choice((2 * size, 7 * size, 7 * size, size + _LARGEST_SIZE * 11 // 10))
        return self._builder.build(self._builder.plan(size, budget, {focus: size}))

    def _blind(self) -> Stream:
        """For what the grammar has missed. A valid one that it cannot read is kept as text."""
        rng, numbers = self._rng, self._learner.clues.limits + self._learner.clues.numbers
        while self._corpus:
            given = self._corpus.pick().text
            if rng.random() < 0.4:
                given = blind.with_changed_rows(given, rng)
            given = blind.with_changed_tokens(given, rng, numbers)
            yield parse(self._model.grammar, given) or given
