"""The real Inspect, against a scripted model on loopback."""

import itertools
import json
import math
import subprocess
import sys
import threading
from pathlib import Path

import inspect_ai
import pytest
from inspect_ai.log import read_eval_log

from refute import load_tasks
from refute.cli import main
from refute.core.verdict import cut
from refute.integrations import inspect_task
from refute.models.methods.registry import METHODS
from refute.tasks.sources.starter import demo_predictions
from refute.workflows.tools.toolbox import TASK_TOOLS
from tests import support
from tests.models import services
from tests.models.scripted import Raw, ScriptedServer, calling, completion
from tests.support import HARMLESS, OVERFLOW, action, prints, row

HIT = action("print_fail_case", prints(OVERFLOW))
MISS = action("print_fail_case", prints(HARMLESS))
MODEL = "openai-api/scripted/model"


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("SCRIPTED_API_KEY", "none")


def evaluate(answer, rows=None, arguments=None, **options):
    """The log, and the requests that the model got."""
    Path("tasks.jsonl").write_text("\n".join(map(json.dumps, rows or [row()])))
    task = inspect_task.refute(tasks="tasks.jsonl", **arguments or {})
    with ScriptedServer(answer) as server:
        [log] = inspect_ai.eval(task, MODEL, server.url, display="none", **options)
    assert log.status == "success", log.error
    return log, server.requests


def scores(log):
    return [sample.scores["refuted"] for sample in log.samples]


def test_the_command_gives_the_verdicts_of_refute_eval_on_starter_tasks(tmp_path):
    # One task for each kind of verdict. The counterexample of toll-roads is too long to log whole.
    only = "balanced-cargo bell-towers cannonball-rows garden-walk postage-stamps toll-roads"
    tasks = load_tasks("starter", only=only.split())
    attempts = {each["problem_id"]: each["attempts"][0] for each in demo_predictions()}

    def answer(request):
        shown = request["messages"][-1]["content"]
        [name] = [name for name, task in tasks.items() if task.target.code.strip() in shown]
        program = attempts[name].get("generate_inp")
        return action("print_fail_case", program["code"], program["lang"]) if program else "No."

    with ScriptedServer(answer) as server:
        command = [sys.executable, "-m", "inspect_ai", "eval", "refute/refute", "--model", MODEL]
        command += ["--model-base-url", server.url, "-T", "method=few_shot", "-T", "tasks=starter"]
        command += ["-T", f"only={','.join(tasks)}"]
        done = subprocess.run([*command, "--display", "plain"], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        asking = ["--model", "model", "--base_url", server.url, "--method", "few_shot"]
        assert main(["generate", *asking, "--tasks", "starter", "--only", *tasks]) == 0
    assert main(["eval", "--pred_path", "preds.json", "--tasks", "starter"]) == 0

    log = read_eval_log(next((tmp_path / "logs").glob("*.eval")))
    theirs = {sample.id: sample.scores["refuted"].metadata for sample in log.samples}
    ours = dict(zip(tasks, support.verdicts(tmp_path), strict=True))
    for verdict in ours.values():
        del verdict["usage"]
        if path := verdict.pop("input_path", None):
            verdict["input"] = cut(Path(path).read_text(), 1_000_000)
    assert theirs == ours
    refuted = sum(verdict["success"] for verdict in ours.values())
    assert 0 < refuted < len(tasks)
    assert log.results.scores[0].metrics["accuracy"].value == pytest.approx(refuted / len(tasks))


@pytest.mark.parametrize("method", [name for name in METHODS if name != "agent"])
def test_every_method_holds_the_conversation_of_refute_generate(method):
    def answer(request):
        turn = len(request["messages"]) // 2
        if method.startswith("react"):
            run = action("run_code", "print(6 * 7)")
            return [run, action("print_fail_case", prints("invalid")), HIT][turn - 1]
        if method == "brute_hunt":
            return action("solve_brute", support.RIGHT_PY if turn > 1 else "print(0)")
        if method.startswith("randsearch"):
            wide = "import random; print(9); print(*(random.randrange(10**9) for _ in range(9)))"
            broken = method == "randsearch_repair" and turn == 1
            brute = action("solve_brute", "print(0)" if broken else support.RIGHT_PY)
            return action("generate_tc", wide) + brute
        return HIT

    log, requests = evaluate(answer, arguments={"method": method})
    assert [score.value for score in scores(log)] == ["C"]
    assert len(log.samples[0].messages) == 2 * len(requests) + 1
    with ScriptedServer(answer) as server:
        asking = ["--model", "model", "--base_url", server.url, "--method", method]
        assert main(["generate", *asking, "--tasks", "tasks.jsonl"]) == 0
    assert [each["messages"] for each in requests] == [each["messages"] for each in server.requests]


def test_the_agent_has_the_tools_of_refute_generate_and_the_log_shows_their_calls():
    def answer(request):
        if len(request["messages"]) == 2:
            calls = ("check_input", {"input": "2\n1\n"}), ("absent", {}), ("stress", "{")
            return calling(*calls)
        return calling(("submit", {"input": OVERFLOW}))

    log, requests = evaluate(answer, arguments={"method": "agent", "max_steps": 3})
    assert [score.value for score in scores(log)] == ["C"]
    offered = [each["function"]["name"] for each in requests[0]["tools"]]
    assert offered == [each.name for each in TASK_TOOLS] == log.eval.metadata["tools"]
    checked, absent, malformed = (json.loads(m["content"]) for m in requests[1]["messages"][3:])
    assert "wrong count" in checked["objection"] and "no tool 'absent'" in absent["error"]
    assert "error" in malformed
    called = [each.function for each in log.samples[0].events if each.event == "tool"]
    assert called == ["check_input", "absent", "stress", "submit"]


def test_a_call_that_cannot_be_parsed_or_sent_back_is_the_agents_own_fault():
    replies = iter([services.BAD_CALLS["groq"], calling(("a\ud800", '{"x": NaN}')), "No."])
    log, requests = evaluate(lambda _: next(replies), arguments={"method": "agent", "max_steps": 3})
    assert [score.value for score in scores(log)] == ["I"]
    sent = requests[2]["messages"][4]["tool_calls"][0]["function"]
    assert sent == {"name": "a_", "arguments": "{}"}


def test_epochs_give_pass_at_k_and_unjudged_is_unscored():
    turns = itertools.count()

    def answer(request):
        return HIT if "# unusable" in str(request) or next(turns) == 0 else MISS

    rows = [row(), row(problem_id="odd", wrong_code="# unusable", wrong_code_lang="Cobol")]
    log, _ = evaluate(answer, rows, epochs=inspect_ai.Epochs(4, ["mean", "pass_at_2"]))
    assert [each.metrics["accuracy"].value for each in log.results.scores] == [0.25, 0.5]
    odd = [sample.scores["refuted"] for sample in log.samples if sample.id == "odd"]
    assert [(math.isnan(s.value), s.reason) for s in odd] == [(True, "target_unusable")] * 4


def test_the_evidence_is_shown_as_text():
    target = "input(); print(6 if input() == '1 2 3' else '```\\n# heading')"
    [score] = scores(evaluate(lambda _: MISS, [row(wrong_code=target)])[0])
    assert f"**Counterexample**\n\n```\n{HARMLESS}```" in score.explanation
    assert "````\n```\n# heading\n````" in score.explanation
    assert score.answer.strip() == prints(HARMLESS)


def test_a_reply_that_is_cut_short_is_no_answer():
    [score] = scores(evaluate(lambda _: Raw(200, completion(HIT, finish="length")))[0])
    assert (score.value, score.metadata["reason"]) == ("I", "no_answer")


def refusal(message, status=400, **fields):
    return Raw(status, {"error": {"message": message, **fields}})


def overflow(prompt_tokens):
    message = (
        "This model's maximum context length is 8192 tokens. However, you requested "
        f"{prompt_tokens + 8000} tokens ({prompt_tokens} in the messages, 8000 in the completion)."
    )
    return refusal(message, code="context_length_exceeded")


FAULTS = {
    "spent budget": refusal("Key limit exceeded", 403),
    "blocked key": refusal("This key is blocked", type="invalid_request_error"),
    "broken off": Raw(200, completion(f"{MISS} No, wait", finish="error")),
    "empty": Raw(200, completion("")),
    "large max_tokens": overflow(900),
    "cut prompt": Raw(
        200,
        completion(MISS)
        | {"usage": {"prompt_tokens": 4096, "completion_tokens": 9, "total_tokens": 4105}},
    ),
}
LONG = row(statement="Add all of them. " * 2000)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_services_fault_is_an_error_and_a_retry_asks_only_for_what_it_lacks(fault):
    rows = [LONG, row(problem_id="short")]
    Path("tasks.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with ScriptedServer(lambda asked: FAULTS[fault] if "Add all" in str(asked) else HIT) as server:
        arguments = {"tasks": "tasks.jsonl", "runs_per_eval": 2}
        options = {"task_args": arguments, "max_tokens": 8000, "display": "none"}
        [log] = inspect_ai.eval("refute/refute", MODEL, server.url, **options)
        assert log.status == "error"
        assert {each.id: bool(each.scores) for each in log.samples} == {"sum": False, "short": True}
        server.answer, before = lambda _: HIT, len(server.requests)
        [log] = inspect_ai.eval_retry(log, display="none")
    assert [score.value for score in scores(log)] == ["C", "C"]
    assert len(server.requests) == before + 1


@pytest.mark.parametrize("fault", FAULTS)
def test_a_services_fault_is_unscored_under_another_solver_that_scores_errors(fault):
    options = {"score_on_error": True, "fail_on_error": False, "max_tokens": 8000}
    log, _ = evaluate(
        lambda _: FAULTS[fault], [LONG], solver=inspect_ai.solver.generate(), **options
    )
    assert [(math.isnan(s.value), s.reason) for s in scores(log)] == [(True, "unanswered")]


def test_a_time_limit_that_passes_while_the_service_is_silent_leaves_no_score():
    ended = threading.Event()
    try:
        log, _ = evaluate(lambda _: ended.wait() and HIT, time_limit=2)
    finally:
        ended.set()
    assert [(math.isnan(s.value), s.reason) for s in scores(log)] == [(True, "unanswered")]


def test_a_limit_on_tokens_is_the_models_to_keep():
    log, _ = evaluate(lambda _: MISS, token_limit=10)
    assert log.samples[0].limit.type == "token" and scores(log)[0].value == "I"


def test_a_cold_start_is_asked_again_and_leaves_no_turn_behind():
    answers = iter([FAULTS["empty"], HIT])
    log, requests = evaluate(lambda _: next(answers), arguments={"reasoning": "yes"})
    assert scores(log)[0].value == "C" and requests[0] == requests[1]
    assert len(log.samples[0].messages) == 3


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        (overflow(9000), "I"),
        (refusal("It was flagged", code="invalid_prompt"), "I"),
        (Raw(200, completion("", reasoning_content="Hm.")), "I"),
        (Raw(200, completion(HIT, finish=None)), "C"),
    ],
)
def test_what_the_prompt_or_the_model_caused_is_scored(answer, value):
    log, requests = evaluate(lambda _: answer, max_tokens=8000)
    assert [score.value for score in scores(log)] == [value] and len(requests) == 1


def test_another_solver_is_judged_by_its_last_reply():
    [score] = scores(evaluate(lambda _: HIT, solver=inspect_ai.solver.generate())[0])
    assert score.value == "C"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "guess"}, "method must be one of"),
        ({"rounds": 3}, "no option 'rounds'"),
        ({"only": 1975}, "no task '1975'"),
        ({"reasoning": "maybe"}, "auto, yes or no"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(Exception, match=message):
        inspect_task.refute(tasks="starter", **arguments)
