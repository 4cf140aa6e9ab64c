"""Seeks an input on which the target passes the problem's limit on time or memory.

Recipes are tried at a size that is cheap to build, and the costliest are changed again. A promising
one is built larger step by step, for as long as the growth of its cost says that it may get there.
"""

import contextlib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, count

from refute.inputs.builder import MAX_VALUES
from refute.inputs.case import Case
from refute.inputs.model import MAX_SIZE
from refute.judge.cost import REASONS, CostJudge, TimedRun
from refute.judge.unjudged import Unjudged
from refute.sandbox.faults import Stalled
from refute.sandbox.run import Run
from refute.search.clock import SOLVING
from refute.search.hunt.hacks.description import describe
from refute.search.hunt.hacks.hashes.keys import colliding_keys
from refute.search.hunt.hacks.recipe_builder import RecipeBuilder
from refute.search.hunt.hacks.recipes import Recipe, Recipes
from refute.search.hunt.learner import Learnt
from refute.search.hunt.mutation import Mutator
from refute.search.hunt.task_constants import TaskConstants
from refute.search.task_runner import TaskRunner

# A step gives None, or an input on which the target crashed, for the hunt to try as usual.
Steps = Iterator[Case | None]
# Takes a valid input, the target's run on it and its recipe. Says whether the hunt is over.
Offer = Callable[[bytes, TimedRun, str], bool]

# At this many values an input is built in some milliseconds, and quadratic code already shows.
_PROBE_VALUES = 20_000
# Each further step has this many times the values.
_GROWTH = 5
# An input that may be invalid is stopped after this long, or this many times the best so far.
_MIN_PROBE_SECONDS = 0.1
_PROBE_FACTOR = 2
# A recipe is given up when its cost at full size is estimated under this share of the limit.
_HOPELESS = 0.5
# A cost is taken to grow at least in proportion to the input, and at most with this power.
_MAX_POWER = 4
# This many of the costliest recipes are kept.
_KEPT = 5
# One that costs this many times more than any that was built larger has its turn at once.
_CLEAR_GAIN = 1.5
# Other recipes are built larger for this share of the time, as a small input may hide their cost.
_GROWING_SHARE = 0.25
# This share of new recipes are patterns.
_PATTERN_SHARE = 0.25
# A lesser gain is within the noise, and is not worth the validator's time.
_LEAST_GAIN = 1.05
# An input of up to this many values is also changed value by value.
_MAX_MUTATED_VALUES = 3000
# After this many valid large inputs in a row, only those near the limit are validated.
_TRUSTED_AFTER = 2
# With a limit on memory alone, time still tells inputs apart, as a share of this.
_NO_LIMIT_SECONDS = 30


@dataclass(eq=False)
class _Entry:
    """`cost` is the sum of the shares of the limits that the target used."""

    case: Case
    recipe: Recipe | None
    cost: float
    can_grow: bool


class CostSearch:
    def __init__(self, learnt: Learnt, runner: TaskRunner, judge: CostJudge, offer: Offer) -> None:
        self._learnt, self._runner, self._judge = learnt, runner, judge
        self._offer = offer
        self._model, self._rng = learnt.builder.model, learnt.builder.rng
        numbers = TaskConstants(runner.task.task).numbers
        self._builder = RecipeBuilder(learnt.builder, list(numbers))
        self._best: list[_Entry] = []
        self._least_bytes = math.inf
        self._probe_seconds = _MIN_PROBE_SECONDS
        self._grown_cost = self._growing_seconds = 0.0
        self._valid_in_a_row = 0
        self._is_done = False

    def steps(self) -> Steps:
        """It ends with the hunt, since a turn takes many steps and one step may take long."""
        for step in self._search():
            yield step
            if self._is_done or not self._runner.clock.is_before():
                return

    def _search(self) -> Steps:
        clock, prober, model = self._runner.clock, self._learnt.prober, self._model
        for size in model.sizes_to_probe():
            for _ in prober.probe_size(size, MAX_SIZE) if prober else ():
                # Or else the rounds of a hunt that replays may be used up before its first run.
                if not (clock.replays and clock.is_before()):
                    yield None
        recipes, started = Recipes(model, self._rng), clock.now()
        sizings = recipes.sizings()
        if clock.replays:  # no timing may steer it
            yield from self._colliding_keys(sizings[0])
            classics = chain(sizings, recipes.classics(sizings[0]))
            for recipe in chain(classics, (recipes.changed(sizings[0], 3) for _ in count())):
                yield from self._run_in_full(self._builder.build(recipe), recipe)
        for sample in model.samples[:_KEPT]:
            yield from self._probe(sample, None)
        for recipe in chain(sizings, self._classics(recipes, sizings)):
            yield from self._probe(self._builder.build(recipe, _PROBE_VALUES), recipe)
            yield from self._grow_if_due(clock.now() - started)
        yield from self._colliding_keys(sizings[0])
        while True:
            yield from self._probe(*self._changed(recipes, sizings))
            yield from self._grow_if_due(clock.now() - started)

    def _colliding_keys(self, recipe: Recipe) -> Steps:
        """They are made for the number of keys, so they tell nothing at a smaller size."""
        keys = partial(colliding_keys, self._learnt.builder, self._runner.task.target_program)
        small = self._builder.build(recipe, _PROBE_VALUES)
        may_be_valid = small and any(self._is_valid(each.case) for each in keys(small))
        if may_be_valid and (case := self._builder.build(recipe)):
            for each in keys(case):
                yield from self._run_in_full(each.case, None, each.recipe)

    def _classics(self, recipes: Recipes, sizings: list[Recipe]) -> Iterator[Recipe]:
        valid = [each.recipe for each in self._best]
        yield from recipes.classics(next((r for r in sizings if r in valid), sizings[0]))

    def _changed(
        self, recipes: Recipes, sizings: list[Recipe]
    ) -> tuple[Case | None, Recipe | None]:
        rng, best = self._rng, self._best
        parent = best[int(len(best) * rng.random() ** 2)] if best and rng.random() < 0.8 else None
        if parent and not parent.can_grow and parent.case.weight <= _MAX_MUTATED_VALUES:
            mutator = Mutator(self._learnt.builder)
            if rng.random() < (0.4 if parent.recipe else 0.7):
                return rng.choice((mutator.mutant, mutator.larger))(parent.case), None
        if self._model.grammar.repeats and rng.random() < _PATTERN_SHARE:
            recipe = recipes.pattern()
        elif parent and parent.recipe and not parent.recipe.is_pattern:
            recipe = recipes.changed(parent.recipe, rng.choice((1, 1, 2, 3)))
        else:
            recipe = recipes.changed(rng.choice(sizings), rng.randint(1, 6))
        return self._builder.build(recipe, _PROBE_VALUES), recipe

    def _probe(self, case: Case | None, recipe: Recipe | None) -> Steps:
        """A short run. Only an input that proves costly is put to the validator."""
        timed = case and self._judge.measure(case.text, self._probe_seconds)
        if not (case and timed and (timed.run.ok or timed.run.status in REASONS)):
            yield case
            return
        cost, best = self._cost(timed.run), self._best
        is_costly = len(best) < _KEPT or cost > _LEAST_GAIN * best[-1].cost
        is_usual = recipe is not None and not recipe.stretched
        is_trusted = is_usual and self._trusts_recipes and timed.run.ok
        if is_costly and (is_trusted or self._is_valid(case)):
            if not timed.run.ok:
                timed = self._measure(case) or timed
            if not is_trusted:
                self._report(case, timed, recipe)
            self._probe_seconds = max(self._probe_seconds, _PROBE_FACTOR * timed.run.seconds)
            can_grow = recipe is not None and self._builder.weight(recipe) > _PROBE_VALUES
            best.append(_Entry(case, recipe, self._cost(timed.run), can_grow))
            best.sort(key=lambda each: -each.cost)
            del best[_KEPT:]
        yield None

    def _grow_if_due(self, seconds: float) -> Steps:
        entry = next((each for each in self._best if each.can_grow), None)
        is_due = self._growing_seconds < _GROWING_SHARE * seconds
        if not (entry and entry.recipe and (is_due or entry.cost > _CLEAR_GAIN * self._grown_cost)):
            return
        entry.can_grow, self._grown_cost = False, max(self._grown_cost, entry.cost)
        clock, steps = self._runner.clock, self._grow(entry, entry.recipe)
        started = clock.now()
        for step in steps:
            self._growing_seconds += clock.now() - started
            yield step
            started = clock.now()

    def _grow(self, entry: _Entry, recipe: Recipe) -> Steps:
        full, budget = self._builder.weight(recipe), _PROBE_VALUES
        weight, cost = entry.case.weight, entry.cost
        while budget < full:
            # The last step is never a small one.
            budget = MAX_VALUES if 2 * _GROWTH * budget > full else _GROWTH * budget
            case = self._builder.build(recipe, budget)
            timed = case and self._measure(case)
            if not (case and timed and (timed.run.ok or timed.run.status in REASONS)):
                yield case
                return
            now = self._cost(timed.run)
            power = math.log(now / cost) / math.log(max(case.weight / weight, 2))
            estimate = now * max(full / case.weight, 1) ** min(max(power, 1), _MAX_POWER)
            goes_on = estimate > _HOPELESS
            if goes_on and (now > _HOPELESS or not self._trusts_recipes):
                if goes_on := self._is_valid(case):
                    self._report(case, timed, recipe)
                elif case.weight > 2 * weight:  # sizes may share a bound that is not known
                    half = self._builder.build(recipe, case.weight // 2)
                    yield from self._run_in_full(half, recipe)
                else:
                    self._best.remove(entry)
            yield None
            if not (goes_on and timed.run.ok and case.weight > weight):
                return
            weight, cost = case.weight, now

    def _run_in_full(self, case: Case | None, recipe: Recipe | None, note: str = "") -> Steps:
        self._runner.clock.charge(SOLVING, case.text if case else b"")
        if case and self._is_valid(case) and (timed := self._measure(case)):
            self._report(case, timed, recipe, note)
        yield None

    def _is_valid(self, case: Case) -> bool:
        runner, is_valid = self._runner, False
        if case.weight <= _MAX_MUTATED_VALUES:
            return bool(runner.valid_texts([case]))
        # The fast path would soon give up on a slow validator, and call the input invalid.
        if not runner.spec or (runner.spec.allows(case) and runner.requires(case)):
            with contextlib.suppress(Unjudged, Stalled):
                is_valid = not (runner.has_validator and runner.task.objection(case.text))
        self._valid_in_a_row = self._valid_in_a_row + 1 if is_valid else -_TRUSTED_AFTER
        return is_valid

    def _measure(self, case: Case) -> TimedRun | None:
        """Up to the margins. With no time limit, that is until the hunt's time is up."""
        clock = self._runner.clock
        left = max(clock.deadline - clock.measured(), _MIN_PROBE_SECONDS)
        return self._judge.measure(case.text, None if self._judge.limits.seconds else left)

    @property
    def _trusts_recipes(self) -> bool:
        """A validator may take far longer for a large input than the target does."""
        return self._valid_in_a_row >= _TRUSTED_AFTER

    def _report(self, case: Case, timed: TimedRun, recipe: Recipe | None, note: str = "") -> None:
        words = ""
        if self._judge.passes_limit(timed.run):
            words = describe(case, self._model, self._learnt.names, recipe)
        self._is_done = self._offer(case.text, timed, "; ".join(filter(None, (words, note))))

    def _cost(self, run: Run) -> float:
        """Memory that the program takes for any input does not count."""
        limits = self._judge.limits
        self._least_bytes = min(self._least_bytes, run.peak_bytes)
        memory = (run.peak_bytes - self._least_bytes) / (limits.memory_bytes or math.inf)
        return run.seconds / (limits.seconds or _NO_LIMIT_SECONDS) + memory
