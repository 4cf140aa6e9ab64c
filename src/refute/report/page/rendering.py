"""Fills the page's template."""

import math
from collections.abc import Iterable, Sequence

from refute.report import tables
from refute.report.figures import Report, remarks
from refute.report.page import details
from refute.report.page.templates import environment_of, fill
from refute.report.run import Run
from refute.report.stats import Estimate

_SCRIPTS = ("dom.js", "task.js", "table.js")


def render_page(report: Report, runs: Sequence[Run]) -> bytes:
    attempts = [details.read_attempts(run) for run in runs]
    lost = [
        f"{run.name}: Its predictions are gone or have changed, so its programs are not shown."
        for run, found in zip(runs, attempts, strict=True)
        if found is None and run.origin.predictions
    ]
    environment = environment_of(__package__)
    environment.globals["axis_end"] = _axis_end
    for show in (tables.percent, tables.interval, tables.points, tables.p_value):
        environment.filters[show.__name__] = show
    return fill(
        environment,
        "page.html",
        _SCRIPTS,
        report=report,
        tables=tables.summary_tables(report),
        breakdowns=[(each, tables.breakdown_table(report, each)) for each in report.breakdowns],
        remarks=remarks(report) + lost,
        index={"runs": [run.name for run in runs], "rows": details.table_rows(runs)},
        details=details.packed_details(runs, attempts),
    )


def _axis_end(estimates: Iterable[Estimate | None]) -> float:
    """An axis limit that holds every interval, and whose quarters are whole percentages."""
    reach = max((max(each.high, -each.low) for each in estimates if each), default=1.0)
    step = 0.04 if reach <= 0.2 else 0.2
    return max(1, math.ceil(reach / step - 1e-9)) * step
