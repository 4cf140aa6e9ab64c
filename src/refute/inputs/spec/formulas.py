"""Turns a spec's expressions into functions of the values that have been read."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from refute.inputs.bounds import FAR
from refute.inputs.grammar import Count, Scope
from refute.inputs.spec.expressions import OPERATIONS, Amount


@dataclass(frozen=True)
class Formula:
    """`of` computes it from the fields in `ids`. Its value lies between `low` and `high`.

    `linear` is (id, factor, offset) if it is a whole multiple of one field plus a whole constant.
    """

    of: Callable[[Scope], Amount]
    low: Amount
    high: Amount
    ids: frozenset[int] = frozenset()
    linear: tuple[int, int, int] | None = None
    # The operands, if it is their `min` or their `max`.
    least_of: tuple["Formula", ...] = ()
    greatest_of: tuple["Formula", ...] = ()
    # As the spec has it, if it stands there.
    text: str = ""

    @classmethod
    def constant(cls, value: Amount) -> "Formula":
        return cls(lambda _: value, value, value)

    @classmethod
    def field(cls, i: int, low: int, high: int, offset: int = 0) -> "Formula":
        return cls(lambda scope: scope[i] + offset, low, high, frozenset([i]), (i, 1, offset))

    @property
    def link(self) -> tuple[int, int] | None:
        """(id, offset) if it is one field plus a constant."""
        return (self.linear[0], self.linear[2]) if self.linear and self.linear[1] == 1 else None


def apply(sign: str, operands: list[Formula]) -> Formula:
    function, parts = OPERATIONS[sign], [each.of for each in operands]
    if not (ids := frozenset[int]().union(*(each.ids for each in operands))):
        return Formula.constant(_bounded(function(*(each.low for each in operands))))
    low, high = _extremes(sign, operands)
    return Formula(
        lambda scope: function(*[part(scope) for part in parts]),
        _bounded(low),
        _bounded(high),
        ids,
        _linear(sign, operands),
        tuple(operands) if sign == "min" else (),
        tuple(operands) if sign == "max" else (),
    )


def _bounded(value: Amount) -> Amount:
    return max(-FAR, min(value, FAR))


def _extremes(sign: str, operands: list[Formula]) -> tuple[Amount, Amount]:
    function = OPERATIONS[sign]
    if sign in ("min", "max"):
        return function(each.low for each in operands), function(each.high for each in operands)
    if sign == "prime":
        return 0, 1
    if sign == "gcd":
        return 0, max(max(each.high, -each.low) for each in operands)
    if sign == "%":
        return min(operands[1].low, 0), max(operands[1].high, 0)
    if sign == "/" and operands[1].low <= 0 <= operands[1].high:
        return -FAR, FAR
    # Each of the other operations has its extremes at the ends of its operands, or near zero.
    ends = [
        {each.low, each.high, *(v for v in (-1, 0, 1) if each.low < v < each.high)}
        for each in operands
    ]
    if sign == "^" and operands[0].low < 0 and operands[1].ids:
        return -FAR, FAR
    values = [function(*corner) for corner in product(*ends)]
    return min(values), max(values)


def _linear(sign: str, operands: list[Formula]) -> tuple[int, int, int] | None:
    if sign not in ("+", "-", "*") or (sign == "-" and operands[1].ids):
        return None
    constant, other = sorted(operands, key=lambda each: len(each.ids))
    if constant.ids or not other.linear or not isinstance(value := constant.low, int):
        return None
    i, factor, offset = other.linear
    if sign == "*":
        return (i, factor * value, offset * value) if value > 0 else None
    return i, factor, offset + (value if sign == "+" else -value)


@dataclass(frozen=True)
class _FormulaCount(Count):
    formula: Formula = Formula.constant(0)  # noqa: RUF009

    def of(self, scope: Scope) -> int:
        return math.floor(self.formula.of(scope))

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(sorted(self.formula.ids))


def as_count(formula: Formula) -> Count:
    if not formula.ids:
        return Count(None, math.floor(formula.low))
    if formula.linear:
        i, factor, offset = formula.linear
        return Count(i, offset, factor)
    return _FormulaCount(min(formula.ids), form="formula", formula=formula)
