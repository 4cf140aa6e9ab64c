"""A tool's call as a worker gets it: checked, and with its files and handles read."""

from dataclasses import dataclass

from refute.core.errors import InputError
from refute.core.task import Task
from refute.tasks.sources.user_files import Source, UserFiles


@dataclass(frozen=True)
class Call:
    """`task` is a public one, from `public_task`, or None for a problem of the agent's own.

    `program` is the one to run or to test. Without it, that is the task's target.
    """

    task: Task | None
    program: Source | None
    files: UserFiles
    given: bytes | None
    timeout: float
    count: int
    seed: int

    def needed_input(self) -> bytes:
        if self.given is None:
            raise InputError('give "input" or "input_handle"')
        return self.given

    def needed_program(self, name: str) -> Source:
        if not self.program:
            raise InputError(f'"{name}" is missing or empty; a program is its "code" and "lang"')
        return self.program
