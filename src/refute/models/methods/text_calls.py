"""Tools as text, for a server that does not offer them to its model or does not parse its calls."""

import json
import re
from collections.abc import Iterable
from itertools import islice

from refute.core.tool import ToolDefinition
from refute.models.chat import ToolCall
from refute.storage.text import encodable

# Hermes and Qwen models write "arguments", and Llama models "parameters".
_ARGUMENT_KEYS = ("arguments", "parameters")
_OPENING = re.compile(r'\{\s*+"(?:name|arguments|parameters)"\s*+:')
# Each try may read to the end of the reply, so the bound keeps parsing linear.
_MAX_TRIES = 64
# Models put raw line breaks in the strings that hold their programs.
_DECODER = json.JSONDecoder(strict=False)


def show_tools(tools: Iterable[ToolDefinition]) -> str:
    return "\n".join(json.dumps(vars(each), ensure_ascii=False) for each in tools)


def calls_in_text(text: str) -> list[ToolCall]:
    """Each JSON object with a name and arguments, whatever tags or fences stand around it."""
    calls, read_to = [], 0
    for opening in islice(_OPENING.finditer(text), _MAX_TRIES):
        if opening.start() < read_to:
            continue
        try:
            found, read_to = _DECODER.raw_decode(text, opening.start())
            given = next((found[key] for key in _ARGUMENT_KEYS if key in found), None)
            arguments = given if isinstance(given, str) else json.dumps(given)
        except (ValueError, RecursionError):
            continue
        # With a description, it is a tool's definition that the model has copied out.
        if isinstance(found.get("name"), str) and given is not None and "description" not in found:
            calls.append(ToolCall("", encodable(found["name"]), arguments))
    return calls
