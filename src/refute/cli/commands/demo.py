"""`refute demo`: judge the bundled predictions on the starter tasks."""

import argparse
import json
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from refute.cli import options as shared
from refute.cli.render.summary import show_summary
from refute.cli.render.terminal import count, progress, say, warn
from refute.core.settings import Settings

if TYPE_CHECKING:
    from refute.tasks import TaskSet

OUTPUT = Path("demo-results.json")
# Enough for the searches that can succeed, and it keeps the others from taking a minute each.
_MAX_ROUNDS = 500


def register(commands: shared.Commands) -> None:
    summary = "judge the bundled predictions on the starter tasks, offline"
    shared.add_machine_flags(shared.add_command(commands, "demo", summary, run))


def run(options: argparse.Namespace) -> int:
    from refute.storage.atomic import check_writable
    from refute.tasks import load_tasks
    from refute.tasks.sources.starter import demo_predictions
    from refute.workers.session import Session
    from refute.workflows.evaluate.judge_predictions import evaluate_predictions
    from refute.workflows.evaluate.predictions import parse_prediction

    check_writable(OUTPUT)
    tasks = load_tasks("starter")
    predictions = [parse_prediction("the demo", entry) for entry in demo_predictions()]
    settings = Settings(max_rounds=_MAX_ROUNDS)
    with Session(shared.machine_of(options), settings, options.jobs) as session:
        warn(f"One attempt on each of {count(len(tasks), 'starter task')}, built on first use.")
        with progress("Judging") as show:
            summary = evaluate_predictions(session, predictions, tasks, OUTPUT, show, fresh=True)
    _show_smallest_counterexample(tasks)
    show_summary(summary, OUTPUT)
    return 0


def _show_smallest_counterexample(tasks: "TaskSet") -> None:
    found = [
        (result["problem_id"], verdict)
        for result in json.loads(OUTPUT.read_bytes())
        for verdict in result["verdicts"]
        if verdict["success"]
    ]
    if not found:
        return
    problem_id, verdict = min(found, key=lambda each: len(each[1]["input"]))
    say(f"A counterexample for {tasks[problem_id].row['title']}", "bold")
    parts = {"input": "Input", "expected": "Expected (reference)", "actual": "Actual (target)"}
    for field, heading in parts.items():
        say(f"  {heading}")
        say(textwrap.indent(verdict[field].rstrip(), "    "), "cyan")
    say(f"  Read the task: refute tasks show {problem_id} --tasks starter\n")
