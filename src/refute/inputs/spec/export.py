"""Writes a spec as a stand-alone Python program, which holds refute's own code for specs.

So an exported validator cannot disagree with refute. The spec is a string in the program.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

Kind = Literal["validator", "generator"]

_ROOT = Path(__file__).parents[3]
_ENTRY = "refute.inputs.spec.spec"
# Its modules register themselves, and no import names them.
_RULES = "refute.inputs.rules"
# The copies get another name, so that they never mix with an installed refute.
_PACKAGE = "bundled"

_MAINS: dict[Kind, tuple[str, str]] = {
    "validator": (
        "Exits with 0 if standard input keeps the spec below, and otherwise says why and with 1.",
        """\
    if violation := spec.check(sys.stdin.buffer.read()):
        sys.exit(str(violation))
""",
    ),
    "generator": (
        "Prints an input that keeps the spec below. Its first argument, if any, is the seed.",
        """\
    seed = random.Random(sys.argv[1]) if sys.argv[1:] else random
    inputs = spec.sample(1, seed.getrandbits(63))
    sys.stdout.buffer.write(inputs[0].encode())
""",
    ),
}

_PROGRAM = '''\
#!/usr/bin/env python3
"""{summary}

Written by `refute spec --export`. It needs Python 3.11 or later, and nothing else.
"""

import random
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec

SPEC = (
{spec})


def main(spec):
{main}

class Importer:
    """Imports from MODULES, which are refute's own for reading, checking and sampling a spec."""

    def find_spec(self, name, path=None, target=None):
        return ModuleSpec(name, self, is_package=True) if name in MODULES else None

    def create_module(self, spec):
        return None

    def exec_module(self, module):
        exec(compile(MODULES[module.__name__], module.__name__, "exec"), vars(module))


MODULES = {{
{modules}}}

if __name__ == "__main__":
    sys.meta_path.insert(0, Importer())
    for name in MODULES:
        import_module(name)
    try:
        main(import_module({entry!r}).Spec.parse(SPEC))
    except import_module("{package}.core.errors").InputError as error:
        sys.exit(str(error))
'''


def export(spec: str, kind: Kind) -> str:
    """The program for the text of a spec."""
    summary, main = _MAINS[kind]
    sources = {"refute": ""}
    for path in sorted(_path(_RULES).parent.glob("[!_]*.py")):
        _gather(f"{_RULES}.{path.stem}", sources)
    _gather(_ENTRY, sources)
    modules = (f"{_renamed(name)!r}: {_literal(code)},\n" for name, code in sources.items())
    return _PROGRAM.format(
        summary=summary,
        spec="".join(f"    {line + chr(10)!a}\n" for line in spec.removesuffix("\n").split("\n")),
        main=main,
        modules="".join(modules),
        entry=_renamed(_ENTRY),
        package=_PACKAGE,
    )


def _path(module: str) -> Path:
    path = _ROOT.joinpath(*module.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _gather(module: str, sources: dict[str, str]) -> None:
    """Adds the module, its packages and all that it imports from refute."""
    if module in sources or not _path(module).is_file():
        return
    _gather(module.rpartition(".")[0], sources)
    sources[module] = _path(module).read_text(encoding="utf-8")
    for imported in _imports(sources[module]):
        _gather(imported, sources)


def _imports(code: str) -> Iterator[str]:
    """Those at the top level. Each imported name is given too, since it may be a module."""
    for node in ast.parse(code).body:
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("refute."):
            yield str(node.module)
            yield from (f"{node.module}.{each.name}" for each in node.names if each.name.islower())


def _renamed(module: str) -> str:
    return _PACKAGE + module.removeprefix("refute")


def _literal(code: str) -> str:
    """The code as a string that keeps its lines."""
    code = re.sub(r"(?m)^from refute\.", f"from {_PACKAGE}.", code)
    escaped = code.replace("\\", "\\\\").replace("'''", r"\'\'\'")
    return f"'''{escaped.encode('ascii', 'backslashreplace').decode()}'''"
