"""The stream of new inputs that a generator gives, with one seed for each round."""

from refute.core.settings import Settings
from refute.execution.batch_runner import BatchRunner
from refute.execution.fork_server import seed_as_input
from refute.search.seen import Seen

# Batches start small, since most searches that succeed do so at once.
_FIRST_BATCH = 4
_MAX_BATCH = 1024
# A generator is spent after this many rounds with nothing new, and so many more for each input
# that it has given. A rare branch, of one round in a thousand, is then still all but sure to show.
_STALE_ROUNDS = 10_000
_STALE_ROUNDS_PER_INPUT = 20
# One that has never given an input is given up sooner.
_FAILURES_WITH_NO_INPUT = 1000
# A slow generator that has printed just one input in this many rounds gets this share of the time.
_CONSTANT_ROUNDS = 30
_CONSTANT_SHARE = 0.05
# A round that hangs is skipped after this long, so that it does not take the whole search.
_FIRST_TIMEOUT = 1.0
# The time-out grows to this many times the slowest round.
_TIMEOUT_FACTOR = 4


def round_seed(seed: int, number: int) -> int:
    return (seed + number * 0x9E3779B97F4A7C15) % 2**63


class GeneratorInputs:
    """Which inputs come, and in what order, does not depend on how they are batched."""

    def __init__(self, generator: BatchRunner, seed: int, settings: Settings) -> None:
        self._generator, self._seed, self._settings = generator, seed, settings
        self._seen = Seen()
        self._seeds: list[bytes] = []
        self._batch = _FIRST_BATCH
        self._timeout = _FIRST_TIMEOUT
        self._stale = 0
        self.calls = 0
        self.spent: str | None = None

    @property
    def any_given(self) -> bool:
        return self._seen.count > 0

    def draw(self, seconds_used: float) -> list[bytes]:
        """Some inputs not seen before, perhaps none. Sets `spent` to why there will be no more."""
        settings = self._settings
        end = min(self.calls + self._batch * self._generator.width, settings.max_rounds or 2**63)
        self._batch = min(2 * self._batch, _MAX_BATCH)
        numbers = range(self.calls + len(self._seeds), end)
        self._seeds += [seed_as_input(round_seed(self._seed, number)) for number in numbers]
        seconds_left = settings.randsearch_timeout - seconds_used
        timeout = min(self._timeout, settings.generator_limits.seconds, seconds_left)
        result = self._generator.run_batch(self._seeds, timeout)
        del self._seeds[: len(result.outputs)]
        # One that has never ended in time may just be slow, and so may one that nearly did not.
        if result.timed_out and not self.any_given:
            self._timeout *= _TIMEOUT_FACTOR
        elif not result.timed_out:
            self._timeout = max(self._timeout, _TIMEOUT_FACTOR * result.seconds)

        fresh = []
        for output in result.outputs:
            self.calls += 1
            self._stale += 1
            if output is not None and self._seen.add(output):
                fresh.append(output)
                self._stale = 0
            enough = _STALE_ROUNDS + _STALE_ROUNDS_PER_INPUT * self._seen.count
            if self._stale >= (enough if self._seen.count else _FAILURES_WITH_NO_INPUT):
                self.spent = "the generator only repeats itself"
                return fresh
        if self.calls == settings.max_rounds:
            self.spent = "the rounds ran out"
        elif self._is_slow_and_constant(seconds_used):
            self.spent = "the generator only repeats itself"
        return fresh

    def _is_slow_and_constant(self, seconds_used: float) -> bool:
        """Not with `max_rounds`, which promises a result that is the same at any speed."""
        return (
            self._settings.max_rounds is None
            and self._seen.count == 1
            and self._stale >= _CONSTANT_ROUNDS
            and seconds_used >= max(2.0, _CONSTANT_SHARE * self._settings.randsearch_timeout)
        )
