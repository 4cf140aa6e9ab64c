"""Checking data against a pydantic model, with errors in refute's own words.

This imports pydantic, which is slow to load. Keep it out of `refute --help` and of the workers.
"""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    StrictStr,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from refute.core import fields
from refute.core.errors import InputError

M = TypeVar("M", bound=BaseModel)

# What a value must be, by the first word of pydantic's error type, as in `int_parsing`.
_KINDS = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    **dict.fromkeys(("list", "tuple"), "a list"),
    **dict.fromkeys(("dict", "mapping", "model", "dataclass"), "an object"),
}
_CONDITIONS = {
    "greater_than": "above {gt}",
    "greater_than_equal": "at least {ge}",
    "less_than": "below {lt}",
    "less_than_equal": "at most {le}",
    "enum": "{expected}",
    "literal_error": "{expected}",
}


class Record(BaseModel):
    """A JSON object. Null and NaN count as absent, and unknown keys are allowed."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, value: object) -> object:
        if not isinstance(value, Mapping):
            return value
        return {key: item for key, item in value.items() if not fields.is_null(item)}


def validate(model: type[M], value: object, name: str) -> M:
    """`value` as a `model`, or an InputError that names the first bad field and the cause.

    `name` is what to call the whole value, such as "a task". `fields.inside` adds the file and
    the line. A model's own validator raises ValueError with the words that follow the field's
    name ("is empty"), or InputError with a whole sentence.
    """
    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InputError(_explain(error.errors()[0], name)) from None


def _explain(error: Mapping[str, Any], name: str) -> str:
    path = [f"entry {key + 1}" if isinstance(key, int) else f'"{key}"' for key in error["loc"]]
    subject = ": ".join(path).replace(": entry ", ", entry ") or name
    kind, context, value = error["type"], error.get("ctx", {}), error["input"]
    if isinstance(cause := context.get("error"), InputError):
        # A sentence that begins with the field's name needs only the place of the field.
        parents = path[:-1] if path and str(cause).startswith(path[-1]) else path
        return ": ".join([*parents, str(cause)]).replace(": entry ", ", entry ")
    if kind == "value_error":
        return f"{subject} {cause}"
    if kind == "missing":
        return f"{subject} is missing"
    if kind == "extra_forbidden":
        return ": ".join([*path[:-1], f"there is no argument {path[-1]:.60}"])
    if kind in _CONDITIONS:
        return f"{subject} must be {_CONDITIONS[kind].format(**context)}, not {value!r:.60}"
    if wanted := _KINDS.get(kind.partition("_")[0]):
        if kind.endswith("_type"):
            return str(fields.wrong_kind(subject, wanted, value))
        return f"{subject} must be {wanted}, not {value!r:.60}"
    return f"{subject} cannot be {value!r:.60}"


def _problem_id(value: object, info: ValidationInfo) -> str:
    key = info.field_name or "problem_id"
    return fields.problem_id({key: value}, key)


def _source(code: str) -> str:
    if len(code) > (limit := fields.MAX_SOURCE_CHARACTERS):
        raise ValueError(f"has {len(code):,} characters; the limit for source code is {limit:,}")
    return code


ProblemId = Annotated[str, BeforeValidator(_problem_id, json_schema_input_type=str | int)]
SourceCode = Annotated[StrictStr, AfterValidator(_source)]
