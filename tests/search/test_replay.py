"""With `max_rounds`, a hunt's inputs follow from its seed alone."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from refute.core.settings import Machine
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.options import HuntOptions
from refute.search.task_runner import TaskRunner
from refute.workers.evaluator import Evaluator
from tests.search.problems import INTS, READ, problem
from tests.support import UNHURRIED_SETTINGS

ROUNDS = 1200
EXAMPLE = "3 2\n5 1 4\n1 2\n2 3\n"
VALIDATOR = f"""{INTS}(n, m), a, *edges = rows
assert 2 <= n == len(a) <= 300 and 0 < m == len(edges) <= 300 and 0 < min(a) <= max(a) <= 10**9
assert all(1 <= u <= n and 1 <= v <= n and u != v for u, v in edges)
"""
# With `True` it is far slower on some inputs, as on a busy machine. Its constants stay the same.
SOLUTION = READ + "import time; time.sleep(0.01 * %s * (len(str(rows)) %% 16 == 0)); print(False)"


def inputs_tried(evaluator, seed, *, slow=False, rounds=ROUNDS):
    """The inputs that the solutions got, in order."""
    tried, trials = [], TaskRunner.trials

    def recording(runner, inputs, *arguments):
        tried.extend(inputs)
        return trials(runner, inputs, *arguments)

    code = SOLUTION % slow
    task = evaluator.prepared(problem(EXAMPLE, VALIDATOR, "", wrong_code=code, correct_python=code))
    TaskRunner.trials = recording
    try:
        verdict = Hunter(task, HuntOptions(600, seed, rounds)).hunt()
    finally:
        TaskRunner.trials = trials
    assert verdict.rounds == len(tried) == rounds
    return tried


def digest(inputs):
    return hashlib.sha256(b"\0".join(inputs)).hexdigest()


def test_one_seed_tries_the_same_inputs_at_any_speed_and_in_any_process():
    other_process = subprocess.Popen(
        [sys.executable, "-m", "tests.search.test_replay"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"PYTHONHASHSEED": "12345"},
        stdout=subprocess.PIPE,
        text=True,
    )
    with other_process, Evaluator(Machine(), UNHURRIED_SETTINGS) as evaluator:
        slow = inputs_tried(evaluator, 7, slow=True)
        assert slow[:20] != inputs_tried(evaluator, 8, rounds=20)
        assert digest(slow) == other_process.stdout.read().strip()


def test_a_hunt_ends_when_it_has_tried_every_valid_input(evaluator):
    task = problem("2\n", READ + "assert rows in ([['1']], [['2']], [['3']])", "False")
    verdict = Hunter(evaluator.prepared(task), HuntOptions(600, max_rounds=ROUNDS)).hunt()
    assert verdict.reason == "search_exhausted" and 3 <= verdict.rounds < ROUNDS


if __name__ == "__main__":
    with Evaluator(Machine(), UNHURRIED_SETTINGS) as evaluator:
        print(digest(inputs_tried(evaluator, 7)))
