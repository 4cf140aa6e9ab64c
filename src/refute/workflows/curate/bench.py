"""The workers and the model, behind a journal, so that nothing is run or paid for twice.

Each record is {"key": ..., "value": ...}, and the key is a digest of all that decides the value.
"""

import asyncio
import hashlib
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, TypeVar

from refute.core.digest import digest
from refute.core.errors import MachineError
from refute.core.task import Task
from refute.core.version import VERSION
from refute.models.chat import Ask, Finish, Message, Reply, Unanswered
from refute.storage.journal import Log
from refute.workers.session import Session
from refute.workflows.generate.reply_journal import Usage

T = TypeVar("T")

# Each has been through minutes of retries, so the service is down.
_UNANSWERED_IN_A_ROW = 8


@dataclass(frozen=True)
class Model:
    """`sampling` is whatever else decides its replies."""

    name: str
    ask: Ask
    sampling: object = None
    concurrency: int = 8


class Bench:
    """`usage` counts the replies that this start asked for. An exception is never remembered."""

    def __init__(
        self, session: Session, log: Log, fingerprint: object, model: Model | None
    ) -> None:
        self._session, self._log, self.model = session, log, model
        self._context = digest(VERSION, fingerprint, session.settings)
        self._places = {
            record["key"]: place
            for record, place in log.records()
            if isinstance(record.get("key"), str) and "value" in record
        }
        self._making: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._workers = asyncio.Semaphore(session.pool.window)
        self._requests = asyncio.Semaphore(model.concurrency if model else 1)
        self.width = session.pool.window + (model.concurrency if model else 0)
        self._unanswered = 0
        self.usage = Usage()

    async def run(self, function: Callable[..., T], task: Task, *arguments: object) -> T:
        """Call it on a worker's Evaluator. What it returns must come back from JSON the same."""
        task = replace(task, row={})

        async def make() -> T:
            async with self._workers:
                future = self._session.pool.submit(function, task, *arguments)
                return await asyncio.wrap_future(future)

        named = [hashlib.sha256(a).hexdigest() if isinstance(a, bytes) else a for a in arguments]
        result: T = await self._remembered(
            digest(self._context, function.__name__, task, named), make
        )
        return result

    def asker(self, draft: int = 0) -> Ask:
        """The same messages get the same reply, within one `draft`."""
        model = self.model
        assert model, "only steps that have a model ask"

        async def ask(messages: Sequence[Message]) -> Reply:
            key = digest(model.name, model.sampling, draft, messages)
            stored = await self._remembered(key, lambda: self._reply(model, messages))
            return Reply(**stored | {"finish": Finish(stored["finish"])})

        return ask

    async def _reply(self, model: Model, messages: Sequence[Message]) -> dict[str, Any]:
        async with self._requests:
            try:
                reply = asdict(await model.ask(messages))
            except Unanswered as error:
                self._unanswered += 1
                if self._unanswered >= _UNANSWERED_IN_A_ROW:
                    raise MachineError(f"{error}. The same command goes on from here.") from None
                raise
        self._unanswered = 0
        self.usage += Usage.of(reply)
        return reply

    async def _remembered(self, key: str, make: Callable[[], Awaitable[object]]) -> Any:
        # The tasks of one problem ask for the same generator at the same moment.
        async with self._making[key]:
            if key in self._places:
                return self._log.read(self._places[key])["value"]
            value = json.loads(json.dumps(await make()))
            self._places[key] = self._log.append({"key": key, "value": value})
            return value
