"""What instrumented builds tell a hunt: new paths, near comparisons and undefined behaviour."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from refute.core.verdict import Reason, Verdict, cut
from refute.execution.coverage import Instrumented, instrument
from refute.inputs.case import Case
from refute.judge.validation import not_text
from refute.languages.builds import Build, Script
from refute.sandbox.faults import Stalled
from refute.sandbox.run import Status
from refute.search.task_runner import Runner, TaskRunner

# Instrumented code is ten times slower, and long inputs seldom take paths of their own.
_MOST_BYTES, _MOST_BYTES_ALONE = 5000, 1 << 20
_HINT_SECONDS = 5.0
_SLOWEST_ROUND = 0.05


@dataclass(frozen=True)
class News:
    is_new: bool
    is_undefined: bool


@dataclass
class _Followed:
    program: Instrumented
    runner: Runner
    seen: int = 0


class Feedback:
    """`seconds` is the time that it has taken. A program is built when it is first needed."""

    def __init__(self, gate: TaskRunner) -> None:
        self._gate, self._task = gate, gate.task
        self.seconds = 0.0

    def _followed(self, build: Build, runner: Runner, *, strict: bool) -> _Followed | None:
        program = instrument(self._task.runtime, build, strict=strict)
        limits = runner.player.config.limits
        return _Followed(program, self._gate.runner(program.build, limits)) if program else None

    @cached_property
    def _target(self) -> _Followed | None:
        return self._followed(self._task.target, self._gate.target, strict=self._gate.alone)

    @cached_property
    def _reference(self) -> _Followed | None:
        if self._gate.alone:
            return None
        return self._followed(self._task.reference, self._gate.reference, strict=False)

    def follow(self, inputs: Sequence[Case | bytes]) -> Iterator[tuple[Case | bytes, News]]:
        """For as many of the inputs as fit in one slice of time, or alone for all."""
        started, gate = self._gate.seconds(), self._gate
        most = _MOST_BYTES_ALONE if gate.alone else _MOST_BYTES
        texts = {
            t: each
            for each in inputs
            if len(t := each if isinstance(each, bytes) else each.text) <= most
        }
        slow = gate.usual_seconds > _SLOWEST_ROUND
        found = []
        for followed in (
            filter(None, (self._target, self._reference))
            if texts and (gate.alone or not slow)
            else ()
        ):
            runner, batch = followed.runner, list(texts)
            runner.usual_seconds = runner.usual_seconds or 4 * (gate.target.usual_seconds or 0.1)
            outputs = list(runner.run_batch(batch))
            while gate.alone and len(outputs) < len(batch) and not outputs[-1][1]:
                outputs += runner.run_batch(batch[len(outputs) :])
            for (output, hung), each in zip(outputs, texts.values(), strict=False):
                marks = followed.program.marks(output)
                is_new, followed.seen = bool(marks & ~followed.seen), followed.seen | marks
                if is_new or (output is None and not hung):
                    found.append((each, News(is_new, output is None)))
        self.seconds += gate.seconds() - started
        return iter(found)

    def unreached(self) -> list[int] | None:
        """The target's lines that no followed input ran, or None if none was followed."""
        followed = self.__dict__.get("_target")
        return followed.program.unreached(followed.seen) if followed and followed.seen else None

    def guilty_line(self, given: bytes) -> str:
        """What a checking build says of the target on this input, if anything."""
        runtime, target = self._task.runtime, self._task.target
        is_compiled = not isinstance(target.form, Script)
        program = is_compiled and instrument(runtime, target, strict=self._gate.alone)
        if not program:
            return ""
        limits = replace(self._task.target_limits, seconds=_HINT_SECONDS)
        try:
            return program.accusation(runtime.run(program.build, given, limits))
        except Stalled:
            return ""

    def misbehaviour(self, given: bytes) -> Verdict:
        """In the place of the judge, where there is no reference. It is never a verdict proper."""
        if flaw := not_text(given):
            return Verdict(Reason.INVALID_INPUT, flaw)
        task = self._task
        run = task.runtime.run(task.target, given, task.target_limits)
        hint = self.guilty_line(given) if run.status in (Status.OK, Status.CRASH) else ""
        if run.ok and not hint:
            return Verdict(Reason.AGREE)
        info = "; ".join(filter(None, ("" if run.ok else f"The solution {run.describe()}", hint)))
        reason = Reason.TIME_LIMIT if run.status is Status.TIME_LIMIT else Reason.CRASH
        return Verdict(reason, info, given.decode(), actual=cut(run.output))

    def stand_in_for_target(self, given: bytes) -> None:
        """Undefined behaviour that does not crash shows only in the checking build."""
        if self._target and self._gate.target.run_all([given]) != [None]:
            self._gate.target = self._target.runner
