import json
import signal
import zipfile
from pathlib import Path

import pytest

from tests.in_process import refute
from tests.support import OVERFLOW, RIGHT_PY, STRICT, WRONG_PY, start
from tests.workflows.audit.packages import NEEDLE, package, read

SLOW = f"{RIGHT_PY}\nwhile True: pass"


def audit(folder, *flags, source="p", rounds=3000):
    """The time-out is out of reach, so only the rounds end a hunt."""
    budget = ("--timeout", "600", "--max_rounds", str(rounds))
    return refute(folder, "audit", source, "--jobs", "1", "--skip", "probes", *budget, *flags)


def matrix(done):
    lines = [line.split() for line in done.stdout.splitlines()]
    return {w[0]: "".join(w[1:]) for w in lines if w and w[0].startswith(("sample/", "secret/"))}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_a_sound_package_gives_its_matrix_and_the_tests_that_suffice(tmp_path):
    package(
        tmp_path / "p",
        {"big": OVERFLOW, "small": "1\n5\n"},
        wrong_answer=[WRONG_PY, "print(5)"],
        run_time_error=["input(); print(6 // (len(input()) == 5))"],
        time_limit_exceeded=[SLOW],
        files={"submissions/accepted/A.hs": "", "data/secret/same.in": Path("big.in")},
    )
    done = audit(tmp_path)
    rows = {"sample/1": "..W.T", "secret/big": ".WWCT", "secret/small": "...CT"}
    assert done.returncode == 0 and matrix(done).items() >= rows.items()
    assert "as much as all (1 of 4):\n  secret/big: catches 2, 3, 4, 5" in done.stdout
    assert "accepted/A.hs: it is in Haskell" in done.stdout


def test_a_survivor_gets_a_new_test_and_nothing_is_overwritten(tmp_path):
    before = contents(package(tmp_path / "p", {}, wrong_answer=[WRONG_PY, f"{WRONG_PY} ", NEEDLE]))
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "1-py.in").symlink_to(tmp_path / "p" / "data" / "secret.in")
    done = audit(tmp_path, "--output_dir", "new", rounds=1500)
    assert done.returncode == 1 and "1 new test would catch 2 more" in done.stdout
    assert "wrong_answer/3.py: The hunt found nothing" in done.stdout
    count, *values = map(int, (tmp_path / "new" / "1-py-2.in").read_text().split())
    assert count == len(values) and max(values) <= 10**9
    assert int((tmp_path / "new" / "1-py-2.ans").read_text()) == sum(values) >= 2**31
    assert contents(tmp_path / "p") == before


def test_a_slow_solution_gets_the_long_input_that_it_needs(tmp_path):
    slow = f"{RIGHT_PY}\nimport os\nwhile os.fstat(0).st_size > 3000: pass"
    bounded = {"input_validators/check.py": f"{STRICT}assert int(first) <= 2000\nsys.exit(42)\n"}
    package(tmp_path / "p", {}, time_limit_exceeded=[slow], files=bounded)
    done = audit(tmp_path, "--output_dir", "new", "--time_limit", "0.3")
    assert "1 new test would catch 1 more" in done.stdout
    assert (tmp_path / "new" / "1-py.in").stat().st_size > 3000


def test_a_hunt_that_refutes_the_reference_goes_on_with_another(tmp_path):
    total = "n = int(input()); s = sum(map(int, input().split())); "
    accepted = [f"{total}print(s * (n == 3))", RIGHT_PY, f"{RIGHT_PY} "]
    package(tmp_path / "p", {}, accepted=accepted, wrong_answer=[f"{total}print(s % 2**31)"])
    done = audit(tmp_path, rounds=600)
    assert "accepted/1.py: on new test 1" in done.stdout
    assert "wrong_answer/1.py: wrong answer on new test" in done.stdout


def test_faults_of_tests_and_of_accepted_solutions_are_told_apart(tmp_path):
    (tmp_path / "private").write_text("1\n31337\n")
    (tmp_path / "contest.yaml").touch()
    package(
        tmp_path / "p",
        {"big": OVERFLOW, "invalid": "1\n-5\n", "typo": "1\n5\n"},
        accepted=[WRONG_PY, RIGHT_PY],
        files={"data/secret/typo.ans": "6\n", "data/secret/link.in": tmp_path / "private"},
    )
    done = audit(tmp_path)
    assert done.returncode == 1 and matrix(done)["secret/big"] == "W."
    for words in (
        "secret/invalid: AssertionError: out of range",
        "secret/link: secret/link.in leads outside",
        "secret/typo: no accepted solution gives its answer",
        "accepted/1.py: on secret/big, against the stored answer and 2.py. Wrong answer",
    ):
        assert words in done.stdout


def test_a_failure_that_is_this_machines_catches_nothing(tmp_path):
    package(tmp_path / "p", {}, wrong_answer=["import no_such_module"])
    done = audit(tmp_path, rounds=1)
    assert matrix(done)["sample/1"] == ".?" and "The tests catch 0 of 1" in done.stdout
    assert "1.py: a test may well catch it, but its run there could not be judged" in done.stdout


def test_new_tests_are_in_doubt_if_a_validator_cannot_be_run_or_an_answer_is_doubtful(tmp_path):
    files = {"input_validators/a.hs": "", "data/secret/typo.ans": "7\n"}
    package(tmp_path / "p", {"typo": "1\n6\n"}, wrong_answer=["print(6)"], files=files)
    text = audit(tmp_path, rounds=20).stdout
    assert "the new tests: they may be invalid, since" in text
    assert "their answers may be wrong, since that of secret/typo is in doubt" in text
    assert "the probes: they were skipped" in text


def test_a_test_larger_than_a_source_is_read_whole_from_an_archive(tmp_path):
    large = f"420000\n{' '.join(['1000000000'] * 420_000)}\n"
    folder = package(tmp_path / "p", {"large": large}, wrong_answer=[WRONG_PY])
    with zipfile.ZipFile(tmp_path / "p.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in folder.rglob("*.*"):
            archive.write(path, path.relative_to(folder))
    assert matrix(audit(tmp_path, source="p.zip"))["secret/large"] == ".W"


@pytest.mark.parametrize(
    ("source", "flags", "words"),
    [
        ("p", ["--output_dir", "link/new"], "lies in the package"),
        ("p", ["--html", "link/page.html"], "lies in the package"),
        ("p", ["--html", "q/problem.yaml"], "would overwrite"),
        ("p", ["--output_dir", "q/problem.yaml"], "must be a folder"),
        (".", ["--output_dir", "."], "lies in the package"),
        ("q", [], "q: cannot be audited: no accepted solution"),
        ("r", [], "r: no such folder"),
    ],
)
def test_bad_input_is_explained(tmp_path, source, flags, words):
    before = contents(package(tmp_path / "p", {}))
    package(tmp_path / "q", {}, accepted=[])
    (tmp_path / "link").symlink_to("p/data")
    done = audit(tmp_path, *flags, source=source)
    assert done.returncode == 2 and words in done.stderr and contents(tmp_path / "p") == before


def test_ctrl_c_during_the_hunts_keeps_the_report(tmp_path):
    package(tmp_path / "p", {}, wrong_answer=[NEEDLE])
    heeding = ("env", "--default-signal=INT")  # a shell's background job ignores it
    flags = ("--timeout", "600", "--jobs", "1", "--skip", "probes")
    with start(tmp_path, "audit", "p", *flags, before=heeding) as run:
        assert any(line.startswith("Hunting") for line in run.stderr)
        run.send_signal(signal.SIGINT)
        output, errors = run.communicate(timeout=60)
    assert run.returncode == 130 and "Traceback" not in errors and "sample/1  . ." in output
    assert "wrong_answer/1.py: The audit was stopped before its hunt ended" in output
    assert output.endswith("The audit was stopped early, so it may have missed something.\n")


def test_a_sample_from_outside_the_package_seeds_no_hunt(tmp_path):
    (tmp_path / "private").write_text("1\n31337\n")
    (tmp_path / "contest.yaml").touch()
    linked = {"data/sample/2.in": tmp_path / "private", "data/sample/2.ans": "31337\n"}
    opened = read(package(tmp_path / "p", {}, files=linked))
    assert [(e.input, e.output) for e in opened.problem.examples] == [("3\n1 2 3\n", "6\n")]


@pytest.mark.parametrize("shared_files", [False, True])
def test_a_program_outside_the_package_is_read_only_when_asked(tmp_path, shared_files):
    (tmp_path / "contest.yaml").write_text("")
    (tmp_path / "shared.py").write_text(WRONG_PY)
    linked = {"submissions/wrong_answer/a.py": tmp_path / "shared.py"}
    folder = package(tmp_path / "p", {}, files=linked)
    opened = read(folder, shared_files=shared_files)
    assert ("wrong_answer/a.py" in [each.name for each in opened.solutions]) == shared_files


def test_a_page_replaces_nothing_that_came_during_the_audit_and_the_report_stays(tmp_path):
    package(tmp_path / "p", {})
    done = audit(tmp_path, "--html", "out", "--output_dir", "out")
    assert done.returncode == 2 and "would overwrite" in done.stderr and matrix(done)


def test_the_json_names_the_cause_for_a_lone_package_too(tmp_path):
    package(tmp_path / "p", {}, accepted=[])
    done = audit(tmp_path, "--json")
    [entry] = json.loads(done.stdout)["packages"]
    assert done.returncode == 2 and entry["cause"].startswith("no accepted solution")
