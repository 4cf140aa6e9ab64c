"""Runs a file of suites against a task set's wrong and accepted solutions."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from refute.core.errors import InputError
from refute.core.task import Task
from refute.workers.evaluator import Evaluator
from refute.workers.session import Session
from refute.workflows.suite.problems import merged, tasks_by_problem
from refute.workflows.suite.suite_file import Suite, as_file, suite_reader
from refute.workflows.suite.worker_jobs import NumberedTest, Review, first_catch, lost, review


@dataclass
class ProblemScore:
    """`caught` has the number of the first test that each task's target fails."""

    problem: str
    tests: int
    review: Review = field(default_factory=Review)
    caught: dict[str, int] = field(default_factory=dict)
    missed: list[str] = field(default_factory=list)
    unjudged: dict[str, str] = field(default_factory=dict)

    @property
    def counts(self) -> dict[str, int]:
        return {
            "tests": self.tests,
            "wrong": len(self.caught) + len(self.missed),
            "caught": len(self.caught),
            "accepted": self.review.accepted,
            "rejected_accepted": len(self.review.rejected),
            "invalid_tests": len(self.review.invalid),
            "doubtful_tests": len(self.review.doubtful),
            "unjudged": len(self.unjudged),
        }


@dataclass(frozen=True)
class Score:
    """`unused` are the problems that have a suite and no task."""

    problems: list[ProblemScore]
    unused: list[str]

    @property
    def counts(self) -> dict[str, int]:
        each = [problem.counts for problem in self.problems]
        return {name: sum(counts[name] for counts in each) for name in each[0]}


def score_suites(
    session: Session, path: Path, tasks: Mapping[str, Task], on_progress: Callable[[int, int], None]
) -> Score:
    """A problem with no suite has an empty one, so that leaving it out earns nothing."""
    by_problem, read = tasks_by_problem(tasks), suite_reader(path)
    # The whole file is checked before any program runs.
    named = dict.fromkeys(suite.problem for suite in read())
    if by_problem.keys().isdisjoint(named):
        example = f", such as {next(iter(by_problem))!r:.80}" if by_problem else ""
        raise InputError(f"{path}: no suite is for a problem of these tasks{example}")

    def suites() -> Iterator[Suite]:
        yield from (suite for suite in read() if suite.problem in by_problem)
        yield from (Suite(problem=name, tests=()) for name in by_problem if name not in named)

    session.call(Evaluator.describe)
    scores: list[ProblemScore] = []
    running: deque[tuple[str, list[NumberedTest], Future[Review | str]]] = deque()

    def finish_oldest() -> None:
        name, tests, reviewed = running.popleft()
        scores.append(_score(session, name, by_problem[name], tests, reviewed.result()))
        on_progress(len(scores), len(by_problem))

    on_progress(0, len(by_problem))
    for suite in suites():
        tests, problem = _numbered(suite), merged(suite.problem, by_problem[suite.problem])
        reviewed = session.pool.submit(review, problem, tests, if_lost=lost)
        running.append((suite.problem, tests, reviewed))
        if len(running) >= session.pool.size:
            finish_oldest()
    while running:
        finish_oldest()
    return Score(scores, [name for name in named if name not in by_problem])


def _numbered(suite: Suite) -> list[NumberedTest]:
    return [
        NumberedTest(number, as_file(it.input), None if it.output is None else as_file(it.output))
        for number, it in enumerate(suite.tests, 1)
    ]


def _score(
    session: Session, name: str, tasks: list[Task], tests: list[NumberedTest], found: Review | str
) -> ProblemScore:
    if isinstance(found, str):
        return ProblemScore(name, len(tests), unjudged={it.problem_id: found for it in tasks})
    score = ProblemScore(name, len(tests), found)
    sound = [tests[number - 1] for number in found.sound]
    futures = [session.pool.submit(first_catch, task, sound, if_lost=lost) for task in tasks]
    for task, future in zip(tasks, futures, strict=True):
        match future.result():
            case int(number):
                score.caught[task.problem_id] = number
            case str(why):
                score.unjudged[task.problem_id] = why
            case None:
                score.missed.append(task.problem_id)
    return score
