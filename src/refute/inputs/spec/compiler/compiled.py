"""What a spec compiles to, and how fields and lists are added to that."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from refute.inputs.bounds import FAR, Domain
from refute.inputs.grammar import (
    Field,
    Grammar,
    Kind,
    Node,
    Repeat,
    Scope,
)
from refute.inputs.rules.rule import Rule
from refute.inputs.sets import SetAction, Verb
from refute.inputs.spec import checks, domains
from refute.inputs.spec.formulas import Formula, apply, as_count
from refute.inputs.spec.names import Names
from refute.inputs.spec.syntax import Length, Range, TextLine


@dataclass
class Body:
    """What one block compiles to."""

    nodes: list[Node] = field(default_factory=list)
    steps: list[checks.Step] = field(default_factory=list)
    # The id of the list whose rows it describes, if it is one.
    repeat: int | None = None
    # If it is a form of query: the id of the field that chooses it, and its number.
    key: int | None = None
    form: int = 0
    # The lines that are about the whole list, and can be compiled only once that has ended.
    postponed: list[tuple[TextLine, Rule]] = field(default_factory=list)

    @property
    def fields(self) -> list[int]:
        return [node.id for node in self.nodes if isinstance(node, Field)]

    def require(self, test: Callable[[Scope], bool]) -> None:
        """Has the builder draw a row again unless it passes a test that uses the size of a set."""
        self.nodes.append(SetAction(Verb.REQUIRE, test=test))


class Compiled:
    """`declared_in` has the spec's line of each field, and its name.

    The words that `held_whole` names are held as one number each, where they are short enough.
    """

    def __init__(self, held_whole: set[str]) -> None:
        self.domains: domains.Domains = {}
        self.rules: defaultdict[int, list[Rule]] = defaultdict(list)
        self.declared_in: dict[int, tuple[TextLine, str]] = {}
        self.names, self.repeats = Names(), dict[int, Repeat]()
        # The inequalities that no domain has as a bound, each as the equation of its edge.
        self.inequalities: list[str] = []
        self.held_whole, self.top = held_whole, Body()

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar(tuple(self.top.nodes))

    @property
    def steps(self) -> list[checks.Step]:
        return self.top.steps

    def add_field(
        self, body: Body, name: str, new: Field, low: Formula, high: Formula, letters: str = ""
    ) -> Formula:
        """Appends a field. Its bounds are in the units in which it is held."""
        names, codes = self.names, tuple(sorted(map(ord, letters)))
        domain = domains.bounded(Domain(-FAR, FAR, choices=codes), low, high)
        if domain.low > domain.high:
            names.fail(f"no value of {name} lies within its bounds", name)
        self.domains[new.id], self.declared_in[new.id] = domain, (names.node, name)
        names.holders[new.id] = tuple(names.open)
        body.nodes.append(new)
        body.steps.append(checks.ValueStep(names.node, name, new, low, high, frozenset(codes)))
        if names.set_ids & (low.ids | high.ids):
            body.require(lambda scope: low.of(scope) <= scope[new.id] <= high.of(scope))
        return Formula.field(new.id, domain.low, domain.high)

    def add_keywords(self, body: Body, name: str, words: tuple[str, ...], after: str) -> Field:
        if len(set(words)) < len(words):
            self.names.fail("the same text stands twice among the choices")
        new = Field(self.names.new_id(), Kind.WORD, after, words=words)
        self.add_field(body, name, new, Formula.constant(0), Formula.constant(len(words) - 1))
        return new

    def begin_list(self, length: Length, name: str, body: Body) -> tuple[Formula, Body]:
        names = self.names
        if isinstance(length, Range):
            low = apply("max", [names.single(length.low), Formula.constant(0)])
            hidden = Field(names.new_id(), Kind.LENGTH, after="")
            count = self.add_field(
                body, f"the length of {name}", hidden, low, names.single(length.high)
            )
        else:
            count = names.single(length)
        if names.set_ids & count.ids:
            names.fail("the size of a set cannot be the length of a list")
        inner = Body(repeat=names.new_id())
        names.open[inner.repeat or 0] = int(max(count.high, 1))
        return count, inner

    def end_list(
        self, count: Formula, inner: Body, body: Body, until: str, after: str = ""
    ) -> Repeat:
        i, _ = self.names.open.popitem()
        if all(isinstance(node, SetAction) for node in inner.nodes):
            self.names.fail("this block has no line of input")
        repeat = self.repeats[i] = Repeat(i, as_count(count), tuple(inner.nodes), after, until)
        body.nodes.append(repeat)
        body.steps.append(checks.ListStep(repeat, tuple(inner.steps)))
        for node, rule in inner.postponed:
            body.steps.append(checks.rule_step(node, rule, repeat, self.domains))
        return repeat
