"""The steps of curation, in their order, and a step's ruling on a candidate."""

from dataclasses import dataclass
from enum import StrEnum


class Step(StrEnum):
    summary: str

    INTERACTIVE = "interactive", "interactive problems"
    ANSWERS = "answers", "several right answers and no checker"
    RATING = "rating", "problems rated too low"
    BEST = "best", "all but each problem's best wrong answers"
    VALIDATOR = "validator", "no validator, and none that a model writes holds up"
    BLIND = "blind", "broken by a blind random generator"
    BAIT = "bait", "hack bait"
    CHECK = "check", "cannot be judged here"
    HARD = "hard", "broken by the hunt, or by no stored test"

    def __new__(cls, value: str, summary: str = "") -> "Step":
        member = str.__new__(cls, value)
        member._value_ = value
        member.summary = summary
        return member


class StepOutcome(StrEnum):
    """What a step decides for a candidate."""

    PASSED = "passed"
    # The row lacks what the step needs, so it goes on to the next step.
    UNTESTED = "untested"
    DROPPED = "dropped"
    # The machine or the model's service failed. The next start tries the candidate again.
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class Ruling:
    outcome: StepOutcome
    reason: str = ""
    model_labelled: bool = False


PASSED = Ruling(StepOutcome.PASSED)
UNTESTED = Ruling(StepOutcome.UNTESTED)


def dropped(reason: str) -> Ruling:
    return Ruling(StepOutcome.DROPPED, reason)


@dataclass(frozen=True)
class Rules:
    """The options of a curation. `timeout` is in seconds, for each blind search and each hunt."""

    steps: tuple[Step, ...] = tuple(step for step in Step if step is not Step.HARD)
    min_rating: int = 1200
    per_problem: int = 1
    timeout: float = 60.0
