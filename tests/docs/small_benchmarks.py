"""Runs a benchmark from end to end on a tiny workload. Its figures mean nothing then."""

import importlib
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from unittest import mock

import pytest

from benchmarks import workload
from refute import load_tasks
from tests import support
from tests.docs import stand_ins
from tests.docs.pages import ROOT

_SHORT = "--timeout 0.3"
_ONCE = "--repeats 1"
_GENERATORS = Path("generators.toml")
# For each benchmark: flags that follow the page's, and new values for its constants.
SMALL = {
    "agreement": ("", {}),
    "attempts": (_ONCE, {"PLAIN_ATTEMPTS": 1, "OUR_ATTEMPTS": 2}),
    "audit": (f"{_SHORT} --jobs 1", {}),
    "bait": ("", {}),
    "census": ("", {}),
    "cluster": (f"{_ONCE} --tasks 1 --attempts 2", {}),
    "cold": ("", {"load_tasks": lambda _: load_tasks("starter", only=["cannonball-rows"])}),
    "comparing": ("--megabytes 1", {}),
    "dump": ("--submissions 40 --problems 4", {}),
    "examples": ("", {}),
    "generate": ("", {"TASKS": 2, "SECONDS": 0.01}),
    "hacks": (_SHORT, {}),
    "hunt": (_SHORT, {}),
    "hunt_speed": ("--timeout 1", {"SAMPLE": 2}),
    "languages": (f"{_ONCE} --only Rust", {}),
    "large_input": ("--megabytes 0.1 --only refuted", {}),
    "learning": ("--seconds 0.3 --max_size 20", {}),
    "methods": ("", {"TASKS": load_tasks("starter", only=[stand_ins.STARTER_TASK])}),
    "no_validator": (_SHORT, {}),
    "packages": ("", {}),
    "real_search": ("", {"INPUTS": 5, "SECONDS": 0.01, "GENERATORS": _GENERATORS}),
    "report": ("", {"RUNS": 2, "TASKS": 4, "ATTEMPTS": 2, "REPEATS": 1}),
    "rewards": (_ONCE, {"TASKS": 1, "REPLIES": 2}),
    "scale": ("", {"TASKS": 1}),
    "search": (_ONCE, {}),
    "specs": ("--samples 2", {}),
    "suites": (f"{_SHORT} --size 3", {}),
}
_NEED_TWO_CORES = ("attempts", "cluster", "search")
# These compile with no cache, which takes seconds for a program that includes bits/stdc++.h.
_BUILD_ANEW = ("attempts", "cluster", "scale", "search")


def run(module, arguments):
    name = module.removeprefix("benchmarks.")
    assert name in SMALL, f"no test runs {module}: give it a small workload"
    if name in _NEED_TWO_CORES and len(os.sched_getaffinity(0)) < 2:
        pytest.skip(f"{module} needs two cores")
    flags, constants = SMALL[name]
    words = [module, *stand_ins.fill_in(arguments), *flags.split()]
    if name == "methods":  # its flags follow the name of a mode
        words += (_SHORT if "stand_in" in words else "--hunt_timeout 0.3").split()
    if name == "dump":  # it waits for any child of its process, and counts that one's memory
        subprocess.run([sys.executable, "-m", *words], cwd=ROOT, check=True)
        return
    benchmark = importlib.import_module(module)
    _GENERATORS.write_text(f"sum = '''{workload.GENERATOR}'''")
    with ExitStack() as stack:
        stack.enter_context(mock.patch.object(sys, "argv", words))
        stack.enter_context(mock.patch("benchmarks.search.SECONDS", 0.2))
        if name in _BUILD_ANEW:
            stack.enter_context(mock.patch.multiple(workload, **_quick_to_build()))
        for constant, value in constants.items():
            stack.enter_context(mock.patch.object(benchmark, constant, value))
        assert not benchmark.main(), words


def _quick_to_build():
    right = support.cpp()
    columns = {"correct_cpp": right, "validator": workload.VALIDATOR}
    return {
        "TARGET": right,
        "REFERENCE": right,
        "TASK": support.cpp_task(right, "C++20", **columns),
        "PYTHON_TASK": support.task(wrong_code=support.RIGHT_PY, **columns),
    }
