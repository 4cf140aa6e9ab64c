"""Runs a model's code in the sandbox, as its tool. The workers are never sent the reference."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from refute.core.errors import MachineError
from refute.core.program import Program
from refute.core.task import Task
from refute.core.tool import ToolDefinition, ToolResult
from refute.core.verdict import cut
from refute.judge.calibration import Case, valid_cases
from refute.judge.comparison import Comparison
from refute.judge.tidy import unix_lines
from refute.judge.unjudged import Unjudged
from refute.judge.validation import Validators
from refute.languages.builds import Role
from refute.languages.registry import language_of
from refute.models.chat import ToolCall, Unanswered
from refute.models.methods.formatting import show_output
from refute.models.methods.workbench import Execution, HuntResult
from refute.sandbox.faults import BuildFailed, HarnessFault, Stalled
from refute.sandbox.run import Status
from refute.search.stress.generator_inputs import round_seed
from refute.workers.evaluator import AttemptFailed, Evaluator, reading_attempts_output
from refute.workers.session import Session
from refute.workflows.generate import brute_force
from refute.workflows.tools.public_task import languages_of, public_task, require_toolchains
from refute.workflows.tools.toolbox import TASK_TOOLS, Toolbox

T = TypeVar("T")

# A generator that fails in one round of ten is caught with a chance of 96%.
_TRIAL_ROUNDS = 30
# A slow generator gets fewer rounds, so that the conversation is not held up.
_MAX_TRIAL_SECONDS = 10


class SandboxWorkbench:
    """A fault of the machine raises Unanswered, so that the model is never told of it.

    `repeat` numbers the attempts on the task, so that each hunts with its own seed.
    """

    tools: Sequence[ToolDefinition] = TASK_TOOLS

    def __init__(self, session: Session, task: Task, repeat: int = 0) -> None:
        self._session, self._repeat = session, repeat
        self._task, self._has_toolchains = task.without_reference(), False

    async def call_tool(self, call: ToolCall) -> ToolResult:
        await self._require_toolchains(public_task(self._task))
        with _unanswered_on_fault():
            return await self._toolbox.call(call.name, call.arguments)

    async def brute_objections(self, brute: Program) -> list[str]:
        await self._require_toolchains(self._task)
        return await self._call(brute_force.brute_objections, self._task, brute)

    async def hunt(self, brute: Program, timeout: float, max_rounds: int | None) -> HuntResult:
        await self._require_toolchains(self._task)
        effort = (timeout, max_rounds, self._repeat)
        return await self._call(brute_force.hunt_with_brute, self._task, brute, *effort)

    async def run(self, program: Program, input_printer: Program | None) -> Execution:
        return await self._call(_run, program, input_printer)

    async def submission_objection(self, generator: Program) -> str | None:
        return await self._call(_submission_objection, self._task, generator)

    async def search_objections(self, generator: Program, brute: Program) -> list[str]:
        return await self._call(_search_objections, self._task, generator, brute)

    async def _require_toolchains(self, task: Task) -> None:
        try:
            if not self._has_toolchains:
                await self._call(require_toolchains, languages_of([task]))
        except MachineError as lack:  # the other tasks go on
            raise Unanswered(str(lack)) from None
        self._has_toolchains = True

    @cached_property
    def _toolbox(self) -> Toolbox:
        return Toolbox.for_task(self._session, self._task)

    async def _call(self, function: Callable[..., T], *arguments: object) -> T:
        with _unanswered_on_fault():
            return await asyncio.wrap_future(self._session.pool.submit(function, *arguments))


@contextlib.contextmanager
def _unanswered_on_fault() -> Iterator[None]:
    try:
        yield
    except HarnessFault as fault:
        raise Unanswered(f"the machine could not run the model's code: {fault}") from None


def execute(evaluator: Evaluator, program: Program, given: bytes, role: Role) -> Execution:
    """Build and run a program. The status is the original tool's, and the output is uncut."""
    if not language_of(program.lang):
        return Execution("INVALID_LANGUAGE", "")
    runtime = evaluator.runtime
    try:
        run = runtime.run(runtime.build(program, role), given, evaluator.settings.solution_limits)
    except BuildFailed as error:
        return Execution("COMPILE_ERROR", str(error))
    except Stalled:
        return Execution("TIME_LIMIT_EXCEEDED", "")
    output = run.output.decode(errors="replace")
    if run.ok:
        return Execution("OK", output)
    if run.status is Status.TIME_LIMIT:
        return Execution("TIME_LIMIT_EXCEEDED", "")
    words = (run.errors or output) if run.status is Status.CRASH else f"It {run.describe()}"
    return Execution("RUNTIME_ERROR", words, run.exit_code)


def _run(evaluator: Evaluator, program: Program, input_printer: Program | None) -> Execution:
    given = Execution("OK", "")
    if input_printer:
        given = execute(evaluator, input_printer, b"", Role.BRUTE_FORCE)
    if given.status != "OK":
        return replace(given, output=cut(f"input_print failed: {given.output}"))
    ran = execute(evaluator, program, given.output.encode(), Role.BRUTE_FORCE)
    return Execution(ran.status, cut(ran.output), 0 if ran.status == "OK" else ran.return_code)


def _submission_objection(evaluator: Evaluator, task: Task, generator: Program) -> str | None:
    try:
        build = evaluator.build(generator, Role.GENERATOR)
        given = evaluator.generate(build, evaluator.seed_for(generator, 0))
        with reading_attempts_output():
            return _validators(evaluator, task).objection(unix_lines(given))
    except AttemptFailed as failure:
        return cut(failure.verdict.info)
    except Unjudged:  # the task's fault, which the model cannot mend
        return None


def _search_objections(
    evaluator: Evaluator, task: Task, generator: Program, brute: Program
) -> list[str]:
    objections = []
    for trial, program in ((_try_generator, generator), (_try_brute, brute)):
        try:
            with reading_attempts_output():
                objections.append(next(trial(evaluator, task, program), ""))
        except AttemptFailed as failure:
            objections.append(failure.verdict.info)
        except Unjudged:
            continue
    return [cut(objection) for objection in objections if objection]


def _try_generator(evaluator: Evaluator, task: Task, generator: Program) -> Iterator[str]:
    build = evaluator.build(generator, Role.GENERATOR)
    validators = _validators(evaluator, task)
    deadline = evaluator.runtime.seconds_used + _MAX_TRIAL_SECONDS
    seen: list[int] = []
    while len(seen) < _TRIAL_ROUNDS and evaluator.runtime.seconds_used < deadline:
        seed = round_seed(evaluator.seed_for(generator, 0), len(seen))
        given = unix_lines(evaluator.generate(build, seed))
        seen.append(hash(given))
        if objection := validators.objection(given):
            shown = show_output(given)
            yield f"The validator rejects an input of the generator: {objection}\n{shown}"
    if len(seen) > 1 and len(set(seen)) == 1:
        yield f"The generator printed the same input in all of {len(seen)} runs."


def _try_brute(evaluator: Evaluator, task: Task, brute: Program) -> Iterator[str]:
    evaluator.build(brute, Role.BRUTE_FORCE)
    if task.interactor:  # the examples are not its input
        return
    comparison = Comparison.of(evaluator.runtime, task, evaluator.settings)
    for case in valid_cases(task, _validators(evaluator, task)):
        ran = execute(evaluator, brute, case.given, Role.BRUTE_FORCE)
        place, shown = f"on example {case.number}", show_output(ran.output)
        if ran.status != "OK":
            yield f"The brute force ended with {ran.status} {place}.\n{shown}"
        elif at := _where_wrong(comparison, case, ran.output.encode()):
            yield f"The brute force is wrong {place}, at {at}. It printed:\n{shown}"


def _where_wrong(comparison: Comparison, case: Case, output: bytes) -> str | None:
    """The first token that differs from the example's, unless the output may be right too."""
    at = comparison.tokens.difference(case.answer, output) if case.answer.strip() else None
    return at if at and comparison.sure_difference(case.given, case.answer, output) else None


def _validators(evaluator: Evaluator, task: Task) -> Validators:
    validators = Validators.of(evaluator.repeater, task, evaluator.settings.generator_limits)
    return replace(validators, finish=True)
