"""One attempt's dealings with the model and the workbench, replayed as far as the journal goes."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict
from typing import Any

from refute.core.program import Program
from refute.models.chat import Ask, Finish, Message, Reply
from refute.models.client.client import GaveUp
from refute.models.methods.workbench import Execution, Workbench
from refute.workflows.generate.reply_journal import ReplyJournal, Slot, Usage


class Replay:
    """It is itself the Workbench and the Ask that a method is handed."""

    def __init__(
        self, journal: ReplyJournal, slot: Slot, prompt: str, ask: Ask, workbench: Workbench | None
    ) -> None:
        self._journal, self._slot, self._prompt = journal, slot, prompt
        self._ask, self._workbench = ask, workbench
        self._steps = self._messages = 0
        self.usage = Usage()

    async def ask(self, messages: Sequence[Message]) -> Reply:
        async def live() -> dict[str, Any]:
            try:
                return asdict(await self._ask(messages))
            except GaveUp as failure:
                if failure.spent.cost or failure.spent.output_tokens:
                    self._journal.add(self._slot, self._prompt, lost=asdict(failure.spent))
                raise

        sent = [asdict(message) for message in messages[self._messages :]]
        self._messages = len(messages) + 1
        reply = await self._step("reply", live, sent=sent)
        self.usage += Usage.of(reply)
        return Reply(**{**reply, "finish": Finish(reply["finish"])})

    async def run(self, program: Program, input_printer: Program | None) -> Execution:
        async def live() -> dict[str, Any]:
            return asdict(await self._bench.run(program, input_printer))

        return Execution(**await self._step("execution", live))

    async def submission_objection(self, generator: Program) -> str | None:
        found = await self._step("objection", lambda: self._bench.submission_objection(generator))
        return None if found is None else str(found)

    async def search_objections(self, generator: Program, brute: Program) -> list[str]:
        bench = self._bench
        return list(await self._step("faults", lambda: bench.search_objections(generator, brute)))

    @property
    def _bench(self) -> Workbench:
        assert self._workbench, "a method that needs a workbench is given one"
        return self._workbench

    async def _step(self, kind: str, live: Callable[[], Awaitable[Any]], **context: object) -> Any:
        number, self._steps = self._steps, self._steps + 1
        stored = self._journal.step(self._slot, self._prompt, number)
        if stored and kind in stored:
            return stored[kind]
        value = await live()
        self._journal.add(self._slot, self._prompt, step=number, **context, **{kind: value})
        return value
