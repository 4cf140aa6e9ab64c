"""Tries a model-written validator or generator, and words the objection for `write_program`.

Curation keys its stored replies by the conversation, which holds these objections. A change to
their wording or order makes an unfinished release pay for its replies again.
"""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from refute.core.program import Program
from refute.core.settings import Limits
from refute.core.task import Task
from refute.core.verdict import cut
from refute.execution.fork_server import SEED_ARGUMENT, with_seed
from refute.execution.runtime import Runtime
from refute.judge.tidy import tidy_space, unix_lines
from refute.judge.unjudged import Unjudged
from refute.judge.validation import Validators
from refute.languages.builds import Build, Role
from refute.sandbox.faults import BuildFailed, Stalled
from refute.sandbox.run import Run
from refute.workers.evaluator import Evaluator

# A validator may loop on input that ends too soon, and it gets dozens of such inputs.
_MAX_SECONDS_ON_INVALID_INPUT = 5.0
# Enough of an input for the model to see what is wrong with it.
_MAX_SHOWN_TEST_CHARACTERS = 500
_MAX_SHOWN_GENERATED_CHARACTERS = 300


def try_validator(
    evaluator: Evaluator,
    task: Task,
    known: Iterable[bytes],
    invalid: Callable[[Sequence[bytes]], Iterable[tuple[str, bytes]]],
    doubtful: Callable[[bytes], Iterable[bytes]] = lambda _: (),
) -> int | str:
    """The objection to the task's validator, or else how many `doubtful` inputs it rejects.

    It must accept the `known` tests, and reject each (flaw, input) that `invalid` makes from them.
    """
    limits = evaluator.settings.generator_limits
    try:
        validators = Validators.of(evaluator.repeater, task, limits)
        accepted = []
        for given in map(unix_lines, known):
            # Both forms are run, so that a validator which breaks down on either is caught.
            forms = dict.fromkeys([tidy_space(given), given])
            objections = {form: validators.objection(form) for form in forms}
            if all(objections.values()):
                shown = cut(given, _MAX_SHOWN_TEST_CHARACTERS)
                return f"It rejects a valid test ({objections[given]}):\n{shown}"
            accepted.append(next(form for form in forms if not objections[form]))
        limits = replace(limits, seconds=_MAX_SECONDS_ON_INVALID_INPUT)
        validators = replace(validators, limits=limits, finish=True, accept=True)
        for flaw, given in invalid(list(dict.fromkeys(accepted))):
            if given not in accepted and validators.objection(given) is None:
                return f"It accepts a test with {flaw}:\n{cut(given, _MAX_SHOWN_TEST_CHARACTERS)}"
        return sum(validators.objection(given) is not None for given in doubtful(accepted[0]))
    except Unjudged as problem:
        return problem.verdict.info
    except Stalled as stall:
        return f"It stalls: {stall}"


def try_generator(
    evaluator: Evaluator, task: Task, generator: Program, seeds: int, all_valid: bool = False
) -> str | None:
    """The objection to a generator, or None. Its inputs must vary, and one or all must be valid."""
    runtime, limits = evaluator.runtime, evaluator.settings.generator_limits
    try:
        runs = run_generator(runtime, runtime.build(generator, Role.GENERATOR), limits, seeds)
    except (BuildFailed, Stalled) as error:
        return f"It cannot be run: {error}"
    if not (inputs := list(dict.fromkeys(unix_lines(run.output) for run in runs if run.ok))):
        return f"It {runs[0].describe()}"
    with contextlib.suppress(Unjudged):  # a broken validator is no fault of the generator
        validators = Validators.of(evaluator.repeater, task, limits)
        rejected = [(given, why) for given in inputs if (why := validators.objection(given))]
        if rejected and (all_valid or len(rejected) == len(inputs)):
            given, why = rejected[0]
            return f"Its input is invalid ({why}):\n{cut(given, _MAX_SHOWN_GENERATED_CHARACTERS)}"
    return None if len(inputs) > 1 else "It prints the same input every time."


def run_generator(
    runtime: Runtime,
    build: Build,
    limits: Limits,
    seeds: int,
    arguments: Sequence[str] = (SEED_ARGUMENT,),
) -> list[Run]:
    """One run for each seed from 1 to `seeds`, which it gets in its arguments."""
    return [
        runtime.run(build, b"", limits, arguments=with_seed(arguments, seed), seed=seed)
        for seed in range(1, seeds + 1)
    ]
