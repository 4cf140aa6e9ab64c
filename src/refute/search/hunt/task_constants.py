"""The numbers and quoted words in a task's statement and programs."""

import re

from refute.core.task import Task
from refute.inputs.values import constants

_QUOTED = re.compile(
    r""""([^"\n]{1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,80})`|\\texttt\{([^}]*)\}"""
)
# A table in a source may hold thousands of numbers, of which the largest are kept.
_MAX_NUMBERS = 400


class TaskConstants:
    """`limits` come from the validators and the statement, and `numbers` from the solutions."""

    def __init__(self, task: Task) -> None:
        prose = [task.statement, task.input_format, task.output_format, task.note]
        rules = [each.program.code for each in task.validators] + prose
        solutions = [each.code for each in (task.target, task.reference) if each]
        matches = (match for text in rules + solutions for match in _QUOTED.findall(text))
        quoted = " ".join(map("".join, matches))
        words = {*re.findall(r"[^\s|()]+", quoted), *re.findall(r"[A-Za-z_]+", quoted)}
        self.limits = constants(rules)[-_MAX_NUMBERS:]
        self.numbers = constants([*solutions, task.statement, task.output_format])[-_MAX_NUMBERS:]
        self.keywords = frozenset(word for word in words if word.isascii() and word.isprintable())
