"""Turns a tool's arguments into a Call. Each InputError names the argument to mend."""

from dataclasses import dataclass
from pathlib import Path

from refute.core import fields
from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.task import Task
from refute.inputs.sources.statement.text.page import read_page
from refute.judge.tidy import unix_lines, whole_lines
from refute.languages.registry import language_of, solution_languages
from refute.storage.cache import Cache
from refute.tasks.sources.packages.programs import read_program
from refute.tasks.sources.packages.tree import Tree, as_input_error
from refute.tasks.sources.user_files import ExampleFile, Source, UserFiles, example_of
from refute.workflows.hunt.user_task import NOTHING
from refute.workflows.tools import handles
from refute.workflows.tools.arguments import Arguments, ProgramArgument
from refute.workflows.tools.call import Call


@dataclass(frozen=True)
class CallReader:
    """Programs may be named by their paths under `folder`, if there is one."""

    cache: Cache
    folder: Path | None

    def read(self, given: Arguments, task: Task | None) -> Call:
        program = self._source("solution", given.solution) or self._source("", given)
        files = UserFiles(
            program or Source("", NOTHING),
            reference=self._source("reference", given.reference),
            validator=self._source("validator", given.validator),
            generator=self._source("generator", given.generator),
            checker=self._source("checker", given.checker),
            examples=_examples(given),
            statement=given.statement,
            spec=given.spec if given.spec.strip() else "",
            spec_name="the spec",
            time_limit=given.time_limit,
        )
        text = self._input(given)
        return Call(task, program, files, text, given.timeout, given.count, given.seed)

    def _input(self, given: Arguments) -> bytes | None:
        """Models often leave out the last line's end, which validators insist on."""
        if not given.input_handle:
            return None if given.input is None else whole_lines(unix_lines(given.input.encode()))
        if given.input:
            raise InputError('give "input" or "input_handle", not both')
        return handles.load(self.cache, given.input_handle)

    def _source(self, role: str, given: ProgramArgument | None) -> Source | None:
        if not given or not (given.code or given.path):
            return None
        place = f'"{role}": ' if role else ""
        if given.path:
            with fields.inside(f'{place}"path"'):
                return Source(given.path, self._read_file(given))
        if not given.lang:
            raise InputError(f'{place}"lang" is missing; it may be {solution_languages()}')
        language = language_of(given.lang)
        if not (language and language.is_for_attempts):
            raise InputError(f'{place}"lang" is {given.lang!r:.60}, not {solution_languages()}')
        return Source(f"the {role or 'program'}", Program(given.code or "", given.lang))

    def _read_file(self, given: ProgramArgument) -> Program:
        if not self.folder:
            raise InputError('this server reads no files; give "code" and "lang"')
        if given.code:
            raise InputError('give it or "code", not both')
        tree, name = Tree(self.folder), given.path or ""
        if "\0" in name or not tree.holds(path := self.folder / name):
            raise InputError(f"{name!r:.200} is not under {self.folder}")
        with as_input_error(Path(name)):
            return read_program(tree, path, tree.text, may_be_old=False)


def _examples(given: Arguments) -> tuple[ExampleFile, ...]:
    """Those that were given, or else the statement's."""
    pairs = [(each.input, each.output) for each in given.examples]
    pairs = pairs or list(read_page(given.statement).examples if given.statement else ())
    numbered = (example_of(f"number {n}", *pair) for n, pair in enumerate(pairs, start=1))
    return tuple(each for each in numbered if each.given.strip())
