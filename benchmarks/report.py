"""Time of `refute report` on 10 runs of 324 tasks with 10 attempts, and how quick its page is.

The verdicts and replies are made up. The baseline is a process that only parses the same files.
With a folder as its argument, this leaves the files and the page there.
"""

import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from refute.core.verdict import Reason, Verdict
from refute.tasks.sources.starter import starter_rows
from refute.workflows.evaluate.results import write_results

RUNS, TASKS, ATTEMPTS, REPEATS = 10, 324, 10, 3
REPLY_WORDS = 250
MISSES = [Reason.AGREE] * 6 + [Reason.INVALID_INPUT] * 2 + [Reason.NO_ANSWER]
PARSE = """
import json, sys
for name in sys.argv[1:]:
    with open(name) as file:
        json.load(file) if name.endswith(".json") else [json.loads(line) for line in file]
"""
# Each action is timed up to the end of the layout that it causes.
ACTIONS = {
    "filter": "search.value = 'greedy'; search.dispatchEvent(new Event('input'))",
    "clear the filter": "search.value = ''; search.dispatchEvent(new Event('input'))",
    "sort": "document.querySelector('#task-table thead th:last-child').click()",
    "open a task": """
        document.querySelector('button.open').click();
        while (!task.open) await new Promise((resume) => setTimeout(resume))""",
}


def write_run(folder: Path, number: int, rows: list[dict], chance: random.Random) -> None:
    method = ("zero_shot", "few_shot")[number % 2]
    generated = {"model": f"made-up-{number // 2}", "asked_by": method, "settings": "s"}
    usage = {"replies": 1, "input_tokens": 2000, "output_tokens": 400, "cost": 0.002}
    results, predictions, replies = [], [], []
    for row in rows:
        name, words = row["problem_id"], (row["statement"] + row["wrong_code"]).split()
        verdicts, attempts = [], []
        for attempt in range(ATTEMPTS):
            given = " ".join(map(str, chance.choices(range(1000), k=30)))
            if chance.random() < row["ease"] * (0.5 + number / 20):
                verdict = Verdict(Reason.WRONG_ANSWER, "At token 2", given, "4\n7\n", "4\n0\n")
            else:
                verdict = Verdict(chance.choice(MISSES), "It missed", given, "4\n", "4\n")
            verdicts.append(verdict.to_json() | {"usage": usage})
            program = {"code": f"print({given!r})", "lang": "Python 3"}
            attempts.append({"generate_inp": program, "attempt": attempt, "usage": usage})
            reply = {"text": " ".join(chance.choices(words, k=REPLY_WORDS)), "thoughts": ""}
            slot = {"settings": "s", "problem_id": name, "attempt": attempt}
            replies.append(slot | {"step": 0, "sent": [], "reply": reply})
        results.append((name, verdicts))
        predictions.append({"problem_id": name, "attempts": attempts, "generated": generated})
    origin = {
        "tasks": {"source": str(folder / "tasks.jsonl")},
        "predictions": {"path": str(folder / f"preds{number}.json"), "generated": generated},
    }
    journal = [{"problem_id": name, "verdict": v} for name, made in results for v in made]
    write_results(folder / f"results{number}.json", results)
    write_lines(folder / f"results{number}.json.journal", [{"journal": 1, "run": origin}, *journal])
    (folder / f"preds{number}.json").write_text(json.dumps(predictions))
    write_lines(folder / f"preds{number}.json.journal", replies)


def write_lines(path: Path, records: list[dict]) -> None:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def write_files(folder: Path) -> None:
    chance, starter = random.Random(0), starter_rows()
    rows = [
        starter[i % len(starter)]
        | {
            "problem_id": f"task{i}",
            "problem_rating": chance.randrange(1200, 3500, 100),
            "author_rating": chance.randrange(1000, 3000),
            "fail_tc": chance.randrange(2, 60),
            "date": f"2024-{chance.randint(1, 12):02}-15",
            "ease": chance.betavariate(0.2, 1.5),
        }
        for i in range(TASKS)
    ]
    write_lines(folder / "tasks.jsonl", rows)
    for number in range(RUNS):
        write_run(folder, number, rows, chance)


def seconds(folder: Path, *arguments: object) -> tuple[float, float]:
    """On the clock, and of CPU. Only the second means much on a busy machine."""
    started, used = time.perf_counter(), sum(os.times()[2:4])
    command = [sys.executable, *map(str, arguments)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started, sum(os.times()[2:4]) - used


def time_page(path: Path, chromium: str) -> None:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(path.as_uri())
        assert page.locator("#task-table tbody tr").count() == TASKS
        loaded = page.evaluate("performance.getEntriesByType('navigation')[0].duration")
        print(f"page of {path.stat().st_size / 1e6:.0f} MB: load {loaded:.0f} ms")
        for name, action in ACTIONS.items():
            took = page.evaluate(f"""async () => {{
                const started = performance.now(); {action}; document.body.offsetHeight;
                return performance.now() - started }}""")
            print(f"  {name} {took:.0f} ms")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch).absolute()
        write_files(folder)
        report = ["-m", "refute", "report", *sorted(folder.glob("results*.json"))]
        for name, flags, read in (
            ("terminal", [], "[rt]*.json*"),
            ("--html", ["--html", "page.html"], "*.json*"),
        ):
            files = list(folder.glob(read))
            times = [
                (*seconds(folder, *report, *flags), *seconds(folder, "-c", PARSE, *files))
                for _ in range(REPEATS)
            ]
            clock, ours, _, baseline = map(statistics.median, zip(*times, strict=True))
            size = sum(path.stat().st_size for path in files) / 1e6
            print(
                f"{name:9}{clock:5.2f} s, {ours:.2f} s of CPU;",
                f"{ours / baseline:.1f}x the {baseline:.2f} s of CPU for parsing {size:.0f} MB",
            )
        if chromium := shutil.which("chromium"):
            time_page(folder / "page.html", chromium)


if __name__ == "__main__":
    main()
