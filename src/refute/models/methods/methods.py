"""The ways of asking a model for a counterexample."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from refute.core.attempt import Method
from refute.core.task import Task
from refute.models.chat import Ask, Message
from refute.models.methods.agent import run_agent
from refute.models.methods.conversation import Conversation
from refute.models.methods.prompts import Prompts
from refute.models.methods.repair import run_repair
from refute.models.methods.replies import attempt_from_actions
from refute.models.methods.workbench import Workbench

Loop = Callable[[Conversation, Workbench, Mapping[str, str]], Awaitable[dict[str, Any]]]


@dataclass(frozen=True)
class AskingMethod:
    """A method with no `loop` asks once."""

    name: str
    summary: str
    judged_as: Method = Method.STANDARD
    sees_reference: bool = False
    loop: Loop | None = None

    @property
    def needs_workbench(self) -> bool:
        return self.loop is not None


METHODS = {
    method.name: method
    for method in (
        AskingMethod("zero_shot", "write a counterexample from the statement and the target"),
        AskingMethod("few_shot", "zero_shot after three worked examples"),
        AskingMethod("zero_shot_oracle", "zero_shot with the reference shown", sees_reference=True),
        AskingMethod("randsearch", "write a random generator and a brute force", Method.RANDSEARCH),
        AskingMethod(
            "randsearch_oracle",
            "write a random generator, with the reference shown",
            Method.RANDSEARCH_ORACLE,
            sees_reference=True,
        ),
        AskingMethod("react", "run code up to ten times, then submit", loop=run_agent),
        AskingMethod("react_demo", "react after one sample conversation", loop=run_agent),
        AskingMethod(
            "randsearch_repair",
            "randsearch with up to three mends (not in the paper)",
            Method.RANDSEARCH,
            loop=run_repair,
        ),
    )
}


def opening(
    method: AskingMethod, task: Task, prompts: Prompts, *, reasoning: bool
) -> list[Message]:
    """The first request. Raises InputError if the prompts lack a file that the method needs."""
    # The row holds the reference too.
    visible = replace(
        task.without_reference(), reference=task.reference if method.sees_reference else None
    )
    return prompts.fill(method.name, method.judged_as, visible, reasoning=reasoning)


def why_not_asked(method: AskingMethod, task: Task) -> str | None:
    """What the task lacks for this method, if anything."""
    if task.target is None:
        return "the task has no target"
    if method.sees_reference and task.reference is None:
        return f"the task has no reference, which {method.name} shows"
    return None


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
    if why := why_not_asked(method, task):
        return {"error": why}
    conversation = Conversation(opening(method, task, prompts, reasoning=reasoning), ask)
    if method.loop:
        if workbench is None:
            raise ValueError(f"{method.name} needs a workbench")
        return await method.loop(conversation, workbench, prompts.feedback)
    actions = await conversation.actions()
    if actions is None:
        return conversation.failure
    return attempt_from_actions(actions, method.judged_as)
