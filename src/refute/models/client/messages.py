"""Messages, tools and tool calls in the protocol's JSON. No field of a reply is trusted."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_core import from_json

from refute.core.tool import ToolDefinition
from refute.models.chat import Message, ToolCall

# OpenAI refuses a conversation that holds a call with a longer name.
_MAX_NAME_CHARACTERS = 64
# The fields of OpenRouter's `reasoning_details` that a stream sends in pieces.
_STREAMED_DETAILS = ("text", "summary")


def well_formed(text: str) -> str:
    """Join surrogate pairs that a stream split, and replace the halves that stay alone."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def written_tools(tools: Sequence[ToolDefinition]) -> dict[str, Any]:
    """The request's field for them, if there are any."""
    listed = [{"type": "function", "function": vars(each)} for each in tools]
    return {"tools": listed} if tools else {}


def written_message(message: Message) -> dict[str, Any]:
    written: dict[str, Any] = {"role": message.role, "content": well_formed(message.content)}
    if message.tool_calls:
        written["content"] = written["content"] or None
        written["tool_calls"] = [_written_call(sendable(each)) for each in message.tool_calls]
    if message.call_id:
        written["tool_call_id"] = message.call_id
    return written | _object(message.echo)


def sendable(call: ToolCall) -> ToolCall:
    """Servers parse the calls in a conversation, and refuse it whole if one is malformed."""
    name = re.sub(r"[^\w-]", "_", call.name[:_MAX_NAME_CHARACTERS], flags=re.ASCII) or "_"
    return replace(call, name=name, arguments=call.arguments if _object(call.arguments) else "{}")


def _written_call(call: ToolCall) -> dict[str, Any]:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function} | _object(call.echo)


@dataclass
class _PartialCall:
    index: object
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    echo: str = ""


def read_tool_calls(
    messages: Sequence[Mapping[str, Any]], *, streamed: bool
) -> tuple[ToolCall, ...]:
    """The calls in a reply's one message, or in the pieces of a streamed one."""
    calls: list[_PartialCall] = []
    latest: dict[object, _PartialCall] = {}
    for piece in _listed(messages, "tool_calls"):
        function = found if isinstance(found := piece.get("function"), dict) else {}
        index = place if isinstance(place := piece.get("index"), int) else None
        call_id, name = _string(piece.get("id")), _string(function.get("name"))
        call = latest.get(index) if streamed else None
        # Some servers give each call the same index or none, and some repeat the id in each piece.
        if not call or (name and call.name and _begins_another(call, call_id)):
            calls.append(call := _PartialCall(index))
            latest[index] = call
        call.id, call.name = call.id or call_id, call.name or name
        if given := function.get("arguments"):
            call.arguments.append(given if isinstance(given, str) else json.dumps(given))
        if extra := piece.get("extra_content"):
            call.echo = json.dumps({"extra_content": extra})
    return tuple(
        ToolCall(*map(well_formed, (c.id, c.name, "".join(c.arguments).strip() or "{}", c.echo)))
        for c in calls
    )


def _begins_another(call: _PartialCall, call_id: str) -> bool:
    return call.index is None or call_id not in ("", call.id)


def read_echo(messages: Sequence[Mapping[str, Any]]) -> str:
    """What a service needs to see again, so that its model can go on thinking after a tool call.

    That is `reasoning_details` at OpenRouter, `reasoning_content` at DeepSeek, and at Gemini
    `extra_content`, which holds a thought signature.
    """
    extras = (each["extra_content"] for each in messages if each.get("extra_content"))
    thoughts = "".join(_string(each.get("reasoning_content")) for each in messages)
    echo = {
        "reasoning_details": _joined_details(messages),
        "reasoning_content": well_formed(thoughts),
        "extra_content": next(extras, None),
    }
    kept = {name: value for name, value in echo.items() if value}
    return json.dumps(kept) if kept else ""


def _joined_details(messages: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """A signature holds for a whole block of thought, so a stream's pieces are joined again."""
    blocks: list[dict[str, Any]] = []
    for piece in _listed(messages, "reasoning_details"):
        last = blocks[-1] if blocks and len(messages) > 1 else {}
        is_open = last.keys() & _STREAMED_DETAILS and not last.get("signature")
        if is_open and all(last.get(name) == piece.get(name) for name in ("type", "index")):
            texts = {n: _string(last.get(n)) + _string(piece.get(n)) for n in _STREAMED_DETAILS}
            last |= {name: value for name, value in (piece | texts).items() if value}
        else:
            blocks.append(dict(piece))
    return blocks


def _listed(messages: Sequence[Mapping[str, Any]], name: str) -> Iterator[dict[str, Any]]:
    for message in messages:
        if isinstance(items := message.get(name), list):
            yield from (each for each in items if isinstance(each, dict))


def _string(value: object) -> str:
    return value if isinstance(value, str) else ""


def _object(text: str) -> dict[str, Any]:
    try:
        # As strict as a server's parser, which takes no NaN and no half of a surrogate pair.
        value = from_json(text or "{}", allow_inf_nan=False)
    except (ValueError, TypeError):
        return {}
    return value if isinstance(value, dict) else {}
