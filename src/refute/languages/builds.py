"""A program that is ready to run. Each language's builds know how they start and fail."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import ClassVar

from refute.core.program import Program
from refute.core.settings import MIB
from refute.languages.mutants import Mutants
from refute.languages.toolchains import Toolchains
from refute.sandbox.run import Run, Status
from refute.sandbox.tools import Tool
from refute.sandbox.warden import Job, Warden

# An instrumented build prints this after its own output, and then one byte for each Site.
COVERAGE_MARKER = b"\0marks\0"


class Role(Enum):
    SOLUTION = auto()
    VALIDATOR = auto()
    GENERATOR = auto()
    BRUTE_FORCE = auto()

    @property
    def of_attempt(self) -> bool:
        return self in (Role.GENERATOR, Role.BRUTE_FORCE)


class RunMode(StrEnum):
    """How a program gets from one input to the next, from the fastest way to the safest."""

    FIRST_READ = auto()  # forks of a process that has run up to its first read
    PERSISTENT = auto()  # one process, whose state is restored after each input
    FORKS = auto()  # a fork server
    FRESH = auto()  # a new process for each input


@dataclass(frozen=True)
class Site:
    """A block, a comparison or a check for the `undefined` behaviour. In a library, `line` is 0."""

    line: int
    is_block: bool = False
    undefined: str = ""


@dataclass(frozen=True, kw_only=True)
class Build(ABC):
    """Hashable data, which stays valid whatever the cache evicts.

    `tool` runs it, or is None for an executable. `adaptations` name our changes to the program.
    """

    role: Role
    tool: Tool | None = None
    adaptations: tuple[str, ...] = ()
    sites: Sequence[Site] = field(default=(), compare=False)  # of an instrumented build

    # Which of PERSISTENT and FORKS it serves, by the protocol in execution/fork_server.py.
    # The judge trusts FORKS, so that must be a fork in which none of the program has run.
    served_modes: ClassVar[tuple[RunMode, ...]] = ()
    # What its server takes to start. No round is given up sooner than a new server would take.
    server_start_seconds: ClassVar[float] = 0.0
    has_sanitizer: ClassVar[bool] = False
    # Whether a fresh process gets a file as descriptor 3, whose content becomes Run.report.
    has_report: ClassVar[bool] = False

    @abstractmethod
    def prepare(
        self, toolchains: Toolchains, warden: Warden, job: Job, mode: RunMode, seed: int | None
    ) -> Job:
        """Give the warden any files, and turn `job` into one that starts this program.

        A generator's randomness should follow from `seed`. Descriptor 3 is free for the build.
        """

    def mode_from(self, wanted: RunMode) -> RunMode:
        """The mode `wanted`, or the next safer one in which it can run."""
        modes = list(RunMode)
        served = (each for each in modes[modes.index(wanted) :] if each in self.served_modes)
        return next(served, RunMode.FRESH)

    def interpret(self, run: Run) -> Run:
        """The run with the status that its report shows, as when a heap of its own is full.

        Raises HarnessFault if the run time did not get as far as the program.
        """
        return run

    def excuse(self, run: Run) -> str | None:
        """Why a failed run is the fault of this machine's tools, or None if it is the program's.

        A program can print anything, so its output and its errors are no evidence.
        """
        if run.status is Status.PROCESS_LIMIT:
            return "it starts more processes or threads than the sandbox allows"
        return None

    def defect(self, run: Run) -> str | None:
        """The error that ended a run, if it lies in the source or the tools, not in the input."""
        return None

    def crashed_by_accident(self, run: Run) -> bool:
        """Whether the run is known to have ended in an error that its author did not intend."""
        return False

    def alternatives(
        self, toolchains: Toolchains, program: Program, *, crashed: bool
    ) -> Iterator["Build"]:
        """Other builds to try, when this one fails an example that the program should pass."""
        if second := self.second_build(toolchains, program):
            yield second
        if guessed := self.with_other_guesses(toolchains):
            yield guessed

    def with_other_guesses(self, toolchains: Toolchains) -> "Build | None":
        """The build with other values where the program leaves one undefined, if we gave it any."""
        return None

    def rival_reference(
        self, toolchains: Toolchains, program: Program, target: "Build"
    ) -> "Build | None":
        """This reference as another platform would run it, if it may have been accepted there."""
        return None

    def second_build(self, toolchains: Toolchains, program: Program) -> "Build | None":
        """Another faithful build of the program, in which a failure must show too."""
        return None

    def quicker_build(self, toolchains: Toolchains) -> "Build | None":
        """The program as a judge with other tools may run it, in much less time or memory."""
        return None

    def needs_second_build(self, failed: Run) -> bool:
        return True

    def platform_dependence(self, program: Program) -> tuple[str, ...]:
        """What the program uses that may behave differently here than on its own judge."""
        return ()

    def with_quick_exit(self) -> "Build":
        """A build whose fresh processes may skip a costly shutdown. Only for a search."""
        return self

    def resumable(self, toolchains: Toolchains) -> "Build | None":
        """A build that can serve in the mode FIRST_READ."""
        return None

    def instrumented(self, toolchains: Toolchains, *, strict: bool) -> "Build | None":
        """A build that reports coverage. A `strict` one exits at any undefined behaviour."""
        return None

    def with_mutants(self, toolchains: Toolchains) -> "tuple[Build, Mutants] | None":
        """A build that can be any of this solution's mutants, as mutants.py describes."""
        return None

    def sanitizer_report(self, run: Run) -> str:
        """What went wrong in a run of this instrumented build, and where, if anything."""
        return ""


@dataclass(frozen=True, kw_only=True)
class CommandBuild(Build):
    """Files and the command line that runs them, which is all that most languages need.

    In `command`, {files} stands for their folder, and {memory_mb} for the memory limit.
    """

    files: tuple[tuple[str, str | bytes], ...]
    command: tuple[str, ...]

    def prepare(
        self, toolchains: Toolchains, warden: Warden, job: Job, mode: RunMode, seed: int | None
    ) -> Job:
        warden.place(self.files)
        values = {"files": warden.files, "memory_mb": job.limits.memory_bytes // MIB}
        command = [part.format_map(values) for part in self.command]
        return replace(job, arguments=[*command, *job.arguments])
