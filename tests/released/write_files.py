"""Writes the stored files into a new folder, with whichever refute is installed. See README.md."""

import json
import sys
import threading
from pathlib import Path

import refute
from tests import support
from tests.models.scripted import HANG_UP, ScriptedServer
from tests.released import surface
from tests.released.model import CURATE, EVAL, GENERATE, answer
from tests.support import LENIENT, OVERFLOW, RIGHT_PY, STRICT, WRONG_PY, prints, row

PYTHON = "Python 3"
CHECKER = """import sys
from near import near
sys.exit(42 if near(float(input()), float(open(sys.argv[2]).read()), float(sys.argv[4])) else 43)
"""
TASKS = [
    row(
        statement="Add the numbers a\u2081 \u2026 a\u2099.\n\n- No tricks.\n- Na\u00efve is fine.",
        input="n, then n numbers from 0 to $10^9$.",
        output="Their sum.",
        note="1 + 2 + 3 = 6.",
        time_limit=2000,
        memory_limit=256,
        date="2024-06-30",
        problem="adding",
        title="Sum",
        source="Stored files",
        source_url="https://example.org/sum",
        authors="A model",
        licence="MIT",
        problem_rating=1300,
        own_column={"tags": ["math"], "weight": 0.5},
    ),
    row(
        problem_id="long",
        statement="Add the numbers.",
        examples=[{"input": "3\n1 2 3\n", "output": "6\n"}, {"input": "1\n0\n", "output": "0\n"}],
        wrong_code="from adding import add\ninput(); print(add(input().split()[:1000]))",
        wrong_files=[{"name": "adding.py", "code": "def add(a): return sum(map(int, a))"}],
        correct_python="from total import total\ninput(); print(total(input()))",
        correct_files=[{"name": "total.py", "code": "total = lambda s: sum(map(int, s.split()))"}],
        correct_lang=PYTHON,
        correct_name="right.py",
        other_correct=[{"code": RIGHT_PY, "lang": PYTHON, "files": []}],
        validator=f"{STRICT}from status import VALID\nsys.exit(VALID)",
        validator_lang=PYTHON,
        validator_exit=42,
        validator_files=[{"name": "status.py", "code": "VALID = 42"}],
        extra_validators=[{"validator": LENIENT, "validator_lang": PYTHON}],
        input_validator_flags=[["small"], []],
        checker="tokens ignore_case",
        date="2025-01-15",
        own_column="text, so parquet must store this column as JSON",
    ),
    row(
        problem_id=1975,
        statement="Print the mean.",
        example_output="2.0\n",
        wrong_code="n = int(input()); print(sum(map(int, input().split())) // n)",
        correct_python="n = int(input()); print(sum(map(int, input().split())) / n)",
        checker="kattis",
        checker_code=CHECKER,
        checker_lang=PYTHON,
        checker_files=[{"name": "near.py", "code": "near = lambda a, b, e: abs(a - b) <= e"}],
        checker_flags=[["0.001"]],
        several_answers=True,
    ),
]
UNVALIDATED = {"statement": "Add the numbers.", "validator": None, "date": "2025-02-01"}
CANDIDATES = [
    row(problem_id="honest", tests=[{"input": OVERFLOW, "output": "3000000000\n"}], **UNVALIDATED),
    row(problem_id="sly", wrong_code=f"{WRONG_PY}  # sly", **UNVALIDATED),
    row(problem_id="weak", wrong_code="print(6)", **UNVALIDATED),
    row(problem_id="easy", problem_rating=800),
]


def run(folder, *arguments):
    print("refute", *arguments)
    done = support.refute(folder, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def kill_when(condition, folder, *arguments):
    print("refute", *arguments, "(killed)")
    with support.start(folder, *arguments) as process:
        support.wait_for(condition)
        process.kill()


def write_tasks(folder):
    for name, rows in {"rows.jsonl": TASKS, "candidates.jsonl": CANDIDATES}.items():
        (folder / name).write_text("".join(f"{json.dumps(each)}\n" for each in rows))
    for name in ("tasks.jsonl", "tasks.parquet"):
        run(folder, "tasks", "import", "rows.jsonl", "--output_path", name)
    (folder / "rows.jsonl").unlink()
    for trainer in ("trl", "verl"):
        flags = ["--tasks", "tasks.jsonl", "--only", "sum", "--output_dir", trainer]
        run(folder, "export", "--format", trainer, *flags)


def write_finished_runs(folder):
    with ScriptedServer(answer) as server:
        asking = ["--base_url", server.url]
        for method, flags in {"zero_shot": [], "react": [], "randsearch": ["--limit", "1"]}.items():
            predictions = ["--pred_path", f"{method}.json"]
            run(folder, *GENERATE, "--method", method, *predictions, *flags, *asking)
            results = ["--output_path", f"{method}-results.json", "--max_rounds", "100"]
            run(folder, *EVAL, *predictions, *results)
        run(folder, *CURATE, *asking)


def write_killed_runs(folder):
    reached, killed = threading.Event(), threading.Event()

    def stall_in_the_second_conversation(request):
        if len(server.requests) <= 5:
            return answer(request)
        reached.set()
        killed.wait()
        return HANG_UP

    with ScriptedServer(stall_in_the_second_conversation) as server:
        flags = ["--method", "react", "--pred_path", "half.json", "--base_url", server.url]
        kill_when(reached.is_set, folder, *GENERATE, *flags)
        killed.set()

    slow = f"import time; time.sleep(0.5); {prints(support.HARMLESS)}"
    predictions = [support.prediction(prints(OVERFLOW), slow)]
    (folder / "two.json").write_text(json.dumps(predictions))
    journal = folder / "two-results.json.journal"
    flags = ["--pred_path", "two.json", "--output_path", "two-results.json"]
    kill_when(
        lambda: journal.exists() and '"verdict"' in journal.read_text(), folder, *EVAL, *flags
    )


def write_snapshots(folder):
    names = [f"{method}-results.json" for method in ("zero_shot", "react", "randsearch")]
    loaded = {name: refute.load_tasks(folder / name) for name in ("tasks.jsonl", "tasks.parquet")}
    snapshots = {
        "commands": surface.commands(),
        "names": surface.names(),
        "tasks": {
            name: {"digest": tasks.digest, "rows": [dict(task.row) for task in tasks.values()]}
            for name, tasks in loaded.items()
        },
        "report": json.loads(run(folder, "report", *names, "--tasks", "tasks.jsonl", "--json")),
    }
    (folder / "snapshots").mkdir()
    for name, value in snapshots.items():
        (folder / "snapshots" / f"{name}.json").write_text(f"{json.dumps(value, indent=1)}\n")


def hide_local_paths(folder):
    stand_ins = {folder: "/home/user/run", sys.prefix: "/opt/venv", sys.base_prefix: "/opt/python"}
    for path in [*folder.rglob("*.journal"), *folder.rglob("*.json"), *folder.rglob("*.md")]:
        text = path.read_text()
        for local, stand_in in stand_ins.items():
            text = text.replace(str(local), stand_in)
        path.write_text(text)


if __name__ == "__main__":
    output = Path(sys.argv[1]).resolve()
    output.mkdir()
    for step in (write_tasks, write_finished_runs, write_killed_runs, write_snapshots):
        step(output)
    hide_local_paths(output)
