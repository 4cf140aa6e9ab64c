"""What the formats say of each solution's verdicts, and of each test's validator flags."""

import pytest

from tests.tasks.files import put
from tests.tasks.sources.test_polygon import FILES, XML
from tests.workflows.audit.packages import package, read

TESTS = {"easy/1": "1\n1\n", "hard/1": "1\n2\n", "hard/deep/1": "1\n3\n"}
NEW_FORMAT = {"problem.yaml": "problem_format_version: 2025-09\nlimits: {time_limit: 1}\n"}


def rules(folder, solution):
    return [
        (" ".join(sorted(each.permitted)), " ".join(sorted(each.required)), each.tests)
        for each in read(folder).expectations[solution]
    ]


@pytest.mark.parametrize(
    ("files", "code", "permitted", "required"),
    [
        ({}, "", "AC TLE WA", "TLE"),
        (NEW_FORMAT, "", "AC TLE", "TLE"),
        ({}, "# @EXPECTED_RESULTS@: timelimit, RUN_TIME_ERROR", "AC RTE TLE", "RTE TLE"),
        (
            {"submissions/submissions.yaml": "time_limit_exceeded: {permitted: [TLE]}"},
            "",
            "TLE",
            "TLE",
        ),
    ],
)
def test_a_folders_rule_depends_on_the_format_and_can_be_replaced(
    tmp_path, files, code, permitted, required
):
    folder = package(tmp_path / "p", {}, time_limit_exceeded=[f"pass\n{code}"], files=files)
    assert rules(folder, "time_limit_exceeded/1.py") == [(permitted, required, None)]


@pytest.mark.parametrize(
    ("pattern", "tests"),
    [
        ("secret/hard", ["secret/hard/1", "secret/hard/deep/1"]),
        ("secret/{easy,hard}/1", ["secret/easy/1", "secret/hard/1"]),
        ("secret/*1", []),
    ],
)
def test_a_rule_covers_the_tests_under_its_pattern(tmp_path, pattern, tests):
    files = {"submissions/submissions.yaml": f"rejected/*.py:\n  {pattern}:\n    required: [WA]"}
    folder = package(tmp_path / "p", TESTS, rejected=["pass"], files=files)
    assert rules(folder, "rejected/1.py")[-1] == ("AC RTE TLE WA", "WA", frozenset(tests))


def test_a_test_has_the_flags_of_the_nearest_group(tmp_path):
    files = {"data/secret/hard/testdata.yaml": "input_validator_flags: big"}
    arguments = read(package(tmp_path / "p", TESTS, files=files)).validator_arguments
    assert arguments["secret/hard/deep/1"] == (("big",),) and arguments["secret/easy/1"] == ((),)


def test_polygons_extra_tag_takes_the_place_of_the_main_one_in_its_group(tmp_path):
    tag = '<solution tag="wrong-answer">'
    extra = '<extra-tags><extra-tag group="1" tag="accepted"/></extra-tags>'
    files = FILES | {"problem.xml": XML.replace(tag, tag + extra, 1), "tests/01": "5\n"}
    others, anywhere, group = rules(put(tmp_path / "p", files), "wrong_answer/wa.cpp")
    assert (others[0], others[2]) == ("AC WA", {"tests/01"})
    assert anywhere[1:] == ("WA", None) and (group[0], group[2]) == ("AC", {"tests/02"})


@pytest.mark.parametrize(("tag", "is_held"), [("wrong-answer", False), ("rejected", True)])
def test_polygons_rejected_may_fail_for_time_and_so_has_the_packages_limits(tmp_path, tag, is_held):
    files = FILES | {"problem.xml": XML.replace("wrong-answer", tag)}
    solutions = {each.name: each for each in read(put(tmp_path / "p", files)).solutions}
    assert solutions["wrong_answer/wa.cpp"].has_own_limits == is_held
