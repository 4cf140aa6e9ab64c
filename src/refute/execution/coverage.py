"""Builds of a solution that tell where they went, what they compared and what they did wrong.

Only finders use them. native/marks.c describes the marks, and Python programs print the same.
"""

import ast
import re
from dataclasses import dataclass, replace

from refute.execution.runtime import Runtime
from refute.languages.builds import Build, Script
from refute.languages.cpp.compiler import Recipe
from refute.sandbox.faults import Stalled
from refute.sandbox.run import Run
from refute.sandbox.sandbox import NATIVE

_MARKER = b"\0marks\0"
_FLAGS = (
    *("-S", "-O0", "-g1", "-w", "-D_GLIBCXX_ASSERTIONS", "-fsanitize-coverage=trace-pc,trace-cmp"),
    "-fsanitize=signed-integer-overflow,shift-exponent,integer-divide-by-zero,bounds",
    "-fsanitize=float-cast-overflow",
)
_LINE = re.compile(
    r"\t\.file (?P<number>\d+) (?:\"[^\"]*\" )?\"(?P<name>[^\"]*)\".*"
    r"|\t\.loc (?P<file>\d+) (?P<line>\d+).*"
    r"|\t(?P<call>call|bl)\t__(?:sanitizer_cov_trace|ubsan_handle)_(?P<event>\w+).*"
)
_MISDEEDS = {
    "divrem": "division by zero",
    "shift": "a shift by too much",
    "float": "a real that does not fit its integer type",
    "overflow": "signed integer overflow",
    "out_of_bounds": "an index out of bounds",
}
_ACCUSED = re.compile(r"refute: site (\d+)")
_OPERATORS = {
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.Eq: "eq",
    ast.NotEq: "ne",
}
_PYTHON_SIDE = """
import atexit as _refute_exit, operator as _refute_op, os as _refute_os
_refute_runs, _refute_gaps = [0] * {count}, [0] * {count}
def _refute_compare(site, test, one, other, type=type, int=int, abs=abs):
    if type(one) is type(other) is int:
        gap = abs(one - other)
        mark = (2 if gap == 1 else 4 if gap <= 16 else 8) << 3 * (one < other)
        _refute_gaps[site] |= mark if gap else 1
    return test(one, other)
def _refute_print(bytes=bytes, zip=zip, min=min):
    marks = (1 << min(n.bit_length(), 8) >> 1 | gap for n, gap in zip(_refute_runs, _refute_gaps))
    _refute_os.write(1, {marker!r} + bytes(marks))
_refute_exit.register(_refute_print)
"""


@dataclass(frozen=True)
class Site:
    """`line` is 0 in library code. `misdeed` says what is undefined there, if anything."""

    line: int
    is_block: bool = False
    misdeed: str = ""


@dataclass(frozen=True)
class Instrumented:
    build: Build
    sites: tuple[Site, ...]

    def marks(self, output: bytes | None) -> int:
        """One byte for each site, as one number."""
        _, found, rest = (output or b"").rpartition(_MARKER)
        return int.from_bytes(rest[: len(self.sites)], "little") if found else 0

    def unreached(self, marks: int) -> list[int]:
        pairs = zip(self.sites, marks.to_bytes(len(self.sites), "little"), strict=True)
        blocks = [(site.line, mark) for site, mark in pairs if site.line]
        lines = {site.line for site in self.sites if site.is_block}
        return sorted(lines - {line for line, mark in blocks if mark})

    def accusation(self, run: Run) -> str:
        """From a run in a fresh process."""
        found = _ACCUSED.search(run.errors)
        if not found or int(found[1]) >= len(self.sites):
            return ""
        site = self.sites[int(found[1])]
        if site.misdeed:
            return f"{site.misdeed} " + (
                f"in line {site.line}" if site.line else "in a library call"
            )
        misuse = re.search(r"Assertion '(.{1,80})' failed", run.errors)
        what = f"a container is misused ({misuse[1]} does not hold)" if misuse else "it crashes"
        return f"{what} in or after line {site.line}"


def instrument(runtime: Runtime, build: Build, *, strict: bool) -> Instrumented | None:
    """None if it cannot be done. A `strict` one exits at its first undefined behaviour."""
    if isinstance(build.form, Script):
        return _python(build, build.form)
    try:
        return _compiled(runtime, build, build.form, strict)
    except Stalled:
        return None


def _compiled(runtime: Runtime, build: Build, recipe: Recipe, strict: bool) -> Instrumented | None:
    # A pragma would turn the optimiser back on, and it moves code away from its lines.
    code = re.sub(
        r"(?m)^\s*#\s*pragma\s+GCC\s+optimize.*", lambda m: "\n" * m[0].count("\n"), recipe.code
    )
    listing = runtime.compilers.compile(replace(recipe, code=code, flags=(*recipe.flags, *_FLAGS)))
    if not listing.binary:
        return None
    assembly, sites = _listed(listing.binary.decode(errors="replace"), recipe.main)
    assembly += f".globl refute_is_strict\nrefute_is_strict: .quad {int(strict)}\n"
    support = (NATIVE / "marks.c").read_text()
    linked = Recipe(recipe.compiler, recipe.standard, support, (("own.s", assembly),), ("own.s",))
    works = runtime.compilers.compile(linked).binary
    return Instrumented(replace(build, form=linked), tuple(sites)) if works else None


def _listed(assembly: str, main: str) -> tuple[str, list[Site]]:
    sites: list[Site] = []
    own: set[str] = set()
    line = 0

    def rewritten(found: re.Match[str]) -> str:
        nonlocal line
        if found["number"] and found["name"] == main:
            own.add(found["number"])
        if found["file"]:
            line = int(found["line"]) if found["file"] in own else 0
        if not (event := found["event"]):
            return "" if found["file"] else found[0]
        misdeed = next((words for part, words in _MISDEEDS.items() if part in event), "")
        if event == "switch" or not (line or misdeed):
            return ""
        sites.append(Site(line, event == "pc", misdeed))
        call = f"\t{found['call']}\trefute_undefined" if misdeed else found[0]
        return f"{call}\n.Lrefute{len(sites) - 1}:"

    # A function that stands in a group of its own may be dropped for the library's copy.
    text = re.sub(
        r'(?m)^\t\.section\t\.text\.[^,]*,"axG".*', "\t.text", _LINE.sub(rewritten, assembly)
    )
    table = "".join(f".quad .Lrefute{i}, {int(site.is_block)}\n" for i, site in enumerate(sites))
    head = ".data\n.balign 8\n.globl refute_sites, refute_site_count\n"
    return f"{text}\n{head}refute_site_count: .quad {len(sites)}\nrefute_sites:\n{table}", sites


def _python(build: Build, script: Script) -> Instrumented | None:
    *others, (name, code) = script.files
    marker = _Marker()
    try:
        tree = marker.visit(ast.parse(code))
        future = [
            s for s in tree.body if isinstance(s, ast.ImportFrom) and s.module == "__future__"
        ]
        side = ast.parse(_PYTHON_SIDE.format(count=len(marker.sites), marker=_MARKER)).body
        tree.body = [*future, *side, *(s for s in tree.body if s not in future)]
        code = ast.unparse(ast.fix_missing_locations(tree))
    except (SyntaxError, ValueError, RecursionError):
        return None
    marked = replace(script, files=(*others, (name, code)))
    return Instrumented(replace(build, form=marked), tuple(marker.sites))


class _Marker(ast.NodeTransformer):
    def __init__(self) -> None:
        self.sites: list[Site] = []

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        for part in ("body", "orelse"):
            block = getattr(node, part, None)
            if isinstance(block, list) and block and not isinstance(node, ast.ClassDef):
                self.sites.append(Site(block[0].lineno, is_block=True))
                block.insert(0, ast.parse(f"_refute_runs[{len(self.sites) - 1}] += 1").body[0])
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        if len(node.ops) > 1 or type(node.ops[0]) not in _OPERATORS:
            return node
        self.sites.append(Site(node.lineno))
        test = ast.Attribute(ast.Name("_refute_op"), _OPERATORS[type(node.ops[0])])
        arguments = [ast.Constant(len(self.sites) - 1), test, node.left, node.comparators[0]]
        return ast.Call(ast.Name("_refute_compare"), arguments, [])
