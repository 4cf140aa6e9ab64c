"""A program that is ready to run, and the role that it plays."""

from dataclasses import dataclass
from enum import Enum, auto

from refute.core.program import Program
from refute.languages.cpp.compiler import Recipe
from refute.languages.toolchains import Interpreter


class Role(Enum):
    SOLUTION = auto()
    VALIDATOR = auto()
    GENERATOR = auto()
    BRUTE_FORCE = auto()

    @property
    def of_attempt(self) -> bool:
        return self in (Role.GENERATOR, Role.BRUTE_FORCE)


@dataclass(frozen=True)
class Script:
    interpreter: Interpreter
    files: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Build:
    """Plain data: it stays valid when its binary is evicted, which is then built again."""

    role: Role
    form: Recipe | Script
    adaptations: tuple[str, ...] = ()


def script(program: Program, interpreter: Interpreter) -> Script:
    return Script(interpreter, (*program.files, ("main.py", _as_utf8(program.code))))


def _as_utf8(code: str) -> str:
    """We save the text as UTF-8, whatever its first lines say that it once was."""
    *head, rest = code.removeprefix("\ufeff").split("\n", 2)
    head = [line.replace("coding", "c.") if line.lstrip()[:1] == "#" else line for line in head]
    return "\n".join([*head, rest])
