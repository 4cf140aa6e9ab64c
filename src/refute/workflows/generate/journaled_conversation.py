"""Journals each step of one attempt's conversation, and replays the steps that the journal has."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeVar

from refute.core.program import Program
from refute.models.chat import Ask, GaveUp, Message, Reply
from refute.models.methods.workbench import Execution, Workbench
from refute.storage.journal import Journal
from refute.workflows.generate.journal_records import ConversationRecord, Usage

T = TypeVar("T")


class JournaledConversation:
    """The Ask and the Workbench that a method is given. `names` has the fields of every record."""

    def __init__(
        self,
        journal: Journal[ConversationRecord],
        names: ConversationRecord,
        ask: Ask,
        workbench: Workbench | None,
    ) -> None:
        self._journal, self._names = journal, names
        self._ask, self._optional_workbench = ask, workbench
        self._steps = self._journaled_messages = 0
        self.usage = Usage()

    async def ask(self, messages: Sequence[Message]) -> Reply:
        sent = list(messages[self._journaled_messages :])
        self._journaled_messages = len(messages) + 1
        try:
            reply = await self._step("reply", lambda: self._ask(messages), sent=sent)
        except GaveUp as failure:
            if failure.spent.cost or failure.spent.output_tokens:
                self.record(lost=failure.spent)
            raise
        self.usage += Usage.of(reply)
        return reply

    async def run(self, program: Program, input_printer: Program | None) -> Execution:
        return await self._step("execution", lambda: self._workbench.run(program, input_printer))

    async def submission_objection(self, generator: Program) -> str | None:
        return await self._step(
            "objection", lambda: self._workbench.submission_objection(generator)
        )

    async def search_objections(self, generator: Program, brute: Program) -> list[str]:
        workbench = self._workbench
        return await self._step("faults", lambda: workbench.search_objections(generator, brute))

    def record(self, **content: Any) -> None:
        self._journal.add(self._names.model_copy(update=content))

    @property
    def _workbench(self) -> Workbench:
        assert self._optional_workbench, "a method that needs a workbench is given one"
        return self._optional_workbench

    async def _step(self, field: str, perform: Callable[[], Awaitable[T]], **context: object) -> T:
        step, self._steps = self._steps, self._steps + 1
        stored = self._journal.get(self._names.model_copy(update={"step": step}).lookup_key)
        if stored and field in stored.model_fields_set:
            value: T = getattr(stored, field)
        else:
            value = await perform()
            self.record(step=step, **context, **{field: value})
        return value
