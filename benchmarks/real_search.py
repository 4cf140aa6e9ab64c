"""The fast path on real solutions: how much faster it is, and whether it prints the same.

Each solution runs on 1,000 small inputs in a shuffled order on the path that it chooses, and then
in fresh processes. Times are CPU time, so load hardly moves the ratios.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
import tomllib
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks import baseline
from benchmarks.packages import GENERATORS
from refute import Program, Task
from refute.core.settings import Limits, Machine, Settings
from refute.execution.batch_runner import BatchRunner
from refute.execution.fork_server import RunConfig, run_fresh, seed_as_input
from refute.execution.runtime import Runtime
from refute.languages.builds import Build, Role, RunMode
from refute.languages.cpp.compiler import Compilers
from refute.languages.python.build import Script
from refute.sandbox.faults import BuildFailed
from refute.search.stress.generator_inputs import GeneratorInputs
from refute.tasks.sources.packages.listing import package_tasks

INPUTS, PATIENCE, SECONDS = 1000, Limits().seconds, 0.5
FOLDERS = ("wrong_answer", "accepted", "time_limit_exceeded", "run_time_error")


def runner(runtime: Runtime, build: Build) -> closing[BatchRunner]:
    return closing(BatchRunner(runtime, RunConfig(build, Limits())))


def run_all(program: BatchRunner, inputs: list[bytes]) -> list[bytes | None]:
    outputs: list[bytes | None] = []
    while len(outputs) < len(inputs):
        outputs += program.run_batch(inputs[len(outputs) :], PATIENCE).outputs
    return outputs


def compare(runtime: Runtime, build: Build, inputs: list[bytes], most: float) -> tuple[str, str]:
    """The mode that the solution ends on, and how its outputs compare with fresh ones.

    One that has fallen back gets only as many inputs as it ends in `most` seconds, and is marked.
    """

    def fresh(given: bytes) -> bytes | None:
        return run_fresh(runtime, RunConfig(build, Limits()), given, PATIENCE).outputs[0]

    shuffled, outputs = random.Random(0).sample(inputs, len(inputs)), list[bytes | None]()
    until = runtime.seconds_used + most
    with runner(runtime, build) as fast:
        while len(outputs) < len(inputs) and (
            fast.mode is RunMode.PERSISTENT or runtime.seconds_used < until
        ):
            outputs += fast.run_batch(shuffled[len(outputs) :], PATIENCE).outputs
    expected = {given: fresh(given) for given in dict.fromkeys(shuffled[: len(outputs)])}
    pairs = zip(shuffled, outputs, strict=False)
    differing = [given for given, output in pairs if output != expected[given]]
    if not differing:
        return fast.mode, "same" if len(outputs) == len(inputs) else f"same on {len(outputs)}"
    varies = any(fresh(given) != expected[given] for given in differing[:20] for _ in range(5))
    return fast.mode, "varies by itself" if varies else f"DIFFERS on {differing[0]!r}"


def seconds_a_round(play: Callable[[], int], clock: Callable[[], float]) -> float:
    play()  # starts the programs
    started, done = clock(), 0
    while clock() - started < SECONDS or not done:
        done += play()
    return (clock() - started) / done


def speed_up(runtime: Runtime, builds: list[Build], folder: Path) -> float:
    """`builds` are the generator, the reference and the target. Both loops run the same files."""
    commands = [command(runtime, build, folder / str(i)) for i, build in enumerate(builds)]

    def plain() -> int:
        baseline.differ(commands[1], commands[2], baseline.run(commands[0]).stdout)
        return 1

    with (
        runner(runtime, builds[0]) as generator,
        runner(runtime, builds[1]) as reference,
        runner(runtime, builds[2]) as target,
    ):
        inputs, pending = GeneratorInputs(generator, 0, Settings()), list[bytes]()

        def ours() -> int:
            pending[:] = pending or inputs.draw(0)
            done = len(target.run_batch(pending, PATIENCE).outputs) if pending else 0
            run_all(reference, pending[:done])
            del pending[:done]
            return done

        fast = seconds_a_round(ours, lambda: runtime.seconds_used + time.thread_time())
    return seconds_a_round(plain, lambda: sum(os.times()[:4])) / fast


def command(runtime: Runtime, build: Build, path: Path) -> list[str]:
    if isinstance(build, Script):
        path.write_text(dict(build.files)["main.py"])
        return [build.tool.path, "-I", "-S", str(path)]
    path.write_bytes(runtime.toolchains.once(Compilers).compile(build.recipe).binary)
    path.chmod(0o700)
    return [str(path)]


def measure(
    runtime: Runtime, task: Task, code: str, most: float, *, timed: bool
) -> tuple[str, str, float | None]:
    assert task.target and task.reference
    generator = runtime.build(Program(code, "Python 3"), Role.GENERATOR)
    reference, target = (runtime.build(p, Role.SOLUTION) for p in (task.reference, task.target))
    with runner(runtime, generator) as source:
        inputs = run_all(source, [seed_as_input(seed) for seed in range(INPUTS)])
    path, likeness = compare(runtime, target, [given for given in inputs if given], most)
    with tempfile.TemporaryDirectory() as name:
        ratio = speed_up(runtime, [generator, reference, target], Path(name)) if timed else None
    return path, likeness, ratio


def tasks_in(root: Path, folder: str, only: list[str] | None) -> dict[str, Task]:
    """Naming a problem that has no solution of this kind is no error."""
    places = [root / name for name in only] if only else [root]
    return {name: task for place in places for name, task in package_tasks(place, folder).items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="PROBLEM")
    parser.add_argument("--solutions", nargs="+", choices=FOLDERS, default=FOLDERS)
    parser.add_argument("--most", type=float, default=3, help="seconds for one that falls back")
    options = parser.parse_args()
    generators = tomllib.loads(GENERATORS.read_text())
    counts: Counter[tuple[str, str]] = Counter()
    ratios = []
    with Runtime(Machine()) as runtime:
        for folder in options.solutions:
            for name, task in tasks_in(options.folder, folder, options.only).items():
                problem, started = task.row["problem"], time.monotonic()
                if problem not in (options.only or generators):
                    continue
                try:
                    timed = folder == "wrong_answer"
                    found = measure(runtime, task, generators[problem], options.most, timed=timed)
                except BuildFailed:
                    found = "none", "does not build", None
                counts[found[:2]] += 1
                ratios += [found[2]] if found[2] else []
                print(folder, name, *found, f"{time.monotonic() - started:.0f} s", flush=True)
    print(dict(counts))
    if len(ratios) < 2:
        return
    quartiles = [f"{ratio:.0f}x" for ratio in statistics.quantiles(ratios)]
    print(f"speed-up: least {min(ratios):.1f}x, quartiles {quartiles}, most {max(ratios):.0f}x")


if __name__ == "__main__":
    main()
