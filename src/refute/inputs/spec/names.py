"""What the names in a spec stand for, at each point of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NoReturn

from refute.inputs.bounds import FAR
from refute.inputs.grammar import Field, Repeat
from refute.inputs.spec import checks
from refute.inputs.spec.expressions import OPERATIONS, Expr, Number, Variable, is_aggregate, show
from refute.inputs.spec.formulas import Formula, apply
from refute.inputs.spec.scanner import SpecError
from refute.inputs.spec.syntax import Comparison, Line, TextLine

_AGGREGATES: dict[str, Callable[[list[int]], Any]] = {
    "sum": sum,
    "min": min,
    "max": max,
    "gcd": lambda values: OPERATIONS["gcd"](*values),
}
# More members than any input can add to a set.
_MAX_SET_SIZE = 10**9
# No input has a number with more digits than this.
_MAX_EXPONENT = 10**7


@dataclass(frozen=True)
class Declared:
    """A named value. `value` is None unless it is a number, and `length` unless it has one."""

    field: Field
    value: Formula | None = None
    length: Formula | None = None


@dataclass
class DeclaredSet:
    """`forms` say how its members' values are held. It `is_searched` if a line looks for one."""

    id: int
    in_any_order: bool
    forms: set[tuple[Field, ...]] = field(default_factory=set)
    is_searched: bool = False


@dataclass
class Names:
    """`node` is the line that is being compiled, which an error names."""

    node: TextLine = field(default_factory=lambda: Line(()))
    declared: dict[str, Declared] = field(default_factory=dict)
    blocks: dict[str, Repeat] = field(default_factory=dict)
    sets: dict[str, DeclaredSet] = field(default_factory=dict)
    # Of all the sets so far, also those whose block has ended.
    set_ids: set[int] = field(default_factory=set)
    # The lists that are being read, outermost first, each with its greatest length.
    open: dict[int, int] = field(default_factory=dict)
    # For each field, the lists that hold it, outermost first.
    holders: dict[int, tuple[int, ...]] = field(default_factory=dict)
    # The fields that a rule has said to be sorted upwards.
    ascending: set[int] = field(default_factory=set)
    new_id: Callable[[], int] = field(default_factory=lambda: count(1).__next__)

    def fail(self, cause: str, at: str = "") -> NoReturn:
        """The column is that of the words `at`, or else of the line's first word."""
        source = self.node.source
        found = re.search(rf"(?<!\w){re.escape(at)}(?!\w)", source) if at else None
        column = found.start() if found else len(source) - len(source.lstrip())
        raise SpecError(cause, self.node.number, column + 1 if source else 0)

    def find(self, name: str) -> Declared:
        return self.declared.get(name) or self.fail(
            f"{name} is not declared before this point", name
        )

    def ended_list(self, i: int) -> int | None:
        """The outermost list that holds the field and has ended, if any."""
        return next((each for each in self.holders.get(i, ()) if each not in self.open), None)

    def lists_of(self, ids: frozenset[int]) -> dict[int, int]:
        """The fields that have many values by now, each with its list."""
        lists = {i: ended for i in sorted(ids) if (ended := self.ended_list(i))}
        if len({len(self.holders[i]) for i in lists}) > 1:
            self.fail("this combines the values of lists that are nested to different depths")
        return lists

    def single(self, expr: Expr) -> Formula:
        """For a bound or a count, which must have just one value."""
        formula = self.formula(expr, None)
        for name, each in self.declared.items():
            if each.field.id in self.lists_of(formula.ids):
                self.fail(f"{name} has many values here, and a bound or a count needs one", name)
        if self.lists_of(formula.ids):
            self.fail("this length has many values here, and a bound or a count needs one")
        return formula

    def terms(self, comparison: Comparison, steps: list[checks.Step]) -> list[Formula]:
        """Values that are `one of` a list are held as positions, and so go in its order."""
        terms = comparison.terms
        named = [self.declared.get(each.name) for each in terms if isinstance(each, Variable)]
        sources = {each.field.source if each else None for each in named}
        source = sources.pop() if len(named) == len(terms) and len(sources) == 1 else None
        if source and (source.id in self.ascending or set(comparison.operators) <= {"=", "!="}):
            return [each.value for each in named if each and each.value]
        return [self.formula(each, steps) for each in terms]

    def formula(self, expr: Expr, steps: list[checks.Step] | None) -> Formula:
        """`steps` gets what must be computed first. With none, no sums are allowed."""
        if isinstance(expr, Number):
            return Formula.constant(expr.value)
        if isinstance(expr, Variable):
            if expr.name == "row" and "row" not in self.declared and self.open:
                i = next(reversed(self.open))
                return Formula.field(i, 1, self.open[i], offset=1)
            found = self.find(expr.name)
            if found.field.source:
                cause = "can only be compared with another of it: by = or !=, unless it is sorted"
                self.fail(f"{expr.name} is `one of` a list, and {cause}", expr.name)
            return found.value or self.fail(f"{expr.name} is not a number", expr.name)
        if expr.operator == "len":
            [named] = expr.operands
            if isinstance(named, Variable) and named.name in self.sets:
                return _size_of(self.sets[named.name].id)
            length = self.find(named.name).length if isinstance(named, Variable) else None
            return length or self.fail("len() takes the name of a word, a list or a set", "len")
        operands = [self.formula(each, steps) for each in expr.operands]
        if expr.operator == "^" and not operands[1].ids and operands[1].low > _MAX_EXPONENT:
            self.fail(
                f"this power is too large; an exponent is at most {_MAX_EXPONENT:,}", show(expr)
            )
        if not is_aggregate(expr):
            return replace(apply(expr.operator, operands), text=show(expr))
        if steps is None:
            self.fail(f"{expr.operator}() of a list can stand only in a condition", expr.operator)
        if not (lists := self.lists_of(operands[0].ids)):
            self.fail(
                f"{expr.operator}() needs a list that has ended before this line", expr.operator
            )
        result = self.new_id()
        steps.append(checks.aggregate_step(result, _AGGREGATES[expr.operator], operands[0], lists))
        return Formula(lambda scope: scope[result], -FAR, FAR, frozenset([result]))


def _size_of(i: int) -> Formula:
    """An edit of one value does not follow the sets, and takes each to be as large as can be."""
    return Formula(lambda scope: scope.get(i, _MAX_SET_SIZE), 0, _MAX_SET_SIZE, frozenset([i]))
