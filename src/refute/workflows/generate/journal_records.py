"""The records of the journal beside a predictions file: every step of every conversation.

A step is a reply with the messages that led to it, or the result of running the model's code. A
conversation follows from its steps alone, so replaying them resumes it with nothing asked twice.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

from pydantic import Field, SerializerFunctionWrapHandler, field_serializer

from refute.core.digest import ONLY_IF_SET
from refute.core.tool import ToolResult
from refute.models.chat import Message, Reply
from refute.models.client.stored_faults import is_service_error, is_service_fault
from refute.models.methods.workbench import Execution, HuntResult
from refute.storage.journal import JournalRecord, read_journal

# A task's id, and the number of an attempt on it, from 0.
Slot = tuple[str, int]
_ONLY_IF_SET = {each.name for each in fields(Message) if each.metadata == ONLY_IF_SET}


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
    hunt: HuntResult | None = None
    tool_result: ToolResult | None = None
    answer: dict[str, Any] | None = None
    lost: Reply | None = Field(default=None, description="Charged for, and never answered.")

    @property
    def lookup_key(self) -> Hashable:
        return self.settings, self.problem_id, self.attempt, self.prompt, self.step

    @field_serializer("sent", "reply", "lost", mode="wrap")
    def _without_unset(self, value: Any, dump: SerializerFunctionWrapHandler) -> Any:
        """So that a conversation without tool calls is stored as it always was."""
        dumped = dump(value)
        for each in dumped if isinstance(dumped, list) else filter(None, [dumped]):
            for name in _ONLY_IF_SET & each.keys():
                if not each[name]:
                    del each[name]
        return dumped


@dataclass
class History:
    """The spending and the finished attempts under one digest of settings, over all starts.

    The first release stored some faults of a service as replies. Such a step is void, and so are
    the steps and the answer that followed from it, until each is made again.
    """

    settings: str
    sampling: dict[str, Any]
    usage: Usage = field(default_factory=Usage)
    unpriced_usage: Usage = field(default_factory=Usage)
    answers: dict[Slot, dict[str, Any]] = field(default_factory=dict)
    void_answers: dict[Slot, dict[str, Any]] = field(default_factory=dict)
    void_steps: set[Hashable] = field(default_factory=set)
    last_settings: str | None = None
    _after_fault: set[tuple[Slot, str]] = field(default_factory=set)

    def observe(self, record: ConversationRecord) -> None:
        self.last_settings = record.settings
        if record.settings != self.settings:
            return
        slot = record.problem_id, record.attempt
        conversation = slot, record.prompt
        if record.step is not None and record.lookup_key in self.void_steps:
            self.void_steps.remove(record.lookup_key)
            self._after_fault.discard(conversation)
        if record.reply and is_service_fault(record.reply, record.sent, self.sampling):
            self._after_fault.add(conversation)
        void = conversation in self._after_fault
        if void and record.step is not None:
            self.void_steps.add(record.lookup_key)
        if record.answer is not None:
            (self.void_answers if void else self.answers)[slot] = record.answer
        if charged := record.reply or record.lost:
            self.usage += Usage.of(charged)
            self.unpriced_usage += Usage.of(charged) if charged.cost is None else Usage()

    def is_void(self, slot: Slot, answer: dict[str, Any]) -> bool:
        """Whether an attempt, in the journal or only in a file, came of a service's fault."""
        if answer == self.answers.get(slot):
            return False
        error = answer.get("error")
        return answer == self.void_answers.get(slot) or is_service_error(error, self.sampling)


def read_conversations(predictions: Path, settings: str) -> dict[Slot, list[dict[str, str]]]:
    """Each attempt's messages after its opening, with `role`, `content` and perhaps `thoughts`."""
    steps: dict[Slot, dict[int, list[dict[str, str]]]] = defaultdict(dict)
    for record in read_journal(predictions, ConversationRecord):
        if record.settings == settings and record.reply and record.step is not None:
            calls = (f"{call.name}({call.arguments})" for call in record.reply.tool_calls)
            text = "\n\n".join(filter(None, (record.reply.text, *calls)))
            said = {"role": "assistant", "content": text}
            said |= {"thoughts": record.reply.thoughts} if record.reply.thoughts else {}
            sent = [{"role": each.role, "content": each.content} for each in record.sent]
            slot = record.problem_id, record.attempt
            # A step that is made again replaces those that followed it.
            earlier = {step: turn for step, turn in steps[slot].items() if step < record.step}
            steps[slot] = earlier | {record.step: [*(sent if record.step else []), said]}
    return {
        slot: [message for number in sorted(turns) for message in turns[number]]
        for slot, turns in steps.items()
    }
