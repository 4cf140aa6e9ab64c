"""Every figure of a report. `--json` prints this as it is, and the other outputs lay it out."""

from collections.abc import Sequence
from dataclasses import dataclass

from refute.core.version import VERSION
from refute.report import analyses, comparison, paper
from refute.report.run import Run
from refute.report.scores import Scores, score
from refute.tasks.loading import DEFAULT_SOURCE


@dataclass(frozen=True)
class Report:
    """`warnings` and `unlike_tools` concern the runs together. Each run has its own `notes`."""

    version: str
    runs: list[Scores]
    pairs: list[comparison.Pair]
    overlap: comparison.Overlap
    breakdowns: list[analyses.Breakdown]
    solve_rates: list[analyses.SolveRate]
    paper: dict[str, dict[str, float]]
    warnings: list[str]
    unlike_tools: str | None


def build_report(runs: Sequence[Run], elos: Sequence[float] = ()) -> Report:
    warnings = comparison.mismatches(runs)
    solve_rates = analyses.solve_rates(runs, elos)
    if elos and not solve_rates:
        warnings.append('--elo needs tasks with a "problem_rating", and none has one.')
    sources = [(run.origin.task_source or run.source).partition("@")[0].casefold() for run in runs]
    return Report(
        version=VERSION,
        runs=[score(run) for run in runs],
        pairs=comparison.pairs(runs),
        overlap=comparison.overlap(runs),
        breakdowns=analyses.breakdowns(runs),
        solve_rates=solve_rates,
        paper=paper.FIGURES if DEFAULT_SOURCE.casefold() in sources else {},
        warnings=warnings,
        unlike_tools=comparison.unlike_tools(runs),
    )


def remarks(report: Report) -> list[str]:
    """Warnings, then notes. A note that several runs share is given once."""
    having: dict[str, list[str]] = {}
    for run in report.runs:
        for note in run.notes:
            having.setdefault(note, []).append(run.name)
    warnings = filter(None, (report.unlike_tools, *report.warnings))
    return [f"Warning: {warning}" for warning in warnings] + [
        f"{'Each run' if len(names) == len(report.runs) > 1 else ', '.join(names)}: {note}"
        for note, names in having.items()
    ]
