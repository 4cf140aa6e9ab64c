import pytest

from refute.core.program import Program
from refute.core.task import CheckerProtocol, Example, Interactor
from refute.tasks import load_tasks
from tests.tasks.files import listed
from tests.tasks.sources.test_kattis import GENERATORS, package
from tests.workflows.audit.packages import read

NO_SAMPLES = {"data/sample/1.in": None, "data/sample/1.ans": None}
SECRET = {"data/secret/a.in": "500\n", "data/secret/g/b.in": "7\n", "data/secret/c.in": "\n"}
PLAN = """
data:
  sample:
    data:
      - one: {in: "3", ans: "6"}
      - two: {copy: manual/four}
      - three: manual/four.in
      - four: gen.py 5
"""


def examples_of(folder, changes):
    return listed(package(folder / "p", changes))[0]["p/plus.py"].examples


@pytest.mark.parametrize("settings", ["validation: custom interactive", "type: interactive"])
def test_the_output_validator_of_an_interactive_problem_is_its_interactor(tmp_path, settings):
    changes = {
        "problem.yaml": f"{settings}\nvalidator_flags: strict",
        "output_validators/talk.py": "exit(42)",
        "data/sample/1.interaction": "<1\n>2\n",
    }
    task = listed(package(tmp_path / "p", NO_SAMPLES | SECRET | changes))[0]["p/plus.py"]
    program = Program("exit(42)", "Python 3")
    assert task.interactor == Interactor(program, CheckerProtocol.KATTIS, (("strict",),))
    assert (task.custom_checker, task.examples) == (None, (Example("7\n", ""),))


@pytest.mark.parametrize(
    ("settings", "passes", "only_listens"),
    [
        ("type: multi-pass", 2, True),
        ("type: [interactive, multi-pass]\nlimits: {validation_passes: 3}", 3, False),
    ],
)
def test_a_multi_pass_validator_is_an_interactor_too(tmp_path, settings, passes, only_listens):
    changes = {"problem.yaml": settings, "output_validators/talk.py": "exit(42)"}
    found = listed(package(tmp_path / "p", changes))[0]["p/plus.py"].interactor
    assert (found.passes, found.only_listens) == (passes, only_listens)


def test_samples_that_are_yet_to_be_written_come_from_the_plan(tmp_path):
    copied = {"generators/manual/four.in": "4\n", "generators/manual/four.ans": "8\n"}
    found = examples_of(tmp_path, NO_SAMPLES | SECRET | copied | {GENERATORS: PLAN})
    assert found == (Example("3\n", "6\n"), *[Example("4\n", "8\n")] * 2)


def test_a_sample_with_no_answer_is_left_out_if_another_has_one(tmp_path):
    assert examples_of(tmp_path, {"data/sample/2.in": "5\n"}) == (Example("1\n", "2\n"),)


def test_the_reference_answers_the_examples_if_the_package_does_not(tmp_path):
    tasks = load_tasks(package(tmp_path / "p", NO_SAMPLES | SECRET))
    assert tasks["p/plus.py"].examples == (Example("7\n", "14\n"),)


def test_an_audit_has_the_test_that_stands_in_for_the_samples_once(tmp_path):
    opened = read(package(tmp_path / "p", NO_SAMPLES | SECRET))
    assert [test.name for test in opened.tests] == ["secret/a", "secret/c", "secret/g/b"]


def test_a_package_with_no_small_test_has_no_example(tmp_path):
    assert examples_of(tmp_path, NO_SAMPLES | {"data/secret/a.in": "1" * 20_000}) == ()
