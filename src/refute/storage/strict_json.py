"""Parsing one JSON value, refusing repeated keys, huge numbers and deep nesting."""

import json
import math
import re
from typing import Any

from refute.storage.text import encodable

# Our deepest real value, a file of an extra validator, lies five levels down.
MAX_DEPTH = 100
# Python needs quadratic time to read an integer, and refuses to print one of 4,300 digits.
MAX_NUMBER_CHARACTERS = 400

_TOKEN = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*:)?|[\[\]{}]|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?')


class _Refused(Exception):
    """Raised by the parser's hooks. They get no position, so `_find_fault` scans for it."""


def decode_value(text: str, start: int) -> tuple[object, int]:
    """The value at `start` and the index after it. Every fault is a JSONDecodeError."""
    decoder = json.JSONDecoder(object_pairs_hook=_object, parse_int=_number, parse_float=_number)
    try:
        value, end = decoder.raw_decode(text, start)
        return value if _is_plain(text[start:end]) else _clean(value, 0), end
    except (_Refused, RecursionError):
        cause, index = _find_fault(text, start)
        raise json.JSONDecodeError(cause, text, index) from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise _Refused
    return found


def _number(text: str) -> int | float:
    if _is_too_large(text):
        raise _Refused
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _is_too_large(number: str) -> bool:
    return len(number) > MAX_NUMBER_CHARACTERS or math.isinf(float(number))


def _is_plain(source: str) -> bool:
    """Whether the value surely needs no cleaning, which is far quicker to see from its text."""
    is_shallow = source.count("[") + source.count("{") <= MAX_DEPTH
    return is_shallow and source.isascii() and "\\ud" not in source and "\\uD" not in source


def _clean(value: object, depth: int) -> object:
    if isinstance(value, str):
        return encodable(value)
    if depth >= MAX_DEPTH and isinstance(value, list | dict):
        raise _Refused
    if isinstance(value, list):
        return [_clean(item, depth + 1) for item in value]
    if isinstance(value, dict):
        return {encodable(key): _clean(item, depth + 1) for key, item in value.items()}
    return value


def _find_fault(text: str, start: int) -> tuple[str, int]:
    too_deep = f"lists and objects are nested too deeply; the limit is {MAX_DEPTH} levels"
    open_keys: list[set[str]] = []
    for token in _TOKEN.finditer(text, start):
        if token[0] in ("[", "{"):
            open_keys.append(set())
            if len(open_keys) > MAX_DEPTH:
                return too_deep, token.start()
        elif token[0] in ("]", "}"):
            open_keys.pop()
            if not open_keys:
                break
        elif token[2]:
            key = json.loads(token[1])
            if key in open_keys[-1]:
                return f"the key {json.dumps(key[:60])} appears twice in one object", token.start()
            open_keys[-1].add(key)
        elif not token[1] and _is_too_large(token[0]):
            return f"the number that begins {token[0][:20]} is too large or too long", token.start()
    return too_deep, start
