from dataclasses import replace

import pytest

from refute import Judge
from refute.core.settings import Machine
from refute.workers.evaluator import Evaluator
from tests.support import HARMLESS, LIMITS, QUICK, RIGHT_PY, attempt, cpp, cpp_task, prints, task

SMALL = "import random; print(2); print(random.randint(1, 10**8), random.randint(1, 9))"
RARE = "v = 10**9 if {} % 40 == 0 else random.randint(1, 999); print(3); print(v, v, v)"
SOMETIMES = "import random\n" + RARE.format("random.getrandbits(30)")
COUNTED = replace(QUICK, max_rounds=600, randsearch_timeout=600)


def search(evaluator, code, lang="Python 3", brute=None, on=None):
    method = "randsearch" if brute else "randsearch_oracle"
    return evaluator.evaluate(
        on or cpp_task(cpp("int"), correct_cpp=cpp()), attempt(code, lang, method, brute), 0
    )


@pytest.fixture(scope="module")
def counted():
    """Rounds end its searches, and never time."""
    with Evaluator(Machine(), COUNTED) as evaluator:
        yield evaluator


@pytest.fixture(scope="module")
def counted_impatient():
    limits = replace(LIMITS, seconds=0.5)
    settings = replace(COUNTED, solution_limits=limits, generator_limits=limits)
    with Evaluator(Machine(), settings) as evaluator:
        yield evaluator


@pytest.mark.parametrize(
    ("code", "brute", "reason"),
    [
        (SOMETIMES, None, "wrong_answer"),
        (SOMETIMES, RIGHT_PY, "wrong_answer"),
        (SMALL, None, "search_exhausted"),
        (SMALL, "print(0)", "false_alarm"),
        (SMALL, "def broken(:", "brute_failed"),
        ("print(2); print(2 * 10**9, 2 * 10**9)", None, "invalid_input"),
        ("raise ValueError('always')", None, "generator_failed"),
        (SOMETIMES + "; assert random.random() < 0.5", None, "wrong_answer"),
        (SOMETIMES + "\nwhile random.random() < 0.5: exit(1)", None, "wrong_answer"),
    ],
)
def test_how_a_search_ends(counted, code, brute, reason):
    verdict = search(counted, code, brute=brute)
    assert verdict.reason == reason, verdict
    assert verdict.seed == 0 and verdict.seconds >= 0


def test_a_brute_force_that_sleeps_has_failed(impatient):
    assert search(impatient, SMALL, brute="import time; time.sleep(30)").reason == "brute_failed"


def test_max_rounds_counts_calls_and_rounds_counts_inputs_that_were_run(counted):
    assert search(counted, SMALL).rounds == 600
    assert 200 < search(counted, SMALL + "; assert random.random() < 0.5").rounds < 400
    assert search(counted, "import random; print(1); print(random.randint(1, 5))").rounds == 5


@pytest.mark.parametrize("pause", ["", "; import time; time.sleep(0.2)"])
def test_time_ends_a_search_whether_it_runs_or_sleeps(pause):
    with Evaluator(Machine(), replace(QUICK, randsearch_timeout=1.5)) as evaluator:
        verdict = search(evaluator, SMALL + pause)
    assert verdict.info == "Search time limit exceeded"
    assert verdict.seconds >= 1.5 and (not pause or verdict.rounds < 13)


def test_a_round_that_hangs_is_skipped(counted_impatient):
    hangs_first = "import random, sys\nif random.random() < 0.004:\n    while True: pass\n" + SMALL
    assert 590 < search(counted_impatient, hangs_first).rounds < 600


def test_a_target_that_hangs_is_pinned_on_its_input(counted_impatient):
    hanging = cpp_task(cpp(extra="for (volatile int i = 0; s > 1e9;) i = 1;"))
    verdict = search(counted_impatient, SOMETIMES, on=hanging)
    assert verdict.reason == "time_limit" and "1000000000" in verdict.input


PYTHON_SEEDS = [
    "random.seed()",
    "random.seed(int(time.time()))",
    "random.seed(time.perf_counter_ns())",
    "random.seed(os.urandom(8))",
    "random.seed(os.getpid())",
    "random.seed(datetime.datetime.now().timestamp())",
    "random = random.Random()",
    "random = random.SystemRandom()",
]
CPP_SEEDS = [
    "rand()",
    "(srand(time(0)), rand())",
    "std::random_device{}()",
    "std::chrono::steady_clock::now().time_since_epoch().count()",
]
CPP_GENERATOR = """#include <chrono>
#include <cstdio>
#include <ctime>
#include <random>
int main() { std::mt19937 r(%s);
int v = r() %% 40 ? r() %% 999 : 1e9; printf("3\\n%%d %%d %%d\\n", v, v, v); }"""


@pytest.mark.parametrize(
    ("code", "lang"),
    [
        (f"import datetime, os, random, time\n{s}\n" + RARE.format("random.getrandbits(30)"), "py")
        for s in PYTHON_SEEDS
    ]
    + [(CPP_GENERATOR % seed, "C++17") for seed in CPP_SEEDS],
    ids=PYTHON_SEEDS + CPP_SEEDS,
)
def test_every_round_has_its_own_seed_and_the_search_repeats_exactly(counted, code, lang):
    first, *again = (search(counted, code, lang) for _ in range(3))
    assert first.reason == "wrong_answer"
    assert [verdict.rounds for verdict in again] == [first.rounds] * 2


@pytest.mark.parametrize(
    ("code", "lang"),
    [("import random; random.seed(1)\n" + SMALL, "py"), (CPP_GENERATOR % 5, "C++17")],
)
def test_a_constant_seed_is_honoured_and_ends_the_search_early(code, lang):
    with Evaluator(Machine(), replace(QUICK, randsearch_timeout=60)) as evaluator:
        verdict = search(evaluator, code, lang)
    assert (verdict.reason, verdict.rounds) == ("search_exhausted", 1)
    assert "repeats itself" in verdict.info


@pytest.mark.parametrize(
    "ending",
    [
        "os.write(1, text.encode())",
        "open(1, 'w').write(text)",
        "sys.stdout.write(text); sys.stdout.close()",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer); sys.stdout.write(text)",
        "sys.stdout = b = io.StringIO(); print(end=text)\n"
        "atexit.register(lambda: sys.__stdout__.write(b.getvalue()))",
        "threading.Thread(target=print, args=[text.rstrip()]).start()",
        "print(end=text); exit()",
        "print(end=text, flush=True); os._exit(0)",
    ],
)
def test_a_warm_generator_may_print_in_any_way(counted, ending):
    code = (
        "import atexit, io, os, random, sys, threading\nassert 'text' not in globals()\n"
        f"text = f'1\\n{{random.randrange(10**9)}}\\n'\n{ending}"
    )
    verdict = search(counted, code)
    assert (verdict.reason, verdict.rounds) == ("search_exhausted", 600), verdict


def test_solutions_keep_no_state_between_rounds(counted):
    code = """#include <iostream>
struct Total { long long s = 0; ~Total() { std::cout << s << "\\n"; } } total;
int main() { std::ios::sync_with_stdio(false); int x;
std::cin >> x; while (std::cin >> x) total.s += x; exit(0); }"""
    assert search(counted, SMALL, on=cpp_task(code)).rounds == 600


def test_a_candidate_that_the_judge_does_not_reproduce_is_no_point(counted):
    # Rounds share a scratch folder, and the judge's runs do not.
    remembers = "import os\nif os.listdir(): print(0)\nopen('f', 'w')\n" + RIGHT_PY + "\n"
    code = remembers.replace("split())))", "split())) % 2**31)")
    verdict = search(counted, SOMETIMES, on=task(wrong_code=code))
    assert verdict.reason == "wrong_answer" and "1000000000" in verdict.input


def test_a_reference_that_fails_in_a_search_voids_it(counted):
    fails = task(correct_python=RIGHT_PY.replace("input();", "assert int(input()) > 2;"))
    assert search(counted, prints(HARMLESS), on=fails).reason == "reference_failed"


def test_with_a_seed_and_max_rounds_the_result_does_not_depend_on_jobs():
    code = SOMETIMES.replace("% 40", "% 9000").replace("999)", "10**8)")
    found = []
    for jobs in (1, 2, 5):
        with Judge(jobs=jobs, seed=3, max_rounds=60_000) as judge:
            found.append(replace(search_with(judge, code), seconds=0))
    assert found[0].success and found[0].rounds > 3000 and found == found[:1] * 3


def search_with(judge, code):
    return judge.evaluate(cpp_task(cpp("int")), attempt(code, method="randsearch_oracle"))
