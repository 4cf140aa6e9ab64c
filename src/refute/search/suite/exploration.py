"""Lets the hunt's tactics make inputs, and offers each to the pool with the goals it reaches."""

import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import numpy as np

from refute.inputs.case import Case, text_of
from refute.search.clock import DRAWING, SOLVING
from refute.search.hunt.corpus import Corpus
from refute.search.hunt.learner import Learner, Learnt
from refute.search.hunt.packing import packing_tactics
from refute.search.hunt.tactics import Tactic, Tactics
from refute.search.hunt.throttle import Throttle
from refute.search.hunt.turns import MAX_BATCH, MAX_FRUITLESS_DRAWS
from refute.search.seen import Seen
from refute.search.suite.goals import SIZES, Goal, Kind, size_of
from refute.search.suite.mutant_runner import MutantRunner, Trace
from refute.search.suite.near_misses import NearMisses
from refute.search.suite.options import SuiteOptions
from refute.search.suite.packs import Packs
from refute.search.suite.pool import Candidate, Pool
from refute.search.suite.shapes import Shapes
from refute.search.suite.traits import Traits, largest_number

# A turn is longer than a hunt's, since it has the mutants' runs too.
_TURN_SECONDS = 0.1
# The rest of a batch is dropped once its answers have taken this long.
_MAX_ANSWER_SECONDS = 1.0
# The mutants get as long as it took to make and solve their inputs. On a large input only a few
# can run in any case, so there they get this share of that.
_LARGE_MUTANTS_SHARE = 0.3
# The shares of the time for these tactics, where a hunt's are others. Small inputs count for less
# than in a hunt, since a suite has room for only a few of them.
_SHARES = {"medium": 3, "long": 2.5, "largest": 2.5, "shapes": 10, "near misses": 3}
# A large input takes seconds, so these wait until the others have had this share of the time-out.
_DELAYS = {"largest": 0.02, "shapes": 0.005}
# An input is made smaller than it may be if it would take more than this share of the time-out.
_MAX_INPUT_SHARE = 0.3
_LONGEST = Goal(Kind.RECORD, "one of the longest inputs")
_SLOWEST = Goal(Kind.RECORD, "one of the slowest inputs")
_LARGEST_ANSWER = Goal(Kind.RECORD, "one of those with the largest answers")
_LARGEST_NUMBERS = Goal(Kind.RECORD, "one of those that take the largest numbers to solve")
# The builds with mutants that have seen an input, and what they saw.
_Traces = dict[MutantRunner, Trace]


class Exploration:
    """`unanswered` is the shortest valid input on which a right solution seemed to fail."""

    def __init__(
        self,
        learner: Learner,
        learnt: Learnt,
        pool: Pool,
        mutants: Sequence[MutantRunner],
        options: SuiteOptions,
    ) -> None:
        self._learner, self._learnt, self._pool, self._options = learner, learnt, pool, options
        self._runner, self._clock, rng = learner.runner, learner.runner.clock, learnt.builder.rng
        self._seen, self._corpus = Seen(), Corpus(rng)
        self._traits = Traits(learnt, learner.constants.keywords)
        self._near_misses = NearMisses(learnt.builder, self._corpus, self._runner, self._traits)
        self._shapes = Shapes(learnt, list(learner.constants.numbers), self._allowed_seconds)
        self._until = math.inf
        self._packs = Packs(learnt.builder, self._runner)
        self._throttles = defaultdict[str, Throttle](lambda: Throttle(rng))
        self._rounds_left, self._fruitless_draws = options.max_rounds or sys.maxsize, 0
        # The seconds that each may still use. A slow one sees only some of the inputs.
        self._credit = dict.fromkeys(mutants, 0.0)
        self._traces: dict[Candidate, _Traces] = {}
        self.unanswered: bytes | None = None

    def run(self, until: float) -> None:
        """The examples are only changed, since any solution that is submitted passes them."""
        self._until = until
        for sample in self._learnt.builder.model.samples:
            self._corpus.favour(sample)
        for example in self._runner.task.calibration.inputs:
            self._seen.add(example.encode())
        active = self._tactics()
        while active and self._clock.is_before(until) and self._rounds_left > 0:
            self._turn(tactic := min(active, key=lambda each: each.due))
            if not tactic.batch:
                active.remove(tactic)
            if self._fruitless_draws > MAX_FRUITLESS_DRAWS:
                break
        for number, pack in enumerate(self._packs.inputs()):
            self._add_pack(pack, number)

    def complete(self, seconds: float) -> None:
        """A mutant is hunted only until it is caught, so not every kept input has met it."""
        started = self._clock.now()
        for turn, mutants in enumerate(self._credit, 1):
            traces = {each: own[mutants] for each, own in self._traces.items() if mutants in own}
            mutants.complete([*traces.values()], started + seconds * turn / len(self._credit))
            for candidate, trace in traces.items():
                candidate.add(mutants.goals(trace))

    def _allowed_seconds(self) -> float:
        return min(_MAX_INPUT_SHARE * self._options.timeout, self._until - self._clock.now())

    def _add_pack(self, pack: Case, number: int) -> None:
        if (answer := next(self._runner.answers([pack.text], math.inf))) is not None:
            goal = Goal(Kind.RECORD, "many of the inputs that were tried, in one", str(number))
            goals = self._pool.numbers([goal, *self._traits.goals(pack, answer)])
            self._pool.offer(Candidate(pack.text, goals), {}, keep=True)

    def _tactics(self) -> list[Tactic]:
        learnt, timeout = self._learnt, self._options.timeout
        tactics = Tactics(learnt, self._learner, self._corpus).all(None, slow=False)
        tactics += packing_tactics(learnt.builder)
        if self._runner.task.task.has_outputs:
            tactics.append(Tactic("near misses", 1, self._near_misses.inputs()))
        if learnt.builder.model.grammar.repeats:
            measures = [_LARGEST_NUMBERS, _SLOWEST, _LARGEST_ANSWER, _LONGEST]
            large: Tactic = Tactic(
                "shapes", 1, self._shapes.inputs(measures, lambda: large.seconds)
            )
            tactics.append(large)
        for each in tactics:
            each.share, each.costly = _SHARES.get(each.name, each.share), False
            each.seconds = _DELAYS.get(each.name, 0) * timeout or each.seconds
        return tactics

    def _turn(self, tactic: Tactic) -> None:
        clock, throttle = self._clock, self._throttles[tactic.name]
        started, drawn = clock.now(), list(islice(tactic.stream, tactic.batch))
        for _ in drawn:
            clock.charge(DRAWING)
        cases = {text_of(each): each for each in drawn if each}
        allowed = filter(throttle.allows, cases) if tactic.throttled else cases
        new = [cases[given] for given in allowed if self._seen.add(given)]
        valid = self._runner.valid_texts(new)[: self._rounds_left]
        tactic.tried, tactic.valid = tactic.tried + len(new), tactic.valid + len(valid)
        self._rounds_left -= len(valid)
        self._fruitless_draws = 0 if valid else self._fruitless_draws + len(drawn)

        validated = clock.now()
        until = math.inf if clock.replays else validated + _MAX_ANSWER_SECONDS
        answers = [*self._runner.answers(valid, until)]
        for given in valid:
            clock.charge(SOLVING, given)
        throttle.record(valid[: len(answers)], clock.now() - validated)
        answered = {g: a for g, a in zip(valid, answers, strict=False) if a is not None}
        failed = [self.unanswered, *(g for g in valid[: len(answers)] if g not in answered)]
        self.unanswered = min((g for g in failed if g is not None), key=len, default=None)
        traces = self._run_mutants(answered, clock.now() - started)
        for given, answer in answered.items():
            self._offer(cases[given], answer, traces[given])

        took = clock.now() - started
        tactic.seconds += took
        most = 1 if tactic.name in _DELAYS else MAX_BATCH
        tactic.batch = tactic.fitting_batch(took, _TURN_SECONDS, most) if drawn else 0

    def _run_mutants(self, answered: dict[bytes, bytes], seconds: float) -> dict[bytes, _Traces]:
        found: dict[bytes, _Traces] = {given: {} for given in answered}
        if any(map(_is_large, answered)):
            seconds *= _LARGE_MUTANTS_SHARE
        for mutants in self._credit if answered else ():
            started, share = self._clock.now(), seconds / len(self._credit)
            self._credit[mutants] += share
            until = started + min(self._credit[mutants], max(2 * share, _TURN_SECONDS))
            traces = mutants.traces([*answered.items()], until)
            mutants.hunt(traces, until)
            self._credit[mutants] -= self._clock.now() - started
            for trace in traces:
                found[trace.given][mutants] = trace
        return found

    def _offer(self, case: Case | bytes, answer: bytes, traces: _Traces) -> None:
        given, own = text_of(case), [*self._traits.goals(case, answer)]
        if isinstance(case, Case) and case in self._near_misses.goals:
            own.append(self._near_misses.goals[case])
        of_mutants = (mutants.goals(trace) for mutants, trace in traces.items())
        candidate = Candidate(given, np.concatenate([self._pool.numbers(own), *of_mutants]))
        steps = max((trace.steps for trace in traces.values()), default=0)
        amounts: dict[Goal, float] = {_LONGEST: len(given), _SLOWEST: steps}
        amounts[_LARGEST_ANSWER] = largest_number(answer)
        amounts[_LARGEST_NUMBERS] = max((trace.bits for trace in traces.values()), default=0)
        # A large input has taken too long to make to be dropped for its few goals.
        if is_kept := self._pool.offer(candidate, amounts, keep=_is_large(given)):
            self._traces[candidate] = traces
        if isinstance(case, Case):
            self._corpus.offer(case, answer)
            self._shapes.see(case, amounts)
            self._packs.offer(case, answer, self._traits.decision(answer), favoured=is_kept)
            if is_kept:
                self._corpus.favour(case)


def _is_large(given: bytes) -> bool:
    return size_of(given) == len(SIZES) - 1
