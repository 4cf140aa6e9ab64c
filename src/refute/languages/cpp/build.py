"""A compiled C or C++ program."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from refute.core.program import Program
from refute.languages.builds import Build, Role, RunMode, Site
from refute.languages.cpp import coverage, portability, porting
from refute.languages.cpp.compiler import Compilers, Recipe
from refute.languages.cpp.labels import Label
from refute.languages.toolchains import Toolchains
from refute.sandbox.faults import BuildFailed
from refute.sandbox.run import Run
from refute.sandbox.warden import Job, Option, Warden

_LAST_RESORTS = {porting.PRIVATE_GLOBALS: porting.PRIVATE_GLOBALS_NOTE, "-O0": "not optimised"}


@dataclass(frozen=True, kw_only=True)
class Binary(Build):
    label: Label
    recipe: Recipe

    has_fast_path = True
    has_sanitizer = True

    @classmethod
    def of(cls, toolchains: Toolchains, program: Program, label: Label, role: Role) -> "Binary":
        port = porting.port(
            program,
            label,
            label.best_first(toolchains.sandbox.compilers),
            toolchains.once(Compilers).compile,
            seeded=role is Role.GENERATOR,
            thorough=not role.of_attempt,
        )
        return cls(role=role, adaptations=port.adaptations, label=label, recipe=port.recipe)

    def prepare(
        self, toolchains: Toolchains, warden: Warden, job: Job, mode: RunMode, seed: int | None
    ) -> Job:
        variables = [] if seed is None else [f"REFUTE_SEED={seed}"]
        variables += [] if mode is RunMode.FRESH else [f"REFUTE_ROUNDS={mode}"]
        executable = toolchains.once(Compilers).executable(self.recipe)
        descriptors = [*job.descriptors[:2], executable.fileno(), *job.descriptors[3:]]
        options = job.options | Option.EXECUTES_FILE
        return Job(["main", *job.arguments], descriptors, job.limits, options, variables)

    def alternatives(
        self, toolchains: Toolchains, program: Program, *, crashed: bool
    ) -> Iterator[Build]:
        yield from super().alternatives(toolchains, program, crashed=crashed)
        if self.label.windows or crashed:
            for flag, note in _LAST_RESORTS.items():
                recipe = replace(self.recipe, flags=(*self.recipe.flags, flag))
                if toolchains.once(Compilers).compile(recipe).binary:
                    yield replace(self, recipe=recipe, adaptations=(*self.adaptations, note))

    def second_build(self, toolchains: Toolchains, program: Program) -> Build | None:
        """The solution with the sizes and ranges of Windows, if it may depend on them."""
        code = portability.as_on_windows(program.code, self.label)
        if code == program.code:
            return None
        try:
            build = self.of(toolchains, replace(program, code=code), self.label, Role.SOLUTION)
        except BuildFailed:
            return None
        note = "long, size_t, rand() and predefined macros as on Windows"
        return replace(build, adaptations=(*build.adaptations, note))

    def platform_dependence(self, program: Program) -> tuple[str, ...]:
        return portability.platform_dependence(program.code, self.label)

    def instrumented(
        self, toolchains: Toolchains, *, strict: bool
    ) -> tuple[Build, Sequence[Site]] | None:
        found = coverage.instrument(toolchains.once(Compilers), self.recipe, strict=strict)
        return (replace(self, recipe=found[0]), found[1]) if found else None

    def sanitizer_report(self, run: Run, sites: Sequence[Site]) -> str:
        return coverage.sanitizer_report(run.errors, sites)
