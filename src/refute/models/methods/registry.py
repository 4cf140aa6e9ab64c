"""The ways of asking a model for a counterexample.

A method is one entry of METHODS, with NAME_system.txt and NAME_human.txt in `prompt_files/`.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from refute.core.attempt import Method
from refute.core.task import Task
from refute.models.methods.conversation import Conversation
from refute.models.methods.loops import run_agent, run_repair
from refute.models.methods.workbench import Workbench

Loop = Callable[[Conversation, Workbench, Mapping[str, str]], Awaitable[dict[str, Any]]]


@dataclass(frozen=True)
class AskingMethod:
    """`loop` holds a conversation of several turns. A method without one asks once."""

    name: str
    summary: str
    judged_as: Method = Method.STANDARD
    sees_reference: bool = False
    loop: Loop | None = None

    @property
    def needs_workbench(self) -> bool:
        return self.loop is not None

    def why_not_asked(self, task: Task) -> str | None:
        """What the task lacks for this method, if anything."""
        if task.target is None:
            return "the task has no target"
        if self.sees_reference and task.reference is None:
            return f"the task has no reference, which {self.name} shows"
        return None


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
            "randsearch with up to three repairs (not in the paper)",
            Method.RANDSEARCH,
            loop=run_repair,
        ),
    )
}
