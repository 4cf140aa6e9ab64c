from dataclasses import replace

import pytest

from refute.core.settings import Machine
from refute.sandbox.faults import Stalled
from refute.tasks.stored_tests import StoredTest
from refute.workers.session import Session
from refute.workflows.audit.probes import broken_answers as answers
from refute.workflows.audit.probes import unreached
from refute.workflows.audit.probes.broken_inputs import broken_inputs
from refute.workflows.audit.probes.probing import probe, run_probe
from refute.workflows.audit.probes.stated_bounds import stated_bounds
from refute.workflows.audit.probes.trial import ValidTest
from refute.workflows.audit.results import Topic
from tests.support import UNHURRIED_SETTINGS, task

TESTS = (ValidTest("one", b"1\n5\n", b"5\n"), ValidTest("three", b"3\n1 2 3\n", b"6\n"))
FORMAT = """The first line holds an integer $n$ ($1 \\le n \\le 10$).
The second line holds $n$ distinct integers $a_i$ ($1 \\le a_i \\le 50$)."""
TIDY = r"""
import re, sys
assert re.fullmatch(rb"[1-9]\d*\n[1-9]\d*( [1-9]\d*)*\n", text := sys.stdin.buffer.read())
n, *a = map(int, text.split())
assert len(a) == n
"""


def validator(n="1 <= n <= 10", a="1 <= x <= 50", more="assert len(set(a)) == n"):
    lines = ["n = int(input())", f"assert {n}", "a = list(map(int, input().split()))"]
    return "\n".join([*lines, "assert len(a) == n", f"for x in a:\n    assert {a}", more])


def found(evaluator, work, tests=TESTS, **columns):
    return {each.subject: each for each in run_probe(evaluator, "it", work, task(**columns), tests)}


def test_a_lax_validator_is_shown_the_broken_inputs_that_it_accepts(evaluator):
    remarks = found(evaluator, broken_inputs, validator=validator())
    assert remarks["an extra line"].given == b"1\n5\n5\n"
    assert remarks["a leading zero"].text == "it is accepted, in n, a"
    assert {"two spaces for one", "a plus sign", "no line feed at the end"} <= remarks.keys()
    assert not {"an empty input", "an extra token", "a word for a number"} & remarks.keys()
    assert {each.topic for each in remarks.values()} == {Topic.LAX_VALIDATOR}


def test_a_strict_validator_accepts_no_broken_input(evaluator):
    assert found(evaluator, broken_inputs, TESTS[1:], validator=TIDY, input=FORMAT) == {}


def test_what_the_format_may_allow_is_not_called_broken(evaluator):
    columns = {"example_input": "a b\n", "example_output": "", "validator": "pass"}
    columns |= {"correct_python": "pass", "wrong_code": "pass"}
    spec = "repeat 0..9:\n  text: [a-z ]{0..9}\n"
    remarks = found(evaluator, broken_inputs, (ValidTest("t", b"a b\n"),), spec=spec, **columns)
    assert remarks.keys() == {
        "no line feed at the end",
        "Windows line ends",
        "a control character",
        "a byte that is not UTF-8",
    }


def test_a_validator_that_keeps_to_the_statement_gets_no_remark(evaluator):
    assert found(evaluator, stated_bounds, validator=validator(), input=FORMAT) == {}


def test_laxer_and_stricter_bounds_and_a_missing_rule_come_with_inputs(evaluator):
    wrong = validator(n="1 <= n <= 9", a="1 <= x <= 51", more="")
    remarks = found(evaluator, stated_bounds, validator=wrong, input=FORMAT)
    assert remarks.keys() == {"n", "a", "a is distinct"}
    assert "allows n = 10, but the validator stops at 9" in remarks["n"].text
    assert remarks["n"].given.startswith(b"10\n")
    assert (remarks["a"].topic, remarks["a"].given) == (Topic.OTHER_BOUND, b"1\n51\n")
    n, *values = remarks["a is distinct"].given.split()
    assert len(set(values)) < len(values) == int(n)


def test_the_answers_of_an_unreadable_validator_show_a_bound_but_no_other_rule(evaluator):
    def remark_on(most, rule):
        more = f"assert n <= {most} and len(set(a)) == n and all(x <= 50 and {rule} for x in a)"
        [remark] = found(evaluator, stated_bounds, validator=TIDY + more, input=FORMAT).values()
        return remark

    assert "allows n = 10, but the validator stops at 7" in remark_on(7, "True").text
    odd = remark_on(10, "(x < 40 or x % 2)")
    assert (odd.topic, odd.subject) == (Topic.NOT_TRIED, "the validator, at a = 50")


def test_a_bound_that_the_statement_does_not_state_is_not_compared(evaluator):
    vague = FORMAT.replace(" ($1 \\le a_i \\le 50$)", "")
    wide = validator(a="-99 <= x <= 10**9")
    assert found(evaluator, stated_bounds, validator=wide, input=vague) == {}
    [remark] = found(evaluator, stated_bounds, validator=wide).values()
    assert (remark.topic, remark.text) == (
        Topic.NOT_TRIED,
        "no bound could be read in the statement",
    )


def checker(body):
    head = "import sys\nwanted = open(sys.argv[2], 'rb').read().split()\n"
    head += "got = sys.stdin.buffer.read().split()\n"
    return {"checker": "kattis", "checker_lang": "Python 3", "checker_code": head + body}


@pytest.mark.parametrize(
    ("is_right", "faults"),
    [
        ("got == wanted", set()),
        ("got[:1] == wanted", {"junk after the answer"}),
        ("all(a == b for a, b in zip(got, wanted))", {"an empty output", "junk after the answer"}),
        # Any number from the answer up is right, and so is no output where the answer is 5.
        ("got == [] and wanted == [b'5'] or len(got) == 1 and got[0].isdigit()", set()),
    ],
)
def test_a_checker_is_blamed_only_for_what_is_surely_wrong(evaluator, is_right, faults):
    columns = checker(f"sys.exit(42 if {is_right} else 43)")
    assert found(evaluator, answers.broken_answers, **columns).keys() == faults


def test_a_checker_that_crashes_hangs_or_takes_nan(evaluator, monkeypatch):
    monkeypatch.setattr(answers, "_SECONDS", 0.5)
    body = "while not got: pass\nsys.exit(43 if abs(float(*got) - float(*wanted)) > 0.1 else 42)"
    remarks = found(evaluator, answers.broken_answers, **checker(body))
    assert remarks["an empty output"].text == "the checker passed the time limit"
    assert "ValueError" in remarks["binary bytes"].text
    nan = remarks["nan for the first number"]
    assert (nan.text, nan.test, nan.output) == ("it is accepted", "one", b"nan\n")


def test_only_bounds_that_a_valid_input_can_reach_are_asked_for():
    # The spec that is read lacks the last rule, under which no input has a = 50.
    strict = validator(more="assert '50' not in repr(a)")
    texts = {"small": "2\n1 2\n", "padded": "3\n7 8 9" + " " * 30_000}
    texts["large"] = "10\n" + "3 " * 10 + " " * 30_000
    tests = [StoredTest.of_texts(name, text, None) for name, text in texts.items()]
    with Session(Machine(), UNHURRIED_SETTINGS, 1) as session:
        remarks, at_bounds = probe(session, task(validator=strict), tests)
    assert at_bounds == {"small", "large"}
    [wanted] = [each for each in remarks if each.topic is Topic.UNREACHED]
    assert (wanted.subject, wanted.given[:2]) == ("n = 1", b"1\n")
    assert "the validator allows it" in wanted.text
    assert "a = 50" in [each.subject for each in remarks if each.topic is Topic.NOT_TRIED]


def test_no_input_is_called_valid_while_a_validator_cannot_be_run(evaluator):
    problem = replace(task(validator=validator()), missing_validators=("a.hs is in Haskell",))
    spec = unreached.spec_with_goals(evaluator, problem, TESTS)
    [remark] = unreached.unreached_goals(evaluator, problem, TESTS, spec, spec.goals)
    assert remark.topic is Topic.NOT_TRIED and "n = 10" in remark.subject


def test_a_testlib_checkers_uncaught_error_is_not_taken_for_points(evaluator):
    code = "import sys\nsys.exit(int(open(sys.argv[2]).read()) != int(open(sys.argv[3]).read()))"
    columns = {"checker": "testlib", "checker_lang": "Python 3", "checker_code": code}
    remarks = found(evaluator, answers.broken_answers, TESTS[:1], **columns)
    assert "ValueError" in remarks["an empty output"].text


def test_a_program_that_stalls_ends_only_its_probe(evaluator):
    def work(*_):
        raise Stalled("it sleeps")

    assert found(evaluator, work)["it"].text == "a program stalled: it sleeps"
