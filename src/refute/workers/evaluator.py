"""Takes an attempt to its verdict. Each worker process has one Evaluator."""

import contextlib
import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from refute.core.attempt import Attempt, Hunt, Method
from refute.core.digest import digest
from refute.core.program import Program
from refute.core.settings import Machine, Settings
from refute.core.task import Task
from refute.core.verdict import Reason, Verdict
from refute.execution.repeat_runner import RepeatRunner
from refute.execution.runtime import Runtime
from refute.judge.fingerprint import fingerprint
from refute.judge.judge import as_scored, judge_input
from refute.judge.prepared import PreparedTask, prepare
from refute.judge.problem_limits import ProblemLimits
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Build, Role
from refute.sandbox.faults import BuildFailed, HarnessFault, Stalled
from refute.sandbox.sandbox import sweep_abandoned_folders
from refute.search.stress.loop import search

if TYPE_CHECKING:
    from refute.search.hunt.hunter import Hunter

# A prepared task keeps its builds open, so a worker keeps only those that it used last.
_MAX_PREPARED_TASKS = 16
_FAILED = {
    Role.GENERATOR: (Reason.GENERATOR_FAILED, "The generator"),
    Role.BRUTE_FORCE: (Reason.BRUTE_FAILED, "The brute force"),
}


class AttemptFailed(Exception):
    """The generator or the brute force failed, which counts against the attempt."""

    def __init__(self, role: Role, how: str) -> None:
        reason, who = _FAILED[role]
        self.verdict = Verdict(reason, f"{who} {how}")


@contextlib.contextmanager
def reading_attempts_output() -> Iterator[None]:
    """A text that is too long, too deep or too odd for refute to read is the attempt's miss."""
    try:
        yield
    except (ValueError, ArithmeticError, RecursionError, MemoryError) as error:
        raise AttemptFailed(Role.GENERATOR, f"printed what cannot be read: {error!r}") from None


class Evaluator(contextlib.AbstractContextManager["Evaluator"]):
    def __init__(self, machine: Machine, settings: Settings) -> None:
        self.runtime = Runtime(machine)
        self.repeater = repeater = RepeatRunner(self.runtime)
        self.settings = settings
        self.prepared: Callable[[Task], PreparedTask] = lru_cache(_MAX_PREPARED_TASKS)(
            lambda task: prepare(repeater, task, settings)
        )

    def __exit__(self, *_: object) -> None:
        self.repeater.close()
        self.runtime.close()

    def with_seed(self, seed: int) -> "Evaluator":
        """A view that shares this one's runtime and prepared tasks, and must not be closed."""
        view = copy.copy(self)
        view.settings = replace(self.settings, seed=seed)
        return view

    def describe(self) -> dict[str, object]:
        """This machine's toolchains, sandbox and fingerprint. MachineError if it cannot judge."""
        layers = self.runtime.sandbox.describe()
        sweep_abandoned_folders()
        tools = self.runtime.toolchains.describe()
        return {**tools, "sandbox": layers, "fingerprint": fingerprint(self.runtime)}

    def check_input(self, task: Task, given: bytes) -> Verdict:
        return self._verdict(task, lambda prepared: judge_input(prepared, given))

    def evaluate(self, task: Task, attempt: Attempt, repeat: int) -> Verdict:
        """`repeat` counts the task's earlier identical attempts, so that each gets its own seed."""
        seed = self.seed_for(attempt.source, repeat)
        timeout = attempt.timeout if isinstance(attempt, Hunt) else Hunt.timeout

        def decide(prepared: PreparedTask) -> Verdict:
            if isinstance(attempt, Hunt):
                return _with_one_retry(lambda: _hunter(prepared, timeout, seed).hunt())
            with reading_attempts_output():
                verdict = self._attempt(prepared, attempt, seed)
            if verdict.success and self.settings.shrink:
                with contextlib.suppress(HarnessFault):  # keep the counterexample unshrunk
                    return _hunter(prepared, timeout, seed).shrunk(verdict)
            return verdict

        verdict = self._verdict(task, decide)
        if not attempt.searches:
            return verdict
        rounds, seconds = verdict.rounds or 0, verdict.seconds or 0.0
        return replace(verdict, rounds=rounds, seconds=seconds, seed=self.settings.seed)

    def seed_for(self, source: Program | str | None, repeat: int) -> int:
        return int(digest(self.settings.seed, source, repeat), 16) % 2**63

    def _verdict(self, task: Task, decide: Callable[[PreparedTask], Verdict]) -> Verdict:
        """The task is prepared first, so a faulty task leaves all of its attempts unjudged."""
        try:
            prepared = self.prepared(task)
            verdict = as_scored(task, decide(prepared))
        except AttemptFailed as failure:
            verdict = failure.verdict
        except Unjudged as problem:
            return problem.verdict
        except HarnessFault as fault:
            return Verdict(Reason.HARNESS_ERROR, f"The machine got in the way twice: {fault}")
        adapted = (*prepared.adaptations, *verdict.adaptations)
        return replace(verdict, adaptations=adapted, platform_dependent=prepared.platform_dependent)

    def _attempt(self, task: PreparedTask, attempt: Attempt, seed: int) -> Verdict:
        if attempt.input is not None:
            # A lone surrogate becomes bytes that are not UTF-8, which the judge rejects.
            return judge_input(task, attempt.input.encode(errors="surrogatepass"))
        if attempt.generator is None:
            return Verdict(Reason.NO_ANSWER, f"The attempt holds no program: {attempt.error}")
        generator = self.build(attempt.generator, Role.GENERATOR)
        if attempt.method is Method.STANDARD:
            return judge_input(task, self.generate(generator, seed))
        if attempt.method is Method.RANDSEARCH_ORACLE:
            return _with_one_retry(lambda: search(task, generator, None, seed))
        if attempt.brute is None:
            return Verdict(Reason.NO_ANSWER, f"The attempt holds no brute force: {attempt.error}")
        brute = self.build(attempt.brute, Role.BRUTE_FORCE)
        return _with_one_retry(lambda: search(task, generator, brute, seed))

    def build(self, program: Program, role: Role) -> Build:
        try:
            return self.runtime.build(program, role)
        except (BuildFailed, Stalled) as error:
            raise AttemptFailed(role, f"does not build: {error}") from None

    def generate(self, generator: Build, seed: int) -> bytes:
        try:
            run = self.runtime.run(generator, b"", self.settings.generator_limits, seed=seed)
        except Stalled as stall:
            raise AttemptFailed(Role.GENERATOR, f"stalled twice: {stall}") from None
        if not run.ok:
            raise AttemptFailed(Role.GENERATOR, run.describe())
        return run.output


def _hunter(task: PreparedTask, timeout: float, seed: int) -> "Hunter":
    # Imported here, since it is slow to import and most workers never hunt.
    from refute.search.hunt.hunter import Hunter
    from refute.search.hunt.options import HuntOptions

    limits = ProblemLimits.in_force(task.task, task.settings)
    return Hunter(task, HuntOptions(timeout, seed, task.settings.max_rounds, limits=limits))


def _with_one_retry(find: Callable[[], Verdict]) -> Verdict:
    """Start a search again after a machine fault, since its single rounds are not retried."""
    try:
        return find()
    except HarnessFault:
        return find()
