"""The one judge. Every verdict on an input comes from judge_input().

A counterexample is a valid input on which the reference succeeds, and on which the target does
not agree with it.
Every run here is a fresh process, or a fork that has run none of the program.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from refute.core.verdict import Reason, Verdict, cut
from refute.judge.excuses import excuse
from refute.judge.layout import common_layouts
from refute.judge.prepared import PreparedTask
from refute.judge.tidy import tidy_forms, tidy_spelling, unix_lines
from refute.judge.unjudged import Unjudged
from refute.judge.witnesses import outvote_reference
from refute.languages.builds import Build
from refute.sandbox.run import Run, Status

AGREE = "Buggy and correct codes agree"
_AGREE_TIDIED = f"{AGREE} once the input's spacing and spelling are tidied"
_FAILURES = {
    Status.CRASH: Reason.CRASH,
    Status.TIME_LIMIT: Reason.TIME_LIMIT,
    Status.MEMORY_LIMIT: Reason.MEMORY_LIMIT,
    Status.OUTPUT_LIMIT: Reason.OUTPUT_LIMIT,
}


def judge_input(task: PreparedTask, given: bytes) -> Verdict:
    """Raises HarnessFault if the machine got in the way. That is never turned into a point."""
    given = unix_lines(given)
    try:
        if objection := task.objection(given):
            verdict = Verdict(Reason.INVALID_INPUT, f"Validation failed: {objection}")
        else:
            verdict = _verdict(task, given)
            if verdict.reason is not Reason.AGREE:
                verdict = _after_tidying(task, given, verdict)
    except Unjudged as problem:
        verdict = problem.verdict
    return replace(verdict, input=given.decode() if verdict.success else cut(given))


def _verdict(task: PreparedTask, given: bytes) -> Verdict:
    try:
        return _compare(task, given)
    except Unjudged as problem:
        return problem.verdict


def _compare(task: PreparedTask, given: bytes) -> Verdict:
    """Raises Unjudged if the reference, the checker or the machine's tools are at fault."""
    expected = _answer(task, given, task.reference_runs(given))
    task.comparison.require_accepted(given, expected.output)
    actual, failure = _first_failure(task, task.target, given, expected.output)
    shown = Verdict(Reason.AGREE, AGREE, expected=cut(expected.output), actual=cut(actual.output))
    if failure is None:
        return shown

    # The target failed. That is a point only if nothing else can explain it.
    _answer(task, given, [expected, task.run_reference(given)])
    failed = [(actual, task.target)]
    if second := task.second_build(actual):
        other, other_failure = _first_failure(task, second, given, expected.output)
        if other_failure is None:
            info = f"{AGREE} when the target is run as its own judge ran it"
            notes = (f"target: {second.adaptations[-1]}",)
            return replace(shown, info=info, actual=cut(other.output), adaptations=notes)
        failed.append((other, second))
    for run, build in failed:
        if why := excuse(run, build, task.label):
            raise Unjudged(Reason.TARGET_UNUSABLE, f"The target cannot run here: {why}")
    if actual.ok and outvote_reference(task, given, expected.output, actual.output):
        info = "The reference is in doubt: the other accepted solutions side with the target"
        raise Unjudged(Reason.REFERENCE_FAILED, info)
    reason = Reason.WRONG_ANSWER if actual.ok else _FAILURES[actual.status]
    return replace(shown, reason=reason, info=failure)


def _answer(task: PreparedTask, given: bytes, runs: Iterable[Run]) -> Run:
    """The reference's first run, if it succeeds and agrees with itself in all of them."""
    first = None
    for run in runs:
        first = first or run
        if not run.ok:
            raise Unjudged(Reason.REFERENCE_FAILED, f"The reference {run.describe()}")
        if difference := task.difference(given, first.output, run.output):
            task.comparison.require_accepted(given, run.output)
            info = f"The reference disagrees with itself from run to run, at {difference}"
            raise Unjudged(Reason.REFERENCE_FAILED, info)
    assert first, "there is at least one run"
    if task.checker.is_nonsense(first.output):
        raise Unjudged(Reason.REFERENCE_FAILED, "The reference printed NaN or infinity")
    return first


def _first_failure(
    task: PreparedTask, target: Build, given: bytes, expected: bytes
) -> tuple[Run, str | None]:
    """The first run of the target that fails, and how; or else its last run."""
    for run in task.target_runs(given, target, expected):
        if not run.ok:
            return run, f"The target {run.describe()}"
        if difference := task.difference(given, expected, run.output):
            return run, f"Wrong answer at {difference}"
    return run, None


def _after_tidying(task: PreparedTask, given: bytes, verdict: Verdict) -> Verdict:
    """A failure of either solution that comes only from how the input is written is a miss."""
    calibration = task.calibration
    models = calibration.inputs if calibration.loose_layout else ()
    for tidied in _on_valid(task, tidy_forms(given, task.task, models)):
        if tidied.reason is Reason.AGREE:
            return replace(tidied, info=_AGREE_TIDIED)
        if verdict.success and not tidied.success:
            verdict = tidied  # unjudged, so the tidy form may yet be harmless
    if calibration.loose_layout and not models:
        guesses = dict.fromkeys(common_layouts(tidy_spelling(given, task.task)))
        for guessed in _on_valid(task, (guess for guess in guesses if guess != given)):
            # After a wrong guess both solutions may read only a part of the input, and so agree.
            same_answer = not verdict.success or guessed.expected == verdict.expected
            if guessed.reason is Reason.AGREE and same_answer:
                return replace(guessed, info=_AGREE_TIDIED)
    return verdict


def _on_valid(task: PreparedTask, forms: Iterable[bytes]) -> Iterator[Verdict]:
    return (_verdict(task, form) for form in forms if task.validators.objection(form) is None)
