"""A whole hunt or shrink as one call in a worker. With an input `given`, each shrinks that."""

from dataclasses import replace

from refute.core.errors import InputError
from refute.core.finding import Finding
from refute.core.task import Task
from refute.core.verdict import Verdict
from refute.judge.judge import as_scored, judge_input
from refute.search.hunt.hunter import Hunter
from refute.search.hunt.options import HuntOptions
from refute.tasks.sources.user_files import Source, UserFiles
from refute.workers.evaluator import Evaluator
from refute.workers.side_hunts import hunt_on_cores
from refute.workflows.hunt.blame import blaming_files
from refute.workflows.hunt.check_user_files import FileChecks
from refute.workflows.hunt.one_input import shrink_one
from refute.workflows.hunt.one_solution import HuntResult, hunt_one
from refute.workflows.hunt.result import HuntReport, report_of


def on_files(
    evaluator: Evaluator, files: UserFiles, given: bytes | None, timeout: float, jobs: int
) -> HuntReport:
    evaluator.describe()
    checks = FileChecks(evaluator, files)
    if given is None:
        return report_of(hunt_one(checks, files, timeout, lambda _: None, jobs), files)
    return report_of(shrink_one(checks, files, given, timeout, lambda _: None), files)


def on_task(
    evaluator: Evaluator, task: Task, given: bytes | None, timeout: float, jobs: int
) -> HuntReport:
    """Under the rules of `refute hunt --tasks`. Raises InputError if the task cannot be judged."""
    evaluator.describe()
    seed = evaluator.settings.seed
    options = HuntOptions(timeout, seed, evaluator.settings.max_rounds, lists_unreached=True)
    with blaming_files():
        prepared = evaluator.prepared(task)
        if given is None:
            now = hunt_on_cores(
                prepared, lambda n: replace(options, seed=seed + n), lambda _: None, jobs
            )
        elif (verdict := judge_input(prepared, given)).success:
            hunter = Hunter(prepared, replace(options, shrinking_seconds=timeout))
            hunter.shrunk(verdict)
            now = replace(hunter.progress, seconds=hunter.runner.clock.measured())
        else:
            raise InputError(f"the input is no counterexample ({verdict.reason}): {verdict.info}")
    if not (now.found or now.rounds):
        raise InputError("the hunt found no valid input to start from: the task needs an example")
    doubt = ""
    if isinstance(found := now.found, Verdict):
        scored = as_scored(task, found)
        doubt = scored.info.removesuffix(found.info).strip()
        found = found.assuming(*scored.assumptions)
        now.found = found if scored.success else Finding.from_verdict(found)
    # The task's own rule has compared the outputs, and its own parts decide what is confirmed.
    files = UserFiles(Source(task.problem_id, prepared.target_program), has_one_answer=True)
    report = report_of(HuntResult(now), files)
    return replace(report, warnings=(doubt,)) if doubt else report
