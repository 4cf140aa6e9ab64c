"""Hashes of values that are the same on every machine and in every process."""

import dataclasses
import hashlib
import json
from typing import Any

# The metadata of a field that is hashed only where it is set, so that older digests stay valid.
ONLY_IF_SET = {"hashed": "if set"}


def digest(*values: object) -> str:
    """A hash of JSON-like values and dataclasses. Fields with `compare=False` are left out.

    Field names are hashed too, so renaming one changes the keys in stored journals.
    """
    text = json.dumps(values, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _plain(value: Any) -> object:
    if dataclasses.is_dataclass(value):
        compared = ((f, getattr(value, f.name)) for f in dataclasses.fields(value) if f.compare)
        return {f.name: each for f, each in compared if _is_hashed(f, each)}
    return str(value)


def _is_hashed(field: dataclasses.Field[Any], value: object) -> bool:
    """Where the default is None, an empty value counts as set."""
    is_set = value is not None if field.default is None else bool(value)
    return is_set or field.metadata != ONLY_IF_SET
