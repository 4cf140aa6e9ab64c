"""A package's input validators and their arguments.

An input that any of them would reject must never earn a point. So if one of them cannot be run
as the package meant it, the problem gives no tasks.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from refute.core.program import Program
from refute.core.task import Validator
from refute.languages.registry import all_languages, language_of
from refute.storage.text import encodable
from refute.tasks.sources.kattis.groups import Group
from refute.tasks.sources.kattis.package import Package, words
from refute.tasks.sources.kattis.stand_ins import find_stand_in
from refute.tasks.sources.packages.problem import reading_tool
from refute.tasks.sources.packages.programs import is_clutter, read_program
from refute.tasks.sources.packages.tree import DanglingLink, Unusable

_FOLDERS = ("input_validators", "input_format_validators")
_KATTIS_VALID = 42
_LIBRARY = re.compile(r'^[ \t]*#[ \t]*include[ \t]*"((?:\w*valid\w*|testlib)\.h\w*)"', re.MULTILINE)


def read_validators(
    package: Package, groups: Sequence[Group], stand_ins: list[str]
) -> tuple[tuple[Validator, ...], tuple[tuple[str, ...], ...]]:
    """The validators, and each distinct list of arguments that a test group gives them."""
    programs = read_programs(package, _FOLDERS, "validator", stand_ins)
    if not programs:
        raise Unusable("no input validator")
    validators = tuple(
        Validator(program, _KATTIS_VALID if _is_general(program) else 0)
        for program in programs.values()
    )
    takers = [path for path, each in programs.items() if _is_general(each)]
    flags = dict.fromkeys(_arguments(group.input_flags, takers) for group in groups)
    return validators, tuple(flags)


def _is_general(program: Program) -> bool:
    """A validator in a language made for validation takes no arguments, and exits with 0."""
    language = language_of(program.lang)
    return language is None or language.is_general


def read_programs(
    package: Package, folders: Sequence[str], role: str, stand_ins: list[str]
) -> dict[Path, Program]:
    """The programs in these folders. Each header that had to be replaced joins `stand_ins`."""
    entries = (path for name in folders for path in package.tree.entries(package.folder / name))
    # One folder is often a link to the other.
    distinct = {os.path.realpath(path): path for path in entries}.values()
    paths = [path for path in distinct if not _is_not_a_program(package, path)]
    programs = {path: read_tool(package, path, role, stand_ins) for path in paths}
    # A module that lies beside the validator that imports it is no validator itself.
    parts = {path.parent / name for path, each in programs.items() for name, _ in each.files}
    return {path: program for path, program in programs.items() if path not in parts}


def _is_not_a_program(package: Package, path: Path) -> bool:
    if is_clutter(path):
        return True
    if os.path.isdir(path):
        return all(map(is_clutter, package.tree.files(path)))
    # A binary left over from compiling `validator.cpp`.
    endings = (end for each in all_languages() if each.is_compiled for end in each.suffixes)
    return not path.suffix and any(os.path.exists(f"{path}{end}") for end in endings)


def read_tool(package: Package, path: Path, role: str, stand_ins: list[str]) -> Program:
    def read(file: Path) -> str:
        try:
            return package.text(file)
        except DanglingLink as link:
            if (copy := find_stand_in(package, link.target)) is None:
                raise
            lost, used = file.relative_to(package.folder), copy.relative_to(package.folder.parent)
            stand_ins.append(encodable(f"{lost.as_posix()} from {used.as_posix()}"))
            return package.text(copy)

    with reading_tool(f"{role} {encodable(path.name)}"):
        program = read_program(package.tree, path, read)
        # Any other header that is missing may be the system's, or be needed only for debugging.
        if missing := set(_LIBRARY.findall(program.code)) - {name for name, _ in program.files}:
            raise Unusable(f"its header {min(missing)} is missing")
    return program


def _arguments(setting: object, validators: Sequence[Path]) -> tuple[str, ...]:
    """One group's arguments. A task cannot store different ones for each validator."""
    if isinstance(setting, dict) and setting.keys() == {"name", "flags"}:
        setting = {str(setting["name"]): setting["flags"]}
    given = [setting for _ in validators]
    if isinstance(setting, dict):
        given = [setting.get(path.name, setting.get(path.stem)) for path in validators]
    lists = {words(each, "input validator flags") for each in given}
    if len(lists) > 1:
        raise Unusable("a test group gives different arguments to different validators")
    return lists.pop() if lists else ()
