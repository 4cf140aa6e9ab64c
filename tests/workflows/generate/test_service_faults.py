"""A service's fault is never scored, and the next run ends with the score that the model earned."""

import json
from unittest import mock

import pytest

from refute.models.chat import Finish, Reply
from tests.models import services
from tests.models.scripted import Raw, completion
from tests.support import (
    HARMLESS,
    OVERFLOW,
    RIGHT_PY,
    STRICT,
    WRONG_PY,
    action,
    prints,
    row,
)
from tests.workflows.generate.asking import attempt, generate, in_turn, reasons, run, turn

ANSWER, DRAFT = (action("print_fail_case", prints(text)) for text in (OVERFLOW, HARMLESS))
TURNS = {
    "zero_shot": [ANSWER],
    # A fault in the second turn must not leave the first turn's program as the attempt.
    "react": [DRAFT, ANSWER],
    "randsearch_repair": [
        action("generate_tc", "print(1); print(-5)") + action("solve_brute", RIGHT_PY),
        action("generate_tc", "print(3); print(*__import__('random').sample(range(10**9), 3))"),
    ],
}
FAULTS = {
    "spent budget": (services.SPENT_BUDGET, "raise the key's budget"),
    "routing block": (services.ROUTING_BLOCK, "providers and guardrails"),
    "full cache": (services.FULL_CACHE, "lower --concurrency"),
}
each_fault = pytest.mark.parametrize(("fault", "advice"), FAULTS.values(), ids=FAULTS)


@pytest.fixture(autouse=True)
def no_backoff(monkeypatch):
    monkeypatch.setattr("refute.models.client.retries.MAX_BACKOFF", 0.001)


def model(method):
    return in_turn(*TURNS[method])


def replying(*replies):
    """Stands in for the first release's client, which took these for the model's replies."""
    return mock.patch("refute.models.client.openai_chat.Client.ask", side_effect=replies)


def stored_error(finish, message, status):
    return Reply("", finish=finish, detail=f"{message} (status {status})")


@pytest.mark.parametrize(
    ("method", "fault", "advice"),
    [
        *((method, *fault) for method in ("zero_shot", "react") for fault in FAULTS.values()),
        ("randsearch_repair", *FAULTS["spent budget"]),
    ],
)
def test_a_fault_is_left_to_do_and_only_its_turn_is_asked_again(tmp_path, method, fault, advice):
    last, healthy = len(TURNS[method]) - 1, model(method)
    first = generate(tmp_path, lambda body: fault if turn(body) == last else healthy(body), method)
    assert first.returncode == 3 and advice in first.stderr
    assert not (tmp_path / "preds.json").exists()
    second = generate(tmp_path, healthy, method)
    assert second.returncode == 0 and list(map(turn, second.requests)) == [last]
    assert reasons(tmp_path) == ["wrong_answer"]


@pytest.mark.parametrize("method", ["zero_shot", "react"])
def test_a_cut_prompt_is_asked_again_of_a_larger_context(tmp_path, method):
    long = {"method": method, "statement": "Add the numbers. " * 800}
    first = generate(tmp_path, services.ollama(model(method), 4096), **long)
    assert first.returncode == 3 and "OLLAMA_CONTEXT_LENGTH" in first.stderr
    assert not (tmp_path / "preds.json").exists()
    assert generate(tmp_path, services.ollama(model(method), 32768), **long).returncode == 0
    assert reasons(tmp_path) == ["wrong_answer"]


@pytest.mark.parametrize("method", ["zero_shot", "react"])
@pytest.mark.parametrize(
    ("service", "name", "change"),
    [
        (lambda answer: services.vllm(answer, 32768), "qwq", "max_tokens is lowered"),
        (services.anthropic, "claude", "top_p is left out"),
    ],
    ids=["vllm", "anthropic"],
)
def test_a_mended_request_is_announced_and_recorded(tmp_path, service, name, change, method):
    first, second = (
        generate(tmp_path, service(model(method)), method, name=name) for _ in range(2)
    )
    assert first.returncode == 0 and change in first.stderr and change in second.stdout
    assert second.requests == [] and change in attempt(tmp_path)["adjustments"][0]
    assert reasons(tmp_path) == ["wrong_answer"]


@pytest.mark.parametrize(
    "answer",
    [
        lambda body: services.MODERATION,
        services.vllm(model("zero_shot"), 100),
        lambda body: f"[THINK]{ANSWER}[/THINK]I give up.",
        lambda body: Raw(200, completion([{"type": "thinking", "thinking": [{"text": ANSWER}]}])),
    ],
    ids=["moderation", "long prompt", "draft", "draft in a chunk"],
)
def test_what_is_the_models_or_the_prompts_counts_and_is_not_asked_again(tmp_path, answer):
    first, second = (generate(tmp_path, answer, name="qwq") for _ in range(2))
    assert first.returncode == 0 and second.requests == []
    assert reasons(tmp_path) == ["no_answer"]


def test_the_pin_of_r1_leaves_its_settings_as_they_were_released(tmp_path):
    first, second = (
        generate(tmp_path, model("zero_shot"), name="deepseek/deepseek-r1") for _ in range(2)
    )
    assert "provider" in first.requests[0] and second.requests == []
    (entry,) = json.loads((tmp_path / "preds.json").read_text())
    assert entry["generated"]["settings"] == "c3b02175158c56536abbf23d7b919f72"
    assert reasons(tmp_path) == ["wrong_answer"]


@pytest.mark.parametrize(
    ("reply", "lost"),
    [
        (stored_error(Finish.REFUSED, "Budget limit exceeded", 403), None),
        (stored_error(Finish.REFUSED, "No provider is allowed", 403), "preds.json"),
        (
            stored_error(Finish.CONTEXT_FULL, "Context size has been exceeded.", 500),
            "preds.json.journal",
        ),
        (stored_error(Finish.CONTEXT_FULL, "maximum context length is 52000 tokens", 400), None),
    ],
)
def test_a_fault_that_the_release_stored_is_not_scored_and_is_asked_again(tmp_path, reply, lost):
    with replying(reply):
        generate(tmp_path, str, name="qwq")
    assert reasons(tmp_path) == ["harness_error"]
    if lost:
        (tmp_path / lost).unlink()
    again = [generate(tmp_path, model("zero_shot"), name="qwq") for _ in range(2)]
    assert [len(each.requests) for each in again] == [1, 0]
    assert reasons(tmp_path) == ["wrong_answer"]


@pytest.mark.parametrize(
    "reply",
    [
        stored_error(Finish.REFUSED, "Your input was flagged", 403),
        stored_error(Finish.CONTEXT_FULL, "no | context_length_exceeded", 400),
    ],
)
def test_a_stored_refusal_of_one_prompt_stands(tmp_path, reply):
    with replying(reply):
        generate(tmp_path, str)
    assert generate(tmp_path, str).requests == [] and reasons(tmp_path) == ["no_answer"]


def test_a_refusal_in_the_words_of_a_stored_fault_is_a_miss(tmp_path):
    refusal = Raw(200, completion(None, refusal="Overloaded (status 503)"))
    runs = [generate(tmp_path, lambda body: refusal) for _ in range(2)]
    assert [len(each.requests) for each in runs] == [1, 0]
    assert reasons(tmp_path) == ["no_answer"]


@pytest.mark.parametrize(
    "replies",
    [
        [Reply(DRAFT), stored_error(Finish.REFUSED, "Budget limit exceeded", 403)],
        [Reply("Which problem?", input_tokens=2048), Reply(DRAFT), Reply(DRAFT)],
    ],
    ids=["error", "cut prompt"],
)
def test_an_agent_goes_on_from_a_stored_fault(tmp_path, replies):
    long = {"method": "react", "statement": "Add the numbers. " * 800}
    with replying(*replies):
        generate(tmp_path, str, **long)
    assert attempt(tmp_path)["generate_inp"]["code"] == prints(HARMLESS)
    healthy = model("react")
    generate(tmp_path, lambda body: services.SPENT_BUDGET if turn(body) else healthy(body), **long)
    assert json.loads((tmp_path / "preds.json").read_text()) == []
    again = [generate(tmp_path, healthy, **long) for _ in range(2)]
    assert [list(map(turn, each.requests)) for each in again] == [[1], []]
    assert reasons(tmp_path) == ["wrong_answer"]


def test_a_stored_reply_is_read_again_for_nothing(tmp_path):
    misread = {"generate_inp": {"code": prints(HARMLESS), "lang": "Python 3"}}
    with mock.patch("refute.models.methods.attempt.attempt_from_actions", return_value=misread):
        generate(tmp_path, lambda body: f"{ANSWER}[THINK]{DRAFT}")
    assert generate(tmp_path, str).requests == [] and reasons(tmp_path) == ["wrong_answer"]


def tool_writer(body):
    system = body["messages"][0]["content"]
    if "hack bait" in system:
        return "<verdict>bait</verdict>"
    if "solve_brute" in system:
        return action("solve_brute", RIGHT_PY)
    if "validate_input" in system:
        return action("validate_input", STRICT)
    return "```\nn: 1..9\na[n]: 0..10^9\n```\nIt accepts:\n```\n1\n5\n```" if turn(body) else "Hm."


@pytest.mark.parametrize(
    ("command", "requests", "shown", "fault", "advice"),
    [
        *((["spec"], 1, "# model", *fault) for fault in FAULTS.values()),
        (["hunt", "wrong.py", "--max_rounds", "300"], 2, "finding", *FAULTS["routing block"]),
    ],
)
def test_spec_and_hunt_stop_and_go_on(tmp_path, command, requests, shown, fault, advice):
    files = {"wrong.py": WRONG_PY, "s.md": "Add.", "1.in": "3\n1 2 3\n", "1.ans": "6\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    command = [*command, "--statement", "s.md", "--example", "1.in", "--model", "m"]
    first = run(tmp_path, lambda body: fault if turn(body) else tool_writer(body), *command)
    assert first.returncode == 3 and advice in first.stderr
    second = run(tmp_path, tool_writer, *command)
    assert shown in second.stdout and len(second.requests) == requests
    if command[0] == "spec":
        assert len(run(tmp_path, tool_writer, *command).requests) == 2


def curate(folder, answer):
    (folder / "in.jsonl").write_text(json.dumps(row()))
    flags = ["--tasks", "in.jsonl", "--output_path", "out.jsonl", "--model", "m", "--jobs", "1"]
    return run(folder, answer, "tasks", "curate", *flags, "--skip", "blind")


@each_fault
def test_curation_decides_nothing_on_a_fault(tmp_path, fault, advice):
    first = curate(tmp_path, lambda body: fault)
    assert first.returncode == 3 and advice in first.stderr
    assert [len(curate(tmp_path, tool_writer).requests) for _ in range(2)] == [1, 0]
    assert json.loads((tmp_path / "out.jsonl.decisions.jsonl").read_text())["step"] == "bait"


def test_curation_asks_again_for_a_stored_fault(tmp_path):
    with replying(stored_error(Finish.REFUSED, "Budget limit exceeded", 403)):
        curate(tmp_path, str)
    (tmp_path / "out.jsonl").unlink()
    assert [len(curate(tmp_path, tool_writer).requests) for _ in range(2)] == [1, 0]
