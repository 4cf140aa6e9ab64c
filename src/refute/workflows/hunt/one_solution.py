"""Hunts for an input that breaks one solution, with whatever else the contestant has."""

from collections.abc import Callable
from dataclasses import replace

from refute.core.errors import InputError
from refute.core.verdict import Reason, Verdict, cut
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Role
from refute.sandbox.faults import Stalled, stopping_on_fault
from refute.search.hunt.feedback import Feedback
from refute.search.hunt.hunter import Hunter, HuntOptions, Progress
from refute.search.hunt.user_generator import generated
from refute.search.task_runner import TaskRunner
from refute.tasks.sources.user_files import Sample, UserFiles
from refute.workers.evaluator import Evaluator
from refute.workflows.hunt.check_user_files import FileChecks


def hunt_one(
    evaluator: Evaluator, files: UserFiles, timeout: float, watch: Callable[[Progress], None]
) -> Progress:
    """Raises InputError if another file than the solution is at fault."""
    try:
        with stopping_on_fault():
            return _hunt(FileChecks(evaluator, files), timeout, watch)
    except Unjudged as problem:
        raise InputError(problem.verdict.info) from None


def _hunt(checks: FileChecks, timeout: float, watch: Callable[[Progress], None]) -> Progress:
    evaluator, files = checks.evaluator, checks.files
    checks.build(files.solution, Role.SOLUTION)
    examples = checks.answered_examples()
    samples = checks.valid_generated()
    terms = HuntOptions(
        timeout,
        evaluator.settings.seed,
        checked=bool(files.validator),
        alone=not files.reference,
        lists_lines=True,
        samples=samples,
    )
    for example in examples:
        if verdict := _failure_on(checks, example):
            with TaskRunner(evaluator.prepared(checks.task(()))) as gate:
                hint = Feedback(gate).guilty_line(example.given)
            return Progress(verdict=verdict, found_by=f"the example {example.name}", hint=hint)
    if files.generator:
        generator = checks.build(files.generator, Role.GENERATOR)
        terms = replace(terms, generated=lambda gate: generated(gate, generator, terms.seed))
    if not files.reference:  # its stand-in would fail them
        terms = replace(terms, samples=[*(each.given for each in examples), *samples])
        examples = ()
    hunter = Hunter(evaluator.prepared(checks.hunted_task(examples)), terms, watch)
    try:
        hunter.hunt()
    except Stalled as stall:
        names = " or ".join(each.name for each in (files.solution, files.reference) if each)
        raise InputError(
            f"{names} stalls on some inputs: {stall}. Nothing else was found"
        ) from None
    now = hunter.progress
    if not (now.verdict or now.tactics or now.interrupted):
        raise InputError("the hunt found no valid input to start from; give an --example")
    return now


def _failure_on(checks: FileChecks, example: Sample) -> Verdict | None:
    run = checks.run(checks.files.solution, example.given)
    if not (fault := checks.fault(example, run)):
        return None
    checks.require_steady_reference(example)
    reason = Reason.WRONG_ANSWER if run.ok else Reason.CRASH
    expected = None if example.answer is None else cut(example.answer)
    return Verdict(
        reason, f"The solution {fault}", example.given.decode(), expected, cut(run.output)
    )
