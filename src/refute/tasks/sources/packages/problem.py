"""Reading one package into draft tasks. They have no reference yet: choosing it runs code."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.task import Task
from refute.languages.registry import solution_languages
from refute.storage.text import encodable
from refute.tasks.rows import task_row
from refute.tasks.sources.packages.expectation import FOLDER_RULES, Expectation
from refute.tasks.sources.packages.tree import Lacking, Tree, Unusable
from refute.tasks.stored_tests import StoredTest
from refute.tasks.task_set import Skipped

Solutions = dict[str, Callable[[], Program]]
# The arguments of each of a problem's validators.
Arguments = tuple[tuple[str, ...], ...]


@dataclass
class Reader(ABC):
    """A package in some format. Every method may raise Unusable."""

    # The file that marks a folder as a package of this format.
    SETTINGS_FILE: ClassVar[str]
    # A package directly inside a folder of such a name is a fixture of the format's own tools.
    FIXTURE_FOLDERS: ClassVar[tuple[str, ...]] = ()

    folder: Path
    tree: Tree

    @classmethod
    def recognises(cls, folder: Path) -> bool:
        return os.path.lexists(folder / cls.SETTINGS_FILE)

    @abstractmethod
    def solutions(self, verdict: str) -> Solutions:
        """A function that reads each solution, by file name. `verdict` is named as in Kattis."""

    @abstractmethod
    def shared_part(self, name: str) -> Task:
        """What all of the problem's tasks have in common."""

    @abstractmethod
    def tests(self) -> list[StoredTest]:
        """The tests stored in the package, without those that have yet to be generated."""

    def may_fail(self, name: str, program: Program) -> bool:
        """Whether the package allows this accepted solution to fail."""
        return False

    def expectations(self, verdict: str, name: str, program: Program) -> list[Expectation]:
        """All that the package says of this solution's verdicts."""
        return [FOLDER_RULES.get(verdict, Expectation.of())]

    def validator_arguments(self, shared: Task) -> dict[str, Arguments]:
        """Those of each test's own group, by the test's name. Empty if the format has none."""
        return {}

    def references(self) -> dict[str, Program]:
        """The solutions that may be the reference, best first."""
        found = {}
        for name, read in self.solutions("accepted").items():
            with suppress(Unusable):
                found[name] = read()
        return found

    def answer_hashes(self, shared: Task) -> tuple[str, ...] | None:
        """None if the examples need no answers. Else the SHA-256 of each, or "" if unknown."""
        if shared.interactor or any(example.output for example in shared.examples):
            return None
        return ("",) * len(shared.examples)

    def _test(
        self, name: str, given: Path, answer: Path, *, sample: bool, group: str = ""
    ) -> StoredTest:
        def read() -> tuple[bytes, bytes | None]:
            data = self.tree.data
            return data(given), data(answer) if os.path.lexists(answer) else None

        return StoredTest(encodable(name), read, sample, encodable(group))


@contextmanager
def reading_tool(role: str) -> Iterator[None]:
    """Name the validator, checker or reference in the reason why a package is unusable."""
    try:
        yield
    except Unusable as error:
        kind = Lacking if isinstance(error, Lacking) else Unusable
        raise kind(f"the {role} cannot be run: {error}") from None


@dataclass(frozen=True)
class Problem:
    drafts: tuple[Task, ...]
    skipped: tuple[Skipped, ...]
    accepted: Mapping[str, Program] = field(default_factory=dict)
    answer_hashes: tuple[str, ...] | None = None


def read_problem(name: str, reader: Reader, verdicts: Sequence[str]) -> Problem:
    """Every solution with one of these verdicts ends up as a draft or as skipped."""
    solutions: Solutions = {}
    try:
        for verdict in verdicts:
            for file, read in reader.solutions(verdict).items():
                is_taken = f"{name}/{file}" in solutions
                solutions[f"{name}/{verdict}-{file}" if is_taken else f"{name}/{file}"] = read
        if not solutions:
            raise Unusable(f"no solution is marked as {verdicts[0].replace('_', ' ')}")
        shared = reader.shared_part(name)
        shared = replace(shared, row={"problem": name, **shared.row})
        if not (accepted := reader.references()):
            raise Unusable(f"no reference: no accepted solution in {solution_languages()}")
        hashes = reader.answer_hashes(shared)
    except (Unusable, InputError) as error:
        return Problem((), tuple(Skipped(key, str(error)) for key in solutions or [name]))
    drafts, skipped = [], []
    for key, read in solutions.items():
        try:
            drafts.append(Task.from_row(task_row(replace(shared, problem_id=key, target=read()))))
        except (Unusable, InputError) as error:
            skipped.append(Skipped(key, str(error)))
    return Problem(tuple(drafts), tuple(skipped), accepted, hashes)
