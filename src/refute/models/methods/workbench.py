"""The sandbox as a method sees it. Nothing here can reach the reference or a verdict."""

from dataclasses import dataclass
from typing import Protocol

from refute.core.program import Program


@dataclass(frozen=True)
class Execution:
    """What the agent sees of a run, with `output` already cut to 2,000 characters.

    `status` is OK, COMPILE_ERROR, RUNTIME_ERROR, TIME_LIMIT_EXCEEDED or INVALID_LANGUAGE.
    """

    status: str
    output: str
    return_code: int | None = None


class Workbench(Protocol):
    """Runs code in the sandbox, for one task. An objection is a text for the model to read."""

    async def run(self, program: Program, input_printer: Program | None) -> Execution:
        """Run the program on what `input_printer` prints, or on no input."""

    async def submission_objection(self, generator: Program) -> str | None:
        """Why the generator fails, or why the validator rejects its input."""

    async def search_objections(self, generator: Program, brute: Program) -> list[str]:
        """What fails when the brute force runs on the examples, and the generator is validated."""
