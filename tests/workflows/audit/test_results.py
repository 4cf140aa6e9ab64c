from refute.workflows.audit.results import AuditReport, Cell, Column, Mark, Row


def test_only_a_judged_failure_catches_a_solution_and_the_worst_time_names_its_test():
    columns = (Column("a", "accepted", "C"), *(Column(n, "wrong_answer", "C") for n in "bc"))
    first = {"a": Cell(Mark.PASSES, 0.1), "b": Cell(Mark.CRASH), "c": Cell(Mark.NOT_JUDGED)}
    tests = (Row("1", first), Row("2", {"a": Cell(Mark.PASSES, 0.3)}), Row("3", {}, invalid="no"))
    report = AuditReport("Sum", 1.0, columns, tests)
    assert report.survivors == ["c"]
    assert report.slowest("a") == (0.3, tests[1]) and report.slowest("b") is None
