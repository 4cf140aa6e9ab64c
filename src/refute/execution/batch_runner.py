"""Plays a program's rounds on the fastest path that the evidence allows, and on spare cores.

A program starts in place. Now and then one of its rounds is run again in a fresh process, and if
the two differ it moves to forks, and from there to fresh processes. A program that is slow on
every input gains nothing in place, so it runs in forks until it has shown a quick round.
"""

import math
from collections import deque
from collections.abc import Sequence

from refute.execution.fork_server import BatchResult, ForkServer, RunConfig, run_fresh
from refute.execution.runtime import Runtime
from refute.languages.builds import RunMode

# The gap between checks grows by this factor, up to a gap at which they cost about 1%.
_CHECK_FACTOR, _LONGEST_GAP = 4, 16_384
# Starting a lane costs up to some tens of milliseconds, which a short search would not earn back.
_SECONDS_BEFORE_SPREADING = 0.05
# Beyond this, the owner's own work on each round is what holds a search back.
_MOST_LANES = 8
# A fork adds a few milliseconds at most, which a round of this length does not feel.
_SLOW_SECONDS = 0.05
# The first rounds in place may be slow from imports, or from a JIT that has yet to warm up.
_WARM_ROUNDS, _WORTHWHILE_GAIN = 4, 1.5


class BatchRunner:
    """Outputs come in the order of the inputs, however many lanes work on them."""

    def __init__(
        self, runtime: Runtime, config: RunConfig, mode: RunMode = RunMode.PERSISTENT
    ) -> None:
        self._runtime, self.config = runtime, config
        self.mode = mode if config.build.has_fast_path else RunMode.FRESH
        self._idle: list[ForkServer] = []
        self._busy: deque[ForkServer] = deque()
        self._share = 1 << 30  # about as many inputs as a lane ends in one slice of time
        self._rounds = self._next_check = 0
        self._seconds = 0.0
        self._has_failed = False
        self._quickest = self._fresh_seconds = math.inf
        self._is_resting = False  # in forks for its slowness alone

    @property
    def width(self) -> int:
        """How many lanes may work at once just now."""
        spreads = self._seconds > _SECONDS_BEFORE_SPREADING
        return min(self._runtime.spare_cores.share(), _MOST_LANES) if spreads else 1

    def run_batch(self, inputs: Sequence[bytes], seconds: float) -> BatchResult:
        """Run the first one or more of the inputs. A round that passes `seconds` fails.

        Spare lanes go on with the others, in the hope that the next call begins with those.
        """
        if self.mode is RunMode.FRESH:
            return run_fresh(self._runtime, self.config, inputs[0], seconds)
        self._hand_out(inputs)
        lane = self._busy[0]
        played = lane.finish(seconds)
        self._rounds += len(played.outputs)
        self._seconds += played.seconds
        self._go_on(lane, len(played.outputs))
        if not self._holds(inputs, played, seconds):
            return self.run_batch(inputs, seconds)
        if not played.timed_out:
            self._weigh(played.seconds / len(played.outputs))
        return played

    def confirm(self, given: bytes, output: bytes | None, seconds: float) -> bool:
        """Whether a fresh process bears out a round. If not, the program takes a safer path."""
        if self.mode is RunMode.FRESH:
            return True
        first = run_fresh(self._runtime, self.config, given, seconds)
        self._fresh_seconds = first.seconds
        if first.outputs == [output] or first.timed_out:
            return True
        if run_fresh(self._runtime, self.config, given, seconds).outputs != first.outputs:
            return True  # it varies by itself, which says nothing about the path
        self._start_over(RunMode.FORKS if self.mode is RunMode.PERSISTENT else RunMode.FRESH)
        return False

    def close(self) -> None:
        while self._idle or self._busy:
            (self._idle or self._busy).pop().close()

    def _hand_out(self, inputs: Sequence[bytes]) -> None:
        """The busy lanes hold the first of the inputs, in order. Idle ones get the next."""
        start = 0
        for position, lane in enumerate(self._busy):
            if inputs[start : start + len(lane.inputs)] != lane.inputs:
                while len(self._busy) > position:
                    self._busy.pop().close()
                break
            start += len(lane.inputs)
        width = self.width
        while start < len(inputs) and (free := width - len(self._busy)) > 0:
            if not self._idle:
                self._idle.append(
                    ForkServer(self._runtime, self.config, self.mode, spare=bool(self._busy))
                )
            self._idle.sort(key=lambda lane: not lane.spare)
            size = min(-((start - len(inputs)) // free), self._share)
            self._idle[-1].begin(inputs[start : start + size])
            self._busy.append(self._idle.pop())
            start += size

    def _go_on(self, lane: ForkServer, done: int) -> None:
        rest = lane.inputs[done:]
        self._share = done if rest else max(self._share, done + done // 4 + 1)
        if lane.mode is not self.mode:
            self._start_over(lane.mode)
        elif rest and len(self._busy) > 1:
            lane.begin(rest)
        else:
            self._idle.append(self._busy.popleft())

    def _holds(self, inputs: Sequence[bytes], played: BatchResult, seconds: float) -> bool:
        """The last round has had the most before it. A first failure may be the path's own."""
        outputs = played.outputs[:-1] if played.timed_out else played.outputs
        suspects = set()
        if not self._has_failed and None in outputs:
            self._has_failed = True
            suspects.add(outputs.index(None))
        if outputs and self._rounds >= self._next_check:
            self._next_check = min(_CHECK_FACTOR * self._rounds, self._rounds + _LONGEST_GAP)
            suspects.add(len(outputs) - 1)
        return all(self.confirm(inputs[i], outputs[i], seconds) for i in sorted(suspects))

    def _weigh(self, seconds: float) -> None:
        """Moves between in place and forks by the time of a round, at most once each way."""
        self._quickest = min(self._quickest, seconds)
        fresh, self._fresh_seconds = self._fresh_seconds, math.inf
        is_slow = self._quickest > _SLOW_SECONDS
        if self._is_resting and not is_slow:
            self._start_over(RunMode.PERSISTENT)
        elif (
            self.mode is RunMode.PERSISTENT
            and is_slow
            and self._rounds >= _WARM_ROUNDS
            and fresh < _WORTHWHILE_GAIN * seconds
        ):
            self.close()
            self.mode, self._is_resting = RunMode.FORKS, True

    def _start_over(self, mode: RunMode) -> None:
        self.close()
        self.mode, self._is_resting = mode, False
        self._rounds = self._next_check = 0
        self._has_failed = False
