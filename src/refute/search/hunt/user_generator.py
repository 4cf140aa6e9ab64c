"""A generator's inputs as a stream for the hunt. Each call gets a seed in its arguments."""

from itertools import count, islice

from refute.execution.fork_server import SEED_ARGUMENT, seed_as_input
from refute.judge.tidy import unix_lines
from refute.languages.builds import Build
from refute.search.hunt.tactics import Stream
from refute.search.task_runner import TaskRunner

# A batch of this size makes the overhead of a call small.
_SEEDS_AT_ONCE = 64
# Hunts with different seeds get ranges of this length, which do not overlap.
_SEEDS_PER_HUNT = 10**7
# Generators often read their seed into an int.
_SEED_LIMIT = 2**31


def generated(
    runner: TaskRunner, generator: Build, seed: int, arguments: tuple[str, ...] = (SEED_ARGUMENT,)
) -> Stream:
    program = runner.program(generator, runner.task.settings.generator_limits, arguments)
    unused = (seed_as_input(n % _SEED_LIMIT) for n in count(seed * _SEEDS_PER_HUNT + 1))
    seeds: list[bytes] = []
    while True:
        seeds += islice(unused, _SEEDS_AT_ONCE - len(seeds))
        outputs = [output for output, _ in program.run_batch(seeds)]
        del seeds[: len(outputs)]
        yield from (unix_lines(output) if output else None for output in outputs)
