"""One turn of a tactic: draw a batch, validate it, run the solutions and keep what is useful."""

import random
import sys
from collections import defaultdict
from itertools import islice

from refute.inputs.case import Case, text_of
from refute.inputs.parser import parse
from refute.search.clock import DRAWING
from refute.search.hunt.bulk import BulkTactic
from refute.search.hunt.corpus import Corpus
from refute.search.hunt.feedback import Feedback
from refute.search.hunt.finds import may_be_endless
from refute.search.hunt.options import HuntOptions, Progress
from refute.search.hunt.spot_checks import SpotChecks
from refute.search.hunt.tactics import Tactic, Trust
from refute.search.hunt.throttle import Throttle
from refute.search.seen import Seen
from refute.search.task_runner import Failure, TaskRunner, Trial

# A turn is short, so that no tactic keeps the others waiting.
_TURN_SECONDS = 0.03
# A larger batch saves no more overhead.
MAX_BATCH = 512
# Coverage is listed only if nothing is found, and most bugs show sooner than its build is made.
_SECONDS_BEFORE_COVERAGE = 2.0
_COVERAGE_SHARE = 0.05
# A turn with under one new input in this many mostly repeats itself, and counts as so much longer.
_DRAWS_PER_NEW_INPUT = 20
_STALE_DELAY = 5
# With `max_rounds`, this many draws with no new valid input mean that there are no more.
MAX_FRUITLESS_DRAWS = 20_000


class Turns:
    """`corpus` gets the inputs that the target passes."""

    def __init__(
        self,
        runner: TaskRunner,
        feedback: Feedback,
        options: HuntOptions,
        progress: Progress,
        rng: random.Random,
    ) -> None:
        self._runner, self._clock, self._feedback = runner, runner.clock, feedback
        self._options, self._now, self._rng = options, progress, rng
        self._seen, self.corpus = Seen(), Corpus(rng)
        self._throttles = defaultdict[str, Throttle](lambda: Throttle(rng))
        self._spot_checks = defaultdict[str, SpotChecks](lambda: SpotChecks(rng))
        self._rounds_left = options.max_rounds or sys.maxsize
        self._fruitless_draws = 0

    @property
    def are_used_up(self) -> bool:
        is_exhausted = self._clock.replays and self._fruitless_draws > MAX_FRUITLESS_DRAWS
        return is_exhausted or self._rounds_left <= 0

    def change_grammar(self) -> None:
        self.corpus = Corpus(self._rng)
        self._spot_checks.clear()

    def take(self, tactic: Tactic) -> list[Trial]:
        """The failures, all on valid inputs. A tactic that has run dry is left with no batch."""
        clock, throttle = self._clock, self._throttles[tactic.name]
        started, drawn = clock.now(), list(islice(tactic.stream, tactic.batch))
        for _ in drawn if clock.replays else ():
            clock.charge(DRAWING)
        by_text = {text_of(each): each for each in drawn if each}
        allowed = list(filter(throttle.allows, by_text) if tactic.throttled else by_text)
        if admits := self._options.admits:
            allowed = list(filter(admits, allowed))
        new = list(filter(self._seen.add, allowed))
        tactic.tried += len(new)
        valid, unvalidated = self._admit(tactic, new, by_text)
        self._fruitless_draws = 0 if valid else self._fruitless_draws + len(drawn)

        validated = clock.now()
        trials = self._run(valid, started + _TURN_SECONDS)
        tactic.valid += len(trials)
        if self._options.on_trials:
            self._options.on_trials(trials, unvalidated)
        if not unvalidated:
            throttle.record(valid[: len(trials)], clock.now() - validated)
        # A hunt that replays must not depend on whether the reference answered in time.
        kept = [t for t in trials if not t.failure and (t.answer is not None or clock.replays)]
        is_trusted = self._spot_checks[tactic.name].is_flawless
        if isinstance(tactic, BulkTactic):
            # Only the validated texts are worth parsing. Those with rare outputs are among them.
            by_text |= {t.given: parse(tactic.grammar, t.given) or t.given for t in kept}
            is_trusted = False
        for trial in kept + unvalidated * is_trusted:
            if isinstance(case := by_text[trial.given], Case) and trial.output is not None:
                self.corpus.offer(case, trial.output)

        took = clock.now() - started
        made = len(drawn) - drawn.count(None) - (len(by_text) - len(allowed))
        is_stale = made > _DRAWS_PER_NEW_INPUT * (len(new) + 1)
        tactic.seconds += took * (_STALE_DELAY if is_stale else 1)
        tactic.batch = tactic.fitting_batch(took, _TURN_SECONDS, MAX_BATCH) if drawn else 0
        passed = [trial.given for trial in kept if trial.output is not None]
        return [trial for trial in trials if trial.failure] + self._follow(passed)

    def _admit(
        self, tactic: Tactic, new: list[bytes], by_text: dict[bytes, Case | bytes]
    ) -> tuple[list[bytes], list[Trial]]:
        """The valid inputs that are still to run, and the trials that needed no validation."""
        options, runner, checks = self._options, self._runner, self._spot_checks[tactic.name]
        # The user's generator knows the problem better than a derived spec does.
        if tactic.trust is Trust.USER and not options.has_validator:
            return new, []
        # With no reference, the checking build gets every input, and needs valid ones.
        # And a dialogue costs far more than validating its input.
        may_skip = options.has_reference and not (self._clock.replays or runner.task.interactor)
        checked, unchecked = checks.split(new) if may_skip else (new, [])
        usual, candidates = list[Trial](), list[bytes]()
        if unchecked:
            started = self._clock.now()
            agreed, candidates, gave_up = runner.screen(unchecked)
            if gave_up:
                checks.suspend()
            else:
                self._throttles[tactic.name].record(unchecked, self._clock.now() - started)
            usual, rare = checks.sort_out(agreed)
            candidates += rare
        valid = runner.valid_texts([by_text[given] for given in candidates + checked])
        checks.record(len(checked), len(set(valid).difference(candidates)))
        counted = checks.surely_valid(len(usual))
        tactic.valid += counted
        self._now.rounds += counted
        return valid, usual

    def _run(self, valid: list[bytes], turn_ends: float) -> list[Trial]:
        """Runs the solutions. A failure ends the turn early if more of them would take long."""
        trials, clock, replays = [], self._clock, self._clock.replays
        for trial in self._runner.trials(valid[: self._rounds_left]):
            trials.append(trial)
            self._now.rounds += trial.answer is not None
            self._now.reference_failures += trial.answer is None
            if trial.failure and (may_be_endless(trial) if replays else clock.now() > turn_ends):
                break
        self._rounds_left -= len(trials)
        return trials

    def _follow(self, passed: list[bytes]) -> list[Trial]:
        """Runs the instrumented target. With no reference, undefined behaviour is a failure."""
        options, clock = self._options, self._clock
        if "feedback" in options.without:
            return []
        if not options.has_reference:
            undefined = self._feedback.follow(passed)
            return [Trial(given, b"", None, Failure.CRASH) for given in undefined]
        due_at = max(_SECONDS_BEFORE_COVERAGE, self._feedback.seconds / _COVERAGE_SHARE)
        if options.lists_unreached and clock.measured() > due_at:
            self._feedback.follow(passed)
        return []
