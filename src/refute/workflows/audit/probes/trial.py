"""What the probes share: the tests that they start from, and the validator as it is."""

from dataclasses import dataclass, replace

from refute.core.task import Task
from refute.judge.validation import Validators
from refute.sandbox.faults import Stalled
from refute.workers.evaluator import Evaluator
from refute.workflows.audit.results import Remark, Topic


@dataclass(frozen=True)
class ValidTest:
    name: str
    given: bytes
    answer: bytes | None = None


# The shortest come first.
Tests = tuple[ValidTest, ...]


class CannotTry(Exception):
    """Its text is the cause."""


def not_tried(subject: str, cause: str) -> Remark:
    return Remark(Topic.NOT_TRIED, subject, cause)


@dataclass(frozen=True)
class OwnValidators:
    """A package's validators, without refute's own checks of an input."""

    validators: Validators

    @classmethod
    def of(cls, evaluator: Evaluator, task: Task, seconds: float | None = None) -> "OwnValidators":
        """Raises CannotTry unless all of them can be run. To run over `seconds` is to reject."""
        if task.missing_validators:
            raise CannotTry("one of the validators cannot be run, and it may reject more")
        if not task.validators:
            raise CannotTry("there is no validator")
        built = evaluator.prepared(task).validators
        limits = replace(built.limits, seconds=seconds or built.limits.seconds)
        return cls(replace(built, limits=limits, accept=True))

    def objection(self, given: bytes) -> str | None:
        try:
            return self.validators.objection_of_programs(given)
        except Stalled:
            return "the validator stalls"

    def accepts(self, given: bytes) -> bool:
        return self.objection(given) is None
