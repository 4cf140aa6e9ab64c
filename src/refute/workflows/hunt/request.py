"""What a user gives a hunt on one solution, in files or in memory, read into UserFiles."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from refute.core.errors import InputError
from refute.languages.registry import language_of, language_of_file
from refute.storage.text import encodable
from refute.tasks.sources import user_files
from refute.tasks.sources.statement_files import read_statement, statement_in
from refute.tasks.sources.user_files import ExampleFile, Source, UserFiles


@dataclass(frozen=True)
class HuntRequest:
    """A Path is read, and a str is the text itself. `include` has folders with headers."""

    solution: Path | Source
    reference: Path | Source | None = None
    validator: Path | Source | None = None
    generator: Path | Source | None = None
    checker: Path | Source | None = None
    interactor: Path | Source | None = None
    examples: Sequence[Path | ExampleFile] = ()
    statement: Path | str = ""
    spec: Path | str = ""
    include: Sequence[Path] = ()
    tolerance: float | None = None
    time_limit: float | None = None
    memory_limit: float | None = None
    has_one_answer: bool = False

    def read(self) -> UserFiles:
        if isinstance(checker := self.checker, Path) and not os.path.exists(checker):
            raise InputError(f"--checker must be fair, exact or a file, and there is no {checker}")
        spec_name = str(self.spec) if isinstance(self.spec, Path) else "the spec"
        spec = user_files.read_text(self.spec) if isinstance(self.spec, Path) else self.spec
        if self.spec and not spec.strip():
            raise InputError(f"{spec_name}: the spec is empty")
        statement, examples = self._read_statement(), self._read_examples()
        if not (examples or self.interactor):
            examples = user_files.examples_in_page(self._page, statement)
        if self.interactor and self.checker and not self.reference:
            raise InputError(
                "with --interactor, --checker FILE needs a --reference for its answers"
            )
        return UserFiles(
            self._read_solution(self.solution),
            self._read_solution(self.reference) if self.reference else None,
            self._read_source(self.validator) if self.validator else None,
            self._read_source(self.generator) if self.generator else None,
            examples,
            statement,
            self.tolerance,
            spec=spec,
            spec_name=spec_name if spec else "",
            checker=self._read_source(self.checker) if self.checker else None,
            has_one_answer=self.has_one_answer,
            time_limit=self.time_limit,
            memory_limit=self.memory_limit,
            interactor=self._read_source(self.interactor) if self.interactor else None,
        )

    def require_inputs(self, files: UserFiles) -> None:
        """Raises InputError unless the files that were read show what an input looks like."""
        if files.examples or files.generator or files.validator or files.spec:
            return
        if files.interactor:
            raise InputError("give an --example of the interactor's hidden data, not of a dialogue")
        none = f"{self._page} has no example that can be read; " if self.statement else ""
        raise InputError(
            f"{none}give an --example, so that the hunt knows what an input looks like"
        )

    @property
    def _page(self) -> Path:
        return self.statement if isinstance(self.statement, Path) else Path("statement")

    def _read_statement(self) -> str:
        if isinstance(text := self.statement, Path):
            return read_statement(text)
        return text and statement_in(encodable(text).encode(), self._page)

    def _read_examples(self) -> tuple[ExampleFile, ...]:
        paths = [each for each in self.examples if isinstance(each, Path)]
        solution = self.solution if isinstance(self.solution, Path) else None
        given = (each for each in self.examples if isinstance(each, ExampleFile))
        return (*user_files.read_examples(paths, solution), *given)

    def _read_source(self, given: Path | Source) -> Source:
        return user_files.read_source(given, self.include) if isinstance(given, Path) else given

    def _read_solution(self, given: Path | Source) -> Source:
        return user_files.with_named_files(self._read_source(given))


def other_languages(files: UserFiles) -> Iterator[str]:
    """A warning for each source that is not taken for the language of its suffix."""
    for source in (each for each in vars(files).values() if isinstance(each, Source)):
        usual, taken = language_of_file(Path(source.name)), language_of(source.program.lang)
        if usual and taken and usual is not taken:
            advice = f"If it is {usual.name}, give it the suffix {usual.suffixes[-1]}"
            yield f"{source.name} is taken for {taken.name}, by its text. {advice}."
