"""The methods that take several turns, and try out the model's code between them."""

import json
from collections.abc import Mapping
from typing import Any

from refute.core.attempt import Method
from refute.core.program import Program
from refute.models.methods.conversation import Conversation
from refute.models.methods.formatting import show_execution
from refute.models.methods.replies import NEEDED_ACTIONS, attempt_from_actions
from refute.models.methods.workbench import Workbench

# The paper's limits. Our prompts state them in words.
MAX_RUNS = 10
MAX_REJECTIONS = 5
# A reply with no action counts against neither, so it needs a limit of its own.
MAX_REMINDERS = 3
# Our prompt for randsearch_repair states this limit in words.
MAX_REPAIRS = 3


async def run_agent(
    conversation: Conversation, workbench: Workbench, feedback: Mapping[str, str]
) -> dict[str, Any]:
    """The paper's agent runs code, then submits. Its last submission counts, however it ends."""
    submitted: dict[str, Any] = {}
    runs = rejections = reminders = 0
    told_to_run = False
    while (actions := await conversation.actions()) is not None:
        attempt = attempt_from_actions(actions, Method.STANDARD)
        submits = "error" not in attempt
        if submits:
            submitted = attempt
        # If a reply both runs and submits, the model sees the result before it is final.
        if "run_code" in actions and runs < MAX_RUNS:
            runs += 1
            execution = await workbench.run(actions["run_code"], actions.get("input_print"))
            notice = "" if runs < MAX_RUNS else f"\n\n{feedback['no_runs_left']}"
            conversation.say(show_execution(execution) + notice)
        elif submits:
            if rejections == MAX_REJECTIONS:
                return submitted
            objection = await workbench.submission_objection(actions["print_fail_case"])
            if objection is None and (runs or told_to_run):
                return submitted
            if objection is None:
                # Said once: a model that insists would only be paid to repeat itself.
                told_to_run = True
                conversation.say(feedback["run_first"])
                continue
            rejections += 1
            result = {"status": "VALIDATION_ERROR", "output": objection}
            conversation.say(f"{json.dumps(result, ensure_ascii=False)}\n\n{feedback['rejected']}")
        elif reminders < MAX_REMINDERS:
            reminders += 1
            conversation.say(feedback["no_runs_left" if runs == MAX_RUNS else "no_action"])
        else:
            why = f"the agent submitted nothing after {reminders} reminders"
            return submitted or {"error": why}
    return submitted or conversation.failure


async def run_repair(
    conversation: Conversation, workbench: Workbench, feedback: Mapping[str, str]
) -> dict[str, Any]:
    """A search's last complete pair of programs. A repair may replace either or both."""
    programs: dict[str, Program] = {}
    submitted: dict[str, Any] = {}
    for repairs in range(MAX_REPAIRS + 1):
        if (actions := await conversation.actions()) is None:
            return submitted or conversation.failure
        programs |= actions
        attempt = attempt_from_actions(programs, Method.RANDSEARCH)
        if "error" in attempt or actions.keys().isdisjoint(NEEDED_ACTIONS[Method.RANDSEARCH]):
            return submitted or attempt
        submitted = attempt
        if repairs == MAX_REPAIRS:
            break
        generator, brute = programs["generate_tc"], programs["solve_brute"]
        if not (objections := await workbench.search_objections(generator, brute)):
            break
        conversation.say("\n\n".join((feedback["objections"], *objections, feedback["mend"])))
    return submitted
