"""Runs a solution on one test. A run that fails is only a candidate, which the judge then sees."""

from refute.core.verdict import Reason, Verdict
from refute.judge.judge import as_scored, judge_input
from refute.judge.prepared import PreparedTask
from refute.judge.tidy_forms import tidy_forms
from refute.judge.unjudged import Unjudged
from refute.sandbox.faults import HarnessFault


def verdict_on_test(
    task: PreparedTask, given: bytes, answer: bytes | None, *, excuses_spacing: bool = True
) -> Verdict:
    """With no `answer`, the reference gives it. An interactor decides by itself, and needs none.

    A failure that comes only from how the input is written shows no bug, but is still a rejection
    to the author of an accepted solution. `excuses_spacing` says which of the two is asked about.
    """
    answer = None if task.interactor else answer
    try:
        if answer is not None:
            run = task.run_target(given)
            if run.ok and task.comparison.agrees(given, answer, run.output):
                return Verdict(Reason.AGREE)
            if excuses_spacing and any(tidy_forms(task, given)):
                answer = None  # only so does the judge try the tidy form
        return as_scored(task.task, judge_input(task, given, answer))
    except Unjudged as fault:
        return fault.verdict
    except HarnessFault as fault:
        return Verdict(Reason.HARNESS_ERROR, cause_of(fault))


def cause_of(fault: Unjudged | HarnessFault) -> str:
    if isinstance(fault, Unjudged):
        return fault.verdict.info
    return f"The machine got in the way twice: {fault}"
