"""The one place where a hunt or a shrinker runs a task's programs, on the fast path."""

import contextlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import compress
from typing import Self

from refute.core.settings import Limits
from refute.core.verdict import Verdict
from refute.execution.batch_runner import BatchRunner
from refute.execution.fork_server import RunConfig
from refute.inputs.case import Case
from refute.judge.checker import Checker
from refute.judge.judge import judge_input
from refute.judge.prepared import PreparedTask
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Build, Role

# A program gets so many times what it needed for an example, and more for a long input.
_LEAST_PATIENCE, _PATIENCE_FACTOR, _SECONDS_A_BYTE = 0.5, 5, 2e-6
# A validator may hang on an input that it should refuse. To give up on one loses only that input.
_LEAST_PATIENCE_TO_VALIDATE, _MOST_HANGS_A_BATCH = 0.03, 6
# A test group that has let nothing more through in this many tries is then asked only seldom.
_BARREN_TRIES, _SELDOM = 400, 16


class Failure(Enum):
    WRONG = auto()
    CRASH = auto()
    HANG = auto()


@dataclass(frozen=True, slots=True)
class Trial:
    """`answer` is None where the reference failed."""

    given: bytes
    answer: bytes | None
    failure: Failure | None = None


class Runner:
    """One program, and how long it may take."""

    def __init__(self, task: PreparedTask, config: RunConfig) -> None:
        self.player = BatchRunner(task.runtime, config)
        self.usual_seconds: float | None = None
        validates = config.build.role is Role.VALIDATOR
        self._least_patience = _LEAST_PATIENCE_TO_VALIDATE if validates else _LEAST_PATIENCE

    def run_batch(self, inputs: Sequence[bytes]) -> Iterator[tuple[bytes | None, bool]]:
        """The output for the first one or more of the inputs, and whether time ran out."""
        played = self.player.run_batch(inputs, self.patience(max(map(len, inputs))))
        if self.usual_seconds is None and not played.timed_out:
            self.usual_seconds = played.seconds / len(played.outputs)
        last = len(played.outputs) - 1
        return ((out, played.timed_out and i == last) for i, out in enumerate(played.outputs))

    def run_all(self, inputs: Sequence[bytes]) -> list[bytes | None]:
        """After some hangs, the other inputs count as failed too."""
        outputs: list[bytes | None] = []
        hangs = 0
        while len(outputs) < len(inputs) and hangs < _MOST_HANGS_A_BATCH:
            for output, hung in self.run_batch(inputs[len(outputs) :]):
                outputs.append(output)
                hangs += hung
        return outputs + [None] * (len(inputs) - len(outputs))

    def patience(self, size: int) -> float:
        most = self.player.config.limits.seconds
        if self.usual_seconds is None:
            return most
        usual = max(self._least_patience, _PATIENCE_FACTOR * self.usual_seconds)
        return min(usual + _SECONDS_A_BYTE * size, most)


@dataclass
class _Group:
    validators: list[Runner]
    barren: int = 0


def _with_twice_the_error(task: PreparedTask) -> Checker | None:
    """Two right answers may lie that far apart, and a shrinker would walk to the very edge."""
    rule = task.checker
    if task.comparison.custom or not rule.tolerant:
        return None
    absolute, relative = (
        error and 2 * error for error in (rule.absolute_error, rule.relative_error)
    )
    return replace(rule, absolute_error=absolute, relative_error=relative)


class TaskRunner:
    """Unless `checked`, every input is valid. With `alone`, only a crash or a hang is a failure."""

    def __init__(self, task: PreparedTask, *, checked: bool = True, alone: bool = False) -> None:
        self.task, self.alone = task, alone
        self._runners: list[Runner] = []
        checks = task.validators
        self._groups = [
            _Group(
                [
                    self.runner(build, checks.limits, flags, each.valid_exit)
                    for each, build in zip(task.task.validators, checks.builds, strict=True)
                    if checked
                ]
            )
            for flags in task.task.validator_flags
        ]
        self.reference = self.runner(task.reference, task.settings.solution_limits)
        self.target = self.runner(task.target, task.target_limits)
        self._lenient = _with_twice_the_error(task)
        self._started = 0.0
        self._started = self.seconds()
        self._calls = self.rounds = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for each in self._runners:
            each.player.close()

    def runner(
        self, build: Build, limits: Limits, flags: tuple[str, ...] = (), exit_code: int = 0
    ) -> Runner:
        self._runners.append(Runner(self.task, RunConfig(build, limits, flags, exit_code)))
        return self._runners[-1]

    def seconds(self) -> float:
        """As a search counts them: builds and waits for a core are left out."""
        return self.task.runtime.seconds_used + time.thread_time() - self._started

    def turn_back_to(self, seconds: float) -> None:
        self._started += self.seconds() - seconds

    @property
    def usual_seconds(self) -> float:
        """Of the slower solution, on an example."""
        return max(self.target.usual_seconds or 0, self.reference.usual_seconds or 0)

    def valid(self, inputs: Sequence[bytes]) -> list[bool]:
        self._calls += 1
        accepted: set[bytes] = set()
        for position, group in enumerate(self._groups):
            if position and group.barren > _BARREN_TRIES and self._calls % _SELDOM:
                continue
            passing = asked = [given for given in inputs if given not in accepted]
            for validator in group.validators:
                outputs = validator.run_all(passing)
                passing = [g for g, out in zip(passing, outputs, strict=True) if out is not None]
            group.barren = 0 if passing else group.barren + len(asked)
            accepted.update(passing)
            # The group that lets through what the others refuse is the one to ask first.
            if position and passing:
                self._groups.insert(0, self._groups.pop(position))
        return [given in accepted for given in inputs]

    def valid_texts(self, inputs: Sequence[bytes]) -> list[bytes]:
        return list(compress(inputs, self.valid(inputs)))

    def valid_cases(self, cases: Sequence[Case]) -> list[Case]:
        return list(compress(cases, self.valid([case.text for case in cases])))

    def trials(self, inputs: Sequence[bytes], until: float) -> Iterator[Trial]:
        """For valid inputs, in order, as far as the time reaches."""
        pending = list(inputs)
        while pending and self.seconds() < until:
            outputs = list(self.target.run_batch(pending))
            done, pending = pending[: len(outputs)], pending[len(outputs) :]
            answers = (
                [out or b"" for out, _ in outputs] if self.alone else self._answers(done, until)
            )
            for given, (output, hung), answer in zip(done, outputs, answers, strict=False):
                self.rounds += answer is not None
                yield Trial(given, answer, self._failure(given, answer, output, hung))

    def _answers(self, inputs: list[bytes], until: float) -> Iterator[bytes | None]:
        done = 0
        while done < len(inputs) and (not done or self.seconds() < until):
            for output, _ in self.reference.run_batch(inputs[done:]):
                done += 1
                yield output

    def _failure(
        self, given: bytes, answer: bytes | None, output: bytes | None, hung: bool
    ) -> Failure | None:
        if answer is None or answer == output:
            return None
        if output is None:
            return Failure.HANG if hung else Failure.CRASH
        with contextlib.suppress(Unjudged):
            if self._lenient and not self._lenient.difference(answer, output):
                return None
            return Failure.WRONG if self.task.difference(given, answer, output) else None
        return None

    def judge(self, given: bytes) -> Verdict:
        """What the judge does not reproduce may be the fast path's doing, so that is checked."""
        verdict = judge_input(self.task, given)
        for each in () if verdict.success else (self.reference, self.target):
            (output, hung), patience = next(each.run_batch([given])), each.patience(len(given))
            if hung:
                each.usual_seconds = patience
            else:
                each.player.confirm(given, output, patience)
        return verdict
