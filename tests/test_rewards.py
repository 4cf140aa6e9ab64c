import asyncio
import functools
import json
import multiprocessing
import os
import runpy
import threading

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st

from refute import InputError, Method, rewards
from refute.integrations.packing import pack, unpack
from refute.rewards import compute_score, trl_reward
from tests import support
from tests.support import HARMLESS, OVERFLOW, action, prints, row, task

TASK = json.dumps(row())
UNJUDGED = json.dumps(row(wrong_code_lang="Cobol"))
HIT = action("print_fail_case", prints(OVERFLOW))
MISS = action("print_fail_case", prints(HARMLESS))
SEARCH = action(
    "generate_tc", "import random; print(9); print(*(random.randrange(10**9) for _ in range(9)))"
) + action("solve_brute", support.RIGHT_PY)
score = functools.partial(compute_score, "refute", ground_truth=TASK)


def said(content, role="assistant"):
    return {"role": role, "content": content}


def test_trl_gets_one_zero_or_none():
    got = trl_reward(
        prompts=["?"] * 7,
        completions=[HIT, MISS, "no idea \ud83d", HIT, "no idea", HIT, HIT],
        task=[TASK, TASK, TASK, UNJUDGED, UNJUDGED, None, row()],
        trainer_state=object(),
        seed=[1] * 7,
    )
    assert got == [1.0, 0.0, 0.0, None, None, None, 1.0]
    assert trl_reward(prompts=[], completions=[], task=[]) == []


def test_of_messages_only_the_models_last_counts():
    completions = [
        [said(HIT)],
        [said([{"type": "text", "text": HIT}])],
        [said(HIT), said("ok", "tool"), said(MISS)],
        [said(None), said(HIT, "tool")],
        [],
    ]
    assert trl_reward(completions=completions, task=[TASK] * 5) == [1.0, 1.0, 0.0, 0.0, 0.0]


def test_verl_always_gets_the_same_keys_also_when_it_loads_the_file():
    loaded = runpy.run_path(rewards.__file__)["compute_score"]
    got = [
        loaded(data_source="refute", solution_str=reply, ground_truth=truth, extra_info=None)
        for reply, truth in [(HIT, TASK), (MISS, TASK), (HIT, UNJUDGED)]
    ]
    assert got == [
        {"score": 1.0, "unjudged": 0.0, "reason": "wrong_answer"},
        {"score": 0.0, "unjudged": 0.0, "reason": "agree"},
        {"score": 0.0, "unjudged": 1.0, "reason": "target_unusable"},
    ]


def test_the_extras_are_json_after_verl_has_put_them_in_arrays():
    got = [score(HIT), score(HIT, ground_truth=UNJUDGED)]
    columns = {key: list(numpy.array([each[key] for each in got])) for key in got[0]}
    assert json.loads(json.dumps(columns))["unjudged"] == [0, 1]


def test_a_find_under_a_derived_spec_earns_nothing_and_costs_nothing():
    derived = row(validator=None, spec="n: 1..3\na[n]: 0..10^9", spec_derived_from="statement")
    assert trl_reward(completions=[HIT, MISS], task=[derived] * 2) == [None, 0.0]
    flagged = {"score": 0.0, "unjudged": 1.0, "reason": "unconfirmed"}
    assert score(HIT, ground_truth=derived) == flagged


def test_the_row_and_not_the_reply_picks_the_method():
    assert score(SEARCH)["reason"] == "no_answer"
    assert score(SEARCH, ground_truth=pack(task(), Method.RANDSEARCH))["score"] == 1


GIVEN = json.dumps({"input": OVERFLOW})


@pytest.mark.parametrize(
    ("completion", "reason"),
    [
        (GIVEN, "wrong_answer"),
        ({"input": OVERFLOW}, "wrong_answer"),
        ([said(f"It overflows.\n```json\n{GIVEN}\n```\n")], "wrong_answer"),
        (json.dumps({"why": 'not {"input": "1"}', "input": OVERFLOW}, indent=1), "wrong_answer"),
        (f'{{"input": "{OVERFLOW}"}}', "wrong_answer"),
        (f"{GIVEN} No: {json.dumps({'input': HARMLESS})}", "agree"),
        (MISS + GIVEN, "agree"),
        ('{"input": ""}', "invalid_input"),
        (r'{"input": "1\n\ud800\n"}', "invalid_input"),
        (f"<think>{GIVEN}</think>", "no_answer"),
        (f"<think>{GIVEN}", "no_answer"),
        (f"{GIVEN} would do, perhaps.", "no_answer"),
        (GIVEN[:-1], "no_answer"),
        (r'{"input": "\q"}', "no_answer"),
        ('{"input": 3}', "no_answer"),
        ({"input": [3]}, "no_answer"),
        ({"input": None}, "no_answer"),
        ({"inp": OVERFLOW}, "no_answer"),
        pytest.param('{"input": "' * 200_000, "no_answer", id="many openings"),
    ],
)
def test_a_completion_may_end_in_the_input_itself(completion, reason):
    assert score(completion)["reason"] == reason


def test_an_input_is_no_answer_to_a_search():
    assert score(GIVEN, ground_truth=pack(task(), Method.RANDSEARCH))["reason"] == "no_answer"


def test_different_inputs_in_one_group_get_their_own_rewards():
    group = [{"input": text} for text in (OVERFLOW, HARMLESS, "", OVERFLOW)]
    assert trl_reward(completions=group, task=[TASK] * 4) == [1.0, 0.0, 0.0, 1.0]


@given(st.text(), st.text(), st.booleans())
def test_any_input_is_read_back_from_the_end_of_a_reply(before, text, only_ascii):
    reply = before.replace("<", "") + json.dumps({"input": text}, ensure_ascii=only_ascii)
    assert rewards._attempt(reply, Method.STANDARD).input == text


def test_limits_can_be_tightened():
    burn = "import time\nwhile time.process_time() < 1: pass"
    slow = action("print_fail_case", f"{burn}\n{prints(OVERFLOW)}")
    assert score(slow)["score"] == 1
    assert score(slow, judge_options={"generator_timeout": 0.5})["reason"] == "generator_failed"


def score_beside_a_hang():
    options = {"jobs": 1, "generator_timeout": 3600}
    hangs = action("print_fail_case", "import time; time.sleep(3600)")
    hung = threading.Thread(target=score, args=[hangs], kwargs={"judge_options": options})
    hung.start()
    support.wait_for(lambda: support.descendants(os.getpid()))
    return score(HIT, judge_options=options)["score"], hung.is_alive()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_attempt_that_hangs_delays_no_other_even_on_one_worker():
    # In a child process, whose end also ends the hanging attempt.
    with multiprocessing.get_context("fork").Pool(1) as child:
        assert child.apply_async(score_beside_a_hang).get(600) == (1, True)


def test_threads_and_coroutines_share_warm_workers():
    async def in_a_loop():
        others = (asyncio.to_thread(score, reply) for reply in [HIT, MISS] * 8)
        return [score(HIT), *await asyncio.gather(*others)]

    assert [each["score"] for each in asyncio.run(in_a_loop())] == [1, *[1, 0] * 8]

    def workers():
        parent = os.getpid()
        return {pid for pid, (_, of) in support.processes().items() if of == parent}

    warm = workers()
    assert score(MISS)["score"] == 0 and workers() == warm


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_child_processes_judge_for_themselves(start):
    assert score(HIT)["score"] == 1
    with multiprocessing.get_context(start).Pool(2) as children:
        got = children.map_async(score, [HIT, MISS] * 2).get(600)
    assert [each["score"] for each in got] == [1, 0, 1, 0]
    assert score(HIT)["score"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": None}, 'the column "task"'),
        ({"task": [TASK, TASK]}, "as long as"),
        ({"task": ["sum"]}, "\"task\" of row 0: 'sum' is not a task row as JSON"),
        ({"task": [TASK + TASK]}, "Extra data"),
        ({"task": ["42"]}, "must be an object"),
        ({"task": ['{"problem_id": "a"}']}, 'no "wrong_code"'),
        ({"task": [row(judged_as="hunt")]}, "judged_as"),
        ({"completions": [7]}, "a completion must be"),
        ({"completions": [said(HIT)]}, "a completion must be"),
        ({"judge_options": {"timeout": 1}}, "no option 'timeout'"),
        ({"judge_options": {"unsafe_no_sandbox": "false"}}, "must be true or false"),
        ({"judge_options": {"generator_timeout": 0}}, "above 0"),
        ({"judge_options": {"jobs": 1.5}}, '"jobs" must be a whole number'),
        ({"judge_options": {"solution_timeout": float("inf")}}, "must be a finite number"),
        ({"judge_options": {"checker": "odd"}}, "fair or exact"),
    ],
)
def test_a_mistake_in_the_set_up_is_an_error_and_not_a_reward(arguments, message):
    with pytest.raises(InputError, match=message):
        trl_reward(**{"completions": [HIT], "task": [TASK], **arguments})


@given(st.text(), st.sampled_from(Method))
def test_a_packed_task_reads_back_the_same(text, method):
    original = task(statement=text, judged_as="whatever it held")
    assert unpack(pack(original, method)) == (original, method)
