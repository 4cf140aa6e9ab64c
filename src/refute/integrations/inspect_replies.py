"""Inspect's model outputs as replies, and the faults of a service that Inspect passes as outputs.

Inspect raises most errors. But it turns some into an output that holds the error's text, gives a
reply that broke off the stop reason `unknown`, and takes an empty reply as it comes.
"""

import json
import re
from collections.abc import Sequence
from typing import TypeVar

from refute.core.extras import from_extra
from refute.models.chat import Finish, Message, Reply, ToolCall
from refute.models.client import cut_prompts, faults
from refute.storage.text import encodable

with from_extra("inspect"):
    from inspect_ai.event import ErrorEvent, ModelEvent, SampleLimitEvent
    from inspect_ai.log import transcript
    from inspect_ai.model import ChatMessage, ContentReasoning, ModelOutput

E = TypeVar("E")

_PLAIN_END = re.compile(r"</(action|tool_call)>[\s`]*\Z")
_FINISHES = {
    "max_tokens": Finish.CUT_SHORT,
    "model_length": Finish.CONTEXT_FULL,
    "content_filter": Finish.REFUSED,
}


def reply_of(output: ModelOutput) -> Reply:
    if output.empty:
        return Reply("")
    finish = _FINISHES.get(output.stop_reason, Finish.COMPLETE)
    calls = tuple(
        ToolCall(each.id, encodable(each.function), each.parse_error or json.dumps(each.arguments))
        for each in output.message.tool_calls or ()
    )
    return Reply(encodable(output.completion), finish=finish, tool_calls=calls)


def passing_fault(output: ModelOutput) -> str | None:
    """Why the output is not the model's reply, if the same request may well get one."""
    if output.empty:
        return "the reply was empty"
    if output.message.tool_calls:
        return None
    # Some servers name no stop reason at all, so a reply that plainly reached its end counts.
    if output.stop_reason == "unknown" and not _PLAIN_END.search(output.completion):
        return "the reply broke off"
    thought = any(isinstance(part, ContentReasoning) for part in output.message.content)
    thought |= bool(output.usage and output.usage.reasoning_tokens)
    if output.stop_reason in ("stop", "tool_calls") and not (output.completion.strip() or thought):
        return "the reply was empty"
    return None


def lasting_fault(output: ModelOutput) -> str | None:
    """Why the output of this sample's last request is the fault of the server or the account."""
    if output.empty or not (request := _last(ModelEvent)):
        return None
    text = output.completion
    if output.usage:
        tokens = output.input_context_tokens or output.usage.input_tokens
        if cut_prompts.is_surely_cut(_plain(request.input), tokens):
            return f"the server cut the prompt to {tokens:,} tokens. {cut_prompts.ADVICE}"
    elif output.stop_reason == "model_length":
        room = faults.room_left(text)
        if room or (room is None and request.config.max_tokens):
            return f"{text} Give the server a larger context, or set a lower --max-tokens"
    # Inspect takes every invalid request with this word for moderation, even a blocked key's.
    elif output.stop_reason == "content_filter" and "blocked" in text:
        fault = faults.classify(400, text, told_to_wait=False)
        return None if fault is faults.Fault.MODERATED else text
    return None


def why_unanswered() -> str | None:
    """Why this sample ended without the model's say, if an error or the service ended it."""
    if failed := _last(ErrorEvent):
        return failed.error.message
    # Unlike the other limits, this one counts the time spent on retries and in queues.
    if (limit := _last(SampleLimitEvent)) and limit.type == "time":
        return limit.message
    if not (request := _last(ModelEvent)):
        return None
    return request.error or passing_fault(request.output) or lasting_fault(request.output)


def _last(kind: type[E]) -> E | None:
    """This sample's last event of that kind."""
    found = transcript().history.find_last(lambda event: isinstance(event, kind))
    return found if isinstance(found, kind) else None


def _plain(messages: Sequence[ChatMessage]) -> list[Message]:
    return [Message(each.role, each.text) for each in messages]
