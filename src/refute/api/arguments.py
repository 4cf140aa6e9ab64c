"""Turns a Python caller's arguments into what the workflows take, or says what is wrong."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from refute.core import fields
from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.task import Example
from refute.inputs.spec.spec import Spec
from refute.languages.registry import language_of, solution_languages
from refute.storage.text import decode, encodable
from refute.tasks.sources.user_files import ExampleFile, Source, example_of, read_text

PathArgument = str | os.PathLike[str]
ProgramArgument = PathArgument | Program
TextArgument = str | os.PathLike[str]
InputArgument = TextArgument | bytes
ExampleArgument = InputArgument | tuple[TextArgument, TextArgument] | Example

_FILE_NAME = re.compile(r"[\w./~-]+\.[A-Za-z]{1,4}")


def path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise fields.wrong_kind(name, "a path", value)
    if not (text := os.fsdecode(value)) or "\0" in text:
        raise InputError(f"{name} must be a path, not {text!r:.60}")
    return Path(os.path.expanduser(text))


def program(name: str, value: object) -> Path | Source:
    if isinstance(value, Program):
        return _source(name, value)
    if not isinstance(value, str | os.PathLike):
        raise fields.wrong_kind(name, "a path or a refute.Program", value)
    if isinstance(value, str) and not os.path.exists(os.path.expanduser(value)):
        raise InputError(
            f"{name}: there is no file {value!r:.200}. A str is a path here; for source code, give "
            "refute.Program(code, lang)"
        )
    return path(name, value)


def _source(name: str, given: Program) -> Source:
    with fields.inside(name):
        code, label = fields.source(vars(given), "code"), fields.text(vars(given), "lang")
        if not (language := language_of(label)):
            hint = " Program takes the code first." if language_of(code[:40]) else ""
            raise InputError(f"{label!r:.60} is not {solution_languages()}.{hint}")
        if not (isinstance(given.files, tuple | list) and all(map(_is_pair, given.files))):
            raise InputError('"files" must hold pairs of a relative path and a text')
    files = tuple((encodable(file), encodable(text)) for file, text in given.files)
    return Source(f"{name}{language.suffixes[0]}", Program(encodable(code), label, files))


def text(name: str, value: object, kinds: str = "text or a pathlib.Path") -> Path | str:
    """A str is the text itself. One that looks like a file's name is far more often a mistake."""
    if isinstance(value, os.PathLike):
        return path(name, value)
    if not isinstance(value, str):
        raise fields.wrong_kind(name, kinds, value)
    if "\n" not in value and (os.path.exists(value) or _FILE_NAME.fullmatch(value[:300])):
        raise InputError(
            f"{name}: a str is the text itself, but {value!r:.200} looks like a file's name. Give "
            "a pathlib.Path for a file, or end the text with a line break"
        )
    return encodable(value)


def spec(value: object) -> Path | str:
    kinds = "a refute.Spec, text or a pathlib.Path"
    return str(value) if isinstance(value, Spec) else text("spec", value, kinds)


def given_input(value: object) -> bytes:
    if not isinstance(value, bytes):
        value = _content("input", value).encode()
    if len(value) > (limit := fields.MAX_INPUT_CHARACTERS):
        raise InputError(f"input has {len(value):,} bytes; the limit is {limit:,}")
    if not value.strip():
        raise InputError("input is empty")
    return value


def examples(value: object) -> list[Path | ExampleFile]:
    if isinstance(value, tuple) and _is_pair(value):
        raise InputError(
            "examples: give [(input, output)] for one example, or a list for two inputs"
        )
    return [_example(f"examples[{i}]", each) for i, each in enumerate(listed("examples", value))]


def listed(name: str, value: object) -> list[Any]:
    """One item may stand for a list of it."""
    if isinstance(value, str | bytes | os.PathLike | Example):
        return [value]
    if isinstance(value, Mapping) or not isinstance(value, Iterable | None):
        raise fields.wrong_kind(name, "a list", value)
    return [] if value is None else list(value)


def _example(name: str, value: object) -> Path | ExampleFile:
    if isinstance(value, Example):
        value = [each.removesuffix("\n") + "\n" for each in (value.input, value.output)]
    if isinstance(value, tuple | list) and len(value) == 2:
        given, answer = (_content(f"{name}[{at}]", half) for at, half in enumerate(value))
    else:
        kinds = "an input, an (input, output) pair or a pathlib.Path"
        found = text(name, decode(value) if isinstance(value, bytes) else value, kinds)
        if isinstance(found, Path):
            return found
        given, answer = found, ""
    if not given.strip():
        raise InputError(f"{name}: the example is empty")
    return example_of(name, given, answer)


def _content(name: str, value: object) -> str:
    found = text(name, value)
    return read_text(found) if isinstance(found, Path) else found


def _is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and [isinstance(e, str) for e in value] == [True, True]
