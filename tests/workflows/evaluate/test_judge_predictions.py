"""Which verdicts a later start takes from the journal."""

import shutil
from dataclasses import replace

import pytest

from refute.core.attempt import Hunt, Method
from refute.core.settings import Machine
from refute.tasks import TaskSet
from refute.workers.session import Session
from refute.workflows.evaluate.judge_predictions import evaluate_predictions
from refute.workflows.evaluate.predictions import Prediction
from tests.support import OVERFLOW, QUICK, attempt, prints, task


@pytest.fixture(scope="module")
def pool():
    with Session(Machine(), QUICK, 1) as session:
        yield session.pool


@pytest.fixture
def is_reused(pool, tmp_path):
    """The settings here only go into the journal's keys. The workers keep their own."""

    def judge(tried, **changes):
        session = Session(Machine(), replace(QUICK, **changes), pool=pool)
        predictions = [Prediction("sum", Method.STANDARD, (tried,), (None,))]
        tasks = TaskSet([task(wrong_code="input(); print(6)")], "made up")
        return evaluate_predictions(session, predictions, tasks, tmp_path / "results.json").reused

    return judge


@pytest.mark.parametrize(
    ("tried", "has_rounds"),
    [
        (attempt(prints(OVERFLOW)), False),
        (attempt(prints(OVERFLOW), method="randsearch_oracle"), True),
        (Hunt(), True),
    ],
)
def test_max_rounds_counts_for_searches_and_hunts_only(is_reused, tried, has_rounds):
    assert not is_reused(tried, max_rounds=10)
    assert is_reused(tried, max_rounds=10)
    assert is_reused(tried, max_rounds=20) != has_rounds


def test_a_verdict_whose_long_input_is_lost_is_made_again(is_reused, tmp_path):
    long = attempt("print(999); print(*[10**9] * 999)")
    assert not is_reused(long) and is_reused(long)
    shutil.rmtree(tmp_path / "results.inputs")
    assert not is_reused(long) and any((tmp_path / "results.inputs").iterdir())
