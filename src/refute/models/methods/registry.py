"""The ways of asking a model for a counterexample.

A method is one entry of METHODS, with NAME_system.txt and NAME_human.txt in `prompt_files/`.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from refute.core.attempt import Method
from refute.core.errors import InputError
from refute.core.task import Task
from refute.models.methods.brute_hunt import BruteHunt
from refute.models.methods.conversation import Conversation
from refute.models.methods.loops import run_agent, run_repair
from refute.models.methods.tool_agent import ToolAgent
from refute.models.methods.workbench import Workbench

Loop = Callable[[Conversation, Workbench, Mapping[str, str]], Awaitable[dict[str, Any]]]


@dataclass(frozen=True)
class AskingMethod:
    """`loop` holds a conversation of several turns. A method without one asks once.

    `helps` names what works for the model, apart from the reference and the tools of `agent`.
    """

    name: str
    summary: str
    judged_as: Method = Method.STANDARD
    sees_reference: bool = False
    loop: Loop | None = None
    helps: tuple[str, ...] = ()

    @property
    def aids(self) -> tuple[str, ...]:
        """What reports list as its tools. Those of `agent` are defined in a later layer."""
        return ("reference",) * self.sees_reference + self.helps

    @property
    def options(self) -> dict[str, Any]:
        """The settings of its loop, which are part of a run's identity."""
        return asdict(self.loop) if isinstance(self.loop, BruteHunt | ToolAgent) else {}

    def with_options(self, given: Mapping[str, Any], prefix: str = "") -> Self:
        """A value of None is left out. An error writes `prefix` before the option's name."""
        chosen = {name: value for name, value in given.items() if value is not None}
        for name in chosen.keys() - self.options.keys():
            owner = next(each.name for each in METHODS.values() if name in each.options)
            raise InputError(f"{prefix}{name} is for the method {owner}, not {self.name}")
        loop = self.loop
        if isinstance(loop, BruteHunt | ToolAgent):
            loop = replace(loop, **chosen)
        return replace(self, loop=loop)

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
        AskingMethod(
            "randsearch",
            "write a random generator and a brute force",
            Method.RANDSEARCH,
            helps=("search",),
        ),
        AskingMethod(
            "randsearch_oracle",
            "write a random generator, with the reference shown",
            Method.RANDSEARCH_ORACLE,
            sees_reference=True,
            helps=("search",),
        ),
        AskingMethod(
            "react", "run code up to ten times, then submit", loop=run_agent, helps=("run_code",)
        ),
        AskingMethod(
            "react_demo", "react after one sample conversation", loop=run_agent, helps=("run_code",)
        ),
        AskingMethod(
            "randsearch_repair",
            "randsearch with up to three repairs (not in the paper)",
            Method.RANDSEARCH,
            loop=run_repair,
            helps=("repair", "search"),
        ),
        AskingMethod(
            "brute_hunt",
            "write a brute force, with which refute hunts (not in the paper)",
            loop=BruteHunt(),
            helps=("repair", "hunt"),
        ),
        AskingMethod(
            "agent", "call refute's tools, then submit (not in the paper)", loop=ToolAgent()
        ),
    )
}
OPTIONS = tuple(name for method in METHODS.values() for name in method.options)
