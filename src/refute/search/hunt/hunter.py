"""The hunt: learn the inputs, let the tactics take turns, and shrink what the judge confirms."""

import contextlib
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from refute.core.verdict import Reason, Verdict
from refute.inputs.builder import Builder
from refute.inputs.case import Case
from refute.judge.prepared import PreparedTask
from refute.sandbox.faults import HarnessFault, Stalled
from refute.search.hunt import text_mutation as blind
from refute.search.hunt.corpus import Corpus
from refute.search.hunt.feedback import Feedback
from refute.search.hunt.learner import Learner
from refute.search.hunt.pacing import Pace
from refute.search.hunt.prober import Prober
from refute.search.hunt.tactics import Stream, Tactic, Tactics
from refute.search.seen import Seen
from refute.search.shrinker import Shrinker, complexity
from refute.search.task_runner import Failure, TaskRunner, Trial

_TURN_SECONDS, _LARGEST_BATCH = 0.03, 256
_LEARNING_SHARE, _RELEARNING_SHARE, _MOST_LEARNING_SECONDS = 0.5, 0.2, 10.0
_SHRINKING_SHARE, _LEAST_SHRINKING_SECONDS, _MOST_SHRINKING_SECONDS = 0.25, 2.0, 15.0
# Most bugs are found sooner than the builds for feedback are made.
_SECONDS_BEFORE_FEEDBACK, _FEEDBACK_SHARE = 2.0, 0.2
_SLOW_ROUND, _VERY_SLOW_ROUND = 0.01, 0.1
_GENERATOR_SHARE, _GLANCE_SECONDS = 20, 0.1
# A hang costs the judge the whole time limit, so a wrong answer is sought first. On a long input
# it is more likely slow code, which is not what we are after.
_HANGS_BEFORE_JUDGING, _HANGING_BYTES = 6, 2000
# How a verdict shows on the fast path. The judge tells the kinds of crash apart afterwards.
_FAILURES = {Reason.WRONG_ANSWER: Failure.WRONG, Reason.TIME_LIMIT: Failure.HANG}


@dataclass(frozen=True)
class HuntOptions:
    """Without `checked` the validator is a stand-in. With `alone` the reference is one.

    `generated` is a stream of the user's own inputs, and `samples` are some of them to learn from.
    With `slowness`, to be slow on a long input is a failure too.
    With `lists_lines`, a hunt that finds nothing says which lines it never reached.
    `without` names tactics, `learning`, `feedback`, `shrinking` or `hints`, which are left out.
    """

    timeout: float = 60.0
    seed: int = 0
    checked: bool = True
    alone: bool = False
    slowness: bool = False
    lists_lines: bool = False
    generated: Callable[[TaskRunner], Stream] | None = None
    samples: Sequence[bytes] = ()
    without: frozenset[str] = frozenset()


@dataclass
class Progress:
    """The state of a hunt. `verdict` is the best that is confirmed so far."""

    doing: str = "learning the input"
    seconds: float = 0.0
    rounds: int = 0
    tactics: list[Tactic] = field(default_factory=list)
    reference_failures: int = 0
    verdict: Verdict | None = None
    found_by: str = ""
    first_tokens: int = 0
    hint: str = ""
    unreached: Sequence[int] | None = None
    interrupted: bool = False


class Hunter:
    def __init__(
        self,
        task: PreparedTask,
        terms: HuntOptions,
        watch: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        self._task, self._terms, self._watch = task, terms, watch
        self._gate = TaskRunner(task, checked=terms.checked, alone=terms.alone)
        self._rng = random.Random(terms.seed)
        self._examples = [*(given.encode() for given in task.calibration.inputs), *terms.samples]
        self._feedback = Feedback(self._gate)
        self._seen, self._corpus = Seen(), Corpus(self._rng)
        self._paces: defaultdict[str, Pace] = defaultdict(lambda: Pace(self._rng))
        self._learner: Learner | None = None
        self._builder: Builder | None = None
        self._hangs: list[bytes] = []
        self._stall: Stalled | None = None
        self._shrinker: Shrinker | None = None
        self.progress = Progress()

    def hunt(self) -> Verdict:
        """Ctrl-C ends it early, with the best that it has and `progress.interrupted`."""
        with self._keeping_the_best():
            if self._find():
                self._shrink()
            elif self._stall:
                raise self._stall
            elif self._terms.lists_lines:
                self.progress.unreached = self._unreached()
        now = self.progress
        info = f"The hunt found nothing in {now.rounds:,} valid inputs"
        if not now.rounds:
            info = "The hunt found no valid input to start from: the task needs an example"
        verdict = now.verdict or Verdict(Reason.SEARCH_EXHAUSTED, info)
        verdict = replace(verdict, info="; ".join(filter(None, (verdict.info, now.hint))))
        return replace(
            verdict, rounds=now.rounds, seconds=round(now.seconds, 3), seed=self._terms.seed
        )

    def shrunk(self, verdict: Verdict) -> Verdict:
        """For a counterexample that was found in another way."""
        self.progress.verdict = verdict
        with self._keeping_the_best():
            self._shrink()
        shrunk = self.progress.verdict
        info = "; ".join(filter(None, (shrunk.info, self.progress.hint)))
        return replace(shrunk, info=info, rounds=verdict.rounds, seconds=verdict.seconds)

    @contextlib.contextmanager
    def _keeping_the_best(self) -> Iterator[None]:
        try:
            with self._gate:
                yield
        except KeyboardInterrupt:
            self.progress.interrupted = True
            with contextlib.suppress(KeyboardInterrupt), self._gate:
                self._confirm_smallest()

    def _unreached(self) -> list[int] | None:
        """A short hunt may end before the instrumented builds have seen anything."""
        if self._corpus:
            self._feedback.follow([self._corpus.pick() for _ in range(_LARGEST_BATCH)])
        return self._feedback.unreached()

    def _find(self) -> bool:
        terms, now, gate = self._terms, self.progress, self._gate
        # The target is known to pass the task's own examples. One shows how long a round takes.
        own = len(self._examples) - len(terms.samples)
        first = [*sorted(self._examples[:own], key=len)[:1], *terms.samples]
        if self._turn(Tactic("examples", 1, iter(first), batch=_LARGEST_BATCH)):
            return True
        if not terms.generated and terms.checked and self._glance():
            return True
        if terms.generated:
            now.tactics.append(Tactic("generator", _GENERATOR_SHARE, terms.generated(gate)))
        if not terms.generated or (terms.checked and "learning" not in terms.without):
            now.tactics += self._learn()
        now.doing, going = "hunting", list(now.tactics)
        second_look = min(2 * gate.seconds() + 1, terms.timeout / 2)
        while going and gate.seconds() < terms.timeout:
            if gate.seconds() > second_look:
                second_look = math.inf
                if better := self._reconsider():
                    going = [each for each in going if each.name == "generator"] + better
            tactic = min(going, key=lambda each: each.due)
            if self._turn(tactic):
                return True
            is_futile = tactic.thorough and tactic.seconds > max(_SLOW_ROUND * tactic.tried, 1)
            if not tactic.batch or is_futile:
                going.remove(tactic)
        now.seconds = gate.seconds()
        return self._judge_hangs()

    def _glance(self) -> bool:
        """Many a bug shows when a token of an example changes, sooner than anything is learnt."""
        if "blind" in self._terms.without or self._gate.usual_seconds > _SLOW_ROUND:
            return False
        tactic = Tactic("blind", 1, blind.changed_examples(self._examples, self._rng))
        while tactic.batch and tactic.seconds < _GLANCE_SECONDS:
            if self._turn(tactic):
                return True
        return False

    def _learning_ends(self, share: float) -> float:
        return self._gate.seconds() + min(share * self._terms.timeout, _MOST_LEARNING_SECONDS)

    def _learn(self) -> list[Tactic]:
        until = self._learning_ends(_LEARNING_SHARE)
        self._learner = Learner(self._gate, self._rng, until, checked=self._terms.checked)
        return self._tactics_for(self._learner.learn(self._examples))

    def _reconsider(self) -> list[Tactic]:
        """The tactics of a better reading of the examples, if there is one. They keep the tally."""
        until = self._learning_ends(_RELEARNING_SHARE)
        learnt = self._learner.reconsider(until) if self._learner else None
        new, old = self._tactics_for(learnt), {each.name: each for each in self.progress.tactics}
        for tactic in new:
            if before := old.get(tactic.name):
                tactic.tried = tactic.valid = before.valid
        self.progress.tactics = list((old | {each.name: each for each in new}).values())
        return new

    def _tactics_for(self, learnt: tuple[Builder, Prober] | None) -> list[Tactic]:
        if not (learnt and self._learner):
            return []
        terms, (self._builder, prober), self._corpus = self._terms, learnt, Corpus(self._rng)
        for sample in self._builder.model.samples:
            self._corpus.prize(sample)
        slow = terms.slowness or self._gate.usual_seconds > _VERY_SLOW_ROUND
        tactics = Tactics(self._builder, prober, self._learner, self._corpus).all(slow=slow)
        allowed = (each for each in tactics if terms.checked or not each.strays)
        return [each for each in allowed if each.name not in terms.without]

    def _turn(self, tactic: Tactic) -> bool:
        """Returns whether it found something. A tactic that has run dry is left with no batch."""
        started, now = self._gate.seconds(), self.progress
        made = list(islice(tactic.stream, tactic.batch))
        texts = {each if isinstance(each, bytes) else each.text: each for each in made if each}
        pace = self._paces[tactic.name]
        allowed = filter(pace.allows, texts) if tactic.paced else texts
        new = [given for given in allowed if self._seen.add(given)]
        valid = self._gate.valid_texts(new)
        tactic.tried += len(new)
        failures, passed, before, validated = [], [], tactic.valid, self._gate.seconds()
        for trial in self._gate.trials(valid, self._terms.timeout):
            tactic.valid += 1
            now.reference_failures += trial.answer is None
            if trial.failure:
                failures.append(trial)
                if self._gate.seconds() - started > _TURN_SECONDS:
                    break
            elif trial.answer is not None:
                passed.append(texts[trial.given])
                if isinstance(case := passed[-1], Case):
                    self._corpus.offer(case, trial.answer)
        pace.note(valid[: tactic.valid - before], self._gate.seconds() - validated)
        took = self._gate.seconds() - started
        tactic.seconds += took
        fitting = int(tactic.batch * _TURN_SECONDS / max(took, 1e-4))
        tactic.batch = max(min(fitting, 2 * tactic.batch, _LARGEST_BATCH), 1) if made else 0
        now.seconds, now.rounds = self._gate.seconds(), self._gate.rounds
        self._watch(now)
        failures += self._follow(passed)
        now.found_by = tactic.name
        failures.sort(key=lambda trial: complexity(trial.given))
        return any(self._confirm(trial) for trial in failures[:3])

    def _follow(self, passed: list[Case | bytes]) -> list[Trial]:
        """Lets the instrumented builds see some inputs. Alone, undefined behaviour is a find."""
        seconds, alone = self._gate.seconds(), self._terms.alone
        due = (
            seconds > _SECONDS_BEFORE_FEEDBACK
            and self._feedback.seconds < _FEEDBACK_SHARE * seconds
        )
        if "feedback" in self._terms.without or not (due or alone):
            return []
        found = []
        for each, news in self._feedback.follow(passed):
            if isinstance(each, Case) and news.is_new:
                self._corpus.prize(each)
            if alone and news.is_undefined:
                found.append(
                    Trial(each if isinstance(each, bytes) else each.text, b"", Failure.CRASH)
                )
        return found

    def _confirm(self, trial: Trial) -> bool:
        if trial.failure is Failure.HANG and not self._terms.slowness:
            self._hangs += [trial.given] if len(trial.given) <= _HANGING_BYTES else []
            return len(self._hangs) >= _HANGS_BEFORE_JUDGING and self._judge_hangs()
        return self._judge(trial.given)

    def _judge_hangs(self) -> bool:
        """A program that sleeps is never refuted for it, but may yet be wrong on another input."""
        hangs, self._hangs = [] if self._stall else self._hangs, []
        self.progress.doing = "waiting for a run that may never end"
        self._watch(self.progress)
        started, found = self._gate.seconds(), False
        try:
            found = bool(hangs) and self._judge(min(hangs, key=complexity))
        except Stalled as stall:
            self._stall = stall
            self._gate.turn_back_to(started)
        self.progress.doing = "hunting"
        return found

    def _judge(self, given: bytes) -> bool:
        verdict = (
            self._feedback.misbehaviour(given) if self._terms.alone else self._gate.judge(given)
        )
        wanted = self.progress.verdict
        if verdict.success and (wanted is None or wanted.reason is verdict.reason):
            self.progress.verdict = verdict
        return verdict is self.progress.verdict

    def _shrink(self) -> None:
        """What the judge has confirmed stands, even if a program stalls on a smaller input."""
        with contextlib.suppress(HarnessFault):
            self._shrink_and_explain()

    def _shrink_and_explain(self) -> None:
        now = self.progress
        assert now.verdict and now.verdict.input is not None
        given = now.verdict.input.encode()
        now.doing, now.first_tokens = "shrinking", len(given.split())
        self._watch(now)
        failure = _FAILURES.get(now.verdict.reason, Failure.CRASH)
        is_slowness = failure is Failure.HANG and self._terms.slowness
        if not is_slowness and "shrinking" not in self._terms.without:
            if not self._builder:
                # An example shows how long a round takes, and so how soon to give up on one.
                list(self._gate.trials(sorted(self._examples, key=len)[:1], math.inf))
                self._learn()
                self._reconsider()
            seconds = _SHRINKING_SHARE * self._terms.timeout
            seconds = min(max(seconds, _LEAST_SHRINKING_SECONDS), _MOST_SHRINKING_SECONDS)
            if self._terms.alone and failure is Failure.CRASH:
                self._feedback.stand_in_for_target(given)
            until = self._gate.seconds() + seconds
            self._shrinker = Shrinker(self._gate, self._builder, given, failure, until)
            self._shrinker.run()
            self._confirm_smallest()
        if not self._terms.alone and "hints" not in self._terms.without and now.verdict.input:
            now.hint = self._feedback.guilty_line(now.verdict.input.encode())

    def _confirm_smallest(self) -> None:
        """If the judge does not bear out the smallest, ever earlier ones are tried.

        Not so for a time-out: then the code is slow and not endless, and each try takes long.
        """
        smaller = self._shrinker.best[:0:-1] if self._shrinker else []
        if self.progress.verdict and self.progress.verdict.reason is Reason.TIME_LIMIT:
            del smaller[1:]
        any(self._judge(smaller[2**k - 1]) for k in range(len(smaller).bit_length()))
