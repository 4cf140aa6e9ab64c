"""refute's tools as Inspect's, so that the log shows each call and approval policies apply."""

import json
from collections.abc import Sequence
from typing import Any

from refute.core.extras import from_extra
from refute.core.tool import ToolDefinition, ToolResult
from refute.models.chat import Message, ToolCall
from refute.models.client.messages import sendable
from refute.workflows.generate.workbench import SandboxWorkbench

with from_extra("inspect"):
    from inspect_ai import tool
    from inspect_ai.model import ChatMessage, ChatMessageAssistant, execute_tools


def offered(definitions: Sequence[ToolDefinition]) -> list[tool.ToolDef]:
    """For the model to read. Its calls are run by LoggedWorkbench, one at a time."""

    def one(definition: ToolDefinition) -> tool.ToolDef:
        async def unused(**kwargs: Any) -> str:
            raise tool.ToolError("only refute's own solver can run this tool")

        parameters = tool.ToolParams.model_validate(definition.parameters)
        for name, each in parameters.properties.items():
            each.description = each.description or name  # Inspect insists on one
        return tool.ToolDef(unused, definition.name, definition.description, parameters)

    return [one(each) for each in definitions]


def mend_calls(logged: Sequence[ChatMessage], messages: Sequence[Message]) -> None:
    """Gives Inspect's calls the ids that their results name, and a form that servers take."""
    for theirs, ours in zip(logged, messages, strict=False):
        if isinstance(theirs, ChatMessageAssistant):
            mended = map(sendable, ours.tool_calls)
            for call, own in zip(theirs.tool_calls or (), mended, strict=False):
                call.id, call.function = own.id, own.name
                call.arguments = json.loads(own.arguments)


class LoggedWorkbench(SandboxWorkbench):
    """Runs each native call through Inspect. The toolbox alone checks its arguments."""

    async def call_tool(self, call: ToolCall) -> ToolResult:
        run, results = super().call_tool, list[ToolResult]()
        if not call.id:  # it was made in text, and the log has it as text
            return await run(call)

        async def execute(**kwargs: Any) -> str:
            results.append(await run(ToolCall(call.id, call.name, json.dumps(kwargs))))
            return results[0].text

        anything = tool.ToolParams(additionalProperties=True)
        runner = tool.ToolDef(execute, call.name or "unnamed", "One call.", anything, max_output=0)
        asking = ChatMessageAssistant(content="", tool_calls=[_inspect_call(call)])
        messages, _ = await execute_tools([asking], [runner])
        if results:
            return results[0]
        error = getattr(messages[0], "error", None)
        return ToolResult({"error": error.message if error else "the call was not run"})


def _inspect_call(call: ToolCall) -> tool.ToolCall:
    """Of arguments that are not JSON, Inspect keeps only its error, which stands in for them."""
    try:
        return tool.ToolCall(call.id, call.name, json.loads(call.arguments))
    except ValueError:
        return tool.ToolCall(call.id, call.name, {}, parse_error=call.arguments)
