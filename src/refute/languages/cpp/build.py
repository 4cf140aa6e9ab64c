"""A compiled C or C++ program, and the search for the recipe that changes its source least."""

import re
import signal
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from refute.core.program import UNLABELLED_CPP, Program
from refute.languages.builds import Build, Role, RunMode
from refute.languages.cpp import coverage, dialect, first_read, portability, returns
from refute.languages.cpp.compiler import NATIVE, Compilers, Recipe
from refute.languages.cpp.labels import Label
from refute.languages.executables import executing
from refute.languages.mutants import Mutants
from refute.languages.toolchains import Toolchains
from refute.sandbox.faults import BuildFailed
from refute.sandbox.run import Run
from refute.sandbox.tools import Compiler
from refute.sandbox.warden import Job, Warden

# One clash can hide another, but no real program needs more passes than this.
_MAX_RENAMING_PASSES = 4
_MAX_RETURN_PASSES = 2  # the second leaves out the returns that the compiler refused
_MINGW_HEADER = ".mingw.h"
_MINGW_FLAGS = ("-include", _MINGW_HEADER, "-fms-extensions", "-fpermissive", "-Wno-narrowing")
# With this flag, no global of the program can replace a function of the static C library.
_PRIVATE_GLOBALS = ("globals kept apart from the C library's names", "-fwhole-program")
_UNOPTIMISED = ("not optimised", "-O0")
_ZERO_RETURNED = "a return of zero added at the end of a function that has none"
_UNSET_RETURNED = "a return of an unlikely value added at the end of a function that has none"
# The calls in native/denials.c, and the names by which a program reaches them.
_DENIABLE = (
    "pthread_create",
    "fork",
    "socket",
    "socketpair",
    "shmget",
    "shm_open",
    "sem_open",
    "mmap",
)
_DENIALS_FLAG = "-Wl," + ",".join(f"--wrap={name}" for name in _DENIABLE)
_MAY_BE_DENIED = re.compile(rf"\b(?:j?thread|async|{'|'.join(_DENIABLE)})\b")
_MAX_ERROR_LINES = 8  # later errors mostly follow from the first


@dataclass(frozen=True, kw_only=True)
class Binary(Build):
    """`zero_returns` is its source with zero for each unlikely value that we made it return."""

    label: Label
    recipe: Recipe
    zero_returns: str = ""

    served_modes = (RunMode.PERSISTENT, RunMode.FORKS)
    has_sanitizer = True

    def changed(self, note: str, **changes: Any) -> "Binary":
        """With these changes to the recipe, and the note if they make a difference."""
        if (recipe := replace(self.recipe, **changes)) == self.recipe:
            return self
        return replace(self, recipe=recipe, adaptations=(*self.adaptations, note))

    def with_flag(self, note: str, flag: str) -> "Binary":
        return self.changed(note, flags=(*self.recipe.flags, flag))

    def prepare(
        self, toolchains: Toolchains, warden: Warden, job: Job, mode: RunMode, seed: int | None
    ) -> Job:
        return executing(toolchains.once(Compilers).executable(self.recipe), job, mode, seed)

    def excuse(self, run: Run) -> str | None:
        if run.exit_code == -signal.SIGSYS and _DENIALS_FLAG in self.recipe.flags:
            return "it needs more threads, a socket or shared memory, which the sandbox denies"
        return super().excuse(run)

    def alternatives(
        self, toolchains: Toolchains, program: Program, *, crashed: bool
    ) -> Iterator[Build]:
        yield from super().alternatives(toolchains, program, crashed=crashed)
        if self.label.windows or crashed:
            for other in (self.with_flag(*_PRIVATE_GLOBALS), self.with_flag(*_UNOPTIMISED)):
                if toolchains.once(Compilers).compile(other.recipe).binary:
                    yield other

    def with_other_guesses(self, toolchains: Toolchains) -> Build | None:
        if not self.zero_returns:
            return None
        notes = tuple(_ZERO_RETURNED if n == _UNSET_RETURNED else n for n in self.adaptations)
        recipe = replace(self.recipe, code=self.zero_returns)
        other = replace(self, recipe=recipe, adaptations=notes, zero_returns="")
        return other if toolchains.once(Compilers).compile(recipe).binary else None

    def second_build(self, toolchains: Toolchains, program: Program) -> Build | None:
        """The solution with the sizes and ranges of Windows, if it may depend on them, and made to
        show if the sandbox denies it something."""
        windows = _as_on_windows(toolchains, program, self.label)
        if not _MAY_BE_DENIED.search(program.code):
            return windows
        base = windows or self
        files = (*base.recipe.files, ("_denials.c", (NATIVE / "denials.c").read_text()))
        recipe = replace(base.recipe, files=files, flags=(*base.recipe.flags, _DENIALS_FLAG))
        watched = replace(
            base, recipe=recipe, adaptations=("denied calls end it", *base.adaptations)
        )
        return watched if toolchains.once(Compilers).compile(recipe).binary else windows

    def rival_reference(
        self, toolchains: Toolchains, program: Program, target: Build
    ) -> Build | None:
        """A reference comes from its target's judge. If no label tells, that may be Codeforces."""
        label, is_unlabelled = self.label, program.lang == UNLABELLED_CPP
        may_be_windows = target.label.windows if isinstance(target, Binary) else is_unlabelled
        if may_be_windows and not label.windows:
            narrow = replace(label, windows=True, pointers_32_bit=True)
            uses = portability.platform_dependence(program.code, narrow)
            label = replace(narrow, pointers_32_bit="32-bit pointers" in uses)
        return _as_on_windows(toolchains, program, label)

    def platform_dependence(self, program: Program) -> tuple[str, ...]:
        return portability.platform_dependence(program.code, self.label)

    def resumable(self, toolchains: Toolchains) -> Build | None:
        recipe = replace(self.recipe, server=first_read.SERVER)
        is_built = toolchains.once(Compilers).compile(recipe).binary
        return replace(self, recipe=recipe) if is_built else None

    def instrumented(self, toolchains: Toolchains, *, strict: bool) -> Build | None:
        found = coverage.instrument(toolchains.once(Compilers), self.recipe, strict=strict)
        return replace(self, recipe=found[0], sites=found[1]) if found else None

    def with_mutants(self, toolchains: Toolchains) -> tuple[Build, Mutants] | None:
        # Imported here, since only a suite's build needs its parser.
        from refute.languages.cpp.mutants import with_mutants

        found = with_mutants(toolchains.once(Compilers), self.recipe)
        return (replace(self, recipe=found[0]), found[1]) if found else None

    def sanitizer_report(self, run: Run) -> str:
        return coverage.sanitizer_report(run.errors, self.sites)


def port(toolchains: Toolchains, program: Program, label: Label, role: Role) -> Binary:
    """Raises BuildFailed with the errors of the source as it is, if no way builds it.

    An attempt's program that does not build is most likely just wrong, so only the likeliest
    ways are tried for it.
    """
    best, *others = label.best_first(toolchains.sandbox.compilers)
    compilers, seeded = toolchains.once(Compilers), role is Role.GENERATOR
    code = program.code.removeprefix("\ufeff").replace("\r\n", "\n")
    code = dialect.seeded_cycle_counter(code) if seeded else code
    recipe = Recipe(best, label.standard, code, program.files, seeded=seeded)
    start = _fix_silent_differences(Binary(role=role, label=label, recipe=recipe))
    choices = list(_toolchain_choices(start, others))
    for candidate in [*choices, *map(_with_mingw, choices[: 1 if role.of_attempt else 3])]:
        if built := _try(candidate, compilers):
            return built
    lines = compilers.compile(start.recipe).messages.strip().splitlines()
    errors = [line for line in lines if "error" in line] or lines
    raise BuildFailed("\n".join(errors[:_MAX_ERROR_LINES]))


def _as_on_windows(toolchains: Toolchains, program: Program, label: Label) -> Binary | None:
    code = portability.as_on_windows(program.code, label)
    if code == program.code:
        return None
    try:
        build = port(toolchains, replace(program, code=code), label, Role.SOLUTION)
    except BuildFailed:
        return None
    note = "long, size_t, rand() and predefined macros as on Windows"
    return replace(build, adaptations=(*build.adaptations, note))


def _fix_silent_differences(start: Binary) -> Binary:
    """These would build as they are, and then go wrong on some inputs only."""
    fixes = {
        "Windows printf and scanf formats translated": dialect.linux_formats,
        "target pragma that this processor lacks removed": dialect.without_foreign_targets,
    }
    if start.label.windows:
        fixes["clock() in milliseconds, as on Windows"] = dialect.clock_in_milliseconds
    for note, fix in fixes.items():
        start = start.changed(note, code=fix(start.recipe.code))
    return start


def _toolchain_choices(start: Binary, other_compilers: Sequence[Compiler]) -> Iterator[Binary]:
    """The source as it is, under each standard and compiler."""
    yield start
    label = start.label
    others = [standard for standard in label.standards if standard != label.standard]
    if not start.role.of_attempt:
        others.insert(2, label.standard.replace("c++", "gnu++"))
    else:
        others = ["c++17" if label.standard == "c++23" else "c++23"] if "++" in others[0] else []
    for standard in others:
        yield start.changed(f"built as {standard}", standard=standard)
    for compiler in other_compilers:
        yield start.changed(f"built with {compiler}", compiler=compiler)


def _with_mingw(choice: Binary) -> Binary:
    recipe = choice.recipe
    return choice.changed(
        "MinGW's types, names and headers supplied",
        code=dialect.long_long_literals(dialect.linux_includes(recipe.code, dict(recipe.files))),
        files=(*recipe.files, (_MINGW_HEADER, (NATIVE / "mingw.h").read_text())),
        flags=_MINGW_FLAGS,
    )


def _try(candidate: Binary, compilers: Compilers) -> Binary | None:
    compiled = compilers.compile(candidate.recipe)
    if not compiled.binary and "multiple definition" in compiled.messages:
        candidate = candidate.with_flag(*_PRIVATE_GLOBALS)
        compiled = compilers.compile(candidate.recipe)
    for _ in range(_MAX_RENAMING_PASSES if _MINGW_HEADER in candidate.recipe.flags else 0):
        code = candidate.recipe.code
        names = {n for n in dialect.clashing_names(code, compiled.messages) if n[-4:] != "_own"}
        if compiled.binary or not names:
            break
        note = f"renamed, since Linux headers declare it: {', '.join(sorted(names))}"
        candidate = candidate.changed(note, code=dialect.renamed(code, names))
        compiled = compilers.compile(candidate.recipe)
    return _with_returns(candidate, compiled.messages, compilers) if compiled.binary else None


def _with_returns(built: Binary, messages: str, compilers: Compilers) -> Binary:
    code = built.recipe.code
    bodies = returns.open_ended(code, messages)
    for _ in range(_MAX_RETURN_PASSES):
        if not bodies:
            break
        fixed = _returning(built, bodies)
        if (compiled := compilers.compile(fixed.recipe)).binary:
            return fixed
        bodies = returns.without_refused(bodies, code, compiled.messages)
    return built


def _returning(built: Binary, bodies: Sequence[returns.Body]) -> Binary:
    """Only a solution's bug must be made to show, so any other program returns zero."""
    code = built.recipe.code
    zero = returns.returning_zero(code, bodies)
    if built.role is not Role.SOLUTION:
        return built.changed(_ZERO_RETURNED, code=zero)
    files = (*built.recipe.files, (returns.UNSET_HEADER, (NATIVE / "unset.h").read_text()))
    unset = built.changed(_UNSET_RETURNED, code=returns.returning_unset(code, bodies), files=files)
    return replace(unset, zero_returns=zero)
