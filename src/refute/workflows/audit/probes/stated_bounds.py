"""Compares the validator with the bounds and rules of the task's spec, or else of its statement.

Each difference is shown by running the validator on an input.
"""

from collections import Counter
from collections.abc import Iterator, Set
from functools import partial
from itertools import chain, islice

from refute.core.task import Task
from refute.inputs.grammar import Kind
from refute.workers.evaluator import Evaluator
from refute.workflows.audit.probes.specs import (
    Claim,
    SourcedSpec,
    own_spec,
    read_from_statement,
    read_from_validators,
)
from refute.workflows.audit.probes.tighter_bounds import TighterBounds, bounds_in_source
from refute.workflows.audit.probes.trial import CannotTry, OwnValidators, Tests, not_tried
from refute.workflows.audit.probes.witnesses import LARGE, Witnesses
from refute.workflows.audit.results import Remark, Topic

# An input may break more than it was meant to, so each bound or rule gets several.
_MAX_TRIES = 5
# One of these lies outside most alphabets. A space or a digit could change the layout.
_ODD_LETTERS = "?~"


def stated_bounds(evaluator: Evaluator, task: Task, tests: Tests) -> Iterator[Remark]:
    validators = OwnValidators.of(evaluator, task)
    stated = own_spec(task) or read_from_statement(task, tests)
    if not stated or not stated.goals:
        raise CannotTry("no bound could be read in the statement")
    witnesses = Witnesses(stated.spec, tests, evaluator.settings.seed)
    read = read_from_validators(task, tests)
    in_source = bounds_in_source(stated, read[0], tests) if read else None
    # It takes seconds to try a large size, which is spared if the validator's source bounds it.
    ends = (in_source or {}).items()
    bounded = {
        goal.field for goal, end in ends if goal.side > 0 and LARGE < end <= (goal.value or 0)
    }
    yield from _laxer(stated, tests, witnesses, validators, stated.spec.grammar.sizes & bounded)
    yield from _other_letters(stated, witnesses, validators)
    witnesses = Witnesses(stated.spec, tests, evaluator.settings.seed)  # with a new budget
    yield from TighterBounds(stated, tests, witnesses, validators).remarks(in_source)


def _laxer(
    stated: SourcedSpec,
    tests: Tests,
    witnesses: Witnesses,
    validators: OwnValidators,
    spared: Set[int],
) -> Iterator[Remark]:
    """The upper bounds of the `spared` fields are not tried."""
    names = {each.given: each.name for each in tests}
    tries, seen = Counter[Claim](), set[bytes]()
    for given in chain(names, _beyond(stated, witnesses, spared)):
        violation = None if given in seen else stated.spec.check(given)
        seen.add(given)
        claim = violation and stated.broken_claim(violation)
        if not (violation and claim) or tries[claim] >= _MAX_TRIES:
            continue
        tries[claim] += 1
        if not validators.accepts(given):
            continue
        tries[claim] = _MAX_TRIES
        if claim.side:
            topic, text = Topic.OTHER_BOUND, f"by {stated.source}, {violation.cause} here, but"
        else:
            topic, text = Topic.LAX_VALIDATOR, f"{stated.source} says so, but"
        text += f" the validator accepts an input that breaks this at line {violation.line}"
        yield Remark(topic, claim.subject, text, names.get(given), given=given)
    tried = {claim.subject for claim in tries if claim.side > 0}
    sizes = (each for each in stated.goals if each.field in stated.spec.grammar.sizes - spared)
    for goal in (each for each in sizes if each.side > 0 and each.value is not None):
        if stated.spec.name_of(goal.field or 0) not in tried:
            yield not_tried(f"the validator, beyond {goal}", "no such input could be made")


def _beyond(stated: SourcedSpec, witnesses: Witnesses, spared: Set[int]) -> Iterator[bytes]:
    cases = []
    for i, field in stated.spec.grammar.fields.items():
        for side in (-1, 1) if field.kind in (Kind.NUMBER, Kind.LENGTH) else ():
            if stated.states(i, side) and not field.source and not (side > 0 and i in spared):
                cases.append(witnesses.with_value(i, partial(_one_beyond, side)))
    cases.append(witnesses.small_changes())
    cases += [witnesses.largest()] if stated.spec.model().inequalities.texts else []
    return (case.text for case in chain.from_iterable(cases))


def _one_beyond(side: int, low: int, high: int) -> int:
    return high + 1 if side > 0 else low - 1


def _constant(value: int, low: int, high: int) -> int:
    return value


def _other_letters(
    stated: SourcedSpec, witnesses: Witnesses, validators: OwnValidators
) -> Iterator[Remark]:
    for i, domain in stated.reach.domains.items():
        odd = [each for each in _ODD_LETTERS if ord(each) not in domain.choices]
        if domain.choices and odd and stated.states(i):
            cases = witnesses.with_value(i, partial(_constant, ord(odd[0])))
            texts = (each.text for each in cases if ord(odd[0]) in each.columns[i])
            if given := next(filter(validators.accepts, islice(texts, _MAX_TRIES)), None):
                text = f'{stated.source} allows no "{odd[0]}" in it, but the validator accepts one'
                yield Remark(Topic.LAX_VALIDATOR, stated.spec.name_of(i), text, given=given)
