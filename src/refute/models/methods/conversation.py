"""An append-only conversation with a model, so that a journal can replay it."""

from collections.abc import Mapping, Sequence
from typing import Any

from refute.core.program import Program
from refute.models.chat import Ask, Finish, Message
from refute.models.methods.replies import parse_reply, unfinished_attempt
from refute.storage.text import encodable


class Conversation:
    """`failure` is the error attempt for the reply that ended it, if one did."""

    def __init__(self, opening: Sequence[Message], ask: Ask) -> None:
        self.messages = list(opening)
        self._ask = ask
        self.failure: dict[str, Any] = {}

    async def actions(self) -> Mapping[str, Program] | None:
        """Ask for the next reply and return its actions, or None if it is not complete."""
        reply = await self._ask(tuple(self.messages))
        if reply.finish is not Finish.COMPLETE:
            self.failure = unfinished_attempt(reply)
            return None
        answer = parse_reply(reply.text)
        # Some services refuse a conversation that holds an empty message.
        self.messages.append(Message("assistant", encodable(answer.text) or "(no answer)"))
        return answer.actions

    def say(self, text: str) -> None:
        self.messages.append(Message("user", encodable(text)))
