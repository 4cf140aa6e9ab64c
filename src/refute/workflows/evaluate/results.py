"""Writes a results file, and the counterexamples that are too long to stand in it."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from refute.core.errors import MachineError
from refute.core.verdict import MAX_TEXT_CHARACTERS, Verdict
from refute.storage.atomic import replace_file


def inputs_folder(output: Path) -> Path:
    return output.absolute().with_suffix(".inputs")


def stored_form(verdict: Verdict, folder: Path) -> dict[str, Any]:
    """The verdict's JSON. A long counterexample is first saved whole, in `folder`."""
    stored = verdict.to_json()
    if verdict.success and verdict.input and len(verdict.input) > MAX_TEXT_CHARACTERS:
        content = verdict.input.encode()
        path = folder / f"{hashlib.sha256(content).hexdigest()[:16]}.txt"
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise MachineError(f"cannot make the folder {folder}: {error.strerror}") from None
        with replace_file(path) as file:
            file.write(content)
        stored["input_path"] = str(path)
    return stored


def located(stored: dict[str, Any], folder: Path) -> dict[str, Any] | None:
    """A stored verdict with its input's path of today, or None if that input is lost."""
    if "input_path" not in stored:
        return stored
    path = folder / Path(stored["input_path"]).name
    return {**stored, "input_path": str(path)} if path.is_file() else None


def write_results(path: Path, results: Iterable[tuple[str, Iterable[Mapping[str, Any]]]]) -> None:
    """One verdict a line, written as they come, so that no run is ever whole in memory."""
    with replace_file(path) as file:
        file.write(b"[")
        for i, (problem_id, verdicts) in enumerate(results):
            opening = (
                f'{"," if i else ""}\n {{"problem_id": {json.dumps(problem_id)}, "verdicts": ['
            )
            file.write(opening.encode())
            for j, verdict in enumerate(verdicts):
                file.write(f"{',' if j else ''}\n  {json.dumps(verdict)}".encode())
            file.write(b"]}")
        file.write(b"\n]\n")
