"""Asks a model for one attempt on one task."""

from typing import Any

from refute.core.task import Task
from refute.models.chat import Ask
from refute.models.methods.conversation import Conversation
from refute.models.methods.prompts import Prompts
from refute.models.methods.registry import AskingMethod
from refute.models.methods.replies import attempt_from_actions
from refute.models.methods.workbench import Workbench


async def make_attempt(
    method: AskingMethod,
    task: Task,
    prompts: Prompts,
    ask: Ask,
    workbench: Workbench | None,
    *,
    reasoning: bool,
) -> dict[str, Any]:
    """One attempt in its JSON form. It depends only on what `ask` and `workbench` answer."""
    if why := method.why_not_asked(task):
        return {"error": why}
    conversation = Conversation(prompts.opening(method, task, reasoning=reasoning), ask)
    if method.loop:
        assert workbench, f"{method.name} needs a workbench"
        return await method.loop(conversation, workbench, prompts.feedback_for(method))
    if (actions := await conversation.actions()) is None:
        return conversation.failure
    return attempt_from_actions(actions, method.judged_as)
