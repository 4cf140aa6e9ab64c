"""The method `agent`: the model calls refute's tools, within a budget of replies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from refute.core.tool import ToolResult
from refute.models.chat import ToolCall
from refute.models.methods.conversation import Conversation
from refute.models.methods.loops import MAX_REJECTIONS, MAX_REMINDERS
from refute.models.methods.text_calls import show_tools
from refute.models.methods.workbench import Workbench

# A search may take a minute, so without this one reply could keep a worker for hours.
MAX_CALLS_PER_STEP = 8
_SUBMIT = "submit"


@dataclass(frozen=True)
class ToolAgent:
    """A step is one reply, with the calls that it makes.

    With `tool_calls` as `text`, the tools are described in the prompt and not sent as a field.
    """

    max_steps: int = 20
    tool_calls: Literal["native", "text"] = "native"

    async def __call__(
        self, conversation: Conversation, workbench: Workbench, feedback: Mapping[str, str]
    ) -> dict[str, Any]:
        """A valid submission is final. The last one counts, however the conversation ends."""
        as_text = f"{feedback['tools_as_text']}\n{show_tools(workbench.tools)}"
        if has_read_tools := self.tool_calls == "text":
            conversation.add_to_system(as_text)
        submissions = _Submissions()
        reminders = 0
        for steps_left in range(self.max_steps - 1, -1, -1):
            if (calls := await conversation.tool_calls()) is None:
                return submissions.last or conversation.failure
            notice = [feedback["last_step"]] if steps_left == 1 else []
            if calls:
                reminders = 0
                # After the last step, nobody would read the result of any other call.
                calls = [each for each in calls if steps_left or each.name == _SUBMIT]
                results = await _run(calls, workbench, submissions, feedback["too_many_calls"])
                if submissions.is_final:
                    return submissions.last
                conversation.answer(calls, _with_notice(results, notice))
            elif reminders < MAX_REMINDERS:
                reminders += 1
                # A server may have dropped the tools without a word.
                tools = [] if has_read_tools else [as_text]
                has_read_tools = True
                conversation.say("\n\n".join((feedback["no_call"], *tools, *notice)))
            else:
                why = f"the agent submitted nothing after {reminders} reminders"
                return submissions.last or {"error": why}
        return submissions.last or {
            "error": f"the agent submitted nothing by step {self.max_steps}"
        }


class _Submissions:
    def __init__(self) -> None:
        self.last: dict[str, Any] = {}
        self.is_final = False
        self._rejections = 0

    def note(self, result: ToolResult) -> None:
        if result.attempt is not None:
            self.last = result.attempt
            self.is_final = result.is_accepted or self._rejections == MAX_REJECTIONS
            self._rejections += result.is_rejected


async def _run(
    calls: Sequence[ToolCall], workbench: Workbench, submissions: _Submissions, too_many: str
) -> list[ToolResult]:
    """In order, up to a final submission."""
    results = []
    for call in calls[:MAX_CALLS_PER_STEP]:
        results.append(await workbench.call_tool(call))
        submissions.note(results[-1])
        if submissions.is_final:
            break
    return results + [ToolResult({"error": too_many})] * (len(calls) - MAX_CALLS_PER_STEP)


def _with_notice(results: list[ToolResult], notice: Sequence[str]) -> list[ToolResult]:
    """It goes in the last result, since some services refuse a user's message after a tool's."""
    if not notice:
        return results
    return [
        *results[:-1],
        replace(results[-1], content=results[-1].content | {"notice": notice[0]}),
    ]
