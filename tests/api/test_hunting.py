import asyncio
import dataclasses
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import refute
from refute import InputError, Program
from tests import in_process
from tests.support import (
    OVERFLOW,
    RIGHT_PY,
    SPEC,
    STRICT,
    WRONG_PY,
    descendants,
    processes,
    task,
    wait_for,
)

WRONG, RIGHT, CHECK = (Program(code, "Python 3") for code in (WRONG_PY, RIGHT_PY, STRICT))
TWICE = Program("input(); print(sum(set(map(int, input().split()))))", "python")
CRASH = Program("1 / 0", "python")
LONG = "50\n" + " ".join(["999999999"] * 50) + "\n"
PAGE = """Print the sum.
Input
The first line has n (1 <= n <= 100). The next line has n integers a_i (1 <= a_i <= 1000).
Output
The sum.
Sample Input
3
1 2 3
Sample Output
6
"""
# The time-out is out of reach, so only the count ends a hunt.
ROUNDS = {"timeout": 600, "max_rounds": 2000}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_files_give_what_the_command_gives_and_nothing_is_printed_or_written(folder, capfd):
    files = {"wrong.py": TWICE.code, "right.py": RIGHT_PY, "check.py": STRICT, "1.in": "2\n1 2\n"}
    for name, text in files.items():
        (folder / name).write_text(text)
    found = refute.hunt(
        "wrong.py",
        reference=Path("right.py"),
        validator="check.py",
        examples=Path("1.in"),
        **ROUNDS,
    )
    assert found.confirmed and found.reason is refute.Reason.WRONG_ANSWER
    assert str(found).startswith("Confirmed counterexample") and isinstance(
        found, refute.HuntReport
    )
    assert capfd.readouterr() == ("", "") and {p.name for p in folder.iterdir()} == set(files)
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.input = ""
    flags = "--reference right.py --validator check.py --example 1.in --timeout 600 --json"
    done = in_process.refute(folder, "hunt", "wrong.py", *flags.split(), "--max_rounds", 2000)
    printed, ours = json.loads(done.stdout), found.to_json()
    assert printed.keys() ^ ours.keys() == {"input_path", "spec_path", "warnings"}
    assert {name for name in ours.keys() & printed if ours[name] != printed[name]} <= {"seconds"}


def test_a_find_from_a_pasted_statement_is_unconfirmed_until_its_spec_is_given():
    found = refute.hunt(TWICE, reference=RIGHT, statement=PAGE, **ROUNDS)
    assert found.found and not found.confirmed and found.input == "2\n1 1\n"
    assert str(found).startswith("Unconfirmed finding") and "pass `spec`" in found.warnings[0]
    spec = refute.Spec.parse(found.spec)
    assert refute.shrink(TWICE, found.input, reference=RIGHT, spec=spec).confirmed


def test_a_failed_example_and_a_hunt_that_finds_nothing():
    pairs = [("1\n5", "5"), (OVERFLOW, "3000000000")]
    failed = refute.hunt(WRONG, examples=pairs)
    assert failed.confirmed and failed.failed_example == "examples[1]"
    nothing = refute.hunt(RIGHT, reference=RIGHT, spec=SPEC, timeout=600, max_rounds=30)
    assert (nothing.outcome, nothing.found, nothing.input) == ("nothing", False, None)
    assert repr(nothing) == "<HuntReport: nothing found in 30 inputs>"


def test_a_hunt_that_finds_nothing_says_what_it_could_not_judge(folder):
    def unless_five(code):
        return Program(f"if open(0).read() != '1\\n5\\n': {code}\nprint(5)", "python")

    for name, text in {"1.in": "1\n5\n", "1.ans": "5\n"}.items():
        (folder / name).write_text(text)
    given = {"examples": [(Path("1.in"), Path("1.ans"))], "spec": SPEC, "max_rounds": 9}
    (warning,) = refute.hunt(unless_five("import absent"), reference=RIGHT, **given).warnings
    assert warning.startswith("not judged") and "absent" in warning
    (warning,) = refute.hunt(RIGHT, reference=unless_five("1 / 0"), **given).warnings
    assert warning.startswith("reference.py crashed")


def test_the_other_public_types_name_a_wrong_argument():
    check = refute.Spec.parse(SPEC).check
    for function, value in ((refute.Spec.parse, None), (check, None), (refute.Attempt, "1\n5\n")):
        with pytest.raises(InputError, match=r"text|TEXT"):
            function(value)


def test_a_difference_among_several_answers_is_no_find():
    page = PAGE.replace("The sum.", "If there are several answers, print any of them.")
    found = refute.shrink(TWICE, OVERFLOW, reference=RIGHT, statement=page, spec=SPEC, **ROUNDS)
    assert found.outcome == "undecided" and not found.found
    assert 'Give `checker` to judge them, or `checker="fair"`' in found.warnings[0]


def test_a_task_brings_its_own_parts():
    assert refute.hunt(task(wrong_code=TWICE.code), **ROUNDS).confirmed
    derived = task(wrong_code=TWICE.code, validator=None, spec=SPEC, spec_derived_from="statement")
    smaller = refute.shrink(derived, LONG, **ROUNDS)
    assert smaller.outcome == "finding" and smaller.input == "2\n1 1\n"
    assert smaller.warnings == ("Only a derived spec says that the input is valid.",)
    with pytest.raises(InputError, match=r"no counterexample \(invalid_input\).*wrong count"):
        refute.shrink(task(), "2\n1\n")


def test_threads_call_at_once_and_so_does_a_running_event_loop():
    def shrink(least):
        spec = SPEC.replace("n: 1", f"n: {least}")
        return int(
            refute.shrink(TWICE, LONG, reference=RIGHT, spec=spec, **ROUNDS).input.split()[0]
        )

    async def in_a_loop():
        return shrink(6)

    with ThreadPoolExecutor(2) as pool:
        sizes = pool.map(shrink, (4, 5))
        assert (asyncio.run(in_a_loop()), *sizes) == (6, 4, 5)


def test_a_huge_or_hostile_result_is_shown_short_and_as_text():
    noisy = Program("print('\\x1b[2J' * 999)", "python")
    example = ("100000\n" + "7\n" * 100_000, "700000")
    found = refute.hunt(noisy, examples=[example])
    assert found.input == example[0] and "\x1b" in found.actual
    assert len(repr(found)) < 250 and len(str(found)) < 1000
    assert "\x1b" not in str(found) and "100,001 lines in all" in str(found)


@pytest.mark.parametrize(
    ("solution", "keywords", "message"),
    [
        (WRONG_PY, {}, r"solution: there is no file .* give refute.Program\(code, lang\)"),
        (WRONG_PY * 9999, {}, "solution: there is no file"),
        (Path("absent.py"), {}, "absent.py: no such file"),
        (None, {}, "solution must be a path or a refute.Program"),
        (Program("python", WRONG_PY), {}, "Program takes the code first"),
        (Program(b"", "python"), {}, 'solution: "code" must be text'),
        (WRONG, {}, "give `examples`, so that the hunt knows"),
        (WRONG, {"reference": len}, "reference must be a path or a refute.Program"),
        (WRONG, {"statement": "page.txt"}, "statement: a str is the text itself.*pathlib.Path"),
        (WRONG, {"statement": "Add them."}, "statement has no example that can be read"),
        (WRONG, {"examples": ["tests/1.in"]}, r"examples\[0\]: a str is the text itself"),
        (WRONG, {"examples": ("1\n5\n", "5\n")}, r"give \[\(input, output\)\]"),
        (WRONG, {"examples": [("1\n5\n", 5)]}, r"examples\[0\]\[1\] must be text"),
        (WRONG, {"examples": [5]}, r"examples\[0\] must be an input"),
        (WRONG, {"examples": [("1.in", "1.ans")]}, "'1.in' looks like a file's name"),
        (Program("print(1", "python"), {"spec": SPEC, "reference": RIGHT}, "does not build or run"),
        (WRONG, {"spec": SPEC, "reference": Program("import absent", "python")}, "`python`"),
        (WRONG, {"spec": SPEC, "reference": CRASH, "max_rounds": 9}, "answered no input"),
        (WRONG, {"examples": {"1\n5\n": "5"}}, "examples must be a list"),
        (WRONG, {"examples": [" \n"]}, "the example is empty"),
        (WRONG, {"spec": 5}, "spec must be a refute.Spec"),
        (WRONG, {"timeout": float("nan")}, '"timeout" must be'),
        (WRONG, {"jobs": 0}, '"jobs" must be above 0'),
        (WRONG, {"spec": SPEC, "time_limit": 1e9}, "`time_limit` must be at most"),
        (WRONG, {"include": "absent"}, "absent is not a folder"),
        (WRONG, {"example": "1\n5\n"}, "no argument 'example'; did you mean examples"),
        (task(), {"reference": RIGHT}, "`reference` cannot go with a Task"),
        (
            Program("import absent", "python"),
            {"examples": "1\n"},
            "solution.py .*\n(?s:.*)`python`",
        ),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_wrong_argument_is_named(solution, keywords, message):
    with pytest.raises(InputError, match=message) as caught:
        refute.hunt(solution, **keywords)
    assert " --" not in str(caught.value) and len(str(caught.value)) < 500


@pytest.mark.parametrize(("given", "message"), [(5, "must be text"), ("\n", "input is empty")])
def test_a_wrong_input_is_named(given, message):
    with pytest.raises(InputError, match=message):
        refute.shrink(WRONG, given)


# Under a limit on memory, a pool of workers would change the size of threads' stacks.
CALLER = f"""
import os, resource, signal, sys, threading
import refute
resource.setrlimit(resource.RLIMIT_AS, (64 << 30, 64 << 30))
signal.signal(signal.SIGINT, signal.default_int_handler)

def state():
    handlers = [signal.getsignal(each) for each in signal.valid_signals()]
    threads = threading.stack_size(), threading.active_count(), os.sched_getaffinity(0)
    return handlers, threads, os.getcwd(), dict(os.environ), os.listdir("/proc/self/fd")

assert "refute.api" not in sys.modules and "hunt" in dir(refute)
before, right = state(), refute.Program({RIGHT_PY!r}, "python")
try:
    refute.hunt(right, reference=right, spec={SPEC!r}, timeout=600, jobs=2)
except KeyboardInterrupt:
    print("unchanged" if state() == before else "changed", flush=True)
    sys.stdin.read()
"""


def test_an_interrupt_leaves_no_process_and_no_change_in_the_caller():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", CALLER], text=True, **pipes) as caller:

        def has_side_hunt():
            assert caller.poll() is None, caller.stderr.read()
            table, own = processes(), descendants(caller.pid)
            workers = {pid for pid in own if table.get(pid, ("", 0))[1] == caller.pid}
            side = (pid for pid in own if table.get(pid, ("", 0))[1] in workers)
            return any(own[pid].startswith("python") and descendants(pid) for pid in side)

        try:
            wait_for(has_side_hunt, 120)
            started = descendants(caller.pid)
            caller.send_signal(signal.SIGINT)
            assert caller.stdout.readline() == "unchanged\n"
            wait_for(lambda: not started.keys() & processes().keys())
        finally:
            caller.kill()
        assert caller.stderr.read() == ""
