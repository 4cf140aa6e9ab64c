"""Sampling settings, the paper's defaults for them, and the request fields that they become."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from refute.core.errors import InputError

# The paper's settings.
CHAT_TEMPERATURE = 0.2
CHAT_TOP_P = 0.95
REASONING_TOKENS = 50_000
REASONING_EFFORT = "high"
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")

_RESERVED_FIELDS = {
    "messages": "the method writes them",
    "model": "use --model",
    "stream": "use --stream",
    "n": "use --n_attempts",
}
_REASONING = re.compile(
    r"(?<![a-z0-9])"
    r"(o[134]|r1|gpt-[5-9]|gpt-oss|qwq|think(ing)?|reason(er|ing)|magistral"
    r"|gemini-(2\.[5-9]|[3-9])|grok-(3-mini|[4-9]))"
    r"(?![a-z0-9])"
)
_NOT_REASONING = re.compile(r"non?[-_]?(think|reason)|gpt-[\d.]+-chat")


@dataclass(frozen=True)
class Sampling:
    """A setting of None is not sent."""

    temperature: float | None = None
    top_p: float | None = None
    max_tokens: int | None = None
    reasoning_effort: str | None = None
    extra_body: dict[str, Any] | None = None

    def fields(self, *, limit_name: str, nested_effort: bool) -> dict[str, Any]:
        """The request's fields, in a service's spelling. `extra_body` overrides the rest."""
        fields = asdict(self)
        extra = fields.pop("extra_body") or {}
        limit = fields.pop("max_tokens")
        if not extra.keys() & {"max_tokens", "max_completion_tokens"}:
            fields[limit_name] = limit
        if "reasoning" in extra:
            del fields["reasoning_effort"]
        elif nested_effort and self.reasoning_effort and "reasoning_effort" not in extra:
            fields["reasoning"] = {"effort": fields.pop("reasoning_effort")}
        return {name: value for name, value in (fields | extra).items() if value is not None}


def is_reasoning_model(name: str) -> bool:
    """A guess from the name, since the protocol has no way to ask."""
    name = name.lower().rstrip("/").rpartition("/")[2]
    return bool(_REASONING.search(name)) and not _NOT_REASONING.search(name)


def sampling_for(
    reasoning: bool,
    *,
    temperature: float | None = None,
    top_p: float | None = None,
    max_tokens: int | None = None,
    reasoning_effort: str | None = None,
    extra_body: Mapping[str, Any] | str | None = None,
) -> Sampling:
    """Check the settings and fill in the paper's. `extra_body` may be given as JSON text."""
    if temperature is not None and not 0 <= temperature <= 2:
        raise InputError(f"--temperature must be from 0 to 2, not {temperature}")
    if top_p is not None and not 0 < top_p <= 1:
        raise InputError(f"--top_p must be above 0 and at most 1, not {top_p}")
    if max_tokens is not None and max_tokens < 1:
        raise InputError(f"--max_tokens must be at least 1, not {max_tokens}")
    if reasoning_effort is not None and reasoning_effort not in EFFORTS:
        raise InputError(
            f"--reasoning_effort must be one of {', '.join(EFFORTS)}, not {reasoning_effort!r}"
        )
    if reasoning:
        max_tokens = max_tokens or REASONING_TOKENS
        reasoning_effort = reasoning_effort or REASONING_EFFORT
    else:
        temperature = CHAT_TEMPERATURE if temperature is None else temperature
        top_p = top_p or CHAT_TOP_P
    extra = None if extra_body is None else _checked_extra(extra_body)
    return Sampling(temperature, top_p, max_tokens, reasoning_effort, extra or None)


def _checked_extra(given: Mapping[str, Any] | str) -> dict[str, Any]:
    try:
        parsed = json.loads(given) if isinstance(given, str) else given
        extra = json.loads(json.dumps(parsed, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"--extra_body is not JSON: {error}") from None
    if not isinstance(extra, dict):
        raise InputError('--extra_body must be a JSON object, such as {"seed": 1}')
    for name, advice in _RESERVED_FIELDS.items():
        if name in extra:
            raise InputError(f'--extra_body may not set "{name}": {advice}')
    return extra
