"""The numbers and quoted words in a task's statement and programs."""

import re
from dataclasses import dataclass

from refute.core.task import Task
from refute.inputs.values import constants

_QUOTED = re.compile(
    r""""([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,80})`|\\texttt\{([^}]*)\}"""
)
# A table in a source may hold thousands of numbers, of which the largest are kept.
_MAX_NUMBERS = 400


@dataclass(frozen=True)
class TaskConstants:
    """`limits` come from the validators and the statement, and `numbers` from the solutions."""

    limits: list[int]
    numbers: list[int]
    keywords: frozenset[str]

    @classmethod
    def of(cls, task: Task) -> "TaskConstants":
        prose = [task.statement, task.input_format, task.output_format, task.note]
        rules = [each.program.code for each in task.validators] + prose
        solutions = [each.code for each in (task.target, task.reference) if each]
        quoted = " ".join(
            "".join(match.groups(""))
            for text in rules + solutions
            for match in _QUOTED.finditer(text)
        )
        words = {*re.findall(r"[^\s|()]+", quoted), *re.findall(r"[A-Za-z_]+", quoted)}
        return cls(
            constants(rules)[-_MAX_NUMBERS:],
            constants([*solutions, task.statement, task.output_format])[-_MAX_NUMBERS:],
            frozenset(word for word in words if word.isascii() and word.isprintable()),
        )
