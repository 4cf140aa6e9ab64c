"""The verdict as a reward, in the forms that TRL and verl call.

A reward depends only on the task, the reply and the options. This file keeps no state, since verl
may load it by its path, and more than once.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from refute.core import fields
from refute.core.attempt import Attempt, Method
from refute.core.errors import InputError
from refute.core.verdict import Outcome, Verdict
from refute.integrations.judging import JudgeOptions, warm_session
from refute.integrations.packing import unpack
from refute.models.methods.replies import attempt_from_actions, parse_reply
from refute.storage.text import encodable
from refute.workers.session import AttemptJob

__all__ = ["compute_score", "trl_reward"]

# The solutions keep the time that they have in `refute eval`. A lower limit would reward
# inputs on which the target is merely slow.
_TRAINING = JudgeOptions(generator_timeout=10, randsearch_timeout=10)
# The end of a JSON object whose last key is "input", then at most the end of a code fence. A scan
# of a text stops at the next bare quote, so the search is linear on any reply.
_FINAL_INPUT = re.compile(
    r"""[{,]\s*+"input"\s*+:\s*+("(?:[^"\\]++|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+")\s*+\}[\s`]*+\Z"""
)
_COMPLETION = 'text, a list of messages or {"input": TEXT}'


def trl_reward(
    prompts: object = None,
    completions: Sequence[object] | None = None,
    *,
    task: Sequence[object] | None = None,
    judge_options: Mapping[str, Any] | None = None,
    **_columns: object,
) -> list[float | None]:
    """1.0 for each completion that refutes its task's target, 0.0 for a miss, None if unjudged.

    A completion is a text, a list of messages or `{"input": TEXT}`. `task` holds a task row as JSON
    for each, or None for a row of another data set, whose reward is None too.
    """
    if task is None or isinstance(task, str | Mapping):
        raise InputError('the column "task" must hold a task for each row; see `refute export`')
    if completions is None or isinstance(completions, str) or len(completions) != len(task):
        raise InputError(f'"completions" must be a list as long as "task", which has {len(task)}')
    work = {
        i: _work(packed, f'"task" of row {i}', completion)
        for i, (packed, completion) in enumerate(zip(task, completions, strict=True))
        if not fields.is_null(packed)
    }
    verdicts = zip(work, _judge(list(work.values()), judge_options), strict=True)
    rewards = {i: float(v.success) for i, v in verdicts if v.outcome is not Outcome.UNJUDGED}
    return [rewards.get(i) for i in range(len(task))]


def compute_score(
    data_source: object = None,
    solution_str: str | Mapping[str, Any] | None = None,
    ground_truth: object = None,
    extra_info: object = None,
    *,
    judge_options: Mapping[str, Any] | None = None,
    **_others: object,
) -> dict[str, Any]:
    """`score` is 1.0 if the reply refutes the target of the task row in `ground_truth`, else 0.0.

    `unjudged` is 1.0 if a score of 0.0 is not the model's fault, and `reason` is the verdict's.
    """
    [verdict] = _judge([_work(ground_truth, '"ground_truth"', solution_str)], judge_options)
    return {
        "score": float(verdict.success),
        # verl would turn a bool into NumPy's, which some of its versions fail to write as JSON.
        "unjudged": float(verdict.outcome is Outcome.UNJUDGED),
        "reason": verdict.reason.value,
    }


def _text(completion: object) -> str:
    """The text, or the model's last message. A tool's or a user's message is never used."""
    if completion is None or isinstance(completion, str):
        return completion or ""
    if not isinstance(completion, list | tuple):
        raise fields.wrong_kind("a completion", _COMPLETION, completion)
    messages = [fields.record(each, "each message of a completion") for each in completion]
    said = [each.get("content") for each in messages if each.get("role") in ("assistant", None)]
    if said and isinstance(said[-1], list):
        parts = (fields.record(part, "each part of a message") for part in said[-1])
        return "".join(fields.text(part, "text") for part in parts if part.get("type") == "text")
    return _text(said[-1]) if said else ""


def _work(packed: object, place: str, completion: object) -> AttemptJob:
    with fields.inside(place):
        task, method = unpack(packed)
    return AttemptJob(task, _attempt(completion, method))


def _attempt(completion: object, method: Method) -> Attempt:
    """The reply's actions, or if they make no attempt, the input that it ends in."""
    if isinstance(completion, Mapping) and ("input" in completion or "role" not in completion):
        return _given(completion.get("input"), method)
    answer = parse_reply(encodable(_text(completion)))
    attempt = Attempt.from_json(attempt_from_actions(answer.actions, method), method)
    if attempt.error and (final := _FINAL_INPUT.search(answer.text)):
        return _given(json.loads(final[1], strict=False), method)
    return attempt


def _given(value: Any, method: Method) -> Attempt:
    """The model chose the value, so a bad one is a miss and does not stop the training."""
    try:
        return Attempt.from_json({"input": value}, method)
    except InputError as error:
        return Attempt(method=method, error=str(error))


def _judge(work: Sequence[AttemptJob], options: Mapping[str, Any] | None) -> list[Verdict]:
    """A group of replies often holds the same attempt many times. It is judged once."""
    with fields.inside("judge_options"):
        session = warm_session(_TRAINING.changed(fields.record(options or {}, "it")))
    distinct = list(dict.fromkeys(work))
    verdicts = {distinct[i]: verdict for i, verdict in session.evaluate_all(distinct)}
    return [verdicts[each] for each in work]
