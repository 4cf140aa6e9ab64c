import pickle
from dataclasses import replace

import pytest

from refute import InputError, Program
from refute.core.settings import Machine
from refute.tasks.sources.user_files import ExampleFile, Source, UserFiles
from refute.workers.evaluator import Evaluator
from refute.workflows.hunt.check_user_files import FileChecks
from refute.workflows.hunt.one_input import shrink_one
from refute.workflows.hunt.result import report_of
from tests.support import QUICK, RIGHT_PY, STRICT

UNLUCKY = "input(); a = list(map(int, input().split())); print(sum(a) + (777 in a))"
LONG = b"40\n" + b" ".join(b"%d" % n for n in range(750, 790)) + b"\n"
SPEC = "n: 3..100\na[n]: 5..1000\n"
PAGE = "Input\nThe first line has n (2 <= n <= 9). The next has n integers a_i (1 <= a_i <= 999)."
EXAMPLE = ExampleFile("1.in", b"3\n5 6 7\n")


def source(name, code):
    return Source(name, Program(code, "Python 3"))


FILES = UserFiles(source("wrong.py", UNLUCKY), source("right.py", RIGHT_PY))
VALIDATOR = source("check.py", STRICT + "assert len(values) >= 2")


@pytest.fixture(scope="module")
def shrink():
    """With `max_rounds` a shrinker counts its work, so the machine's speed does not matter."""
    with Evaluator(Machine(), replace(QUICK, max_rounds=1)) as evaluator:

        def shrink(given, **changes):
            files = replace(FILES, **changes)
            result = shrink_one(FileChecks(evaluator, files), files, given, 600, lambda _: None)
            return report_of(result, files)

        yield shrink


@pytest.mark.parametrize("examples", [(), (EXAMPLE,), (ExampleFile("same.in", LONG),)])
def test_an_input_shrinks_as_far_as_the_validator_allows(shrink, examples):
    report = shrink(LONG, validator=VALIDATOR, examples=examples)
    assert report.confirmed and not report.warnings
    assert sorted(report.input.split()) == ["0", "2", "777"]
    assert (report.expected, report.actual) == ("777\n", "778\n")
    assert pickle.loads(pickle.dumps(report)) == report


def test_an_input_shrinks_as_far_as_the_users_spec_allows(shrink):
    report = shrink(LONG.replace(b"\n", b"\r\n").rstrip(), spec=SPEC, spec_name="my.spec")
    assert report.confirmed and sorted(report.input.split()) == ["3", "5", "5", "777"]


def test_under_a_derived_spec_the_result_is_a_finding(shrink):
    report = shrink(LONG)
    assert report.outcome == "finding" and report.found and not report.confirmed
    assert report.input.split() == ["1", "777"] and report.spec and report.warnings


def test_an_input_beyond_the_statements_bounds_is_said_to_be_so(shrink):
    report = shrink(LONG, statement=PAGE, examples=(EXAMPLE,))
    assert report.outcome == "finding" and len(report.input.split()) < 10
    assert any("The given input may be invalid" in each for each in report.guesses)


def test_a_crash_shrinks_with_no_reference(shrink):
    crashing = source("crash.py", "input(); assert '777' not in input().split()")
    report = shrink(LONG, solution=crashing, reference=None, validator=VALIDATOR)
    assert (report.outcome, report.reason) == ("finding", "crash")
    assert len(report.input.split()) == 3


@pytest.mark.parametrize(
    ("given", "changes", "message"),
    [
        (b"1\n777\n", {"validator": VALIDATOR}, "check.py rejects the input: assert len"),
        (b"1\n777\n", {"spec": SPEC, "spec_name": "my.spec"}, "my.spec rejects the input: line 1"),
        (b"1\n\xff\n", {}, "not UTF-8"),
        (b"1\nx\n", {}, "right.py fails on the input"),
        (b"2\n1 2\n", {"validator": VALIDATOR}, "wrong.py does not fail on the input"),
        (LONG, {"reference": None}, "With no reference, only a crash shows"),
    ],
)
def test_an_input_that_is_no_failure_is_refused(shrink, given, changes, message):
    with pytest.raises(InputError, match=message):
        shrink(given, **changes)
