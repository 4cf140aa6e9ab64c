"""Hunts every task of a set, through the same journal and into the same files as an evaluation."""

import base64
import json
import zlib
from collections.abc import Callable
from pathlib import Path

from refute.core.attempt import Hunt, Method
from refute.core.errors import InputError
from refute.core.verdict import Reason
from refute.storage.atomic import replace_file
from refute.tasks import TaskSet
from refute.workers.session import Session
from refute.workflows.evaluate.judge_predictions import Summary, evaluate_predictions
from refute.workflows.evaluate.predictions import Prediction, read_predictions

_GENERATED = {"model": "hunt", "asked_by": "hunt"}
# A source may have at most 4 MiB, and a test of the largest size often has more.
_MIN_COMPRESSED_BYTES = 100_000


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
    """A `standard` attempt that prints each counterexample in a hunt's results."""
    entries = []
    for result in json.loads(results.read_bytes()):
        (verdict,) = result["verdicts"]
        attempt: dict[str, object] = {"error": verdict["info"]}
        if verdict["success"] or verdict["reason"] == Reason.UNCONFIRMED:
            whole = verdict.get("input_path")
            given = Path(whole).read_bytes() if whole else verdict["input"].encode()
            attempt = {"generate_inp": {"code": _printer(given), "lang": "Python 3"}}
        entry = {"problem_id": result["problem_id"], "method": Method.STANDARD}
        entries.append(entry | {"attempts": [attempt], "generated": _GENERATED})
    with replace_file(path) as file:
        file.write(("[\n" + ",\n".join(map(json.dumps, entries)) + "\n]\n").encode())


def _printer(given: bytes) -> str:
    if len(given) < _MIN_COMPRESSED_BYTES:
        return f"import sys\nsys.stdout.buffer.write({given!r})\n"
    packed = base64.b85encode(zlib.compress(given))
    unpacked = f"zlib.decompress(base64.b85decode({packed!r}))"
    return f"import base64, sys, zlib\nsys.stdout.buffer.write({unpacked})\n"
