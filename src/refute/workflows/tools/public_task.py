"""What an agent's tools may know of a task, and how they run it.

A worker of the tools only ever gets a public task. So no result or error of theirs can hold the
reference, an answer or a verdict, whatever fault it may have.
"""

from collections.abc import Iterable
from dataclasses import replace

from refute.core.errors import InputError, MachineError
from refute.core.task import Example, Task
from refute.judge.prepared import PreparedTask
from refute.judge.tidy import unix_lines
from refute.judge.unjudged import Unjudged
from refute.languages.registry import language_of
from refute.sandbox.faults import BuildFailed
from refute.workers.evaluator import Evaluator
from refute.workflows.hunt.user_task import NOTHING

# With the checker gone, this keeps the fact that equal tokens are not its rule.
HIDDEN_CHECKER = "fair default_tolerance 1e-6"


def public_task(task: Task) -> Task:
    """Without the right solutions, and without the checker and the interactor.

    Those two would give the verdict on the target, and often work out the answer themselves.
    An interactive task loses its target too, since that cannot run without the interactor.
    """
    public = task.without_reference().about_input()
    if task.interactor:
        public = replace(public, target=None)
    if task.custom_checker or task.interactor:
        public = replace(public, custom_checker=None, checker=HIDDEN_CHECKER)
    return public


def languages_of(tasks: Iterable[Task]) -> set[str]:
    """The labels of their programs, but for the right solutions."""
    labels = set()
    for task in tasks:
        helpers = filter(None, (*task.validators, task.custom_checker, task.interactor))
        labels |= {each.lang for each in (task.target, *(h.program for h in helpers)) if each}
    return labels


def require_toolchains(evaluator: Evaluator, labels: Iterable[str]) -> None:
    """Another machine may judge the task, and would count this one's lack against the model."""
    for language in filter(None, map(language_of, labels)):
        try:
            language.first_tool(evaluator.runtime.toolchains)
        except BuildFailed as lack:
            raise MachineError(str(lack)) from None


def objection_to(evaluator: Evaluator, task: Task, given: bytes) -> str | None:
    """Why the judge would call the input invalid. Raises Unjudged if its validator cannot say."""
    examples = tuple(Example(each.input, "") for each in task.examples)
    bare = replace(task, target=NOTHING, reference=NOTHING, examples=examples, checker="")
    return evaluator.prepared(bare).objection(unix_lines(given))


def with_running_target(evaluator: Evaluator, task: Task) -> PreparedTask:
    """The target stands in for the reference, so that the examples choose how it is built."""
    if not task.target:
        raise InputError("this task's solution talks with an interactor, which no tool runs")
    try:
        return evaluator.prepared(replace(task, reference=task.target))
    except Unjudged as problem:
        raise InputError(f"this task cannot be run here ({problem.verdict.reason})") from None
