"""What a hunt is asked to do, and how far it has got."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from refute.core.attempt import Hunt
from refute.core.finding import Finding
from refute.core.verdict import Verdict
from refute.inputs.spec.spec import Spec
from refute.judge.problem_limits import ProblemLimits
from refute.search.hunt.derived.doubts import Doubt
from refute.search.hunt.tactics import Stream, Tactic
from refute.search.task_runner import TaskRunner, Trial

# What a hunt is doing while other work on the machine could change its result.
TIMING = "timing a costly input again"


@dataclass(frozen=True)
class HuntOptions:
    timeout: float = Hunt.timeout
    seed: int = 0
    # Stop after this many valid inputs, and make no choice by measured time.
    max_rounds: int | None = None
    has_validator: bool = True
    has_reference: bool = True
    # The inputs are built from this, and must keep it. With no validator it is only derived.
    spec: Spec | None = None
    # The sentences of the statement that restrict the input, and that the spec does not express.
    guarantees: Sequence[str] = ()
    # If the problem has any, the hunt also seeks inputs on which the target passes them.
    limits: ProblemLimits = field(default_factory=ProblemLimits)
    # The target is said to be too slow, so a spec that knows the largest sizes is never given up.
    expects_slow: bool = False
    # Such an input ends the hunt even if it is only a finding, as when the reference is slow too.
    takes_findings: bool = False
    # After a doubtful find it goes on for a while, to find a surer one.
    seeks_surer: bool = True
    # A hunt that finds nothing reports the target's lines that it never reached.
    lists_unreached: bool = False
    # The time for shrinking, in place of a share of the time-out.
    shrinking_seconds: float | None = None
    # The inputs of the user's own generator.
    generated: Callable[[TaskRunner], Stream] | None = None
    # Further valid inputs to learn from, which the target is not known to pass.
    samples: Sequence[bytes] = ()
    # Sees each turn's trials on valid inputs, and then those on inputs that were not validated.
    on_trials: Callable[[Sequence[Trial], Sequence[Trial]], None] | None = None
    # Only inputs that pass this test are tried.
    admits: Callable[[bytes], bool] | None = None
    # Tactics to leave out, by name, or `learning`, `shrinking` or `hints`.
    without: frozenset[str] = frozenset()


@dataclass
class Progress:
    """The state of a hunt. `found` is the smallest failure so far."""

    doing: str = "learning the input"
    seconds: float = 0.0
    rounds: int = 0
    tactics: list[Tactic] = field(default_factory=list)
    # The relations that the inputs are believed to keep, such as "b is sorted".
    rules: Sequence[str] = ()
    reference_failures: int = 0
    found: Verdict | Finding | None = None
    # When the hunt ends, a failure with a grave doubt is moved here.
    set_aside: Verdict | Finding | None = None
    # With no find, a difference that may or may not be a failure.
    undecided: Verdict | None = None
    # A failure of the target that the judge put down to this machine.
    excused: Verdict | None = None
    doubts: Sequence[Doubt] = ()
    found_by: str = ""
    # How a large find was made.
    recipe: str = ""
    # The most CPU seconds that the target was seen to need, and why a costly input was no find.
    slowest: float | None = None
    cost_remark: str = ""
    # The input that took those seconds.
    slowest_input: bytes | None = None
    first_tokens: int = 0
    hint: str = ""
    unreached: Sequence[int] | None = None
    interrupted: bool = False

    @property
    def is_set_aside(self) -> bool:
        return any(each.is_grave for each in self.doubts)
