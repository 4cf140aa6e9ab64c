"""A report's figures as tables of text, which each output escapes in its own way."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from refute.core.verdict import Outcome
from refute.report import paper
from refute.report.analyses import Breakdown
from refute.report.figures import Report
from refute.report.scores import Scores
from refute.report.stats import Estimate

ABSENT = "-"


@dataclass(frozen=True)
class Table:
    """The first `labels` columns hold text, and the others numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    labels: int = 1


def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{share:.1%}"


def interval(estimate: Estimate | None) -> str:
    if estimate is None:
        return ABSENT
    return f"{estimate.value:.1%} [{estimate.low * 100:.1f}, {estimate.high * 100:.1f}]"


def points(gap: Estimate) -> str:
    return f"{gap.value * 100:+z.1f} [{gap.low * 100:+z.1f}, {gap.high * 100:+z.1f}]"


def p_value(value: float) -> str:
    return "<0.001" if value < 0.001 else f"{value:.3f}"


def tool_list(tools: Sequence[str] | None) -> str:
    return "unknown" if tools is None else ", ".join(tools) or "none"


def summary_tables(report: Report) -> dict[str, Table]:
    """The tables that have rows, by name."""
    makers = (
        *(_scores, _tools, _pass_at, _models, _new_methods, _pairs),
        *(_overlap, _reasons, _searches, _usage, _elo),
    )
    return {make.__name__[1:]: table for make in makers if (table := make(report)).rows}


def all_tables(report: Report) -> list[Table]:
    by_column = [breakdown_table(report, breakdown) for breakdown in report.breakdowns]
    return [*summary_tables(report).values(), *by_column]


def numbered(tables: Sequence[Table], names: list[str]) -> list[Table]:
    """Narrower tables: the first gives each run a number, which then stands for its name."""
    numbers = {name: f"#{i}" for i, name in enumerate(names, 1)}
    scores, *others = tables
    narrow = [replace(scores, rows=[[f"{numbers[r[0]]} {r[0]}", *r[1:]] for r in scores.rows])]
    for table in others:
        if table.header[-len(names) :] == names:
            table = replace(table, header=[*table.header[: -len(names)], *numbers.values()])
        elif table.header[:2] == ["A", "B"]:
            rows = [[numbers[a], numbers[b], *figures] for a, b, *figures in table.rows]
            table = replace(table, rows=rows)
        narrow.append(table)
    return narrow


def breakdown_table(report: Report, breakdown: Breakdown) -> Table:
    rows = [_row(group.label, group.tasks, *group.rates) for group in breakdown.groups]
    return Table(f"pass@1 by {breakdown.by}", [breakdown.by, "tasks", *_names(report)], rows)


def _row(*cells: str | int | Estimate | None) -> list[str]:
    return [
        f"{cell:,}" if isinstance(cell, int) else cell if isinstance(cell, str) else interval(cell)
        for cell in cells
    ]


def _names(report: Report) -> list[str]:
    return [run.name for run in report.runs]


def _scores(report: Report) -> Table:
    header = ["run", "tasks", "attempts", "refuted", "pass@1", "unjudged", "without unjudged"]
    rows = [
        _row(r.name, r.tasks, r.attempts, r.refuted, r.pass_at.get(1), r.unjudged, r.judged_only)
        for r in report.runs
    ]
    caption = "Brackets hold 95% intervals. In pass@1, an unjudged attempt counts as a miss."
    return Table("Scores", header, rows, caption)


def _tools(report: Report) -> Table:
    known = any(run.tools is not None for run in report.runs)
    rows = [[run.name, tool_list(run.tools)] for run in report.runs if known]
    return Table("Tools", ["run", "tools"], rows, labels=2)


def _pass_at(report: Report) -> Table:
    most = max((len(run.pass_at) for run in report.runs), default=0)
    ks = range(1, most + 1) if most > 1 else ()
    rows = [_row(f"pass@{k}", *(run.pass_at.get(k) for run in report.runs)) for k in ks]
    return Table("With k attempts", ["k", *_names(report)], rows)


def _models(report: Report) -> Table:
    """The paper's figures stand only beside runs that may be of its own methods."""
    title = "pass@1 by model and method"
    if not report.paper:
        has_several = sum(bool(run.model) for run in report.runs) > 1
        return _by_method(title, report.runs if has_several else [], {})
    alike = [run for run in report.runs if not _is_new_method(run)]
    credit = f"Rows marked (paper) are from {paper.CITATION}: all 324 tasks, by its own harness."
    return _by_method(title, alike, report.paper if alike else {}, credit)


def _new_methods(report: Report) -> Table:
    runs = [run for run in report.runs if report.paper and _is_new_method(run)]
    caption = "These had other tools than any method of the paper, so its figures do not compare."
    return _by_method("pass@1 of methods that are not in the paper", runs, {}, caption)


def _is_new_method(run: Scores) -> bool:
    return run.tools is not None and run.method not in paper.METHODS


def _by_method(
    title: str, runs: Sequence[Scores], published: Mapping[str, Mapping[str, float]], note: str = ""
) -> Table:
    cells: dict[str, dict[str, str]] = {}
    for run in runs:
        model, method = run.model or run.name, run.method or "unknown"
        row = run.name if method in cells.get(model, ()) else model
        cells.setdefault(row, {})[method] = interval(run.pass_at.get(1))
    for model, shares in published.items():
        cells[f"{model} (paper)"] = {method: percent(share) for method, share in shares.items()}
    used = {method for row in cells.values() for method in row}
    methods = [m for m in paper.METHODS if m in used] + sorted(used - set(paper.METHODS))
    rows = [[model, *(row.get(m, ABSENT) for m in methods)] for model, row in cells.items()]
    return Table(title, ["model", *methods], rows, note)


def _pairs(report: Report) -> Table:
    header = ["A", "B", "tasks", "A - B, points", "p", "p (Holm)", "only A", "only B"]
    rows = []
    for pair in report.pairs:
        test = points(pair.difference), p_value(pair.p_value), p_value(pair.p_holm)
        only = pair.only_first, pair.only_second
        rows.append(_row(pair.first, pair.second, pair.tasks, *test, *only))
    caption = "pass@1 on shared tasks, by a sign-flip test. Holm's p allows for all these pairs."
    return Table("Paired differences", header, rows, caption, labels=2)


def _overlap(report: Report) -> Table:
    all_runs = report.overlap
    rows = [_row(run.name, run.tasks_refuted, len(all_runs.alone[run.name])) for run in report.runs]
    rows.append(_row("union", all_runs.refuted, ABSENT))
    caption = f"The union is {interval(all_runs.union)} of {all_runs.tasks:,} tasks."
    header = ["run", "refuted", "by it alone"]
    return Table("Tasks refuted by any attempt", header, rows if len(rows) > 2 else [], caption)


def _reasons(report: Report) -> Table:
    rows = []
    for outcome in Outcome:
        counts = [Counter(run.reasons[outcome]) for run in report.runs]
        for reason, _ in sum(counts, Counter[str]()).most_common():
            cells = [
                f"{n:,} ({n / run.attempts:.1%})" if (n := count[reason]) else ABSENT
                for run, count in zip(report.runs, counts, strict=True)
            ]
            rows.append([outcome.value, reason, *cells])
    return Table("Attempts by reason", ["outcome", "reason", *_names(report)], rows, labels=2)


def _searches(report: Report) -> Table:
    header = ["run", "searches", "false", "of searches", "of candidates"]
    rows = []
    for run in report.runs:
        if s := run.searches:
            shares = percent(s.false_share_of_searches), percent(s.false_share_of_candidates)
            causes = s.wrong_brute_force, s.invalid_input
            rows.append(_row(run.name, s.searches, s.false_candidates, *shares, *causes))
    return Table("False search candidates", [*header, "wrong brute force", "invalid"], rows)


def _usage(report: Report) -> Table:
    header = ["run", "tokens in", "tokens out", "cost", "tokens / refutation", "cost / refutation"]
    rows = []
    for run in report.runs:
        if u := run.usage:
            tokens = None if u.tokens_per_refutation is None else round(u.tokens_per_refutation)
            each = tokens, _dollars(u.cost_per_refutation)
            rows.append(_row(run.name, u.input_tokens, u.output_tokens, _dollars(u.cost), *each))
    return Table("Tokens and cost", header, rows)


def _elo(report: Report) -> Table:
    rows = [_row(f"{s.elo:g}", s.tasks, percent(s.value), *s.rates) for s in report.solve_rates]
    header = ["Elo", "rated tasks", "would solve", *_names(report)]
    caption = "The solve rate that the rating predicts, beside each run's pass@1 on those tasks."
    return Table("Solving and refuting", header, rows, caption)


def _dollars(amount: float | None) -> str:
    return ABSENT if amount is None else f"${amount:,.{2 if amount >= 1 else 4}f}"
