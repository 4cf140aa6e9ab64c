"""One audit of a contest, which several tests look at."""

import json
import shutil

import pytest

from refute.workflows.audit.contest import audit_each, open_contest
from refute.workflows.audit.results import AuditReport
from tests.in_process import refute
from tests.schemas.test_schemas import validator
from tests.support import RIGHT_PY, STRICT
from tests.workflows.audit.packages import package

FITS_THE_SAMPLE = "print(6)"
TAKES_FLAGS = f"import sys\n{STRICT}sys.exit(43 if sys.argv[1:] and int(first) > 1 else 42)\n"


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contest")
    package(folder / "c" / "a", {}, accepted=[])
    package(folder / "c" / "b", {}, accepted=[FITS_THE_SAMPLE, RIGHT_PY, f"{RIGHT_PY} "])
    files = {
        "input_validators/check.py": TAKES_FLAGS,
        "data/secret/small/testdata.yaml": "input_validator_flags: small",
    }
    tests = dict.fromkeys(("any/1", "any/2", "small/1"), "2\n1 2\n")
    package(folder / "c" / "c", tests, files=files)
    flags = ("--json", "--output_dir", "new", "--skip", "probes", "--jobs", "1", "--html", "c.html")
    done = refute(folder, "audit", "c", *flags, "--timeout", "600", "--max_rounds", "20")
    return folder, done, json.loads(done.stdout)


def remarks(result, at, topic):
    found = result["packages"][at]["report"]["remarks"]
    return {each["subject"]: each["text"] for each in found if each["topic"] == topic}


def test_a_package_that_cannot_be_read_is_named_and_the_others_go_on(audited):
    _, done, result = audited
    validator("audit").validate(result)
    assert done.returncode == 2 and "could not audit a" in done.stderr
    assert result["refute_format"] == 1 and result["complete"]
    assert result["packages"][0]["cause"].startswith("no accepted solution")
    assert [bool(each["report"]) for each in result["packages"]] == [False, True, True]


def test_the_reference_is_outvoted_on_a_shrunk_input(audited):
    folder, _, result = audited
    ((name, text),) = remarks(result, 1, "accepted_fails").items()
    assert name == "accepted/1.py" and "outvoted by 2.py, 3.py" in text
    count, value = (folder / "new" / "b" / "1-py.in").read_text().split()
    assert "outvoted by 2.py, 3.py" in (folder / "c.html").read_text()
    assert count == "1" and (folder / "new" / "b" / "1-py.ans").read_text() == f"{value}\n"


def test_a_test_must_be_valid_in_its_own_group_and_repeats_only_within_it(audited):
    assert list(remarks(audited[2], 2, "invalid_test")) == ["secret/small/1"]
    assert remarks(audited[2], 2, "idle_test") == {"secret/any/2": "repeats secret/any/1"}


def test_ctrl_c_keeps_the_reports_of_the_earlier_packages(audited):
    def audit(name, _):
        if name == "b":
            raise KeyboardInterrupt
        return AuditReport(name, None, (), ()), None

    with open_contest(audited[0] / "c") as contest:
        result, stop = audit_each(contest, audit)
    assert isinstance(stop, KeyboardInterrupt) and not result.is_whole
    assert [bool(each.report) for each in result.packages] == [True, False, False]


def test_archives_are_audited_only_where_no_package_lies_beside_them(tmp_path):
    folder = package(tmp_path / "p", {})
    shutil.make_archive(tmp_path / "zips" / "p", "zip", folder)
    (tmp_path / "zips" / "broken.zip").write_text("no archive")
    with open_contest(tmp_path / "zips") as contest:
        assert [isinstance(each, str) for each in contest.packages.values()] == [True, False]
    with open_contest(tmp_path) as contest:
        assert list(contest.packages) == ["p"] and len(contest.left_out) == 2
