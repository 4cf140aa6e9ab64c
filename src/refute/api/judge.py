"""The public Judge class."""

import asyncio
from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from typing import Any, Self

from refute.core.attempt import Attempt
from refute.core.settings import Machine, Settings
from refute.core.task import Task
from refute.core.verdict import Verdict
from refute.workers.session import AttemptJob, Session, number_repeats

_TaskLike = Task | Mapping[str, Any]
_AttemptLike = Attempt | Mapping[str, Any]


class Judge:
    """Judges inputs and attempts in sandboxed worker processes, which stay warm until close().

    The options are those of `refute eval`. A task is a Task or its row, and an attempt is an
    Attempt or its JSON form. One Judge serves any number of threads. A method raises InputError
    for a malformed argument, and MachineError if this machine cannot judge at all.
    """

    def __init__(
        self,
        *,
        jobs: int | None = None,
        runs_per_eval: int = Settings.runs_per_eval,
        randsearch_timeout: float = Settings.randsearch_timeout,
        max_rounds: int | None = None,
        seed: int = Settings.seed,
        checker: str = Settings.checker,
        limits: str = Settings.limits,
        cxx: str | None = None,
        python: str | None = None,
        unsafe_no_sandbox: bool = False,
    ) -> None:
        settings = Settings(runs_per_eval, randsearch_timeout, max_rounds, seed, checker, limits)
        self._session = Session(Machine(cxx, python, unsafe_no_sandbox), settings, jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def close(self) -> None:
        """Stop the workers, and cancel the calls that are waiting or running."""
        self._session.pool.close()

    def check_input(self, task: _TaskLike, input: str | bytes) -> Verdict:
        """Decide whether the input is a counterexample."""
        return self._check(task, input).result()

    def evaluate(self, task: _TaskLike, attempt: _AttemptLike) -> Verdict:
        """Run the attempt, and judge the input that it gives."""
        return self._session.evaluate(_jobs([(task, attempt)])[0]).result()

    def evaluate_many(self, pairs: Iterable[tuple[_TaskLike, _AttemptLike]]) -> list[Verdict]:
        """Evaluate (task, attempt) pairs in parallel. The verdicts keep their order."""
        verdicts = dict(self._session.evaluate_all(_jobs(pairs)))
        return [verdicts[position] for position in range(len(verdicts))]

    async def acheck_input(self, task: _TaskLike, input: str | bytes) -> Verdict:
        return await asyncio.wrap_future(self._check(task, input))

    async def aevaluate(self, task: _TaskLike, attempt: _AttemptLike) -> Verdict:
        return (await self.aevaluate_many([(task, attempt)]))[0]

    async def aevaluate_many(
        self, pairs: Iterable[tuple[_TaskLike, _AttemptLike]]
    ) -> list[Verdict]:
        futures = [asyncio.wrap_future(self._session.evaluate(each)) for each in _jobs(pairs)]
        return await asyncio.gather(*futures)

    def _check(self, task: _TaskLike, given: str | bytes) -> Future[Verdict]:
        encoded = given.encode(errors="surrogatepass") if isinstance(given, str) else bytes(given)
        return self._session.check_input(_task(task), encoded)


def _task(task: _TaskLike) -> Task:
    return task if isinstance(task, Task) else Task.from_row(task)


def _jobs(pairs: Iterable[tuple[_TaskLike, _AttemptLike]]) -> list[AttemptJob]:
    return number_repeats(
        (_task(task), attempt if isinstance(attempt, Attempt) else Attempt.from_json(attempt))
        for task, attempt in pairs
    )
