"""Builds programs and runs them, each time in a fresh and confined process."""

import contextlib
import shutil
import tempfile
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from io import FileIO
from typing import Self

from refute.core.program import Program
from refute.core.settings import MIB, Limits, Machine
from refute.languages import builds
from refute.languages import checktestdata as ctd
from refute.languages.builds import Build, Role, Script
from refute.languages.cpp import portability, porting
from refute.languages.cpp.compiler import Compilers, Recipe
from refute.languages.labels import CHECKTESTDATA, Label, parse_label
from refute.languages.toolchains import Toolchains
from refute.sandbox.cores import SpareCores
from refute.sandbox.faults import BuildFailed, HarnessFault, Stalled
from refute.sandbox.run import Run, disown_outside_kill
from refute.sandbox.sandbox import Sandbox, require_linux
from refute.sandbox.warden import Job, Option, Stop, Warden
from refute.storage import memory_files
from refute.storage.cache import Cache

# Each is about 2 MB. A worker mostly goes through the attempts of one task after another.
_BINARIES_IN_MEMORY = 32


class Runtime:
    """Not safe for threads. Building and running raise HarnessFault when a retry has failed too."""

    def __init__(self, machine: Machine) -> None:
        require_linux()
        self.toolchains = Toolchains(machine)
        self.cache = Cache()
        self.confined = not machine.unsafe_no_sandbox
        self.sandbox = Sandbox(self.toolchains, self.cache, confined=self.confined)
        self.compilers = Compilers(self.sandbox, self.cache)
        self._binaries: OrderedDict[Recipe, FileIO] = OrderedDict()
        self.spare_cores = SpareCores()
        # The time of all programs so far, running or asleep, but not waiting for a core.
        self.seconds_used = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.sandbox.close()
        while self._binaries:
            self._binaries.popitem()[1].close()

    def build(self, program: Program, role: Role) -> Build:
        """The best build of the program. Raises BuildFailed if there is none."""
        label = _label(program)
        if label.language is CHECKTESTDATA:
            return self.build(ctd.as_python(program), role)
        if not label.language.standards:
            # Generators always get CPython, so that a seed means the same on every machine.
            wanted = replace(label, pypy=label.pypy and role is not Role.GENERATOR)
            interpreter = self.toolchains.interpreters_for(wanted)[0]
            stands_in = wanted.pypy and interpreter.name != "PyPy"
            notes = ("run with CPython, since PyPy is not installed",) if stands_in else ()
            return Build(role, builds.script(program, interpreter), notes)
        port = porting.port(
            program,
            label,
            self.toolchains.compilers_for(label),
            self.compilers.compile,
            seeded=role is Role.GENERATOR,
            thorough=not role.of_attempt,
        )
        return Build(role, port.recipe, port.adaptations)

    def other_builds(self, program: Program, first: Build, *, crashed: bool) -> Iterator[Build]:
        """Ways to run a solution whose best build fails here where it should not."""
        label = _label(program)
        if isinstance(first.form, Script):
            for interpreter in self.toolchains.interpreters_for(label)[1:]:
                note = f"run with {interpreter.name}"
                yield Build(first.role, builds.script(program, interpreter), (note,))
            return
        if twin := self.windows_twin(program):
            yield twin
        if label.windows or crashed:
            changes = {
                porting.PRIVATE_GLOBALS: porting.PRIVATE_GLOBALS_NOTE,
                "-O0": "not optimised",
            }
            for flag, note in changes.items():
                recipe = replace(first.form, flags=(*first.form.flags, flag))
                if self.compilers.compile(recipe).binary:
                    yield Build(first.role, recipe, (*first.adaptations, note))

    def windows_twin(self, program: Program) -> Build | None:
        """The solution with the sizes and ranges of Windows, if it may depend on them."""
        code = portability.as_on_windows(program.code, _label(program))
        if code == program.code:
            return None
        try:
            twin = self.build(replace(program, code=code), Role.SOLUTION)
        except BuildFailed:
            return None
        note = "long, size_t, rand() and predefined macros as on Windows"
        return replace(twin, adaptations=(*twin.adaptations, note))

    def run(
        self,
        build: Build,
        given: bytes,
        limits: Limits,
        *,
        arguments: Sequence[str] = (),
        seed: int | None = None,
    ) -> Run:
        """Run the program on the input `given`. A generator's randomness follows from `seed`."""
        try:
            return self._run_once(build, given, limits, arguments, seed)
        except HarnessFault:
            return self._run_once(build, given, limits, arguments, seed)

    def _run_once(
        self, build: Build, given: bytes, limits: Limits, arguments: Sequence[str], seed: int | None
    ) -> Run:
        with memory_files.sealed_file(given) as stdin, memory_files.empty_file() as stdout:
            job = Job(arguments, [stdin.fileno(), stdout.fileno()], limits)
            mode = "quick" if build.role in (Role.GENERATOR, Role.VALIDATOR) else "whole"
            with self.start(build, job, mode, seed) as warden:
                ending = warden.wait()
            output = b"" if ending.stop else memory_files.read_all(stdout)
        self.seconds_used += ending.cpu_seconds + ending.asleep_seconds
        if ending.stop is Stop.STALLED:
            raise Stalled(f"it made no headway for {limits.seconds:g} s")
        if not ending.stop and ending.exit_code:
            disown_outside_kill(ending.exit_code)
            if "namespaces" not in self.sandbox.layers and _scratch_is_full():
                raise HarnessFault("the temporary folder is full")
        return Run.of(ending, output)

    @contextlib.contextmanager
    def start(
        self, build: Build, job: Job, mode: str, seed: int | None, *, spare: bool = False
    ) -> Iterator[Warden]:
        """Begin a job for the build, with `spare` on other cores than ours.

        `mode` is `whole` or `quick` for one run, and `forks` or `in_place` for a server of rounds.
        Descriptor 3 is kept for the binary, so the job's further descriptors become 4 and up.
        """
        options = job.options | (Option.OWNS_SIGNALS if build.role.of_attempt else Option.NONE)
        stdin, stdout, *further = job.descriptors
        form, seed_text = build.form, "" if seed is None else str(seed)
        if isinstance(form, Script):
            descriptors = [stdin, stdout, stdin, *further] if further else [stdin, stdout]
            with self.sandbox.borrow(form.interpreter, self._cores(spare)) as warden:
                warden.place(form.files)
                arguments = [mode, seed_text, *job.arguments]
                warden.begin(Job(arguments, descriptors, job.limits, options))
                yield warden
            return
        variables = [f"REFUTE_SEED={seed_text}"] if seed_text else []
        variables += [f"REFUTE_ROUNDS={mode}"] if Option.SERVES in options else []
        descriptors = [stdin, stdout, self._binary(form).fileno(), *further]
        options |= Option.EXECUTES_FILE
        with self.sandbox.borrow(None, self._cores(spare)) as warden:
            warden.begin(Job(["main", *job.arguments], descriptors, job.limits, options, variables))
            yield warden

    def _cores(self, spare: bool) -> frozenset[int]:
        return self.spare_cores.others if spare else frozenset()

    def _binary(self, recipe: Recipe) -> FileIO:
        """A sealed copy, so that nothing done to the cache can reach a program that runs."""
        if recipe in self._binaries:
            self._binaries.move_to_end(recipe)
            return self._binaries[recipe]
        binary = self.compilers.compile(recipe).binary
        if not binary:
            raise HarnessFault("a program that was built before no longer builds")
        if len(self._binaries) >= _BINARIES_IN_MEMORY:
            self._binaries.popitem(last=False)[1].close()
        self._binaries[recipe] = memory_files.sealed_file(binary)
        return self._binaries[recipe]


def _label(program: Program) -> Label:
    label = parse_label(program.lang)
    if label is None:
        raise BuildFailed(f"the language {program.lang[:60]!r} is not C, C++ or Python 3")
    return label


def _scratch_is_full() -> bool:
    return shutil.disk_usage(tempfile.gettempdir()).free < MIB
