"""How many wrong answers a blind suite catches, beside the setters' tests and random ones.

It works on one core, and counts the wrong solutions that pass their examples. A suite is also put
to the validators, and with `--unseen` to accepted solutions that its build did not have.
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.agreement import stored_tests
from refute import Task, load_tasks
from refute.core.settings import Machine, Settings
from refute.judge.unjudged import Unjudged
from refute.search.hunt.learner import Learner
from refute.search.suite.building import build_suite
from refute.search.suite.options import SuiteOptions
from refute.search.task_runner import TaskRunner
from refute.tasks.sources.packages.listing import package_tasks
from refute.tasks.sources.packages.opening import Packages
from refute.tasks.sources.packages.problem import Reader
from refute.workers.evaluator import Evaluator
from refute.workflows.suite.worker_jobs import NumberedTest, first_catch, review

Tests = Iterator[tuple[bytes, bytes | None]]
LEARNING_SECONDS = 10
# A random input has lists of any length up to this, each order of magnitude as often as any other.
MAX_RANDOM_SIZE = 100_000
MAX_DRAWS = 300


def random_tests(evaluator: Evaluator, problem: Task, seed: int) -> Tests:
    """Valid inputs from what a hunt learns of the problem, with no choice among them."""
    task, rng = evaluator.prepared(replace(problem, target=problem.reference)), random.Random(seed)
    with TaskRunner(task, spec=task.validators.spec) as runner:
        examples = [each.encode() for each in task.calibration.inputs]
        learnt = Learner(runner, rng, LEARNING_SECONDS).learn(examples)
        for _ in range(MAX_DRAWS) if learnt else ():
            size = round(MAX_RANDOM_SIZE ** rng.random())
            case = learnt.builder.build(learnt.builder.plan(size, 10 * size))
            is_valid = case and not task.objection(case.text)
            if is_valid and (run := task.run_reference(case.text)).ok:
                yield case.text, run.output


def blind_tests(evaluator: Evaluator, problem: Task, options: argparse.Namespace) -> Tests:
    chosen = SuiteOptions(options.size, options.timeout, options.seed)
    built = build_suite(evaluator.prepared, replace(problem, target=None), {}, chosen)
    for each in sorted(built.disputes, key=lambda each: len(each.given))[:1]:
        print(f"    kept out {len(built.disputes)}, such as {each.given[:200]!r}: {each.how}")
    return ((each.given, each.answer) for each in built.tests)


def with_unseen(problem: Task, reader: Reader, options: argparse.Namespace) -> Task:
    seen = (problem.reference, *problem.other_correct)
    unseen = [each for each in reader.references().values() if each not in seen]
    random.Random(options.seed).shuffle(unseen)
    return replace(problem, other_correct=tuple(unseen[: options.unseen]))


def measure(
    evaluator: Evaluator, tasks: list[Task], reader: Reader | None, options: argparse.Namespace
) -> tuple[Counter[str], list[str]]:
    """One problem's counts, and what there is to say of it."""
    problem, counts, notes, started = tasks[0], Counter[str](), [], time.monotonic()
    if options.tests == "setters":
        assert reader, "only packages have stored tests"
        made = ((given, answer) for _, given, answer in stored_tests(reader, problem) if given)
    elif options.tests == "random":
        made = islice(random_tests(evaluator, problem, options.seed), options.size)
    else:
        made = blind_tests(evaluator, problem, options)
    tests = [NumberedTest(number, *each) for number, each in enumerate(made, 1)]
    counts.update(problems=1, tests=len(tests), seconds=round(time.monotonic() - started))
    for task in tasks:
        caught = isinstance(first_catch(evaluator, task, tests), int)
        counts.update(wrong=1, caught=caught)
        notes += [] if caught else [f"missed {task.problem_id}"]
    if options.tests == "blind":
        found = review(
            evaluator, with_unseen(problem, reader, options) if reader else problem, tests
        )
        assert not isinstance(found, str), found
        counts.update(accepted=found.accepted, rejected=len(found.rejected))
        counts.update(invalid=len(found.invalid), doubtful=len(found.doubtful))
        notes += [f"{name} is rejected by {how}" for name, how in found.rejected.items()]
        if options.output_dir:
            listed = [
                {"input": it.given.decode(), "output": (it.answer or b"").decode()} for it in tests
            ]
            line = json.dumps({"problem": problem.row.get("problem"), "tests": listed})
            (options.output_dir / f"{problem.problem_id.split('/')[0]}.jsonl").write_text(line)
    return counts, notes


def stores_tests(reader: Reader | None) -> bool:
    """Many packages hold only their samples, and generators for the rest."""
    return bool(reader and not all(each.sample for each in reader.tests()))


def passes_examples(evaluator: Evaluator, task: Task) -> bool:
    try:
        return bool(evaluator.prepared(task))
    except Unjudged:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="+", help="folders of packages, or any task sets")
    parser.add_argument("--tests", choices=["blind", "random", "setters"], default="blind")
    parser.add_argument("--size", type=int, default=30)
    parser.add_argument("--timeout", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--unseen", type=int, default=1, metavar="N", help="for each problem")
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX")
    parser.add_argument("--output_dir", type=Path, help="keep each blind suite there")
    options = parser.parse_args()
    total = Counter[str]()
    # As in `refute suite score`, a solution gets one run on each test.
    with Evaluator(Machine(), Settings(runs_per_eval=1)) as evaluator:
        for source in options.sources:
            is_folder = Path(source).is_dir()
            readers = Packages(Path(source), own_checkout=True).readers if is_folder else {}
            problems: dict[str, list[Task]] = {}
            for name, task in (
                package_tasks(Path(source)) if is_folder else load_tasks(source)
            ).items():
                if name.startswith(tuple(options.only)):
                    problems.setdefault(task.row.get("problem") or name, []).append(task)
            for name, tasks in problems.items():
                reader = readers.get(name)
                if options.tests == "setters" and not stores_tests(reader):
                    continue
                if tasks := [each for each in tasks if passes_examples(evaluator, each)]:
                    counts, notes = measure(evaluator, tasks, reader, options)
                    print(name, dict(counts), *notes, sep="\n    ", flush=True)
                    total.update(counts)
    print(f"{total['caught'] / total['wrong']:.1%} caught:", dict(total))


if __name__ == "__main__":
    main()
