"""A model's finished attempts, and the predictions file that holds them and no others."""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from refute.core.digest import digest
from refute.core.errors import InputError
from refute.core.task import Task
from refute.models.chat import Message
from refute.models.client.sampling import Sampling
from refute.models.methods.methods import AskingMethod, opening, why_not_asked
from refute.models.methods.prompts import Prompts
from refute.storage.atomic import is_stream, replace_file
from refute.storage.journal import journal_path
from refute.storage.records import read_records
from refute.workflows.generate.reply_journal import ReplyJournal, Slot

_ADVICE = "Name another --pred_path, or pass --overwrite to replace it."


@dataclass(frozen=True)
class Plan:
    """All that decides what a model is asked. The address is not part of it, since servers move."""

    model: str
    method: AskingMethod
    sampling: Sampling
    prompts: Prompts
    reasoning: bool

    @cached_property
    def identity(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "asked_by": self.method.name,
            "sampling": asdict(self.sampling),
            "reasoning": self.reasoning,
            "prompts": self.prompts.digest,
        }

    @cached_property
    def digest(self) -> str:
        return digest(self.identity)

    def describe(self) -> dict[str, Any]:
        return {**self.identity, "settings": self.digest}

    def opening(self, task: Task) -> list[Message]:
        """Empty for a task that lacks what the method shows."""
        if why_not_asked(self.method, task):
            return []
        return opening(self.method, task, self.prompts, reasoning=self.reasoning)


class Answers:
    """Those of the journal and of the file. A narrower selection of tasks drops none of them."""

    def __init__(
        self,
        plan: Plan,
        path: Path,
        journal: ReplyJournal,
        prompts: Mapping[str, str],
        *,
        overwrite: bool,
    ) -> None:
        self._plan, self._path, self._journal, self._prompts = plan, path, journal, prompts
        self._known = dict(journal.answers())
        try:
            self._known |= self._stored()
            for (name, _), answer in self._known.items():
                if not self._is_current(name, answer):
                    raise InputError(f"{path} was made when the task {name} was different.")
        except InputError as error:
            if not overwrite:
                raise InputError(f"{str(error).rstrip('.')}. {_ADVICE}") from None
            self._known = {s: a for s, a in self._known.items() if self._is_current(s[0], a)}

    def has(self, slot: Slot) -> bool:
        return slot in self._known

    def get(self, slot: Slot) -> dict[str, Any]:
        return self._known[slot]

    def add(self, slot: Slot, attempt: Mapping[str, Any]) -> None:
        prompt = self._prompts[slot[0]]
        self._known[slot] = {**attempt, "attempt": slot[1], "prompt": prompt}
        self._journal.add(slot, prompt, answer=self._known[slot])

    def write(self) -> None:
        """A run that got nothing, as with a wrong key, leaves the file alone."""
        if not self._known:
            return
        attempts = defaultdict(list)
        for slot in sorted(self._known):
            attempts[slot[0]].append(self._known[slot])
        unselected = [name for name in attempts if name not in self._prompts]
        plan = self._plan
        entries = [
            {
                "problem_id": name,
                "method": plan.method.judged_as,
                "attempts": attempts[name],
                "generated": plan.describe(),
            }
            for name in (*unselected, *self._prompts)
            if name in attempts
        ]
        with replace_file(self._path) as file:
            file.write(json.dumps(entries, indent=1).encode() + b"\n")

    def _is_current(self, name: str, answer: Mapping[str, Any]) -> bool:
        return name not in self._prompts or answer.get("prompt") == self._prompts[name]

    def _stored(self) -> dict[Slot, dict[str, Any]]:
        """Raises InputError if the file, or with no file the journal, is another run's."""
        path, journal = self._path, self._journal
        if is_stream(path) or not path.exists() or not path.stat().st_size:
            if journal.last_settings not in (None, self._plan.digest):
                other = journal.runs.get(journal.last_settings or "")
                raise InputError(f"{journal_path(path)} holds {self._difference(other)}")
            return {}
        stored: dict[Slot, dict[str, Any]] = {}
        for place, entry in read_records(path):
            made = entry.get("generated") if isinstance(entry, dict) else None
            if not isinstance(made, dict) or made.get("settings") != self._plan.digest:
                raise InputError(f"{path} holds {self._difference(made)}")
            assert isinstance(entry, dict)
            try:
                stored |= {
                    (str(entry["problem_id"]), int(a["attempt"])): a for a in entry["attempts"]
                }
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
            if theirs.get(name) != value
        ]
        return f"predictions made with {'; '.join(changes) or 'other settings'}"
