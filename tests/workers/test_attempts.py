import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from refute import Attempt, Program, load_tasks
from refute.core.settings import Machine, Settings
from refute.languages import compiling
from refute.workers.evaluator import Evaluator
from tests.support import OVERFLOW, QUICK, attempt, cpp, cpp_task, prints, task

KNOWN = tomllib.loads(
    (Path(__file__).parents[1] / "tasks/sources/starter_counterexamples.toml").read_text()
)
CPP_PRINTS = f"#include <cstdio>\nint main() {{ printf({OVERFLOW!r}); }}".replace("'", '"')
KILLED_BY_ITS_CHILD = """#include <unistd.h>
#include <sys/syscall.h>
int main() { if (syscall(SYS_clone, 9L, 0L, 0L, 0L, 0L) > 0) sleep(1); }"""
HIDES_ITS_TIME = f"""
import contextlib, os, signal, time
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(30):
    if not os.fork():
        while time.process_time() < 0.1: pass
        os._exit(0)
    with contextlib.suppress(ChildProcessError): os.wait()
{prints(OVERFLOW)}"""


@pytest.mark.parametrize(
    ("code", "lang", "reason"),
    [
        (prints(OVERFLOW), "Python 3", "wrong_answer"),
        (prints(OVERFLOW.replace("\n", "\r\n")), "python", "wrong_answer"),
        (CPP_PRINTS, "C++ 23", "wrong_answer"),
        ("print(10**5); print(*[10**9] * 10**5)", "py", "wrong_answer"),
        ("import sys; sys.stderr.write('hm' * 10**7)\n" + prints(OVERFLOW), "py", "wrong_answer"),
        (f"out = open(1, 'w')\ndef f(): pass\nout.write({OVERFLOW!r})", "py", "wrong_answer"),
        (f"import atexit; atexit.register(lambda: {prints(OVERFLOW)})", "py", "wrong_answer"),
        ("pass", "py", "invalid_input"),
        (prints(OVERFLOW) + "; raise ValueError", "py", "generator_failed"),
        ("def broken(:", "py", "generator_failed"),
        ("int main( {", "C++ 23", "generator_failed"),
        ("#error No space left on device", "C++ 23", "generator_failed"),
        ('#define W "ce left"\nasm(".error \\"No spa" W "\\"");', "C++ 23", "generator_failed"),
        (KILLED_BY_ITS_CHILD, "C++ 23", "invalid_input"),
        (HIDES_ITS_TIME, "py", "generator_failed"),
        ("1", "Befunge", "generator_failed"),
        ("while True: print('1 ' * 9999)", "py", "generator_failed"),
        ("while True: pass", "py", "generator_failed"),
        ("import time; time.sleep(30)", "py", "generator_failed"),
        ("import posix; posix.kill(posix.getpid(), 9)", "py", "generator_failed"),
    ],
)
def test_standard_attempts(evaluator, code, lang, reason):
    assert evaluator.evaluate(task(), attempt(code, lang), 0).reason == reason


def test_an_attempt_with_no_program_is_a_miss(evaluator):
    verdict = evaluator.evaluate(task(), Attempt.from_json({"error": "cut short"}), 0)
    assert verdict.reason == "no_answer" and "cut short" in verdict.info


def test_a_build_that_times_out_is_a_miss_only_for_the_attempts_own_program(evaluator, monkeypatch):
    evaluator.evaluate(cpp_task(cpp()), attempt(CPP_PRINTS, "C++17"), 0)
    monkeypatch.setattr(compiling, "BUILD_LIMITS", replace(compiling.BUILD_LIMITS, seconds=0.02))
    slow = cpp(head="#include <regex>")
    assert evaluator.evaluate(cpp_task(slow), attempt("1"), 0).reason == "harness_error"
    assert evaluator.evaluate(task(), attempt(slow, "C++17"), 0).reason == "generator_failed"


def test_a_random_generator_follows_the_seed_and_its_repeat(evaluator):
    random = attempt("import random; print(1); print(random.randrange(10**9))")
    first, again, second = (evaluator.evaluate(task(), random, n).input for n in (0, 0, 1))
    with Evaluator(Machine(), replace(QUICK, seed=7)) as other:
        assert first == again != second != other.evaluate(task(), random, 1).input


@pytest.fixture(scope="module")
def unhurried():
    with Evaluator(Machine(), Settings(runs_per_eval=1)) as evaluator:
        yield evaluator


@pytest.mark.parametrize("name", load_tasks("starter"))
def test_every_starter_target_passes_its_examples_and_has_a_counterexample(unhurried, name):
    starter = load_tasks("starter")[name]
    assert unhurried.prepared(starter).calibration.passed == len(starter.examples) > 0
    known = Attempt(Program(KNOWN[name]["generator"], "Python 3"))
    assert unhurried.evaluate(starter, known, 0).reason == "wrong_answer"
