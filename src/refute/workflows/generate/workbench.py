"""Runs a model's code in the sandbox, as its tool. The workers are never sent the reference."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from refute.core.errors import MachineError
from refute.core.program import Program
from refute.core.task import Task
from refute.core.tool import ToolDefinition, ToolResult
from refute.models.chat import ToolCall, Unanswered
from refute.models.methods.workbench import Execution, HuntResult
from refute.sandbox.faults import HarnessFault
from refute.workers.session import Session
from refute.workflows.generate import brute_force, worker_jobs
from refute.workflows.tools.public_task import languages_of, public_task, require_toolchains
from refute.workflows.tools.toolbox import TASK_TOOLS, Toolbox

T = TypeVar("T")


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
        return await self._call(worker_jobs.run_code, program, input_printer)

    async def submission_objection(self, generator: Program) -> str | None:
        return await self._call(worker_jobs.submission_objection, self._task, generator)

    async def search_objections(self, generator: Program, brute: Program) -> list[str]:
        return await self._call(worker_jobs.search_objections, self._task, generator, brute)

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
