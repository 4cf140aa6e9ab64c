"""The plain way: one `subprocess.run` for each program, with no sandbox and no limits."""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from refute import Program
from refute.languages.cpp import Cpp
from refute.languages.cpp.labels import parse_label
from refute.languages.registry import language_of

# The interpreter itself, since a virtual environment or a shim would start more slowly.
INTERPRETER = os.path.realpath(sys.executable)


def command(program: Program, path: Path) -> list[str]:
    """Save the program at `path`, build it if it needs that, and return how to run it."""
    language = language_of(program.lang)
    assert language
    source = path.with_suffix(language.suffixes[0])
    source.write_text(program.code)
    if not language.is_compiled:
        return [INTERPRETER, "-I", "-S", str(source)]
    label = parse_label(program.lang, Cpp.standards)
    flags = [f"-std={label.standard}", "-O2", "-static", "-DONLINE_JUDGE", "-w"]
    subprocess.run(["g++", *flags, source, "-o", path], check=True)
    return [str(path)]


def run(program: Sequence[str], given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(program, input=given, capture_output=True)


def differ(reference: Sequence[str], target: Sequence[str], given: bytes) -> bool:
    return run(reference, given).stdout.split() != run(target, given).stdout.split()


def judge(validator: list[str], reference: list[str], target: list[str], given: bytes) -> bool:
    valid = run(validator, given).returncode == 0
    return valid and any(differ(reference, target, given) for _ in range(5))


@contextlib.contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Processes that start inside stay on these cores."""
    allowed = os.sched_getaffinity(0)
    if len(allowed) < count:
        sys.exit(f"this benchmark needs {count} cores")
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def rate(work: Callable[[], int]) -> float:
    """`work` returns how many things it did. The rate is by the clock on the wall."""
    started = time.perf_counter()
    return work() / (time.perf_counter() - started)


def medians(ways: dict[str, Callable[[], float]], repeats: int) -> dict[str, float]:
    """The ways take turns, so that a noisy spell falls on all of them."""
    turns = [{name: way() for name, way in ways.items()} for _ in range(repeats)]
    return {name: statistics.median(turn[name] for turn in turns) for name in ways}


def report(unit: str, rates: dict[str, float]) -> None:
    """The first rate is the baseline."""
    first = next(iter(rates.values()))
    for name, value in rates.items():
        print(f"{name:34}{value:9.1f} {unit}{value / first:8.2f}x")
