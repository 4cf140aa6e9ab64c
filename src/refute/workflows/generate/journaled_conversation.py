"""Journals each step of one attempt's conversation, and replays the steps that the journal has."""

from collections.abc import Awaitable, Callable, Container, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from refute.core.program import Program
from refute.core.tool import ToolDefinition, ToolResult
from refute.models.chat import Ask, GaveUp, Message, Reply, ToolCall
from refute.models.methods.workbench import Execution, HuntResult, Workbench
from refute.storage.journal import Journal
from refute.workflows.generate.journal_records import ConversationRecord, Usage

T = TypeVar("T")


@dataclass
class JournaledConversation:
    """The Ask and the Workbench that a method is given. Each record is built on `identity`.

    `adjustments` gathers those of all its replies, in order.
    """

    journal: Journal[ConversationRecord]
    identity: ConversationRecord
    void_steps: Container[Hashable]
    ask_model: Ask
    workbench: Workbench | None  # a method that runs code is always given one
    usage: Usage = field(default_factory=Usage)
    adjustments: list[str] = field(default_factory=list)
    _steps: int = 0
    _journaled_messages: int = 0

    async def ask(self, messages: Sequence[Message]) -> Reply:
        sent = list(messages[self._journaled_messages :])
        self._journaled_messages = len(messages) + 1
        try:
            reply = await self._step("reply", self.ask_model, messages, sent=sent)
        except GaveUp as failure:
            if failure.spent.cost or failure.spent.output_tokens:
                self.record(lost=failure.spent)
            raise
        self.usage += Usage.of(reply)
        self.adjustments += [each for each in reply.adjustments if each not in self.adjustments]
        return reply

    async def run(self, program: Program, input_printer: Program | None) -> Execution:
        assert self.workbench
        return await self._step("execution", self.workbench.run, program, input_printer)

    async def submission_objection(self, generator: Program) -> str | None:
        assert self.workbench
        return await self._step("objection", self.workbench.submission_objection, generator)

    async def search_objections(self, generator: Program, brute: Program) -> list[str]:
        assert self.workbench
        return await self._step("faults", self.workbench.search_objections, generator, brute)

    async def brute_objections(self, brute: Program) -> list[str]:
        assert self.workbench
        return await self._step("faults", self.workbench.brute_objections, brute)

    async def hunt(self, brute: Program, timeout: float, max_rounds: int | None) -> HuntResult:
        assert self.workbench
        return await self._step("hunt", self.workbench.hunt, brute, timeout, max_rounds)

    @property
    def tools(self) -> Sequence[ToolDefinition]:
        assert self.workbench
        return self.workbench.tools

    async def call_tool(self, call: ToolCall) -> ToolResult:
        assert self.workbench
        return await self._step("tool_result", self.workbench.call_tool, call)

    def record(self, **content: Any) -> None:
        self.journal.add(self.identity.model_copy(update=content))

    async def _step(self, key: str, act: Callable[..., Awaitable[T]], *args: Any, **also: Any) -> T:
        step, self._steps = self._steps, self._steps + 1
        lookup_key = self.identity.model_copy(update={"step": step}).lookup_key
        stored = None if lookup_key in self.void_steps else self.journal.get(lookup_key)
        if stored and key in stored.model_fields_set:
            value: T = getattr(stored, key)
        else:
            value = await act(*args)
            self.record(step=step, **also, **{key: value})
        return value
