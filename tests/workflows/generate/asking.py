"""`refute generate` on one task, against a scripted model."""

import json

from tests.in_process import refute
from tests.models.scripted import ScriptedServer
from tests.support import row, verdicts

TASKS = ("--tasks", "tasks.jsonl", "--jobs", "1")


def turn(body):
    return sum(message["role"] == "assistant" for message in body["messages"])


def in_turn(*replies):
    """A model whose last reply repeats."""
    return lambda body: replies[min(turn(body), len(replies) - 1)]


def run(folder, answer, *arguments):
    with ScriptedServer(answer) as server:
        done = refute(folder, *arguments, "--base_url", server.url)
    done.stderr, done.requests = " ".join(done.stderr.split()), server.requests
    return done


def generate(folder, answer, method="zero_shot", *flags, name="m", **columns):
    (folder / "tasks.jsonl").write_text(json.dumps(row(**{"statement": "Add."} | columns)))
    return run(folder, answer, "generate", "--model", name, "--method", method, *TASKS, *flags)


def reasons(folder):
    refute(folder, "eval", "--pred_path", "preds.json", *TASKS)
    return [verdict["reason"] for verdict in verdicts(folder)]


def attempt(folder):
    return json.loads((folder / "preds.json").read_text())[0]["attempts"][0]
