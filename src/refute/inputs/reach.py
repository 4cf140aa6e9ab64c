"""The goals of a model of inputs, such as a value at its bound, and those that an input reaches.

A goal comes from one bound or rule alone, so the others may keep every valid input from it.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, product, starmap
from operator import eq, sub

from refute.inputs.bounds import Domain
from refute.inputs.case import Case
from refute.inputs.grammar import Body, Choice, Field, Kind, Repeat, Scope
from refute.inputs.model import Model
from refute.inputs.notation import Name
from refute.inputs.rules.lists import Distinct, Sorted, Total
from refute.inputs.stated_model import NO_BOUND

# Each member of a set up to this size is a goal. Of a larger one, only the first and the last are.
_SMALL_SET = 12
# A value that keeps a condition such as "is prime" lies this near to any bound of a contest.
_MAX_NUDGE = 300
# A formula of more values than this has too many corners to try.
_MAX_FORMULA_FIELDS = 6


@dataclass(frozen=True)
class Goal:
    """`side` is -1 for a lower bound of `field`, 1 for an upper one, and otherwise 0.

    `value` is the constant that reaches it, as it is held. An inequality has no `field`.
    """

    text: str
    field: int | None = None
    side: int = 0
    value: int | None = None

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class _Relation:
    """A bound that depends on the values in `uses`. `link` is (id, offset) if it is that simple."""

    goal: Goal
    bound: Callable[[Scope], int]
    uses: frozenset[int]
    link: tuple[int, int] | None = None


class Reach:
    """`goals` are in the order of the input. They are the model's as it is now."""

    def __init__(self, model: Model, names: Mapping[int, str] | None = None) -> None:
        self._model, self.domains = model, dict(model.domains)
        fields = model.grammar.fields
        self._names = {i: (names or {}).get(i) or f"value {n}" for n, i in enumerate(fields, 1)}
        self._ends = {i: (each.low, each.high) for i, each in self.domains.items()}
        for repeat in model.grammar.repeats:
            most = repeat.count.of({i: high for i, (_, high) in self._ends.items()})
            self._ends[repeat.id] = 0, most - 1
        self._constants: list[tuple[int, Goal, int]] = []
        self._relations: dict[int, list[_Relation]] = {}
        goals: list[Goal] = []
        for i, field in fields.items():
            self._relations[i] = [] if field.source else [*self._relations_of(field)]
            for goal, value in () if field.source else self._constants_of(field):
                self._constants.append((i, goal, value))
                goals.append(goal)
            goals += (each.goal for each in self._relations[i])
        self._rules = [*self._rule_goals()]
        goals += (goal for _, _, goal in self._rules)
        self.goals = tuple(dict.fromkeys([*goals, *map(Goal, model.inequalities.texts)]))

    def of(self, case: Case) -> frozenset[Goal]:
        """The goals that a valid input reaches."""
        found = set()
        for i, goal, value in self._constants:
            if column := case.columns[i]:
                extreme = max if goal.side > 0 else min
                if goal.side * (extreme(column) - value) >= 0 if goal.side else value in column:
                    found.add(goal)
        if any(self._relations.values()):
            found |= _Walk(case, self._relations).run()
        for repeat, rule, goal in self._rules:
            for span in (each for each in case.spans if each.repeat.id == repeat):
                column = case.columns[rule.field][span.part(rule.field)]
                if _is_at_edge(rule, column, span.scope):
                    found.add(goal)
                    break
        return frozenset(found.union(map(Goal, self._model.inequalities.met(case.columns))))

    def _constants_of(self, field: Field) -> Iterator[tuple[Goal, int]]:
        """Each with the value that an input must hold, or for a bound at least come up to."""
        i, domain, name = field.id, self.domains[field.id], self._names[field.id]
        if members := domain.choices or range(len(field.words)):
            chosen = members if len(members) <= _SMALL_SET else (members[0], members[-1])
            for value in chosen if len(members) > 1 else ():
                verb = "has" if field.kind is Kind.LETTER else "is"
                yield Goal(f'{name} {verb} "{field.spell(value)}"', i, 0, value), value
            return
        for side in (-1, 1) if domain.low < domain.high else ():
            value = _innermost(i, domain, side)
            if abs(value) > NO_BOUND or self._is_implied(i, side):
                continue
            if isinstance(words := field.notation, Name):
                length = len(words.spell(value))
                edge = words.up_to(length - 1) if side > 0 else words.up_to(length) - 1
                yield Goal(f"the length of {name} = {length}", i, side, value), edge
            else:
                shown = field.spell(value) if field.decimals or field.notation else value
                yield Goal(f"{name} = {shown}", i, side, value), value

    def _is_implied(self, i: int, side: int) -> bool:
        """Whether the constant bound only follows from others, as for k in k <= n <= 100."""
        constant = self._ends[i][side > 0]
        for each in (each for each in self._relations[i] if each.goal.side == side):
            uses = sorted(each.uses)
            if len(uses) <= _MAX_FORMULA_FIELDS:
                corners = product(*(self._ends[j] for j in uses))
                bounds = (each.bound(dict(zip(uses, at, strict=True))) for at in corners)
                if all(side * bound <= side * constant for bound in bounds):
                    return True
        return False

    def _relations_of(self, field: Field) -> Iterator[_Relation]:
        i, domain, name = field.id, self.domains[field.id], self._names[field.id]
        for side, links in ((-1, domain.above), (1, domain.below)):
            tightest = dict(sorted(links, reverse=side > 0))
            for other, offset in sorted(tightest.items()):
                gap = offset - (other not in self._names)  # a spec counts rows from 1
                text = f"{name} = {self._names.get(other, 'row')}{f'{gap:+}' if gap else ''}"
                bound, uses = _linked(other, offset), frozenset([other])
                yield _Relation(Goal(text, i, side), bound, uses, (other, offset))
        wordings = dict(domain.wordings)
        for side, formulas in ((-1, domain.lows), (1, domain.highs)):
            for formula in formulas if domain.uses <= self._ends.keys() else ():
                text = wordings.get(formula) or f"its {'upper' if side > 0 else 'lower'} bound"
                goal = Goal(f"{name} = {text}", i, side)
                yield _Relation(goal, _rounded(formula, side), domain.uses)

    def _rule_goals(self) -> Iterator[tuple[int, Sorted | Total, Goal]]:
        for repeat, rules in self._model.rules.items():
            for rule in rules:
                if isinstance(rule, Total) and rule.at_most and not self._model.inequalities.texts:
                    text = rule.describe(self._names).replace("<=", "=")
                    yield repeat, rule, Goal(text)
                elif isinstance(rule, Sorted) and not any(
                    each.makes_distinct(rule.field) or each == Distinct(rule.field)
                    for each in rules
                ):
                    yield repeat, rule, Goal(f"{self._names[rule.field]} has equal neighbours")


def _is_at_edge(rule: Sorted | Total, column: list[int], scope: Scope) -> bool:
    if isinstance(rule, Sorted):
        return any(starmap(eq, pairwise(column)))
    return sum(column) == (rule.amount if rule.stated is None else scope[rule.stated])


def _linked(other: int, offset: int) -> Callable[[Scope], int]:
    return lambda scope: scope[other] + offset


def _rounded(formula: Callable[[Scope], int | Fraction], side: int) -> Callable[[Scope], int]:
    return lambda scope: side * math.floor(side * formula(scope))


def _innermost(i: int, domain: Domain, side: int) -> int:
    """The value nearest to a constant bound that keeps the field's step and its own conditions."""
    end = domain.high if side > 0 else domain.low
    conditions = domain.conditions if domain.uses <= {i} and abs(end) < NO_BOUND else ()
    for value in range(end, end - side * _MAX_NUDGE, -side):
        if (value - domain.rest) % domain.step == 0 and all(c({i: value}) for c in conditions):
            return value
    return end


class _Walk:
    """Reads an input once, and tests each relation only until it is reached."""

    def __init__(self, case: Case, relations: Mapping[int, list[_Relation]]) -> None:
        self._case, self._left = case, {i: each for i, each in relations.items() if each}
        self._at, self._scope = dict.fromkeys(case.columns, 0), defaultdict[int, int](int)
        self._found: set[Goal] = set()

    def run(self) -> set[Goal]:
        self._visit(self._case.grammar.body)
        return self._found

    def _visit(self, body: Body) -> None:
        scope = self._scope
        for node in body:
            if isinstance(node, Field):
                value = scope[node.id] = self._case.columns[node.id][self._at[node.id]]
                self._at[node.id] += 1
                for each in self._left.get(node.id, ()):
                    if value == each.bound(scope):
                        self._reach(node.id, each)
            elif isinstance(node, Choice):
                self._visit(node.forms[scope[node.key]])
            elif isinstance(node, Repeat) and node.flat:
                self._flat_list(node, max(node.count.of(scope), 0))
            elif isinstance(node, Repeat):
                for row in range(node.count.of(scope)):
                    if not self._left:
                        break
                    scope[node.id] = row
                    self._visit(node.body)
            if not self._left:
                return

    def _flat_list(self, repeat: Repeat, count: int) -> None:
        ids, scope = [field.id for field in repeat.own], self._scope
        wanted = [(i, each) for i in ids for each in self._left.get(i, ())]
        columns: dict[int, Sequence[int]] = {repeat.id: range(count)}
        for i in ids:
            if wanted:
                columns[i] = self._case.columns[i][self._at[i] : self._at[i] + count]
            self._at[i] += count
        for i, each in wanted:
            if each.uses.isdisjoint(columns):
                is_reached = each.bound(scope) in columns[i]
            elif each.link:
                is_reached = each.link[1] in map(sub, columns[i], columns[each.link[0]])
            else:
                is_reached = False
                for row in zip(*columns.values(), strict=True):
                    scope.update(zip(columns, row, strict=True))
                    if is_reached := scope[i] == each.bound(scope):
                        break
            if is_reached:
                self._reach(i, each)

    def _reach(self, i: int, relation: _Relation) -> None:
        self._found.add(relation.goal)
        if others := [each for each in self._left.pop(i) if each is not relation]:
            self._left[i] = others
