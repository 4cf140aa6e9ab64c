"""Shrinks an input on which one solution fails, under the rules of a hunt."""

from dataclasses import replace

from refute.core.errors import InputError
from refute.core.verdict import Outcome, Reason
from refute.judge.judge import judge_input
from refute.judge.prepared import PreparedTask
from refute.judge.tidy import unix_lines
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.options import Progress
from refute.tasks.sources.user_files import THE_INPUT, ExampleFile, UserFiles
from refute.workflows.hunt.blame import blaming_files, blaming_stalls_on, named
from refute.workflows.hunt.check_user_files import FileChecks
from refute.workflows.hunt.one_solution import HuntResult, OnProgress, as_sure_as_it_is, set_up_hunt
from refute.workflows.hunt.with_spec import ChosenSpec, choose_spec


def shrink_one(
    checks: FileChecks, own: UserFiles, given: bytes, timeout: float, on_progress: OnProgress
) -> HuntResult:
    """Like hunt_one, but from `given`, on one core, and with `timeout` seconds for shrinking.

    It needs no example. Raises InputError if the input is invalid, or the solution passes it.
    """
    with blaming_files():
        result = _shrink(checks, ExampleFile(THE_INPUT, unix_lines(given)), timeout, on_progress)
    return as_sure_as_it_is(result, own)


def _shrink(
    checks: FileChecks, start: ExampleFile, timeout: float, on_progress: OnProgress
) -> HuntResult:
    examples = checks.answered_examples()
    # The validator, the checker and the interactor are tried on an example, to learn their ways.
    files = replace(checks.files, examples=checks.files.examples or (start,), generator=None)
    checks = replace(checks, files=files)
    start = checks.valid_form(start)
    chosen = _spec_for(files, examples, start)
    if files.reference:
        checks.answered_by(files.reference, start, "fails on")
    passed = tuple(each for each in examples if checks.passes_quickly(each))
    samples = [*(each.given for each in examples if each not in passed), start.given]
    task, options = set_up_hunt(checks, passed, list(dict.fromkeys(samples)), chosen, timeout)
    hunter = Hunter(task, replace(options, shrinking_seconds=timeout), on_progress)
    with blaming_stalls_on(files.solution):
        hunter.shrink_input(start.given)
        if not (hunter.progress.found or hunter.progress.interrupted):
            raise InputError(_why_no_failure(task, files, start.given, hunter.progress))
    return HuntResult(hunter.progress, chosen=chosen)


def _spec_for(
    files: UserFiles, examples: tuple[ExampleFile, ...], start: ExampleFile
) -> ChosenSpec | None:
    """A derived spec is widened to hold the input, and then says what the input breaks."""
    chosen = choose_spec(files, (*examples, start), ())
    if not (chosen and examples and files.statement) or chosen.is_own:
        return chosen
    stated = choose_spec(files, examples, ())
    if not (stated and stated.knows_bounds and (violation := stated.spec.check(start.given))):
        return chosen
    remark = f"The given input may be invalid, by the statement and the examples: {violation}"
    return replace(chosen, remarks=(remark, *chosen.remarks))


def _why_no_failure(task: PreparedTask, files: UserFiles, given: bytes, now: Progress) -> str:
    passes = f"{files.solution.name} does not fail on the input, so there is nothing to shrink"
    if now.cost_remark:
        return f"{passes}. {now.cost_remark.replace('The target', 'It')}"
    if not files.reference:
        return passes if files.interactor else f"{passes}. With no reference, only a crash shows"
    verdict = judge_input(task, given)
    if verdict.outcome is Outcome.UNJUDGED or verdict.reason is Reason.INVALID_INPUT:
        return f"the input cannot be judged. {named(verdict.info, files.solution)}"
    return passes
