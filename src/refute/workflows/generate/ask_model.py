"""Asks a model for attempts on a task set, through a journal, into a predictions file."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from refute.core.digest import digest
from refute.core.errors import RefuteError
from refute.models.chat import Finish, Unanswered
from refute.models.client.openai_chat import Client
from refute.models.methods.attempt import make_attempt
from refute.models.methods.replies import attempt_from_reply
from refute.models.methods.text_calls import show_tools
from refute.storage.entries import refuse_newer_file
from refute.storage.journal import Journal, open_journal
from refute.tasks import TaskSet
from refute.workers.session import Session
from refute.workflows.generate.budget import MAX_UNANSWERED_IN_A_ROW, Budget, Halted
from refute.workflows.generate.journal_records import ConversationRecord, History, Slot, Usage
from refute.workflows.generate.journaled_conversation import JournaledConversation
from refute.workflows.generate.plan import Plan, native_tools
from refute.workflows.generate.predictions_file import PredictionsFile
from refute.workflows.generate.workbench import SandboxWorkbench

# How long a failed run waits for the requests in flight, whose replies are already paid for.
_GRACE_SECONDS = 30
_PARSED_FIELDS = ("generate_inp", "solve_brute", "error")


@dataclass(frozen=True)
class RunOptions:
    """How much is asked for, how fast, and where it goes. None of it changes what an attempt is."""

    output: Path
    overwrite: bool
    attempts: int
    concurrency: int
    max_cost: float | None
    price: Sequence[float] | None


@dataclass
class Tally:
    """Counts of attempts and their `usage`, over all starts. `unanswered` is the first failure."""

    total: int
    done: int = 0
    reused: int = 0
    no_answer: int = 0
    usage: Usage = field(default_factory=Usage)
    adjustments: Counter[str] = field(default_factory=Counter)
    unanswered: str | None = None

    def count(self, answer: dict[str, Any]) -> None:
        self.done += 1
        self.no_answer += "error" in answer
        if isinstance(adjustments := answer.get("adjustments"), list):
            self.adjustments.update(map(str, adjustments))


async def generate_predictions(
    plan: Plan,
    tasks: TaskSet,
    client: Client,
    session: Session | None,
    options: RunOptions,
    on_progress: Callable[[int, int, str], None],
) -> Tally:
    """Make the missing attempts. However the run ends, the output gets all that are finished."""
    refuse_newer_file(options.output)
    history = History(plan.digest, asdict(plan.sampling))
    with open_journal(options.output, ConversationRecord, history.observe) as journal:
        prompts = {name: digest(plan.opening(task)) for name, task in tasks.items()}
        file = PredictionsFile(options.output, plan, history, prompts, options.overwrite)
        if not plan.method.loop:
            _parse_again(file.answers, history, journal, plan)
        scope = {"tasks": tasks.describe(), "attempts": options.attempts}
        journal.begin({**plan.describe(), "url": client.service.public_url, **scope})
        tools = native_tools(plan.method)
        ask, overhead = partial(client.ask, tools=tools), len(show_tools(tools))
        budget = Budget(ask, history, options.max_cost, options.price, overhead)

        async def attempt(name: str, number: int) -> dict[str, Any]:
            task, prompt = tasks[name], prompts[name]
            workbench = SandboxWorkbench(session, task, number) if session else None
            identity = ConversationRecord(
                settings=plan.digest, problem_id=name, attempt=number, prompt=prompt
            )
            chat = JournaledConversation(
                journal, identity, history.void_steps, budget.ask, workbench
            )
            answer = await make_attempt(
                plan.method, task, plan.prompts, chat.ask, chat, reasoning=plan.reasoning
            )
            answer = {**answer, "usage": asdict(chat.usage), "attempt": number, "prompt": prompt}
            answer |= {"adjustments": chat.adjustments} if chat.adjustments else {}
            chat.record(answer=answer)
            return answer

        # Every task gets its first attempt before any gets a second, so a part is a fair sample.
        slots = [(name, number) for number in range(options.attempts) for name in tasks]
        run = _Run(attempt, file.answers, history, budget, Tally(len(slots)), on_progress)
        try:
            return await run.complete(slots, options.concurrency)
        finally:
            file.write()


def _parse_again(
    answers: dict[Slot, dict[str, Any]],
    history: History,
    journal: Journal[ConversationRecord],
    plan: Plan,
) -> None:
    """Read each one-turn reply as today's parser does. An attempt that was edited stays."""
    for slot, answer in history.answers.items():
        record = journal.get((plan.digest, *slot, answer.get("prompt"), 0))
        reply = record.reply if record else None
        if reply and reply.finish is Finish.COMPLETE and answers.get(slot) == answer:
            rest = {name: value for name, value in answer.items() if name not in _PARSED_FIELDS}
            answers[slot] = attempt_from_reply(reply.text, plan.method.judged_as) | rest


@dataclass
class _Run:
    """Fills the missing slots of `answers`, several at once, until the budget halts it."""

    attempt: Callable[[str, int], Awaitable[dict[str, Any]]]
    answers: dict[Slot, dict[str, Any]]
    history: History
    budget: Budget
    tally: Tally
    on_progress: Callable[[int, int, str], None]
    unanswered_in_a_row: int = 0
    shown: tuple[int, Usage] | None = None

    async def complete(self, slots: Sequence[Slot], concurrency: int) -> Tally:
        for slot in self.answers.keys() & slots:
            self.tally.count(self.answers[slot])
        self.tally.reused = self.tally.done
        self._show()
        to_do = iter([slot for slot in slots if slot not in self.answers])
        # One brief outage can fail every request in flight.
        max_unanswered = max(MAX_UNANSWERED_IN_A_ROW, concurrency)
        count = min(concurrency, len(slots))
        workers = [asyncio.create_task(self._work(to_do, max_unanswered)) for _ in range(count)]
        try:
            ended, running = await asyncio.wait(workers, return_when=asyncio.FIRST_EXCEPTION)
            self.budget.halted = True
            if running:  # one has failed, and the others may yet journal their replies
                await asyncio.wait(running, timeout=_GRACE_SECONDS)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        for worker in ended:
            worker.result()
        return self.tally

    async def _work(self, to_do: Iterator[Slot], max_unanswered: int) -> None:
        for slot in to_do:
            try:
                self.answers[slot] = await self.attempt(*slot)
                self.unanswered_in_a_row = 0
                self.tally.count(self.answers[slot])
            except Halted:
                return
            except Unanswered as failure:
                self.tally.unanswered = self.tally.unanswered or f"{slot[0]}: {failure}"
                self.unanswered_in_a_row += 1
                self.budget.halted |= self.unanswered_in_a_row >= max_unanswered
            except RefuteError:
                self.budget.halted = True
                raise
            finally:
                self._show()

    def _show(self) -> None:
        tally = self.tally
        tally.usage = self.history.usage
        if self.shown != (tally.done, tally.usage):
            self.shown = (tally.done, tally.usage)
            self.on_progress(tally.done, tally.total, tally.usage.describe())
