"""A problem as a contestant has it: a few sources and examples, each named on the command line."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from refute.core.errors import InputError
from refute.core.program import Program
from refute.execution.fork_server import SEED_ARGUMENT
from refute.inputs.sources.statement.text.page import read_page
from refute.languages.registry import language_of, language_of_file
from refute.storage.text import encodable
from refute.tasks.sources.example_files import answer_file, bundled_examples, input_files, is_bundle
from refute.tasks.sources.packages.programs import read_program
from refute.tasks.sources.packages.tree import Tree, as_input_error
from refute.tasks.sources.statement_files import read_statement
from refute.tasks.sources.user_headers import include_folders, with_headers

# The name of one example in a file that holds several.
_NUMBERED = re.compile(r"(.+)#(\d+)")
# The name of an input that is to be shrunk, which is checked as an example is.
THE_INPUT = "the input"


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

    @property
    def title(self) -> str:
        """What a message calls it."""
        return self.name if self.name == THE_INPUT else f"the example {self.name}"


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
    generator_args: tuple[str, ...] = (SEED_ARGUMENT,)
    checker: Source | None = None
    # The user has chosen a rule for tokens, whatever the statement says of several answers.
    has_one_answer: bool = False
    # The solution's own, in seconds and MiB. They take the place of the statement's.
    time_limit: float | None = None
    memory_limit: float | None = None
    # A spec that a model wrote. Unlike `spec`, it confirms no find.
    model_spec: str = ""
    # With one, the examples and all other inputs are its hidden data.
    interactor: Source | None = None


def read_source(path: Path, include: Sequence[Path] = ()) -> Source:
    """The program at `path`, with its modules and headers. Those may also lie in `include`."""
    tree, main, language = _unrestricted_tree(path), path.absolute(), language_of_file(path)
    with as_input_error(path):
        if not (language and language.header_suffixes) or os.path.isdir(path):
            return Source(str(path), read_program(tree, main, tree.text, may_be_old=False))
        alone = read_program(tree, main, tree.text, with_needed=False)
        search = include_folders(include)
        return Source(str(path), with_headers(alone, language, main, search, tree.text))


def read_solution(path: Path, include: Sequence[Path] = ()) -> Source:
    """Like read_source, for a program that may open its input and output by name."""
    return with_named_files(read_source(path, include))


def with_named_files(source: Source) -> Source:
    language = language_of(source.program.lang)
    assert language, "a source is in a language that we know"
    return replace(source, program=language.with_named_files(source.program))


def read_text(path: Path) -> str:
    with as_input_error(path):
        text = _unrestricted_tree(path).text(path.absolute())
    if "\0" in text:
        raise InputError(f"{path}: this is a binary file, not text")
    return text


def read_examples(paths: Sequence[Path], solution: Path | None = None) -> tuple[ExampleFile, ...]:
    """The examples in these files and folders. `solution` picks among an editor's saved tests."""
    return tuple(each for path in input_files(paths, solution) for each in _examples_in(path))


def examples_in_page(path: Path, statement: str) -> tuple[ExampleFile, ...]:
    found = _numbered(path, read_page(statement).examples) if statement else []
    return tuple(each for each in found if each.given.strip())


def _examples_in(path: Path) -> Sequence[ExampleFile]:
    if not os.path.exists(path) and (part := _NUMBERED.fullmatch(str(path))):
        whole = Path(part[1])
        held = (
            _examples_in(whole)
            if is_bundle(whole)
            else examples_in_page(whole, read_statement(whole))
        )
        if found := [each for each in held if each.name == str(path)]:
            return found
        raise InputError(f"{part[1]} has no example {part[2]}")
    text = read_text(path)
    if is_bundle(path):
        found = _numbered(path, bundled_examples(text, path))
    else:
        answer = answer_file(path)
        found = [example_of(str(path), text, read_text(answer) if answer else "")]
    if not (found := [each for each in found if each.given.strip()]):
        raise InputError(f"{path}: the example is empty")
    return found


def _numbered(path: Path, pairs: Sequence[tuple[str, str]]) -> list[ExampleFile]:
    return [example_of(f"{path}#{number}", *pair) for number, pair in enumerate(pairs, start=1)]


def example_of(name: str, *texts: str) -> ExampleFile:
    """Without no-break spaces, which a copy from a web page has and programs reject."""
    given, answer = (encodable(t).replace("\xa0", " ").replace("\r\n", "\n") for t in texts)
    whole = given if given.endswith("\n") else given + "\n"
    return ExampleFile(name, whole.encode(), answer.encode() if answer.strip() else None)


def _unrestricted_tree(path: Path) -> Tree:
    """The user names these files, so their links may lead anywhere."""
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file")
    return Tree(Path(path.absolute().anchor))
