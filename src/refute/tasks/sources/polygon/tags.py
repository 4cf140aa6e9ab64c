"""The verdicts that a solution's tags allow."""

from collections.abc import Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element

from refute.tasks.sources.packages.expectation import FOLDER_RULES, Expectation
from refute.tasks.stored_tests import StoredTest

_RULES = {
    "main": FOLDER_RULES["accepted"],
    "accepted": FOLDER_RULES["accepted"],
    "wrong-answer": FOLDER_RULES["wrong_answer"],
    "presentation-error": FOLDER_RULES["wrong_answer"],
    "time-limit-exceeded": FOLDER_RULES["time_limit_exceeded"],
    "time-limit-exceeded-or-accepted": Expectation.of("AC TLE"),
    "time-limit-exceeded-or-memory-limit-exceeded": FOLDER_RULES["brute_force"],
    "memory-limit-exceeded": FOLDER_RULES["run_time_error"],
    # Tools differ on whether this means a crash of the solution or a failure of the checker.
    "failed": FOLDER_RULES["rejected"],
    "rejected": FOLDER_RULES["rejected"],
}


def tag_expectations(solution: Element, tests: Sequence[StoredTest]) -> list[Expectation]:
    """An extra tag takes the place of the solution's own on one test group."""
    found, others = [], {test.name for test in tests}
    for extra in solution.iterfind("extra-tags/extra-tag[@group]"):
        group = f"group {extra.get('group')}"
        names = frozenset(test.name for test in tests if test.group == group)
        found.append(replace(_rule(extra), tests=names, place=group))
        others -= names
    own, anything = _rule(solution), Expectation.of()
    permitted = replace(anything, permitted=own.permitted, tests=frozenset(others))
    return [permitted, replace(anything, required=own.required), *found]


def _rule(tagged: Element) -> Expectation:
    return _RULES.get(tagged.get("tag", ""), Expectation.of())
