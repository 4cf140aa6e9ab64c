"""Bisects for the value at which the target's output changes.

Rounding errors and wrong comparisons move that place a little, and show nowhere else.
"""

from collections.abc import Callable, Iterator

from refute.inputs.builder import Builder
from refute.inputs.case import Case
from refute.search.clock import SOLVING
from refute.search.hunt.corpus import Corpus
from refute.search.hunt.derived.cautious_inputs import wide_fields
from refute.search.task_runner import TaskRunner

# Each step runs the whole input again, so only short ones are worth it.
_MAX_WEIGHT = 40
# More steps than a 64-bit number has bits mean a value that is too long to matter.
_MAX_STEPS = 64


def threshold_inputs(builder: Builder, corpus: Corpus, runner: TaskRunner) -> Iterator[Case | None]:
    """Pairs of inputs that differ by one in one value, and to which the target answers unlike."""
    rng, model, wide = builder.rng, builder.model, wide_fields(builder.model)

    def output(case: Case) -> bytes | None:
        runner.clock.charge(SOLVING, case.text)
        return runner.target.run_all([case.text])[0]

    while wide and corpus and runner.task.task.has_outputs:
        case, field = corpus.pick(), rng.choice(wide)
        yield None
        if case.weight > _MAX_WEIGHT or not (column := case.columns[field]):
            continue
        at, domain = rng.randrange(len(column)), model.domains[field]
        low, high = domain.low, min(domain.high, 2**_MAX_STEPS)
        near, far = column[at], builder.distributions.source(8)(low, high)
        if rng.random() < 0.5:  # rounding errors show first on the largest values
            near, far = (rng.randint((low + high) // 2, max(low, high)) for _ in range(2))
        # What lies between two valid values is seldom invalid, and the hunt checks the result.
        ends = runner.valid_cases([case.with_value(field, at, value) for value in (near, far)])
        if len(ends) < 2 or (before := output(ends[0])) is None:
            continue
        if output(ends[1]) not in (before, None):
            yield from bisected(ends[0], field, at, far, output)


def bisected(
    case: Case, field: int, at: int, far: int, result: Callable[[Case], object]
) -> Iterator[Case | None]:
    """None for each step, and then two neighbours with unlike results, between `case` and `far`."""
    near, before = case.columns[field][at], result(case)
    for _ in range(_MAX_STEPS):
        if abs(far - near) <= 1:
            break
        middle = (near + far) // 2
        is_same = result(case.with_value(field, at, middle)) == before
        near, far = (middle, far) if is_same else (near, middle)
        yield None
    yield from (case.with_value(field, at, value) for value in (near, far))
