"""The specs of a package, each with its source and with what that source really states."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from refute.core.description import describe_problem
from refute.core.errors import InputError
from refute.core.task import Task
from refute.inputs.grammar import Field, Kind
from refute.inputs.reach import Goal, Reach
from refute.inputs.sources.derive import derive_spec
from refute.inputs.sources.validator.reading import spec_from_validator
from refute.inputs.spec.compiler.blocks import compile_spec
from refute.inputs.spec.scanner import NAME
from refute.inputs.spec.spec import Spec, Violation
from refute.inputs.spec.syntax import Condition, RuleLine, TextLine, text_lines
from refute.inputs.stated_model import NO_BOUND, Side
from refute.search.hunt.read_specs import field_names
from refute.workflows.audit.probes.trial import Tests

OWN, VALIDATOR, STATEMENT = "the spec", "the validator", "the statement"
# Tests may have letters or decimals that the examples lack, and a further reading gets those.
_MAX_READINGS = 3
_BOUND = re.compile(r"(.*) must be at (least|most) ")


@dataclass(frozen=True)
class SourcedSpec:
    spec: Spec
    source: str
    has_unread_guarantees: bool = False

    def __reduce__(self) -> tuple[type["SourcedSpec"], tuple[object, ...]]:
        """What it has cached holds closures, which cannot be sent to a worker."""
        return SourcedSpec, (self.spec, self.source, self.has_unread_guarantees)

    @cached_property
    def lines(self) -> dict[int, TextLine]:
        """The line that declares each field."""
        return {i: line for i, (line, _) in compile_spec(self.spec.lines).declared_in.items()}

    @cached_property
    def _guessed(self) -> frozenset[Side]:
        fields = self.spec.grammar.fields.values() if self.source != OWN else ()
        return frozenset(side for field in fields for side in self._guesses_on(field))

    def _guesses_on(self, field: Field) -> Iterator[Side]:
        """A line's note lists its guesses. One that names no value of the line is about all."""
        line = self.lines[field.id]
        names = {self._bare_name(i) for i, other in self.lines.items() if other is line}
        _, is_guess, guesses = line.note.partition("guess")
        is_sourced = self.source.removeprefix("the ") in line.note
        for guess in guesses.split(";") if is_guess or not is_sourced else ():
            words = set(re.findall(r"\w+", guess))
            if words & names and self._bare_name(field.id) not in words:
                continue
            if words & {"letter", "letters"} and field.kind is not Kind.LETTER:
                continue
            if words & {"length", "long"} and field.kind is Kind.LETTER:
                continue
            sides = [-1] if "lower" in words else [1] if "upper" in words else [-1, 1]
            yield from ((field.id, side) for side in sides)

    def _bare_name(self, field: int) -> str:
        return self.spec.name_of(field).removeprefix("the length of ")

    def states(self, field: int, side: int = 0) -> bool:
        """Whether that bound, or with no `side` each of them, is no guess."""
        return self._guessed.isdisjoint((field, each) for each in ([side] if side else [-1, 1]))

    def is_surely_whole(self, field: Field) -> bool:
        """A word may look like a number in every test. A count or a bounded value is one."""
        domain = self.reach.domains[field.id]
        ends = ((-1, domain.low), (1, domain.high))
        is_bounded = any(self.states(field.id, side) and abs(end) < NO_BOUND for side, end in ends)
        is_plain = field.kind is Kind.NUMBER and not (field.decimals or field.notation)
        return is_plain and not field.source and (is_bounded or field.id in self.spec.grammar.sizes)

    @cached_property
    def reach(self) -> Reach:
        return Reach(self.spec.model(), field_names(self.spec))

    @cached_property
    def goals(self) -> list[Goal]:
        """Without those that may come from a guess."""
        lines = (line for _, line in text_lines(self.spec.lines) if self._is_guessed_rule(line))
        guessed = {name for line in lines for name in re.findall(NAME, str(line))}
        return [
            each
            for each in self.reach.goals
            if (each.field is None or self.states(each.field, each.side))
            and (each.value is not None or guessed.isdisjoint(re.findall(NAME, each.text)))
        ]

    def _is_guessed_rule(self, line: TextLine) -> bool:
        is_rule = isinstance(line, Condition | RuleLine)
        return is_rule and self.source != OWN and "guess" in line.note

    def broken_claim(self, violation: Violation) -> "Claim | None":
        """The stated bound or rule that an input breaks. None for a guess, or for its layout."""
        lines = (line for _, line in text_lines(self.spec.lines))
        line = next(each for each in lines if each.number == violation.spec_line)
        if isinstance(line, Condition | RuleLine):
            return None if self._is_guessed_rule(line) else Claim(line.number, str(line))
        if not (bound := _BOUND.match(violation.cause)):
            return None
        name, side = bound[1], 1 if bound[2] == "most" else -1
        own = (i for i, each in self.lines.items() if each.number == line.number)
        is_stated = all(self.states(i, side) for i in own if self.spec.name_of(i) == name)
        return Claim(line.number, name, side) if is_stated else None


@dataclass(frozen=True)
class Claim:
    """A bound of the value `subject`, or with no `side` a whole line of a spec."""

    line: int
    subject: str
    side: int = 0


def own_spec(task: Task) -> SourcedSpec | None:
    is_own = task.spec and not task.spec_derived_from
    return SourcedSpec(Spec.parse(task.spec), OWN) if is_own else None


@lru_cache(1)
def read_from_validators(task: Task, tests: Tests) -> tuple[SourcedSpec, ...]:
    """Those with the most bounds first, as a second validator often checks just one more thing."""
    texts = [each.given for each in tests]
    read = (spec_from_validator(v.program, texts, task.flags_of(v)) for v in task.validators)
    specs = (SourcedSpec(each, VALIDATOR) for each in read if each)
    return tuple(sorted(specs, key=lambda each: -len(each.goals)))


@lru_cache(1)
def read_from_statement(task: Task, tests: Tests) -> SourcedSpec | None:
    """It is fitted to few tests, since a bound that one of those breaks is taken to be misread.

    Where the statement's layout cannot be read, the reference's is used.
    """
    task = task.about_input()
    statement = describe_problem(task) if task.input_format else task.statement
    examples = [each.input.encode(errors="replace") for each in task.examples]
    for _ in range(_MAX_READINGS):
        try:
            derived = derive_spec(statement, examples, [task.reference] if task.reference else [])
        except InputError:
            break
        if derived.layout_source == "examples":
            break
        if not (unfit := [each.given for each in tests if not derived.spec.case_of(each.given)]):
            return SourcedSpec(derived.spec, STATEMENT, bool(derived.unread))
        examples += dict.fromkeys([unfit[0], unfit[-1]])
    return None


def trusted_specs(task: Task, tests: Tests) -> Iterator[SourcedSpec]:
    """The most trusted first. Each is read only once it is asked for."""
    if own := own_spec(task):
        yield own
    yield from read_from_validators(task, tests)
    if stated := read_from_statement(task, tests):
        yield stated
