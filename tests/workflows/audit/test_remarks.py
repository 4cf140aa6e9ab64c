from collections import defaultdict
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refute.tasks.sources.packages.expectation import FOLDER_RULES
from refute.workflows.audit.remarks import completed, cover
from refute.workflows.audit.results import AuditReport, Cell, Column, Mark, NewTest, Row, Topic


@given(st.dictionaries(st.text("abc", max_size=3), st.sets(st.sampled_from("123456"))))
def test_the_small_set_catches_as_much_as_all_and_needs_each_of_its_tests(catches):
    chosen, everything = cover(catches), set().union(*catches.values())
    assert set().union(*chosen.values()) == everything
    for name in chosen:
        assert set().union(*(chosen[other] for other in chosen if other != name)) != everything


def remarks_on(lines, *, accepted=1, rules=(), new=(), seconds=None, at_bounds=frozenset()):
    """`lines` has each test's letters, for solutions a, b, c and so on. The limit is 1 s."""
    marks, seconds = {mark.letter: mark for mark in Mark}, seconds or {}

    def row(name, letters):
        pairs = zip("abcd", letters, strict=False)
        cells = {f"x/{s}": Cell(marks[each], seconds.get((name, s), 0.01)) for s, each in pairs}
        return Row(name, cells, name.rpartition("/")[0], has_stored_answer=name in lines)

    tests = tuple(row(*each) for each in lines.items())
    kinds = ["accepted"] * accepted + ["rejected"] * 3
    columns = tuple(Column(name, kinds[at], "C") for at, name in enumerate(tests[0].cells))
    new_tests = tuple(NewTest(row("new", letters), b"1", b"1") for letters in new)
    report = completed(AuditReport("", 1, columns, tests, new_tests), {"x/b": rules}, [], at_bounds)
    found = defaultdict(list)
    for each in report.remarks:
        found[each.topic].append(f"{each.subject}: {each.text}".rstrip(". "))
    return found


@pytest.mark.parametrize(
    ("letters", "words"),
    [
        ("W..", "x/a: on new, outvoted by b, c"),
        (".W", "x/b: on new, it disagrees with a, and no majority decides: either may be wrong"),
        (".C", "x/b: on new, unlike a"),
    ],
)
def test_only_a_majority_outvotes(letters, words):
    found = remarks_on({"1": "." * len(letters)}, accepted=len(letters), new=[letters])
    assert found[Topic.ACCEPTED_FAILS] == [words]


def test_a_verdict_that_the_folder_does_not_allow_is_named_for_each_group():
    lines = {"s/a/1": ".C", "s/a/2": ".C", "s/b/1": ".M", "s/c/1": ".?"}
    assert remarks_on(lines, rules=[FOLDER_RULES["wrong_answer"]])[Topic.OTHER_VERDICT] == [
        "x/b: RTE on s/a/1 and 1 more, where only AC or WA is allowed",
        "x/b: RTE on s/b/1, where only AC or WA is allowed",
    ]


def test_a_rule_for_some_tests_looks_at_no_other():
    rule = replace(FOLDER_RULES["time_limit_exceeded"], tests=frozenset(["2"]), place="hard")
    found = remarks_on({"1": ".W", "2": "..", "3": ".T"}, rules=[rule])
    assert found[Topic.OTHER_VERDICT] == ["x/b: no test of hard gives it TLE"]


def test_margins_are_thin_on_both_sides_of_the_limit():
    seconds = {("1", "a"): 0.6, ("1", "b"): 0.4, ("1", "c"): 1.2, ("1", "d"): 1.5}
    first, second = remarks_on({"1": "..TT"}, accepted=2, seconds=seconds)[Topic.THIN_MARGIN]
    assert first == "x/a: 0.60 s on 1, over half of the limit of 1 s"
    assert second.startswith("x/c: 1.20 s on 1, under 1.5 times the limit")


def test_a_deadlock_has_no_thin_margin():
    assert not remarks_on({"1": ".T"})[Topic.THIN_MARGIN]


def test_a_test_adds_nothing_unless_it_may_catch_a_solution_is_the_slowest_or_reaches_a_bound():
    lines = {"1": ".W", "2": "..", "3": "..", "4": ".?", "5": ".."}
    found = remarks_on(lines, seconds={("2", "a"): 0.3}, at_bounds={"5"})
    assert found[Topic.IDLE_TEST] == ["3: catches no solution"]


def test_missing_tests_and_a_missing_time_limit_are_said_and_are_no_error():
    report = completed(AuditReport("", None, (), ()), {}, [])
    tests, limit = report.remarks
    assert (tests.topic, limit.subject) == (Topic.NOT_JUDGED, "the time limit")
    assert "holds no tests" in tests.text and report.is_clean


def test_a_missing_answer_is_said():
    row = Row("1", {"a": Cell(Mark.PASSES)})
    [remark] = completed(
        AuditReport("", 1, (Column("a", "accepted", "C"),), (row,)), {}, []
    ).remarks
    assert (remark.topic, remark.subject, remark.test) == (
        Topic.NOT_TRIED,
        "the stored answer",
        "1",
    )
