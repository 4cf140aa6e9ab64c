"""Runs that are killed, starved or damaged. Only processes that a test started are signalled."""

import contextlib
import json
import os
import resource
import signal

import pytest

from tests import support
from tests.in_process import refute
from tests.support import (
    HARMLESS,
    OVERFLOW,
    RIGHT_PY,
    cpp,
    descendants,
    prediction,
    prints,
    processes,
    row,
    save,
    start,
    verdicts,
    wait_for,
)

RANDOM = (
    "import random; n = random.choice([2, 4, 300]); print(n)\n"
    "print(*[random.randrange(10**9) for _ in range(n)])"
)
ROWS = [row(wrong_code=cpp("int"), wrong_code_lang="C++17", correct_cpp=cpp())]
PREDICTIONS = [
    prediction(*[RANDOM] * 30, "1 / 0", "pass"),
    prediction(*[RANDOM] * 4, method="randsearch_oracle"),
]


def comparable(folder):
    """Without what names the folder or the speed."""
    found = verdicts(folder)
    for verdict in found:
        verdict.pop("seconds", None)
        if path := verdict.pop("input_path", None):
            with open(path) as file:
                verdict["input"] = file.read()
    return found


def journaled(folder):
    with contextlib.suppress(FileNotFoundError):
        return (folder / "results.json.journal").read_bytes().count(b'"key"')
    return 0


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert refute(folder, *save(folder, PREDICTIONS, ROWS), "--jobs", "1").returncode == 0
    assert {"agree", "wrong_answer"} < {verdict["reason"] for verdict in verdicts(folder)}
    return comparable(folder)


@pytest.mark.parametrize(
    ("ending", "lines"),
    [
        # Before any verdict, amid the single runs, and amid the searches, which come last.
        *((signal.SIGKILL, lines) for lines in (0, 1, 16, 33)),
        *((signal.SIGINT, lines) for lines in (0, 33)),
        *((signal.SIGTERM, lines) for lines in (8, 35)),
    ],
)
def test_a_killed_run_resumes_to_the_same_verdicts(tmp_path, unbroken, ending, lines):
    command = save(tmp_path, PREDICTIONS, ROWS)
    (tmp_path / "tmp").mkdir()
    env = {"TMPDIR": str(tmp_path / "tmp")}
    with start(tmp_path, *command, env=env) as run:
        wait_for(
            lambda: (tmp_path / "results.json.journal").exists() and journaled(tmp_path) >= lines
        )
        family = descendants(run.pid)
        run.send_signal(ending)
        assert "Traceback" not in run.communicate()[1]
    wait_for(lambda: not family.keys() & processes().keys() and not os.listdir(tmp_path / "tmp"))
    if (tmp_path / "results.json").exists():
        assert comparable(tmp_path) == unbroken

    assert support.refute(tmp_path, *command, env=env).returncode == 0
    assert comparable(tmp_path) == unbroken
    assert journaled(tmp_path) == len(unbroken)
    assert not os.listdir(tmp_path / "tmp") and not list(tmp_path.rglob(".*"))


@pytest.mark.parametrize("victims", ["workers", "everything below"])
def test_what_is_killed_from_outside_is_replaced(tmp_path, unbroken, victims):
    with start(tmp_path, *save(tmp_path, PREDICTIONS, ROWS)) as run:
        wait_for(lambda: journaled(tmp_path) >= 3)
        run.send_signal(signal.SIGSTOP)  # so that all die before any is replaced
        table = processes()
        for pid in descendants(run.pid):
            if victims != "workers" or table.get(pid, (0, 0))[1] == run.pid:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        run.send_signal(signal.SIGCONT)
        run.communicate()
    assert run.returncode == 0 and comparable(tmp_path) == unbroken


@pytest.mark.parametrize(("kills", "reason"), [(1, "agree"), (2, "harness_error")])
def test_a_target_killed_from_outside_is_retried_and_never_a_point(tmp_path, kills, reason):
    slow = (
        "import ctypes, time\nif int(input()) == 2:\n"
        "    ctypes.CDLL(None).prctl(15, b'victim'); time.sleep(1.5)\n"
    )
    rows = [row(wrong_code=slow + RIGHT_PY.removeprefix("input(); "))]
    command = [*save(tmp_path, [prediction(prints(HARMLESS))], rows), "--runs_per_eval", "1"]
    with start(tmp_path, *command) as run:
        killed = set()
        for _ in range(kills):
            (pid,) = wait_for(
                lambda: {p for p, name in descendants(run.pid).items() if name == "victim"} - killed
            )
            os.kill(pid, signal.SIGKILL)
            killed.add(pid)
        run.communicate()
    assert verdicts(tmp_path)[0]["reason"] == reason
    refute(tmp_path, *command)
    assert verdicts(tmp_path)[0]["reason"] == "agree"


def test_a_full_disk_stops_the_run_and_loses_nothing(tmp_path, unbroken):
    command = save(tmp_path, PREDICTIONS, ROWS)
    with start(tmp_path, *command, "--jobs", "1") as run:
        wait_for(lambda: journaled(tmp_path) >= 3)
        size = (tmp_path / "results.json.journal").stat().st_size + 100
        resource.prlimit(run.pid, resource.RLIMIT_FSIZE, (size, size))
        errors = run.communicate()[1]
    assert run.returncode == 3 and "Traceback" not in errors
    assert not (tmp_path / "results.json").exists()
    assert "came from the journal" in refute(tmp_path, *command).stdout
    assert comparable(tmp_path) == unbroken


def test_two_runs_share_a_cache_and_a_damaged_one_is_rebuilt(tmp_path, unbroken):
    env = {"REFUTE_CACHE_DIR": str(tmp_path / "cache")}
    folders = [tmp_path / name for name in "abc"]
    for folder in folders:
        folder.mkdir()
        command = save(folder, PREDICTIONS, ROWS)
    for run in [start(folder, *command, env=env) for folder in folders[:2]]:
        run.communicate()
    for entry in (tmp_path / "cache/builds").iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"%", b"#").replace(b"0", b"1"))
    refute(folders[2], *command, env=env)
    assert [comparable(folder) for folder in folders] == [unbroken] * 3


def test_only_what_changed_is_judged_again(tmp_path):
    def newly_judged(*flags, codes=(HARMLESS, OVERFLOW), **changes):
        before = journaled(tmp_path)
        predictions = [prediction(*map(prints, codes)), prediction("1", problem_id="other")]
        command = save(tmp_path, predictions, [row(), row(problem_id="other", **changes)])
        assert refute(tmp_path, *command, *flags).returncode == 0
        return journaled(tmp_path) - before

    assert newly_judged() == 3
    assert newly_judged("--jobs", "1", "--randsearch_timeout", "9") == 0
    assert newly_judged(codes=("1\n1\n", OVERFLOW, HARMLESS)) == 1
    assert [verdict["success"] for verdict in verdicts(tmp_path)] == [False, True, False, False]
    assert newly_judged(wrong_code=RIGHT_PY) == 1
    assert newly_judged("--checker", "exact") == 3
    assert newly_judged("--fresh") == 3


def test_the_journal_records_the_run_and_a_newer_one_is_left_alone(tmp_path):
    command = save(tmp_path, [prediction("1")])
    refute(tmp_path, *command)
    journal = tmp_path / "results.json.journal"
    run = json.loads(journal.read_text().splitlines()[0])["run"]
    assert run["version"] and run["tasks"]["digest"] and run["machine"]["compilers"]
    assert run["settings"]["solution_limits"]["seconds"] == 30
    journal.write_text('{"journal": 99}\n')
    done = refute(tmp_path, *command)
    assert done.returncode == 2 and "newer" in done.stderr
    assert journal.read_text() == '{"journal": 99}\n'
