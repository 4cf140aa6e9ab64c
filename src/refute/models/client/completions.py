"""Reading a response's body, whole or streamed. No field's presence or type is trusted."""

import json
import re
from dataclasses import dataclass
from typing import Any

from refute.models.chat import Finish, ToolCall
from refute.models.client.messages import read_echo, read_tool_calls, well_formed

# Beyond any real count or price, and small enough that sums stay finite.
_MAX_NUMBER = 1e15
_INTERRUPTED = "error|abort|cancel|time_?out|insufficient|^other$"


@dataclass(frozen=True)
class Completion:
    """A parsed body. `whole` is false if it has no choice, or is a stream that broke off."""

    text: str
    thoughts: str
    refusal: str
    finish_reason: str
    whole: bool
    error: dict[str, Any] | None
    input_tokens: int
    output_tokens: int
    reasoning_tokens: int
    cost: float | None
    from_ollama: bool
    tool_calls: tuple[ToolCall, ...]
    echo: str

    @property
    def is_empty(self) -> bool:
        return not (self.text.strip() or self.tool_calls)

    @property
    def broke_off(self) -> bool:
        """Whether the service ended the reply: it says so, or gives no text and an odd reason."""
        reason = self.finish_reason
        unexplained = self.is_empty and reason not in ("", "stop", "eos", "end_turn")
        by_service = unexplained or re.search(_INTERRUPTED, reason) is not None
        return by_service and self.finish(None) is Finish.COMPLETE

    def finish(self, token_limit: float | None) -> Finish:
        reason, empty = self.finish_reason, self.is_empty
        if reason.startswith(("content_filter", "safety", "refusal")) or (self.refusal and empty):
            return Finish.REFUSED
        out_of_tokens = empty and token_limit and self.output_tokens >= token_limit
        if out_of_tokens or reason in ("length", "max_tokens", "model_length"):
            return Finish.CUT_SHORT
        return Finish.COMPLETE


def read_completion(body: str) -> Completion:
    # The body decides the format: servers stream unasked, and send a stream's errors as JSON.
    document = _json(body)
    chunks, done = _events(body) if document is None else ([document], True)
    messages: list[dict[str, Any]] = []
    usage: dict[str, Any] = {}
    error, finish = None, ""
    for chunk in map(_first, chunks):
        if choice := _first(chunk.get("choices")):
            messages.append(_first(choice.get("message") or choice.get("delta")))
        finish = _text(choice.get("finish_reason")).lower() or finish
        usage = _first(chunk.get("usage")) or usage
        error = error or _error(chunk) or _error(choice)

    input_tokens = _count(usage.get("prompt_tokens"))
    # Thoughts that are left out of completion_tokens still show in the total.
    beyond_input = _count(usage.get("total_tokens")) - input_tokens if input_tokens else 0
    details = _first(usage.get("completion_tokens_details"))
    return Completion(
        text=well_formed("".join(_text(message.get("content")) for message in messages)),
        thoughts=well_formed("".join(map(_thoughts, messages))),
        refusal=well_formed("".join(_text(message.get("refusal")) for message in messages)),
        finish_reason=finish,
        whole=bool(messages) and (done or bool(finish)),
        error=error,
        input_tokens=input_tokens,
        output_tokens=max(_count(usage.get("completion_tokens")), beyond_input),
        reasoning_tokens=_count(details.get("reasoning_tokens")),
        cost=number(usage.get("cost")),
        from_ollama=any(_first(each).get("system_fingerprint") == "fp_ollama" for each in chunks),
        tool_calls=read_tool_calls(messages, streamed=document is None),
        echo=read_echo(messages),
    )


def number(value: object) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        amount = float(value)
    except (ValueError, OverflowError):
        return None
    return amount if 0 <= amount < _MAX_NUMBER else None


def _count(value: object) -> int:
    return int(number(value) or 0)


def _json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _events(body: str) -> tuple[list[Any], bool]:
    """A stream's chunks, and whether it reached its end mark."""
    chunks: list[Any] = []
    pending = ""
    # Not splitlines, which also splits at U+2028 inside a JSON string.
    for line in re.split("\r\n|\r|\n", body):
        if not line.startswith("data:"):
            continue
        pending += line[5:].strip()
        if pending == "[DONE]":
            return chunks, True
        if (chunk := _json(pending)) is not None:
            chunks.append(chunk)
            pending = ""
    return chunks, False


def _first(value: object) -> dict[str, Any]:
    """The object itself, or a list's first: Gemini wraps its errors in a list."""
    if isinstance(value, list) and value:
        value = value[0]
    return value if isinstance(value, dict) else {}


def _error(holder: dict[str, Any]) -> dict[str, Any] | None:
    if error := holder.get("error"):
        return _first(error) or {"message": _text(error)}
    return holder if holder.get("object") == "error" else None


def _text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    said = (part for part in parts if not _is_thought(part))
    texts = (part.get("text") if isinstance(part, dict) else part for part in said)
    return "".join(text for text in texts if isinstance(text, str))


def _is_thought(part: object) -> bool:
    return isinstance(part, dict) and part.get("type") in ("thinking", "reasoning")


def _thoughts(message: dict[str, Any]) -> str:
    content = message.get("content")
    parts = filter(_is_thought, content if isinstance(content, list) else [])
    return (
        _text(message.get("reasoning"))
        or _text(message.get("reasoning_content"))
        or "".join(_text(part.get("thinking") or part.get("text")) for part in parts)
    )
