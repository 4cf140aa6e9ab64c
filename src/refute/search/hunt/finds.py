"""Turns the failures that a hunt meets into its one find: doubted, judged and shrunk."""

import math
from collections.abc import Callable, Sequence

from refute.core.finding import Finding
from refute.core.verdict import Reason, Verdict
from refute.inputs.builder import Builder
from refute.judge.cost import REASONS, CostJudge, TimedRun
from refute.sandbox.faults import Stalled
from refute.sandbox.run import Status
from refute.search.hunt.derived.doubts import Doubt, Doubts
from refute.search.hunt.feedback import Feedback
from refute.search.hunt.options import TIMING, HuntOptions, Progress
from refute.search.hunt.tactics import Tactic, Trust
from refute.search.shrinker import Shrinker, complexity
from refute.search.task_runner import Failure, TaskRunner, Trial

# A hang costs the judge the whole time limit, so a wrong answer is sought first.
_HANGS_BEFORE_JUDGING = 6
# On a longer input, a time-out is more likely slow code than an endless loop.
_MAX_HANGING_BYTES = 2000
# Of the failures in one batch, this many of the smallest are looked at,
_MAX_SEEN_PER_TURN = 20
# and the judge sees this many of the least doubtful.
_MAX_JUDGED_PER_TURN = 3
# After a doubtful find, a surer one is sought for this share of the time-out,
_SURER_FIND_SHARE = 0.4
# or until this many more have been doubtful.
_MAX_DOUBTFUL_FINDS = 40
# After a run that was slow but ended, this share of its time counts as usual, so the next ends too.
_USUAL_SHARE = 0.3
# How a verdict shows on the fast path. The judge tells the kinds of crash apart afterwards.
_FAILURES = {Reason.WRONG_ANSWER: Failure.WRONG, Reason.TIME_LIMIT: Failure.HANG}
_COINCIDENCE = Doubt("It may well have what the quoted guarantee forbids.", is_grave=True)
_NO_ANSWER = Doubt(
    "No right solution answers it, so it may lack what is guaranteed.", is_grave=True
)


def may_be_endless(trial: Trial) -> bool:
    return trial.failure is Failure.HANG and len(trial.given) <= _MAX_HANGING_BYTES


def _weight(doubts: Sequence[Doubt]) -> tuple[int, int]:
    return sum(each.is_grave for each in doubts), len(doubts)


class Finds:
    """Keeps the least doubtful failure in `progress`.

    `doubts` is set if the spec is only derived. `stall` is why a hang could not be judged.
    """

    def __init__(
        self,
        runner: TaskRunner,
        feedback: Feedback,
        options: HuntOptions,
        progress: Progress,
        on_progress: Callable[[Progress], None],
    ) -> None:
        self._runner, self._feedback, self._options = runner, feedback, options
        self._now, self._on_progress = progress, on_progress
        self.costs = CostJudge(runner.task, options.limits, has_reference=options.has_reference)
        # Says in a line what a large input is like, once its layout is known.
        self.describe: Callable[[bytes], str] = lambda _: ""
        # How inputs of the usual kind were made, by their hashes.
        self.recipes: dict[int, str] = {}
        self.doubts: Doubts | None = None
        self.stall: Stalled | None = None
        self.give_up_at = math.inf
        self._doubtful_finds, self._is_over = 0, False
        self._hangs: list[tuple[Trial, Tactic]] = []
        self._source: Tactic | None = None
        self._shrinker: Shrinker | None = None

    @property
    def is_merely_costly(self) -> bool:
        """Whether the find passes a limit by its size, so that no smaller input is sought."""
        found = self._now.found
        if not (found and self.costs.limits and found.reason in REASONS.values()):
            return False
        return bool(self._now.recipe) or len(found.input or "") > _MAX_HANGING_BYTES

    def offer(self, failures: Sequence[Trial], tactic: Tactic) -> bool:
        """Whether the hunt is over, by one of them or by a costly input."""
        if self._is_over:
            return True
        smallest = sorted(failures, key=lambda trial: complexity(trial.given))[:_MAX_SEEN_PER_TURN]
        smallest.sort(key=lambda trial: _weight(self._doubts_at_sight(trial, tactic)))
        return any(self._confirm(trial, tactic) for trial in smallest[:_MAX_JUDGED_PER_TURN])

    def offer_costly(self, given: bytes, timed: TimedRun, recipe: str, tactic: Tactic) -> bool:
        """Whether the hunt is over, by a valid input that the target has run in full."""
        now, is_costly = self._now, self.costs.passes_limit(timed.run)
        to_beat = _weight(now.doubts) if now.found else (math.inf, 0)
        doubts = self._doubts_at_sight(Trial(given, None, None), tactic) if is_costly else []
        if _weight(doubts) >= to_beat or not (found := self._cost_find(given, timed)):
            return False
        if found.expected is not None:
            doubts = self._doubts_at_sight(Trial(given, found.expected.encode(), None), tactic)
            doubts += self._doubts_from_runs(given, tactic)
        elif self.doubts and self.doubts.guarantees.promise:
            doubts.append(_NO_ANSWER)
        if _weight(doubts) < to_beat:
            self._keep(found, doubts, tactic, recipe)
            self._is_over = self._ends_hunt()
        return self._is_over

    def adopt(self, given: bytes) -> None:
        """Keeps an input that the user gave, if the target fails on it."""
        if found := self._judge(given):
            self._keep(found, [], Tactic("given", 1, iter(()), trust=Trust.USER))

    def judge_hangs(self) -> bool:
        """A program that sleeps is never refuted for it, but may yet be wrong on another input."""
        hangs, self._hangs, clock = [] if self.stall else self._hangs, [], self._runner.clock
        self._now.doing = "waiting for a run that may never end"
        self._on_progress(self._now)
        started, found = clock.measured(), False
        try:
            found = bool(hangs) and self._accept(*min(hangs, key=lambda h: complexity(h[0].given)))
        except Stalled as stall:
            self.stall = stall
            clock.rewind_to(started)
        self._now.doing = "hunting"
        return found

    def _confirm(self, trial: Trial, tactic: Tactic) -> bool:
        if trial.failure is not Failure.HANG or (self.costs.limits.seconds and not self.stall):
            return self._accept(trial, tactic)
        # A hang that would only be set aside is not worth the judge's wait.
        if may_be_endless(trial) and not _weight(self._doubts_at_sight(trial, tactic))[0]:
            self._hangs.append((trial, tactic))
        return len(self._hangs) >= _HANGS_BEFORE_JUDGING and self.judge_hangs()

    def _accept(self, trial: Trial, tactic: Tactic) -> bool:
        now, doubts = self._now, self._doubts_at_sight(trial, tactic)
        to_beat = _weight(now.doubts) if now.found else (math.inf, 0)
        if _weight(doubts) < to_beat:
            doubts += self._doubts_from_runs(trial.given, tactic)
        answer = trial.answer if trial.failure is Failure.HANG else None
        if _weight(doubts) < to_beat and (found := self._judge(trial.given, answer)):
            self._keep(found, doubts, tactic, self.recipes.get(hash(trial.given), ""))
        return self._ends_hunt()

    def _keep(
        self, found: Verdict | Finding, doubts: list[Doubt], tactic: Tactic, recipe: str = ""
    ) -> None:
        now, self._source = self._now, tactic
        now.found, now.doubts, now.found_by, now.recipe = found, doubts, tactic.name, recipe
        if not recipe and self.is_merely_costly:
            now.recipe = self.describe((found.input or "").encode())

    def _ends_hunt(self) -> bool:
        now = self._now
        if not now.found or now.is_set_aside:
            return False
        if self.doubts and now.doubts and self.give_up_at == math.inf:
            self.doubts.keep_all_habits()
            self.give_up_at = self._runner.clock.now() + _SURER_FIND_SHARE * self._options.timeout
        self._doubtful_finds += 1
        is_enough = not self._options.seeks_surer or self._doubtful_finds > _MAX_DOUBTFUL_FINDS
        return not now.doubts or is_enough

    def _doubts_at_sight(self, trial: Trial, tactic: Tactic | None) -> list[Doubt]:
        if not (self.doubts and tactic) or tactic.trust is Trust.USER:
            return []
        doubts = self.doubts.at_sight(trial)
        if tactic.trust is Trust.RANDOM and self.doubts.guarantees.forbid:
            doubts.append(_COINCIDENCE)
        return doubts

    def _doubts_from_runs(self, given: bytes, tactic: Tactic | None) -> list[Doubt]:
        if not (self.doubts and tactic) or tactic.trust is Trust.USER:
            return []
        is_random = tactic.trust is not Trust.MOVED_EXAMPLE
        return self.doubts.from_runs(given) + (self.doubts.about_random_inputs if is_random else [])

    def _judge(self, given: bytes, answer: bytes | None = None) -> Verdict | Finding | None:
        """The target's failure on this input, if it has one. `answer` is known if it hung."""
        limits, runner, is_deadlock = self.costs.limits, self._runner, False
        if limits:
            if not (timed := self.costs.measure(given)):
                self.stall = Stalled("it sleeps until its time is up")
                return None
            run, agrees = timed.run, runner.task.comparison.agrees
            is_deadlock = run.status is Status.DEADLOCK
            if self.costs.passes_limit(run):
                return self._cost_find(given, timed)
            if answer is not None and run.ok and agrees(given, answer, run.output):
                # It was only slow, which the judge would take many more runs to say.
                usual = runner.target.usual_seconds or 0
                runner.target.usual_seconds = max(usual, _USUAL_SHARE * run.seconds)
                return self._cost_find(given, timed)
        found: Verdict | Finding | None
        if not self._options.has_reference:
            found = self._feedback.finding(given)
        else:
            found = verdict if (verdict := self._runner.judge(given)).success else None
        # The judge may hold the target to the problem's limits, but with no margin.
        own = {Reason.TIME_LIMIT: limits.seconds, Reason.MEMORY_LIMIT: limits.memory_bytes}
        if not found or (own.get(found.reason) and not is_deadlock):
            return None
        return self._as_sure_as_it_is(found)

    def _cost_find(self, given: bytes, timed: TimedRun) -> Verdict | Finding | None:
        if timed.run.seconds >= (self._now.slowest or 0):
            self._now.slowest, self._now.slowest_input = timed.run.seconds, given
        if self.costs.passes_limit(timed.run):
            self._now.doing = TIMING
            self._on_progress(self._now)
        result = self.costs.judge(given, timed)
        self._now.doing = "hunting"
        self._now.cost_remark = result.remark or self._now.cost_remark
        if isinstance(result.found, Finding) and not self._options.takes_findings:
            self._now.cost_remark = f"{result.found.info}."
            return None
        return result.found and self._as_sure_as_it_is(result.found)

    def _as_sure_as_it_is(self, found: Verdict | Finding) -> Verdict | Finding:
        if isinstance(found, Finding) or self._options.has_validator:
            return found
        return Finding.from_verdict(found)

    def shrink(self, builder: Builder | None, until: float) -> None:
        found = self._now.found
        assert found and found.input is not None
        given, failure = found.input.encode(), _FAILURES.get(found.reason, Failure.CRASH)
        if self._runner.task.interactor:  # a rejection or a deadlock shows as a crash does
            failure = next((t.failure for t in self._runner.trials([given])), None) or Failure.CRASH
        if failure is Failure.CRASH and not self._options.has_reference:
            self._feedback.replace_target_unless_it_crashes(given)
        is_example = self._source and self._source.trust is Trust.MOVED_EXAMPLE
        if is_example and not self._now.is_set_aside:
            return  # it is small, and only as a whole does it keep the guarantees
        keeps_values = False
        if self.doubts:
            self.doubts.keep_habits_of(given)
            # Lower values come to coincide. A find that is set aside has no more to lose.
            keeps_values = bool(self.doubts.guarantees) and not self._now.is_set_aside
        self._shrinker = Shrinker(self._runner, builder, given, failure, until)
        self._shrinker.run(keeps_values=keeps_values)
        self.confirm_smallest()

    def confirm_smallest(self) -> None:
        """If the smallest is more doubtful, or the judge denies it, ever earlier ones are tried.

        Not so for a time-out: then the code is slow and not endless, and each try takes long.
        """
        now = self._now
        if not (now.found and self._shrinker):
            return
        reason, smaller = now.found.reason, self._shrinker.best[:0:-1]
        if reason is Reason.TIME_LIMIT:
            del smaller[1:]
        for given in (smaller[2**k - 1] for k in range(len(smaller).bit_length())):
            if not (found := self._judge(given)) or found.reason is not reason:
                continue
            trial = Trial(given, None if found.expected is None else found.expected.encode(), None)
            doubts = self._doubts_at_sight(trial, self._source)
            doubts += self._doubts_from_runs(given, self._source)
            if _weight(doubts) <= _weight(now.doubts):
                # What was set aside stays so, however its smaller forms look.
                now.found, now.doubts = found, now.doubts if now.is_set_aside else doubts
                return
