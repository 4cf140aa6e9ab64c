"""The predictions file that `refute generate` extends. It holds only finished attempts."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from refute.core.errors import InputError
from refute.models.methods.registry import OPTIONS
from refute.storage.atomic import is_stream, replace_file
from refute.storage.journal import Header, journal_path, read_journal
from refute.storage.records import read_records
from refute.workflows.generate.journal_records import History, Slot
from refute.workflows.generate.plan import Plan

_ADVICE = "Name another --pred_path, or pass --overwrite to replace it."


class PredictionsFile:
    """`answers` joins the attempts in the journal and in the file, also of tasks not selected.

    `prompts` has the digest of each selected task's opening. Without `overwrite`, attempts that
    were made under another plan or for another prompt raise InputError.
    """

    def __init__(
        self, path: Path, plan: Plan, history: History, prompts: Mapping[str, str], overwrite: bool
    ) -> None:
        self._path, self._plan, self._prompts = path, plan, prompts
        answers, self._holds_void = dict(history.answers), False
        try:
            stored = self._read(history.last_settings)
            sound = {slot: a for slot, a in stored.items() if not history.is_void(slot, a)}
            answers, self._holds_void = answers | sound, len(sound) < len(stored)
            for (name, _), answer in answers.items():
                if not self._is_current(name, answer):
                    raise InputError(f"{path} was made when the task {name} was different.")
        except InputError as error:
            if not overwrite:
                raise InputError(f"{str(error).rstrip('.')}. {_ADVICE}") from None
        self.answers = {slot: a for slot, a in answers.items() if self._is_current(slot[0], a)}

    def write(self) -> None:
        """A run that got nothing, as with a wrong key, only takes out void attempts."""
        if not self.answers and not self._holds_void:
            return
        attempts = defaultdict(list)
        for slot in sorted(self.answers):
            attempts[slot[0]].append(self.answers[slot])
        unselected = [name for name in attempts if name not in self._prompts]
        method, made = self._plan.method.judged_as, self._plan.describe()
        entries = [
            {"problem_id": name, "method": method, "attempts": attempts[name], "generated": made}
            for name in (*unselected, *self._prompts)
            if name in attempts
        ]
        text = json.dumps(entries, indent=1)
        with replace_file(self._path) as file:
            file.write(f"{text}\n".encode())

    def _is_current(self, name: str, answer: Mapping[str, Any]) -> bool:
        return name not in self._prompts or answer.get("prompt") == self._prompts[name]

    def _read(self, last_settings: str | None) -> dict[Slot, dict[str, Any]]:
        """Raises InputError if the file, or with no file the journal, is another run's."""
        path = self._path
        if is_stream(path) or not path.exists() or not path.stat().st_size:
            if last_settings not in (None, self._plan.digest):
                runs = (header.run for header in read_journal(path, Header))
                other = next((run for run in runs if run.get("settings") == last_settings), None)
                raise InputError(f"{journal_path(path)} holds {self._difference(other)}")
            return {}
        stored: dict[Slot, dict[str, Any]] = {}
        for place, entry in read_records(path):
            made = entry.get("generated") if isinstance(entry, dict) else None
            if not isinstance(made, dict) or made.get("settings") != self._plan.digest:
                raise InputError(f"{path} holds {self._difference(made)}")
            assert isinstance(entry, dict)
            try:
                for answer in entry["attempts"]:
                    stored[str(entry["problem_id"]), int(answer["attempt"])] = answer
            except (KeyError, TypeError, ValueError):
                raise InputError(f"{place}: its attempts are not as refute wrote them") from None
        return stored

    def _difference(self, other: object) -> str:
        if not isinstance(other, dict):
            return "something that `refute generate` did not write"
        ours = json.loads(json.dumps(self._plan.identity))
        theirs = other | (other["sampling"] if isinstance(other.get("sampling"), dict) else {})
        ours |= ours.pop("sampling")
        changes = [
            "other prompts"
            if name == "prompts"
            else f"{name.replace('asked_by', 'method')} {theirs.get(name)}, not {value}"
            for name, value in ours.items()
            # Another method's options are no difference worth naming.
            if theirs.get(name) != value and (name in theirs or name not in OPTIONS)
        ]
        return f"predictions made with {'; '.join(changes) or 'other settings'}"
