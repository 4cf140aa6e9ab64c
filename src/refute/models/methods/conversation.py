"""An append-only conversation with a model, so that a journal can replay it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from refute.core.program import Program
from refute.core.tool import ToolResult
from refute.models.chat import Ask, Finish, Message, Reply, ToolCall
from refute.models.methods.replies import parse_reply, unfinished_attempt
from refute.models.methods.text_calls import calls_in_text
from refute.storage.text import encodable

# Some services refuse a conversation that holds an empty message.
NO_ANSWER = "(no answer)"


class Conversation:
    """`failure` is the error attempt for the reply that ended it, if one did."""

    def __init__(self, opening: Sequence[Message], ask: Ask) -> None:
        self.messages = list(opening)
        self._ask = ask
        self.failure: dict[str, Any] = {}

    async def actions(self) -> Mapping[str, Program] | None:
        """Ask for the next reply and return its actions, or None if it is not complete."""
        if not (reply := await self._complete_reply()):
            return None
        answer = parse_reply(reply.text)
        self.messages.append(Message("assistant", encodable(answer.text) or NO_ANSWER))
        return answer.actions

    async def tool_calls(self) -> Sequence[ToolCall] | None:
        """Ask for the next reply and return its calls, or None if it is not complete.

        Where the server has parsed none, those in the reply's text count. They have no id.
        """
        if not (reply := await self._complete_reply()):
            return None
        text, calls = encodable(parse_reply(reply.text).text), self._with_own_ids(reply.tool_calls)
        said = text if calls else text or NO_ANSWER
        self.messages.append(Message("assistant", said, calls, echo=reply.echo))
        return calls or calls_in_text(text)

    def answer(self, calls: Sequence[ToolCall], results: Sequence[ToolResult]) -> None:
        """Calls that were made in text are answered in text."""
        pairs = [
            (call, encodable(result.text)) for call, result in zip(calls, results, strict=True)
        ]
        if self.messages[-1].tool_calls:
            self.messages += [Message("tool", text, call_id=c.id, tool=c.name) for c, text in pairs]
        else:
            self.say("\n\n".join(f"Result of {call.name}:\n{text}" for call, text in pairs))

    def add_to_system(self, text: str) -> None:
        """Only before the first request."""
        self.messages[0] = Message("system", f"{self.messages[0].content}\n\n{text}")

    def say(self, text: str) -> None:
        self.messages.append(Message("user", encodable(text)))

    async def _complete_reply(self) -> Reply | None:
        reply = await self._ask(tuple(self.messages))
        if reply.finish is Finish.COMPLETE:
            return reply
        self.failure = unfinished_attempt(reply)
        return None

    def _with_own_ids(self, calls: Sequence[ToolCall]) -> tuple[ToolCall, ...]:
        """A missing or repeated id is replaced by nine letters and digits, as Mistral demands."""
        used = {"", *(call.id for message in self.messages for call in message.tool_calls)}
        fresh = (name for number in count(1) if (name := f"call{number:05}") not in used)
        named = []
        for call in calls:
            named.append(replace(call, id=next(fresh)) if call.id in used else call)
            used.add(named[-1].id)
        return tuple(named)
