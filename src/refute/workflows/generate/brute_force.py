"""Tries a model's brute force on the examples, and hunts with it in the reference's place.

These run in a worker, on a task that has no right solution in it.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from refute.core.fields import MAX_INPUT_CHARACTERS
from refute.core.program import Program
from refute.core.task import Task
from refute.core.verdict import cut
from refute.judge.calibration import Case, valid_cases
from refute.judge.prepared import PreparedTask
from refute.judge.problem_limits import ProblemLimits
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Role
from refute.models.methods.formatting import show_output
from refute.models.methods.workbench import HuntResult
from refute.sandbox.faults import Stalled
from refute.sandbox.run import Run, Status
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.options import HuntOptions, Progress
from refute.search.shrinker import complexity
from refute.workers.evaluator import AttemptFailed, Evaluator
from refute.workflows.tools.with_brute import with_brute

# The exit status by which, as the prompt says, a brute force declines an input for its size.
_TOO_LARGE = 3
# The examples are tried from the smallest up, so after this many time-outs the rest would follow.
_MAX_SLOW_EXAMPLES = 2
# More would cost tokens, and mostly show the same mistake.
_MAX_OBJECTIONS = 3
# A brute force that has answered none of this many valid inputs is broken.
_MAX_UNANSWERED_INPUTS = 2000
# The share of the time-out in which a smaller find is sought.
_SECOND_HUNT_SHARE = 0.25


@dataclass
class _Trial:
    """The examples that a brute force passes, gets wrong, crashes on, or cannot reach."""

    examples: int = 0
    passed: list[bytes] = field(default_factory=list)
    wrong: list[bytes] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    too_large: list[str] = field(default_factory=list)


class _AnswersNothing(Exception):
    """Ends a hunt early."""


def brute_objections(evaluator: Evaluator, task: Task, brute: Program) -> list[str]:
    """An example that is too large for it is no fault, if it passes another."""
    try:
        trial = _try_examples(with_brute(evaluator, task, brute))
    except AttemptFailed as failure:
        return [cut(failure.verdict.info)]
    except Unjudged:  # the task's fault, which the model cannot mend
        return []
    return (trial.faults or ([] if trial.passed else trial.too_large))[:_MAX_OBJECTIONS]


def hunt_with_brute(
    evaluator: Evaluator,
    task: Task,
    brute: Program,
    timeout: float,
    max_rounds: int | None,
    repeat: int,
) -> HuntResult:
    """`repeat` numbers the task's attempts. The first has the seed of `refute hunt`."""
    limits = ProblemLimits.in_force(task, evaluator.settings)
    options = HuntOptions(timeout, evaluator.seed_for(None, repeat), max_rounds, limits=limits)
    try:
        prepared = with_brute(evaluator, task, brute)
        trial = _try_examples(prepared)
        result = HuntResult(examples=trial.examples, examples_passed=len(trial.passed))
        if trial.wrong and not any(_smaller_than(trial.wrong[0])(each) for each in trial.passed):
            return replace(result, why_not=cut(f"no hunt was made. {' '.join(trial.faults)}"))
        if trial.wrong:  # it is known to be wrong at the size of that example
            options = replace(options, admits=_smaller_than(trial.wrong[0]))
        return _with_smaller_find(prepared, options, trial, _hunt(prepared, options, result))
    except (AttemptFailed, Unjudged) as failure:
        return HuntResult(why_not=cut(f"no hunt was made. {failure.verdict.info}"))


def _try_examples(task: PreparedTask) -> _Trial:
    trial, time_outs = _Trial(), 0
    cases = [case for case in valid_cases(task.task, task.validators) if _is_sound(task, case)]
    trial.examples = len(cases)
    for case in sorted(cases, key=lambda each: complexity(each.given)):
        run, place = _run_brute(task, case.given), f"on example {case.number}"
        if run.status is Status.TIME_LIMIT:
            trial.too_large.append(f"The brute force is too slow {place}.")
            if (time_outs := time_outs + 1) == _MAX_SLOW_EXAMPLES:
                break
        elif run.status is Status.MEMORY_LIMIT or run.exit_code == _TOO_LARGE:
            trial.too_large.append(f"The brute force gives no answer {place}.")
        elif not run.ok:
            trial.faults.append(f"The brute force fails {place}: it {cut(run.describe())}")
        elif at := task.comparison.sure_difference(case.given, case.answer, run.output):
            trial.wrong.append(case.given)
            printed = show_output(run.output)
            trial.faults.append(
                f"The brute force is wrong {place}, at {at}. It printed:\n{printed}"
            )
        else:
            trial.passed.append(case.given)
    return trial


def _is_sound(task: PreparedTask, case: Case) -> bool:
    """Scraped examples are often malformed, so an answer counts only if the target gives it."""
    with contextlib.suppress(Unjudged):
        run = task.run_target(case.given)
        return run.ok and not task.comparison.sure_difference(case.given, case.answer, run.output)
    return False


def _run_brute(task: PreparedTask, given: bytes) -> Run:
    try:
        return task.run_reference(given)
    except Stalled:
        raise AttemptFailed(Role.BRUTE_FORCE, "sleeps or waits, and never ends") from None


def _smaller_than(bound: bytes) -> Callable[[bytes], bool]:
    size = complexity(bound)[:2]
    return lambda given: complexity(given)[:2] < size


def _with_smaller_find(
    task: PreparedTask, options: HuntOptions, trial: _Trial, result: HuntResult
) -> HuntResult:
    """Beyond the sizes at which a brute force was seen to be right, a difference may be its own."""
    found = (result.input or "").encode()
    if not found or any(_smaller_than(each)(found) for each in trial.passed):
        return result
    seconds = min(_SECOND_HUNT_SHARE * options.timeout, options.timeout - result.seconds)
    rounds = options.max_rounds and options.max_rounds - result.rounds
    if seconds <= 0 or (rounds is not None and rounds <= 0):
        return result
    again = replace(options, timeout=seconds, max_rounds=rounds, admits=_smaller_than(found))
    return _hunt(task, again, result)


def _hunt(task: PreparedTask, options: HuntOptions, before: HuntResult) -> HuntResult:
    """Adds one hunt to `before`, whose input stays if no other is found."""

    def watch(now: Progress) -> None:
        if not now.rounds and now.reference_failures >= _MAX_UNANSWERED_INPUTS:
            raise _AnswersNothing

    hunter = Hunter(task, replace(options, without=frozenset({"hints"})), watch)
    now, found = hunter.progress, None
    # Whichever program stalls, that input is no counterexample, and the machine is not to blame.
    with contextlib.suppress(_AnswersNothing, Stalled):
        verdict = hunter.hunt()
        found = verdict.input if verdict.success else None
    why = f"the hunt found no difference in {now.rounds:,} valid inputs"
    if now.reference_failures:
        why += f", and the brute force failed on {now.reference_failures:,} more"
    if found and len(found) > MAX_INPUT_CHARACTERS:
        found, why = None, f"the hunt's find has over {MAX_INPUT_CHARACTERS:,} characters"
    found = before.input if found is None else found
    rounds, seconds = before.rounds + now.rounds, round(before.seconds + now.seconds, 3)
    why = why if found is None else ""
    return replace(before, input=found, why_not=why, rounds=rounds, seconds=seconds)
