"""What a service's error means. The status alone is ambiguous, so the message is read too.

Only MODERATED and CONTEXT_FULL can count against the model, so each needs the error to say that
this prompt is the cause. An error in unknown words is never one of them.
"""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from refute.models.client.completions import number
from refute.models.client.services import OPENROUTER, Service


class Fault(Enum):
    TRANSIENT = auto()
    CACHE_FULL = auto()
    CONTEXT_FULL = auto()
    MODERATED = auto()
    BLOCKED = auto()
    KEY = auto()
    CREDIT = auto()
    MODEL = auto()
    ADDRESS = auto()
    NO_TOOLS = auto()
    BAD_CALL = auto()
    REJECTED = auto()


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_CONTEXT = _any_of(
    "context_length_exceeded|exceed_context_size|string_too_long",
    "maximum (context|model|prompt) length|context length is only|longer than the max",
    "(exceed|longer than|greater than|overflow).{0,60}context[ _](length|size|window|limit)",
    "context (length|size|window).{0,30}exceeded",
    "(prompt|input).{0,30} is too long|input token count.{0,40}exceeds",
    "input length of input_ids is|predefined maximum length|`max_new_tokens` must be <=",
    r"prompt has \d+ tokens, but the model takes at most",
)
# A 5xx is the server's own trouble, unless it has measured this request against the context.
_MEASURED = _any_of("exceed_context_size|request exceeds the available|maximum context length")
# llama.cpp says this to every active request when the cache that they share is full.
_CACHE_FULL = _any_of("context size has been exceeded")
_CONTEXT_TOKENS = re.compile(r"context length (?:is|of) (?:only )?(\d{1,9})")
_PROMPT_TOKENS = re.compile(r"\b(\d{1,9}) (?:in the messages|input tokens|of text input)")
_MODERATED = _any_of(
    r"(^|\| )(content_filter|content_policy_violation|refusal|flagged_input)\b|prohibited_content",
    r"\b(input|prompt|message|content) (was|is|has been) (flagged|filtered)",
)
_KEY = _any_of(
    "api[_ ]key[_ ](invalid|not valid|expired)|(invalid|incorrect|pass a valid)[_ ]api[_ ]key",
    "missing (or invalid )?authorization",
)
# Not "exceeded your current quota": Gemini says that of a limit for each minute.
_CREDIT = _any_of(
    "insufficient[_ ](quota|credit|balance)|credit balance is too low|key limit exceeded",
    "billing_(hard_limit|not_active)|enable billing|budget.{0,20}exceeded",
)
_MODEL = _any_of(
    "model_not_found|not a valid model|(unknown|invalid|no such) model|server is pinned to",
    r"\bmodel\b.{0,120}(does not exist|not found)|models/\S+ is not found|no endpoints found",
    "unexpected model name",
)
_NO_TOOLS = _any_of(
    r"(not|n't) support\w* (\w+ )?(tools?|function.call\w*)\b|endpoints.{0,30}support tool",
    r"\b(tools?|function.call\w*)\b.{0,40}(not (supported|enabled|permitted)|unsupported)",
    r"\btools?\b.{0,30}requires --|\b(unknown|unrecognized|unsupported)\b.{0,60}\btools\b",
)
_BAD_CALL = _any_of(
    "tool_use_failed|failed to call a function|tool call validation failed",  # Groq
    "error parsing tool call",  # Ollama
    "malformed_function_call",  # Gemini's finish reason
)


def error_message(error: Mapping[str, Any]) -> str:
    """The error's message and codes, without the prompt that moderation quotes."""
    parts = [error.get(name) for name in ("message", "code", "type", "param")]
    if isinstance(metadata := error.get("metadata"), dict):
        parts += [metadata.get("error_type"), metadata.get("raw")]
        parts += ["flagged_input"] if "flagged_input" in metadata else []
    return " | ".join(dict.fromkeys(part for part in parts if part and isinstance(part, str)))


def classify(status: int, message: str, *, told_to_wait: bool) -> Fault:
    if status == 402:
        # With Retry-After, it is OpenRouter's cap on what requests in flight might cost.
        return Fault.TRANSIENT if told_to_wait else Fault.CREDIT
    if _CREDIT.search(message):
        return Fault.CREDIT
    if status in (408, 409, 429):
        return Fault.TRANSIENT
    if status == 401 or (status < 500 and _KEY.search(message)):
        return Fault.KEY
    if _CACHE_FULL.search(message):
        return Fault.CACHE_FULL
    if _CONTEXT.search(message) and (status < 500 or _MEASURED.search(message)):
        return Fault.CONTEXT_FULL
    if status >= 500:
        return Fault.TRANSIENT
    if _MODEL.search(message):
        return Fault.MODEL
    if status in (404, 405, 407, 410) or "unexpected endpoint" in message.lower():
        return Fault.ADDRESS
    if _MODERATED.search(message):
        return Fault.MODERATED
    if status == 403:
        return Fault.BLOCKED
    return Fault.REJECTED if status >= 400 else Fault.TRANSIENT


def refuses_tools(message: str) -> bool:
    """Servers say so under any status: 400, 404 and 500 are all in use."""
    return _NO_TOOLS.search(message) is not None


def blames_tool_call(message: str) -> bool:
    """Whether the service could not parse a call that its model wrote."""
    return _BAD_CALL.search(message) is not None


def room_left(message: str) -> int | None:
    """The tokens that the context has beyond the prompt, if an overflow's message gives both."""
    context, prompt = _CONTEXT_TOKENS.search(message), _PROMPT_TOKENS.search(message)
    return max(0, int(context[1]) - int(prompt[1])) if context and prompt else None


def advice(fault: Fault, cause: str, service: Service, model: str) -> str:
    """The error message for a fault that the user must mend."""
    name = service.name
    match fault:
        case Fault.KEY if service.key_variable:
            return f"{name} refused the key: {cause}. Check {service.key_variable}"
        case Fault.KEY:
            return f"{name} wants a key: {cause}. Name its variable with --api_key_env"
        case Fault.CREDIT:
            return (
                f"no credit at {name}: {cause}. "
                "Add credit or raise the key's budget, and run the command again"
            )
        case Fault.BLOCKED:
            key = service.key_variable or "the key (--api_key_env)"
            return f"{cause}. Check what {key} may use: its models, providers and guardrails"
        case Fault.CACHE_FULL:
            return (
                f"the cache that the server's requests share is full: {cause}. "
                "Give it a larger context, or lower --concurrency"
            )
        case Fault.CONTEXT_FULL:
            return f"{cause}. Give the server a larger context, or set a lower --max_tokens"
        case Fault.NO_TOOLS:
            return (
                f"{name} takes no tools for {model!r}: {cause}. "
                "Turn on the server's tool calling, or pass --tool_calls text"
            )
        case Fault.MODEL:
            form = ", which is written vendor/model" if name == OPENROUTER else ""
            return f"{name} does not offer {model!r}: {cause}. Check --model{form}"
    return (
        f"no chat service for {model!r} at {service.public_url}: {cause}. "
        "Check --model and --base_url, which usually ends in /v1"
    )


def retry_after(headers: Mapping[str, str], error: Mapping[str, Any]) -> float | None:
    """The seconds that the service asks us to wait, if it says."""
    if (milliseconds := number(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    value = headers.get("retry-after", "")
    if (seconds := number(value)) is not None:
        return seconds
    try:
        date = parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        # Gemini puts the wait among the error's details.
        found = re.search(r'"retryDelay": "([\d.]+)s"', json.dumps(error.get("details")))
        return number(found[1]) if found else None
    return max(0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
