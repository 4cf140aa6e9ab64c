"""Asks a task's spec and validators whether an input is allowed."""

import re
from dataclasses import dataclass
from hashlib import sha256
from typing import TYPE_CHECKING

from refute.core.digest import digest
from refute.core.errors import InputError
from refute.core.settings import Limits
from refute.core.task import Task
from refute.core.verdict import Reason, cut
from refute.execution.repeat_runner import RepeatRunner
from refute.judge.unjudged import Unjudged
from refute.languages.builds import Build, Role
from refute.sandbox.faults import BuildFailed
from refute.sandbox.run import Run, Status
from refute.storage.cache import Entry

if TYPE_CHECKING:
    from refute.inputs.spec.spec import Spec

_CONTROL = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]")
# A validator's message may quote a whole line of the input.
_MAX_MESSAGE_CHARACTERS = 300
# A smaller input is quick to validate again, and not worth a cache entry.
_MIN_CACHED_BYTES = 1 << 18

# The arguments of each validator.
_Group = tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Validators:
    """A task's built validators, and its `spec` if it has one.

    Once they are known to `finish` on some input, passing a limit counts as rejecting the input.
    Once they are known to `accept` one, so does any error. Until then both raise Unjudged.
    """

    repeater: RepeatRunner
    task: Task
    builds: tuple[Build, ...]
    limits: Limits
    finish: bool = False
    accept: bool = False
    spec: "Spec | None" = None

    @classmethod
    def of(cls, repeater: RepeatRunner, task: Task, limits: Limits) -> "Validators":
        runtime = repeater.runtime
        if not task.can_validate:
            raise Unjudged(Reason.VALIDATOR_FAILED, "The task has no validator")
        try:
            builds = tuple(runtime.build(each.program, Role.VALIDATOR) for each in task.validators)
        except BuildFailed as error:
            info = f"The validator does not build: {error}"
            raise Unjudged(Reason.VALIDATOR_FAILED, info) from None
        return cls(repeater, task, builds, limits, spec=_parsed(task.spec) if task.spec else None)

    def objection(self, given: bytes) -> str | None:
        """Why the input is not allowed, or None. Raises Unjudged if a validator cannot say."""
        if odd := self._odd_text(given):
            return odd
        if self.spec and (violation := self.spec.check(given)):
            return cut(str(violation), _MAX_MESSAGE_CHARACTERS)
        return self.objection_of_programs(given)

    def objection_of_programs(self, given: bytes) -> str | None:
        """What the validators alone say. To decide on an input, use objection()."""
        objections = []
        for group in self.task.test_groups:
            objections.append(self._cached_objection(group, given))
            if objections[-1] is None:
                return None
        return objections[0]

    def crash_by_accident(self, given: bytes) -> bool:
        """Whether a validator ends in an error that is no deliberate rejection."""
        run = self.repeater.runtime.run
        return any(
            build.crashed_by_accident(run(build, given, self.limits, arguments=flags))
            for build, flags in zip(self.builds, self.task.test_groups[0], strict=True)
        )

    def accepts(self, given: bytes) -> bool:
        return self.objection(given) is None

    def _odd_text(self, given: bytes) -> str | None:
        """Python's int(), split() and isalpha() accept characters that no solution expects."""
        if (flaw := not_text(given)) or given.isascii():
            return flaw
        # A scraped example may hold a no-break space, which says nothing about the alphabet.
        if all("".join(example.input.split()).isascii() for example in self.task.examples):
            return "the input holds characters outside ASCII, and no example does"
        return None

    def _cached_objection(self, group: _Group, given: bytes) -> str | None:
        """A problem's tasks often get the same large test, which may take seconds to accept."""
        if len(given) < _MIN_CACHED_BYTES:
            return self._objection_under(group, given)
        runtime, exits = self.repeater.runtime, [each.valid_exit for each in self.task.validators]
        key = digest("valid", self.builds, exits, group, self.limits, sha256(given).hexdigest())
        with runtime.cache.lock(key):
            if runtime.cache.get(key):
                return None
            if (objection := self._objection_under(group, given)) is None:
                runtime.cache.put(key, Entry())
        return objection

    def _objection_under(self, group: _Group, given: bytes) -> str | None:
        for validator, build, flags in zip(self.task.validators, self.builds, group, strict=True):
            plain = not flags and validator.valid_exit == 0
            if plain and self.repeater.surely_succeeds(build, given, self.limits):
                continue
            run = self.repeater.runtime.run(build, given, self.limits, arguments=flags)
            if run.status not in (Status.OK, Status.CRASH):
                if self.finish:
                    return f"the validator {run.describe()} on this input"
                raise Unjudged(Reason.VALIDATOR_FAILED, f"The validator {run.describe()}")
            if run.exit_code != validator.valid_exit:
                if not self.accept and (defect := build.defect(run)):
                    raise Unjudged(Reason.VALIDATOR_FAILED, f"The validator cannot run: {defect}")
                return _message(run)
        return None


def _parsed(spec: str) -> "Spec":
    # Imported here, since it is slow to import and most tasks have no spec.
    from refute.inputs.spec.spec import Spec

    try:
        return Spec.parse(spec, "The task's spec")
    except InputError as error:
        raise Unjudged(Reason.VALIDATOR_FAILED, str(error)) from None


def not_text(given: bytes) -> str | None:
    """Why no problem has this input, whatever its validators say, or None."""
    if control := _CONTROL.search(given):
        return f"the input holds the control character {control[0].decode()!r}"
    try:
        given.isascii() or given.decode()
    except UnicodeDecodeError:
        return "the input is not UTF-8 text"
    return None


def _message(run: Run) -> str:
    """What a validator says of an input that it rejects. It is only ever shown."""
    printed = run.output[-_MAX_MESSAGE_CHARACTERS:].decode(errors="replace")
    words = run.errors.strip() or printed.strip()
    last = words.rpartition("\n")[2] if 'File "' in words else words
    if last == "AssertionError":
        statements = [line.strip() for line in words.splitlines() if "assert" in line]
        last = statements[-1] if statements else last
    return cut(last, _MAX_MESSAGE_CHARACTERS) or f"the validator exited with status {run.exit_code}"
