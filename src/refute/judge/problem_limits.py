"""The time and memory that a problem allows a solution."""

from dataclasses import dataclass, replace
from typing import Self

from refute.core.settings import MIB, Limits, Settings
from refute.core.task import Task

# Setters expect a solution that is too slow to need at least this many times the limit.
TIME_MARGIN = 1.5
# Memory does not vary from run to run, but does a little from one library to another.
MEMORY_MARGIN = 1.25


@dataclass(frozen=True)
class ProblemLimits:
    """None is no limit of the problem's own. An assumption says where a limit was read."""

    seconds: float | None = None
    memory_bytes: int | None = None
    time_assumption: str = ""
    memory_assumption: str = ""

    @classmethod
    def of(cls, task: Task) -> Self:
        seconds = task.time_limit_ms / 1000 if task.time_limit_ms else None
        return cls(seconds, int(task.memory_limit_mb * MIB) if task.memory_limit_mb else None)

    @classmethod
    def in_force(cls, task: Task, settings: Settings) -> Self:
        """The task's own, if the settings ask for them."""
        return cls.of(task) if settings.limits == "task" else cls()

    def __bool__(self) -> bool:
        return bool(self.seconds or self.memory_bytes)

    def exactly(self, usual: Limits) -> Limits:
        memory = self.memory_bytes or usual.memory_bytes
        return replace(usual, seconds=self.seconds or usual.seconds, memory_bytes=memory)

    def with_margins(self, usual: Limits, time_margin: float = TIME_MARGIN) -> Limits:
        seconds = self.seconds and self.seconds * time_margin
        memory = self.memory_bytes and int(self.memory_bytes * MEMORY_MARGIN)
        return ProblemLimits(seconds, memory).exactly(usual)
