"""Asks a model whether a target is bait: a solution that fails on purpose."""

import re
from dataclasses import dataclass

from refute.core.task import Task
from refute.models.chat import Ask, Message
from refute.models.methods.conversation import Conversation
from refute.models.methods.formatting import task_parts
from refute.models.methods.prompts import prompt_table

# A reply without a verdict gets one reminder of the format.
_MAX_TRIES = 2
_VERDICT = re.compile(r"(?i)<verdict>\W{0,8}(bait|honest)\W{0,8}</verdict>")
_REASON = re.compile(r"(?i)<reason>((?:[^<]|<(?!/?reason>)){0,2000})</reason>")


@dataclass(frozen=True)
class Reading:
    is_bait: bool
    reason: str


async def read_for_bait(task: Task, ask: Ask) -> Reading | None:
    """None if the model gives no verdict. It never sees the reference."""
    prompts = prompt_table("bait.toml")
    shown = "\n\n".join(task_parts(task.without_reference()).values())
    conversation = Conversation([Message("system", prompts["task"]), Message("user", shown)], ask)
    for _ in range(_MAX_TRIES):
        if await conversation.actions() is None:
            break
        text = conversation.messages[-1].content
        if verdicts := _VERDICT.findall(text):
            reason = _REASON.search(text)
            return Reading(verdicts[-1].lower() == "bait", reason[1].strip() if reason else "")
        conversation.say(prompts["again"])
    return None
