"""Turns a spec's tree into a grammar, the domains and rules to build with, and checks."""

import operator
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise

from refute.inputs.bounds import FAR, Domain
from refute.inputs.grammar import (
    GAP,
    Break,
    Choice,
    Count,
    Field,
    Grammar,
    Kind,
    Node,
    Repeat,
    Scope,
)
from refute.inputs.notation import MAX_NAME_LENGTH, Clock, Name
from refute.inputs.rules.lists import Total
from refute.inputs.rules.phrases import read_rule, split_subject
from refute.inputs.rules.rule import Rule
from refute.inputs.rules.tuples import Unequal
from refute.inputs.spec import checks, domains, syntax
from refute.inputs.spec.expressions import Operation
from refute.inputs.spec.formulas import Formula, apply, as_count
from refute.inputs.spec.names import Declared, Names
from refute.inputs.spec.syntax import Item, Length, Range, TextLine

_COMPARE = {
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


@dataclass
class _Body:
    """What one block compiles to."""

    nodes: list[Node] = field(default_factory=list)
    steps: list[checks.Step] = field(default_factory=list)
    # The id of the list whose rows it describes, if it is one.
    repeat: int | None = None

    @property
    def fields(self) -> list[int]:
        return [node.id for node in self.nodes if isinstance(node, Field)]


class Compiled:
    """`declared_in` has the spec's line of each field, and its name."""

    def __init__(self, nodes: Sequence[syntax.Node]) -> None:
        self.domains: domains.Domains = {}
        self.rules: defaultdict[int, list[Rule]] = defaultdict(list)
        self.declared_in: dict[int, tuple[TextLine, str]] = {}
        self._names, self._repeats = Names(), dict[int, Repeat]()
        self._held_whole = _words_held_whole(nodes)
        body = self._block(nodes, _Body())
        self.grammar, self.steps = Grammar(tuple(body.nodes)), body.steps

    def _block(self, nodes: Sequence[syntax.Node], body: _Body) -> _Body:
        for node in nodes:
            if isinstance(node, syntax.Forms):
                self._forms(node.forms, body)
                continue
            self._names.node = node
            if isinstance(node, syntax.Line):
                self._items(node.items, body)
                body.nodes.append(Break())
            elif isinstance(node, syntax.Block):
                self._repeated_lines(node, body)
            elif isinstance(node, syntax.Condition):
                self._condition(node, body)
            elif isinstance(node, syntax.RuleLine):
                self._rule(node, body)
        domains.propagate(self.domains, body.fields)
        return body

    def _add(
        self, body: _Body, name: str, new: Field, low: Formula, high: Formula, letters: str = ""
    ) -> Formula:
        """Appends a field. Its bounds are in the units in which it is held."""
        names, codes = self._names, tuple(sorted(map(ord, letters)))
        domain = domains.bounded(Domain(-FAR, FAR, choices=codes), low, high)
        if domain.low > domain.high:
            names.fail(f"no value of {name} lies within its bounds")
        self.domains[new.id], self.declared_in[new.id] = domain, (names.node, name)
        names.holders[new.id] = tuple(names.open)
        body.nodes.append(new)
        body.steps.append(checks.ValueStep(names.node, name, new, low, high, frozenset(codes)))
        return Formula.field(new.id, domain.low, domain.high)

    def _keywords(self, body: _Body, name: str, words: tuple[str, ...], after: str) -> Field:
        if len(set(words)) < len(words):
            self._names.fail("the same text stands twice among the choices")
        new = Field(self._names.new_id(), Kind.WORD, after, words=words)
        self._add(body, name, new, Formula.constant(0), Formula.constant(len(words) - 1))
        return new

    def _begin_list(self, length: Length, name: str, body: _Body) -> tuple[Formula, _Body]:
        names = self._names
        if isinstance(length, Range):
            low = apply("max", [names.single(length.low), Formula.constant(0)])
            hidden = Field(names.new_id(), Kind.LENGTH, after="")
            count = self._add(body, f"the length of {name}", hidden, low, names.single(length.high))
        else:
            count = names.single(length)
        inner = _Body(repeat=names.new_id())
        names.open[inner.repeat or 0] = int(max(count.high, 1))
        return count, inner

    def _end_list(
        self, count: Formula, inner: _Body, body: _Body, until: str, after: str = ""
    ) -> Repeat:
        i, _ = self._names.open.popitem()
        if not inner.nodes:
            self._names.fail("this block has no line of input")
        repeat = self._repeats[i] = Repeat(i, as_count(count), tuple(inner.nodes), after, until)
        body.nodes.append(repeat)
        body.steps.append(checks.ListStep(repeat, tuple(inner.steps)))
        return repeat

    def _repeated_lines(self, block: syntax.Block, body: _Body) -> None:
        names = self._names
        outer = {n: d for n, d in names.declared.items() if not names.ended_list(d.field.id)}
        count, inner = self._begin_list(block.count, block.name or "the block", body)
        self._block(block.body, inner)
        names.node = block
        end = rf"{re.escape(block.until)}\n" if block.until else r"\Z"
        until = end if isinstance(block.count, Range) else ""
        names.blocks[block.name] = self._end_list(count, inner, body, until)
        names.declared |= outer
        if block.until:
            self._keywords(body, "the end mark", (block.until,), GAP)
            body.nodes.append(Break())

    def _forms(self, forms: Sequence[syntax.Form], body: _Body) -> None:
        names, outer, bodies = self._names, dict(self._names.declared), []
        names.node = forms[0]
        key = self._keywords(body, "the kind of query", tuple(form.key for form in forms), GAP)
        for form in forms:
            line = syntax.Line(form.items, note=form.note, number=form.number)
            bodies.append(self._block((line, *form.body), _Body()))
            names.declared = dict(outer)
        body.nodes.append(Choice(key.id, tuple(tuple(each.nodes) for each in bodies)))
        body.steps.append(checks.forms_step(key.id, [each.steps for each in bodies]))

    def _items(self, items: Sequence[Item], body: _Body) -> None:
        names = self._names
        for position, item in enumerate(items, 1):
            if isinstance(item, syntax.Literal):
                self._keywords(body, str(item), (item.text,), "" if item.joined else GAP)
            elif isinstance(item, syntax.Value):
                names.declared[item.name] = self._value(item, body)
            else:
                named = [each.name for each in item.items if isinstance(each, syntax.Value)]
                count, inner = self._begin_list(item.count, ", ".join(named), body)
                self._items(item.items, inner)
                domains.propagate(self.domains, inner.fields)
                rest = rf"(?:[^ \n]++ ?){{{len(items) - position}}}(?:\n|\Z)"
                self._end_list(count, inner, body, rest if isinstance(item.count, Range) else "")
                for name in named:
                    each = names.declared[name]
                    names.declared[name] = replace(each, length=each.length or count)

    def _value(self, value: syntax.Value, body: _Body) -> Declared:
        names, kind, name = self._names, value.kind, value.name
        after = "" if value.joined else GAP
        if isinstance(kind, syntax.Keywords):
            return Declared(self._keywords(body, name, kind.words, after))
        if isinstance(kind, syntax.Word):
            return self._word(name, kind, after, body)
        if isinstance(kind, syntax.OneOf):
            source = names.find(kind.name).field
            holder = self._repeats.get(names.ended_list(source.id) or 0)
            count = holder.count if holder and source in holder.own else Count(None)
            if (
                source.kind is not Kind.NUMBER
                or count != Count(count.a, count.offset)
                or not count.a
            ):
                names.fail(
                    f"{kind.name} must be a list of numbers or short words, of a stated length"
                )
            new = Field(names.new_id(), Kind.NUMBER, after, source=source)
            rows = Formula.field(
                count.a, 0, self.domains[count.a].high + count.offset, count.offset
            )
            return Declared(new, self._add(body, name, new, Formula.constant(1), rows))
        if isinstance(kind, syntax.Times):
            clock = Clock.of([kind.first, kind.last]) or names.fail("both times need the same form")
            new = Field(names.new_id(), Kind.NUMBER, after, notation=clock)
            ends = (Formula.constant(clock.read(each)) for each in (kind.first, kind.last))
            return Declared(new, self._add(body, name, new, next(ends), next(ends)))
        if kind is None:
            names.fail(f"{name} has no range")
        low, high, unit = names.single(kind.low), names.single(kind.high), 10**kind.decimals
        new = Field(names.new_id(), Kind.NUMBER, after, kind.decimals)
        if unit == 1:
            return Declared(new, self._add(body, name, new, low, high))
        low, high = (apply("*", [each, Formula.constant(unit)]) for each in (low, high))
        held = self._add(body, name, new, low, high)
        return Declared(new, apply("*", [held, Formula.constant(Fraction(1, unit))]))

    def _word(self, name: str, word: syntax.Word, after: str, body: _Body) -> Declared:
        names, letters = self._names, "".join(sorted(word.letters))
        ranks = Formula.constant(0), Formula.constant(len(letters) - 1)
        pattern = f"[{re.escape(letters)}]"
        if word.length is None:
            new = Field(names.new_id(), Kind.LETTER, after, letter=pattern)
            self._add(body, name, new, *ranks, letters)
            return Declared(new, length=Formula.constant(1))
        is_open = isinstance(word.length, Range)
        ends = (word.length.low, word.length.high) if isinstance(word.length, Range) else None
        low, high = map(names.single, ends or [word.length] * 2)  # type: ignore[arg-type]
        is_short = not low.ids | high.ids and 1 <= low.low <= high.high <= MAX_NAME_LENGTH
        if name in self._held_whole and names.open and is_short and " " not in letters:
            return self._whole_word(name, Name(letters, letters), low, high, after, body)
        count, inner = self._begin_list(word.length, name, body)
        new = Field(names.new_id(), Kind.LETTER, "", letter=pattern)
        self._add(inner, name, new, *ranks, letters)
        self._end_list(count, inner, body, f"(?!{pattern})" if is_open else "", after)
        return Declared(new, length=count)

    def _whole_word(
        self, name: str, notation: Name, low: Formula, high: Formula, after: str, body: _Body
    ) -> Declared:
        """A word that is held as one number, so that words can be distinct or referred to."""
        new = Field(self._names.new_id(), Kind.NUMBER, after, notation=notation)
        first, last = notation.up_to(int(low.low) - 1), notation.up_to(int(high.high)) - 1
        held = self._add(body, name, new, Formula.constant(first), Formula.constant(last))
        length = Formula(lambda s: len(notation.spell(s[new.id])), low.low, high.high, held.ids)
        return Declared(new, length=length)

    def _condition(self, node: syntax.Condition, body: _Body) -> None:
        names, chains = self._names, []
        for each in node.alternatives:
            terms = [names.formula(term, body.steps) for term in each.terms]
            chains.append([*zip(pairwise(terms), each.operators, strict=True)])
        tests = [[(a.of, _COMPARE[sign], b.of) for (a, b), sign in chain] for chain in chains]

        def holds(scope: Scope) -> bool:
            return any(all(test(a(scope), b(scope)) for a, test, b in chain) for chain in tests)

        ids = frozenset(i for chain in chains for pair, _ in chain for f in pair for i in f.ids)
        lists, last = names.lists_of(ids), max(ids & self.domains.keys(), default=None)
        if lists and not ids <= self.domains.keys() | names.open.keys():
            names.fail("this combines a sum with the values of a list")
        body.steps.append(checks.condition_step(node, holds, last, lists))
        if not ids <= self.domains.keys() | names.open.keys():
            self._aim_at_sum(node)
        elif last is None or last not in (lists or body.fields):
            return
        elif len(set(lists.values())) <= 1:
            pairs = chains[0] if len(chains) == 1 else []
            are_kept = [self._aim(*pair, sign, body) for pair, sign in pairs]
            if not (pairs and all(are_kept)):
                self.domains[last] = domains.with_condition(self.domains[last], holds, ids)

    def _aim(self, left: Formula, right: Formula, sign: str, body: _Body) -> bool:
        """Has the builder keep one comparison by a bound or a rule. False if neither can say it."""
        later = max(left.ids | right.ids, default=0)
        if later not in body.fields:
            return False
        if sign == "!=" and body.repeat and left.link and right.link:
            (one, first), (other, second) = sorted([left.link, right.link])
            if one in body.fields and first == second and one != other:
                self.rules[body.repeat].append(Unequal(one, other))
                return True
        sides = [(left, right, sign), (right, left, _MIRRORED.get(sign, ""))]
        is_kept = False
        for small, large, gap in ((a, b, _GAPS[s]) for a, b, s in sides if s in _GAPS):
            if large.link and large.link[0] == later and later not in small.ids:
                low = apply("+", [small, Formula.constant(gap - large.link[1])])
                self.domains[later] = domains.bounded(self.domains[later], low, None)
            elif small.link and small.link[0] == later and later not in large.ids:
                high = apply("-", [large, Formula.constant(gap + small.link[1])])
                self.domains[later] = domains.bounded(self.domains[later], None, high)
            else:
                return False
            is_kept = True
        return is_kept

    def _aim_at_sum(self, node: syntax.Condition) -> None:
        """Has the builder keep a condition such as sum(a) = n."""
        names, (first, *others) = self._names, node.alternatives
        total, limit = first.terms[-2:]
        if others or first.operators[-1] not in ("=", "<=") or not isinstance(total, Operation):
            return
        term, amount = names.formula(total.operands[0], []), names.formula(limit, [])
        if total.operator != "sum" or not term.link or term.link[1]:
            return
        repeat, at_most = (
            self._repeats[names.ended_list(term.link[0]) or 0],
            first.operators[-1] != "=",
        )
        if term.link[0] not in Grammar((repeat,)).numbers_in(repeat):
            return
        earlier = {i for i in self.domains if i < repeat.id}
        if not amount.ids:
            self.rules[repeat.id].append(
                Total(term.link[0], None, int(amount.low), at_most=at_most)
            )
        elif amount.link and not amount.link[1] and amount.link[0] in earlier:
            self.rules[repeat.id].append(Total(term.link[0], amount.link[0], at_most=at_most))

    def _rule(self, node: syntax.RuleLine, body: _Body) -> None:
        names = self._names
        subject, phrase = split_subject(node.text)
        if is_block := len(subject) == 1 and subject[0] in names.blocks:
            fields = [f for f in names.blocks[subject[0]].own if f.kind is not Kind.LENGTH]
        else:
            fields = [names.find(name).field for name in subject]
        lists = {names.ended_list(each.id) for each in fields}
        if len(lists) != 1 or None in lists:
            names.fail(f"{', '.join(subject)} must name values of one list that has ended")
        repeat = self._repeats[lists.pop() or 0]
        try:
            rule = read_rule(phrase, [each.id for each in fields], takes_first=is_block)
        except ValueError as error:
            names.fail(str(error))
        own = {each.id for each in repeat.own}
        if not own.issuperset(rule.subject) and not rule.allows_inner_lists:
            names.fail(f"this rule needs one value of {subject[0]} in each row")
        loose = Grammar((repeat,)).loose
        if set(loose).issuperset(rule.subject):  # a count cannot be changed afterwards
            self.rules[repeat.id].append(rule.among([i for i in loose if i in own]))
        body.steps.append(checks.rule_step(node, rule, repeat, self.domains))


def _words_held_whole(nodes: Sequence[syntax.Node]) -> set[str]:
    """The names whose values are referred to, or must be distinct."""
    found: set[str] = set()
    for text, node in syntax.text_lines(nodes):
        found.update(re.findall(r": one of (\w+)", text))
        if isinstance(node, syntax.RuleLine) and re.search("(is|are) distinct", node.text):
            found.update(split_subject(node.text)[0])
    return found
