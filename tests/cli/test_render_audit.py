from refute.cli.render.audit import show_audit
from refute.workflows.audit.results import (
    AuditReport,
    Cell,
    Column,
    ContestAudit,
    Mark,
    PackageAudit,
    Remark,
    Row,
    Topic,
)


def report():
    cells = {"ok": Cell(Mark.PASSES, 0.25), "bad": Cell(Mark.PASSES, 0.1)}
    tests = tuple(Row(f"{group}/{n}", cells, group) for group in "ab" for n in range(20))
    idle = (Remark(Topic.IDLE_TEST, row.name, "catches no solution") for row in tests)
    columns = Column("ok", "accepted", "C"), Column("bad", "wrong_answer", "C")
    remarks = Remark(Topic.SURVIVOR, "bad", "It was not\x1b hunted"), *idle
    return AuditReport("Sum", 1, columns, tests, remarks=remarks)


def test_many_tests_fit_a_screen_and_the_last_line_says_what_to_do(capsys):
    show_audit(ContestAudit("p", (PackageAudit("p", report()),)))
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 30 and "a/0 +19  . ." in lines and "b/0 +19  . ." in lines
    assert "  and 34 more, which --json lists" in lines and r"  bad: It was not\x1b hunted" in lines
    assert lines[-1] == "1 error and 0 warnings. To do: add tests for 1 wrong solution."


def test_a_contest_ends_with_a_row_for_each_package(capsys):
    packages = PackageAudit("p", report()), PackageAudit("q", cause="no input validator")
    show_audit(ContestAudit("c", packages))
    text = capsys.readouterr().out
    rows = [" ".join(line.split()) for line in text.splitlines()[-2:]]
    assert rows == ["p 40 0 of 1 0 1 0", "q not audited"] and "no input validator" in text


def test_a_package_with_nothing_to_try_does_not_look_well_tested(capsys):
    empty = AuditReport("Sum", 1, (Column("ok", "accepted", "C"),), ())
    show_audit(ContestAudit("p", (PackageAudit("p", empty),)))
    text = capsys.readouterr().out
    assert "No wrong solution was run" in text and "()" not in text
