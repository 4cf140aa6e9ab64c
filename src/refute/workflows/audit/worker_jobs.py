"""What a worker does in an audit: build a solution, try all of them on a test, or hunt one.

A run that fails is only a candidate. A solution fails a test once the judge has said so.
"""

import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from refute.core.settings import MIB, Limits
from refute.core.task import Task
from refute.core.verdict import Reason, Verdict, cut
from refute.judge.judge import judge_input
from refute.judge.prepared import PreparedTask
from refute.judge.problem_limits import TIME_MARGIN, ProblemLimits
from refute.judge.tidy import unix_lines
from refute.judge.trust import trusted_on_input
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Build, Role
from refute.sandbox.faults import BuildFailed, Stalled
from refute.sandbox.run import Run
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.options import HuntOptions
from refute.tasks.sources.packages.problem import Arguments
from refute.workers.evaluator import Evaluator
from refute.workflows.audit.package import Solution
from refute.workflows.audit.results import Cell, Mark, Row

NOT_REPEATED = "It failed once, but not when the judge ran it"
_GIVES_STORED = "It gives the stored answer, which no accepted solution gives"


@dataclass(frozen=True)
class BuiltSolution(Solution):
    """One that `shows_margin` may run on past its time limit, to show how far it passes it."""

    build: Build
    limits: Limits
    shows_margin: bool = False


# A reference and a target.
Pair = tuple[BuiltSolution, BuiltSolution]


@dataclass(frozen=True)
class TestCase:
    """With `arguments` for the validators, it must be valid under those."""

    given: bytes
    answer: bytes | None = None
    arguments: Arguments | None = None


@dataclass(frozen=True)
class Start:
    """A hunt's time, and the valid inputs from which it starts besides the examples."""

    timeout: float
    seeds: tuple[bytes, ...] = ()

    def options(self, evaluator: Evaluator) -> HuntOptions:
        """An audit shows no hints, which would cost an instrumented build."""
        settings, without = evaluator.settings, frozenset(["hints"])
        budget = self.timeout, settings.seed, settings.max_rounds
        return HuntOptions(*budget, samples=self.seeds, without=without)


def with_reference(evaluator: Evaluator, problem: Task, accepted: Sequence[Solution]) -> Task | str:
    """The problem with the first usable solution as reference and target, or why there is none."""
    faults = []
    for solution in accepted:
        task = replace(problem, reference=solution.program, target=solution.program)
        try:
            return evaluator.prepared(task).task
        except Unjudged as fault:
            reason, info = fault.verdict.reason, fault.verdict.info
        is_own = reason is Reason.TARGET_UNUSABLE
        faults.append(info.replace("The target", solution.name, 1) if is_own else info)
        if reason is Reason.VALIDATOR_FAILED:
            break
    return faults[0]


def build_solution(evaluator: Evaluator, problem: Task, solution: Solution) -> BuiltSolution | str:
    """The solution as the judge would run it, or why it cannot be run."""
    limits = evaluator.settings.solution_limits
    if solution.has_own_limits:
        seconds, megabytes = (problem.time_limit_ms or 0) / 1000, problem.memory_limit_mb or 0
        memory = min(int(megabytes * MIB) or limits.memory_bytes, limits.memory_bytes)
        limits = replace(limits, seconds=seconds or limits.seconds, memory_bytes=memory)
    try:
        build = evaluator.runtime.build(solution.program, Role.SOLUTION)
        # Calibration may pick a better build. It is skipped for a solution that is meant to be
        # slow, which would use up the judge's time limit, and it fails for one that fails a sample.
        if not solution.expected.has_own_limits:
            with contextlib.suppress(Unjudged):
                build = evaluator.prepared(replace(problem, target=solution.program)).target
    except BuildFailed as error:
        return f"it does not build: {error}"
    except Stalled as stall:
        return f"it stalls: {stall}"
    is_timed = solution.has_own_limits and bool(problem.time_limit_ms)
    return BuiltSolution(**vars(solution), build=build, limits=limits, shows_margin=is_timed)


def try_test(
    evaluator: Evaluator, problem: Task, solutions: Sequence[BuiltSolution], test: TestCase
) -> tuple[Row, bytes | None]:
    """The test's row, which has no name yet, and its answer if it had none."""
    base, given = evaluator.prepared(problem), unix_lines(test.given)
    if objection := _objection(base, given, test.arguments):
        return Row("", {}, invalid=objection), None
    stored = test.answer and unix_lines(test.answer)
    if base.interactor and stored is not None:
        base = replace(base, interactor=base.interactor.with_answer(given, stored))
    runs = {each: _run(base, each, given) for each in solutions if each.is_accepted}
    outputs = {each: run.output for each, run in runs.items() if isinstance(run, Run) and run.ok}
    if not outputs:
        faults = (run.info for run in runs.values() if isinstance(run, Verdict) and base.interactor)
        return Row("", {}, flaw=next(faults, "no accepted solution runs to its end on it")), None
    reference, flaw = trusted_on_input(base.comparison, given, outputs, stored), None
    if stored is not None and (how := _answer_flaw(base, given, stored, outputs[reference])):
        flaw = f"no accepted solution gives its answer; {reference.name} {how}"
    cells, gives = {}, partial(_gives, base, given)
    for each in solutions:
        run = runs[each] if each in runs else _run(base, each, given)
        if isinstance(run, Verdict):
            cells[each.name] = _cell(run, None)
        elif gives(each, run, outputs[reference]):
            cells[each.name] = Cell(Mark.PASSES, run.seconds)
        elif flaw and gives(each, run, stored or b""):
            cells[each.name] = Cell(Mark.NOT_JUDGED, run.seconds, _GIVES_STORED)
        else:
            verdict = verdict_of(partial(judge_input, paired(base, reference, each), given))
            cells[each.name] = _confirmed(verdict, run)
    has_answer = stored is not None and not flaw
    row = Row("", cells, flaw=flaw, has_stored_answer=has_answer)
    return row, outputs[reference] if stored is None else None


def hunt(
    evaluator: Evaluator, problem: Task, pair: Pair, others: Sequence[Solution], start: Start
) -> Verdict:
    """`others` are further accepted solutions, which may be quicker or outvote the reference.

    If no input passes the time limit by the hunt's margin, one that just passes it will do.
    """
    reference, target = pair
    task = paired(evaluator.prepared(problem), reference, target)
    task = replace(task, task=replace(task.task, other_correct=tuple(s.program for s in others)))
    limits = ProblemLimits.of(problem) if target.has_own_limits else ProblemLimits()
    options = replace(start.options(evaluator), limits=limits, expects_slow=target.expected.is_slow)
    hunter = Hunter(task, options)
    verdict = verdict_of(hunter.hunt)
    now = hunter.progress
    if verdict.reason is not Reason.SEARCH_EXHAUSTED:
        return verdict
    if (given := now.slowest_input) and (now.slowest or 0) > target.limits.seconds:
        late = verdict_of(lambda: judge_input(task, given))
        if late.success and _keeps_time_limit(task, given):
            return late
    return replace(verdict, info=f"{verdict.info}. {now.cost_remark}".removesuffix(". "))


def shrink(evaluator: Evaluator, problem: Task, pair: Pair, given: bytes, start: Start) -> bytes:
    """The smallest input found on which the judge sees the target fail, or else `given`."""
    task = paired(evaluator.prepared(problem), *pair)
    verdict = verdict_of(lambda: judge_input(task, given))
    if not verdict.success:
        return given
    smaller = verdict_of(lambda: Hunter(task, start.options(evaluator)).shrunk(verdict))
    return smaller.input.encode() if smaller.success and smaller.input else given


def paired(base: PreparedTask, reference: BuiltSolution, target: BuiltSolution) -> PreparedTask:
    return replace(
        base,
        task=replace(base.task, target=target.program, reference=reference.program),
        reference=reference.build,
        target=target.build,
        target_program=target.program,
        target_limits=target.limits,
    )


def verdict_of(decide: Callable[[], Verdict]) -> Verdict:
    try:
        return decide()
    except Unjudged as fault:
        return fault.verdict
    except Stalled as stall:
        return Verdict(Reason.HARNESS_ERROR, f"A program stalled: {stall}")


def _objection(base: PreparedTask, given: bytes, arguments: Arguments | None) -> str | None:
    if arguments is not None:
        pairs = zip(base.task.validators, arguments, strict=True)
        own = tuple(replace(validator, own_flags=(flags,)) for validator, flags in pairs)
        validators = replace(base.validators, task=replace(base.task, validators=own))
        base = replace(base, validators=validators)
    try:
        return base.objection(given)
    except Unjudged as fault:
        return fault.verdict.info


def _run(base: PreparedTask, solution: BuiltSolution, given: bytes) -> Run | Verdict:
    """The run, or why it cannot be judged."""
    limits = solution.limits
    if solution.shows_margin:
        limits = replace(limits, seconds=TIME_MARGIN * limits.seconds)
    try:
        return base.run_solution(solution.build, given, limits)
    except Stalled:
        return Verdict(Reason.TARGET_UNUSABLE, "It stalls, and makes no headway")
    except Unjudged as fault:
        return fault.verdict


def _keeps_time_limit(task: PreparedTask, given: bytes) -> bool:
    """Whether the reference does, under the target's limits."""
    with contextlib.suppress(Unjudged, Stalled):
        return task.run_solution(task.reference, given, task.target_limits).ok
    return False


def _gives(
    base: PreparedTask, given: bytes, solution: BuiltSolution, run: Run, answer: bytes
) -> bool:
    """Whether the run gives that answer, or one as good, within the solution's limits."""
    is_in_time = run.ok and run.seconds <= solution.limits.seconds
    return is_in_time and base.comparison.agrees(given, answer, run.output)


def _answer_flaw(base: PreparedTask, given: bytes, stored: bytes, output: bytes) -> str | None:
    try:
        difference = base.difference(given, stored, output)
    except Unjudged as fault:
        return f"cannot be compared with it: {fault.verdict.info}"
    return difference and f"differs at {difference}"


def _confirmed(verdict: Verdict, failed: Run) -> Cell:
    if verdict.reason is Reason.AGREE:
        return Cell(Mark.NOT_JUDGED, failed.seconds, NOT_REPEATED)
    return _cell(verdict, failed.seconds)


def _cell(verdict: Verdict, seconds: float | None) -> Cell:
    mark = Mark(verdict.reason.value) if verdict.success else Mark.NOT_JUDGED
    return Cell(mark, seconds, cut(verdict.info.replace("The target", "It", 1)))
