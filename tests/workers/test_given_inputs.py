"""Attempts that are the input itself."""

import pytest

from refute import Attempt, InputError, Judge, Program
from refute.core.attempt import Hunt
from refute.core.digest import digest
from refute.core.fields import MAX_INPUT_CHARACTERS
from refute.workers.session import number_repeats
from tests.in_process import refute
from tests.support import HARMLESS, OVERFLOW, attempt, row, save, task, verdicts

PROGRAM = {"code": "print(1)", "lang": "Python 3"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (OVERFLOW, "wrong_answer"),
        (OVERFLOW.replace("\n", "\r\n"), "wrong_answer"),
        (HARMLESS, "agree"),
        (OVERFLOW.rstrip(), "invalid_input"),
        ("", "invalid_input"),
        ("1\n1\0\n", "invalid_input"),
        ("1\n\ud800\n", "invalid_input"),
        ("1\n\u0663\n", "invalid_input"),
    ],
)
def test_an_input_gets_the_verdict_of_a_generator_that_prints_it(evaluator, text, reason):
    printer = f"import sys; sys.stdout.buffer.write({text.encode(errors='surrogatepass')!r})"
    verdict = evaluator.evaluate(task(), Attempt.from_json({"input": text}), 0)
    assert verdict == evaluator.evaluate(task(), attempt(printer), 0)
    assert verdict.reason == reason


def test_the_judge_takes_an_input_in_either_form():
    with Judge(jobs=1) as judge:
        assert judge.evaluate(row(), {"input": OVERFLOW}).success
        assert judge.evaluate(row(), Attempt(input=HARMLESS)).reason == "agree"


@pytest.mark.parametrize(
    ("stored", "method", "message"),
    [
        ({"input": 7}, None, '"input" must be text, not a number'),
        ({"input": ["1", "2"]}, None, '"input" must be text, not a list'),
        ({"input": b"1"}, None, '"input" must be text, not bytes'),
        ({"input": None}, None, '"generate_inp" is missing, and so is "input"'),
        ({"input": "1"}, "randsearch_oracle", 'randsearch_oracle needs "generate_inp"'),
        ({"input": "1", "solve_brute": PROGRAM}, "randsearch", 'randsearch needs "generate_inp"'),
    ],
)
def test_a_bad_input_is_refused_with_its_cause(stored, method, message):
    with pytest.raises(InputError, match=message):
        Attempt.from_json(stored, method)


def test_the_size_of_an_input_is_limited():
    longest = "1" * MAX_INPUT_CHARACTERS
    assert Attempt(input=longest).input is longest
    with pytest.raises(InputError, match="has 67,108,865 characters; the limit is 67,108,864"):
        Attempt.from_json({"input": longest + "\n"})


def test_an_attempt_cannot_be_made_of_both_a_generator_and_an_input():
    with pytest.raises(InputError, match="neither a generator nor an error"):
        Attempt(Program(**PROGRAM), input="1")


@pytest.mark.parametrize("stray", ["1\n", 7, {"a": 1}])
@pytest.mark.parametrize("method", ["standard", "randsearch_oracle"])
@pytest.mark.parametrize("stored", [{"generate_inp": PROGRAM}, {"error": "no reply"}])
def test_an_input_beside_a_generator_or_an_error_is_ignored_as_it_was(stored, method, stray):
    assert Attempt.from_json(stored | {"input": stray}, method) == Attempt.from_json(stored, method)


def test_attempts_without_an_input_keep_their_digests():
    stored = {"generator": None, "method": "standard", "brute": None, "error": ""}
    assert digest(Attempt(None)) == digest(stored)
    assert digest(Hunt()) == digest(stored | {"timeout": 60.0})


def test_different_inputs_share_no_digest_count_or_seed(evaluator):
    attempts = [Attempt(), *(Attempt(input=text) for text in ("", "1", "1\n", "1\r\n"))]
    assert len({digest(each) for each in attempts}) == 5
    assert len({evaluator.seed_for(each.source, 0) for each in attempts}) == 5
    jobs = number_repeats((task(), each) for each in attempts * 2)
    assert [job.repeat for job in jobs] == [0] * 5 + [1] * 5


def test_a_changed_input_is_judged_again_and_the_others_come_from_the_journal(tmp_path):
    def judged(*texts):
        attempts = [{"input": text} for text in texts]
        command = save(
            tmp_path, [{"problem_id": "sum", "method": "standard", "attempts": attempts}]
        )
        printed = refute(tmp_path, *command, "--jobs", 1).stdout
        return printed, [each["reason"] for each in verdicts(tmp_path)]

    assert judged(HARMLESS, "", OVERFLOW)[1] == ["agree", "invalid_input", "wrong_answer"]
    printed, reasons = judged("1\n1\n", OVERFLOW, "")
    assert reasons == ["agree", "wrong_answer", "invalid_input"]
    assert "2 verdicts came from the journal" in printed
