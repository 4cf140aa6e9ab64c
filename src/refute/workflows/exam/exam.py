"""The tools of an exam, and its rules for submissions."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from refute.core.description import describe_problem
from refute.core.digest import digest
from refute.core.errors import InputError
from refute.core.task import Task
from refute.core.tool import ToolResult
from refute.models.methods.loops import MAX_REJECTIONS
from refute.sandbox.faults import stopping_on_fault
from refute.storage.atomic import is_stream
from refute.storage.journal import KeyedRecord, open_journal
from refute.tasks import TaskSet
from refute.workers.session import Session
from refute.workflows.exam.answers import Answer, Answers
from refute.workflows.exam.secrecy import require_unreadable
from refute.workflows.tools.arguments import Arguments, parse_arguments
from refute.workflows.tools.call import Call
from refute.workflows.tools.definitions import GET_TASK, LIST_TASKS, SUBMIT, TOOLS
from refute.workflows.tools.public_task import languages_of, public_task, require_toolchains
from refute.workflows.tools.toolbox import (
    OnProgress,
    Toolbox,
    attempt_of,
    error_result,
    require_tool,
)

# The published data set fits on one page.
_PAGE = 400
# A task that was read counts as a miss until then, or an agent could pick the easy ones.
_NOT_SUBMITTED = Answer({"error": "the agent read the task, and submitted nothing"})


class Exam:
    """It keeps only what an agent may see of the tasks, so it has nothing to give away."""

    def __init__(self, session: Session, tasks: TaskSet, path: Path) -> None:
        asked = [task for task in tasks.values() if task.target]
        if not asked:
            raise InputError(f"{tasks.source}: no task with a wrong solution is selected")
        self._shown = {task.problem_id: _as_shown(task) for task in asked}
        self._tasks = TaskSet([public_task(task) for task in asked], "the exam")
        tools = [tool.for_tasks(named=True) for tool in (*TOOLS, SUBMIT)]
        self._toolbox = Toolbox(session, tools, self._task_of)
        self.definitions = (LIST_TASKS.definition, GET_TASK.definition, *self._toolbox.definitions)
        prompts = {name: digest(shown) for name, shown in self._shown.items()}
        self._answers = Answers(path, prompts, [tool.name for tool in tools])
        self._submitting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def call(
        self, name: str, arguments: Mapping[str, Any], on_progress: OnProgress, agent: str
    ) -> ToolResult:
        """As Toolbox.call. `agent` names the caller. A file that cannot be written raises."""
        try:
            if name == LIST_TASKS.name:
                return self._list(parse_arguments(arguments, LIST_TASKS.takes, LIST_TASKS.needs))
            if name == GET_TASK.name:
                task = self._task_of(parse_arguments(arguments, GET_TASK.takes, GET_TASK.needs))
                self._open(task.problem_id, agent)
                return ToolResult(self._shown[task.problem_id] | self._status(task.problem_id))
            require_tool(name, [each.name for each in self.definitions])
            call = self._toolbox.read(name, arguments)
            assert call.task
            if name == SUBMIT.name:
                return await self._submit(call.task.problem_id, call, on_progress, agent)
            self._open(call.task.problem_id, agent)
        except InputError as error:
            return error_result(error)
        return await self._toolbox.run(name, call, on_progress)

    def _task_of(self, given: Arguments) -> Task:
        if given.problem_id not in self._tasks:
            raise InputError(self._tasks.why_missing(given.problem_id))
        return self._tasks[given.problem_id]

    def _open(self, name: str, agent: str) -> None:
        if not self._answers.get(name):
            self._answers.put(name, _NOT_SUBMITTED, agent)

    def _list(self, given: Arguments) -> ToolResult:
        names, end = list(self._tasks), given.offset + _PAGE
        listed = [{"problem_id": each, **self._status(each)} for each in names[given.offset : end]]
        more = {"next_offset": end} if end < len(names) else {}
        return ToolResult({"tasks": listed, "total": len(names), **more})

    def _status(self, name: str) -> dict[str, Any]:
        if not (answer := self._answers.get(name)):
            return {"status": "new"}
        if answer.final:
            return {"status": "submitted"}
        return {"status": "open", "rejections_left": MAX_REJECTIONS - answer.rejections}

    async def _submit(
        self, name: str, call: Call, on_progress: OnProgress, agent: str
    ) -> ToolResult:
        """As for the paper's agent, the last submission counts, and that after the last rejection
        is not checked. It is saved before it is checked, so that no disconnection loses it."""
        attempt = attempt_of(call)
        if self._submitting[name].locked():
            raise InputError(f"a submission for {name} is being checked; wait for its result")
        before = self._answers.get(name) or _NOT_SUBMITTED
        if before.final:
            raise InputError(f"{name} has its final submission, so go on to another task")
        answer = Answer(attempt, before.rejections, before.rejections >= MAX_REJECTIONS)
        self._answers.put(name, answer, agent)
        if answer.final:
            return ToolResult(self._status(name))
        async with self._submitting[name]:
            result = await self._toolbox.run(SUBMIT.name, call, on_progress)
        if result.is_error:
            return result
        rejections = answer.rejections + result.is_rejected
        answer = replace(answer, rejections=rejections, final=result.is_accepted)
        self._answers.put(name, answer, agent)
        return ToolResult(result.content | self._status(name))


@contextlib.contextmanager
def open_exam(session: Session, tasks: TaskSet, path: Path) -> Iterator[Exam]:
    """The journal beside `path` says which tasks were set, and its lock keeps out a second run."""
    if is_stream(path):
        raise InputError(f"{path}: an exam's predictions must be a file, which it reads again")
    with stopping_on_fault():
        session.call(require_unreadable, [each.resolve() for each in tasks.paths])
        session.call(require_toolchains, languages_of(map(public_task, tasks.values())))
    with open_journal(path, KeyedRecord) as journal:
        exam = Exam(session, tasks, path)
        journal.begin({"exam": True, "tasks": tasks.describe()})
        yield exam


def _as_shown(task: Task) -> dict[str, Any]:
    """What `refute generate` shows a model."""
    assert task.target
    files = {"files": dict(task.target.files)} if task.target.files else {}
    solution = {"code": task.target.code, "lang": task.target.lang, **files}
    return {"problem_id": task.problem_id, "problem": describe_problem(task), "solution": solution}
