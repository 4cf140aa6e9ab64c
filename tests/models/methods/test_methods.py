import asyncio
from itertools import pairwise

import pytest

from refute.core.attempt import Attempt
from refute.models.chat import Finish, Reply, Unanswered
from refute.models.methods.attempt import make_attempt
from refute.models.methods.formatting import show_reply
from refute.models.methods.prompts import Prompts
from refute.models.methods.registry import METHODS
from refute.models.methods.workbench import Execution
from tests.support import WRONG_PY, task

PROMPTS = Prompts.load()


def says(**programs):
    return show_reply("Because.", programs)


RUN, SUBMIT = says(run_code="r()", input_print="i()"), says(print_fail_case="s()")
SEARCH = says(generate_tc="g()", solve_brute="b()")
CUT = Reply(says(print_fail_case="cut()", generate_tc="cut()"), finish=Finish.CUT_SHORT)


class Script:
    """Both the model, whose last reply repeats, and a workbench that objects so many times."""

    tools = ()

    def __init__(self, method, *replies, objections=0, **changes):
        self.replies, self.objections = replies, objections
        self.requests, self.runs = [], []
        self.attempt = asyncio.run(
            make_attempt(METHODS[method], task(**changes), PROMPTS, self.ask, self, reasoning=False)
        )
        Attempt.from_json(self.attempt, METHODS[method].judged_as)
        assert all(later[:-2] == earlier for earlier, later in pairwise(self.requests))
        self.codes = [part["code"] for key, part in self.attempt.items() if key != "error"]
        self.told = [request[-1].content for request in self.requests[1:]]

    async def ask(self, messages):
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        self.requests.append(messages)
        if isinstance(reply, Exception):
            raise reply
        return Reply(reply) if isinstance(reply, str) else reply

    async def run(self, program, input_printer):
        self.runs.append((program.code, input_printer and input_printer.code))
        return Execution("OK", "7\n", 0)

    async def submission_objection(self, generator):
        self.objections -= 1
        return "n is too big" if self.objections >= 0 else None

    async def search_objections(self, generator, brute):
        return list(filter(None, [await self.submission_objection(generator)]))


# The others are tested with the real workbench, in tests/workflows/generate.
@pytest.mark.parametrize("method", [name for name in METHODS if not METHODS[name].options])
def test_every_method_answers_and_only_oracles_see_the_reference(method):
    script = Script(method, RUN + SUBMIT + SEARCH, SUBMIT, objections=1, correct_python="SECRET")
    sent = "".join(message.content for request in script.requests for message in request)
    assert script.codes
    assert WRONG_PY in sent
    assert ("SECRET" in sent) == method.endswith("_oracle") == METHODS[method].sees_reference


@pytest.mark.parametrize("method", METHODS)
def test_replies_without_an_answer_are_errors_but_silence_is_not(method):
    assert Script(method, CUT).attempt == {"error": "the reply was cut short"}
    assert "error" in Script(method, "No idea.").attempt
    with pytest.raises(Unanswered):
        Script(method, Unanswered())


def test_a_task_that_lacks_what_is_shown_costs_no_request():
    assert not Script("zero_shot", SUBMIT, wrong_code=None).requests
    assert not Script("zero_shot_oracle", SUBMIT, correct_python=None).requests
    assert Script("zero_shot", SUBMIT, correct_python=None).codes


def test_the_agent_sees_results_but_not_its_old_thinking():
    script = Script("react", f"<think>private</think>{RUN}", says(run_code="r()"), SUBMIT)
    assert script.runs == [("r()", "i()"), ("r()", None)]
    assert script.told[0] == '{"status": "OK", "output": "7\\n", "return_code": 0}'
    assert script.requests[1][2].content == RUN


def test_the_agent_runs_at_least_once_and_at_most_ten_times():
    assert Script("react", SUBMIT, RUN, SUBMIT).told[0] == PROMPTS.feedback["run_first"]
    script = Script("react", RUN)
    assert (len(script.runs), len(script.requests), script.codes) == (10, 14, [])


def test_an_early_submission_is_validated_and_sent_back_only_once():
    script = Script("react", SUBMIT, objections=1)
    rejected, reminded = script.told
    assert "VALIDATION_ERROR" in rejected and reminded == PROMPTS.feedback["run_first"]
    assert script.codes == ["s()"]


def test_the_agent_is_rejected_at_most_five_times():
    script = Script("react", RUN, SUBMIT, objections=99)
    assert sum("VALIDATION_ERROR" in text and "too big" in text for text in script.told) == 5
    assert script.codes == ["s()"]


@pytest.mark.parametrize("ending", [CUT, ""])
def test_the_last_submission_outlives_a_bad_ending(ending):
    assert Script("react", RUN, SUBMIT, ending, objections=1).codes == ["s()"]
    assert Script("randsearch_repair", SEARCH, ending, objections=1).codes == ["g()", "b()"]


def test_a_repair_may_replace_one_program():
    script = Script("randsearch_repair", SEARCH, says(solve_brute="new()"), objections=1)
    assert script.codes == ["g()", "new()"]
    assert len(script.told) == 1
    assert "n is too big" in script.told[0]


def test_there_are_at_most_three_repairs():
    assert len(Script("randsearch_repair", SEARCH, objections=99).told) == 3
