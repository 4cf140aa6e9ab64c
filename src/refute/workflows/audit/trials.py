"""What a worker does in an audit: build a solution, try all of them on a test, or hunt one.

A run that fails is only a candidate. A solution fails a test once the judge has said so.
"""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from refute.core.settings import MIB, Limits
from refute.core.task import Task
from refute.core.verdict import Reason, Verdict
from refute.judge.judge import judge_input
from refute.judge.prepared import PreparedTask
from refute.judge.tidy import unix_lines
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Build, Role
from refute.sandbox.faults import BuildFailed, Stalled
from refute.sandbox.run import Run
from refute.search.hunt.hunter import Hunter, HuntOptions
from refute.workers.evaluator import Evaluator
from refute.workflows.audit.package import Solution

_PASSED = Verdict(Reason.AGREE)


@dataclass(frozen=True)
class BuiltSolution:
    solution: Solution
    build: Build
    limits: Limits


@dataclass(frozen=True)
class Tried:
    """One test. If it is `invalid`, nothing ran. `flaw` is about its answer.

    `verdicts` are by the solutions' names, and `answer` is the reference's output, if asked for.
    """

    verdicts: Mapping[str, Verdict]
    invalid: str | None = None
    flaw: str | None = None
    answer: bytes | None = None

    @property
    def caught(self) -> set[str]:
        return {name for name, verdict in self.verdicts.items() if verdict.success}


def obstacle(evaluator: Evaluator, problem: Task) -> Verdict | None:
    """Why nothing can be judged with this reference, or None."""
    try:
        evaluator.prepared(problem)
    except Unjudged as fault:
        return fault.verdict
    return None


def enter(evaluator: Evaluator, problem: Task, solution: Solution) -> BuiltSolution | str:
    """The solution as the judge would run it, or why it cannot be run."""
    limits = evaluator.settings.solution_limits
    if solution.expected.has_own_limits:
        seconds, megabytes = (problem.time_limit_ms or 0) / 1000, problem.memory_limit_mb or 0
        memory = min(int(megabytes * MIB) or limits.memory_bytes, limits.memory_bytes)
        limits = replace(limits, seconds=seconds or limits.seconds, memory_bytes=memory)
    try:
        build = evaluator.runtime.build(solution.program, Role.SOLUTION)
        # One that fails a sample can be no task, but has its place in the matrix. One that is meant
        # to be slow would take the judge's whole time limit to show it.
        if not solution.expected.has_own_limits:
            with contextlib.suppress(Unjudged):
                build = evaluator.prepared(replace(problem, target=solution.program)).target
    except BuildFailed as error:
        return f"it does not build: {error}"
    except Stalled as stall:
        return f"it stalls: {stall}"
    return BuiltSolution(solution, build, limits)


def try_test(
    evaluator: Evaluator,
    problem: Task,
    entrants: Sequence[BuiltSolution],
    given: bytes,
    stored: bytes | None,
    wants_answer: bool = False,
) -> Tried:
    base, given = evaluator.prepared(problem), unix_lines(given)
    try:
        if objection := base.objection(given):
            return Tried({}, invalid=objection)
    except Unjudged as fault:
        return Tried({}, invalid=fault.verdict.info)
    runs = {each: _run(base, each, given) for each in entrants if each.solution.is_accepted}
    outputs = {each: run.output for each, run in runs.items() if run and run.ok}
    if not outputs:
        return Tried({}, flaw="no accepted solution runs to its end on it")
    reference, flaw = _reference(base, given, outputs, stored and unix_lines(stored))
    verdicts = {}
    for each in entrants:
        run = runs[each] if each in runs else _run(base, each, given)
        if run is None:
            verdict = Verdict(Reason.TARGET_UNUSABLE, "It stalls, and makes no headway")
        elif run.ok and _agree(base, given, outputs[reference], run.output):
            verdict = _PASSED
        else:
            verdict = _confirmed(_paired(base, reference, each), given)
        verdicts[each.solution.name] = verdict
    return Tried(verdicts, flaw=flaw, answer=outputs[reference] if wants_answer else None)


def hunt(
    evaluator: Evaluator,
    problem: Task,
    reference: BuiltSolution,
    survivor: BuiltSolution,
    timeout: float,
) -> Verdict:
    task = _paired(evaluator.prepared(problem), reference, survivor)
    slowness = survivor.solution.expected.has_own_limits
    try:
        return Hunter(task, HuntOptions(timeout, evaluator.settings.seed, slowness=slowness)).hunt()
    except Unjudged as fault:
        return fault.verdict
    except Stalled as stall:
        return _stalled(stall)


def _paired(base: PreparedTask, reference: BuiltSolution, target: BuiltSolution) -> PreparedTask:
    program = target.solution.program
    return replace(
        base,
        task=replace(base.task, target=program, reference=reference.solution.program),
        reference=reference.build,
        target=target.build,
        target_program=program,
        target_limits=target.limits,
    )


def _run(base: PreparedTask, entrant: BuiltSolution, given: bytes) -> Run | None:
    try:
        return base.runtime.run(entrant.build, given, entrant.limits)
    except Stalled:
        return None


def _agree(base: PreparedTask, given: bytes, expected: bytes, actual: bytes) -> bool:
    try:
        return base.difference(given, expected, actual) is None
    except Unjudged:
        return False


def _reference(
    base: PreparedTask, given: bytes, outputs: Mapping[BuiltSolution, bytes], stored: bytes | None
) -> tuple[BuiltSolution, str | None]:
    """The accepted solution that gives the stored answer, or else the one that most agree with."""
    for each in outputs if stored is not None else ():
        if _agree(base, given, stored or b"", outputs[each]):
            return each, None
    support = {}
    for each, output in outputs.items():
        support[each] = sum(_agree(base, given, output, other) for other in outputs.values())
        if 2 * support[each] > len(outputs):
            break
    chosen = max(support, key=support.__getitem__)
    if stored is None:
        return chosen, None
    try:
        how = f"differs at {base.difference(given, stored, outputs[chosen])}"
    except Unjudged as fault:
        how = f"cannot be compared with it: {fault.verdict.info}"
    return chosen, f"no accepted solution gives its answer; {chosen.solution.name} {how}"


def _confirmed(task: PreparedTask, given: bytes) -> Verdict:
    try:
        verdict = judge_input(task, given)
    except Stalled as stall:
        return _stalled(stall)
    if verdict.reason is Reason.AGREE:
        return Verdict(Reason.TARGET_UNUSABLE, "It failed once, but not when the judge ran it")
    return Verdict(verdict.reason, verdict.info)


def _stalled(stall: Stalled) -> Verdict:
    return Verdict(Reason.HARNESS_ERROR, f"A program stalled: {stall}")
