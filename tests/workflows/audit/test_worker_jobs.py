"""The jobs of an audit, run in this process."""

from dataclasses import replace

import pytest

from refute import Program
from refute.core.verdict import Reason, Verdict
from refute.judge.unjudged import Unjudged
from refute.search.hunt.hunter import Hunter
from refute.workflows.audit import worker_jobs as jobs
from refute.workflows.audit.cross_hunt import cross_hunt
from refute.workflows.audit.package import Expected, Solution
from refute.workflows.audit.results import Mark, Topic
from tests.support import HARMLESS, RIGHT_PY, task

PROBLEM = replace(task(wrong_code=RIGHT_PY, time_limit=200), row={})
TOTAL = "input(); s = sum(map(int, input().split()))\n"
# Limits count CPU time, so this passes one of 0.2 s on any machine, except on the example.
LATE = f"{TOTAL}import time\nwhile s != 6 and time.process_time() < 0.25: pass\nprint(s)"


def built(evaluator, code, expected=Expected.ACCEPTED, name="a", may_be_late=False):
    solution = Solution(name, expected, Program(code, "Python 3"), may_be_late)
    return jobs.build_solution(evaluator, PROBLEM, solution)


@pytest.fixture
def counted(evaluator, monkeypatch):
    """Only the rounds end its hunts."""
    monkeypatch.setattr(evaluator, "settings", replace(evaluator.settings, max_rounds=40))
    return evaluator


@pytest.mark.parametrize(
    ("reference", "slowest", "reason"),
    [
        (RIGHT_PY, 0.25, Reason.TIME_LIMIT),
        (RIGHT_PY, 0.15, Reason.SEARCH_EXHAUSTED),
        (LATE, 0.25, Reason.SEARCH_EXHAUSTED),
    ],
    ids=["late", "in time", "the reference is late too"],
)
def test_a_hunt_settles_for_an_input_that_just_passes_the_limit(
    evaluator, monkeypatch, reference, slowest, reason
):
    def hunt(hunter):
        assert hunter._options.expects_slow and hunter._options.limits.seconds == 0.2
        hunter.progress.slowest, hunter.progress.slowest_input = slowest, HARMLESS.encode()
        return Verdict(Reason.SEARCH_EXHAUSTED, "The hunt found nothing")

    monkeypatch.setattr(Hunter, "hunt", hunt)
    pair = built(evaluator, reference), built(evaluator, LATE, Expected.TIME_LIMIT_EXCEEDED)
    assert jobs.hunt(evaluator, PROBLEM, pair, [], jobs.Start(600)).reason is reason


def test_a_wrong_solution_that_may_be_late_is_held_to_the_limit(evaluator):
    wrong = [built(evaluator, LATE, Expected.WRONG_ANSWER, str(is_), is_) for is_ in (True, False)]
    solutions, test = [built(evaluator, RIGHT_PY), *wrong], jobs.TestCase(HARMLESS.encode())
    row, _ = jobs.try_test(evaluator, PROBLEM, solutions, test)
    assert (row.cells["True"].mark, row.cells["False"].mark) == (Mark.TIME_LIMIT, Mark.PASSES)


def test_a_doubtful_test_does_not_catch_a_solution_that_gives_its_answer(evaluator):
    wrong = [built(evaluator, f"print({n})", Expected.WRONG_ANSWER, n) for n in "45"]
    test = jobs.TestCase(HARMLESS.encode(), b"4\n")
    row, _ = jobs.try_test(evaluator, PROBLEM, [built(evaluator, RIGHT_PY), *wrong], test)
    assert row.flaw and (row.unjudged, row.caught) == ({"4"}, {"5"})


def test_a_difference_that_the_judge_cannot_decide_is_reported_with_its_input(counted):
    lacking = f"{TOTAL}if s != 6: import no_such_module\nprint(s)"
    accepted = [built(counted, RIGHT_PY), built(counted, lacking, name="b")]
    result = cross_hunt(counted, PROBLEM, accepted, jobs.Start(600))
    [gap] = result.gaps.values()
    assert not result.found and (gap.topic, gap.subject) == (Topic.NOT_JUDGED, "b")
    assert "no_such_module" in gap.text and sum(map(int, gap.given.split()[1:])) != 6


def test_a_fault_in_the_hunt_of_accepted_solutions_is_no_agreement(evaluator, monkeypatch):
    def hunt(hunter):
        hunter.progress.rounds = 7
        raise Unjudged(Reason.CHECKER_FAILED, "The checker crashed")

    monkeypatch.setattr(Hunter, "hunt", hunt)
    accepted = [built(evaluator, RIGHT_PY, name=name) for name in "ab"]
    [gap] = cross_hunt(evaluator, PROBLEM, accepted, jobs.Start(600)).gaps.values()
    assert gap.topic is Topic.NOT_JUDGED and "The checker crashed" in gap.text
