"""Holds a run's spending to a limit, with many requests under way."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from refute.core.errors import InputError
from refute.models.chat import CHARACTERS_PER_TOKEN, Ask, Message, Reply
from refute.models.client.client import GaveUp
from refute.workflows.generate.reply_journal import Usage


class Halted(Exception):
    """The run is ending, so no further request is made."""


class Budget:
    """`price` is in dollars for a million tokens in and out, for a service that names no cost.

    `unpriced` is the part of `spent` that was recorded with no cost.
    """

    def __init__(
        self,
        ask: Ask,
        spent: Usage,
        unpriced: Usage,
        max_cost: float | None,
        price: tuple[float, float] | None,
    ) -> None:
        self._ask, self._spent, self._max_cost, self._price = ask, spent, max_cost, price
        if unpriced.replies:
            self._spent += Usage(cost=self._cost(unpriced))
        self._under_way = 0
        self._answered = asyncio.Event()
        self._unpriced = False
        self.halted = False

    async def ask(self, messages: Sequence[Message]) -> Reply:
        while self._under_way and not self._has_room():
            self._answered.clear()
            await self._answered.wait()
        if self._max_cost is not None and self._unpriced:
            raise InputError("the service names no cost, so --max_cost needs --price IN OUT")
        if not self._has_room():
            self.halted = True
        if self.halted:
            raise Halted
        self._under_way += 1
        try:
            reply = self._priced(await self._ask(messages), messages)
            self._spent += Usage(1, cost=reply.cost)
            self._unpriced |= self._spent.cost is None and bool(reply.text)
            return reply
        except GaveUp as failure:
            failure.spent = self._priced(failure.spent)
            self._spent += Usage(1, cost=failure.spent.cost) if failure.spent.cost else Usage()
            raise
        finally:
            self._under_way -= 1
            self._answered.set()

    def _has_room(self) -> bool:
        """Requests under way count at the mean cost so far. Until that is known, one goes alone."""
        if self._max_cost is None:
            return True
        if self._spent.cost is None:
            return not self._under_way
        return self._spent.cost * (1 + self._under_way / self._spent.replies) < self._max_cost

    def _priced(self, reply: Reply, messages: Sequence[Message] = ()) -> Reply:
        if reply.cost is not None:
            return reply
        if reply.input_tokens or reply.output_tokens or not (reply.text or reply.thoughts):
            return replace(reply, cost=self._cost(reply))
        # Were a server that counts no tokens taken at its word, no limit would ever be reached.
        sent = sum(len(message.content) for message in messages) / CHARACTERS_PER_TOKEN
        written = (len(reply.text) + len(reply.thoughts)) / CHARACTERS_PER_TOKEN
        return replace(reply, cost=self._cost(Usage(1, round(sent), round(written))))

    def _cost(self, used: Reply | Usage) -> float | None:
        if self._price is None:
            return None
        return (used.input_tokens * self._price[0] + used.output_tokens * self._price[1]) / 1e6
