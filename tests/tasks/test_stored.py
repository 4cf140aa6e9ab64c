import json

from refute.tasks import load_tasks
from refute.tasks.sources.packages.opening import Packages
from refute.tasks.stored_tests import row_tests
from tests.tasks.files import put
from tests.tasks.sources import test_library_checker, test_polygon


def stored(folder):
    with Packages(folder) as packages:
        return [(each.name, each.sample, *each.read()) for each in packages.find("p").tests()]


def test_polygon_gives_the_tests_that_it_holds(tmp_path):
    sample = ("tests/02", True, b"1\r\n", b"2\r\n")
    assert stored(put(tmp_path / "p", test_polygon.FILES)) == [sample]
    assert stored(put(tmp_path / "p", {"tests/01": "7"})) == [
        ("tests/01", False, b"7", None),
        sample,
    ]


def test_library_checker_gives_written_and_generated_tests(tmp_path):
    files = test_library_checker.PROBLEM | {"in/max_00.in": "9\n", "out/max_00.out": "18\n"}
    expected = [("example_00", True, b"4\n", None), ("max_00", False, b"9\n", b"18\n")]
    assert stored(put(tmp_path / "p", files)) == expected


def test_a_dump_keeps_the_official_tests_that_fit(tmp_path):
    tests = [{"input": "9" * 30_000, "output": "1"}, None, {"input": "1\r\n2", "output": "3"}]
    common = {"problem_id": "1/A", "programmingLanguage": "Python 3"}
    submissions = [
        common | {"submission_id": verdict, "source": verdict, "verdict": verdict}
        for verdict in ("OK", "WRONG_ANSWER")
    ]
    files = {
        "p.jsonl": json.dumps({"id": "1/A", "official_tests": tests}),
        "s.jsonl": "\n".join(map(json.dumps, submissions)),
        "m.toml": 'base = "open-r1"\nproblems.files = "p.jsonl"\nsubmissions.files = "s.jsonl"',
    }
    (task,) = load_tasks(put(tmp_path, files) / "m.toml").values()
    assert [each.read() for each in row_tests(task.row)] == [(b"1\n2\n", b"3")]
