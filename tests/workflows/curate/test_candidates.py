import pytest

from refute.core.errors import InputError
from refute.workflows.curate.candidates import (
    Candidate,
    rule_on_answers,
    rule_on_interaction,
    rule_on_rivals,
)
from refute.workflows.curate.steps import StepOutcome
from tests.support import task

CHECKER = {"checker": "testlib", "checker_code": "int main() {}"}


@pytest.mark.parametrize(
    ("columns", "outcome"),
    [
        ({"interactive": True}, StepOutcome.DROPPED),
        ({"tags": "['graphs', 'interactive']"}, StepOutcome.DROPPED),
        ({"statement": "This is an interactive problem."}, StepOutcome.DROPPED),
        (
            {"statement": "Ann plays an interactive game.", "interactive": float("nan")},
            StepOutcome.PASSED,
        ),
    ],
)
def test_interaction_is_told_from_column_tag_or_statement(columns, outcome):
    assert rule_on_interaction(task(**columns)).outcome is outcome


@pytest.mark.parametrize(
    ("columns", "outcome"),
    [
        ({"several_answers": True}, StepOutcome.DROPPED),
        ({"output": "If there are multiple\nanswers, print any of them."}, StepOutcome.DROPPED),
        ({"output": "Print the indices in any order."}, StepOutcome.DROPPED),
        ({"output": "If there are multiple answers, print the smallest."}, StepOutcome.PASSED),
        ({"output": "You can output the answer in any case (upper or lower)."}, StepOutcome.PASSED),
        ({"several_answers": True, **CHECKER}, StepOutcome.PASSED),
    ],
)
def test_several_answers_need_a_checker(columns, outcome):
    assert rule_on_answers(task(**columns)).outcome is outcome


def rivals(*rows, released=(), per_problem=1):
    tasks = [task(**{"problem": "p", "wrong_code": f"#{n}"} | row) for n, row in enumerate(rows)]
    rulings = rule_on_rivals(list(map(Candidate.of, tasks)), released, per_problem)
    return [n for n, ruling in enumerate(rulings) if ruling.outcome is not StepOutcome.DROPPED]


def test_the_papers_score_ranks_the_wrong_answers_of_a_problem():
    rows = [{"tests_passed": 20}, {"tests_passed": 11, "author_rating": 2000}, {"hacked": "true"}]
    assert rivals(*rows) == [2]
    assert rivals(*rows, per_problem=2) == [1, 2]
    assert rivals({}, {}, {"problem": None}, {"problem": 7.0}, {"problem": "7"}) == [0, 2, 3]


def test_released_rows_hold_their_places_and_are_not_repeated():
    released = [task(problem="p", wrong_code="#0")]
    assert rivals({"hacked": True}, {}, released=released) == []
    assert rivals({"hacked": True}, {}, {}, released=released, per_problem=2) == [1]


@pytest.mark.parametrize(
    "column", ["problem_rating", "tests_passed", "blind_generator", "tests", "date"]
)
def test_a_column_of_the_wrong_kind_is_named(column):
    with pytest.raises(InputError, match=column):
        Candidate.of(task(**{column: "many"}))
