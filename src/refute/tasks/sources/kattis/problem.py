"""A Kattis package's solutions, and what its tasks share."""

import os
import re
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from refute.core.program import Program
from refute.core.task import Task
from refute.languages.language import Language
from refute.languages.registry import all_languages, language_of, reference_rank
from refute.storage.text import encodable
from refute.tasks.sources.kattis import checking, metadata
from refute.tasks.sources.kattis.expectations import entry_point, expectations, may_fail, trust_rank
from refute.tasks.sources.kattis.groups import groups_of_tests, read_groups
from refute.tasks.sources.kattis.package import Package
from refute.tasks.sources.kattis.samples import read_examples
from refute.tasks.sources.kattis.stand_ins import stand_in_assumption
from refute.tasks.sources.kattis.validators import Notes, read_validators
from refute.tasks.sources.packages.expectation import Expectation
from refute.tasks.sources.packages.problem import Arguments, Reader, Solutions
from refute.tasks.sources.packages.programs import MAX_FILES, is_clutter, read_program
from refute.tasks.sources.packages.tree import Unusable, shown
from refute.tasks.stored_tests import StoredTest

# Contests in this format run Python solutions with PyPy, and set their limits for it.
_CONTEST_LABELS = {"Python 3": "PyPy 3", "Python 2": "PyPy 2"}
_EXPECTED = re.compile(r"@EXPECTED_RESULTS@:.*(?i:WRONG|TIME|ERROR|OUTPUT)")


class Kattis(Reader):
    SETTINGS_FILE = "problem.yaml"

    @cached_property
    def _package(self) -> Package:
        return Package.read(self.folder, self.tree)

    def solutions(self, verdict: str) -> Solutions:
        return {
            encodable(path.name).strip(): partial(self._solution, path)
            for path in self.tree.entries(self.folder / "submissions" / verdict)
            if not is_clutter(path)
        }

    def shared_part(self, name: str) -> Task:
        package = self._package
        checking.require_programs(package)
        groups = read_groups(package)
        notes = Notes()
        validators, validator_flags = read_validators(package, groups, notes)
        interactive = checking.is_interactive(package) or checking.is_multi_pass(package)
        interactor = checking.interactor(package, groups, notes) if interactive else None
        checker = None if interactive else checking.custom_checker(package, groups, notes)
        statement = metadata.read_statement(package)
        return Task(
            problem_id=name,
            target=None,
            reference=None,
            validators=validators,
            validator_flags=validator_flags,
            examples=read_examples(package, interactive=interactive),
            checker="" if checker or interactor else checking.checker_flags(package, groups),
            custom_checker=checker,
            interactor=interactor,
            statement=statement.story,
            input_format=statement.input_format,
            output_format=statement.output_format,
            note=statement.note,
            time_limit_ms=metadata.time_limit_ms(package),
            memory_limit_mb=metadata.memory_limit_mb(package),
            missing_validators=tuple(notes.missing),
            assumptions=tuple(map(stand_in_assumption, notes.stand_ins)),
            row={
                "title": metadata.title(package) or statement.title or name,
                **metadata.credit_columns(package),
                "validator_stand_ins": notes.stand_ins,
            },
        )

    def tests(self) -> list[StoredTest]:
        data = self.folder / "data"
        tests = []
        for part in ("sample", "secret"):
            for path in self.tree.files(data / part):
                if path.suffix == ".in":
                    name, answer = path.relative_to(data).with_suffix(""), path.with_suffix(".ans")
                    is_sample, group = part == "sample", name.parent.as_posix()
                    test = self._test(name.as_posix(), path, answer, sample=is_sample, group=group)
                    tests.append(test)
        return tests

    def expectations(self, verdict: str, name: str, program: Program) -> list[Expectation]:
        return expectations(self._package, verdict, name, program, self._test_names)

    def validator_arguments(self, shared: Task) -> dict[str, Arguments]:
        if len(shared.test_groups) == 1:
            return {}
        groups = groups_of_tests(self._package, self._test_names)
        arguments = {}
        for key, group in {repr(each): each for each in groups.values()}.items():
            validators, flags = read_validators(self._package, [group], Notes())
            own = replace(shared, validators=validators, validator_flags=flags)
            arguments[key] = own.test_groups[0]
        return {name: arguments[repr(group)] for name, group in groups.items()}

    @cached_property
    def _test_names(self) -> list[str]:
        return [test.name for test in self.tests()]

    def may_fail(self, name: str, program: Program) -> bool:
        # A solution may say that it can also fail, whichever folder it lies in.
        texts = (program.code, *dict(program.files).values())
        return any(map(_EXPECTED.search, texts)) or may_fail(self._package, name)

    def references(self) -> dict[str, Program]:
        found = [item for item in super().references().items() if not self.may_fail(*item)]
        found.sort(key=lambda item: trust_rank(self._package, item[0]))
        return dict(sorted(found, key=lambda item: _speed_rank(item[1])))

    def _solution(self, path: Path) -> Program:
        package = self._package
        # A solution that is one file stands alone: the files beside it are other solutions.
        whole = os.path.isdir(path)
        entry = entry_point(package, path.parent.name, path.name) if whole else ""
        program = read_program(
            self.tree, path, package.text, with_needed=whole, grader=self._included, entry=entry
        )
        if not (language := language_of(program.lang)) or not language.is_general:
            raise Unusable(f"it is in {program.lang}")
        return replace(program, lang=_CONTEST_LABELS.get(program.lang, program.lang))

    def _included(self, language: Language) -> dict[str, str]:
        """The package's files for solutions in this language, whose code names their folder."""
        include = self.folder / "include"
        own = [each for each in self.tree.entries(include) if language_of(each.name) is language]
        # Some languages have several codes, of which the shortest is the usual one.
        folder = min(own, key=lambda each: len(each.name), default=include / "default")
        if len(files := self.tree.files(folder)) > MAX_FILES:
            raise Unusable(f"{shown(folder)} has over {MAX_FILES} files")
        texts = (path for path in files if not self.tree.is_binary(path))
        return {path.relative_to(folder).as_posix(): self._package.text(path) for path in texts}


class KattisWithoutSettings(Kattis):
    """The oldest packages have no problem.yaml."""

    @classmethod
    def recognises(cls, folder: Path) -> bool:
        return os.path.lexists(folder / "submissions") and os.path.lexists(folder / "data")


def _speed_rank(program: Program) -> tuple[tuple[bool, ...], int]:
    return reference_rank(program.lang), all_languages().index(language_of(program.lang))
