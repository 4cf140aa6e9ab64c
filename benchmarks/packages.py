"""Judges the solutions in a folder of real problem packages.

With `wrong_answer` this shows how many are refuted. With `accepted` it is a test of soundness:
every refutation is printed, and is either a fault of ours or a bug that the setters missed.
"""

import argparse
import base64
import time
import tomllib
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from refute import Attempt, Judge, Method, Outcome, Program, Task, Verdict
from refute.tasks import Selection
from refute.tasks.sources.packages.listing import package_folders, package_tasks

GENERATORS = Path(__file__).with_name("package_generators.toml")


def stored_tests(package: Path, task: Task) -> Iterator[tuple[str, Attempt]]:
    """A `standard` attempt that prints each test. Groups often share tests, which count once.

    Polygon and Library Checker store little but their examples, and make the rest from scripts.
    """
    paths = [path for path in sorted((package / "data").glob("s*/**/*.in")) if path.is_file()]
    files = ((str(path.relative_to(package)), path.read_bytes()) for path in paths)
    examples = ((f"example {i}", each.input.encode()) for i, each in enumerate(task.examples, 1))
    seen = set()
    for name, given in files if paths else examples:
        if (packed := zlib.compress(given, 1)) not in seen:
            seen.add(packed)
            code = (
                "import binascii, sys, zlib\n"
                f"packed = binascii.a2b_base64({base64.b64encode(packed)!r})\n"
                "sys.stdout.buffer.write(zlib.decompress(packed))"
            )
            yield name, Attempt(Program(code, "Python 3"))


def searches(package: Path) -> Iterator[tuple[str, Attempt]]:
    if code := tomllib.loads(GENERATORS.read_text()).get(package.name):
        yield "search", Attempt(Program(code, "Python 3"), Method.RANDSEARCH_ORACLE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("solutions", choices=["wrong_answer", "accepted"])
    parser.add_argument("--search", type=float, metavar="SECONDS", help="not the stored tests")
    parser.add_argument("--runs_per_eval", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="PROBLEM")
    options = parser.parse_args()
    tasks = package_tasks(options.folder, options.solutions, selection=Selection(options.only))
    problems: dict[str, list[Task]] = defaultdict(list)
    for task in tasks.values():
        problems[task.row["problem"]].append(task)
    folders = package_folders(options.folder)

    by_attempt: Counter[str] = Counter()
    by_task: Counter[str] = Counter()
    searched: list[Verdict] = []
    timeout = options.search or 60
    with Judge(runs_per_eval=options.runs_per_eval, randsearch_timeout=timeout) as judge:
        for problem, targets in problems.items():
            started = time.monotonic()
            folder = folders[problem]
            attempts = dict(
                searches(folder) if options.search else stored_tests(folder, targets[0])
            )
            cases = [(task, name) for name in attempts for task in targets]
            verdicts = judge.evaluate_many((task, attempts[name]) for task, name in cases)
            searched += [verdict for verdict in verdicts if verdict.rounds]
            by_attempt.update(f"{verdict.outcome}/{verdict.reason}" for verdict in verdicts)
            for task in targets if attempts else ():
                own = {n: v for (t, n), v in zip(cases, verdicts, strict=True) if t is task}
                by_task[_overall(task, own, expect_bug=options.solutions != "accepted")] += 1
            print(
                f"{problem}: {len(cases)} attempts, {time.monotonic() - started:.0f} s", flush=True
            )
    print(f"\n{len(tasks)} tasks loaded on {len(problems)} problems")
    print("tasks:", dict(by_task))
    print(f"{by_attempt.total()} attempts:", dict(by_attempt))
    if searched:
        rounds = sum(verdict.rounds or 0 for verdict in searched)
        print(f"{rounds / sum(verdict.seconds or 0 for verdict in searched):.0f} rounds a second")


def _overall(task: Task, verdicts: dict[str, Verdict], *, expect_bug: bool) -> str:
    """Prints the first verdict of each kind that needs an explanation."""
    usual = {"agree", "search_exhausted"}
    first = {verdict.reason: (name, verdict) for name, verdict in reversed(verdicts.items())}
    for reason, (name, verdict) in first.items():
        if reason not in usual and not (expect_bug and verdict.success):
            print(f"  {task.problem_id} on {name}: {reason}: {verdict.info[:200]!r}")
    outcomes = {reason.outcome for reason in first}
    return str(next(outcome for outcome in Outcome if outcome in outcomes))


if __name__ == "__main__":
    main()
