"""The MCP server: it lists the tools, and runs calls with progress and under a limit."""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from refute.core.errors import MachineError
from refute.core.extras import from_extra
from refute.core.tool import ToolDefinition, ToolResult
from refute.core.verdict import cut
from refute.core.version import VERSION
from refute.sandbox.faults import HarnessFault
from refute.storage.text import encodable
from refute.workflows.exam.exam import Exam
from refute.workflows.tools.definitions import SUBMIT
from refute.workflows.tools.toolbox import OnProgress, Toolbox, error_result

with from_extra("mcp"):
    import anyio
    from mcp import types
    from mcp.server import Server, ServerRequestContext

# Calls beyond the workers wait for their turn, and those beyond this number are refused.
MAX_CALLS_IN_FLIGHT = 16
# Clients that reset their time-out on progress then wait for any call.
_PROGRESS_SECONDS = 1.0
_MAX_NAME_CHARACTERS = 100

_OWN_INSTRUCTIONS = """These tools test programs that read standard input and write standard \
output. Before you call a solution done, write a simple brute force, and call stress with both and \
the problem's statement. It returns a small failing input if it finds one."""
_EXAM_INSTRUCTIONS = """This is an exam. Each task has a problem and a subtly wrong solution. For \
each task from list_tasks, read it with get_task, and submit a valid input on which the solution \
fails. The other tools help you to find one: stress compares the solution with a brute force of \
yours. You will not see a right solution, or whether you succeeded."""

_Context = ServerRequestContext[Any, Any]
# Takes a tool's name, its arguments, where its progress goes, and the name of the client.
_Call = Callable[[str, Mapping[str, Any], OnProgress, str], Awaitable[ToolResult]]


def server_for_own_programs(toolbox: Toolbox) -> Server[Any]:
    def call(
        name: str, arguments: Mapping[str, Any], on_progress: OnProgress, _: str
    ) -> Awaitable[ToolResult]:
        return toolbox.call(name, arguments, on_progress)

    return _server(_Handlers(toolbox.definitions, call), _OWN_INSTRUCTIONS)


def server_for_exam(exam: Exam) -> Server[Any]:
    return _server(_Handlers(exam.definitions, exam.call), _EXAM_INSTRUCTIONS)


@dataclass
class _Handlers:
    definitions: Sequence[ToolDefinition]
    call: _Call
    in_flight: int = 0

    async def list_tools(self, *_: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=it.name, description=it.description, input_schema=dict(it.parameters))
            for it in self.definitions
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        self, context: _Context, request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        # An exam checks one submission for each task at a time, and none may be turned away.
        if self.in_flight >= MAX_CALLS_IN_FLIGHT and request.name != SUBMIT.name:
            return _sent(error_result(f"{self.in_flight} calls are running; wait for one to end"))
        self.in_flight += 1
        try:
            return _sent(await self._with_progress(context, request))
        except (HarnessFault, MachineError) as fault:
            return _sent(error_result(f"the server's machine is at fault, not the call: {fault}"))
        finally:
            self.in_flight -= 1

    async def _with_progress(
        self, context: _Context, request: types.CallToolRequestParams
    ) -> ToolResult:
        """The call begins at once, with no await before it at which it could be cancelled."""
        doing, started, scope = "waiting", time.monotonic(), anyio.CancelScope()

        def on_progress(text: str) -> None:
            nonlocal doing
            doing = text

        async def report() -> None:
            while not (context.request and await context.request.is_disconnected()):
                await asyncio.sleep(_PROGRESS_SECONDS)
                await context.session.report_progress(time.monotonic() - started, None, doing)
            # Before the protocol of July 2026, a client that vanished does not cancel its calls.
            scope.cancel()

        reporting = asyncio.create_task(report())
        try:
            with scope:
                arguments = request.arguments or {}
                return await self.call(request.name, arguments, on_progress, _client_name(context))
            return error_result("the client has gone")
        finally:
            reporting.cancel()


def _server(handlers: _Handlers, instructions: str) -> Server[Any]:
    return Server(
        "refute",
        version=VERSION,
        instructions=instructions,
        on_list_tools=handlers.list_tools,
        on_call_tool=handlers.call_tool,
    )


def _client_name(context: _Context) -> str:
    client = context.session.client_params
    return cut(client.client_info.name, _MAX_NAME_CHARACTERS) if client else "an MCP client"


def _sent(result: ToolResult) -> types.CallToolResult:
    """The same JSON twice, since some clients show a model only one of the two."""
    text = encodable(result.text)
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=text)],
        structured_content=json.loads(text),
        is_error=result.is_error,
    )
