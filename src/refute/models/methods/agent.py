"""The paper's agent: it runs code, reads the results, and then submits a generator."""

import json
from collections.abc import Mapping
from typing import Any

from refute.core.attempt import Method
from refute.models.methods.conversation import Conversation
from refute.models.methods.formatting import show_execution
from refute.models.methods.replies import attempt_from_actions
from refute.models.methods.workbench import Workbench

# The paper's limits. Our prompts state them in words.
MAX_RUNS = 10
MAX_REJECTIONS = 5
# A reply with no action counts against neither, so it needs a limit of its own.
MAX_REMINDERS = 3


async def run_agent(
    conversation: Conversation, workbench: Workbench, feedback: Mapping[str, str]
) -> dict[str, Any]:
    """The last submission, however the conversation ends."""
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
            return submitted or {
                "error": f"the agent submitted nothing after {reminders} reminders"
            }
    return submitted or conversation.failure
