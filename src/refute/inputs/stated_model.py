"""A model that starts from a spec which may be wrong, and that valid inputs correct."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from refute.inputs.bounds import FAR, Domain
from refute.inputs.case import Case
from refute.inputs.grammar import Kind, Repeat, Scope
from refute.inputs.model import MAX_LABEL, MAX_SIZE, Model
from refute.inputs.rows import Rows
from refute.inputs.rules.rule import Rule

# A field's lower bound, as (id, -1), or its upper one, as (id, 1). An alphabet counts as both.
Side = tuple[int, int]

# A bound beyond this stands for one that is not known.
NO_BOUND = 10**1000


class StatedModel(Model):
    """Has the bounds and rules of `given`, but learns the `guessed` bounds as any model does.

    A stated bound that a valid input breaks is a guess from then on, and a broken rule is gone.
    """

    def __init__(self, given: Model, guessed: Iterable[Side] = ()) -> None:
        self._stated, self._stated_rules = dict(given.domains), given.rules
        self.guessed = {*guessed, *_unbounded(given)}
        self._guesses_rules = self._guesses_links = False
        self._seen, self.inequalities = list(given.samples), given.inequalities
        super().__init__(given.grammar, given.samples)

    def is_stated(self, field: int) -> bool:
        return self.guessed.isdisjoint([(field, -1), (field, 1)])

    @property
    def ties_fields(self) -> bool:
        """Whether it guesses that one field equals another, as it must if a count was misread."""
        tied = (i for i, each in self.domains.items() if set(each.above) & set(each.below))
        return any(not set(self._stated[i].above) & set(self._stated[i].below) for i in tied)

    def guess_rules(self) -> None:
        """Also believes the rules that every valid input so far has kept."""
        self._guesses_rules = True
        self._guess_rules()
        self.test_rules(self._seen)
        self._seen = []

    def guess_links(self, is_on: bool) -> None:
        """Also believes such bounds as l <= r, and such steps as being even."""
        self._guesses_links = is_on
        self.see(())

    def see(self, valid: Iterable[Case]) -> None:
        cases = list(valid)
        for i, _, scope in (each for case in cases for each in case.values()):
            self._correct(i, scope)
        if not self._guesses_rules:
            self._seen += cases
        super().see(cases)

    def see_sizes(self, case: Case) -> None:
        for i in self.sizes:
            if max(case.columns[i], default=0) > self._stated[i].high:
                self.guessed.add((i, 1))
        super().see_sizes(case)

    def _correct(self, i: int, scope: Scope) -> None:
        stated, value = self._stated[i], scope[i]
        if stated.choices:
            self.guessed.update([(i, -1), (i, 1)] * (value not in stated.choices))
            return
        low, high = stated.within(scope)
        if not low <= value <= high:
            self.guessed.add((i, 1 if value > high else -1))
        if not all(holds(scope) for holds in stated.conditions):
            self._stated[i] = replace(stated, conditions=())

    def refresh(self) -> None:
        self._use({i: self._domain(i, learnt) for i, learnt in self.bounds.domains().items()})

    def _domain(self, i: int, learnt: Domain) -> Domain:
        domain, field = self._stated[i], self.grammar.fields[i]
        if field.kind is Kind.WORD or field.source:
            return domain
        if field.kind is Kind.LETTER:
            return domain if self.is_stated(i) else learnt
        if (i, -1) in self.guessed:
            domain = replace(domain, low=learnt.low, above=learnt.above, lows=())
        if (i, 1) in self.guessed:
            domain = replace(domain, high=learnt.high, below=learnt.below, highs=())
        if self._guesses_links:
            above = tuple(dict.fromkeys(domain.above + learnt.above))
            below = tuple(dict.fromkeys(domain.below + learnt.below))
            domain = replace(domain, above=above, below=below)
        if self._guesses_links or (i, 1) in self.guessed:
            domain = replace(domain, step=learnt.step, rest=learnt.rest)
        # It is bounded by another field alone, whose own bound is a guess.
        low = learnt.low if domain.low < -NO_BOUND else domain.low
        return replace(domain, low=low, high=FAR if domain.high > NO_BOUND else domain.high)

    def largest(self, field: int) -> int:
        if (field, 1) in self.guessed:
            return super().largest(field)
        stated, fields = self._stated[field], self.grammar.fields
        linked = (self.largest(i) + offset for i, offset in stated.below if i in fields)
        return max(min(stated.high, MAX_SIZE if field in self.sizes else MAX_LABEL, *linked), 0)

    def _candidates(self, repeat: Repeat, rows: Rows | None) -> list[Rule]:
        guesses = super()._candidates(repeat, rows) if self._guesses_rules else []
        rules = dict.fromkeys([*self._stated_rules[repeat.id], *guesses])
        return sorted(rules, key=lambda rule: rule.stage)


def _unbounded(model: Model) -> Iterator[Side]:
    for i, domain in model.domains.items():
        if domain.low < -NO_BOUND and not (domain.above or domain.lows):
            yield i, -1
        if domain.high > NO_BOUND and not (domain.below or domain.highs):
            yield i, 1
