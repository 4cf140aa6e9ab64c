"""The methods brute_hunt and agent on the starter tasks, from `refute generate` to `refute eval`.

`stand_in` compares brute_hunt with `refute hunt`, with a scripted model that sends each task's
right solution. `model NAME URL FLAG...` asks a real one, with further flags for `refute generate`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from refute import load_tasks
from refute.storage.journal import read_journal
from refute.workflows.generate.journal_records import ConversationRecord
from tests.models.scripted import ScriptedServer
from tests.support import action, verdicts

TASKS = load_tasks("starter")


def refute(folder: Path, *arguments: str) -> None:
    tasks = ["--tasks", "starter", "--only", *TASKS]
    command = [sys.executable, "-m", "refute", *arguments, *tasks, "--jobs", "1"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def refuted(folder: Path, name: str) -> set[str]:
    results = json.loads((folder / name).read_text())
    return {each["problem_id"] for each in results if each["verdicts"][0]["success"]}


def ask_and_judge(folder: Path, *flags: str) -> list[dict]:
    refute(folder, "generate", *flags)
    refute(folder, "eval", "--pred_path", "preds.json")
    return [each["attempts"][0] for each in json.loads((folder / "preds.json").read_text())]


def stand_in(folder: Path, options: argparse.Namespace) -> None:
    def answer(request: dict) -> str:
        shown = request["messages"][1]["content"]
        [right] = [t.reference for t in TASKS.values() if t.target.code.strip() in shown]
        return action("solve_brute", right.code, right.lang)

    with ScriptedServer(answer) as server:
        asking = ["--method", "brute_hunt", "--model", "stand-in", "--base_url", server.url]
        attempts = ask_and_judge(folder, *asking, "--hunt_timeout", options.timeout)
    refute(folder, "hunt", "--timeout", options.timeout, "--output_path", "hunt.json")
    ours, theirs = refuted(folder, "results.json"), refuted(folder, "hunt.json")
    seconds = sum(each["hunt"]["seconds"] for each in attempts)
    print(f"brute_hunt: {len(ours)} of {len(TASKS)}, {seconds:.1f} s of hunting")
    seconds = sum(each["seconds"] for each in verdicts(folder, "hunt.json"))
    print(f"refute hunt: {len(theirs)} of {len(TASKS)}, {seconds:.1f} s of hunting")
    print("only brute_hunt:", sorted(ours - theirs), "only refute hunt:", sorted(theirs - ours))


def model(folder: Path, options: argparse.Namespace) -> None:
    asking = ["--model", options.name, "--base_url", options.url, *options.flags]
    attempts = ask_and_judge(folder, *asking)
    print(f"refuted: {len(refuted(folder, 'results.json'))} of {len(attempts)}")
    print("verdicts:", dict(Counter(each["reason"] for each in verdicts(folder))))
    for name in ("replies", "input_tokens", "output_tokens"):
        print(f"{name}: {sum(each['usage'][name] for each in attempts):,}")
    records = list(read_journal(folder / "preds.json", ConversationRecord))
    results = [each.tool_result for each in records if each.tool_result]
    print(f"tool calls: {len(results)}, of which malformed: {sum(r.is_error for r in results)}")
    hunts = [each["hunt"] for each in attempts if "hunt" in each]
    passed = sum(0 < each["examples"] == each["examples_passed"] for each in hunts)
    print(f"brute forces: {len(hunts)}, of which passed the examples: {passed}")
    errors = Counter(each["error"][:60] for each in attempts if "error" in each)
    print("errors:", *(f"  {count} {error!r}" for error, count in errors.most_common()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder for the files, where a run can resume")
    modes = parser.add_subparsers(required=True)
    scripted = modes.add_parser("stand_in")
    scripted.add_argument("--timeout", default="60")
    scripted.set_defaults(run=stand_in)
    real = modes.add_parser("model")
    real.add_argument("name")
    real.add_argument("url")
    real.add_argument("flags", nargs=argparse.REMAINDER)
    real.set_defaults(run=model)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        options.run(folder, options)


if __name__ == "__main__":
    main()
