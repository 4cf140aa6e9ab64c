"""Inputs that are one small change away from another decision, such as "no" for "yes".

An answer that is one word tells little, and on most inputs a wrong solution gives it too. It goes
wrong where the right word is only just right.
"""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from refute.inputs.builder import Builder
from refute.inputs.case import Case
from refute.search.clock import SOLVING
from refute.search.hunt.corpus import Corpus
from refute.search.hunt.mutation import Mutator
from refute.search.hunt.thresholds import bisected
from refute.search.suite.goals import Goal, Kind
from refute.search.suite.traits import Traits
from refute.search.task_runner import TaskRunner

# So many changes are tried on one input.
_CHANGES = 12
# If the first so many inputs all have one decision, the problem has none.
_MAX_FRUITLESS = 150
# A single value, such as a budget, is moved at most this far. More would take too many steps.
_MAX_VALUE = 2**64


class NearMisses:
    def __init__(
        self, builder: Builder, corpus: Corpus, runner: TaskRunner, traits: Traits
    ) -> None:
        self._builder, self._corpus, self._runner, self._traits = builder, corpus, runner, traits
        self._mutator, self._rng = Mutator(builder), builder.rng
        self._decisions: set[str | None] = set()
        self.goals = WeakKeyDictionary[Case, Goal]()

    def inputs(self) -> Iterator[Case | None]:
        grammar, tried = self._builder.model.grammar, 0
        while self._corpus and (len(self._decisions - {None}) > 1 or tried < _MAX_FRUITLESS):
            case, tried = self._corpus.any(), tried + 1
            yield None
            single = [i for i in grammar.loose if len(case.columns[i]) == 1]
            if single and self._rng.random() < 0.5:
                yield from self._at_threshold(case, self._rng.choice(single))
            else:
                yield from self._changed(case)

    def _decision(self, case: Case) -> str | None:
        self._runner.clock.charge(SOLVING, case.text)
        answer = self._runner.target.run_all([case.text])[0]
        decision = None if answer is None else self._traits.decision(answer)
        self._decisions.add(decision)
        return decision

    def _changed(self, case: Case) -> Iterator[Case | None]:
        before = self._decision(case)
        changes = dict(self._mutator.with_one_change(case) for _ in range(_CHANGES))
        valid = self._runner.valid_cases([each for each in changes.values() if each])
        for change, changed in changes.items():
            if changed and changed in valid:
                is_near_miss = (after := self._decision(changed)) != before
                yield self._noted(changed, after, change) if is_near_miss else None

    def _at_threshold(self, case: Case, field: int) -> Iterator[Case | None]:
        domain = self._builder.model.domains[field]
        far = self._rng.choice((max(domain.low, -_MAX_VALUE), min(domain.high, _MAX_VALUE)))
        if not self._runner.valid_cases([other := case.with_value(field, 0, far)]):
            return
        if self._decision(case) != self._decision(other):
            for each in bisected(case, field, 0, far, self._decision):
                variant = f"{field} {case.weight.bit_length()}"
                yield each and self._noted(each, self._decision(each), variant)

    def _noted(self, case: Case, decision: str | None, variant: str) -> Case:
        text = f"one small change away from an answer other than {decision or 'a number'}"
        self.goals[case] = Goal(Kind.NEAR_MISS, text, variant)
        return case
