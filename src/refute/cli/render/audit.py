"""Prints what an audit found: the matrix first, the gravest remarks last, and then what to mend."""

import json
from collections import Counter
from collections.abc import Sequence

from refute.cli.render.audit_matrix import show_matrix, show_solutions
from refute.cli.render.terminal import count, one_line, say, table
from refute.core.verdict import cut
from refute.workflows.audit.results import AuditReport, ContestAudit, Remark, Severity, Topic

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold"}
# A remark takes a few lines at most, and a new test a part of a screen.
_MAX_REMARK_CHARACTERS = 300
_MAX_TEST_CHARACTERS = 400
_MAX_QUOTED_BYTES = 80
# Every error is shown. Of a lesser topic, the JSON and the page have the rest.
_MAX_REMARKS = 6
# For each kind of error, what to do and to what.
_ADVICE = {
    Topic.INVALID_TEST: ("mend or remove", "invalid test"),
    Topic.DOUBTFUL_ANSWER: ("check the answer of", "test"),
    Topic.ACCEPTED_FAILS: ("look into", "accepted solution"),
    Topic.SURVIVOR: ("add tests for", "wrong solution"),
}


def show_json(audit: ContestAudit) -> None:
    from refute.workflows.audit.audit_json import as_stored

    print(json.dumps(as_stored(audit).model_dump(), indent=2))


def show_audit(audit: ContestAudit) -> None:
    if len(audit.packages) == 1 and (report := audit.packages[0].report):
        show_solutions(report)
        show_matrix(report)
        _show_covering(report)
        _show_findings(report, report.remarks)
    else:
        _show_contest(audit)
    if not audit.is_whole:
        say("The audit was stopped early, so it may have missed something.", "bold yellow")


def _show_contest(audit: ContestAudit) -> None:
    """Each package's errors and warnings, without its matrix, and then a table."""
    for each in audit.packages:
        say(f"== {one_line(each.name)} ==", "bold cyan")
        if report := each.report:
            _show_findings(report, [r for r in report.remarks if r.topic is not Topic.IDLE_TEST])
        else:
            say(f"It was not audited: {one_line(each.cause or '')}", "bold red")
        say()
    rows = [(each.name, *_figures(each.report)) for each in audit.packages]
    header = ("package", "tests", "wrong caught", "new tests", "errors", "warnings")
    table(header, rows, figures_from=1)


def _figures(report: AuditReport | None) -> tuple[str | int, ...]:
    if not report:
        return ("not audited", "", "", "", "")
    caught = f"{len(report.wrong) - len(report.survivors)} of {len(report.wrong)}"
    faults = report.count(Severity.ERROR), report.count(Severity.WARNING)
    return len(report.tests), caught, len(report.new_tests), *faults


def _show_covering(report: AuditReport) -> None:
    numbers = {s.name: at for at, s in enumerate(report.solutions, 1) if not s.is_accepted}
    if report.covering:
        share = f"{len(report.covering):,} of {len(report.tests):,}"
        say(f"\nTests that catch as much as all ({share}):", "bold")
    for row in (row for row in report.tests if row.name in report.covering):
        caught = ", ".join(str(at) for name, at in numbers.items() if name in row.caught)
        say(f"  {one_line(row.name)}: catches {caught}")


def _show_findings(report: AuditReport, remarks: Sequence[Remark]) -> None:
    for test in report.new_tests:
        texts = {f"\n{test.row.name.capitalize()}:": test.given, "Answer:": test.answer}
        for heading, text in () if test.path else texts.items():
            if text is not None:
                say(heading, "bold")
                say(cut(text, _MAX_TEST_CHARACTERS).rstrip("\n"))
    for topic in reversed(Topic):
        if own := [each for each in remarks if each.topic is topic]:
            _show_topic(topic, own)
    say()
    _conclude(report)


def _show_topic(topic: Topic, remarks: Sequence[Remark]) -> None:
    say(f"\n{topic.heading} ({topic.severity}):", _STYLES[topic.severity])
    shown = remarks if topic.severity is Severity.ERROR else remarks[:_MAX_REMARKS]
    for each in shown:
        say(f"  {one_line(each.subject)}: {cut(one_line(each.text), _MAX_REMARK_CHARACTERS)}")
        texts = {"input": each.given, "output": each.output}
        for name, text in texts.items():
            if text is not None and len(text) <= _MAX_QUOTED_BYTES:
                say(f"    {name}: {repr(text)[1:]}")
    if more := len(remarks) - len(shown):
        say(f"  and {more:,} more, which --json lists")


def _conclude(report: AuditReport) -> None:
    wrong, survivors, new_tests = report.wrong, report.survivors, report.new_tests
    caught = len(wrong) - len(survivors)
    if wrong:
        say(f"The tests catch {caught:,} of {count(len(wrong), 'wrong solution')}.", "bold")
    else:
        say("No wrong solution was run, so nothing shows how much the tests catch.", "bold")
    if new_tests:
        more = sum(report.new_test_for(name) is not None for name in survivors)
        gain = f"would catch {more:,} more" if more else "would break accepted solutions only"
        path = new_tests[0].path
        where = f"Saved in {path.parent}" if path else "--output_dir DIR saves new tests."
        say(f"{count(len(new_tests), 'new test')} {gain}. {where}", "bold")
    found = Counter(each.topic for each in report.remarks)
    steps = [f"{do} {count(found[t], noun)}" for t, (do, noun) in _ADVICE.items() if found[t]]
    warnings = count(report.count(Severity.WARNING), "warning")
    if steps:
        errors = count(report.count(Severity.ERROR), "error")
        say(f"{errors} and {warnings}. To do: {'; '.join(steps)}.", "bold red")
    else:
        say(f"No errors, and {warnings}.", "bold")
