"""Finds the installed compilers and interpreters, and the best one for a label."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from refute.core.errors import InputError, MachineError
from refute.core.settings import Machine
from refute.languages.labels import Label

_GXX_NAME = re.compile(r"((x86_64|aarch64)-conda-linux-gnu-)?g\+\+(-\d+)?")
_ANSWER_SECONDS = 120  # only a starved machine takes more than a moment
_LEAST_PYTHON = (3, 9)
_DESCRIBE_PYTHON = """
import json, platform, site, sys, sysconfig
standard = [path for path in sys.path if path]
site.main()
import ctypes
mapped = {line.split(None, 5)[-1].strip() for line in open("/proc/self/maps")}
print(json.dumps({
    "path": sys.executable, "name": platform.python_implementation(),
    "version": sys.version_info[:3], "standard": standard,
    "packages": [path for path in sys.path if path and path not in standard],
    "mapped": sorted(path for path in mapped if path.startswith("/")),
}))
"""


@dataclass(frozen=True)
class Compiler:
    """`stamp` changes when the program at `path` does, and when a library's headers come or go."""

    path: str
    name: str
    version: tuple[int, ...]
    stamp: str

    def __str__(self) -> str:
        return f"{self.name} {'.'.join(map(str, self.version))}"


@dataclass(frozen=True)
class Interpreter:
    """Programs import from `import_path` alone. `mapped` are the interpreter's own files."""

    path: str
    name: str
    version: tuple[int, ...]
    import_path: tuple[str, ...]
    mapped: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name} {'.'.join(map(str, self.version))}"


class Toolchains:
    """Each kind of tool is looked for when it is first needed."""

    def __init__(self, machine: Machine) -> None:
        self._cxx = machine.cxx or os.environ.get("REFUTE_CXX")
        self._python = machine.python or os.environ.get("REFUTE_PYTHON")

    @cached_property
    def compilers(self) -> tuple[Compiler, ...]:
        """The newest first."""
        if self._cxx:
            if not (named := _describe_compiler(shutil.which(self._cxx))):
                raise InputError(f"--cxx: {self._cxx} is not a C++ compiler that runs here")
            return (named,)
        found: dict[int, Compiler] = {}
        for path in _gxx_on_path():
            if compiler := _describe_compiler(path):
                found.setdefault(compiler.version[0], compiler)
        if not found:
            raise MachineError(
                "g++ is not installed, and refute needs it to build programs and its sandbox. "
                "Install it (Debian and Ubuntu: apt install g++), or name a compiler with --cxx."
            )
        return tuple(found[major] for major in sorted(found, reverse=True))

    @cached_property
    def cpython(self) -> Interpreter:
        """Only an interpreter that the user names offers its installed packages to programs."""
        if self._python:
            if not (named := _describe_interpreter(shutil.which(self._python), packages=True)):
                raise InputError(f"--python: {self._python} is not Python 3.9 or later with ctypes")
            return named
        if not (ours := _describe_interpreter(os.path.realpath(sys.executable))):
            raise MachineError(f"{sys.executable} cannot run programs: it needs the ctypes module")
        return ours

    @cached_property
    def pypy(self) -> Interpreter | None:
        return _describe_interpreter(shutil.which("pypy3"))

    def compilers_for(self, label: Label) -> list[Compiler]:
        """The best first: the oldest that is as new as the label asks, or else the newest."""
        wanted = label.gcc_version
        if wanted is None:
            return list(self.compilers)
        return sorted(
            self.compilers, key=lambda one: (one.version[0] < wanted, abs(one.version[0] - wanted))
        )

    def interpreters_for(self, label: Label) -> list[Interpreter]:
        return [self.pypy, self.cpython] if label.pypy and self.pypy else [self.cpython]

    def describe(self) -> dict[str, list[str]]:
        interpreters = [self.cpython, self.pypy]
        return {
            "compilers": [str(compiler) for compiler in self.compilers],
            "interpreters": [str(interpreter) for interpreter in interpreters if interpreter],
        }


def _gxx_on_path() -> list[str]:
    found: list[str] = []
    for folder in os.get_exec_path():
        try:
            names = sorted(filter(_GXX_NAME.fullmatch, os.listdir(folder)))
        except OSError:
            continue
        found += (os.path.realpath(os.path.join(folder, name)) for name in names)
    # A caching or distributing wrapper needs files and sockets that the sandbox hides.
    return [path for path in dict.fromkeys(found) if "++" in Path(path).name]


def _ask(*command: str) -> str | None:
    """None if the tool is broken. One that was killed may be fine, and must not be passed over."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ANSWER_SECONDS,
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise MachineError(f"{command[0]} gave no answer in {_ANSWER_SECONDS} s") from None
    except (FileNotFoundError, PermissionError):
        return None
    except OSError as error:
        raise MachineError(f"cannot start {command[0]}: {error.strerror}") from None
    if done.returncode < 0:
        raise MachineError(f"{command[0]} was killed by signal {-done.returncode}")
    return done.stdout.decode(errors="replace") if done.returncode == 0 else None


def _describe_compiler(path: str | None) -> Compiler | None:
    if not path:
        return None
    # Links are resolved because the sandbox does not hold them, but clang takes its mode from
    # the name by which it is called.
    real = Path(path).resolve()
    path = str(real if "++" in real.name else Path(path).parent.resolve() / Path(path).name)
    answer = _ask(path, "-dumpfullversion", "-dumpversion") or ""
    if not re.fullmatch(r"\d+(\.\d+)*", answer.strip()):
        return None
    prefixes = (Path("/usr"), Path("/usr/local"), real.parent.parent)
    parts = [real, *(prefix / "include" for prefix in prefixes)]
    stamp = "-".join(str(part.stat().st_mtime_ns) for part in parts if part.exists())
    name = "clang++" if "clang" in real.name else "g++"
    version = tuple(map(int, answer.split(".")))
    return Compiler(path, name, version, f"{real.stat().st_size}-{stamp}")


def _describe_interpreter(path: str | None, *, packages: bool = False) -> Interpreter | None:
    answer = path and _ask(path, "-I", "-S", "-c", _DESCRIBE_PYTHON)
    try:
        facts = json.loads(answer or "")
    except ValueError:
        return None
    if tuple(facts["version"]) < _LEAST_PYTHON:
        return None
    import_path = facts["standard"] + (facts["packages"] if packages else [])
    return Interpreter(
        path=os.path.realpath(facts["path"]),
        name=facts["name"],
        version=tuple(facts["version"]),
        import_path=tuple(os.path.realpath(each) for each in import_path if os.path.exists(each)),
        mapped=tuple(facts["mapped"]),
    )
