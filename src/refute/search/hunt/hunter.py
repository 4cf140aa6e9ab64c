"""The hunt: learn the inputs, let the tactics take turns, and shrink what the judge confirms."""

import contextlib
import math
import random
from collections.abc import Callable, Iterator
from dataclasses import replace

from refute.core.verdict import Reason, Verdict
from refute.inputs.builder import Builder
from refute.judge.prepared import PreparedTask
from refute.sandbox.faults import HarnessFault
from refute.search.hunt import text_mutation
from refute.search.hunt.bulk import BulkTactic, bulk_tactics
from refute.search.hunt.derived.doubts import Doubts
from refute.search.hunt.derived.guarantees import Guarantees
from refute.search.hunt.feedback import Feedback
from refute.search.hunt.finds import Finds
from refute.search.hunt.hacks.tactics import hack_tactics
from refute.search.hunt.learner import Learner, Learnt
from refute.search.hunt.options import HuntOptions, Progress
from refute.search.hunt.packing import packing_tactics
from refute.search.hunt.sweep import sweep_tactic
from refute.search.hunt.tactics import Tactic, Tactics, Trust
from refute.search.hunt.turns import MAX_BATCH, Turns
from refute.search.task_runner import TaskRunner

# Shares of the time-out for learning the input, and for a second try if most inputs are invalid.
_LEARNING_SHARE = 0.5
_RELEARNING_SHARE = 0.2
_MAX_LEARNING_SECONDS = 10.0
# Shrinking comes on top of the time-out, within bounds that a waiting user accepts.
_SHRINKING_SHARE = 0.25
_MIN_SHRINKING_SECONDS = 2.0
MAX_SHRINKING_SECONDS = 15.0
# Learning from a longer input alone is slow, so its lines and tokens are first dropped blindly.
_MAX_LEARNT_BYTES = 2000
# Tactics that need many rounds are dropped when a round takes longer than this.
_SLOW_ROUND_SECONDS = 0.01
# When even an example takes this long, long inputs get more of the time.
_VERY_SLOW_ROUND_SECONDS = 0.1
# The user's generator gets about as much time as all other tactics together.
_GENERATOR_SHARE = 20
# Many bugs show as soon as a token of an example changes, so that is tried before any learning.
_QUICK_START_SECONDS = 0.1


class Hunter:
    """One hunt on one core. `on_progress` is called after each turn.

    `from_outside` is called before each, and gives tactics that get one turn at once.
    """

    def __init__(
        self,
        task: PreparedTask,
        options: HuntOptions,
        on_progress: Callable[[Progress], None] = lambda _: None,
        from_outside: Callable[[Progress], list[Tactic]] = lambda _: [],
    ) -> None:
        self._options, self._on_progress, self._from_outside = options, on_progress, from_outside
        self.runner = TaskRunner(
            task,
            has_validator=options.has_validator,
            has_reference=options.has_reference,
            replays=options.max_rounds is not None,
            spec=options.spec or task.validators.spec,
        )
        self._clock, self._rng = self.runner.clock, random.Random(options.seed)
        self._passed_examples = [given.encode() for given in task.calibration.inputs]
        self._examples = [*self._passed_examples, *options.samples]
        self._feedback = Feedback(self.runner)
        self._learner: Learner | None = None
        self._builder: Builder | None = None
        self.progress = Progress()
        self._finds = Finds(self.runner, self._feedback, options, self.progress, on_progress)
        self._turns = Turns(self.runner, self._feedback, options, self.progress, self._rng)

    def hunt(self) -> Verdict:
        """The judge's verdict on the smallest counterexample, or else `search_exhausted`.

        A failure that the judge cannot confirm is only in `progress.found`. Ctrl-C ends the hunt
        early, with the best that it has and `progress.interrupted`.
        """
        now = self.progress
        with self._keeping_the_best():
            self._find()
            if self._finds.stall and not now.found:
                raise self._finds.stall
            if self._options.lists_unreached and (not now.found or now.is_set_aside):
                now.unreached = self._unreached()
            if now.found and not self._finds.is_merely_costly:
                self._shrink()
            elif not now.found and (given := self.runner.undecided):
                doubt = self.runner.judge(given)
                now.undecided = doubt if doubt.reason is Reason.CHECKER_FAILED else None
        now.excused = self.runner.excused
        if now.is_set_aside:
            now.found, now.set_aside = None, now.found
        info = f"The hunt found nothing in {now.rounds:,} valid inputs"
        if not now.rounds:
            info = "The hunt found no valid input to start from: the task needs an example"
        verdict = self._verdict_or(now.undecided or Verdict(Reason.SEARCH_EXHAUSTED, info))
        seconds = round(now.seconds, 3)
        return replace(verdict, rounds=now.rounds, seconds=seconds, seed=self._options.seed)

    def shrunk(self, verdict: Verdict) -> Verdict:
        """Shrinks a counterexample that was found in another way."""
        self.progress.found = verdict
        with self._keeping_the_best():
            self._shrink()
        return replace(self._verdict_or(verdict), rounds=verdict.rounds, seconds=verdict.seconds)

    def shrink_input(self, given: bytes) -> None:
        """Judges a user's input as a find of its own, and shrinks it into `progress.found`."""
        with self._keeping_the_best():
            self._finds.adopt(given)
            if self._finds.stall:
                raise self._finds.stall
            if self.progress.found and not self._finds.is_merely_costly:
                self._shrink()
        self.progress.seconds = self._clock.measured()

    def _verdict_or(self, default: Verdict) -> Verdict:
        found, hint = self.progress.found, self.progress.hint
        verdict = found if isinstance(found, Verdict) else default
        return replace(verdict, info=f"{verdict.info}; {hint}") if hint else verdict

    @contextlib.contextmanager
    def _keeping_the_best(self) -> Iterator[None]:
        try:
            with self.runner:
                yield
        except KeyboardInterrupt:
            self.progress.interrupted = True
            if not self.progress.found:  # it may be in the middle of a long turn
                self.progress.seconds = self._clock.measured()
            with contextlib.suppress(KeyboardInterrupt), self.runner:
                self._finds.confirm_smallest()

    def _unreached(self) -> list[int] | None:
        """A short hunt may end before the instrumented builds have seen anything."""
        if corpus := self._turns.corpus:
            self._feedback.follow([corpus.pick().text for _ in range(MAX_BATCH)])
        return self._feedback.unreached()

    def _find(self) -> None:
        options, now, clock = self._options, self.progress, self._clock
        clock.deadline = options.timeout
        # The target is known to pass the task's own examples. One shows how long a round takes.
        first = [*sorted(self._passed_examples, key=len)[:1], *options.samples]
        if self._turn(Tactic("examples", 1, iter(first), batch=MAX_BATCH, trust=Trust.USER)):
            return
        if not options.generated and options.has_validator and self._quick_start():
            return
        active = []
        if options.generated:
            stream = options.generated(self.runner)
            active.append(Tactic("generator", _GENERATOR_SHARE, stream, trust=Trust.USER))
        if not options.generated or "learning" not in options.without:
            active += self._learn()
        self._report(active)
        now.doing = "hunting"
        relearn_at = min(2 * clock.now() + 1, options.timeout / 2)
        while active and self._may_go_on():
            if clock.now() > relearn_at:
                relearn_at = math.inf
                if better := self._relearn():
                    self._report(better)
                    active = [each for each in active if each.trust is Trust.USER] + better
            tactic = min(active, key=lambda each: each.due)
            if any(map(self._turn, (*self._from_outside(now), tactic))):
                return
            if isinstance(tactic, BulkTactic):
                tactic.review()
            is_slow = tactic.seconds > max(_SLOW_ROUND_SECONDS * tactic.tried, 1)
            if not tactic.batch or (tactic.needs_many_rounds and is_slow):
                active.remove(tactic)
        now.seconds = clock.measured()
        if not now.found or now.is_set_aside:
            self._finds.judge_hangs()

    def _may_go_on(self) -> bool:
        return self._clock.is_before(self._finds.give_up_at) and not self._turns.are_used_up

    def _quick_start(self) -> bool:
        if "blind" in self._options.without or self.runner.usual_seconds > _SLOW_ROUND_SECONDS:
            return False
        tactic = Tactic("blind", 1, text_mutation.changed_examples(self._examples, self._rng))
        while tactic.batch and tactic.seconds < _QUICK_START_SECONDS and self._may_go_on():
            if self._turn(tactic):
                return True
        self._report([tactic] if tactic.valid else [])
        return False

    def _learning_ends(self, share: float) -> float:
        return self._clock.now() + min(share * self._options.timeout, _MAX_LEARNING_SECONDS)

    def _learn(self) -> list[Tactic]:
        self._learner = Learner(self.runner, self._rng, self._learning_ends(_LEARNING_SHARE))
        return self._tactics_for(self._learner.learn(self._examples))

    def _relearn(self) -> list[Tactic]:
        """The tactics of a better grammar, if there is one."""
        if self._options.expects_slow and self._learner and self._learner.knows_sizes:
            return []
        until = self._learning_ends(_RELEARNING_SHARE)
        return self._tactics_for(self._learner.relearn(until) if self._learner else None)

    def _report(self, new: list[Tactic]) -> None:
        """Lists tactics in the progress. One that replaces its namesake keeps the count."""
        old = {each.name: each for each in self.progress.tactics}
        for tactic in new:
            if before := old.get(tactic.name):
                tactic.tried = tactic.valid = before.valid
        self.progress.tactics = list((old | {each.name: each for each in new}).values())

    def _tactics_for(self, learnt: Learnt | None) -> list[Tactic]:
        if not (learnt and self._learner):
            return []
        self._turns.change_grammar()
        options, self._builder, corpus = self._options, learnt.builder, self._turns.corpus
        self.progress.rules = self._builder.model.describe_rules()
        if self.runner.spec and not options.has_validator:
            guarantees = Guarantees(options.guarantees)
            self._finds.doubts = Doubts(self._builder, self.runner, self._feedback, guarantees)
        for sample in self._builder.model.samples:
            corpus.favour(sample)
        slow = self.runner.usual_seconds > _VERY_SLOW_ROUND_SECONDS
        tactics = Tactics(learnt, self._learner, corpus).all(self._finds.doubts, slow=slow)
        # Of many random tests, one is bound to break a guarantee that was not understood.
        tactics += [] if options.guarantees else packing_tactics(self._builder)
        tactics += [sweep_tactic(self._builder)] if self.runner.task.interactor else []
        tactics += hack_tactics(learnt, self.runner, self._finds)
        tactics = [each for each in tactics if each.name not in options.without]
        # Where rounds are slow or are counted, an input that is cheap to make saves nothing.
        is_quick = self.runner.usual_seconds <= _SLOW_ROUND_SECONDS and not self._clock.replays
        if is_quick and not options.guarantees and "bulk" not in options.without:
            tactics += bulk_tactics(self._builder, corpus, tactics)
        return tactics

    def _turn(self, tactic: Tactic) -> bool:
        """Returns whether the hunt is over."""
        failures = self._turns.take(tactic)
        self.progress.seconds = self._clock.measured()
        self._on_progress(self.progress)
        return self._finds.offer(failures, tactic)

    def _shrink(self) -> None:
        """What was found stands, even if a program stalls on a smaller input."""
        now, options = self.progress, self._options
        assert now.found and now.found.input is not None
        now.doing, now.first_tokens = "shrinking", len(now.found.input.split())
        self._on_progress(now)
        with contextlib.suppress(HarnessFault):
            if "shrinking" not in options.without:
                self._run_shrinker()
            if options.has_reference and "hints" not in options.without:
                now.hint = self._feedback.hint((now.found.input or "").encode())

    def _run_shrinker(self) -> None:
        clock, timeout = self._clock, self._options.timeout
        clock.deadline = clock.measured() + timeout if clock.replays else math.inf
        seconds = max(_SHRINKING_SHARE * timeout, _MIN_SHRINKING_SECONDS)
        seconds = self._options.shrinking_seconds or min(seconds, MAX_SHRINKING_SECONDS)
        if not self._builder:
            # An example shows how long a round takes, and so how soon to give up on one.
            shortest = sorted(self._examples, key=len)[:1]
            list(self.runner.trials(shortest))
            is_long = shortest and len(shortest[0]) > _MAX_LEARNT_BYTES
            if is_long and not (self.runner.spec or self._passed_examples):
                self._finds.shrink(None, clock.now() + _LEARNING_SHARE * seconds)
                assert self.progress.found and self.progress.found.input is not None
                self._examples = [self.progress.found.input.encode()]
            self._learn()
            self._relearn()
        self._finds.shrink(self._builder, clock.now() + seconds)
