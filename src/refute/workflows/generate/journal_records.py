"""The records of the journal beside a predictions file: every step of every conversation.

A step is a reply with the messages that led to it, or the result of running the model's code. A
conversation follows from its steps alone, so replaying them resumes it with nothing asked twice.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from refute.models.chat import Message, Reply
from refute.models.methods.workbench import Execution
from refute.storage.journal import JournalRecord, read_journal

# A task's id, and the number of an attempt on it, from 0.
Slot = tuple[str, int]


@dataclass(frozen=True)
class Usage:
    """`cost` is in dollars, or None if no reply had a price."""

    replies: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None

    @classmethod
    def of(cls, reply: Reply) -> Self:
        return cls(1, reply.input_tokens, reply.output_tokens, reply.cost)

    def describe(self) -> str:
        cost = "" if self.cost is None else f", ${self.cost:,.4f}"
        return f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out{cost}"

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.replies + other.replies,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            round(sum(costs), 10) if costs else None,
        )


class ConversationRecord(JournalRecord, frozen=True):
    """One `step` of an attempt, its finished `answer`, or a request that was `lost`."""

    settings: str = Field(description="A digest of the model, method, sampling and prompts.")
    problem_id: str
    attempt: int
    prompt: str = Field(default="", description="A digest of the conversation's opening.")
    step: int | None = None
    sent: list[Message] = Field(default=[], description="The messages since the last reply.")
    reply: Reply | None = None
    execution: Execution | None = None
    objection: str | None = None
    faults: list[str] = Field(default=[], description="The objections to a search's programs.")
    answer: dict[str, Any] | None = None
    lost: Reply | None = Field(default=None, description="Charged for, and never answered.")

    @property
    def lookup_key(self) -> Hashable:
        return self.settings, self.problem_id, self.attempt, self.prompt, self.step


@dataclass
class History:
    """The spending and the finished attempts under one digest of settings, over all starts."""

    settings: str
    usage: Usage = field(default_factory=Usage)
    unpriced_usage: Usage = field(default_factory=Usage)
    answers: dict[Slot, dict[str, Any]] = field(default_factory=dict)
    last_settings: str | None = None

    def observe(self, record: ConversationRecord) -> None:
        self.last_settings = record.settings
        if record.settings != self.settings:
            return
        if record.answer is not None:
            self.answers[record.problem_id, record.attempt] = record.answer
        if charged := record.reply or record.lost:
            self.usage += Usage.of(charged)
            self.unpriced_usage += Usage.of(charged) if charged.cost is None else Usage()


def read_conversations(predictions: Path, settings: str) -> dict[Slot, list[dict[str, str]]]:
    """Each attempt's messages after its opening, with `role`, `content` and perhaps `thoughts`."""
    steps: dict[Slot, dict[int, list[dict[str, str]]]] = defaultdict(dict)
    for record in read_journal(predictions, ConversationRecord):
        if record.settings == settings and record.reply and record.step is not None:
            said = {"role": "assistant", "content": record.reply.text}
            said |= {"thoughts": record.reply.thoughts} if record.reply.thoughts else {}
            sent = map(asdict, record.sent if record.step else [])
            steps[record.problem_id, record.attempt][record.step] = [*sent, said]
    return {
        slot: [message for number in sorted(turns) for message in turns[number]]
        for slot, turns in steps.items()
    }
