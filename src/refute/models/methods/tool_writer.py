"""Has a model write a program that a problem lacks, and repair it until it passes a trial."""

from collections.abc import Awaitable, Callable
from typing import Literal

from refute.core.program import Program
from refute.models.chat import Ask, Message
from refute.models.methods.conversation import Conversation
from refute.models.methods.prompts import prompt_table

# Each repair is a paid request.
_MAX_REPAIRS = 3

Part = Literal["brute_force", "validator", "generator"]


async def write_program(
    part: Part, problem: str, ask: Ask, trial: Callable[[Program], Awaitable[str | None]]
) -> Program | str:
    """The program, or why there is none. `trial` gives its objection, if it has one.

    The model sees `problem` and the objections, and never a solution.
    """
    prompts = prompt_table("writing.toml")
    action = prompts[part]["action"]
    system = "\n\n".join((prompts[part]["task"], prompts["format"].replace("ACTION", action)))
    conversation = Conversation([Message("system", system), Message("user", problem)], ask)
    objection = None
    for _ in range(_MAX_REPAIRS + 1):
        if objection:
            conversation.say(prompts["mend"].replace("OBJECTION", objection))
        if (actions := await conversation.actions()) is None:
            return str(conversation.failure["error"])
        program = actions.get(action)
        objection = await trial(program) if program else f"The reply has no {action} action."
        if program and not objection:
            return program
    return str(objection)
