"""The vocabulary of a conversation with a model."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from refute.core.digest import ONLY_IF_SET

# Code and mathematics take more tokens than prose, which has about four characters in each.
CHARACTERS_PER_TOKEN = 3.3


@dataclass(frozen=True)
class ToolCall:
    """`arguments` is as the model wrote it, and so may not be JSON. `echo` is as in Message."""

    id: str
    name: str
    arguments: str
    echo: str = ""


@dataclass(frozen=True)
class Message:
    """A `tool` message holds the result of the call `call_id`, which was to `tool`.

    `echo` is a JSON object of the fields that the service wants back, such as a thought signature.
    """

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = field(default=(), metadata=ONLY_IF_SET)
    call_id: str = field(default="", metadata=ONLY_IF_SET)
    tool: str = field(default="", metadata=ONLY_IF_SET)
    echo: str = field(default="", metadata=ONLY_IF_SET)

    @property
    def characters(self) -> int:
        return len(self.content) + sum(len(each.name + each.arguments) for each in self.tool_calls)


class Finish(StrEnum):
    """Why a reply ended. None of these is retried: the same request would end the same way."""

    COMPLETE = "complete"
    CUT_SHORT = "cut_short"
    REFUSED = "refused"
    CONTEXT_FULL = "context_full"


@dataclass(frozen=True)
class Reply:
    """`output_tokens` includes the thoughts. `cost` is in dollars, if the service names it.

    `detail` is the service's explanation of a reply that is not complete. `adjustments` says how
    the request differed from the run's settings. `echo` is as in Message.
    """

    text: str
    thoughts: str = ""
    finish: Finish = Finish.COMPLETE
    detail: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    adjustments: tuple[str, ...] = ()
    tool_calls: tuple[ToolCall, ...] = field(default=(), metadata=ONLY_IF_SET)
    echo: str = field(default="", metadata=ONLY_IF_SET)

    @property
    def characters(self) -> int:
        return Message("assistant", self.thoughts + self.text, self.tool_calls).characters


class Unanswered(Exception):
    """A request got no answer after all retries. This does not count against the model."""


class GaveUp(Unanswered):
    """The client stopped retrying. `spent` holds the tokens and cost of the failed tries."""

    def __init__(self, message: str, spent: Reply) -> None:
        super().__init__(message)
        self.spent = spent


Ask = Callable[[Sequence[Message]], Awaitable[Reply]]
