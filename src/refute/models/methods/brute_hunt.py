"""The method `brute_hunt`: the model writes a brute force, and refute's hunt does the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from refute.core.attempt import Hunt
from refute.core.fields import MAX_SOURCE_CHARACTERS
from refute.core.program import Program
from refute.models.methods.conversation import Conversation
from refute.models.methods.loops import MAX_REPAIRS
from refute.models.methods.reply_code import fenced_program
from refute.models.methods.workbench import Workbench


@dataclass(frozen=True)
class BruteHunt:
    """Each hunt ends after so many seconds of its own CPU time, or so many inputs."""

    hunt_timeout: float = Hunt.timeout
    hunt_rounds: int | None = None

    async def __call__(
        self, conversation: Conversation, workbench: Workbench, feedback: Mapping[str, str]
    ) -> dict[str, Any]:
        if not (brute := await _repaired_brute(conversation, workbench, feedback)):
            return conversation.failure or {"error": "no reply has a solve_brute action"}
        found = await workbench.hunt(brute, self.hunt_timeout, self.hunt_rounds)
        return {
            **({"error": found.why_not} if found.input is None else {"input": found.input}),
            "solve_brute": {"code": brute.code, "lang": brute.lang},
            "hunt": {
                "examples": found.examples,
                "examples_passed": found.examples_passed,
                "rounds": found.rounds,
                "seconds": found.seconds,
            },
        }


async def _repaired_brute(
    conversation: Conversation, workbench: Workbench, feedback: Mapping[str, str]
) -> Program | None:
    """The last that the model sent. It stands by one if it sends no other in reply to a fault."""
    brute, knows_format = None, False
    for repairs_left in range(MAX_REPAIRS, -1, -1):
        if (actions := await conversation.actions()) is None:
            break
        # Once it has used the format, a fence is more likely a quotation than a new program.
        knows_format |= "solve_brute" in actions
        said_last = conversation.messages[-1].content
        sent = actions.get("solve_brute") if knows_format else fenced_program(said_last)
        if sent and sent != brute and len(sent.code) <= MAX_SOURCE_CHARACTERS:
            brute = sent
            if not (repairs_left and (objections := await workbench.brute_objections(brute))):
                break
            said = (feedback["brute_objections"], *objections, feedback["mend_brute"])
            conversation.say("\n\n".join(said))
        elif brute:
            break
        else:
            conversation.say(feedback["no_brute"])
    return brute
