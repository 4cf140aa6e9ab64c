"""The settings that decide what a model is asked."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from refute.core.digest import digest
from refute.core.task import Task
from refute.core.tool import ToolDefinition
from refute.models.chat import Message
from refute.models.client.sampling import Sampling
from refute.models.methods.prompts import Prompts
from refute.models.methods.registry import AskingMethod
from refute.models.methods.text_calls import show_tools
from refute.models.methods.tool_agent import ToolAgent
from refute.workflows.tools.toolbox import TASK_TOOLS


def tool_names(method: AskingMethod) -> list[str]:
    """All that the model has beyond the task, as predictions and reports name it."""
    called = TASK_TOOLS if isinstance(method.loop, ToolAgent) else ()
    return [*method.aids, *(each.name for each in called)]


def native_tools(method: AskingMethod) -> tuple[ToolDefinition, ...]:
    """Those that each request offers in a field of its own."""
    return TASK_TOOLS if method.options.get("tool_calls") == "native" else ()


@dataclass(frozen=True)
class Plan:
    """The server's address is left out, so that a run can resume after the server has moved."""

    model: str
    method: AskingMethod
    sampling: Sampling
    prompts: Prompts
    reasoning: bool

    @cached_property
    def identity(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "asked_by": self.method.name,
            "sampling": asdict(self.sampling),
            "reasoning": self.reasoning,
            "prompts": self.prompts.digest_for(self.method),
            **self.method.options,
        }

    @cached_property
    def digest(self) -> str:
        """Journals are keyed by this, so a change to `identity` makes users pay again."""
        return digest(self.identity)

    def describe(self) -> dict[str, Any]:
        """The name of a method with no options says what its tools are, as in older files."""
        tools = {"tools": tool_names(self.method)} if self.method.options else {}
        return {**self.identity, **tools, "settings": self.digest}

    @property
    def shown_tools(self) -> str:
        """The definitions that come with the opening, be it in a field or in the prompt."""
        return show_tools(TASK_TOOLS) if isinstance(self.method.loop, ToolAgent) else ""

    def opening(self, task: Task) -> list[Message]:
        """The first request's messages, or none if the task lacks what the method shows."""
        if self.method.why_not_asked(task):
            return []
        return self.prompts.opening(self.method, task, reasoning=self.reasoning)
