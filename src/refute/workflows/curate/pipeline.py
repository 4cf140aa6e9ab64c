"""The paper's pipeline: each step rules on the candidates that the steps before it have left."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from refute.core.errors import InputError
from refute.core.task import Task
from refute.storage.journal import Journal
from refute.tasks import Skipped, TaskSet
from refute.tasks.sources.packages.opening import Packages, holds_packages
from refute.workers.session import Session
from refute.workflows.curate.candidates import Candidate, rule_on_rivals
from refute.workflows.curate.journaled_calls import CallRecord, JournaledCalls, Model
from refute.workflows.curate.step_runner import StepRunner
from refute.workflows.curate.steps import Rules, Step, StepOutcome
from refute.workflows.generate.journal_records import Usage

OnProgress = Callable[[Step, int, int], None]


@dataclass(frozen=True)
class Curation:
    """`unread` are the rows that were malformed, and `repeated` the ids already released."""

    candidates: Sequence[Candidate]
    unread: Sequence[Skipped]
    repeated: Sequence[str]
    rules: Rules
    model: str | None
    seed: int
    usage: Usage

    @property
    def kept(self) -> list[Candidate]:
        return [each for each in self.candidates if each.stopped_at is None]

    def funnel(self) -> list[list[str | int]]:
        """For each step: its name, how many it dropped, left, and left untested, and why."""
        rows: list[list[str | int]] = []
        for step in self.rules.steps:
            counts = Counter(c.rulings[step].outcome for c in self.candidates if step in c.rulings)
            dropped, untested = counts[StepOutcome.DROPPED], counts[StepOutcome.UNTESTED]
            left = counts[StepOutcome.PASSED] + untested
            rows.append([step, dropped, left, untested, step.summary])
        return [["candidates", "", len(self.candidates), "", ""], *rows]


FUNNEL_HEADER = ("step", "dropped", "left", "untested", "what it drops")


async def curate(
    session: Session,
    machine: dict[str, object],
    journal: Journal[CallRecord],
    tasks: TaskSet,
    released: Sequence[Task],
    rules: Rules,
    model: Model | None,
    on_progress: OnProgress,
) -> Curation:
    """Take the tasks through the steps. `machine` is the result of `Evaluator.describe`."""
    calls = JournaledCalls(session, journal, machine["fingerprint"], model)
    asked = model and {"name": model.name, "sampling": model.sampling}
    scope = {"tasks": tasks.describe(), "rules": asdict(rules), "model": asked}
    journal.begin({**scope, "settings": asdict(session.settings), "machine": machine})
    ids = {task.problem_id for task in released}
    candidates, unread = [], list(tasks.skipped)
    for task in (task for task in tasks.values() if task.problem_id not in ids):
        try:
            candidates.append(Candidate.of(task))
        except InputError as error:
            unread.append(Skipped(task.problem_id, str(error)))

    source = Path(tasks.source).expanduser()
    from_packages = tasks.source != "starter" and holds_packages(source)
    with Packages(source) if from_packages else contextlib.nullcontext() as packages:
        runner, left = StepRunner(calls, rules, packages), candidates
        for step in rules.steps:
            if step is Step.BEST:
                rulings = rule_on_rivals(left, released, rules.per_problem)
                for candidate, ruling in zip(left, rulings, strict=True):
                    candidate.rulings[step] = ruling
            else:
                await _take_step(runner, step, left, on_progress)
            left = [each for each in left if each.stopped_at is None]
    repeated = [name for name in tasks if name in ids]
    name = model.name if model else None
    return Curation(candidates, unread, repeated, rules, name, session.settings.seed, calls.usage)


async def _take_step(
    runner: StepRunner, step: Step, candidates: Sequence[Candidate], on_progress: OnProgress
) -> None:
    to_do, done = iter(candidates), 0

    async def work() -> None:
        nonlocal done
        for candidate in to_do:
            candidate.rulings[step] = await runner.rule(step, candidate)
            done += 1
            on_progress(step, done, len(candidates))

    on_progress(step, 0, len(candidates))
    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(min(runner.calls.concurrency, len(candidates))):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
