"""One run's scores, why it missed, and what it cost."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from refute.core.verdict import Outcome, Reason
from refute.report.origin import Origin
from refute.report.results import ReportVerdict
from refute.report.run import Run
from refute.report.stats import Estimate, Observation, are_independent_trials, rate

_EXAM_NOTE = (
    "In an exam the agent brings its own loop, and may have had more tools than the server's."
)


@dataclass(frozen=True)
class Searches:
    """A candidate is the input at which a search stopped. A share of zero things is None."""

    searches: int
    candidates: int
    false_candidates: int
    wrong_brute_force: int
    invalid_input: int
    false_share_of_searches: float | None
    false_share_of_candidates: float | None


@dataclass(frozen=True)
class Spending:
    """In dollars. `cost_per_refutation` is over the attempts that have a price."""

    input_tokens: int
    output_tokens: int
    cost: float | None
    cost_per_refutation: float | None
    tokens_per_refutation: float | None


@dataclass(frozen=True)
class Scores:
    """`refuted` and `unjudged` count attempts. `judged_only` is pass@1 without the unjudged."""

    name: str
    path: str
    model: str
    method: str
    tools: tuple[str, ...] | None
    tasks: int
    tasks_refuted: int
    attempts: int
    refuted: int
    unjudged: int
    interval: str
    pass_at: dict[int, Estimate]
    judged_only: Estimate | None
    reasons: dict[str, dict[str, int]]
    searches: Searches | None
    usage: Spending | None
    origin: Origin
    notes: tuple[str, ...]


def score(run: Run) -> Scores:
    tallies = list(run.tallies.values())
    verdicts = [verdict for each in run.results.values() for verdict in each]
    largest_k = min((each.attempts for each in tallies if each.attempts), default=1)
    judged = [
        Observation(each.problem, each.refuted / left, left)
        for each in tallies
        if (left := each.attempts - each.unjudged)
    ]
    reasons = Counter((each.outcome, each.reason) for each in verdicts).most_common()
    exam = [_EXAM_NOTE] if run.origin.method == "exam" else []
    return Scores(
        name=run.name,
        path=str(run.path),
        model=run.origin.model,
        method=run.origin.method,
        tools=run.origin.tools,
        tasks=len(tallies),
        tasks_refuted=len(run.refuted),
        attempts=len(verdicts),
        refuted=sum(each.refuted for each in tallies),
        unjudged=sum(each.unjudged for each in tallies),
        interval="wilson" if are_independent_trials(run.scores()) else "bootstrap",
        pass_at={k: found for k in range(1, largest_k + 1) if (found := rate(run.scores(k)))},
        judged_only=rate(judged),
        reasons={o.value: {r: n for (owner, r), n in reasons if owner is o} for o in Outcome},
        searches=_searches(verdicts),
        usage=_spending(verdicts),
        origin=run.origin,
        notes=(*run.notes, *_notes([each.attempts for each in tallies], verdicts), *exam),
    )


def _notes(attempts: Sequence[int], verdicts: Sequence[ReportVerdict]) -> list[str]:
    notes = [] if attempts else ["It holds no results."]
    if empty := attempts.count(0):
        notes.append(f"Tasks with no attempt ({empty:,}) count as not refuted.")
    if len(sizes := set(attempts) - {0}) > 1:
        low, high = min(sizes), max(sizes)
        notes.append(f"Tasks have from {low} to {high} attempts, so k goes up to {low}.")
    if any("outcome" not in each.stored for each in verdicts):
        notes.append("Verdicts in the original tool's form cannot tell unjudged from missed.")
    if findings := sum(each.reason == Reason.UNCONFIRMED for each in verdicts):
        notes.append(
            f"Unconfirmed findings ({findings:,}) count as unjudged: the target failed, but only "
            "a derived spec, or only some of the validators, say that the input is valid."
        )
    for what, having in (
        ("Token counts", sum(bool(each.usage) for each in verdicts)),
        ("Costs", sum("cost" in each.usage for each in verdicts)),
    ):
        if 0 < having < len(verdicts):
            notes.append(f"{what} are known for only {having:,} of {len(verdicts):,} attempts.")
    return notes


def _searches(verdicts: Sequence[ReportVerdict]) -> Searches | None:
    searches = [v for v in verdicts if v.is_search and v.outcome is not Outcome.UNJUDGED]
    if not searches:
        return None
    wrong = sum(each.reason == Reason.FALSE_ALARM for each in searches)
    invalid = sum(each.reason == Reason.INVALID_INPUT for each in searches)
    false = wrong + invalid
    candidates = false + sum(each.success for each in searches)
    shares = _ratio(false, len(searches)), _ratio(false, candidates)
    return Searches(len(searches), candidates, false, wrong, invalid, *shares)


def _spending(verdicts: Sequence[ReportVerdict]) -> Spending | None:
    counted = [each for each in verdicts if each.usage]
    if not counted:
        return None
    priced = [each for each in counted if "cost" in each.usage]
    read = int(sum(each.usage.get("input_tokens", 0) for each in counted))
    written = int(sum(each.usage.get("output_tokens", 0) for each in counted))
    cost = math.fsum(each.usage["cost"] for each in priced)
    return Spending(
        read,
        written,
        cost if priced else None,
        _ratio(cost, sum(each.success for each in priced)),
        _ratio(read + written, sum(each.success for each in counted)),
    )


def _ratio(part: float, whole: int) -> float | None:
    return part / whole if whole else None
