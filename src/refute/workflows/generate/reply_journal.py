"""The journal beside a predictions file: every step of every conversation, as it happens.

A step is a reply with the messages that led to it, or the result of running the model's code. A
conversation follows from its steps alone, so replaying them resumes it with nothing asked twice.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

from refute.storage.journal import Log, Place

# A task's id, and the number of an attempt on it, from 0.
Slot = tuple[str, int]


@dataclass(frozen=True)
class Usage:
    """`cost` is in dollars, or None if no reply had a price."""

    replies: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None

    @classmethod
    def of(cls, reply: Mapping[str, Any]) -> Self:
        return cls(1, reply["input_tokens"], reply["output_tokens"], reply["cost"])

    def __add__(self, other: "Usage") -> "Usage":
        costs = [cost for cost in (self.cost, other.cost) if cost is not None]
        return Usage(
            self.replies + other.replies,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            round(sum(costs), 10) if costs else None,
        )


class ReplyJournal:
    """The records under one digest of settings. Those under any other are kept, and left alone."""

    def __init__(self, log: Log, settings: str) -> None:
        self._log, self._settings = log, settings
        self._steps: dict[tuple[Slot, str], dict[int, Place]] = defaultdict(dict)
        self._answers: dict[Slot, Place] = {}
        self.usage = Usage()
        self.unpriced = Usage()
        self.runs: dict[str, Any] = {}
        self.last_settings: str | None = None
        for record, place in log.records():
            with contextlib.suppress(KeyError, TypeError):
                if "run" in record:
                    self.runs[record["run"]["settings"]] = record["run"]
                    continue
                self.last_settings = record["settings"]
                if record["settings"] == settings:
                    self._note(record, place)

    def step(self, slot: Slot, prompt: str, number: int) -> dict[str, Any] | None:
        place = self._steps.get((slot, prompt), {}).get(number)
        return self._log.read(place) if place else None

    def add(self, slot: Slot, prompt: str, **content: object) -> None:
        """`prompt` is a digest of the conversation's opening."""
        names = {"settings": self._settings, "problem_id": slot[0], "attempt": slot[1]}
        record = {**names, "prompt": prompt, **content}
        self._note(record, self._log.append(record))

    def answers(self) -> Iterator[tuple[Slot, dict[str, Any]]]:
        return ((slot, self._log.read(place)["answer"]) for slot, place in self._answers.items())

    def _note(self, record: Mapping[str, Any], place: Place) -> None:
        slot = (record["problem_id"], record["attempt"])
        if "answer" in record:
            self._answers[slot] = place
        if paid := record.get("reply") or record.get("lost"):
            self.usage += Usage.of(paid)
            self.unpriced += Usage.of(paid) if paid["cost"] is None else Usage()
        if "step" in record:
            self._steps[slot, record["prompt"]][record["step"]] = place


def conversations(
    records: Iterable[Mapping[str, Any]], settings: str
) -> dict[Slot, list[dict[str, str]]]:
    """Each attempt's messages after its opening, with `role`, `content` and perhaps `thoughts`."""
    steps: dict[Slot, dict[int, list[dict[str, str]]]] = defaultdict(dict)
    for record in records:
        with contextlib.suppress(KeyError, TypeError):
            if record["settings"] == settings:
                reply = record["reply"]
                said = {"role": "assistant", "content": reply["text"]}
                said |= {"thoughts": reply["thoughts"]} if reply["thoughts"] else {}
                sent = record["sent"] if record["step"] else []
                steps[record["problem_id"], record["attempt"]][record["step"]] = [*sent, said]
    return {
        slot: [message for number in sorted(turns) for message in turns[number]]
        for slot, turns in steps.items()
    }
