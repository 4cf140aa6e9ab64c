"""Runs one program of a hunt in batches, under a time-out that follows its usual speed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from refute.execution.batch_runner import BatchRunner
from refute.execution.fork_server import BatchResult
from refute.languages.builds import Role

# A run counts as hung after this many times what the program needed for an example,
_TIMEOUT_FACTOR = 5
# but never sooner than this, which is well above the noise of timing,
_MIN_TIMEOUT = 0.5
# and it gets this much more for each byte, since a long input takes time to read.
_TIMEOUT_PER_BYTE = 2e-6
# Any program may hang on an invalid input. To give up on such an input loses next to nothing.
_MIN_UNVALIDATED_TIMEOUT = 0.03
# After this many hangs, the rest of a batch counts as failed without being run.
_MAX_HANGS_PER_BATCH = 6


@dataclass(eq=False)
class ProgramRunner:
    """`usual_seconds` is what its first input took, and `seconds` what all have taken."""

    batches: BatchRunner
    timeout_factor: float
    usual_seconds: float | None = None
    seconds: float = 0.0

    def run_batch(
        self, inputs: Sequence[bytes], at_most: float = math.inf
    ) -> Iterator[tuple[bytes | None, bool]]:
        """The output for the first one or more of the inputs, and whether time ran out."""
        result = self.batches.run_batch(inputs, min(self.timeout(max(map(len, inputs))), at_most))
        self.seconds += result.seconds
        self._time(result)
        last = len(result.outputs) - 1
        return ((out, result.timed_out and i == last) for i, out in enumerate(result.outputs))

    def _time(self, result: BatchResult) -> None:
        if self.usual_seconds is None and not result.timed_out:
            self.usual_seconds = result.seconds / len(result.outputs)

    def run_all(self, inputs: Sequence[bytes]) -> list[bytes | None]:
        outputs: list[bytes | None] = []
        hangs = 0
        while len(outputs) < len(inputs) and hangs < _MAX_HANGS_PER_BATCH:
            for output, hung in self.run_batch(inputs[len(outputs) :]):
                outputs.append(output)
                hangs += hung
        return outputs + [None] * (len(inputs) - len(outputs))

    def run_unvalidated(self, inputs: Sequence[bytes]) -> list[bytes | None]:
        """The outputs up to the first input on which it hangs or cannot stay in its mode."""
        outputs: list[bytes | None] = []
        seconds = self._timeout(max(map(len, inputs), default=0), _MIN_UNVALIDATED_TIMEOUT)
        while len(outputs) < len(inputs):
            result = self.batches.run_unchecked(inputs[len(outputs) :], seconds)
            self.seconds += result.seconds
            if result.timed_out:
                return outputs + result.outputs[:-1]
            outputs += result.outputs
        return outputs

    def timeout(self, size: int) -> float:
        is_validator = self.batches.config.build.role is Role.VALIDATOR
        return self._timeout(size, _MIN_UNVALIDATED_TIMEOUT if is_validator else _MIN_TIMEOUT)

    def _timeout(self, size: int, least: float) -> float:
        limit = self.batches.config.limits.seconds
        if self.usual_seconds is None:
            return limit
        usual = max(least, _TIMEOUT_FACTOR * self.usual_seconds)
        return min(self.timeout_factor * (usual + _TIMEOUT_PER_BYTE * size), limit)


@dataclass(eq=False)
class BruteRunner(ProgramRunner):
    """For a program that is expected to hang on all but small inputs.

    While its hangs have taken longer than its answers, it gets only the shortest wait.
    """

    _hung_seconds: float = 0.0

    def timeout(self, size: int) -> float:
        if 2 * self._hung_seconds <= self.seconds:
            return super().timeout(size)
        usual = _TIMEOUT_FACTOR * (self.usual_seconds or 0)
        return min(max(_MIN_UNVALIDATED_TIMEOUT, usual), super().timeout(size))

    def _time(self, result: BatchResult) -> None:
        if result.timed_out:
            self._hung_seconds += result.seconds
        elif None not in result.outputs:
            # An example may be near the end of its reach, and would set far too long a time-out.
            each = result.seconds / len(result.outputs)
            self.usual_seconds = min(each, self.usual_seconds or each)
