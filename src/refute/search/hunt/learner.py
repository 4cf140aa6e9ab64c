"""Learns a model of a task's inputs from its examples, by reading and asking its validator."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from refute.inputs.builder import Builder
from refute.inputs.case import Case
from refute.inputs.grammar import Grammar
from refute.inputs.model import Model
from refute.inputs.parser import parse
from refute.inputs.sources.examples.lines import LineReader
from refute.inputs.values import Distributions
from refute.search.hunt.grammar_choice import MAX_KEYS, GrammarChoice
from refute.search.hunt.prober import SMALL_WEIGHT, Prober
from refute.search.hunt.read_specs import ReadSpec, field_names, read_specs
from refute.search.hunt.task_constants import TaskConstants
from refute.search.task_runner import TaskRunner

# Words of the task's texts that are tried in the place of an example's keyword.
_MAX_KEYWORDS = 150
# Sizes are first probed only this far, since small inputs find most bugs.
_FIRST_SIZE_LIMIT = 50
# With a smaller share of valid inputs than this, something is not understood.
_ENOUGH_VALID = 0.4
# A rival grammar must gain this much of that share, which is more than its noise.
_CLEAR_GAIN = 0.15
# A spec is tried on inputs with lists of these lengths, which show a share to about a tenth.
_TRIAL_SIZES = (3, 5, 8, 12) * 9 + (30, 60) * 2
_TRIAL_VALUES_PER_ROW = 10
# A spec that does not know a largest size counts as if this much less of its inputs were valid.
_UNKNOWN_SIZE_COST = 0.2
_REAL = re.compile(rb"(?<!\S)-?\d+\.\d+(?!\S)")


@dataclass(frozen=True)
class Learnt:
    """There is a `prober` if the validator can tell more than `builder` knows.

    `names` has what a spec, the validator or the statement calls each field. It may be empty.
    """

    builder: Builder
    prober: Prober | None = None
    names: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _Trial:
    """A way to describe the inputs, the `share` of its inputs that are valid, and those met."""

    learnt: Learnt
    share: float
    found: list[Case]
    knows_sizes: bool = False

    @property
    def worth(self) -> float:
        return self.share - _UNKNOWN_SIZE_COST * (not self.knows_sizes)


class Learner:
    """`found` gathers the valid inputs met on the way, which are good tests of the bounds.

    A spec leaves nothing to learn. With no validator either, the model stays near the examples.
    """

    def __init__(self, runner: TaskRunner, rng: random.Random, until: float) -> None:
        self.runner, self._rng, self._until = runner, rng, until
        self.constants = TaskConstants(runner.task.task)
        distributions = self._distributions = Distributions(rng, self.constants.numbers)
        reader = LineReader(self.constants.keywords, {})
        self._choice = GrammarChoice(runner, distributions, rng, reader, self._in_time)
        self.found: list[Case] = []
        self.knows_sizes = False
        self._samples: list[bytes] = []
        self._model, self._share = Model(Grammar(()), ()), 1.0

    def learn(self, examples: Sequence[bytes]) -> Learnt | None:
        """None if there is no valid input to start from."""
        if spec := self.runner.spec:
            return Learnt(
                Builder(spec.model(examples), self._distributions), None, field_names(spec)
            )
        samples = list(examples) or self._guessed_examples()
        if not samples:
            return None
        if not self.runner.has_validator:
            builder = self._choice.builder(self._choice.likeliest(samples)[0], samples)
            builder.model.loosen(self._rng)
            return Learnt(builder)
        shortest = min(samples, key=len)
        samples += self._finest_reals(shortest)
        best = self._best_reading(samples)
        if not best or best.share < (_ENOUGH_VALID if best.knows_sizes else 1 - _CLEAR_GAIN):
            inferred = self._infer([*samples, *self._other_keywords(shortest)])
            best = inferred if not best or inferred.share > best.worth + _CLEAR_GAIN else best
        self._share, self.found, self.knows_sizes = best.share, best.found, best.knows_sizes
        return best.learnt

    def _best_reading(self, samples: Sequence[bytes]) -> _Trial | None:
        """A spec that is read off the validator or the statement, corrected by the validator."""
        best = None
        for read in read_specs(self.runner.task.task, samples):
            trial = self._try(read, samples)
            if not best or trial.worth > best.worth + _CLEAR_GAIN:
                best = trial
            if best.worth > 1 - _CLEAR_GAIN or not self._in_time():
                break
        return best

    def _try(self, read: ReadSpec, samples: Sequence[bytes]) -> _Trial:
        self.found, model = [], read.model(samples)
        builder = Builder(model, self._distributions)
        prober = Prober(builder, self.accepts, self.runner.valid_cases, self.constants)
        if model.guessed:
            model.guess_rules()
            self._run(self._probes(model, prober))
        share = self._sampled_share(builder)
        if share < 1 and not model.guessed:
            model.see(self._small_finds())
            model.guess_rules()
            self._run(prober.probe_rules())
            share = self._sampled_share(builder)
        if share < 1 - _CLEAR_GAIN and self._in_time():
            model.see(self._small_finds())
            model.guess_links(True)
            self._run(prober.probe_rules())
            linked = self._sampled_share(builder)
            model.guess_links(linked > share + _CLEAR_GAIN)
            # Short lists keep most rules by chance, so the longer ones decide.
            share = self._choice.valid_share(builder)
        share = 0 if model.ties_fields else share
        learnt = Learnt(builder, prober, field_names(read.spec))
        knows_sizes = model.guessed.isdisjoint((i, 1) for i in model.sizes)
        return _Trial(learnt, share, self.found, knows_sizes)

    def _small_finds(self) -> list[Case]:
        small = [case for case in self.found if case.weight < SMALL_WEIGHT]
        return self._rng.sample(small, min(len(small), len(_TRIAL_SIZES)))

    def _sampled_share(self, builder: Builder) -> float:
        """The share of valid inputs among new ones, of the sizes that a hunt makes the most."""
        plans = (builder.plan(size, _TRIAL_VALUES_PER_ROW * size) for size in _TRIAL_SIZES)
        cases = [case for plan in plans if (case := builder.build(plan))]
        return len(self.accepts(cases)) / len(_TRIAL_SIZES)

    def _infer(self, samples: list[bytes]) -> _Trial:
        """From the examples' likeliest grammar and the validator's answers alone."""
        self.found = []
        builder = self._choice.best(samples)
        prober = self._probe(builder)
        if self._in_time() and (keys := dict(self._choice.keys(builder.model))):
            self._choice.reader.keys = keys
            samples += [case.text for case in self._rng.sample(self.found, min(len(self.found), 3))]
            keyed = self._choice.builder(self._choice.likeliest(samples)[0], samples)
            if (grammar := keyed.model.grammar) != builder.model.grammar:
                self.found = [c for old in self.found if (c := parse(grammar, old.text))]
                keyed.model.see(self._rng.sample(self.found, min(len(self.found), 100)))
                builder, prober = keyed, self._probe(keyed)
        self._samples, self._model = samples, builder.model
        return _Trial(Learnt(builder, prober), self._choice.valid_share(builder), self.found)

    @property
    def is_stuck(self) -> bool:
        """Whether most inputs of some size are refused, for a reason that it has not found."""
        return self._share < _ENOUGH_VALID

    def relearn(self, until: float) -> Learnt | None:
        """Tries other grammars, and returns one if that gives clearly more valid inputs."""
        self._until, better, tried = until, None, {self._model.grammar}
        others = self._choice.others(self._model, self._samples)
        while self.is_stuck and self._in_time() and (grammar := next(others, None)):
            if grammar in tried or not all(parse(grammar, given) for given in self._samples):
                continue
            tried.add(grammar)
            kept, self.found = self.found, []
            builder = self._choice.builder(grammar, self._samples)
            prober = self._probe(builder)
            if (share := self._choice.valid_share(builder)) > self._share + _CLEAR_GAIN:
                better, self._share = Learnt(builder, prober), share
            else:
                self.found = kept
        return better

    def accepts(self, cases: Sequence[Case]) -> list[Case]:
        valid = self.runner.valid_cases(cases)
        self.found += valid
        return valid

    def _in_time(self) -> bool:
        return self.runner.clock.is_before(self._until)

    def _guessed_examples(self) -> list[bytes]:
        shapes = (widths for lines in (1, 2, 3, 4) for widths in product((1, 2, 3), repeat=lines))
        guesses = []
        for widths, (first, rest) in product(shapes, [(1, 1), (2, 2), (1, 2), (3, 3), (1, 3)]):
            lines = (" ".join([str(rest if i else first)] * n) for i, n in enumerate(widths))
            guesses.append(("\n".join(lines) + "\n").encode())
        return self.runner.valid_texts(guesses)[:8]

    def _finest_reals(self, example: bytes) -> list[bytes]:
        """The example with the most decimals that are allowed, if those are more."""
        finer = [_REAL.sub(rb"\g<0>" + b"0" * zeros, example) for zeros in range(1, 9)]
        return self.runner.valid_texts(finer)[-1:] if finer[0] != example else []

    def _other_keywords(self, example: bytes) -> Iterator[bytes]:
        """The example with keywords that it does not show."""
        words = [w for w in dict.fromkeys(example.split()) if len(w) > 1 and w.isalpha()]
        others = ["qzx", "QZX", *sorted(self.constants.keywords, key=lambda w: (len(w), w))]
        for word in [w for w in words if w.decode() in self.constants.keywords][:3]:
            pattern = re.compile(rb"(?<!\S)%s(?!\S)" % word)
            before, after = pattern.split(example, maxsplit=1)
            swapped = [before + o.encode() + after for o in others if len(o) > 1]
            yield from self.runner.valid_texts(swapped[:_MAX_KEYWORDS])[:MAX_KEYS]

    def _probe(self, builder: Builder) -> Prober:
        prober = Prober(builder, self.accepts, self.runner.valid_cases, self.constants)
        self._run(self._probes(builder.model, prober))
        return prober

    def _run(self, probes: Iterator[object]) -> None:
        for _ in probes:
            if not self._in_time():
                break

    def _probes(self, model: Model, prober: Prober) -> Iterator[object]:
        def sizes(case: Case) -> tuple[tuple[int, ...], ...]:
            return tuple(tuple(case.columns[i]) for i in sorted(model.grammar.sizes | model.labels))

        usable = [c for c in model.samples if c.weight < SMALL_WEIGHT] or model.samples[:1]
        yield from prober.probe_graphs()
        for sample in usable[:1]:
            yield from prober.probe_shifts(sample)
        for sample, share in zip([usable[-1], usable[0]] if usable else [], (1, 0), strict=False):
            yield from prober.probe_bounds(sample, share, stated=False)
        explored = {sizes(case): case for _ in range(3) for case in prober.explore(40)}
        yield None
        for sample in sorted(explored.values(), key=lambda case: -case.weight)[:6:3] or usable[1:3]:
            yield from prober.probe_bounds(sample, self._rng.random(), stated=False)
        yield from prober.probe_rules()
        for size in sorted(model.sizes):
            yield from prober.probe_size(size, _FIRST_SIZE_LIMIT)
        yield prober.explore(60)
