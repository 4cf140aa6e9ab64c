"""A Python program, with the interpreter that runs it."""

import re
from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from refute.core.program import Program
from refute.languages.builds import Build, Role, RunMode
from refute.languages.mutants import Mutants
from refute.languages.python import coverage, mutants
from refute.languages.python.interpreters import Interpreter, find_cpython, find_pypy
from refute.languages.python.uncaught import Uncaught
from refute.languages.python.versions import OtherPythons
from refute.languages.toolchains import Toolchains
from refute.sandbox.run import Run, Status
from refute.sandbox.tools import Tool
from refute.sandbox.warden import Job, Warden

# Mistakes in the source itself, which no input explains.
_DEFECTS = ("ImportError", "NameError", "FileNotFoundError")
# A program that means to reject its input lets only AssertionError, ValueError or EOFError through.
_ACCIDENTS = (
    "LookupError",
    "TypeError",
    "AttributeError",
    "OSError",
    "NameError",
    "RecursionError",
)
_MAKES_SET = re.compile(r"\b(?:frozen)?set\b|(?<!['\"])\{[^{}:'\"\n]+\}")


@dataclass(frozen=True, kw_only=True)
class PythonBuild(Build):
    """What Python 2 and 3 share. The last of `files` is the main one."""

    tool: Tool
    files: tuple[tuple[str, str], ...]
    wants_pypy: bool
    exits_quickly: bool = False

    has_report = True
    pypy_command: ClassVar[str] = "pypy3"

    @abstractmethod
    def lacks(self, error: Uncaught) -> bool:
        """Whether it came from using what the program's own Python may have, and ours has not."""

    @property
    def lacks_pypy(self) -> bool:
        return self.wants_pypy and self.tool.name != "PyPy"

    def noted(self) -> Self:
        note = "run with CPython, since PyPy is not installed"
        return replace(self, adaptations=(note,)) if self.lacks_pypy else self

    def excuse(self, run: Run) -> str | None:
        if general := super().excuse(run):
            return general
        error = Uncaught.of(run.report)
        if error and error.is_denial():
            return f"it needs something that the sandbox denies ({error})"
        if error and self.lacks(error):
            return f"it needs something that {self.tool} lacks ({error})"
        # PyPy is often tens of times faster, packs lists of numbers, and recurses deeper.
        hits_limit = run.status in (Status.TIME_LIMIT, Status.MEMORY_LIMIT)
        if self.lacks_pypy and (hits_limit or (error and error.is_accidental("RecursionError"))):
            advice = f"install {self.pypy_command}"
            return f"it was written for PyPy, and passes a limit of {self.tool}; {advice}"
        return None

    def defect(self, run: Run) -> str | None:
        error = Uncaught.of(run.report)
        if not error or error.in_eval:  # that is about the text which was given to eval()
            return None
        is_in_module = error.is_accidental("AttributeError") and error.message.startswith("module ")
        is_mistake = error.is_accidental(*_DEFECTS) and "UnboundLocalError" not in error.kinds
        return str(error) if is_in_module or is_mistake or self.excuse(run) else None

    def crashed_by_accident(self, run: Run) -> bool:
        error = Uncaught.of(run.report)
        return bool(error and error.is_accidental(*_ACCIDENTS))

    def needs_second_build(self, failed: Run) -> bool:
        return Uncaught.of(failed.report) is not None

    def platform_dependence(self, program: Program) -> tuple[str, ...]:
        # PyPy's sets keep the order of insertion, and CPython's do not.
        depends = self.lacks_pypy and _MAKES_SET.search(program.code)
        return ("the order of PyPy's sets",) if depends else ()


@dataclass(frozen=True, kw_only=True)
class Script(PythonBuild):
    tool: Interpreter
    label: str

    served_modes = (RunMode.PERSISTENT, RunMode.FORKS)

    @classmethod
    def of(cls, toolchains: Toolchains, program: Program, role: Role) -> "Script":
        # Generators always get CPython, so that a seed means the same on every machine.
        wants_pypy = "pypy" in program.lang.lower() and role is not Role.GENERATOR
        tool = (wants_pypy and toolchains.once(find_pypy)) or toolchains.once(find_cpython)
        tool = replace(tool, seeded=True) if role is Role.GENERATOR else tool
        files = (*program.files, (tool.hosted_script, as_utf8(program.code)))
        script = cls(role=role, tool=tool, files=files, label=program.lang, wants_pypy=wants_pypy)
        return script.noted()

    def prepare(
        self, toolchains: Toolchains, warden: Warden, job: Job, mode: RunMode, seed: int | None
    ) -> Job:
        """guest/start.py reads the first two arguments."""
        warden.place(self.files)
        may_skip = self.exits_quickly or self.role in (Role.GENERATOR, Role.VALIDATOR)
        skips_shutdown = mode is RunMode.FRESH and may_skip
        own = ["no_shutdown" if skips_shutdown else mode, "" if seed is None else str(seed)]
        return Job([*own, *job.arguments], job.descriptors, job.limits, job.options)

    def lacks(self, error: Uncaught) -> bool:
        major, minor, *_ = self.tool.version
        return error.is_lack(OtherPythons(self.files[-1][1], self.label, (major, minor)))

    def second_build(self, toolchains: Toolchains, program: Program) -> Build | None:
        """The installed PyPy may be an older Python than the program was written for."""
        if not (self.wants_pypy and toolchains.once(find_pypy)):
            return None
        cpython = toolchains.once(find_cpython)
        return replace(self, tool=cpython, adaptations=(f"run with {cpython.name}",))

    def quicker_build(self, toolchains: Toolchains) -> Build | None:
        """Many judges run Python with PyPy. An interpreter that the user named stands."""
        is_settled = self.tool.name == "PyPy" or self.tool.has_packages
        pypy = None if is_settled else toolchains.once(find_pypy)
        return replace(self, tool=pypy) if pypy else None

    def with_quick_exit(self) -> Build:
        return replace(self, exits_quickly=True)

    def resumable(self, toolchains: Toolchains) -> Build | None:
        return self

    def instrumented(self, toolchains: Toolchains, *, strict: bool) -> Build | None:
        *others, (name, code) = self.files
        found = coverage.instrument(code)
        return replace(self, files=(*others, (name, found[0])), sites=found[1]) if found else None

    def with_mutants(self, toolchains: Toolchains) -> tuple[Build, Mutants] | None:
        *others, (name, code) = self.files
        found = mutants.with_mutants(code)
        return (replace(self, files=(*others, (name, found[0]))), found[1]) if found else None


def as_utf8(code: str) -> str:
    """The source is saved as UTF-8, so any declaration of another encoding is disabled."""
    *head, rest = code.removeprefix("\ufeff").split("\n", 2)
    head = [line.replace("coding", "c.") if line.lstrip()[:1] == "#" else line for line in head]
    return "\n".join([*head, rest])
