"""The settings that decide what a model is asked."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from refute.core.digest import digest
from refute.core.task import Task
from refute.models.chat import Message
from refute.models.client.sampling import Sampling
from refute.models.methods.prompts import Prompts
from refute.models.methods.registry import AskingMethod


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
        }

    @cached_property
    def digest(self) -> str:
        """Journals are keyed by this, so a change to `identity` makes users pay again."""
        return digest(self.identity)

    def describe(self) -> dict[str, Any]:
        return {**self.identity, "settings": self.digest}

    def opening(self, task: Task) -> list[Message]:
        """The first request's messages, or none if the task lacks what the method shows."""
        if self.method.why_not_asked(task):
            return []
        return self.prompts.opening(self.method, task, reasoning=self.reasoning)
