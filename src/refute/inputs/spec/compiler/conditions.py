"""Compiles a condition into a check, and into the bounds or rules that make inputs keep it."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

from refute.inputs.grammar import (
    Grammar,
    Scope,
)
from refute.inputs.rules.lists import Total
from refute.inputs.rules.tuples import Unequal
from refute.inputs.spec import checks, domains, syntax
from refute.inputs.spec.compiler.compiled import Body, Compiled
from refute.inputs.spec.expressions import Expr, Operation, show
from refute.inputs.spec.formulas import Formula, apply

COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
# By how much the right side must exceed the left, where an operator says so.
_GAPS = {"<": 1, "<=": 0, "=": 0}
_MIRRORED = {">": "<", ">=": "<=", "=": "="}
_EDGES = {"<": -1, "<=": 0, ">=": 0, ">": 1}


def compile_condition(out: Compiled, node: syntax.Condition, body: Body) -> None:
    names, chains = out.names, []
    for each in node.alternatives:
        terms = names.terms(each, body.steps)
        chains.append([*zip(pairwise(terms), each.operators, strict=True)])
    tests = [[(a.of, COMPARE[sign], b.of) for (a, b), sign in chain] for chain in chains]

    def holds(scope: Scope) -> bool:
        return any(all(test(a(scope), b(scope)) for a, test, b in chain) for chain in tests)

    ids = frozenset(i for chain in chains for pair, _ in chain for f in pair for i in f.ids)
    lists, last = names.lists_of(ids), max(ids & out.domains.keys(), default=None)
    uses_sets, ids = bool(ids & names.set_ids), ids - names.set_ids
    if lists and not ids <= out.domains.keys() | names.open.keys():
        names.fail("this combines a sum with the values of a list")
    body.steps.append(checks.condition_step(node, holds, last, lists))
    pairs = chains[0] if len(chains) == 1 else []
    are_kept = [False] * len(pairs)
    if not ids <= out.domains.keys() | names.open.keys():
        if not uses_sets:
            _aim_at_sum(out, node)
    else:
        if uses_sets and not lists:
            body.require(holds)
        if last is not None and last in (lists or body.fields) and len(set(lists.values())) <= 1:
            are_kept = [_aim(out, *pair, sign, body) for pair, sign in pairs]
            if not (pairs and all(are_kept)):
                out.domains[last] = domains.with_condition(out.domains[last], holds, ids)
    written = pairwise(node.alternatives[0].terms)
    for (pair, sign), sides, is_kept in zip(pairs, written, are_kept, strict=False):
        if sign in _EDGES and not is_kept:
            _note_edge(out, pair, sides, _EDGES[sign], body, lists)


def _note_edge(
    out: Compiled,
    pair: tuple[Formula, Formula],
    terms: tuple[Expr, Expr],
    gap: int,
    body: Body,
    lists: Mapping[int, int],
) -> None:
    """At the edge of an inequality, its left side exceeds the right by `gap`."""
    left, right = pair
    text = f"{show(terms[0])} = {show(terms[1])}{f'{gap:+}' if gap else ''}"
    out.inequalities.append(text)
    body.steps.append(checks.tightness_step(text, lambda s: left.of(s) - right.of(s) == gap, lists))


def _aim(out: Compiled, left: Formula, right: Formula, sign: str, body: Body) -> bool:
    """Has the builder keep one comparison by a bound or a rule. False if neither can say it."""
    later = max(left.ids | right.ids, default=0)
    if later not in body.fields:
        return False
    # A rule changes a list once it has ended, which is too late for values that went into a set.
    if sign == "!=" and body.repeat and not out.names.sets and left.link and right.link:
        (one, first), (other, second) = sorted([left.link, right.link])
        if one in body.fields and first == second and one != other:
            out.rules[body.repeat].append(Unequal(one, other))
            return True
    sides = [(left, right, sign), (right, left, _MIRRORED.get(sign, ""))]
    is_kept = False
    for small, large, gap in ((a, b, _GAPS[s]) for a, b, s in sides if s in _GAPS):
        if large.link and large.link[0] == later and later not in small.ids:
            low = _shifted(small, gap - large.link[1])
            out.domains[later] = domains.bounded(out.domains[later], low, None)
        elif small.link and small.link[0] == later and later not in large.ids:
            high = _shifted(large, -gap - small.link[1])
            out.domains[later] = domains.bounded(out.domains[later], None, high)
        else:
            return False
        is_kept = True
    return is_kept


def _shifted(formula: Formula, offset: int) -> Formula:
    text = formula.text and f"{formula.text}{f'{offset:+}' if offset else ''}"
    return replace(apply("+", [formula, Formula.constant(offset)]), text=text)


def _aim_at_sum(out: Compiled, node: syntax.Condition) -> None:
    """Has the builder keep a condition such as sum(a) = n."""
    names, (first, *others) = out.names, node.alternatives
    total, limit = first.terms[-2:]
    is_aimed = not others and first.operators[-1] in ("=", "<=")
    if not (is_aimed and isinstance(total, Operation) and total.operator == "sum"):
        return
    term, amount = names.formula(total.operands[0], []), names.formula(limit, [])
    if not term.link or term.link[1]:
        return
    repeat, at_most = (
        out.repeats[names.ended_list(term.link[0]) or 0],
        first.operators[-1] != "=",
    )
    if term.link[0] not in Grammar((repeat,)).numbers_in(repeat):
        return
    earlier = {i for i in out.domains if i < repeat.id}
    if not amount.ids:
        out.rules[repeat.id].append(Total(term.link[0], None, int(amount.low), at_most=at_most))
    elif amount.link and not amount.link[1] and amount.link[0] in earlier:
        out.rules[repeat.id].append(Total(term.link[0], amount.link[0], at_most=at_most))
