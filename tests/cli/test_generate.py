"""`refute generate` against a scripted server on loopback."""

import json
import signal
import threading
import time
from unittest import mock

import pytest

from refute import load_tasks
from refute.models.methods.registry import METHODS
from refute.tasks.sources.starter import demo_predictions
from tests.in_process import refute
from tests.models.scripted import Raw, ScriptedServer, completion
from tests.support import (
    OVERFLOW,
    RIGHT_PY,
    action,
    prints,
    python,
    row,
    start,
    verdicts,
    wait_for,
)

SECRET = "reference_that_only_an_oracle_sees"
ANSWER = action("print_fail_case", prints(OVERFLOW))
RANDOM = "import random; print(4); print(*[random.randint(0, 10**9) for _ in range(4)])"


def command(folder, server, count=1, method="zero_shot", model="m"):
    rows = [
        row(problem_id=f"t{n}", statement=f"Task <{n}>", correct_python=f"{RIGHT_PY} # {SECRET}")
        for n in range(count)
    ]
    (folder / "tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
    flags = ["--model", model, "--method", method, "--base_url", server.url]
    return ["generate", *flags, "--tasks", "tasks.jsonl"]


def predictions(folder):
    return json.loads((folder / "preds.json").read_text())


def turns(*replies):
    """Answers by how many of its own replies a conversation holds."""

    def answer(body):
        said = [message["content"] for message in body["messages"]]
        return replies[sum(reply in said for reply in dict.fromkeys(replies))]

    return answer


def script(method, generator, searcher, brute):
    submit = action("print_fail_case", generator)
    if method.startswith("react"):
        trial = action("run_code", "print(int(input()) * 2)") + action("input_print", "print(21)")
        return turns(trial, submit)
    if method == "agent":
        return turns(json.dumps({"name": "submit", "arguments": python(generator)}))
    if METHODS[method].judged_as == "standard":
        return turns(submit)
    both = action("generate_tc", searcher) + action("solve_brute", brute)
    return lambda body: both


# tests/workflows/generate/test_brute_hunt.py does this for the one that is left out.
@pytest.mark.parametrize("method", [name for name in METHODS if name != "brute_hunt"])
def test_every_method_runs_through_eval_and_only_oracles_see_the_reference(tmp_path, method):
    tasks = load_tasks("starter")
    entry = next(
        each
        for each in demo_predictions()
        if each["method"] == "randsearch"
        and all(p["lang"].startswith("Python") for p in each["attempts"][0].values())
    )
    name, programs = entry["problem_id"], entry["attempts"][0]
    searcher, brute = (programs[part]["code"] for part in ("generate_inp", "solve_brute"))
    example = prints(tasks[name].examples[0].input)
    with ScriptedServer(script(method, example, searcher, brute)) as server:
        flags = ["--method", method, "--base-url", server.url, "--only", name]
        done = refute(tmp_path, "generate", "--model_name", "m", "--tasks", "starter", *flags)
    assert done.returncode == 0, done.stderr
    sent = "".join(message["content"] for body in server.requests for message in body["messages"])
    assert tasks[name].target.code.strip() in sent
    assert (tasks[name].reference.code.strip() in sent) == method.endswith("oracle")
    assert not any(body.get("stream") for body in server.requests)

    refute(tmp_path, "eval", "--pred_path", "preds.json", "--tasks", "starter", "--max_rounds=500")
    (verdict,) = verdicts(tmp_path)
    searched = ("wrong_answer", "false_alarm", "search_exhausted")
    assert verdict["reason"] in (searched if method.startswith("randsearch") else ("agree",))
    assert verdict["usage"]["cost"] == pytest.approx(0.001 * len(server.requests))
    header = json.loads((tmp_path / "results.json.journal").read_text().splitlines()[0])
    assert header["run"]["predictions"]["generated"]["sampling"]["temperature"] == 0.2


def test_the_agent_sees_its_runs_and_the_validator_and_nothing_else(tmp_path):
    peek = f"print(open({str(tmp_path / 'tasks.jsonl')!r}).read())"
    replies = [
        action("run_code", "print('x' * int(input()))") + action("input_print", "print(9000)"),
        action("run_code", peek) + action("input_print", "pass"),
        action("print_fail_case", "print(2); print(1)"),
        ANSWER,
    ]
    with ScriptedServer(turns(*replies)) as server:
        assert refute(tmp_path, *command(tmp_path, server, method="react")).returncode == 0
    long, denied, rejected = (body["messages"][-1]["content"] for body in server.requests[1:])
    assert "OK" in long and 1900 < long.count("x") <= 2010
    assert "RUNTIME_ERROR" in denied
    assert "VALIDATION_ERROR" in rejected and "wrong count" in rejected
    assert SECRET not in json.dumps(server.requests)
    assert predictions(tmp_path)[0]["attempts"][0]["generate_inp"]["code"] == prints(OVERFLOW)


def test_repair_shows_what_failed_and_keeps_the_mended_programs(tmp_path):
    replies = [
        action("generate_tc", "print(1); print(-5)") + action("solve_brute", "print(41)"),
        action("generate_tc", RANDOM) + action("solve_brute", RIGHT_PY),
    ]
    with ScriptedServer(turns(*replies)) as server:
        refute(tmp_path, *command(tmp_path, server, method="randsearch_repair"))
    _, second = server.requests
    told = second["messages"][-1]["content"]
    assert "out of range" in told and "'41'" in told and SECRET not in json.dumps(second)
    refute(tmp_path, "eval", "--pred_path", "preds.json", "--tasks", "tasks.jsonl")
    assert verdicts(tmp_path)[0]["success"]


def test_a_reply_with_no_program_is_kept_and_counts(tmp_path):
    with ScriptedServer(lambda body: "I give up \x1b[2J") as server:
        arguments = command(tmp_path, server)
        assert [refute(tmp_path, *arguments).returncode for _ in range(2)] == [0, 0]
    assert len(server.requests) == 1
    refute(tmp_path, "eval", "--pred_path", "preds.json", "--tasks", "tasks.jsonl")
    assert verdicts(tmp_path)[0]["reason"] == "no_answer"


@pytest.mark.parametrize("method", ["zero_shot", "react"])
def test_a_killed_run_asks_again_only_for_what_was_in_flight(tmp_path, method):
    released, lock, seen = threading.Event(), threading.Lock(), []
    reply = script(method, prints(OVERFLOW), "", "")

    def answer(body):
        with lock:
            seen.append(body)
            late = len(seen) > 9
        if late:
            released.wait(60)
        return reply(body)

    with ScriptedServer(answer) as server:
        arguments = [*command(tmp_path, server, 20, method), "--concurrency", "4"]
        with start(tmp_path, *arguments) as process:
            wait_for(lambda: len(seen) == 9 + 4)
            process.kill()
        released.set()
        assert refute(tmp_path, *arguments).returncode == 0
    assert len(seen) == 20 * (2 if method == "react" else 1) + 4
    assert [entry["problem_id"] for entry in predictions(tmp_path)] == [f"t{n}" for n in range(20)]


def test_more_attempts_or_tasks_only_add_and_fewer_drop_nothing(tmp_path):
    with ScriptedServer(lambda body: action("print_fail_case", f"{time.time_ns()}")) as server:
        arguments = command(tmp_path, server, 3)
        refute(tmp_path, *arguments, "--only", "t1")
        first = predictions(tmp_path)[0]["attempts"]
        refute(tmp_path, *arguments, "--n_attempts", "2")
        whole = predictions(tmp_path)
        (tmp_path / "preds.json.journal").unlink()
        refute(tmp_path, *arguments, "--only", "t2")
    assert len(server.requests) == 6 and whole[1]["attempts"][:1] == first
    assert predictions(tmp_path) == whole


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (["--model", "other"], "model m, not other"),
        (["--temperature", "1"], "temperature 0.2, not 1"),
        (["--method", "few_shot"], "method zero_shot, not few_shot"),
    ],
)
def test_other_settings_are_refused_without_overwrite(tmp_path, change, words):
    with ScriptedServer(lambda body: ANSWER) as server:
        arguments = command(tmp_path, server)
        refute(tmp_path, *arguments)
        before = predictions(tmp_path)
        refused = refute(tmp_path, *arguments, *change)
        assert refused.returncode == 2 and words in refused.stderr
        assert predictions(tmp_path) == before and len(server.requests) == 1
        refute(tmp_path, *arguments, *change, "--overwrite")
        (entry,) = predictions(tmp_path)
        assert len(entry["attempts"]) == 1 and entry["generated"] != before[0]["generated"]
        refute(tmp_path, *arguments, "--overwrite")
    assert predictions(tmp_path) == before and len(server.requests) == 2


def test_a_changed_task_and_a_strangers_file_are_refused(tmp_path):
    with ScriptedServer(lambda body: ANSWER) as server:
        arguments = command(tmp_path, server)
        refute(tmp_path, *arguments)
        (tmp_path / "tasks.jsonl").write_text(json.dumps(row(problem_id="t0", statement="New")))
        assert "the task t0 was different" in refute(tmp_path, *arguments).stderr
        for text in ('[{"problem_id": "t0", "attempts": []}]', "notes"):
            (tmp_path / "preds.json").write_text(text)
            assert refute(tmp_path, *arguments).returncode == 2
            assert (tmp_path / "preds.json").read_text() == text
    assert len(server.requests) == 1


@pytest.mark.parametrize(("status", "words"), [(401, "key"), (402, "credit"), (404, "model")])
def test_a_fatal_fault_stops_the_run_at_once_and_blocks_no_other(tmp_path, status, words):
    fault = Raw(status, {"error": {"message": "no such model, sk-private"}})
    with ScriptedServer(lambda body: fault) as server:
        arguments = [*command(tmp_path, server, 30, model="typo"), "--concurrency", "2"]
        done = refute(tmp_path, *arguments, "--api_key_env", "K", env={"K": "sk-private"})
    assert done.returncode == 3 and words in done.stderr and len(server.requests) <= 2
    written = "".join(path.read_text() for path in tmp_path.iterdir())
    assert "sk-private" not in written + done.stdout + done.stderr
    with ScriptedServer(lambda body: ANSWER) as server:
        assert refute(tmp_path, *command(tmp_path, server)).returncode == 0


def test_a_request_with_no_answer_is_left_to_do(tmp_path):
    down = {"Task <1>"}

    def answer(body):
        failing = any(mark in body["messages"][-1]["content"] for mark in down)
        return Raw(503, "busy", {"Retry-After": "0"}) if failing else ANSWER

    with ScriptedServer(answer) as server:
        arguments = command(tmp_path, server, 3)
        done = refute(tmp_path, *arguments)
        assert done.returncode == 3 and "1 attempt left to do" in done.stderr
        assert [entry["problem_id"] for entry in predictions(tmp_path)] == ["t0", "t2"]
        down.clear()
        asked = len(server.requests)
        assert refute(tmp_path, *arguments).returncode == 0
    assert len(server.requests) == asked + 1 and len(predictions(tmp_path)) == 3


def test_max_cost_stops_at_the_limit_however_many_are_in_flight(tmp_path):
    with ScriptedServer(lambda body: ANSWER) as server:
        arguments = [*command(tmp_path, server, 40), "--concurrency", "32", "--max_cost"]
        for limit, made in (("0.0045", 5), ("0.0045", 5), ("0.0095", 10)):
            done = refute(tmp_path, *arguments, limit)
            assert done.returncode == 0 and "Stopped at --max_cost" in done.stderr
            assert len(server.requests) == len(predictions(tmp_path)) == made


def test_max_cost_needs_a_price_where_the_service_names_none(tmp_path):
    body = completion(ANSWER) | {"usage": {"prompt_tokens": 1000, "completion_tokens": 1000}}
    with ScriptedServer(lambda _: Raw(200, body)) as server:
        arguments = [*command(tmp_path, server, 9), "--max_cost", "0.005"]
        done = refute(tmp_path, *arguments)
        assert done.returncode == 2 and "--price" in done.stderr and len(server.requests) == 1
        for _ in range(2):
            assert refute(tmp_path, *arguments, "--price", "1", "2").returncode == 0
    assert len(server.requests) == 2


def test_max_cost_holds_where_the_server_counts_no_tokens(tmp_path):
    body = {"choices": [{"message": {"content": ANSWER}}]}
    with ScriptedServer(lambda _: Raw(200, body)) as server:
        arguments = [*command(tmp_path, server, 9), "--max_cost", "0.0001", "--price", "1", "2"]
        assert "Stopped at --max_cost" in refute(tmp_path, *arguments).stderr
    assert len(server.requests) == 1


def test_sigterm_in_a_busy_run_keeps_every_journalled_reply(tmp_path):
    with (
        ScriptedServer(lambda body: ANSWER) as server,
        start(tmp_path, *command(tmp_path, server, 9), "--n_attempts", "9999") as process,
    ):
        wait_for(lambda: len(server.requests) > 50)
        process.terminate()
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 130 and "Traceback" not in errors
    replies = (tmp_path / "preds.json.journal").read_text().count('"reply": ')
    assert sum(len(entry["attempts"]) for entry in predictions(tmp_path)) == replies


def test_ctrl_c_does_not_wait_for_the_tasks_to_load(tmp_path):
    def load(*_):
        signal.raise_signal(signal.SIGINT)
        pytest.fail("loading went on")

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with ScriptedServer(str) as server, mock.patch("refute.cli.options.tasks_of", load):
            assert refute(tmp_path, *command(tmp_path, server)).returncode == 130
    finally:
        signal.signal(signal.SIGINT, handler)


def test_predictions_on_standard_output_stay_json(tmp_path):
    with (
        ScriptedServer(lambda body: ANSWER) as server,
        start(tmp_path, *command(tmp_path, server), "--pred_path", "/dev/stdout") as process,
    ):
        output, errors = process.communicate(timeout=60)
    assert json.loads(output)[0]["problem_id"] == "t0" and "1 of 1 attempt made" in errors


def test_a_dry_run_needs_no_key_and_writes_nothing(tmp_path):
    flags = ["--model", "vendor/name", "--method", "few_shot", "--tasks", "starter"]
    keys = {"OPENROUTER_KEY": "", "OPENROUTER_API_KEY": ""}
    done = refute(tmp_path, "generate", *flags, "--dry_run", env=keys)
    assert "24 attempts would send about" in done.stdout and not list(tmp_path.iterdir())
    done = refute(tmp_path, "generate", *flags, env=keys)
    assert done.returncode == 2 and "OPENROUTER_KEY" in done.stderr


def test_help_lists_the_methods_and_how_models_are_named(tmp_path):
    text = refute(tmp_path, "generate", "--help").stdout
    assert all(word in text for word in (*METHODS, "gemini-*", "OpenRouter"))
