"""Tries each part that judging needs, by running real programs through the real sandbox."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from refute.core.errors import MachineError
from refute.core.program import Program
from refute.core.settings import Limits, Machine
from refute.execution.runtime import Runtime
from refute.languages.builds import Role
from refute.languages.registry import all_languages
from refute.sandbox.faults import BuildFailed, HarnessFault
from refute.storage.cache import cache_folder

_NO_NAMESPACES = """\
This kernel or container allows no user namespaces. The other layers still confine programs, but
a program can tell whether a path exists."""
# Each prints `ok` only if the layer stops it. None would do harm if it got through.
_TRIES = "try:\n    {}\nexcept {}:\n    print('ok')"
_LAYER_PROBES = {
    "Landlock": ("other files cannot be read", _TRIES.format("open('/proc/self/stat')", "OSError")),
    "seccomp": ("no sockets", "import socket\n" + _TRIES.format("socket.socketpair()", "OSError")),
    "rlimits": (
        "a large stack, and limited output",
        "from resource import *\n"
        "if getrlimit(RLIMIT_STACK)[0] >= 2**28 and getrlimit(RLIMIT_FSIZE)[0] > 0: print('ok')",
    ),
    "namespaces": (
        "other files and processes cannot be seen",
        "import os\n" + _TRIES.format(f"os.stat({str(Path(__file__))!r})", "FileNotFoundError"),
    ),
}


class Health(Enum):
    OK = "ok"
    OPTIONAL = "missing"
    BROKEN = "broken"


@dataclass(frozen=True)
class Check:
    name: str
    health: Health
    detail: str
    advice: str = ""


def diagnose(machine: Machine) -> list[Check]:
    with Runtime(machine) as runtime:
        checks = [Check("cache", Health.OK, os.fspath(cache_folder()))]
        try:
            checks += _layers(runtime)
        except MachineError as error:
            return [*checks, Check("sandbox", Health.BROKEN, "it does not start", str(error))]
        return [*checks, *_languages(runtime)]


def _layers(runtime: Runtime) -> Iterator[Check]:
    in_use = runtime.sandbox.describe()
    for layer, (effect, probe) in _LAYER_PROBES.items():
        if layer in in_use:
            yield _try(runtime, layer, Program(probe, "Python 3"), effect)
        elif runtime.confined:
            yield Check(layer, Health.OPTIONAL, "not allowed here", _NO_NAMESPACES)
        else:
            yield Check(layer, Health.OPTIONAL, "turned off by --unsafe_no_sandbox")


def _languages(runtime: Runtime) -> Iterator[Check]:
    for language in all_languages():
        for each in language.checks(runtime.toolchains):
            if each.label:
                yield _try(runtime, each.name, Program(language.probe, each.label), each.detail)
            else:
                yield Check(each.name, Health.OPTIONAL, each.detail, each.advice)


def _try(runtime: Runtime, name: str, program: Program, detail: str) -> Check:
    try:
        run = runtime.run(runtime.build(program, Role.SOLUTION), b"", Limits())
    except (BuildFailed, HarnessFault, MachineError) as error:
        return Check(name, Health.BROKEN, detail, f"{name}: {error}")
    if run.output.strip() == b"ok":
        return Check(name, Health.OK, detail)
    how = "did not print what it should" if run.ok else run.describe()
    return Check(name, Health.BROKEN, detail, f"{name}: the test program {how}")
