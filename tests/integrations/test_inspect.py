"""The real Inspect, against a scripted model on loopback."""

import itertools
import json
import math
import subprocess
import sys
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
from tests import support
from tests.models.scripted import Raw, ScriptedServer, completion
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


@pytest.mark.parametrize("method", METHODS)
def test_every_method_holds_the_conversation_of_refute_generate(method):
    def answer(request):
        turn = len(request["messages"]) // 2
        if method.startswith("react"):
            run = action("run_code", "print(6 * 7)")
            return [run, action("print_fail_case", prints("invalid")), HIT][turn - 1]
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
