"""Asks a model for attempts on a task set, through a journal, into a predictions file."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from refute.core.digest import digest
from refute.core.errors import RefuteError
from refute.models.chat import Unanswered
from refute.models.client.openai_chat import Client
from refute.models.methods.attempt import make_attempt
from refute.storage.entries import refuse_newer_file
from refute.storage.journal import Journal, open_journal
from refute.tasks import TaskSet
from refute.workers.session import Session
from refute.workflows.generate.budget import MAX_UNANSWERED_IN_A_ROW, Budget, Halted
from refute.workflows.generate.journal_records import ConversationRecord, History, Slot, Usage
from refute.workflows.generate.journaled_conversation import JournaledConversation
from refute.workflows.generate.plan import Plan
from refute.workflows.generate.predictions_file import PredictionsFile
from refute.workflows.generate.workbench import SandboxWorkbench

# How long a failed run waits for the requests in flight, whose replies are already paid for.
_GRACE_SECONDS = 30


@dataclass(frozen=True)
class RunLimits:
    """How much is asked for, and how fast. None of it changes what an attempt is."""

    attempts: int = 1
    concurrency: int = 8
    max_cost: float | None = None
    price: tuple[float, float] | None = None


@dataclass
class Tally:
    """Counts of attempts and their `usage`, over all starts. `unanswered` is the first failure."""

    total: int
    done: int = 0
    reused: int = 0
    no_answer: int = 0
    usage: Usage = field(default_factory=Usage)
    unanswered: str | None = None


async def generate_predictions(
    plan: Plan,
    tasks: TaskSet,
    client: Client,
    session: Session | None,
    output: Path,
    limits: RunLimits,
    *,
    overwrite: bool = False,
    on_progress: Callable[[Tally], None] = lambda tally: None,
) -> Tally:
    """Make the missing attempts. However the run ends, `output` gets all that are finished."""
    refuse_newer_file(output)
    history = History(plan.digest)
    with open_journal(output, ConversationRecord, history.observe) as journal:
        prompts = {name: digest(plan.opening(task)) for name, task in tasks.items()}
        file = PredictionsFile(output, plan, history, prompts, overwrite)
        scope = {"tasks": tasks.describe(), "attempts": limits.attempts}
        journal.begin({**plan.describe(), "url": client.service.public_url, **scope})
        budget = Budget(client.ask, history, limits.max_cost, limits.price)
        answers = file.answers
        run = _Run(plan, tasks, prompts, journal, history, answers, budget, session, on_progress)
        try:
            return await run.complete(limits)
        finally:
            file.write()


@dataclass
class _Run:
    plan: Plan
    tasks: TaskSet
    prompts: dict[str, str]
    journal: Journal[ConversationRecord]
    history: History
    answers: dict[Slot, dict[str, Any]]
    budget: Budget
    session: Session | None
    on_progress: Callable[[Tally], None]
    unanswered_in_a_row: int = 0
    shown: tuple[int, Usage] | None = None

    async def complete(self, limits: RunLimits) -> Tally:
        # Every task gets its first attempt before any gets a second, so a part is a fair sample.
        slots = [(name, number) for number in range(limits.attempts) for name in self.tasks]
        tally = Tally(len(slots))
        for slot in self.answers.keys() & slots:
            self._count(slot, tally)
        tally.reused = tally.done
        self._show(tally)
        to_do = iter([slot for slot in slots if slot not in self.answers])
        # One brief outage can fail every request in flight.
        max_unanswered = max(MAX_UNANSWERED_IN_A_ROW, limits.concurrency)
        count = min(limits.concurrency, len(slots))
        await self._wait_for_all(
            [asyncio.create_task(self._work(to_do, tally, max_unanswered)) for _ in range(count)]
        )
        return tally

    async def _wait_for_all(self, workers: list[asyncio.Task[None]]) -> None:
        """After a failure, the other workers get a grace period to journal their replies."""
        if not workers:
            return
        try:
            ended, running = await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
            self.budget.halted = True
            if running:
                await asyncio.wait(running, timeout=_GRACE_SECONDS)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        for worker in ended:
            worker.result()

    async def _work(self, to_do: Iterator[Slot], tally: Tally, max_unanswered: int) -> None:
        for slot in to_do:
            try:
                self.answers[slot] = await self._attempt(*slot)
                self.unanswered_in_a_row = 0
                self._count(slot, tally)
            except Halted:
                return
            except Unanswered as failure:
                tally.unanswered = tally.unanswered or f"{slot[0]}: {failure}"
                self.unanswered_in_a_row += 1
                self.budget.halted |= self.unanswered_in_a_row >= max_unanswered
            except RefuteError:
                self.budget.halted = True
                raise
            finally:
                self._show(tally)

    async def _attempt(self, name: str, number: int) -> dict[str, Any]:
        plan, task, prompt = self.plan, self.tasks[name], self.prompts[name]
        workbench = SandboxWorkbench(self.session, task) if self.session else None
        names = ConversationRecord(
            settings=plan.digest, problem_id=name, attempt=number, prompt=prompt
        )
        chat = JournaledConversation(self.journal, names, self.budget.ask, workbench)
        answer = await make_attempt(
            plan.method, task, plan.prompts, chat.ask, chat, reasoning=plan.reasoning
        )
        answer = {**answer, "usage": asdict(chat.usage), "attempt": number, "prompt": prompt}
        chat.record(answer=answer)
        return answer

    def _count(self, slot: Slot, tally: Tally) -> None:
        tally.done += 1
        tally.no_answer += "error" in self.answers[slot]

    def _show(self, tally: Tally) -> None:
        tally.usage = self.history.usage
        if self.shown != (tally.done, tally.usage):
            self.shown = (tally.done, tally.usage)
            self.on_progress(tally)
