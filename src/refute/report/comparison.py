"""Several runs side by side: paired differences, overlap, and differences in set-up."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from refute.models.methods.registry import OPTIONS
from refute.report import stats
from refute.report.run import Run
from refute.report.stats import Estimate, Observation

_RULES = ("checker", "limits", "solution_limits", "generator_limits", "runs_per_eval")
_SEARCH_RULES = ("randsearch_timeout", "max_rounds")


@dataclass(frozen=True)
class Pair:
    """The first run's pass@1 minus the second's, on the `tasks` that both have."""

    first: str
    second: str
    tasks: int
    difference: Estimate
    p_value: float
    p_holm: float
    only_first: int
    only_second: int


@dataclass(frozen=True)
class Overlap:
    """`refuted` counts the tasks that any run refuted, `alone` the ids that only one run did."""

    tasks: int
    refuted: int
    union: Estimate | None
    alone: dict[str, list[str]]


def pairs(runs: Sequence[Run]) -> list[Pair]:
    matched = [(a, b, gaps) for a, b in combinations(runs, 2) if (gaps := _gaps(a, b))]
    p_values = [stats.sign_flip_test(gaps) for _, _, gaps in matched]
    return [
        Pair(a.name, b.name, len(gaps), stats.difference(gaps), p, holm, _only(a, b), _only(b, a))
        for (a, b, gaps), p, holm in zip(matched, p_values, stats.holm(p_values), strict=True)
    ]


def _only(run: Run, other: Run) -> int:
    """How many of the tasks that both have only `run` refuted."""
    return len((run.refuted - other.refuted).intersection(other.results))


def overlap(runs: Sequence[Run]) -> Overlap:
    problems = {name: tally.problem for run in runs for name, tally in run.tallies.items()}
    refuters = {name: [run.name for run in runs if name in run.refuted] for name in problems}
    union = [Observation(problems[name], float(bool(by)), 1) for name, by in refuters.items()]
    alone = {run.name: [name for name, by in refuters.items() if by == [run.name]] for run in runs}
    return Overlap(len(problems), sum(map(bool, refuters.values())), stats.rate(union), alone)


def mismatches(runs: Sequence[Run]) -> list[str]:
    """A warning for each thing, other than the attempts, that could move one run's score."""
    warnings = []
    runs = [run for run in runs if run.results]
    if len({frozenset(run.results) for run in runs}) > 1:
        warnings.append("The runs differ in their tasks. Each pair is compared on those it shares.")
    versions = defaultdict(set)
    for run in runs:
        if run.origin.task_digest:
            versions[run.origin.task_count].add(run.origin.task_digest)
    if any(len(digests) > 1 for digests in versions.values()):
        digests = ((r, r.origin.task_digest[:12]) for r in runs if r.origin.task_digest)
        warnings += _difference_warning("task set (by digest)", digests)
    elif len(versions) > 1:
        warnings += _difference_warning("task set", ((r, r.origin.task_source) for r in runs))
    searching = [r for r in runs if any(v.is_search for vs in r.results.values() for v in vs)]
    for rules, among in ((_RULES, runs), (_SEARCH_RULES, searching)):
        for rule in rules:
            known = (run for run in among if rule in run.origin.settings)
            values = ((r, json.dumps(r.origin.settings[rule], sort_keys=True)) for r in known)
            warnings += _difference_warning(rule, values)
    for option in OPTIONS:
        known = (run for run in runs if option in run.origin.generated)
        values = ((run, json.dumps(run.origin.generated[option])) for run in known)
        warnings += _difference_warning(option, values)
    return warnings


def unlike_tools(runs: Sequence[Run]) -> str | None:
    """A warning, if two runs are known to differ in their tools."""
    tools = [run.origin.tools for run in runs if run.results]
    if len({frozenset(each) for each in tools if each is not None}) < 2:
        return None
    return "The runs had different tools, so their scores do not compare the models alone."


def _difference_warning(what: str, values: Iterable[tuple[Run, str]]) -> list[str]:
    groups = defaultdict(list)
    for run, value in values:
        if value:
            groups[value].append(run.name)
    listed = "; ".join(f"{value} in {', '.join(names)}" for value, names in groups.items())
    return [f"The runs differ in {what}: {listed}."] if len(groups) > 1 else []


def _gaps(first: Run, second: Run) -> list[Observation]:
    shared = [name for name in first.results if name in second.results]
    return [
        Observation(a.problem, a.value - b.value, min(a.attempts, b.attempts))
        for a, b in zip(first.scores(1, shared), second.scores(1, shared), strict=True)
    ]
