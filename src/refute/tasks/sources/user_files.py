"""A problem as a contestant has it: a few sources and examples, each named on the command line."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from refute.core.errors import InputError
from refute.core.program import Program
from refute.tasks.sources.packages.programs import read_program
from refute.tasks.sources.packages.tree import Tree, as_input_error

_ANSWER_SUFFIXES = (".ans", ".out", ".a")


@dataclass(frozen=True)
class Source:
    """A program, and what messages call it: its path, or the model that wrote it."""

    name: str
    program: Program


@dataclass(frozen=True)
class ExampleFile:
    name: str
    given: bytes
    answer: bytes | None = None


@dataclass(frozen=True)
class UserFiles:
    solution: Source
    reference: Source | None = None
    validator: Source | None = None
    generator: Source | None = None
    examples: tuple[ExampleFile, ...] = ()
    statement: str = ""
    tolerance: float | None = None
    spec: str = ""
    spec_name: str = ""
    shrinks: bool = True


def read_source(path: Path) -> Source:
    """The program at `path`, with the headers and modules that it uses from its folder."""
    tree = _unrestricted_tree(path)
    with as_input_error(path):
        return Source(str(path), read_program(tree, path.absolute(), tree.text))


def read_text(path: Path) -> str:
    with as_input_error(path):
        text = _unrestricted_tree(path).text(path.absolute())
    if "\0" in text:
        raise InputError(f"{path}: this is a binary file, not text")
    return text


def _read_example(path: Path) -> ExampleFile:
    """An example's input, with the answer in the .ans, .out or .a file of the same name."""
    given = _example_text(path)
    if not given.strip():
        raise InputError(f"{path}: the example is empty")
    found = answer_file(path)
    answer = _example_text(found) if found else ""
    whole = given if given.endswith("\n") else given + "\n"
    return ExampleFile(str(path), whole.encode(), answer.encode() if answer.strip() else None)


def answer_file(example: Path) -> Path | None:
    beside = (example.with_suffix(suffix) for suffix in _ANSWER_SUFFIXES if example.name)
    return next((each for each in beside if each != example and os.path.isfile(each)), None)


def read_examples(paths: Sequence[Path]) -> tuple[ExampleFile, ...]:
    """The examples at `paths`, passing over the answer files that tests/* would also match."""
    answers = {answer_file(path) for path in paths if path.suffix not in _ANSWER_SUFFIXES}
    return tuple(_read_example(path) for path in paths if path not in answers)


def _example_text(path: Path) -> str:
    """The text without no-break spaces, which a copy from a web page has and programs reject."""
    return read_text(path).replace("\xa0", " ")


def _unrestricted_tree(path: Path) -> Tree:
    """The user names these files, so their links may lead anywhere."""
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file")
    return Tree(Path(path.absolute().anchor))
