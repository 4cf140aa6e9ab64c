"""Chooses each problem's reference among its accepted solutions."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from refute.core.digest import digest
from refute.core.errors import MachineError
from refute.core.program import Program
from refute.core.settings import Limits, Machine, Settings
from refute.core.task import Task
from refute.core.verdict import cut
from refute.execution.runtime import Runtime
from refute.judge.comparison import Comparison
from refute.judge.fingerprint import fingerprint
from refute.judge.tidy import unix_lines
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Role
from refute.sandbox.cores import usable_cores
from refute.sandbox.faults import BuildFailed, HarnessFault, Stalled
from refute.storage.cache import Entry

_REASON_CHARACTERS = 200


@dataclass(frozen=True)
class Candidates:
    """`task` has the examples and the checker. With `unanswered`, the examples lack outputs."""

    programs: tuple[Program, ...]
    task: Task
    unanswered: bool = False


@dataclass(frozen=True)
class Reference:
    """`outputs` are what it prints for the examples, if those are unanswered."""

    program: Program
    outputs: tuple[str, ...]


def pick_references(
    problems: Sequence[Candidates], machine: Machine, on_done: Callable[[int], None] | None = None
) -> list[Reference | str]:
    """For each problem, the first program that passes its examples, or else the first one's fault.

    `on_done` gets a count.
    """
    runtimes: dict[int, Runtime] = {}

    def pick(problem: Candidates) -> Reference | str:
        if threading.get_ident() not in runtimes:
            runtimes[threading.get_ident()] = Runtime(machine)
        return _pick(runtimes[threading.get_ident()], problem)

    # Threads are enough here, since nearly all of the time goes to the compiler.
    pool = ThreadPoolExecutor(usable_cores())
    picked: list[Reference | str] = []
    try:
        for reference in pool.map(pick, problems):
            picked.append(reference)
            if on_done:
                on_done(len(picked))
    except HarnessFault as fault:
        raise MachineError(f"cannot try the accepted solutions: {fault}") from None
    finally:
        pool.shutdown(cancel_futures=True)
        for runtime in runtimes.values():
            runtime.close()
    return picked


def _pick(runtime: Runtime, problem: Candidates) -> Reference | str:
    task, faults = problem.task, []
    known = (fingerprint(runtime), task.examples, task.checker, task.custom_checker)
    for program in problem.programs:

        def make(program: Program = program) -> Entry:
            return Entry(notes=_try(runtime, program, problem))

        key = digest("reference", *known, problem.unanswered, program)
        found = runtime.cache.get_or_make(key, make).notes
        if isinstance(found, list):
            return Reference(program, tuple(found))
        faults.append(found)
    return cut(faults[0], _REASON_CHARACTERS)


def _try(runtime: Runtime, program: Program, problem: Candidates) -> list[str] | str:
    """The outputs that the examples lack, or what went wrong."""
    outputs = []
    try:
        comparison = Comparison.of(runtime, problem.task, Settings())
        build = runtime.build(program, Role.SOLUTION)
        for example in problem.task.examples:
            given = unix_lines(example.input.encode())
            run = runtime.run(build, given, Limits())
            if not run.ok:
                return f"it {run.describe()}"
            if problem.unanswered:
                outputs.append(run.output.decode(errors="replace"))
            elif at := comparison.difference(given, example.output.encode(), run.output):
                return f"it is wrong at {at}"
    except (BuildFailed, Stalled) as error:
        return str(error)
    except Unjudged as problem_of_checker:
        return problem_of_checker.verdict.info
    return outputs
