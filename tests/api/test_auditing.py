import shutil

import pytest

import refute
from refute import InputError
from tests.support import WRONG_PY
from tests.workflows.audit.packages import package

ROUNDS = {"timeout": 600, "max_rounds": 2000, "jobs": 1}


def test_an_audit_proposes_the_test_that_a_package_lacks(tmp_path, capfd):
    package(tmp_path / "sum", {"1": "1\n5\n"}, wrong_answer=[WRONG_PY])
    summary = refute.audit(tmp_path / "sum", output_dir=tmp_path / "new", skip="probes", **ROUNDS)
    assert not summary.ok and capfd.readouterr() == ("", "")
    errors = [(each.topic, each.subject) for each in summary.remarks if each.severity == "error"]
    assert errors == [("survivor", "wrong_answer/1.py")]
    (test,) = summary.new_tests
    assert test.catches == ("wrong_answer/1.py",) and test.path.read_text() == test.input
    assert int(test.output) == sum(map(int, test.input.split()[1:])) >= 2**31
    assert repr(summary) == "<AuditSummary of 'sum': 1 error, 0 warnings, 1 new test>"
    assert "error (survivor): wrong_answer/1.py" in str(summary)
    assert summary.to_json()["packages"][0]["report"]["new_tests"][0]["input"] == test.input


def test_a_contest_with_a_package_that_cannot_be_audited_is_not_ok(tmp_path):
    package(tmp_path / "contest/a", {"1": "1\n5\n"})
    package(tmp_path / "contest/b", {"1": "1\n5\n"}, accepted=(), wrong_answer=[WRONG_PY])
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path / "contest")
    summary = refute.audit(archive, skip=["hunts", "probes"], jobs=1)
    errors = [(each.package, each.topic) for each in summary.remarks if each.severity == "error"]
    assert errors == [("b", "not_audited")] and not summary.ok
    with pytest.raises(InputError, match="b: cannot be audited: no accepted solution"):
        refute.audit(tmp_path / "contest/b")
    with pytest.raises(InputError, match="`output_dir` lies in the package"):
        refute.audit(tmp_path / "contest/a", output_dir=tmp_path / "contest/a/new")


@pytest.mark.parametrize(
    ("source", "keywords", "message"),
    [
        ("absent", {}, "absent: no such folder"),
        (5, {}, "package must be a path"),
        ("absent", {"skip": ["tests"]}, 'skip may hold "hunts" and "probes"'),
        ("absent", {"html": "page.html"}, "no argument 'html'"),
    ],
)
def test_a_wrong_argument_is_named(source, keywords, message):
    with pytest.raises(InputError, match=message):
        refute.audit(source, **keywords)
