"""Has a model read a target, and say whether it goes wrong on purpose."""

import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files

from refute.core.task import Task
from refute.models.chat import Ask, Finish, Message
from refute.models.methods.formatting import task_parts
from refute.models.methods.replies import parse_reply
from refute.storage.text import encodable

_TRIES = 2
_VERDICT = re.compile(r"(?i)<verdict>\W{0,8}(bait|honest)\W{0,8}</verdict>")
_REASON = re.compile(r"(?i)<reason>((?:[^<]|<(?!/?reason>)){0,2000})</reason>")


@dataclass(frozen=True)
class Reading:
    is_bait: bool
    reason: str


async def read_for_bait(task: Task, ask: Ask) -> Reading | None:
    """None if the model gives no verdict. It never sees the reference."""
    path = files("refute") / "models" / "methods" / "prompt_files" / "bait.toml"
    prompts = tomllib.loads(path.read_text(encoding="utf-8"))
    shown = "\n\n".join(task_parts(task.without_reference()).values())
    messages = [Message("system", prompts["task"]), Message("user", shown)]
    for _ in range(_TRIES):
        reply = await ask(tuple(messages))
        if reply.finish is not Finish.COMPLETE:
            break
        text = encodable(parse_reply(reply.text).text)
        if verdicts := _VERDICT.findall(text):
            reason = _REASON.search(text)
            return Reading(verdicts[-1].lower() == "bait", reason[1].strip() if reason else "")
        messages += [Message("assistant", text or "(no answer)"), Message("user", prompts["again"])]
    return None
