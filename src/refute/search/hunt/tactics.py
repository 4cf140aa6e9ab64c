"""The kinds of input that a hunt tries. Each is a stream, with a share of the time."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from itertools import chain, count, islice

from refute.inputs.case import Case
from refute.inputs.parser import parse
from refute.inputs.patterns import patterned
from refute.search.hunt import same_structure, text_mutation
from refute.search.hunt.corpus import Corpus
from refute.search.hunt.counted_lines import counted_lines, recombined_lines
from refute.search.hunt.derived import cautious_inputs
from refute.search.hunt.derived.doubts import Doubts
from refute.search.hunt.learner import Learner, Learnt
from refute.search.hunt.mutation import Mutator
from refute.search.hunt.prober import Prober
from refute.search.hunt.promising_seeds import PromisingSeeds
from refute.search.hunt.rule_probes import probe_each_rule
from refute.search.hunt.thresholds import threshold_inputs

# None says that a step took time and gave no input.
Stream = Iterator[Case | bytes | None]

# Tiny inputs are enumerated in levels of growing range. These bound a level, and the whole.
_TINY_PER_LEVEL = 3000
_MAX_TINY = 30_000
# Making a plan or picking a parent costs about as much as making an input from it.
_INPUTS_PER_PLAN = 4
# After this much time of its own, a costly tactic is charged less, and so gets more turns.
_EARLY_SECONDS = 1.5
_LATE_DISCOUNT = 0.7
# A tactic with under one valid input in this many waits this many times longer for its turns.
_TRIES_PER_VALID_INPUT = 30
_INVALID_DELAY = 5
# The lengths of lists at which quadratic code, and then linear code, is at its limit.
_MEDIUM_SIZE = 1000
_LARGEST_SIZE = 1_000_000
# The largest sizes are probed again after this many inputs, as more becomes known.
_INPUTS_BETWEEN_PROBES = (12, 60)
# Inputs are grown to one of these numbers of values, with a few tries for each row,
_GROWN_WEIGHTS = (30, 60, 60, 150, 400)
_TRIES_PER_ROW = 4
# and given up after this many rows in a row that the validator refuses.
_MAX_GROWING_FAILURES = 30
# Some are then doubled for as long as they stay valid, up to a size that still is quick.
_DOUBLED_SHARE = 0.3
_MAX_DOUBLED_WEIGHT = 100_000
# The lengths of lists in small, medium and long inputs.
_SMALL_SIZES = (2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 10)
_MEDIUM_SIZES = (12, 15, 20, 30, 40, 60)
_LONG_SIZES = (100, 100, 200, 300, 500, _MEDIUM_SIZE, 3 * _MEDIUM_SIZE)
# Patterns are compared at this length, at which they are quick and their answers have grown apart.
_TRIAL_SIZE = 60
_VALUES_PER_ROW = 10
# This share of the largest inputs follow a pattern that was promising at that length.
_PATTERNED_SHARE = 0.7
# This share of those have one row that does not follow it.
_STRAY_SHARE = 0.35
# So many examples are put to the validator in other orders, which refutes most false rules.
_REORDERED_SAMPLES = 3
# Where every input is slow, the others wait until these have had time to probe their sizes.
_SIZED = ("long", "largest")
_SHORT_DELAY = 0.5
# A tactic whose finds would only be set aside keeps this much of its share.
_DOUBTED_SHARE = 0.1


class Trust(Enum):
    """What speaks for a tactic's inputs, where the spec is only derived."""

    RANDOM = auto()  # nothing
    SPREAD = auto()  # their values do not coincide
    MOVED_EXAMPLE = auto()
    USER = auto()  # they are the user's own


@dataclass
class Tactic:
    """A stream of inputs, with its `share` of the time and its counts."""

    name: str
    share: float
    stream: Stream
    # The time that it has had. Starting above zero puts off its first turn.
    seconds: float = 0.0
    needs_many_rounds: bool = False
    # It gets a greater share in a long hunt, when the cheap tactics have had their chance.
    costly: bool = False
    # It skips most inputs of the lengths at which the solutions are slow.
    throttled: bool = False
    trust: Trust = Trust.RANDOM
    batch: int = 1
    tried: int = 0
    valid: int = 0

    @property
    def due(self) -> float:
        """The tactic with the least value has the next turn."""
        is_mostly_invalid = self.tried > _TRIES_PER_VALID_INPUT * (self.valid + 4)
        late = max(self.seconds - _EARLY_SECONDS, 0) * _LATE_DISCOUNT * self.costly
        return (self.seconds - late) / self.share * (_INVALID_DELAY if is_mostly_invalid else 1)

    def fitting_batch(self, took: float, wanted: float, most: int) -> int:
        """The batch for a turn of `wanted` seconds, judging by what the last one `took`."""
        fitting = int(self.batch * wanted / max(took, 1e-4))
        return max(min(fitting, 2 * self.batch, most), 1)


class Tactics:
    def __init__(self, learnt: Learnt, learner: Learner, corpus: Corpus) -> None:
        self._prober, self._learner, self._corpus = learnt.prober, learner, corpus
        self._builder = builder = learnt.builder
        self._model, self._rng = builder.model, builder.rng
        self._seeds = PromisingSeeds(builder.rng)

    def all(self, doubts: Doubts | None, *, slow: bool) -> list[Tactic]:
        """There are `doubts` if the spec is only derived."""
        usual, builder = self._usual(slow=slow), self._builder
        if not (doubts and doubts.guarantees):
            return usual
        moved = cautious_inputs.moved_examples(builder)
        first = [Tactic("moved", 5, moved, trust=Trust.MOVED_EXAMPLE)]
        if not doubts.guarantees.forbid:
            return first + usual
        spread = {"spread": _SMALL_SIZES, "spread long": _MEDIUM_SIZES + _LONG_SIZES}
        for name, sizes in spread.items() if doubts.trusts_spread else ():
            stream = cautious_inputs.spread(builder, sizes)
            first.append(Tactic(name, 5, stream, throttled=True, trust=Trust.SPREAD))
        return first + [replace(each, share=each.share * _DOUBTED_SHARE) for each in usual]

    def _usual(self, *, slow: bool) -> list[Tactic]:
        """Where even an example is `slow`, a long input costs no more and tests more."""
        short, long = (0.4, 4) if slow else (1, 1)
        small = self._random(_SMALL_SIZES, 100)
        medium = self._random(_MEDIUM_SIZES, 600)
        thresholds = threshold_inputs(self._builder, self._corpus, self._learner.runner)
        tactics = [
            Tactic("small", 4 * short, small, throttled=True),
            Tactic("changed", 7 * short, self._mutants(), throttled=True),
            Tactic("tiny", 2, self._tiny(), needs_many_rounds=True),
        ]
        # With no list, all that can be rare in an input is a value.
        share = 1.5 if self._model.grammar.repeats else 6
        tactics.append(Tactic("thresholds", share, thresholds, 0.05, needs_many_rounds=True))
        if self._model.grammar.repeats:
            tactics += [
                Tactic("medium", 2, medium, throttled=True),
                Tactic("patterns", 2.5, self._patterns(), throttled=True),
                Tactic("long", 1.5 * long, self._sized(_MEDIUM_SIZE, self._long), seconds=0.05),
                Tactic("largest", 4, self._sized(_LARGEST_SIZE, self._largest), 0.3, costly=True),
            ]
        if self._prober:
            tactics[:0] = [Tactic("grown", 4, self._grown(), seconds=0.1)] * self._learner.is_stuck
            tactics += self._lines() if self._learner.is_stuck else []
            tactics.append(Tactic("bounds", 0.7, self._bounds(self._prober)))
            tactics.append(Tactic("blind", 0.6, self._blind(), needs_many_rounds=True))
        if slow:  # there may be time for only a few inputs, so the long ones come first
            kept = (each for each in tactics if not each.needs_many_rounds)
            return [replace(t, seconds=_SHORT_DELAY * (t.name not in _SIZED)) for t in kept]
        return tactics

    def _random(self, sizes: tuple[int, ...], budget: int) -> Stream:
        while True:
            plan = self._builder.plan(self._rng.choice(sizes), budget)
            yield from (self._builder.build(plan) for _ in range(_INPUTS_PER_PLAN))

    def _patterns(self) -> Stream:
        while True:
            seed, size = self._rng.getrandbits(32), self._rng.choice(_SMALL_SIZES + _MEDIUM_SIZES)
            size = self._rng.choice((size, _TRIAL_SIZE))
            case = patterned(self._builder, seed, size, _VALUES_PER_ROW * size)
            if case and size == _TRIAL_SIZE:
                self._corpus.watch(case, partial(self._seeds.add, seed))
            yield case

    def _tiny(self) -> Stream:
        """Inputs that are quick even if the cost grows with the values: in order, and at random."""

        def cases(level: int) -> Stream:
            width = level + 1 if level < 4 else 2**level // 2
            return islice(self._builder.all_tiny(width, level), _TINY_PER_LEVEL * level)

        in_order = islice(chain.from_iterable(map(cases, range(1, 15))), _MAX_TINY)
        builder, rng, distributions = self._builder, self._rng, self._builder.distributions
        while True:
            yield from islice(in_order, _INPUTS_PER_PLAN)
            plan = builder.plan(rng.choice(_SMALL_SIZES), 100)
            low = distributions.small(rng.choice((2, 3, 5, 10, 30, 100)))
            sources = rng.choice(([low], [low], [low, distributions.few_digits(3)]))
            plan.sources = {i: rng.choice(sources) for i in plan.sources}
            yield from (builder.build(plan) for _ in range(_INPUTS_PER_PLAN))

    def _mutants(self) -> Stream:
        mutator = Mutator(self._builder)
        while self._corpus:
            parent = self._corpus.pick()
            yield from (mutator.mutant(parent) for _ in range(_INPUTS_PER_PLAN))
            # These break rules, so they need a validator. They matter most where few are valid.
            for _ in range(_INPUTS_PER_PLAN if self._learner.is_stuck else bool(self._prober)):
                yield same_structure.reordered(self._model, parent, self._rng)

    def _grown(self) -> Stream:
        """Grows valid inputs row by row, which works under constraints that are not known."""
        mutator, rng = Mutator(self._builder), self._rng
        while self._corpus:
            case, goal, failures = self._corpus.pick(), rng.choice(_GROWN_WEIGHTS), 0
            while case.weight < goal and failures < _MAX_GROWING_FAILURES:
                change = mutator.larger if rng.random() < 0.75 else mutator.mutant
                tries = (change(case) for _ in range(_TRIES_PER_ROW))
                no_smaller = [c for c in tries if c and c.weight >= case.weight]
                valid = self._learner.runner.valid_cases(no_smaller)
                failures = 0 if valid and valid[0].weight > case.weight else failures + 1
                case = valid[0] if valid else case
                yield case
            yield from self._doubled(case) if rng.random() < _DOUBLED_SHARE else [None]

    def _lines(self) -> list[Tactic]:
        """Only where the lines differ in length, since the grammar may then be what is wrong."""
        lists = [each for sample in self._model.samples for each in counted_lines(sample.text)]
        if len({len(line) for each in lists for line in each.lines}) < 2:
            return []
        stream = recombined_lines(lists, self._learner.runner.valid_texts, self._rng)
        return [Tactic("lines", 30, stream, seconds=0.1)]

    def _doubled(self, case: Case) -> Stream:
        failures = 0
        while case.weight < _MAX_DOUBLED_WEIGHT and failures < _TRIES_PER_ROW:
            longer = same_structure.twice_as_long(self._model, case, self._rng)
            valid = self._learner.runner.valid_cases([longer] if longer else [])
            case, failures = (valid[0], 0) if valid else (case, failures + 1)
            yield case if valid else None

    def _bounds(self, prober: Prober) -> Stream:
        """The valid inputs that probing met, and further probes."""
        found = self._learner.found
        model, rng = self._model, self._rng
        for sample in model.samples[:_REORDERED_SAMPLES]:
            others = [same_structure.reordered(model, sample, rng) for _ in range(_INPUTS_PER_PLAN)]
            model.see(self._learner.accepts(others))
        yield from probe_each_rule(self._builder, self._learner.accepts)
        for turn in count(1):
            self._rng.shuffle(found)
            while found:
                yield found.pop()
            explored = prober.explore(16)
            yield None
            if explored and turn.bit_count() == 1:  # probe again, at doubling intervals
                yield from prober.probe_bounds(self._rng.choice(explored), self._rng.random())
                yield from prober.probe_rules()
                yield from probe_each_rule(self._builder, self._learner.accepts)

    def _sized(self, limit: int, make: Callable[[], Case | None]) -> Stream:
        """Probes sizes up to `limit`, and makes inputs. A size may be refused by bad luck."""
        found, model = self._learner.found, self._model
        for inputs in (*_INPUTS_BETWEEN_PROBES, sys.maxsize):
            for size in model.sizes_to_probe():
                for _ in self._prober.probe_size(size, limit) if self._prober else ():
                    yield found.pop() if found and found[-1].weight > _MEDIUM_SIZE else None
            largest = {i: model.largest(i) for i in model.sizes}
            is_long = max(largest.values(), default=0) > limit // 900 + 50
            if is_long or model.grammar.weight(largest) > limit // 50 + 500:
                yield from (make() for _ in range(inputs))

    def _long(self) -> Case | None:
        size = self._rng.choice(_LONG_SIZES)
        if self._rng.random() < 0.4:
            return patterned(self._builder, self._rng.getrandbits(32), size, 50 * size)
        return self._builder.build(self._builder.plan(size, self._rng.choice((6, 6, 50)) * size))

    def _largest(self) -> Case | None:
        """One size at its bound, or well on the way, and the others as the budget allows."""
        model, rng = self._model, self._rng
        if not (sizes := sorted(model.sizes)):  # every input is as large as any other
            return self._builder.build(self._builder.plan(1, model.grammar.weight({})))
        is_stuck = self._learner.is_stuck
        if is_stuck or rng.random() < _PATTERNED_SHARE:
            if not (seed := self._seeds.pick()) and is_stuck:
                return self._long()  # a larger input would take seconds, only to be refused
            seed = seed or rng.getrandbits(32)
            size = max(map(model.largest, sizes)) // rng.choice((1, 1, 1, 4, 10, 10))
            case = patterned(self._builder, seed, max(size, 1), _LARGEST_SIZE * 11 // 10)
            if case and self._prober and self._corpus and rng.random() < _STRAY_SHARE:
                return same_structure.with_stray_row(model, case, self._corpus.pick(), rng)
            return case
        focus = rng.choices(sizes, [model.largest(i) ** 0.5 + 1 for i in sizes])[0]
        part = model.largest(focus) // rng.choice((1, 1, 1, 3, 10, 20))
        size = max(part, model.domains[focus].low)
        budget = rng.choice((2 * size, 7 * size, 7 * size, size + _LARGEST_SIZE * 11 // 10))
        return self._builder.build(self._builder.plan(size, budget, {focus: size}))

    def _blind(self) -> Stream:
        """Changes to the text, for what the grammar has missed."""
        rng, numbers = self._rng, self._learner.constants.limits + self._learner.constants.numbers
        while self._corpus:
            given = self._corpus.pick().text
            if rng.random() < 0.4:
                given = text_mutation.with_changed_rows(given, rng)
            given = text_mutation.with_changed_tokens(given, rng, numbers)
            yield parse(self._model.grammar, given) or given
