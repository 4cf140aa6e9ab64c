"""Asks a model for attempts on a task set, through a journal, into a predictions file."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from refute.core.digest import digest
from refute.core.errors import RefuteError
from refute.core.task import Task
from refute.models.chat import Unanswered
from refute.models.client.client import Client
from refute.models.methods.methods import make_attempt
from refute.storage.atomic import is_stream
from refute.storage.journal import journal_path, open_log
from refute.tasks import TaskSet
from refute.workers.session import Session
from refute.workflows.generate.answers import Answers, Plan
from refute.workflows.generate.budget import Budget, Halted
from refute.workflows.generate.replay import Replay
from refute.workflows.generate.reply_journal import ReplyJournal, Slot, Usage
from refute.workflows.generate.workbench import SandboxWorkbench

# After this many in a row, and no fewer than are asked at once, the service is taken to be down.
_UNANSWERED_IN_A_ROW = 8
# Replies that are on their way when a run is stopped have been paid for.
_GRACE_SECONDS = 30


@dataclass(frozen=True)
class Effort:
    """How much is asked for, and how fast. None of it changes what an attempt is."""

    attempts: int = 1
    concurrency: int = 8
    max_cost: float | None = None
    price: tuple[float, float] | None = None


@dataclass
class Tally:
    """`done` and `no_answer` count attempts. They and `usage` include earlier starts of the run."""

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
    effort: Effort,
    *,
    overwrite: bool = False,
    on_progress: Callable[[Tally], None] = lambda tally: None,
) -> Tally:
    """Whatever ends the run, `output` then holds every attempt that is finished."""
    with open_log(None if is_stream(output) else journal_path(output)) as log:
        journal = ReplyJournal(log, plan.digest)
        prompts = {name: digest(plan.opening(task)) for name, task in tasks.items()}
        answers = Answers(plan, output, journal, prompts, overwrite=overwrite)
        scope = {"tasks": tasks.describe(), "attempts": effort.attempts}
        log.begin({**plan.describe(), "url": client.service.public_url, **scope})
        budget = Budget(client.ask, journal.usage, journal.unpriced, effort.max_cost, effort.price)
        run = _Run(plan, tasks, prompts, journal, answers, budget, session, on_progress)
        try:
            return await run.complete(effort)
        finally:
            answers.write()


@dataclass
class _Run:
    plan: Plan
    tasks: TaskSet
    prompts: dict[str, str]
    journal: ReplyJournal
    answers: Answers
    budget: Budget
    session: Session | None
    on_progress: Callable[[Tally], None]
    unanswered_in_a_row: int = 0
    shown: tuple[int, Usage] | None = None

    async def complete(self, effort: Effort) -> Tally:
        # Every task gets its first attempt before any gets a second, so a part is a fair sample.
        slots = [(name, number) for number in range(effort.attempts) for name in self.tasks]
        tally = Tally(len(slots))
        for slot in filter(self.answers.has, slots):
            self._count(slot, tally)
        tally.reused = tally.done
        self._show(tally)
        to_do = iter([slot for slot in slots if not self.answers.has(slot)])
        patience = max(_UNANSWERED_IN_A_ROW, effort.concurrency)
        count = min(effort.concurrency, len(slots))
        await self._side_by_side(
            [asyncio.create_task(self._work(to_do, tally, patience)) for _ in range(count)]
        )
        return tally

    async def _side_by_side(self, workers: list[asyncio.Task[None]]) -> None:
        if not workers:
            return
        try:
            ended, going = await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
            self.budget.halted = True
            if going:
                await asyncio.wait(going, timeout=_GRACE_SECONDS)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        for worker in ended:
            worker.result()

    async def _work(self, to_do: Iterator[Slot], tally: Tally, patience: int) -> None:
        for slot in to_do:
            try:
                await self._attempt(self.tasks[slot[0]], slot)
                self.unanswered_in_a_row = 0
                self._count(slot, tally)
            except Halted:
                return
            except Unanswered as failure:
                tally.unanswered = tally.unanswered or f"{slot[0]}: {failure}"
                self.unanswered_in_a_row += 1
                self.budget.halted |= self.unanswered_in_a_row >= patience
            except RefuteError:
                self.budget.halted = True
                raise
            finally:
                self._show(tally)

    async def _attempt(self, task: Task, slot: Slot) -> None:
        plan, prompt = self.plan, self.prompts[slot[0]]
        workbench = SandboxWorkbench(self.session, task) if self.session else None
        talk = Replay(self.journal, slot, prompt, self.budget.ask, workbench)
        attempt = await make_attempt(
            plan.method, task, plan.prompts, talk.ask, talk, reasoning=plan.reasoning
        )
        self.answers.add(slot, {**attempt, "usage": asdict(talk.usage)})

    def _count(self, slot: Slot, tally: Tally) -> None:
        tally.done += 1
        tally.no_answer += "error" in self.answers.get(slot)

    def _show(self, tally: Tally) -> None:
        tally.usage = self.journal.usage
        if self.shown != (tally.done, tally.usage):
            self.shown = (tally.done, tally.usage)
            self.on_progress(tally)
