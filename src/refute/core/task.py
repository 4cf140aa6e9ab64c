"""A task, and how it is read from a row in the published data set's columns."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Any, Self

from refute.core import fields
from refute.core.errors import InputError
from refute.core.program import Program


@dataclass(frozen=True)
class Example:
    input: str
    output: str


@dataclass(frozen=True)
class Validator:
    """A program that reads an input, and exits with `valid_exit` if the input is allowed."""

    program: Program
    valid_exit: int = 0


class CheckerProtocol(StrEnum):
    """How a checker is called, and how it answers."""

    TESTLIB = "testlib"
    KATTIS = "kattis"


@dataclass(frozen=True)
class CustomChecker:
    """A program that judges an output. It is right if it is accepted under one of the `flags`."""

    program: Program
    protocol: CheckerProtocol
    flags: tuple[tuple[str, ...], ...] = ((),)


@dataclass(frozen=True)
class Task:
    """A problem with a wrong solution. A part that the row lacks is None or empty.

    An input is valid if all `validators` accept it under one of the `validator_flags`, which
    hold the arguments of each test group. `other_correct` are further accepted solutions, which can
    outvote the reference. `row` keeps every column, known or not.
    """

    problem_id: str
    target: Program | None
    reference: Program | None
    validators: tuple[Validator, ...]
    validator_flags: tuple[tuple[str, ...], ...] = ((),)
    examples: tuple[Example, ...] = ()
    checker: str = ""
    statement: str = ""
    input_format: str = ""
    output_format: str = ""
    note: str = ""
    time_limit_ms: float | None = None
    memory_limit_mb: float | None = None
    custom_checker: CustomChecker | None = None
    several_answers: bool = False
    other_correct: tuple[Program, ...] = ()
    row: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    def without_reference(self) -> Self:
        """The task with no right solution in it, for a model or a worker that must not see one."""
        return replace(self, reference=None, other_correct=(), row={})

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> Self:
        """Read a row. Raises InputError, naming the column, if a value is of the wrong kind."""
        row = fields.record(row, "a task")
        problem_id = fields.problem_id(row)
        return cls(
            problem_id=problem_id,
            target=_program(row, "wrong_code", fields.text(row, "wrong_code_lang"), "wrong_files"),
            reference=_reference(row),
            validators=_validators(row),
            validator_flags=_flags(row, "input_validator_flags"),
            examples=_examples(row),
            checker=fields.text(row, "checker"),
            statement=fields.text(row, "statement"),
            input_format=fields.text(row, "input"),
            output_format=fields.text(row, "output"),
            note=fields.text(row, "note"),
            time_limit_ms=_limit(row.get("time_limit")),
            memory_limit_mb=_limit(row.get("memory_limit")),
            custom_checker=_custom_checker(row),
            several_answers=str(row.get("several_answers")).strip().lower() in ("true", "1", "1.0"),
            other_correct=_other_correct(row),
            row={**row, "problem_id": problem_id},
        )


def _program(row: Mapping[str, Any], column: str, lang: str, files_column: str) -> Program | None:
    code = fields.source(row, column)
    if not code.strip():
        return None
    files = []
    for entry in fields.items(row, files_column):
        with fields.inside(f'"{files_column}"'):
            name = fields.text(fields.record(entry, "each file"), "name")
            path = PurePosixPath(name)
            if not path.parts or path.is_absolute() or ".." in path.parts or "\0" in name:
                raise InputError(f"{name!r} is not a path inside the program's folder")
            files.append((str(path), fields.source(entry, "code")))
    return Program(code, lang, tuple(files))


def _reference(row: Mapping[str, Any]) -> Program | None:
    lang = fields.text(row, "correct_lang")
    cpp = _program(row, "correct_cpp", lang or "C++ 20", "correct_files")
    return cpp or _program(row, "correct_python", lang or "Python 3", "correct_files")


def _other_correct(row: Mapping[str, Any]) -> tuple[Program, ...]:
    entries = fields.items(row, "other_correct")
    with fields.inside('"other_correct"'):
        listed = [fields.record(entry, "each solution") for entry in entries]
        found = [_program(e, "code", fields.text(e, "lang") or "C++ 20", "files") for e in listed]
    return tuple(filter(None, found))


def _validators(row: Mapping[str, Any]) -> tuple[Validator, ...]:
    found = [_validator(row)]
    for entry in fields.items(row, "extra_validators"):
        with fields.inside('"extra_validators"'):
            found.append(_validator(fields.record(entry, "each validator")))
    return tuple(validator for validator in found if validator)


def _validator(row: Mapping[str, Any]) -> Validator | None:
    lang = fields.text(row, "validator_lang") or "Python 3"
    program = _program(row, "validator", lang, "validator_files")
    status: Any = row.get("validator_exit")
    if fields.is_null(status):
        status = 0
    elif isinstance(status, str) and re.fullmatch(r"\s*[0-9]{1,3}\s*", status):
        status = int(status)
    if status not in range(256):
        raise InputError(f'"validator_exit" must be an exit status from 0 to 255, not {status!r}')
    return Validator(program, int(status)) if program else None


def _custom_checker(row: Mapping[str, Any]) -> CustomChecker | None:
    lang = fields.text(row, "checker_lang") or "C++ 20"
    program = _program(row, "checker_code", lang, "checker_files")
    if program is None:
        return None
    protocol = fields.text(row, "checker").strip().lower()
    if protocol not in list(CheckerProtocol):
        raise InputError('with a "checker_code", "checker" must be testlib or kattis')
    return CustomChecker(program, CheckerProtocol(protocol), _flags(row, "checker_flags"))


def _flags(row: Mapping[str, Any], column: str) -> tuple[tuple[str, ...], ...]:
    groups = fields.items(row, column)
    for flags in groups:
        if not isinstance(flags, list | tuple) or not all(
            isinstance(flag, str) and "\0" not in flag for flag in flags
        ):
            raise InputError(f'"{column}" must be a list of lists of arguments')
    return tuple(tuple(flags) for flags in groups) or ((),)


def _examples(row: Mapping[str, Any]) -> tuple[Example, ...]:
    entries = fields.items(row, "examples")
    with fields.inside('"examples"'):
        listed = [fields.record(entry, "each example") for entry in entries]
    pairs = [(entry.get("input"), entry.get("output")) for entry in listed]
    if not pairs:
        inputs, outputs = row.get("example_input"), row.get("example_output")
        if isinstance(inputs, list) and isinstance(outputs, list):
            pairs = list(zip(inputs, outputs, strict=False))
        else:
            pairs = [(inputs, outputs)]
    # An odd example never voids a task, so whatever is there is taken as text.
    return tuple(
        Example(str(given), "" if fields.is_null(answer) else str(answer))
        for given, answer in pairs
        if not fields.is_null(given) and str(given).strip()
    )


def _limit(value: object) -> float | None:
    """A positive number, perhaps written as text. Anything else means that there is no limit."""
    if not re.fullmatch(r"\s*\d+(\.\d*)?\s*", str(value)):
        return None
    number = float(str(value))
    return number if 0 < number < math.inf else None
