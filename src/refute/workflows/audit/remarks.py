"""What follows from the matrix alone: faults of tests, votes, verdicts, margins and idle tests."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

from refute.judge.problem_limits import TIME_MARGIN
from refute.tasks.sources.packages.expectation import VERDICTS, Expectation
from refute.workflows.audit.results import AuditReport, Cell, Column, Mark, Remark, Row, Topic

# The Kattis format asks by default that the limit be this many times an accepted solution's time.
_ACCEPTED_MARGIN = 2
# Below this share of the limit, which test is the slowest is mere noise.
_NOTICEABLE_SHARE = 0.1
# Judges differ on whether too much output is a wrong answer or an error.
_VERDICTS = {
    Mark.PASSES: {"AC"},
    Mark.WRONG_ANSWER: {"WA"},
    Mark.CRASH: {"RTE"},
    Mark.TIME_LIMIT: {"TLE"},
    Mark.MEMORY_LIMIT: {"RTE"},
    Mark.OUTPUT_LIMIT: {"WA", "RTE"},
    Mark.NOT_JUDGED: set(VERDICTS),
}
# A vote names this many of the winners, so that it fits on a line.
_MAX_NAMED_VOTERS = 3


def completed(
    report: AuditReport,
    expectations: Mapping[str, Sequence[Expectation]],
    found: Iterable[Remark],
    at_bounds: Set[str] = frozenset(),
) -> AuditReport:
    """The report with its covering tests and all remarks, of which some were `found` on the way.

    Each test `at_bounds` is the first to reach some bound of the spec, so it is not idle.
    """
    remarks = [*found, *_faulty_tests(report), *_lacking(report)]
    for each in report.solutions:
        remarks += _not_judged(report, each.name)
        remarks += _thin_margin(report, each)
        if each.is_accepted:
            remarks += _disagreement(report, each.name)
        elif report.failed_tests(each.name):
            for expectation in expectations.get(each.name, ()):
                remarks += _other_verdict(report, each.name, expectation)
    repeated = {each.subject for each in remarks if each.topic is Topic.IDLE_TEST}
    remarks += [each for each in _idle_tests(report) if each.subject not in repeated | at_bounds]
    ordered = sorted(dict.fromkeys(remarks), key=lambda each: list(Topic).index(each.topic))
    wrong = set(report.wrong)
    covering = cover({row.name: row.caught & wrong for row in report.tests})
    return replace(report, covering=tuple(covering), remarks=tuple(ordered))


def cover(catches: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """A greedy set cover, without the picks that later ones made redundant."""
    left: set[str] = set().union(*catches.values())
    picked = []
    while left:
        picked.append(max(catches, key=lambda name: len(catches[name] & left)))
        left -= catches[picked[-1]]
    for name in list(picked):
        if catches[name] <= set().union(*(catches[other] for other in picked if other != name)):
            picked.remove(name)
    return {name: caught for name, caught in catches.items() if name in picked}


def _faulty_tests(report: AuditReport) -> Iterator[Remark]:
    for row in report.tests:
        if row.invalid:
            yield Remark(Topic.INVALID_TEST, row.name, row.invalid, row.name)
        if row.flaw:
            yield Remark(Topic.DOUBTFUL_ANSWER, row.name, row.flaw, row.name)


def _lacking(report: AuditReport) -> Iterator[Remark]:
    if all(row.is_sample for row in report.tests):
        held = "only its samples" if report.tests else "no tests"
        text = f"it holds {held}. If it generates its tests, do that first"
        yield Remark(Topic.NOT_JUDGED, "the package", text)
    if not report.time_limit:
        text = "the package names none, so no solution is held to one; give --time_limit"
        yield Remark(Topic.NOT_TRIED, "the time limit", text)
    if bare := [r for r in report.tests if r.cells and not (r.has_stored_answer or r.flaw)]:
        text = f"there is none {_on(bare)}, so the accepted solutions' answer is used"
        yield Remark(Topic.NOT_TRIED, "the stored answer", text, bare[0].name)


def _not_judged(report: AuditReport, name: str) -> Iterator[Remark]:
    if rows := report.unjudged_tests(name):
        text = f"{_on(rows)}. {rows[0].cells[name].info}"
        yield Remark(Topic.NOT_JUDGED, name, text, rows[0].name)


def _disagreement(report: AuditReport, name: str) -> Iterator[Remark]:
    """A stored test is named if it has one, or else the smallest new one."""
    new = (test.row for test in sorted(report.new_tests, key=lambda test: len(test.given)))
    if rows := [row for row in (*report.tests, *new) if name in row.caught]:
        text = f"{_on(rows)}, {_vote(report, rows[0], name)}. {rows[0].cells[name].info}"
        yield Remark(Topic.ACCEPTED_FAILS, name, text, rows[0].name)


def _vote(report: AuditReport, row: Row, name: str) -> str:
    marks = {s.name: row.cells[s.name].mark for s in report.solutions if s.is_accepted}
    winners = [each.partition("/")[2] for each, mark in marks.items() if mark is Mark.PASSES]
    named = ", ".join(winners[:_MAX_NAMED_VOTERS])
    if (more := len(winners) - _MAX_NAMED_VOTERS) > 0:
        named += f" and {more} more"
    if row.has_stored_answer:
        return f"against the stored answer and {named}"
    if marks[name] is not Mark.WRONG_ANSWER or not winners:
        return f"unlike {named or 'the reference'}"
    if len(winners) > sum(mark is Mark.WRONG_ANSWER for mark in marks.values()):
        return f"outvoted by {named}"
    return f"it disagrees with {named}, and no majority decides: either may be wrong"


def _other_verdict(report: AuditReport, name: str, rule: Expectation) -> Iterator[Remark]:
    """One remark for each test group with a verdict that is not permitted."""
    rows = [row for row in report.tests if rule.tests is None or row.name in rule.tests]
    verdicts = {row.name: _verdicts(report, cell) for row, cell in _cells(rows, name)}
    odd = [row for row in rows if row.name in verdicts and not verdicts[row.name] & rule.permitted]
    for group in dict.fromkeys(row.group for row in odd):
        own = [row for row in odd if row.group == group]
        got, allowed = _either(verdicts[own[0].name]), _either(rule.permitted)
        text = f"{got} {_on(own)}, where only {allowed} is allowed"
        yield Remark(Topic.OTHER_VERDICT, name, text, own[0].name)
    if verdicts and not any(each & rule.required for each in verdicts.values()):
        where = f"no test of {rule.place}" if rule.place else "no test"
        yield Remark(Topic.OTHER_VERDICT, name, f"{where} gives it {_either(rule.required)}")


def _verdicts(report: AuditReport, cell: Cell) -> set[str]:
    """A run that went on past the limit here may have been stopped by the contest's judge."""
    is_late = report.time_limit and (cell.seconds or 0) > report.time_limit
    if is_late and cell.mark is Mark.PASSES:
        return {"TLE"}
    return _VERDICTS[cell.mark] | ({"TLE"} if is_late else set())


def _thin_margin(report: AuditReport, solution: Column) -> Iterator[Remark]:
    """New tests count too, since the setter may adopt them."""
    name, limit = solution.name, report.time_limit
    cells = list(_cells(report.all_rows, name))
    if not (limit and cells):
        return
    row, cell = max(cells, key=lambda each: each[1].seconds or 0)
    seconds, failures = cell.seconds or 0, {each.mark for _, each in cells if each.mark.is_failure}
    if solution.is_accepted and _ACCEPTED_MARGIN * seconds > limit:
        how = f"over {'the' if seconds > limit else 'half of the'} limit of {limit:g} s"
    # A deadlock counts as passing the time limit, though it takes no time.
    elif failures == {Mark.TIME_LIMIT} and limit <= seconds < TIME_MARGIN * limit:
        how = f"under {TIME_MARGIN:g} times the limit of {limit:g} s, so a faster judge may pass it"
    else:
        return
    yield Remark(Topic.THIN_MARGIN, name, f"{seconds:.2f} s on {row.name}, {how}", row.name)


def _idle_tests(report: AuditReport) -> Iterator[Remark]:
    """Samples are there to be read, and the slowest tests set the time limit."""
    worst = (report.slowest(each.name) for each in report.solutions if each.is_accepted)
    least = _NOTICEABLE_SHARE * (report.time_limit or 1)
    slowest = {row.name for seconds, row in filter(None, worst) if seconds > least}
    for row in report.tests if report.wrong else ():
        if row.cells and not (row.caught or row.unjudged or row.is_sample or row.name in slowest):
            yield Remark(Topic.IDLE_TEST, row.name, "catches no solution", row.name)


def _cells(rows: Iterable[Row], name: str) -> Iterator[tuple[Row, Cell]]:
    return ((row, row.cells[name]) for row in rows if name in row.cells)


def _on(rows: Sequence[Row]) -> str:
    return f"on {rows[0].name}" + (f" and {len(rows) - 1:,} more" if len(rows) > 1 else "")


def _either(verdicts: Iterable[str]) -> str:
    return " or ".join(sorted(verdicts, key=VERDICTS.index))
