"""What a worker does to learn whether a task breaks: blindly, in a hunt, or on a stored test.

Each find is the judge's. A task that cannot be judged raises nothing here: it is left untested, for
the check to drop.
"""

import contextlib
from dataclasses import replace

from refute.core.program import Program
from refute.core.task import Task
from refute.core.verdict import cut
from refute.judge.judge import judge_input
from refute.judge.prepared import PreparedTask
from refute.judge.tidy import unix_lines
from refute.judge.unjudged import Unjudged
from refute.judge.validation import Validators
from refute.languages.builds import Role
from refute.sandbox.faults import BuildFailed, Stalled
from refute.search.hunt.hunter import Hunter, HuntOptions
from refute.search.hunt.user_generator import generated
from refute.workers.evaluator import Evaluator
from refute.workflows.curate.steps import Fate

_TRIAL_SEEDS = range(1, 7)
_SHOWN_CHARACTERS = 300
_BLIND = frozenset({"learning", "feedback"})

# A Fate and its reason, as the journal keeps them.
Found = list[str]


def try_generator(evaluator: Evaluator, task: Task, generator: Program) -> str | None:
    """Why a model's generator is of no use, or None. It is told nothing of any solution."""
    limits = evaluator.settings.generator_limits
    try:
        build = evaluator.runtime.build(generator, Role.GENERATOR)
        runs = [
            evaluator.runtime.run(build, b"", limits, arguments=[str(seed)], seed=seed)
            for seed in _TRIAL_SEEDS
        ]
    except (BuildFailed, Stalled) as error:
        return f"It cannot be run: {error}"
    if not (inputs := list(dict.fromkeys(unix_lines(run.output) for run in runs if run.ok))):
        return f"It {runs[0].describe()}"
    with contextlib.suppress(Unjudged):  # that is no fault of the generator
        validators = Validators.of(evaluator.repeater, task, limits)
        if all(objections := [validators.objection(given) for given in inputs]):
            return f"Its input is invalid ({objections[0]}):\n{cut(inputs[0], _SHOWN_CHARACTERS)}"
    return None if len(inputs) > 1 else "It prints the same input every time."


def search_blindly(evaluator: Evaluator, task: Task, generator: Program, timeout: float) -> Found:
    try:
        build = evaluator.runtime.build(generator, Role.GENERATOR)
    except (BuildFailed, Stalled) as error:
        return [Fate.UNTESTED, f"the generator does not build: {error}"]
    seed = evaluator.settings.seed
    terms = HuntOptions(timeout, seed, generated=lambda gate: generated(gate, build, seed))
    return _search(evaluator, task, replace(terms, without=_BLIND), "the blind generator")


def hunt(evaluator: Evaluator, task: Task, timeout: float) -> Found:
    return _search(evaluator, task, HuntOptions(timeout, evaluator.settings.seed), "the hunt")


def is_refuted_by(evaluator: Evaluator, task: Task, given: bytes, answer: bytes | None) -> bool:
    with contextlib.suppress(Unjudged):
        prepared = evaluator.prepared(task)
        return not _passes(prepared, given, answer) and judge_input(prepared, given).success
    return False


def _passes(task: PreparedTask, given: bytes, answer: bytes | None) -> bool:
    """One run, where the judge would make ten."""
    if answer is None:
        return False
    given = unix_lines(given)
    run = task.runtime.run(task.target, given, task.target_limits)
    with contextlib.suppress(Unjudged):
        return run.ok and task.difference(given, answer, run.output) is None
    return False


def _search(evaluator: Evaluator, task: Task, terms: HuntOptions, who: str) -> Found:
    terms = replace(terms, without=terms.without | {"shrinking", "hints"})  # nobody reads the find
    try:
        hunter = Hunter(evaluator.prepared(task), terms)
        hunter.hunt()
    except Unjudged as problem:
        return [Fate.UNTESTED, problem.verdict.info]
    now = hunter.progress
    if now.verdict:
        how = f"{now.verdict.reason}, after {now.seconds:.1f} s"
        return [Fate.DROPPED, f"{who} breaks it ({how})"]
    if not (valid := sum(tactic.valid for tactic in now.tactics)):
        return [Fate.UNTESTED, f"{who} got to no new valid input in its time"]
    return [Fate.PASSED, f"{who} found nothing in {valid:,} valid inputs"]
