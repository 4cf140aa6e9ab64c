"""The method `agent`, from the command to the verdict."""

import json
import os
import shutil

import pytest

from refute.workflows.tools.toolbox import TASK_TOOLS
from tests.in_process import refute
from tests.models import services
from tests.models.scripted import COST, Raw, calling, completion, error
from tests.support import HARMLESS, OVERFLOW, RIGHT_PY, action, prints, python
from tests.workflows.generate.asking import attempt, generate, in_turn, reasons, turn

SUBMIT, INVALID = (("submit", {"input": text}) for text in (OVERFLOW, "2\n1\n"))
CHECK = "check_input", {"input": HARMLESS}


def results(request):
    return [json.loads(each["content"]) for each in request["messages"] if each["role"] == "tool"]


def test_it_submits_what_stress_found_and_the_report_names_its_tools(tmp_path):
    def answer(body):
        if not turn(body):
            return calling(("stress", {"reference": python(RIGHT_PY), "timeout": 60}))
        return calling(("submit", {"input": results(body)[0]["input"]}))

    done = generate(tmp_path, answer, "agent", correct_python=f"{RIGHT_PY} # SECRET")
    assert reasons(tmp_path) == ["wrong_answer"] and "SECRET" not in json.dumps(done.requests)
    assert [each["function"] for each in done.requests[0]["tools"]] == [*map(vars, TASK_TOOLS)]
    assert attempt(tmp_path)["usage"]["cost"] == pytest.approx(2 * COST)
    shown = " ".join(refute(tmp_path, "report", "results.json").stdout.split())
    assert "run_program, check_input, derive_spec" in shown


def test_a_malformed_call_gets_an_error_and_is_sent_back_in_a_form_that_servers_take(tmp_path):
    bad = calling(("no such tool!", {}), ("check_input", '{"input": '), ("check_input", {"x": 1}))
    done = generate(tmp_path, in_turn(bad, calling(CHECK), calling(SUBMIT)), "agent")
    assert ["error" in each for each in results(done.requests[2])] == [True, True, True, False]
    sent = [call for each in done.requests[2]["messages"] for call in each.get("tool_calls", ())]
    assert sent[0]["function"]["name"] == "no_such_tool_"
    assert sent[1]["function"]["arguments"] == "{}"
    answered = [each.get("tool_call_id") for each in done.requests[2]["messages"]]
    assert [each["id"] for each in sent] == [*filter(None, answered)] and len({*answered}) == 5
    assert attempt(tmp_path)["input"] == OVERFLOW


@pytest.mark.parametrize("fault", services.BAD_CALLS.values(), ids=services.BAD_CALLS)
def test_a_call_that_the_service_cannot_parse_costs_the_model_a_step(tmp_path, fault):
    first, again = (generate(tmp_path, in_turn(fault), "agent", "--max_steps", 2) for _ in range(2))
    assert (first.returncode, len(first.requests), again.requests) == (0, 2, [])
    assert "could not be parsed" in first.requests[1]["messages"][-1]["content"]
    assert "by step 2" in attempt(tmp_path)["error"]


def test_a_toolchain_that_this_machine_lacks_is_not_the_models_fault(tmp_path, monkeypatch):
    others = (each for each in os.get_exec_path() if not shutil.which("kotlinc", path=each))
    monkeypatch.setenv("PATH", os.pathsep.join(others))
    replies = {"agent": calling(CHECK), "brute_hunt": action("solve_brute", RIGHT_PY)}
    for method, reply in replies.items():
        done = generate(
            tmp_path, in_turn(reply), method, "--overwrite", wrong_code_lang="Kotlin 1.9"
        )
        assert done.returncode == 3 and "Kotlin is not installed" in done.stderr
    done = refute(tmp_path, "serve", "--tasks", "tasks.jsonl", "--pred_path", "exam.json")
    assert done.returncode == 3 and "Kotlin is not installed" in done.stderr


def test_the_budget_of_steps_is_announced_and_kept(tmp_path):
    done = generate(tmp_path, in_turn(calling(*[CHECK] * 9)), "agent", "--max_steps", 2)
    first, last = done.requests
    assert "You have 2 replies" in first["messages"][0]["content"]
    assert [each.get("valid") for each in results(last)] == [True] * 8 + [None]
    assert "your last" in results(last)[-1]["notice"] and reasons(tmp_path) == ["no_answer"]


def test_the_sixth_invalid_submission_is_final(tmp_path):
    assert len(generate(tmp_path, in_turn(calling(INVALID)), "agent").requests) == 6
    assert reasons(tmp_path) == ["invalid_input"]


def test_a_valid_submission_is_final_even_within_one_reply(tmp_path):
    both = calling(("submit", python(prints(HARMLESS))), SUBMIT)
    assert len(generate(tmp_path, in_turn(both), "agent").requests) == 1
    assert reasons(tmp_path) == ["agree"]


def test_a_run_resumes_after_its_last_reply_and_sends_the_thoughts_back(tmp_path):
    signed = [{"type": "reasoning.encrypted", "data": "abc"}]
    first = calling(("run_program", {"input": HARMLESS}), reasoning_details=signed)
    stopped = generate(tmp_path, in_turn(first, services.SPENT_BUDGET), "agent")
    resumed = generate(tmp_path, in_turn(first, calling(SUBMIT)), "agent")
    assert (stopped.returncode, resumed.returncode) == (3, 0)
    assert resumed.requests == stopped.requests[1:]
    assert resumed.requests[0]["messages"][2]["reasoning_details"] == signed
    assert attempt(tmp_path)["usage"]["replies"] == 2
    other = generate(tmp_path, in_turn(first), "agent", "--max_steps", 5)
    assert other.returncode == 2 and "max_steps 20, not 5" in other.stderr


def test_a_server_that_takes_no_tools_gets_them_as_text_on_request(tmp_path):
    def answer(body):
        if "tools" in body:
            return error(400, "registry.example/m does not support tools")
        name, arguments = [CHECK, SUBMIT][turn(body)]
        return f"<tool_call>{json.dumps({'name': name, 'arguments': arguments})}</tool_call>"

    refused = generate(tmp_path, answer, "agent")
    assert refused.returncode == 2 and "--tool_calls text" in refused.stderr
    done = generate(tmp_path, answer, "agent", "--tool_calls", "text")
    system, *_, result = done.requests[1]["messages"]
    assert all(each.name in system["content"] for each in TASK_TOOLS)
    assert result == {"role": "user", "content": 'Result of check_input:\n{"valid": true}'}
    assert attempt(tmp_path)["input"] == OVERFLOW


def test_a_model_that_calls_nothing_is_shown_the_tools_once(tmp_path):
    done = generate(tmp_path, in_turn("I wonder."), "agent")
    told = [each["messages"][-1]["content"] for each in done.requests[1:]]
    assert ["<tool_call>" in each for each in told] == [True, False, False]
    assert "submitted nothing" in attempt(tmp_path)["error"]


def test_a_reply_that_is_cut_short_leaves_the_last_submission(tmp_path):
    cut = Raw(200, completion("Hm", finish="length"))
    generate(tmp_path, in_turn(calling(INVALID), cut), "agent")
    assert attempt(tmp_path)["input"] == "2\n1\n"


def test_the_papers_agent_gets_none_of_this(tmp_path):
    done = generate(tmp_path, in_turn(action("print_fail_case", prints(OVERFLOW))), "react")
    assert done.requests and not any("tools" in each for each in done.requests)
    done = generate(tmp_path, in_turn(""), "react", "--max_steps", 3)
    assert done.returncode == 2 and "--max_steps is for the method agent" in done.stderr
