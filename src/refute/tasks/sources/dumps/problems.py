"""A dump's problem, as the columns that its tasks share."""

import json
import re
from collections.abc import Mapping
from typing import Any

from refute.core import fields
from refute.core.errors import InputError
from refute.core.task import Task
from refute.tasks.dates import read_day
from refute.tasks.sources.dumps.mapping import COPIED, Dump
from refute.tasks.sources.dumps.reading import says_yes, whole

_SECTIONS = ("statement", "input", "output", "note")
_MATHEMATICS = re.compile(r"\${6}([^$]+)\${6}|\${3}([^$]+)\${3}|\\?\$")
# The tests kept for each problem, so that memory and the task file stay bounded.
_MAX_TEST_CHARACTERS = 10_000
# The JSON around each test, so that empty tests count too.
_TEST_OVERHEAD_CHARACTERS = 30
_CODEFORCES_ID = re.compile(r"(\d{1,5})([A-Z]\d?)")


def shared_columns(dump: Dump, name: str, row: Mapping[str, Any]) -> dict[str, Any]:
    """Raises InputError if the row is broken, or the problem cannot be run."""
    table = dump.problems
    given = {key: table.get(row, key) for key in table.columns}
    if given.get("input_mode") not in (None, "", "stdio"):
        raise InputError(f"the solutions of {name} read or write named files")
    examples = [
        {"input": _unix_lines(example.input), "output": _unix_lines(example.output)}
        for example in Task.from_row({**given, "problem_id": name}).examples
    ]
    tags = given.get("tags")
    tagged = isinstance(tags, list) and "interactive" in tags
    day = read_day(given.get("date"), '"date"')
    return {
        "problem": name,
        **{key: _markdown(fields.text(given, key)) for key in _SECTIONS},
        "example_input": examples[0]["input"] if examples else None,
        "example_output": examples[0]["output"] if examples else None,
        "examples": examples,
        "time_limit": _milliseconds(given),
        **dict.fromkeys(("validator", "source", "authors", "licence")),
        "source_url": _codeforces_url(name),
        **dump.credit,
        **{key: given[key] for key in COPIED if given.get(key) is not None},
        "date": day and day.isoformat(),
        "problem_rating": whole(given.get("problem_rating"), "problem_rating"),
        "interactive": tagged or says_yes(given.get("interactive")),
        "several_answers": says_yes(given.get("several_answers")),
        # As text they take far less memory.
        **({"tests": json.dumps(tests, ensure_ascii=False)} if (tests := _tests(given)) else {}),
    }


def _tests(given: Mapping[str, Any]) -> list[dict[str, str]]:
    """The tests that fit the budget. Curation can do without, so a malformed one is dropped."""
    kept, room = [], _MAX_TEST_CHARACTERS
    for test in given["tests"] if isinstance(given.get("tests"), list) else ():
        if isinstance(test, dict) and isinstance(text := test.get("input"), str):
            answer = test["output"] if isinstance(test.get("output"), str) else ""
            if (size := len(text) + len(answer) + _TEST_OVERHEAD_CHARACTERS) <= room:
                kept.append({"input": _unix_lines(text), "output": _unix_lines(answer)})
                room -= size
    return kept


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n")


def _markdown(text: str) -> str:
    """Codeforces writes formulas between $$$ or $$$$$$, and a single $ is a literal one."""

    def written(found: re.Match[str]) -> str:
        block, inline = found.groups()
        return f"$${block}$$" if block else f"${inline.strip()}$" if inline else r"\$"

    return _unix_lines(_MATHEMATICS.sub(written, text) if "$$$" in text else text).strip()


def _milliseconds(given: Mapping[str, Any]) -> object:
    seconds = given.get("time_limit_seconds")
    if seconds is None:
        return given.get("time_limit")
    try:
        return round(float(seconds) * 1000, 3)
    except (ValueError, TypeError, OverflowError):
        raise fields.wrong_kind('"time_limit_seconds"', "a number", seconds) from None


def _codeforces_url(name: str) -> str | None:
    parts = _CODEFORCES_ID.fullmatch(name)
    return f"https://codeforces.com/contest/{parts[1]}/problem/{parts[2]}" if parts else None
