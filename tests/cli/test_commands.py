import json
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from refute.cli import main
from refute.cli.app import parse
from tests import in_process, wheel
from tests.support import (
    HARMLESS,
    LENIENT,
    OVERFLOW,
    prediction,
    prints,
    refute,
    row,
    save,
)

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, which saves starting Python."""
    monkeypatch.chdir(tmp_path)
    handler = signal.getsignal(signal.SIGTERM)

    def run(*arguments):
        try:
            status = main([*map(str, arguments)])
        except SystemExit as ending:
            status = ending.code
        return subprocess.CompletedProcess(arguments, status, *capsys.readouterr())

    yield run
    signal.signal(signal.SIGTERM, handler)


def test_eval_writes_one_verdict_for_each_attempt_in_order(tmp_path):
    large = "print(999); print(*[10**9] * 999)"
    predictions = [
        prediction(prints(HARMLESS), large, "1 / 0"),
        prediction("1", problem_id="absent"),
        prediction(prints(OVERFLOW), problem_id="SUM", method="RandSearch_Oracle"),
        prediction(),
    ]
    save(tmp_path, predictions)
    flags = ["--pred-path=preds.json", "--tasks", "tasks.jsonl", "--output_path", "out/r.json"]
    done = subprocess.run(
        [sys.executable, "-m", "refute.eval", *flags], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and "2 of 5 attempts refuted" in done.stdout
    assert "unjudged  unknown_task" in done.stdout
    results = json.loads((tmp_path / "out/r.json").read_text())
    assert [[v["reason"] for v in result["verdicts"]] for result in results] == [
        ["agree", "wrong_answer", "generator_failed"],
        ["unknown_task"],
        ["wrong_answer"],
        [],
    ]
    cut = results[0]["verdicts"][1]
    assert len(cut["input"]) == 2000 and "[cut" in cut["input"]
    assert Path(cut["input_path"]).read_text() == "999\n" + " ".join(["1000000000"] * 999) + "\n"


def test_a_selection_leaves_other_predictions_out(tmp_path, run):
    names = ["a", "b"]
    command = save(
        tmp_path, [prediction("1", problem_id=n) for n in names], [row(problem_id=n) for n in names]
    )
    assert run(*command, "--only", "b").returncode == 0
    assert [r["problem_id"] for r in json.loads((tmp_path / "results.json").read_text())] == ["b"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--pred_path", "bad.json"], "bad.json"),
        (["--pred_path", "absent.json"], "absent.json"),
        (["--tasks", "absent.jsonl"], "absent.jsonl"),
        (["--output_path", "preds.json"], "overwrite"),
        (["--runs_per_eval", "0"], "above 0"),
        (["--randsearch_timeout", "nan"], "above 0"),
        (["--cxx", "absent++"], "absent++"),
    ],
)
def test_bad_input_exits_2_and_writes_no_results(tmp_path, run, flags, message):
    (tmp_path / "bad.json").write_text(json.dumps([prediction("1"), prediction("1", method="x")]))
    done = run(*save(tmp_path, [prediction("1")]), *flags)
    assert done.returncode == 2 and message in done.stderr
    assert not (tmp_path / "results.json").exists()


def test_the_demo_runs_from_a_wheel_and_writes_nothing_into_it(tmp_path, installed):
    site, before = wheel.site_of(installed), sorted(installed.rglob("*"))
    command = [installed / "bin/refute", "demo"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0 and "Expected (reference)" in done.stdout
    assert sorted(installed.rglob("*")) == before
    demo = tomllib.loads((site / "refute/tasks/sources/starter_set/demo.toml").read_text())
    assert {
        result["problem_id"]: "{outcome}/{reason}".format(**result["verdicts"][0])
        for result in json.loads((tmp_path / "demo-results.json").read_text())
    } == {name: entry["expect"] for name, entry in demo.items()}


def test_tasks_are_imported_listed_and_shown(run):
    imported = run("tasks", "import", "starter", "--output_path", "t.parquet")
    assert "24 tasks" in imported.stdout
    listed = run("tasks", "list", "--tasks", "t.parquet", "--limit", "2").stdout
    name = listed.splitlines()[1].split()[0]
    shown = run("tasks", "show", name, "--tasks", "t.parquet").stdout
    assert "2 tasks" in listed and "## Target" in shown and "## Reference" not in shown


def test_what_users_wrote_stays_text(tmp_path):
    save(tmp_path, [], [row(statement="\x1b[2J[red]\u00e9")])
    flags = ["tasks", "show", "sum", "--tasks", "tasks.jsonl"]
    shown = refute(tmp_path, *flags, env={"PYTHONIOENCODING": "ascii"}).stdout
    assert r"\x1b[2J[red]\xe9" in shown


def test_check_names_obstacles_and_lenient_validators(tmp_path, run):
    rows = [
        row(problem_id="sound"),
        row(problem_id="loose", validator=LENIENT),
        row(problem_id="careless", validator="input()"),
        row(problem_id="broken", wrong_code="import absent"),
    ]
    save(tmp_path, [], rows)
    done = run("tasks", "check", "--tasks", "tasks.jsonl")
    lines = {line.split(":")[0]: line for line in done.stdout.splitlines()}
    assert done.returncode == 1 and "3 of 4" in done.stdout and "sound" not in lines
    assert "target_unusable" in lines["broken"] and "broken elsewhere" in lines["loose"]
    assert all(flaw in lines["careless"] for flaw in ("too few", "too many", "trailing junk"))
    assert run("tasks", "check", "--tasks", "tasks.jsonl", "--limit", "1").returncode == 0


def test_a_program_that_calls_main_keeps_its_own_handler_of_sigterm(tmp_path):
    before = signal.getsignal(signal.SIGTERM)
    assert in_process.refute(tmp_path, "tasks", "list", "--tasks", "starter").returncode == 0
    assert signal.getsignal(signal.SIGTERM) is before


def test_a_value_that_looks_like_flags_keeps_its_dashes():
    options = parse(["hunt", "a.py", "--generator-args", "--size 2 --seed {seed}"])
    assert "--seed" in options.generator_args
