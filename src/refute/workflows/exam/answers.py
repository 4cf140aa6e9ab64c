"""An exam's state, which is its predictions file and nothing else."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import NonNegativeInt, StrictBool

from refute.core import fields
from refute.core.attempt import Method
from refute.core.errors import InputError
from refute.core.validation import Record, validate
from refute.storage.atomic import replace_file
from refute.storage.records import read_records
from refute.workflows.evaluate.predictions import parse_prediction

_ASKED_BY = "exam"
_ADVICE = "Name another --pred_path."


class _State(Record):
    """The keys that an exam adds to an attempt. `prompt` is a digest of the task as shown."""

    rejections: NonNegativeInt
    final: StrictBool
    prompt: str


@dataclass(frozen=True)
class Answer:
    """`attempt` is the last submission in its JSON form, whether or not it was valid."""

    attempt: Mapping[str, Any]
    rejections: int = 0
    final: bool = False


class Answers:
    """`prompts` has a digest of each task. The file's entries for other tasks are kept as they are.

    Raises InputError if the file is not an exam's, or was written for other tasks of these names.
    """

    def __init__(self, path: Path, prompts: Mapping[str, str], tools: Sequence[str]) -> None:
        self._path, self._prompts = path, prompts
        self._generated: dict[str, Any] = {"asked_by": _ASKED_BY, "tools": list(tools)}
        self._answers: dict[str, Answer] = {}
        # Each entry's line, so that a large input is turned into JSON only once.
        self._lines: dict[str, bytes] = {}
        if path.exists() and path.stat().st_size:
            for place, entry in read_records(path):
                self._read(place, entry)

    def get(self, name: str) -> Answer | None:
        return self._answers.get(name)

    def put(self, name: str, answer: Answer, agent: str) -> None:
        """It is on disk when this returns. The first `agent` of a file is named as its model."""
        self._generated.setdefault("model", agent)
        state = _State(rejections=answer.rejections, final=answer.final, prompt=self._prompts[name])
        attempts = [{**answer.attempt, **state.model_dump()}]
        entry: dict[str, Any] = {"problem_id": name, "method": Method.STANDARD}
        entry |= {"attempts": attempts, "generated": self._generated}
        lines = self._lines | {name: json.dumps(entry).encode()}
        with replace_file(self._path) as file:
            file.writelines([b"[\n", b",\n".join(lines.values()), b"\n]\n"])
        self._lines, self._answers[name] = lines, answer

    def _read(self, place: str, entry: Any) -> None:
        prediction = parse_prediction(place, entry)
        name, made = prediction.problem_id, prediction.generated
        if not isinstance(made, dict) or made.get("asked_by") != _ASKED_BY:
            raise InputError(f"{self._path} holds predictions that no exam wrote. {_ADVICE}")
        if len(prediction.attempts) != 1 or name in self._lines:
            raise InputError(f"{place}: an exam has one attempt on each task. {_ADVICE}")
        (attempt,) = entry["attempts"]
        with fields.inside(place):
            state = validate(_State, attempt, "an attempt")
        if state.prompt != self._prompts.get(name, state.prompt):
            raise InputError(f"{self._path} was made when the task {name} was different. {_ADVICE}")
        self._generated = made
        self._answers[name] = Answer(attempt, state.rejections, state.final)
        self._lines[name] = json.dumps(entry).encode()
