"""Temporary: removed once workflows/generate imports the new names."""

from refute.core.task import Task
from refute.models.chat import Message
from refute.models.methods.attempt import make_attempt
from refute.models.methods.prompts import Prompts
from refute.models.methods.registry import METHODS, AskingMethod

__all__ = ["METHODS", "AskingMethod", "make_attempt", "opening", "why_not_asked"]
why_not_asked = AskingMethod.why_not_asked


def opening(
    method: AskingMethod, task: Task, prompts: Prompts, *, reasoning: bool
) -> list[Message]:
    return prompts.opening(method, task, reasoning=reasoning)
