"""The settings that decide what a model is asked."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from refute.core.digest import digest
from refute.core.task import Task
from refute.models.chat import Message
from refute.models.client.sampling import Sampling
from refute.models.methods.methods import AskingMethod, opening, why_not_asked
from refute.models.methods.prompts import Prompts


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
            "prompts": self.prompts.digest,
        }

    @cached_property
    def digest(self) -> str:
        """Journals are keyed by this, so a change to `identity` makes users pay again."""
        return digest(self.identity)

    def describe(self) -> dict[str, Any]:
        return {**self.identity, "settings": self.digest}

    def opening(self, task: Task) -> list[Message]:
        """The first request's messages, or none if the task lacks what the method shows."""
        if why_not_asked(self.method, task):
            return []
        return opening(self.method, task, self.prompts, reasoning=self.reasoning)
