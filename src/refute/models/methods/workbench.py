"""The sandbox as a method sees it. Nothing here can reach the reference or a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from refute.core.program import Program
from refute.core.tool import ToolDefinition, ToolResult
from refute.models.chat import ToolCall


@dataclass(frozen=True)
class Execution:
    """What the agent sees of a run, with `output` already cut to 2,000 characters.

    `status` is OK, COMPILE_ERROR, RUNTIME_ERROR, TIME_LIMIT_EXCEEDED or INVALID_LANGUAGE.
    """

    status: str
    output: str
    return_code: int | None = None


@dataclass(frozen=True)
class HuntResult:
    """An input on which the target and a brute force differ, or else `why_not`."""

    input: str | None = None
    why_not: str = ""
    examples: int = 0
    examples_passed: int = 0
    rounds: int = 0
    seconds: float = 0.0


class Workbench(Protocol):
    """Runs code in the sandbox, for one task. An objection is a text for the model to read."""

    @property
    def tools(self) -> Sequence[ToolDefinition]:
        """Those that `call_tool` runs."""

    async def call_tool(self, call: ToolCall) -> ToolResult:
        """A malformed call gives an error as its result."""

    async def brute_objections(self, brute: Program) -> list[str]:
        """What fails when the brute force runs on the examples."""

    async def hunt(self, brute: Program, timeout: float, max_rounds: int | None) -> HuntResult:
        """Hunt the target, with the brute force in the reference's place."""

    async def run(self, program: Program, input_printer: Program | None) -> Execution:
        """Run the program on what `input_printer` prints, or on no input."""

    async def submission_objection(self, generator: Program) -> str | None:
        """Why the generator fails, or why the validator rejects its input."""

    async def search_objections(self, generator: Program, brute: Program) -> list[str]:
        """What fails when the brute force runs on the examples, and the generator is validated."""
