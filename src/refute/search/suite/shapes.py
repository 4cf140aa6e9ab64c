"""The largest inputs, in the shapes on which solutions overflow or are slow.

There is time for only a few. So many shapes are tried at a size that is quick to make, and the
best by each measure, such as the solution's steps, is made again as large as it may be.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, count, cycle, islice

from refute.inputs.builder import MAX_VALUES
from refute.inputs.case import Case
from refute.inputs.model import MAX_SIZE
from refute.search.hunt.hacks.recipe_builder import RecipeBuilder
from refute.search.hunt.hacks.recipes import Recipe, Recipes
from refute.search.hunt.hacks.worst_cases import LARGEST
from refute.search.hunt.learner import Learnt
from refute.search.suite.goals import Goal

# A trial has this many values.
_TRIAL_VALUES = 4000
# So many shapes are tried before the first is made large, and so many before each further one.
_FIRST_TRIALS = 20
_FURTHER_TRIALS = 6


@dataclass(eq=False)
class _Trial:
    """`amounts` stays empty unless the input is valid and has an answer."""

    recipe: Recipe
    seconds_per_value: float = 0.0
    amounts: dict[Goal, float] = field(default_factory=dict)


class Shapes:
    """`allowed` gives the seconds that one input may take just now."""

    def __init__(self, learnt: Learnt, numbers: list[int], allowed: Callable[[], float]) -> None:
        self._learnt, self._allowed = learnt, allowed
        self._builder = RecipeBuilder(learnt.builder, numbers)
        self._latest: tuple[Case, _Trial] | None = None

    def see(self, case: Case, amounts: Mapping[Goal, float]) -> None:
        """Takes the measures of any valid input."""
        if self._latest and self._latest[0] is case:
            self._latest[1].amounts.update(amounts)

    def inputs(self, measures: list[Goal], spent: Callable[[], float]) -> Iterator[Case | None]:
        """`spent` gives the seconds that these inputs have taken so far."""
        prober, recipes, trials = self._learnt.prober, self._recipes(), list[_Trial]()
        for size in self._learnt.builder.model.sizes_to_probe():
            for _ in prober.probe_size(size, MAX_SIZE) if prober else ():
                yield None
        for turn, measure in enumerate(cycle(measures)):
            for trial in map(_Trial, islice(recipes, _FURTHER_TRIALS if turn else _FIRST_TRIALS)):
                before, case = spent(), self._builder.build(trial.recipe, _TRIAL_VALUES)
                self._latest = (case, trial) if case else None
                yield case
                if case and trial.amounts and self._builder.weight(trial.recipe) > _TRIAL_VALUES:
                    trial.seconds_per_value = (spent() - before) / (case.weight + 1)
                    trials.append(trial)
            if trials:
                yield self._largest(trials, measure)

    def _largest(self, trials: list[_Trial], measure: Goal) -> Case | None:
        # The quickest trial says most about a large input, since any run has a fixed cost too.
        seconds = min(each.seconds_per_value for each in trials)
        affordable = self._allowed() / seconds if seconds else MAX_VALUES
        trials.remove(best := max(trials, key=lambda each: each.amounts[measure]))
        return self._builder.build(
            best.recipe, int(min(max(affordable, _TRIAL_VALUES), MAX_VALUES))
        )

    def _recipes(self) -> Iterator[Recipe]:
        model, rng = self._learnt.builder.model, self._learnt.builder.rng
        recipes = Recipes(model, rng)
        yield from (sizings := recipes.sizings())
        # One list at its extreme and the others random, such as any queries on the deepest tree.
        rows = ([own.id for own in each.own] for each in model.grammar.repeats)
        extremes = (replace(sizings[0], values=dict.fromkeys(row, LARGEST)) for row in rows)
        changed = (recipes.changed(rng.choice(sizings), rng.randint(1, 6)) for _ in count())
        yield from chain(extremes, recipes.classics(sizings[0]), changed)
