"""Judges a whole predictions file, through its journal, into a results file."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from refute.core.attempt import Method
from refute.core.digest import digest
from refute.core.settings import Settings
from refute.core.verdict import Reason, Verdict
from refute.storage.atomic import is_stream
from refute.storage.journal import journal_path, open_log
from refute.tasks import TaskSet
from refute.workers.evaluator import Evaluator
from refute.workers.scheduling import Work, number_repeats
from refute.workers.session import Session
from refute.workflows.evaluate import results
from refute.workflows.evaluate.predictions import Prediction
from refute.workflows.evaluate.verdict_journal import Journal


@dataclass(frozen=True)
class Summary:
    """`reused` verdicts came from the journal. `first_info` has one example for each reason."""

    reasons: Counter[Reason]
    first_info: dict[Reason, str]
    reused: int


def evaluate_predictions(
    session: Session,
    predictions: Sequence[Prediction],
    tasks: TaskSet,
    output: Path,
    *,
    source: Path | None = None,
    origin: Mapping[str, object] | None = None,
    fresh: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """`source` is the predictions' file, or else `origin` tells the journal what they are.

    With `fresh`, the journal's verdicts are made again.
    """
    machine = session.call(Evaluator.describe)
    known = [each for each in predictions if each.problem_id in tasks]
    work = number_repeats((tasks[p.problem_id], attempt) for p in known for attempt in p.attempts)
    keys = _keys(work, session.settings, machine["fingerprint"])
    # Nothing can lie beside an output such as /dev/stdout.
    is_file = not is_stream(output)
    folder = results.inputs_folder(output if is_file else Path("results"))

    with open_log(journal_path(output) if is_file else None) as log:
        journal = Journal(log)
        log.begin(
            {
                "attempts": len(work),
                "tasks": tasks.describe(),
                "settings": asdict(session.settings),
                "machine": machine,
                **(origin or {"predictions": _origin(predictions, source)}),
            }
        )
        to_do = [i for i, key in enumerate(keys) if fresh or not _is_final(journal, key, folder)]
        summary = Summary(Counter(), {}, reused=len(work) - len(to_do))
        on_progress(summary.reused, len(work))
        made = session.evaluate_all([work[i] for i in to_do])
        for done, (position, verdict) in enumerate(made, start=summary.reused + 1):
            i = to_do[position]
            journal.add(keys[i], work[i].task.problem_id, results.stored_form(verdict, folder))
            on_progress(done, len(work))

        remaining_keys = iter(keys)

        def verdicts(prediction: Prediction) -> Iterator[dict[str, Any]]:
            name = prediction.problem_id
            unknown = (
                None if name in tasks else Verdict(Reason.UNKNOWN_TASK, tasks.why_missing(name))
            )
            for usage in prediction.usages:
                stored = unknown.to_json() if unknown else journal.get(next(remaining_keys))
                assert stored, "every attempt has been journaled"
                reason = Reason(stored["reason"])
                summary.reasons[reason] += 1
                summary.first_info.setdefault(reason, f"{name}: {stored['info']}")
                stored = results.located(stored, folder) or stored
                yield {**stored, "usage": usage} if usage else stored

        results.write_results(output, ((p.problem_id, verdicts(p)) for p in predictions))
    return summary


def _origin(predictions: Sequence[Prediction], source: Path | None) -> dict[str, object]:
    """The model and its settings are named if they are the same for all."""
    made = [each.generated for each in predictions]
    return {
        "path": str(source.absolute()) if source else None,
        "methods": sorted({each.method for each in predictions}),
        "generated": made[0] if made and made.count(made[0]) == len(made) else None,
    }


def _keys(work: Sequence[Work], settings: Settings, fingerprint: object) -> list[str]:
    without_search = replace(settings, randsearch_timeout=1, max_rounds=None)
    contexts = {
        method: digest(fingerprint, without_search if method is Method.STANDARD else settings)
        for method in Method
    }
    tasks = {each.task.problem_id: each.task for each in work}
    digests = {problem_id: digest(task) for problem_id, task in tasks.items()}
    return [
        digest(contexts[w.attempt.method], digests[w.task.problem_id], w.attempt, w.repeat)
        for w in work
    ]


def _is_final(journal: Journal, key: str, folder: Path) -> bool:
    """What the machine got in the way of is tried again."""
    stored = journal.get(key)
    return bool(
        stored and stored["reason"] != Reason.HARNESS_ERROR and results.located(stored, folder)
    )
