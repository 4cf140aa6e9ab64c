"""Runs an agent's calls of the tools, each in a worker and under limits."""

import asyncio
import json
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from refute.core.errors import InputError, MachineError
from refute.core.fields import MAX_INPUT_CHARACTERS
from refute.core.task import Task
from refute.core.tool import ToolResult
from refute.core.verdict import cut
from refute.languages.builds import Role
from refute.sandbox.faults import BuildFailed, HarnessFault
from refute.storage.cache import Cache
from refute.workers.evaluator import Evaluator
from refute.workers.pool import WorkerPool
from refute.workers.session import Session
from refute.workers.watch import CallEnded, Watch
from refute.workflows.hunt.user_task import NOTHING
from refute.workflows.tools.arguments import Arguments, parse_arguments
from refute.workflows.tools.call import Call
from refute.workflows.tools.call_reader import CallReader
from refute.workflows.tools.definitions import SUBMIT, TOOLS, Tool
from refute.workflows.tools.public_task import public_task

OnProgress = Callable[[str], None]

# By the clock. It only ends a call that is stuck, since programs and searches have own limits.
MAX_CALL_SECONDS = 600

_FOR_ONE_TASK = tuple(tool.for_tasks(named=False) for tool in (*TOOLS, SUBMIT))
TASK_TOOLS = tuple(tool.definition for tool in _FOR_ONE_TASK)


class Toolbox:
    """It keeps no state between calls. A call that is cancelled ends with all of its programs."""

    def __init__(
        self,
        session: Session,
        tools: Iterable[Tool],
        task_of: Callable[[Arguments], Task | None],
        folder: Path | None = None,
    ) -> None:
        assert isinstance(session.pool, WorkerPool), "only a local call can be watched"
        self._pool, self._task_of = session.pool, task_of
        self._tools = {tool.name: tool for tool in tools}
        self._reader = CallReader(Cache(), folder)
        self.definitions = tuple(tool.definition for tool in self._tools.values())

    @classmethod
    def for_task(cls, session: Session, task: Task) -> Self:
        return cls(session, _FOR_ONE_TASK, lambda _: task)

    @classmethod
    def for_own_programs(cls, session: Session, folder: Path | None) -> Self:
        """Programs may be named by their paths under `folder`, if there is one."""
        tools = (tool.for_own_programs(paths=bool(folder)) for tool in TOOLS)
        return cls(session, tools, lambda _: None, folder)

    async def call(
        self,
        name: str,
        arguments: Mapping[str, Any] | str,
        on_progress: OnProgress = lambda _: None,
    ) -> ToolResult:
        """A call that the agent must mend gives an error. A broken machine raises HarnessFault."""
        try:
            call = await asyncio.to_thread(self.read, name, arguments)
            attempt = attempt_of(call) if name == SUBMIT.name else None
        except InputError as error:
            return error_result(error)
        return ToolResult((await self.run(name, call, on_progress)).content, attempt)

    def read(self, name: str, arguments: Mapping[str, Any] | str) -> Call:
        require_tool(name, self._tools)
        tool = self._tools[name]
        given = parse_arguments(arguments, tool.takes, tool.needs)
        task = self._task_of(given)
        return self._reader.read(given, task and public_task(task))

    async def run(self, name: str, call: Call, on_progress: OnProgress) -> ToolResult:
        """An agent's program can provoke most faults, as by killing itself. So a fault only costs
        it the call, unless a trivial program meets one too."""
        job = self._tools[name].job
        assert job
        try:
            return ToolResult(await self._watched(job, on_progress, call))
        except InputError as error:
            return error_result(error)
        except CallEnded:
            return error_result(f"the call was stopped after {MAX_CALL_SECONDS} s")
        except (HarnessFault, MachineError) as fault:
            try:
                await self._watched(_run_trivial_program, on_progress)
            except (MachineError, BuildFailed, CallEnded) as error:
                raise HarnessFault(str(error)) from None
            return error_result(f"the call could not be finished: {fault}")

    async def _watched(
        self, job: Callable[..., dict[str, Any]], on_progress: OnProgress, *arguments: object
    ) -> dict[str, Any]:
        watch = Watch(MAX_CALL_SECONDS, on_progress)
        try:
            return await asyncio.wrap_future(self._pool.submit(job, *arguments, watch=watch))
        finally:
            watch.cancel()


def require_tool(name: str, known: Collection[str]) -> None:
    if name not in known:
        raise InputError(f"there is no tool {name!r:.60}; use {', '.join(known)}")


def attempt_of(call: Call) -> dict[str, Any]:
    """The JSON form of what `submit` was given."""
    if (call.given is None) == (call.program is None):
        raise InputError('give just one of "input", "input_handle", and "code" with "lang"')
    if call.program:
        generator = call.program.program
        return {"generate_inp": {"code": generator.code, "lang": generator.lang}}
    try:
        text = call.needed_input().decode()
    except UnicodeDecodeError:
        raise InputError("the text of this handle is not UTF-8, so it is no input") from None
    if len(json.dumps(text)) > MAX_INPUT_CHARACTERS:
        raise InputError("this input is too large to store; submit code that prints it")
    return {"input": text}


def error_result(why: object) -> ToolResult:
    return ToolResult({"error": cut(str(why))})


def _run_trivial_program(evaluator: Evaluator, report: OnProgress) -> dict[str, Any]:
    runtime = evaluator.runtime
    run = runtime.run(
        runtime.build(NOTHING, Role.SOLUTION), b"", evaluator.settings.solution_limits
    )
    if not run.ok:
        raise HarnessFault(f"a trivial program {run.describe()}")
    return {}
