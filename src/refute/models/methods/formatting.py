"""How tasks, programs, actions and results are written for a model to read."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from refute.core.attempt import Method
from refute.core.description import describe_problem
from refute.core.program import Program
from refute.core.task import Task
from refute.core.verdict import cut
from refute.models.methods.replies import NEEDED_ACTIONS
from refute.models.methods.workbench import Execution

# Enough of an input or an output for the model to see its fault, at a small cost in tokens.
_MAX_SHOWN_CHARACTERS = 600


def task_parts(task: Task) -> dict[str, str]:
    """All that the task holds of problem, target and reference, in the order they are shown."""
    # The worked examples in the paper's prompts use these headings, so a task must match them.
    parts = {"problem": describe_problem(task).strip()}
    if task.target:
        parts["target"] = _listing("Buggy Code" if task.reference else "Code", task.target)
    if task.reference:
        parts["reference"] = _listing("Correct Code", task.reference)
    return parts


def show_execution(execution: Execution) -> str:
    return json.dumps(asdict(execution), ensure_ascii=False)


def show_output(text: str | bytes) -> str:
    return f"```\n{cut(text, _MAX_SHOWN_CHARACTERS).rstrip()}\n```"


def show_reply(reason: str, programs: Mapping[str, str]) -> str:
    """A reply in the format that we ask for, with a Python program for each action name."""
    actions = (
        f"<action>\n<name>{name}</name>\n<code>\n{code.strip()}\n</code>\n"
        "<lang>Python 3</lang>\n</action>"
        for name, code in programs.items()
    )
    return "\n".join((f"<reason>\n{reason.strip()}\n</reason>", *actions))


def show_example(example: Mapping[str, Any], task: Task, method: Method) -> str:
    reason = example["bug" if method is Method.STANDARD else "plan"]
    reply = show_reply(reason, {name: example[name] for name in NEEDED_ACTIONS[method]})
    heading = f"# Worked example: {example['title']}"
    return "\n\n".join((heading, *task_parts(task).values(), "## A good reply", reply))


def show_conversation(sample: Mapping[str, Any], task: Task) -> str:
    parts = ["# Sample conversation", "[user]", *task_parts(task).values()]
    for turn in sample["turns"]:
        if "input_print" in turn:
            programs = {"run_code": sample["wrong_code"], "input_print": turn["input_print"]}
            result = ["[user]", show_execution(Execution("OK", turn["output"], 0))]
        else:
            programs, result = {"print_fail_case": turn["print_fail_case"]}, []
        parts += ["[assistant]", show_reply(turn["reason"], programs), *result]
    return "\n\n".join(parts)


def _listing(heading: str, program: Program) -> str:
    files = (f"### File {name}\n{fenced(text)}" for name, text in program.files)
    return "\n\n".join((f"## {heading}\n{fenced(program.code)}", *files))


def fenced(code: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}\n{code.rstrip()}\n{fence}"
