"""A candidate, and the steps that need nothing but its row."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

from refute.core import fields
from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.task import Task
from refute.judge.several_answers import allows_several_answers
from refute.tasks.dates import read_day
from refute.tasks.problem_name import problem_of
from refute.tasks.score import subtlety
from refute.tasks.sources.dumps.reading import says_yes, whole
from refute.tasks.stored_tests import row_tests
from refute.workflows.curate.steps import PASSED, UNTESTED, Ruling, Step, StepOutcome, dropped

_INTERACTIVE = re.compile(
    r"(?i)\bthis (?:problem is|task is|is an) interactive\b|^[#* ]*interaction(?: protocol)?\W*$",
    re.MULTILINE,
)


@dataclass
class Candidate:
    """`rulings` grows step by step, and `task` changes if a validator is written for it."""

    task: Task
    problem: str | None
    rating: int | None
    score: int
    generator: Program | None
    rulings: dict[Step, Ruling] = field(default_factory=dict)

    @classmethod
    def of(cls, task: Task) -> Self:
        """Raises InputError, naming the column, if a column that curation reads is malformed."""
        row = {name: value for name, value in task.row.items() if not fields.is_null(value)}
        if task.target is None:
            raise InputError('"wrong_code" is missing')
        row_tests(row)  # raises if the column is malformed
        read_day(row.get("date"), '"date"')  # a bad date would break --since for the release
        score = subtlety(
            hacked=says_yes(row.get("hacked")),
            tests_passed=whole(row.get("tests_passed"), "tests_passed"),
            author_rating=whole(row.get("author_rating"), "author_rating"),
        )
        rating = whole(row.get("problem_rating"), "problem_rating")
        return cls(task, problem_of(task), rating, score, _generator(row.get("blind_generator")))

    @property
    def stopped_at(self) -> Step | None:
        ends = (StepOutcome.DROPPED, StepOutcome.UNDECIDED)
        return next((step for step, ruling in self.rulings.items() if ruling.outcome in ends), None)


def _generator(value: object) -> Program | None:
    if value is None or value == "":
        return None
    entry = fields.record(value, '"blind_generator"')
    with fields.inside('"blind_generator"'):
        code, lang = fields.source(entry, "code"), fields.text(entry, "lang")
    return Program(code, lang or "Python 3") if code.strip() else None


def wording(task: Task) -> str:
    return "\n".join((task.statement, task.input_format, task.output_format, task.note))


def rule_on_interaction(task: Task) -> Ruling:
    marked = task.row.get("interactive")
    if task.interactor or (not fields.is_null(marked) and says_yes(marked)):
        return dropped("the problem is interactive")
    if re.search(r"\binteractive\b", str(task.row.get("tags"))):
        return dropped("the problem is tagged as interactive")
    if _INTERACTIVE.search(wording(task)):
        return dropped("the statement says that the problem is interactive")
    return PASSED


def rule_on_answers(task: Task) -> Ruling:
    if task.custom_checker:
        return PASSED
    if task.several_answers:
        return dropped("the problem has several right answers, and no checker")
    # A row that names a built-in checker says that comparing tokens is enough.
    if not task.checker and (said := allows_several_answers(wording(task))):
        return dropped(f'the statement allows several answers ("{said}"), with no checker')
    return PASSED


def rule_on_rating(rating: int | None, minimum: int) -> Ruling:
    if rating is None:
        return UNTESTED
    return PASSED if rating >= minimum else dropped(f"it is rated {rating}, under {minimum}")


def rule_on_rivals(
    candidates: Sequence[Candidate], released: Iterable[Task], per_problem: int
) -> list[Ruling]:
    """Keep each problem's best `per_problem`. Released tasks count first; ties go by order."""
    earlier = [(problem_of(task), task.target and task.target.code) for task in released]
    released_count = Counter(problem for problem, _ in earlier)
    kept_count, seen = released_count.copy(), set(earlier)
    rulings = [UNTESTED] * len(candidates)
    for at, each in sorted(enumerate(candidates), key=lambda pair: -pair[1].score):
        if (problem := each.problem) is None:
            continue
        code = (problem, each.task.target and each.task.target.code)
        if released_count[problem] >= per_problem:
            rulings[at] = dropped(f"an earlier release holds every place of the problem {problem}")
        elif kept_count[problem] >= per_problem:
            reason = f"its score of {each.score} is not among the best {per_problem} of {problem}"
            rulings[at] = dropped(reason)
        elif code in seen:
            rulings[at] = dropped(f"it repeats another wrong answer to {problem}")
        else:
            rulings[at] = PASSED
            kept_count[problem] += 1
            seen.add(code)
    return rulings
