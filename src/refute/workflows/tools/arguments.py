"""The arguments of the tools. One name means the same in every tool that takes it."""

import json
from collections.abc import Collection, Mapping
from functools import cache
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, Field, StrictStr, model_validator

from refute.core import fields
from refute.core.errors import InputError
from refute.core.validation import ProblemId, Record, SourceCode, validate
from refute.storage.text import SURROGATE

# Most MCP clients give up on a silent call after a minute, which is also the paper's search.
MAX_SEARCH_SECONDS = 60
_SEARCH_SECONDS = 10
# With its margin, this is within the 30 s that any run gets.
_MAX_TIME_LIMIT = 15
# More samples than this would not be a short result.
_MAX_SAMPLES = 10
# Each example costs runs of every program before a search begins.
_MAX_EXAMPLES = 50
# Ten times the longest statements.
_MAX_STATEMENT_CHARACTERS = 200_000

_NOT_SHOWN = ("$ref", "anyOf", "title", "additionalProperties")
_LANG = "Such as C++ 20 or Python 3."
_PATH = "A source file under the server's working folder, in place of code and lang."


class _Object(Record):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="after")
    def _is_text(self) -> "_Object":
        for name, value in self:
            if isinstance(value, str) and SURROGATE.search(value):
                raise InputError(f'"{name}" holds half of a surrogate pair, which is not text')
        return self


class ProgramArgument(_Object):
    code: SourceCode | None = Field(None, description="Source code.")
    lang: StrictStr | None = Field(None, description=_LANG)
    path: StrictStr | None = Field(None, description=_PATH)


class ExampleArgument(_Object):
    input: StrictStr
    output: StrictStr = ""


def _program(description: str) -> Any:
    return Field(None, description=description)


def _text_is_input(value: object) -> object:
    return {"input": value} if isinstance(value, str) else value


class Arguments(ProgramArgument):
    problem_id: ProblemId = Field("", description="A task, from list_tasks.")
    input: StrictStr | None = Field(None, description="The text of an input.")
    input_handle: StrictStr | None = Field(
        None, description="In place of input: a handle that another tool gave."
    )
    solution: ProgramArgument | None = _program("The program under test.")
    reference: ProgramArgument | None = _program(
        "A program that you trust, such as a brute force. Without one, only crashes show."
    )
    validator: ProgramArgument | None = _program(
        "A program that reads an input, and exits with 0 only if it is valid."
    )
    generator: ProgramArgument | None = _program(
        "A program that prints a random input. Rarely needed."
    )
    checker: ProgramArgument | None = _program(
        "Only if several outputs can be right: a program that gets the paths of the input, the "
        "output and the reference's output as arguments, and exits with 0 or else 1."
    )
    statement: StrictStr = Field(
        "", description="The problem's statement, with its constraints and examples."
    )
    examples: list[Annotated[ExampleArgument, BeforeValidator(_text_is_input)]] = Field(
        [], description="Valid inputs, with their outputs if known."
    )
    spec: StrictStr = Field("", description="The inputs' layout and bounds, as from derive_spec.")
    time_limit: float | None = Field(
        None, ge=0.1, le=_MAX_TIME_LIMIT, description="Seconds that the solution may take."
    )
    timeout: float = Field(
        _SEARCH_SECONDS, ge=0.1, le=MAX_SEARCH_SECONDS, description="Seconds to search."
    )
    count: int = Field(3, ge=1, le=_MAX_SAMPLES)
    seed: int = Field(0, ge=0, le=10**9, description="Another seed gives other inputs.")
    offset: int = Field(0, ge=0, description="How many tasks to skip.")

    @model_validator(mode="after")
    def _is_within_limits(self) -> "Arguments":
        limits = {
            "input": (len(self.input or ""), fields.MAX_INPUT_CHARACTERS, "characters"),
            "statement": (len(self.statement), _MAX_STATEMENT_CHARACTERS, "characters"),
            "spec": (len(self.spec), _MAX_STATEMENT_CHARACTERS, "characters"),
            "examples": (len(self.examples), _MAX_EXAMPLES, "entries"),
        }
        for name, (size, most, unit) in limits.items():
            if size > most:
                raise InputError(f'"{name}" has {size:,} {unit}; the limit is {most:,}')
        return self


def parse_arguments(
    given: Mapping[str, Any] | str, takes: Collection[str], needs: Collection[str]
) -> Arguments:
    """`given` may be JSON text. An InputError says how to mend the call."""
    try:
        value = json.loads(given.strip() or "{}") if isinstance(given, str) else given
    except (ValueError, RecursionError) as error:
        raise InputError(f"the arguments are not JSON: {error}") from None
    named = {k: v for k, v in fields.record(value, "the arguments").items() if v is not None}
    for name in (each for each in named if each not in takes):
        raise InputError(f"there is no argument {name!r:.60}; it takes {', '.join(takes)}")
    for name in (each for each in needs if each not in named):
        raise InputError(f'"{name}" is missing')
    return validate(Arguments, named, "the arguments")


def schema_of(takes: Collection[str], needs: Collection[str], *, paths: bool) -> dict[str, Any]:
    """A JSON Schema with no references and no choices of type, which some services refuse."""
    whole = _whole_schema()

    def plain(schema: Mapping[str, Any]) -> dict[str, Any]:
        own = {**schema.get("anyOf", [{}])[0], **schema}
        own = whole["$defs"].get(own.get("$ref", "").rpartition("/")[2], {}) | own
        if "items" in own:
            own["items"] = plain(own["items"])
        if inner := own.get("properties"):
            own["properties"] = {k: plain(v) for k, v in inner.items() if paths or k != "path"}
        if not own.get("default"):
            own.pop("default", None)
        return {k: v for k, v in own.items() if k not in _NOT_SHOWN}

    properties = {name: plain(whole["properties"][name]) for name in takes}
    return {"type": "object", "properties": properties, "required": list(needs)}


@cache
def _whole_schema() -> dict[str, Any]:
    return Arguments.model_json_schema()
