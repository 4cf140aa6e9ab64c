"""The tools: the name, description, arguments and job of each."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from refute.core.tool import ToolDefinition
from refute.workflows.tools import comparing, worker_jobs
from refute.workflows.tools.arguments import schema_of

_PROGRAM = ("code", "lang", "path")
_INPUT = ("input", "input_handle")
# What describes a problem of the agent's own. A task brings these with it.
_OF_PROBLEM = ("statement", "examples", "validator", "time_limit")
_COMPARING = ("solution", "reference", "spec", "checker", *_OF_PROBLEM, "timeout", "seed")
_SPEC_EXAMPLE = """t: 1..10^4
repeat t:
    n: 2..2*10^5, k: 1..n
    a[n]: -10^9..10^9
    a is distinct
sum(n) <= 2*10^5"""


@dataclass(frozen=True)
class Tool:
    """`own` ends the description for an agent's own programs, and `on_task` for a task.

    A task stands in for the arguments that it `needs` otherwise, and makes `only_own` needless.
    """

    name: str
    description: str
    job: Callable[..., dict[str, Any]] | None  # the exam answers its own two tools itself
    takes: tuple[str, ...]
    needs: tuple[str, ...] = ()
    own: str = ""
    on_task: str = ""
    only_own: tuple[str, ...] = ()
    reads_paths: bool = False

    def for_own_programs(self, *, paths: bool) -> "Tool":
        takes = tuple(name for name in self.takes if paths or name != "path")
        description = f"{self.description} {self.own}".strip()
        return replace(self, description=description, takes=takes, reads_paths=paths)

    def for_tasks(self, *, named: bool) -> "Tool":
        """With `named`, each call says which task it is about."""
        first, hidden = ("problem_id",) * named, ("path", *_OF_PROBLEM, *self.only_own)
        takes = (*first, *(name for name in self.takes if name not in hidden))
        description = f"{self.description} {self.on_task}".strip()
        return replace(self, description=description, takes=takes, needs=first)

    @property
    def definition(self) -> ToolDefinition:
        schema = schema_of(self.takes, self.needs, paths=self.reads_paths)
        return ToolDefinition(self.name, self.description, schema)


TOOLS = (
    Tool(
        "run_program",
        "Run a program on an input, in a sandbox with no files or network, for up to 30 s. A long "
        "output is cut and gets a handle, so a program can make a large input for other tools.",
        worker_jobs.run_program,
        (*_PROGRAM, *_INPUT),
        on_task="With no code, it runs the task's wrong solution.",
    ),
    Tool(
        "check_input",
        "Say whether an input is valid, and if not, why.",
        worker_jobs.check_input,
        (*_INPUT, "spec", "validator", "examples"),
        own="Give a spec or a validator.",
        on_task="It asks the task's validator.",
        only_own=("spec",),
    ),
    Tool(
        "derive_spec",
        "Describe a problem's valid inputs as a spec, which you can edit and give to other tools.",
        worker_jobs.derive_spec,
        ("statement", "examples", "validator"),
        own="Give the statement with an example, or a validator. A spec looks like this:\n"
        + _SPEC_EXAMPLE,
    ),
    Tool(
        "sample_inputs",
        "Make varied inputs from a spec, small and large.",
        worker_jobs.sample_inputs,
        ("spec", "count", "seed"),
        needs=("spec",),
        on_task="With no spec, it uses the task's.",
    ),
    Tool(
        "stress",
        "Search for a valid input on which a solution crashes or disagrees with your reference, "
        "and shrink it. It makes the inputs itself, and skips those too slow for the reference.",
        comparing.stress,
        (*_COMPARING, "generator"),
        needs=("solution",),
        own="Describe the inputs by a statement, examples, a spec or a validator.",
        on_task="The solution is the task's, unless you give one. A spec narrows the search.",
    ),
    Tool(
        "shrink",
        "Make an input smaller, while it stays valid and a solution still crashes on it or "
        "disagrees with your reference.",
        comparing.shrink,
        (*_INPUT, *_COMPARING),
        needs=("solution",),
        on_task="The solution is the task's, unless you give one.",
    ),
)
SUBMIT = Tool(
    "submit",
    "Submit a valid input on which the task's solution fails: its text, its handle, or code that "
    "prints it. A valid submission is final, and you are not told whether it succeeds. An invalid "
    "one is sent back with the reason, up to five times.",
    worker_jobs.check_submission,
    (*_INPUT, *_PROGRAM),
)
LIST_TASKS = Tool(
    "list_tasks", "List the exam's tasks, and which of them are done.", None, ("offset",)
)
GET_TASK = Tool(
    "get_task",
    "Read a task: a problem, and a solution that is subtly wrong. Find a valid input on which the "
    "solution gives a wrong answer or crashes, and submit it.",
    None,
    ("problem_id",),
    needs=("problem_id",),
)
