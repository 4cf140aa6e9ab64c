"""Hunts every task of a set, through the same journal and into the same files as an evaluation."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from refute.core.attempt import Hunt, Method
from refute.core.errors import InputError
from refute.core.fields import MAX_INPUT_CHARACTERS
from refute.core.verdict import Reason
from refute.storage.atomic import replace_file
from refute.tasks import TaskSet
from refute.workers.session import Session
from refute.workflows.evaluate.judge_predictions import Summary, evaluate_predictions
from refute.workflows.evaluate.predictions import Prediction, read_predictions

_GENERATED = {"model": "hunt", "asked_by": "hunt"}


def hunt_tasks(
    session: Session,
    tasks: TaskSet,
    timeout: float,
    output: Path,
    *,
    fresh: bool,
    on_progress: Callable[[int, int], None],
) -> Summary:
    hunts = [Prediction(name, Method.STANDARD, (Hunt(timeout=timeout),), (None,)) for name in tasks]
    origin = {"hunt": {"timeout": timeout, "seed": session.settings.seed}}
    return evaluate_predictions(
        session, hunts, tasks, output, origin=origin, fresh=fresh, on_progress=on_progress
    )


def check_predictions_path(path: Path) -> None:
    """Raises InputError if `write_predictions` would overwrite what a model wrote."""
    held = read_predictions(path) if path.is_file() and path.stat().st_size else []
    if any(each.generated != _GENERATED for each in held):
        raise InputError(f"{path}: it holds predictions that no hunt made; name another file")


def write_predictions(results: Path, path: Path) -> None:
    """A `standard` attempt for each task of a hunt's results."""
    entries = []
    for result in json.loads(results.read_bytes()):
        (verdict,) = result["verdicts"]
        entry = {"problem_id": result["problem_id"], "method": Method.STANDARD}
        entries.append(entry | {"attempts": [_attempt(verdict)], "generated": _GENERATED})
    with replace_file(path) as file:
        file.write(("[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n").encode())


def _attempt(verdict: Mapping[str, Any]) -> dict[str, str]:
    if not verdict["success"] and verdict["reason"] != Reason.UNCONFIRMED:
        return {"error": verdict["info"]}
    whole = verdict.get("input_path")
    given = Path(whole).read_bytes().decode() if whole else verdict["input"]
    if len(given) > MAX_INPUT_CHARACTERS:
        return {"error": f"the find is too long for a predictions file; it is in {whole}"}
    return {"input": given}
