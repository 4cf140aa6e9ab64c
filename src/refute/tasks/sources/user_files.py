"""A problem as a contestant has it: a few sources and examples, each named on the command line."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from refute.core.errors import InputError
from refute.core.program import Program
from refute.tasks.sources.packages.programs import read_program
from refute.tasks.sources.packages.tree import Tree, Unusable

_ANSWER_SUFFIXES = (".ans", ".out", ".a")


@dataclass(frozen=True)
class Source:
    """`name` is how to speak of it: its path, or who wrote it."""

    name: str
    program: Program


@dataclass(frozen=True)
class Sample:
    name: str
    given: bytes
    answer: bytes | None = None


@dataclass(frozen=True)
class UserFiles:
    solution: Source
    reference: Source | None = None
    validator: Source | None = None
    generator: Source | None = None
    examples: tuple[Sample, ...] = ()
    statement: str = ""
    tolerance: float | None = None


def read_source(path: Path) -> Source:
    """With the headers and modules beside it."""
    tree = _whole_disk(path)
    try:
        return Source(str(path), read_program(tree, path.absolute(), tree.text))
    except Unusable as error:
        raise InputError(f"{path}: {error}") from None


def read_text(path: Path) -> str:
    try:
        text = _whole_disk(path).text(path.absolute())
    except Unusable as error:
        raise InputError(f"{path}: {error}") from None
    if "\0" in text:
        raise InputError(f"{path}: this is a binary file, not text")
    return text


def read_example(path: Path) -> Sample:
    """Its answer is the file of the same name that ends in .ans, .out or .a, if there is one."""
    given = _pasted(path)
    if not given.strip():
        raise InputError(f"{path}: the example is empty")
    found = answer_file(path)
    answer = _pasted(found) if found else ""
    whole = given if given.endswith("\n") else given + "\n"
    return Sample(str(path), whole.encode(), answer.encode() if answer.strip() else None)


def answer_file(example: Path) -> Path | None:
    beside = (example.with_suffix(suffix) for suffix in _ANSWER_SUFFIXES if example.name)
    return next((each for each in beside if each != example and os.path.isfile(each)), None)


def read_examples(paths: Sequence[Path]) -> tuple[Sample, ...]:
    """A pattern such as tests/* names the answers too, which are no inputs."""
    answers = {answer_file(path) for path in paths if path.suffix not in _ANSWER_SUFFIXES}
    return tuple(read_example(path) for path in paths if path not in answers)


def _pasted(path: Path) -> str:
    """A copy from a web page has no-break spaces, which no program reads as spaces."""
    return read_text(path).replace("\xa0", " ")


def _whole_disk(path: Path) -> Tree:
    """The user names these files, so their links may lead anywhere."""
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file")
    return Tree(Path(path.absolute().anchor))
