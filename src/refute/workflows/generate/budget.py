"""Keeps a run's spending within --max_cost, with many requests in flight."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from refute.core.errors import InputError
from refute.models.chat import CHARACTERS_PER_TOKEN, Ask, GaveUp, Message, Reply
from refute.workflows.generate.journal_records import History, Usage

# Each has been through all of its retries, so this many mean that the service is down.
MAX_UNANSWERED_IN_A_ROW = 8


class Halted(Exception):
    """The run is ending, so no further request is made."""


class Budget:
    """`price` is in dollars for a million tokens in and out, for a service that names no cost.

    `overhead` counts the characters that each request sends beside its messages.
    """

    def __init__(
        self,
        ask: Ask,
        history: History,
        max_cost: float | None,
        price: Sequence[float] | None,
        overhead: int = 0,
    ) -> None:
        self._overhead = overhead
        self._ask, self._spent, self._max_cost, self._price = ask, history.usage, max_cost, price
        if history.unpriced_usage.replies:
            self._spent += Usage(cost=self._cost(history.unpriced_usage))
        self._in_flight = 0
        self._answered = asyncio.Event()
        self._unpriced = False
        self.halted = False

    async def ask(self, messages: Sequence[Message]) -> Reply:
        while self._in_flight and not self._has_room():
            self._answered.clear()
            await self._answered.wait()
        if self._max_cost is not None and self._unpriced:
            raise InputError("the service names no cost, so --max_cost needs --price IN OUT")
        self.halted |= not self._has_room()
        if self.halted:
            raise Halted
        self._in_flight += 1
        try:
            reply = self._priced(await self._ask(messages), messages)
            self._spent += Usage(1, cost=reply.cost)
            self._unpriced |= self._spent.cost is None and bool(reply.text or reply.tool_calls)
            return reply
        except GaveUp as failure:
            failure.spent = self._priced(failure.spent)
            self._spent += Usage(1, cost=failure.spent.cost) if failure.spent.cost else Usage()
            raise
        finally:
            self._in_flight -= 1
            self._answered.set()

    def _has_room(self) -> bool:
        """Requests in flight count at the mean cost so far. Until that is known, one goes alone."""
        if self._max_cost is None:
            return True
        if self._spent.cost is None:
            return not self._in_flight
        return self._spent.cost * (1 + self._in_flight / self._spent.replies) < self._max_cost

    def _priced(self, reply: Reply, messages: Sequence[Message] = ()) -> Reply:
        if reply.cost is not None:
            return reply
        if reply.input_tokens or reply.output_tokens or not reply.characters:
            return replace(reply, cost=self._cost(reply))
        # The server counts no tokens. Without an estimate, the limit would never be reached.
        sent = sum((each.characters for each in messages), self._overhead) / CHARACTERS_PER_TOKEN
        written = reply.characters / CHARACTERS_PER_TOKEN
        return replace(reply, cost=self._cost(Usage(1, round(sent), round(written))))

    def _cost(self, used: Reply | Usage) -> float | None:
        if self._price is None:
            return None
        return (used.input_tokens * self._price[0] + used.output_tokens * self._price[1]) / 1e6
