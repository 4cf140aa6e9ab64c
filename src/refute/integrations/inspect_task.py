"""The benchmark as the Inspect AI task `refute/refute`.

Inspect carries the messages and keeps the log. The prompts, the agent and the judge are those of
`refute generate` and `refute eval`, so the paper's agent acts through its replies. Only the method
`agent` has tools in Inspect's sense.
"""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, PositiveInt, TypeAdapter

from refute.core.attempt import Attempt
from refute.core.errors import InputError, RefuteError
from refute.core.extras import from_extra
from refute.core.task import Task
from refute.core.validation import validate
from refute.core.verdict import Outcome, Verdict, cut
from refute.core.version import VERSION
from refute.integrations.inspect_replies import (
    lasting_fault,
    passing_fault,
    reply_of,
    why_unanswered,
)
from refute.integrations.inspect_tools import LoggedWorkbench, mend_calls, offered
from refute.integrations.judging import JudgeOptions, Seconds, warm_session
from refute.integrations.packing import pack, unpack
from refute.models.chat import Finish, Message, Reply, Unanswered
from refute.models.client.faults import blames_tool_call
from refute.models.client.sampling import is_reasoning_model
from refute.models.methods.attempt import make_attempt
from refute.models.methods.conversation import NO_ANSWER
from refute.models.methods.formatting import fenced
from refute.models.methods.prompts import Prompts
from refute.models.methods.registry import METHODS, AskingMethod
from refute.models.methods.replies import attempt_from_reply, unfinished_attempt
from refute.tasks.loading import DEFAULT_SOURCE, Selection, load
from refute.workers.evaluator import Evaluator
from refute.workers.session import AttemptJob
from refute.workflows.generate.plan import native_tools, tool_names

with from_extra("inspect"):
    import inspect_ai
    from inspect_ai.dataset import MemoryDataset, Sample
    from inspect_ai.model import ChatMessage, ChatMessageAssistant
    from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, stderr
    from inspect_ai.solver import Generate, Solver, TaskState

_ATTEMPT = "refute:attempt"
# The viewer loads a sample whole. To get a longer input, run the attempt's generator.
_MAX_LOGGED_CHARACTERS = 1_000_000
_CHAT_MESSAGES = TypeAdapter(list[ChatMessage])
# A reply that is empty or breaks off is asked for this often, since Inspect does not retry those.
_MAX_TRIES = 3
_YES_OR_NO = {"yes": True, "no": False}


class _MethodOptions(BaseModel, frozen=True, strict=True):
    max_steps: PositiveInt | None = None
    tool_calls: Literal["native", "text"] | None = None
    hunt_timeout: Seconds | None = None
    hunt_rounds: PositiveInt | None = None


@inspect_ai.task
def refute(
    method: str = "few_shot",
    tasks: str = DEFAULT_SOURCE,
    only: str | list[str] | None = None,
    since: date | str | None = None,
    until: date | str | None = None,
    prompts: str | None = None,
    reasoning: bool | str = "auto",
    max_steps: int | None = None,
    tool_calls: str | None = None,
    hunt_timeout: float | None = None,
    hunt_rounds: int | None = None,
    **judge_options: Any,
) -> inspect_ai.Task:
    """Find an input on which a subtly wrong solution fails."""
    given: dict[str, Any] = {"max_steps": max_steps, "tool_calls": tool_calls}
    given |= {"hunt_timeout": hunt_timeout, "hunt_rounds": hunt_rounds}
    with _without_traceback():
        asking, templates = _method(method, given), Prompts.load(Path(prompts) if prompts else None)
        reasoning = _YES_OR_NO.get(str(reasoning), reasoning)
        if reasoning not in ("auto", True, False):
            raise InputError(f"reasoning must be auto, yes or no, not {reasoning!r}")
        options = JudgeOptions().changed(judge_options)
        machine = warm_session(options).call(Evaluator.describe)  # before any money is spent
        # Inspect reads its arguments as YAML, where an id may be a number.
        ids = None if only is None else [*map(str, only if isinstance(only, list) else [only])]
        loaded = load(tasks, Selection(ids, None, since, until), machine=options.machine)
        if not loaded:
            raise InputError(f"{loaded.source}: no task is selected")
        samples = [_sample(task, asking, templates, reasoning is True) for task in loaded.values()]
    metadata = {"tasks": loaded.describe(), "machine": machine, "tools": tool_names(asking)}
    return inspect_ai.Task(
        dataset=MemoryDataset(samples, name=loaded.source),
        solver=ask(asking.name, prompts, reasoning, judge_options, asking.options),
        scorer=refuted(judge_options),
        version=VERSION,
        # Stopping at the first error would drop the conversations in flight, which are paid for.
        continue_on_fail=True,
        metadata=metadata | {"prompts": templates.digest_for(asking)},
    )


@inspect_ai.solver.solver
def ask(
    method: str,
    prompts: str | None,
    reasoning: bool | str,
    judge_options: dict[str, Any],
    method_options: dict[str, Any] | None = None,
) -> Solver:
    """Holds one method's conversation, and leaves the attempt in the sample's store."""
    asking = _method(method, method_options or {})
    templates = Prompts.load(Path(prompts) if prompts else None)
    session = warm_session(JudgeOptions().changed(judge_options))

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        task, _ = unpack(state.metadata["task"])
        state.tools = offered(native_tools(asking))
        sent = 0

        async def reply_to(messages: Sequence[Message]) -> Reply:
            nonlocal sent
            # The model's own turns stay as Inspect has them, with their thoughts, in the log.
            mend_calls(state.messages[:sent], messages)
            state.messages = [*state.messages[:sent], *_chat_messages(messages[sent:])]
            sent = len(messages) + 1
            return await _generate_reply(state, generate)

        reasons = is_reasoning_model(state.model.name) if reasoning == "auto" else bool(reasoning)
        workbench = LoggedWorkbench(session, task, state.epoch - 1)
        made = await make_attempt(asking, task, templates, reply_to, workbench, reasoning=reasons)
        state.store.set(_ATTEMPT, made)
        return state

    return solve


@inspect_ai.scorer.scorer(metrics=[accuracy(), stderr()])
def refuted(judge_options: dict[str, Any]) -> Scorer:
    """Correct if the attempt refutes the target, and unscored if it cannot be judged."""
    session = warm_session(JudgeOptions().changed(judge_options))
    # As in `refute eval`, a generator gets a new seed each time that it comes again on a task.
    epochs: defaultdict[object, dict[int, int]] = defaultdict(dict)

    async def score(state: TaskState, target: Target) -> Score:
        task, method = unpack(state.metadata["task"])
        made = state.store.get(_ATTEMPT)
        if made is None:  # another solver, an error or one of Inspect's limits ended it
            if why := why_unanswered():
                return Score.unscored(reason="unanswered", explanation=fenced(cut(why)))
            last = reply_of(state.output)
            complete = last.finish is Finish.COMPLETE
            made = attempt_from_reply(last.text, method) if complete else unfinished_attempt(last)
        attempt = Attempt.from_json(made, method)
        seen = epochs[str(state.model), task.problem_id, attempt.source]
        work = AttemptJob(task, attempt, seen.setdefault(state.epoch, len(seen)))
        return _score(await asyncio.wrap_future(session.evaluate(work)), attempt)

    return score


@contextlib.contextmanager
def _without_traceback() -> Iterator[None]:
    """Raise the one error that Inspect prints plainly. It is private, so it may be absent."""
    try:
        yield
    except RefuteError as error:
        try:
            from inspect_ai._util.error import PrerequisiteError
        except ImportError:
            raise error from None
        from rich.markup import escape

        raise PrerequisiteError(escape(f"refute: {error}")) from None


def _method(name: object, options: dict[str, Any]) -> AskingMethod:
    if method := METHODS.get(str(name).strip().lower().replace("-", "_")):
        return method.with_options(dict(validate(_MethodOptions, options, "the options")))
    raise InputError(f"method must be one of {', '.join(METHODS)}, not {name!r}")


def _sample(task: Task, method: AskingMethod, prompts: Prompts, reasoning: bool) -> Sample:
    metadata = {"task": pack(task, method.judged_as)}
    if why := method.why_not_asked(task):
        return Sample(f"Not asked: {why}.", id=task.problem_id, metadata=metadata)
    messages = prompts.opening(method, task, reasoning=reasoning)
    return Sample(_chat_messages(messages), id=task.problem_id, metadata=metadata)


def _chat_messages(messages: Sequence[Message]) -> list[ChatMessage]:
    """For all but the model's own."""
    plain = [
        {"role": each.role, "content": each.content}
        | ({"tool_call_id": each.call_id, "function": each.tool} if each.call_id else {})
        for each in messages
    ]
    return _CHAT_MESSAGES.validate_python(plain)


async def _generate_reply(state: TaskState, generate: Generate) -> Reply:
    """A service's fault raises Unanswered, which Inspect logs as an error and can retry."""
    asked = list(state.messages)
    for _ in range(_MAX_TRIES):
        state.messages = list(asked)
        try:
            await generate(state, tool_calls="none")
        except Exception as error:  # each provider has its own kinds
            # Inspect puts the request, with the model's own words, before the service's message.
            if not (state.tools and blames_tool_call(str(error).rpartition("\n\n")[2])):
                raise
            state.messages.append(ChatMessageAssistant(content=NO_ANSWER))
            return Reply("")
        if not (fault := passing_fault(state.output)):
            break
    if fault := fault or lasting_fault(state.output):
        raise Unanswered(f"no answer from {state.model}: {fault}")
    return reply_of(state.output)


def _score(verdict: Verdict, attempt: Attempt) -> Score:
    evidence = {
        f"{verdict.outcome}: {verdict.reason}": verdict.info,
        "Counterexample" if verdict.success else "Input": verdict.input,
        "Expected (reference)": verdict.expected,
        "Actual (target)": verdict.actual,
        "Dialogue": verdict.dialogue,
    }
    # The viewer renders Markdown, and a program's output must stay text.
    explanation = "\n\n".join(
        f"**{heading}**\n\n{fenced(cut(text))}"
        for heading, text in evidence.items()
        if text is not None
    )
    answer = attempt.generator.code if attempt.generator else attempt.input and cut(attempt.input)
    metadata = verdict.to_json()
    if verdict.is_find and verdict.input:
        metadata["input"] = cut(verdict.input, _MAX_LOGGED_CHARACTERS)
    details: dict[str, Any] = {"answer": answer, "explanation": explanation, "metadata": metadata}
    if verdict.outcome is Outcome.UNJUDGED:
        return Score.unscored(reason=verdict.reason.value, **details)
    return Score(value=CORRECT if verdict.success else INCORRECT, **details)
