"""Finds the recipe that builds a C or C++ source with the fewest changes, and names them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from refute.core.program import Program
from refute.languages.compiling import Compiled
from refute.languages.cpp import dialect
from refute.languages.cpp.compiler import NATIVE, Recipe
from refute.languages.cpp.labels import Label
from refute.sandbox.faults import BuildFailed
from refute.sandbox.gcc import Compiler

# One clash can hide another, but no real program needs more passes than this.
_MAX_RENAMING_PASSES = 4
_MINGW_HEADER = ".mingw.h"
_MINGW_FLAGS = ("-include", _MINGW_HEADER, "-fms-extensions", "-fpermissive", "-Wno-narrowing")
# With it, no global of the program can replace a function of the static C library.
PRIVATE_GLOBALS = "-fwhole-program"
PRIVATE_GLOBALS_NOTE = "globals kept apart from the C library's names"
_MAX_ERROR_LINES = 8  # later errors mostly follow from the first


@dataclass(frozen=True)
class Port:
    recipe: Recipe
    adaptations: tuple[str, ...] = ()

    def changed(self, note: str, **changes: object) -> "Port":
        recipe = replace(self.recipe, **changes)  # type: ignore[arg-type]
        return self if recipe == self.recipe else Port(recipe, (*self.adaptations, note))


Compile = Callable[[Recipe], Compiled]


def port(
    program: Program,
    label: Label,
    compilers: Sequence[Compiler],
    compile: Compile,
    *,
    seeded: bool,
    thorough: bool,
) -> Port:
    """Raises BuildFailed with the errors of the source as it is, if no way builds it.

    An attempt's program that does not build is most likely just wrong, so without `thorough`
    only the likeliest ways are tried.
    """
    code = program.code.removeprefix("\ufeff").replace("\r\n", "\n")
    code = dialect.seeded_cycle_counter(code) if seeded else code
    start = Port(Recipe(compilers[0], label.standard, code, program.files, seeded=seeded))
    start = _fix_silent_differences(start, label)
    choices = list(_toolchain_choices(start, label, compilers, thorough))
    with_mingw = map(_with_mingw, choices[: 3 if thorough else 1])
    for candidate in [*choices, *with_mingw]:
        if built := _try(candidate, compile):
            return built
    raise BuildFailed(_errors(compile(start.recipe).messages))


def _fix_silent_differences(start: Port, label: Label) -> Port:
    """These would build as they are, and then go wrong on some inputs only."""
    fixes = {
        "Windows printf and scanf formats translated": dialect.linux_formats,
        "target pragma that this processor lacks removed": dialect.without_foreign_targets,
    }
    if label.windows:
        fixes["clock() in milliseconds, as on Windows"] = dialect.clock_in_milliseconds
    for note, fix in fixes.items():
        start = start.changed(note, code=fix(start.recipe.code))
    return start


def _toolchain_choices(
    start: Port, label: Label, compilers: Sequence[Compiler], thorough: bool
) -> Iterator[Port]:
    """The source as it is, under each standard and compiler."""
    yield start
    others = [standard for standard in label.standards if standard != label.standard]
    if thorough:
        others.insert(2, label.standard.replace("c++", "gnu++"))
    else:
        others = ["c++17" if label.standard == "c++23" else "c++23"] if "++" in others[0] else []
    for standard in others:
        yield start.changed(f"built as {standard}", standard=standard)
    for compiler in compilers[1:]:
        yield start.changed(f"built with {compiler}", compiler=compiler)


def _with_mingw(choice: Port) -> Port:
    recipe = choice.recipe
    return choice.changed(
        "MinGW's types, names and headers supplied",
        code=dialect.linux_includes(recipe.code, dict(recipe.files)),
        files=(*recipe.files, (_MINGW_HEADER, (NATIVE / "mingw.h").read_text())),
        flags=_MINGW_FLAGS,
    )


def _try(candidate: Port, compile: Compile) -> Port | None:
    compiled = compile(candidate.recipe)
    if not compiled.binary and "multiple definition" in compiled.messages:
        flags = (*candidate.recipe.flags, PRIVATE_GLOBALS)
        candidate = candidate.changed(PRIVATE_GLOBALS_NOTE, flags=flags)
        compiled = compile(candidate.recipe)
    for _ in range(_MAX_RENAMING_PASSES if _MINGW_HEADER in candidate.recipe.flags else 0):
        code = candidate.recipe.code
        names = {n for n in dialect.clashing_names(code, compiled.messages) if n[-4:] != "_own"}
        if compiled.binary or not names:
            break
        note = f"renamed, since Linux headers declare it: {', '.join(sorted(names))}"
        candidate = candidate.changed(note, code=dialect.renamed(code, names))
        compiled = compile(candidate.recipe)
    if not compiled.binary:
        return None
    returning = candidate.changed(
        "a return added at the end of a function that has none",
        code=dialect.with_returns(candidate.recipe.code, compiled.messages),
    )
    return returning if returning == candidate or compile(returning.recipe).binary else candidate


def _errors(messages: str) -> str:
    lines = messages.strip().splitlines()
    return "\n".join(([line for line in lines if "error" in line] or lines)[:_MAX_ERROR_LINES])
