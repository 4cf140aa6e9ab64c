"""The programs and conversations behind a run's verdicts, if its predictions can be found."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

from refute.core import fields
from refute.core.errors import RefuteError
from refute.core.verdict import cut
from refute.report.origin import places
from refute.report.run import Run
from refute.storage.records import read_records
from refute.workflows.generate.journal_records import Slot, read_conversations

# A model may think for 50,000 tokens on each of thousands of attempts. The journal has it all.
MAX_PROGRAM_CHARACTERS = 20_000
MAX_MESSAGE_CHARACTERS = 20_000
MAX_THOUGHT_CHARACTERS = 4000


def read_attempts(run: Run) -> dict[str, list[dict[str, Any]]] | None:
    """By task, in the order of the verdicts. None if no file fits these results."""
    for path in places(run.origin.predictions, run.path):
        with suppress(RefuteError):
            stored = _stored(path, run)
            if all(len(stored[name]) >= len(each) for name, each in run.results.items()):
                turns = _conversations(path, run)
                return {
                    n: [_shown(n, attempt, turns) for attempt in stored[n]] for n in run.results
                }
    return None


def _stored(path: Path, run: Run) -> dict[str, list[Any]]:
    """The file's attempts by task, without those of another run that has since replaced it."""
    attempts: dict[str, list[Any]] = defaultdict(list)
    for _, value in read_records(path):
        entry = fields.record(value, "a prediction")
        if not run.origin.generated or entry.get("generated") == run.origin.generated:
            listed = fields.items(entry, "attempts")
            attempts[fields.problem_id(entry)] += [fields.record(a, "an attempt") for a in listed]
    return attempts


def _conversations(predictions: Path, run: Run) -> dict[Slot, list[dict[str, str]]]:
    if isinstance(settings := run.origin.generated.get("settings"), str):
        with suppress(RefuteError):
            return read_conversations(predictions, settings)
    return {}


def _shown(name: str, attempt: Any, turns: dict[Slot, list[dict[str, str]]]) -> dict[str, Any]:
    number = attempt.get("attempt")
    messages = turns.get((name, number), []) if isinstance(number, int) else []
    return {
        "programs": [
            (title, str(part.get("lang")), cut(str(part.get("code")), MAX_PROGRAM_CHARACTERS))
            for key, title in (("generate_inp", "Generator"), ("solve_brute", "Brute force"))
            if isinstance(part := attempt.get(key), dict)
        ],
        "messages": [
            (
                message["role"],
                cut(message["content"], MAX_MESSAGE_CHARACTERS),
                cut(message.get("thoughts", ""), MAX_THOUGHT_CHARACTERS),
            )
            for message in messages
        ],
    }
