"""Spares the judge the start of a quick program, where it can do so and lose nothing.

A solution is run several times on an input, to catch one that fails only now and then. Once it has
shown that it is quick, its runs are forks of a process that has loaded it and run none of its code.
They are only asked whether they print the very same bytes, and a fork of a validator only whether
it accepts. If the answer is no, the program is started anew. So no failure ever comes from a fork.
"""

import contextlib
from collections import OrderedDict
from collections.abc import Iterator

from refute.core.settings import MIB, Limits
from refute.execution.fork_server import ForkServer, RunConfig
from refute.execution.runtime import Runtime
from refute.languages.builds import Build, RunMode
from refute.sandbox.faults import HarnessFault
from refute.sandbox.run import Run, Status

# Above these, the start is a small part of a run.
_QUICK_SECONDS, _SMALL_BYTES = 0.03, 1 << 16
_FORK_SECONDS = 0.25
_LOADED_PROGRAMS = 6
# A fork's peak memory is not measured, but in its time it cannot fill this much.
_ROOMY_BYTES = 1024 * MIB
# A fork has seen the program vary, so it gets more runs in which to show that again.
_RUNS_FACTOR_IF_VARYING = 4


class RepeatRunner:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._loaded: OrderedDict[tuple[Build, Limits], ForkServer] = OrderedDict()

    def runs(
        self, build: Build, given: bytes, limits: Limits, count: int, hoped: bytes | None = None
    ) -> Iterator[Run]:
        """Make `count` runs. Those that only repeat the first one's output may be left out.

        An output other than `hoped` always comes from a program that was started anew.
        """
        outputs: list[bytes | None] = []
        roomy = limits.memory_bytes >= _ROOMY_BYTES
        if (build, limits) in self._loaded and len(given) < _SMALL_BYTES and roomy:
            outputs = self._in_forks(build, given, limits, count)
            output = outputs[0] if outputs and hoped is None else hoped
            if output is not None and set(outputs) == {output}:
                yield Run(Status.OK, output, "", 0, 0.0)
                return
        first = self.runtime.run_solution(build, given, limits)
        yield first
        rest = count - 1
        small = len(given) + len(first.output) < _SMALL_BYTES
        if rest and first.ok and small and first.seconds < _QUICK_SECONDS:
            outputs = outputs or self._in_forks(build, given, limits, rest)
            if set(outputs) == {first.output}:
                return
            rest *= _RUNS_FACTOR_IF_VARYING if outputs else 1
        for _ in range(rest):
            yield self.runtime.run_solution(build, given, limits)

    def surely_succeeds(self, build: Build, given: bytes, limits: Limits) -> bool:
        """Whether a fork exits with 0 on a small input. If not, only a full run can say why."""
        outputs = self._in_forks(build, given, limits, 1) if len(given) < _SMALL_BYTES else []
        return bool(outputs) and None not in outputs

    def close(self) -> None:
        while self._loaded:
            self._loaded.popitem()[1].close()

    def _in_forks(
        self, build: Build, given: bytes, limits: Limits, count: int
    ) -> list[bytes | None]:
        """The outputs of `count` forks, with None for a crash; or none if they tell nothing."""
        if not build.has_fast_path:
            return []
        key = (build, limits)
        player = self._loaded.pop(key, None) or ForkServer(
            self.runtime, RunConfig(build, limits), RunMode.FORKS
        )
        outputs: list[bytes | None] = []
        with contextlib.ExitStack() as unless_kept:
            unless_kept.callback(player.close)
            while len(outputs) < count:
                inputs = [given] * (count - len(outputs))
                try:
                    played = player.run_batch(inputs, min(_FORK_SECONDS, limits.seconds))
                except HarnessFault:
                    return []
                if player.has_strays or played.timed_out:
                    return []
                outputs += played.outputs
                if None in outputs:
                    return outputs
            unless_kept.pop_all()
            self._loaded[key] = player
        if len(self._loaded) > _LOADED_PROGRAMS:
            self._loaded.popitem(last=False)[1].close()
        return outputs
