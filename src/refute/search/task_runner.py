"""The one place where a hunt or a shrinker runs a task's programs, on the fast path."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from refute.core.program import Program
from refute.core.settings import Limits
from refute.core.verdict import Reason, Verdict
from refute.execution.fork_server import RunConfig
from refute.inputs.case import Case, text_of
from refute.inputs.spec.spec import Spec
from refute.judge.checker import Checker
from refute.judge.comparison import Undecided
from refute.judge.judge import judge_input
from refute.judge.prepared import PreparedTask
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Build, Role
from refute.sandbox.faults import BuildFailed, Stalled
from refute.search.checker_server import CheckerServer
from refute.search.clock import INTERACTING, SOLVING, VALIDATING, Clock
from refute.search.dialogue_runner import batches_of
from refute.search.program_runner import BruteRunner, ProgramRunner
from refute.search.right_solutions import RightSolutions

__all__ = ["Failure", "ProgramRunner", "TaskRunner", "Trial"]

# A hunt that replays waits this many times longer, so that a slow machine sees the same results.
_REPLAY_TIMEOUT_FACTOR = 10
# A test group whose validator flags let nothing more through in this many inputs is idle,
_IDLE_GROUP_INPUTS = 400
# and is asked about only one batch in this many.
_IDLE_GROUP_INTERVAL = 16


class Failure(Enum):
    WRONG = auto()
    CRASH = auto()
    HANG = auto()


@dataclass(frozen=True, slots=True)
class Trial:
    """Both solutions' outputs for one input. An output is None where its program failed."""

    given: bytes
    answer: bytes | None
    output: bytes | None
    failure: Failure | None = None


@dataclass
class _TestGroup:
    validators: list[ProgramRunner]
    refused_in_a_row: int = 0


def _with_twice_the_error(task: PreparedTask) -> Checker | None:
    """Two right answers may lie that far apart, and a shrinker would walk to the very edge."""
    rule = task.checker
    if task.comparison.custom or not rule.tolerant:
        return None
    absolute, relative = (each and 2 * each for each in (rule.absolute_error, rule.relative_error))
    return replace(rule, absolute_error=absolute, relative_error=relative)


class TaskRunner(contextlib.AbstractContextManager["TaskRunner"]):
    """A valid input keeps the `spec` and passes the validators, as far as there are any.

    With no reference, only a crash or a hang is a failure.
    """

    def __init__(
        self,
        task: PreparedTask,
        *,
        has_validator: bool = True,
        has_reference: bool = True,
        replays: bool = False,
        spec: Spec | None = None,
    ) -> None:
        self.task, self.has_validator, self.has_reference = task, has_validator, has_reference
        self.spec = spec
        # A further demand on the inputs that keep the spec.
        self.requires: Callable[[Case], bool] = lambda _: True
        self.clock = Clock(task.runtime, replays=replays)
        self._programs: list[ProgramRunner] = []
        limits, validators = task.validators.limits, task.task.validators
        checks = [*zip(task.validators.builds, validators, strict=True)] if has_validator else []
        self._groups = [
            _TestGroup(
                [
                    self.program(build, limits, group[at], v.valid_exit)
                    for at, (build, v) in enumerate(checks)
                ]
            )
            for group in task.task.test_groups
        ]
        self.reference = self.program(task.reference, task.settings.solution_limits)
        # No tactic reads the reference's answers, so a brute force is spared the longer wait.
        self.reference.timeout_factor = 1
        self.target = self.program(task.target, task.target_limits)
        # The first input on which two outputs may both be right, or the interactor failed.
        self.undecided: bytes | None = None
        # The last verdict that blamed this machine for a failure of the target.
        self.excused: Verdict | None = None
        self._lenient = _with_twice_the_error(task)
        self._batches = 0
        custom = task.comparison.custom
        self._checker = CheckerServer(custom) if custom else None
        # Which solution answers depends on measured time, so a hunt that replays has only one.
        others = [each for each in task.task.other_correct if each != task.task.target]
        others = [] if replays else others
        self._right = RightSolutions(self.reference, others, self._stand_in, self._agrees)

    def __exit__(self, *_: object) -> None:
        for each in self._programs:
            each.batches.close()
        if self._checker:
            self._checker.close()

    def program(
        self, build: Build, limits: Limits, arguments: tuple[str, ...] = (), exit_code: int = 0
    ) -> ProgramRunner:
        """A runner that is closed with this one."""
        config = RunConfig(build, limits, arguments, exit_code)
        batches = batches_of(self.task, config, self._note_undecided)
        factor = _REPLAY_TIMEOUT_FACTOR if self.clock.replays else 1
        kind = BruteRunner if build.role is Role.BRUTE_FORCE else ProgramRunner
        self._programs.append(kind(batches, factor))
        return self._programs[-1]

    def _note_undecided(self, given: bytes) -> None:
        self.undecided = self.undecided or given

    def _stand_in(self, program: Program) -> ProgramRunner | None:
        try:
            build = self.task.runtime.build(program, Role.SOLUTION)
        except (BuildFailed, Stalled):
            return None
        return self.program(build, self.task.settings.solution_limits)

    @property
    def usual_seconds(self) -> float:
        """What the slower solution takes for an example. A hunt that replays must not know."""
        times = (each.usual_seconds or 0 for each in (self.target, self._right.runner_for(0)))
        return 0 if self.clock.replays else max(times)

    def valid_texts(self, offered: Sequence[Case | bytes]) -> list[bytes]:
        self._batches += 1
        for each in offered if self.clock.replays else ():
            self.clock.charge(VALIDATING, text_of(each))
        inputs = list(map(text_of, filter(self._keeps_spec, offered) if self.spec else offered))
        accepted: set[bytes] = set()
        for position, group in enumerate(self._groups):
            is_idle = position and group.refused_in_a_row > _IDLE_GROUP_INPUTS
            if is_idle and self._batches % _IDLE_GROUP_INTERVAL:
                continue
            passing = asked = [given for given in inputs if given not in accepted]
            for validator in group.validators:
                outputs = validator.run_all(passing)
                passing = [g for g, out in zip(passing, outputs, strict=True) if out is not None]
            group.refused_in_a_row = 0 if passing else group.refused_in_a_row + len(asked)
            accepted.update(passing)
            # The group that lets through what the others refuse is the one to ask first.
            if position and passing:
                self._groups.insert(0, self._groups.pop(position))
        return [given for given in inputs if given in accepted]

    def _keeps_spec(self, given: Case | bytes) -> bool:
        assert self.spec
        case = self.spec.case_of(given) if isinstance(given, bytes) else given
        return case is not None and self.spec.allows(case) and self.requires(case)

    def valid_cases(self, cases: Sequence[Case]) -> list[Case]:
        valid = set(self.valid_texts(cases))
        return [case for case in cases if case.text in valid]

    def trials(self, inputs: Sequence[bytes], until: float = math.inf) -> Iterator[Trial]:
        """Runs both solutions on valid inputs, in order, until the clock reaches `until`."""
        # Where a batch is split depends on the machine, so a hunt that replays cannot stop there.
        pending, until = list(inputs), math.inf if self.clock.replays else until
        while pending and self.clock.is_before(until):
            outputs = list(self.target.run_batch(pending))
            done, pending = pending[: len(outputs)], pending[len(outputs) :]
            own = (output or b"" for output, _ in outputs)
            # An interactor that has accepted the target leaves nothing to ask the reference.
            has_passed = not self.task.task.has_outputs and all(o is not None for o, _ in outputs)
            answers = self.answers(done, until) if self.has_reference and not has_passed else own
            for given, (output, hung), answer in zip(done, outputs, answers, strict=False):
                self.clock.charge(INTERACTING if self.task.interactor else SOLVING, given)
                yield Trial(given, answer, output, self.failure(given, answer, output, hung))

    def answers(self, inputs: list[bytes], until: float) -> Iterator[bytes | None]:
        """The right answers to valid inputs, in order, until the clock reaches `until`."""
        done = 0
        while done < len(inputs) and (not done or self.clock.is_before(until)):
            for answer in self._right.answers(inputs[done:]):
                done += 1
                yield answer

    def screen(self, inputs: Sequence[bytes]) -> tuple[list[Trial], list[bytes], bool]:
        """Runs both solutions on inputs that may be invalid, and soon gives up on a slow run.

        Returns the trials in which they agree, the other inputs, and whether it gave up.
        """
        outputs = self.target.run_unvalidated(inputs)
        right = self._right.runner_for(max(map(len, inputs)))
        answers = right.run_unvalidated(inputs[: len(outputs)])
        agreed, others = [], []
        for given, answer, output in zip(inputs, answers, outputs, strict=False):
            if answer is None or output is None or not self.looks_right(given, answer, output):
                others.append(given)
            else:
                agreed.append(Trial(given, answer, output))
        return agreed, [*others, *inputs[len(answers) :]], len(answers) < len(inputs)

    def looks_right(self, given: bytes, answer: bytes, output: bytes) -> bool:
        """A quick test, which leaves every doubt to the task's own comparison."""
        if answer == output:
            return True
        if self._checker:
            return self._checker.accepts(given, answer, output)
        return not (self._lenient or self.task.checker).difference(answer, output)

    def _agrees(self, given: bytes, answer: bytes, output: bytes) -> bool:
        looks_right = self.looks_right(given, answer, output)
        return looks_right or self.task.comparison.agrees(given, answer, output)

    def failure(
        self, given: bytes, answer: bytes | None, output: bytes | None, hung: bool
    ) -> Failure | None:
        """How `output` seems to fail, where `answer` is a right solution's."""
        if answer is None or answer == output:
            return None
        if output is None:
            return Failure.HANG if hung else Failure.CRASH
        if self.looks_right(given, answer, output):
            return None
        try:
            return Failure.WRONG if self.task.difference(given, answer, output) else None
        except Undecided:
            self._note_undecided(given)
        except Unjudged:
            pass
        return None

    def judge(self, given: bytes) -> Verdict:
        """Asks the judge. If it sees no failure, the fast paths are checked, as they may be why."""
        verdict = judge_input(self.task, given)
        if verdict.success:
            return verdict
        if verdict.reason is Reason.TARGET_UNUSABLE:
            self.excused = verdict
        answer, output = (
            self._checked_output(each, given) for each in (self.reference, self.target)
        )
        if verdict.reason is not Reason.REFERENCE_FAILED or answer is None or output is None:
            self._right.check(given, answer)
        else:
            self._right.replace_reference(given, output)
        return verdict

    def _checked_output(self, program: ProgramRunner, given: bytes) -> bytes | None:
        (output, hung), timeout = next(program.run_batch([given])), program.timeout(len(given))
        if hung:
            program.usual_seconds = timeout
        else:
            program.batches.confirm(given, output, timeout)
        return output
