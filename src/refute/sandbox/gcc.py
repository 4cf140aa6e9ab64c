"""Finds the installed g++ compilers. The sandbox needs one to build its own C."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from refute.core.errors import InputError, MachineError
from refute.sandbox.tools import Tool, ask

_GXX_NAME = re.compile(r"((x86_64|aarch64)-conda-linux-gnu-)?g\+\+(-\d+)?")


@dataclass(frozen=True)
class Compiler(Tool):
    """`stamp` changes when the program at `path` does, and when a library's headers come or go."""

    stamp: str = ""

    kind = "compilers"


def find_compilers(chosen: str | None) -> tuple[Compiler, ...]:
    """The one that the user chose, or else one of each major version, the newest first."""
    if chosen := chosen or os.environ.get("REFUTE_CXX"):
        if not (named := _describe_compiler(shutil.which(chosen))):
            raise InputError(f"--cxx: {chosen} is not a C++ compiler that runs here")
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


def _describe_compiler(path: str | None) -> Compiler | None:
    if not path:
        return None
    # Links are resolved because the sandbox does not hold them, but clang takes its mode from
    # the name by which it is called.
    real = Path(path).resolve()
    path = str(real if "++" in real.name else Path(path).parent.resolve() / Path(path).name)
    answer = ask(path, "-dumpfullversion", "-dumpversion") or ""
    if not re.fullmatch(r"\d+(\.\d+)*", answer.strip()):
        return None
    prefixes = (Path("/usr"), Path("/usr/local"), real.parent.parent)
    parts = [real, *(prefix / "include" for prefix in prefixes)]
    stamp = "-".join(str(part.stat().st_mtime_ns) for part in parts if part.exists())
    name = "clang++" if "clang" in real.name else "g++"
    version = tuple(map(int, answer.split(".")))
    return Compiler(path, name, version, stamp=f"{real.stat().st_size}-{stamp}")
