"""Hunts for an input that breaks one solution, with whatever else the contestant has."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from refute.core.errors import InputError
from refute.core.finding import Finding
from refute.core.verdict import Outcome, Reason, Verdict, cut
from refute.judge.judge import judge_input
from refute.judge.prepared import PreparedTask
from refute.languages.builds import Role
from refute.sandbox.cores import usable_cores
from refute.sandbox.faults import Stalled
from refute.search.hunt.feedback import Feedback, finding_of
from refute.search.hunt.options import HuntOptions, Progress
from refute.search.hunt.user_generator import generated
from refute.search.task_runner import TaskRunner, Trial
from refute.tasks.sources.user_files import ExampleFile, UserFiles
from refute.workers.side_hunts import hunt_on_cores
from refute.workflows.hunt.blame import blaming_files, blaming_stalls_on
from refute.workflows.hunt.check_user_files import FileChecks
from refute.workflows.hunt.with_spec import ChosenSpec, choose_spec

OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class HuntResult:
    """`progress.found` is a Verdict only if it rests on the user's own files alone."""

    progress: Progress
    failed_example: str | None = None
    chosen: ChosenSpec | None = None
    checker_failure: str | None = None

    @property
    def spec(self) -> str | None:
        """The text of the spec, if the hunt derived one."""
        return str(self.chosen.spec) if self.chosen and not self.chosen.is_own else None

    @property
    def guesses(self) -> list[str]:
        """What a find under a derived spec leans on."""
        if not self.chosen or self.chosen.is_own:
            return []
        doubts = (each.text for each in self.progress.doubts)
        return [*doubts, *self.chosen.spec.guesses(), *self.chosen.remarks]


def hunt_one(
    checks: FileChecks,
    own: UserFiles,
    timeout: float,
    on_progress: OnProgress,
    jobs: int | None = None,
) -> HuntResult:
    """`own` is `checks.files` without the model's programs. It uses `jobs` cores, or else all.

    Raises InputError if a file other than the solution is at fault.
    """
    with blaming_files():
        result = _hunt(checks, timeout, on_progress, jobs or usable_cores())
    return as_sure_as_it_is(result, own)


def as_sure_as_it_is(result: HuntResult, own: UserFiles) -> HuntResult:
    """Makes a Finding of a verdict that rests on anything but the user's `own` files."""
    # An example with no answer file may be an earlier hunt's find, which a replay makes no surer.
    is_answered = any(each.answer for each in own.examples if each.name == result.failed_example)
    found = result.progress.found
    if isinstance(found, Verdict) and not (
        is_answered or ((own.validator or own.spec) and own.reference)
    ):
        result.progress.found = Finding.from_verdict(found)
    return result


def _hunt(checks: FileChecks, timeout: float, on_progress: OnProgress, jobs: int) -> HuntResult:
    files = checks.files
    examples, samples = checks.answered_examples(), checks.valid_generated()
    samples += checks.accepted_variants()
    own_spec = choose_spec(files, examples, samples) if files.spec else None
    for example in examples:
        if found := _failure_on(checks, example):
            with TaskRunner(checks.uncalibrated_task) as runner:
                is_slow = found.reason is Reason.TIME_LIMIT
                hint = "" if is_slow else Feedback(runner).hint(example.given)
            return HuntResult(Progress(found=found, hint=hint), example.name)
    chosen = own_spec or choose_spec(files, examples, samples)
    first = _search(checks, examples, samples, chosen, timeout, on_progress, jobs)
    now = first.progress
    if not (chosen and now.found and now.found_by == "generator") or now.interrupted:
        return first
    given = (now.found.input or "").encode()
    if not chosen.spec.check(given):
        return first
    # The generator has gone beyond the spec of its first inputs, in which nothing smaller may lie.
    samples = [given, *samples]
    wider = choose_spec(files, examples, samples)
    second = _search(checks, examples, samples, wider, timeout, lambda _: None, jobs)
    second.progress.rounds, second.progress.seconds = now.rounds, now.seconds
    return second if second.progress.found else first


def set_up_hunt(
    checks: FileChecks,
    examples: tuple[ExampleFile, ...],
    samples: list[bytes],
    chosen: ChosenSpec | None,
    timeout: float,
) -> tuple[PreparedTask, HuntOptions]:
    """The solution must pass the `examples`. The `samples` are further valid inputs."""
    evaluator, files = checks.evaluator, checks.files
    if not files.reference:  # its stand-in would fail calibration on the examples
        samples = [*(each.given for each in examples), *samples]
        examples = ()
    without = set() if files.shrinks else {"shrinking"}
    if files.generator and chosen and not chosen.knows_bounds:
        without.add("learning")  # the generator knows more than such a spec
    options = HuntOptions(
        timeout,
        evaluator.settings.seed,
        evaluator.settings.max_rounds,
        has_validator=bool(files.validator or files.spec),
        spec=chosen.spec if chosen else None,
        guarantees=chosen.guarantees if chosen else (),
        has_reference=bool(files.reference),
        limits=checks.problem_limits,
        takes_findings=True,
        lists_unreached=True,
        samples=samples,
        without=frozenset(without),
    )
    return checks.prepared(replace(checks.task(examples), spec=files.spec)), options


def _search(
    checks: FileChecks,
    examples: tuple[ExampleFile, ...],
    samples: list[bytes],
    chosen: ChosenSpec | None,
    timeout: float,
    on_progress: OnProgress,
    jobs: int,
) -> HuntResult:
    files = checks.files
    generator = files.generator and checks.build(files.generator, Role.GENERATOR)
    task, options = set_up_hunt(checks, examples, samples, chosen, timeout)

    def options_of(number: int) -> HuntOptions:
        own = replace(options, seed=options.seed + number)
        if not (examples or number):
            own = replace(own, on_trials=_checking_first_failure(checks))
        if not generator:
            return own
        stream = partial(
            generated, generator=generator, seed=own.seed, arguments=files.generator_args
        )
        return replace(own, generated=stream)

    try:
        now = hunt_on_cores(task, options_of, on_progress, jobs)
    except Stalled as stall:
        who = " or ".join(each.name for each in (files.solution, files.reference) if each)
        raise InputError(f"{who} stalls on some inputs: {stall}. Nothing else was found") from None
    if not (now.found or now.tactics or now.interrupted):
        raise InputError("the hunt found no valid input to start from; give an --example")
    is_unanswered = now.reference_failures and not now.rounds
    if files.reference and is_unanswered and not (now.found or now.interrupted):
        raise InputError(
            f"{files.reference.name} answered no input: it crashed or was too slow on all "
            f"{now.reference_failures:,} that were tried"
        )
    checker_failure = task.comparison.custom.last_failure if task.comparison.custom else None
    return HuntResult(now, chosen=chosen, checker_failure=checker_failure)


def _checking_first_failure(
    checks: FileChecks,
) -> Callable[[Sequence[Trial], Sequence[Trial]], None]:
    is_checked = False

    def on_trials(valid: Sequence[Trial], unvalidated: Sequence[Trial]) -> None:
        nonlocal is_checked
        failed = (each for each in valid if None in (each.output, each.answer))
        if not is_checked and (first := next(failed, None)):
            is_checked = True
            checks.require_runnable(first.given)

    return on_trials


def _failure_on(checks: FileChecks, example: ExampleFile) -> Verdict | Finding | None:
    solution, given = checks.files.solution, example.given
    if checks.passes_quickly(example):
        return None
    if costly := checks.cost_failure(example):
        return costly
    if example.answer is None:  # only a crash can show, and nothing says that it can be avoided
        return _unconfirmed_failure(checks, example)
    with blaming_stalls_on(solution):
        verdict = judge_input(checks.uncalibrated_task, given, example.answer)
    if verdict.reason is Reason.INVALID_INPUT:  # no validator objects, but it has an odd character
        return _unconfirmed_failure(checks, example)
    if verdict.outcome is Outcome.UNJUDGED:
        checks.run(solution, given)  # if this machine cannot run it, the error names the file
        raise InputError(verdict.info)
    if not verdict.success:
        return None
    if reference := checks.files.reference:  # an answer that varies is no fault of the solution
        for _ in range(checks.evaluator.settings.runs_per_eval):
            checks.answered_by(reference, example, "changes from run to run on")
    return verdict


def _unconfirmed_failure(checks: FileChecks, example: ExampleFile) -> Finding | None:
    run = checks.run(checks.files.solution, example.given)
    if not (fault := checks.fault(example, run)):
        return None
    if run.dialogue is not None and not run.ok:
        return finding_of(run, f"The solution {fault}", example.given)
    reason = Reason.WRONG_ANSWER if run.ok else Reason.CRASH
    expected = None if example.answer is None else cut(example.answer)
    return Finding(
        reason, f"The solution {fault}", example.given.decode(), expected, cut(run.output)
    )
