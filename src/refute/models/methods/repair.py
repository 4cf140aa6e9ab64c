"""A search whose programs are tried out first, and repaired by the model if they fail."""

from collections.abc import Mapping
from typing import Any

from refute.core.attempt import Method
from refute.core.program import Program
from refute.models.methods.conversation import Conversation
from refute.models.methods.replies import NEEDED_ACTIONS, attempt_from_actions
from refute.models.methods.workbench import Workbench

# Our prompt states this limit in words.
MAX_REPAIRS = 3


async def run_repair(
    conversation: Conversation, workbench: Workbench, feedback: Mapping[str, str]
) -> dict[str, Any]:
    """The last complete pair of programs. A repair may replace either or both."""
    programs: dict[str, Program] = {}
    submitted: dict[str, Any] = {}
    for repairs in range(MAX_REPAIRS + 1):
        actions = await conversation.actions()
        if actions is None:
            return submitted or conversation.failure
        programs |= actions
        attempt = attempt_from_actions(programs, Method.RANDSEARCH)
        if "error" in attempt or actions.keys().isdisjoint(NEEDED_ACTIONS[Method.RANDSEARCH]):
            return submitted or attempt
        submitted = attempt
        if repairs == MAX_REPAIRS:
            break
        objections = await workbench.search_objections(
            programs["generate_tc"], programs["solve_brute"]
        )
        if not objections:
            break
        conversation.say("\n\n".join((feedback["objections"], *objections, feedback["mend"])))
    return submitted
