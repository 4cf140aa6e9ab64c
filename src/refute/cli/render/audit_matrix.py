"""Prints an audit's solutions with their worst times, and the matrix of tests by solutions."""

from collections.abc import Sequence

from refute.cli.render.terminal import one_line, say, table
from refute.workflows.audit.results import AuditReport, Mark, Row

# With more tests than fit a screen, those of one group with the same results share a line.
_MAX_UNFOLDED_TESTS = 30


def show_solutions(report: AuditReport) -> None:
    rows: list[list[str | int]] = []
    for number, each in enumerate(report.solutions, 1):
        failed, worst = len(report.failed_tests(each.name)), _worst_time(report, each.name)
        rows.append([number, each.name, failed, worst])
    limit = f" of {report.time_limit:g} s" if report.time_limit else ""
    table(["#", "solution", "tests failed", f"worst time{limit}"], rows, figures_from=2)


def show_matrix(report: AuditReport) -> None:
    if not report.all_rows:
        return
    say()
    names = [each.name for each in report.solutions]
    is_folded = len(report.tests) > _MAX_UNFOLDED_TESTS
    alike: dict[object, list[Row]] = {}
    for row in report.tests:
        key = (row.group, *_letters(row, names)) if is_folded else row.name
        alike.setdefault(key, []).append(row)
    lines: list[tuple[str, Sequence[object]]] = [("test", range(1, len(names) + 1))]
    for first, *rest in alike.values():
        lines.append((first.name + (f" +{len(rest)}" if rest else ""), _letters(first, names)))
    lines += [(each.row.name, _letters(each.row, names)) for each in report.new_tests]
    width = max(len(one_line(label)) for label, _ in lines)
    for at, (label, cells) in enumerate(lines):
        shown = " ".join(f"{cell:>{len(str(len(names)))}}" for cell in cells)
        say(f"{one_line(label):{width}}  {shown}".rstrip(), None if at else "bold")
    used = {cell.mark for row in report.all_rows for cell in row.cells.values()}
    legend = [f"{mark.letter} = {mark.words}" for mark in Mark if mark in used]
    legend += ["+N = more tests of its group with these results"] if is_folded else []
    say(f"({', '.join(legend)})")


def _worst_time(report: AuditReport, name: str) -> str:
    if not (slowest := report.slowest(name)):
        return ""
    seconds, row = slowest
    return f"{'>=' if row.cells[name].mark is Mark.TIME_LIMIT else ''}{seconds:.2f} s"


def _letters(row: Row, names: Sequence[str]) -> list[str]:
    if not row.cells:
        return ["invalid" if row.invalid else "no answer"]
    return [row.cells[name].mark.letter if name in row.cells else " " for name in names]
