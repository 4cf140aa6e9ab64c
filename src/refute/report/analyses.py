"""The paper's analyses, and success by date, wherever the tasks have the columns."""

import statistics
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from refute.core.task import Task
from refute.report import columns
from refute.report.run import Run, all_tasks
from refute.report.stats import Estimate, rate

# Quintiles leave the published set of 324 tasks about 65 in each.
BUCKETS = 5
# Enough to show the published set's thirteen months one by one.
_MAX_PERIODS = 15
_MEASURES: dict[str, Callable[[Task], float | None]] = {
    "problem rating": lambda task: columns.number(task, "problem_rating"),
    "author rating": lambda task: columns.number(task, "author_rating"),
    "tests passed": columns.tests_passed,
    "statement length": columns.statement_length,
    "code length": lambda task: len(task.target.code) if task.target else None,
}
_PERIODS: tuple[Callable[[date], str], ...] = (
    lambda day: f"{day.year}-{day.month:02}",
    lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    lambda day: str(day.year),
)

_Groups = dict[str, list[str]]


@dataclass(frozen=True)
class Group:
    """`rates` has each run's pass@1, or None if it has none of these tasks."""

    label: str
    tasks: int
    rates: list[Estimate | None]


@dataclass(frozen=True)
class Breakdown:
    by: str
    groups: list[Group]


@dataclass(frozen=True)
class SolveRate:
    """The share of the rated `tasks` that a contestant rated `elo` is expected to solve."""

    elo: float
    tasks: int
    value: float
    rates: list[Estimate | None]


def breakdowns(runs: Sequence[Run]) -> list[Breakdown]:
    tasks = all_tasks(runs)
    splits = {by: quantile_buckets(_measured(tasks, of)) for by, of in _MEASURES.items()}
    splits |= {"date": _by_date(tasks), "hacked": _by_hack(tasks), "tag": _by_tag(tasks)}
    return [
        Breakdown(by, [Group(label, len(ids), _rates(runs, ids)) for label, ids in groups.items()])
        for by, groups in splits.items()
        if len(groups) > 1
    ]


def solve_rates(runs: Sequence[Run], elos: Iterable[float]) -> list[SolveRate]:
    ratings = _measured(all_tasks(runs), _MEASURES["problem rating"])
    if not ratings:
        return []
    rates = _rates(runs, list(ratings))
    return [SolveRate(elo, len(ratings), _solved(elo, ratings.values()), rates) for elo in elos]


def _solved(elo: float, ratings: Iterable[float]) -> float:
    # Beyond that exponent the chance is nil, and the power would soon overflow.
    return statistics.fmean(1 / (1 + 10 ** min((rating - elo) / 400, 300)) for rating in ratings)


def quantile_buckets(values: Mapping[str, float]) -> _Groups:
    """Equal values share a bucket, so there may be fewer buckets, and of unequal sizes."""
    if len(values) < BUCKETS:
        return {}
    edges = statistics.quantiles(values.values(), n=BUCKETS, method="inclusive")
    buckets = defaultdict(list)
    for name in sorted(values, key=values.__getitem__):
        buckets[bisect_left(edges, values[name])].append(name)
    return {
        " to ".join(dict.fromkeys(f"{values[name]:.10g}" for name in (ids[0], ids[-1]))): ids
        for ids in buckets.values()
    }


def _rates(runs: Sequence[Run], names: Sequence[str]) -> list[Estimate | None]:
    return [rate(run.scores(1, names)) for run in runs]


def _measured(tasks: Mapping[str, Task], of: Callable[[Task], float | None]) -> dict[str, float]:
    return {name: value for name, task in tasks.items() if (value := of(task)) is not None}


def _grouped(labelled: Iterable[tuple[str, str]]) -> _Groups:
    groups = defaultdict(list)
    for label, name in sorted(labelled):
        groups[label].append(name)
    return groups


def _by_date(tasks: Mapping[str, Task]) -> _Groups:
    days = {name: day for name, task in tasks.items() if (day := columns.day(task))}
    for period in _PERIODS:
        groups = _grouped((period(day), name) for name, day in days.items())
        if len(groups) <= _MAX_PERIODS:
            break
    return groups


def _by_hack(tasks: Mapping[str, Task]) -> _Groups:
    known = ((columns.hacked(task), name) for name, task in tasks.items())
    return _grouped(("yes" if was else "no", name) for was, name in known if was is not None)


def _by_tag(tasks: Mapping[str, Task]) -> _Groups:
    groups = _grouped((tag, name) for name, task in tasks.items() for tag in columns.tags(task))
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))
