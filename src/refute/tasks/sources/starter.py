"""The starter set: tasks that ship with the package, and predictions for them.

A model wrote all of them. Each task is a folder in `starter_set/`, named for its id:

    task.toml                   title, limits, the target's language, rating and tags
    statement.md                the story, then `## Input`, `## Output` and perhaps `## Note`
    target.cpp or .py           the wrong solution
    reference.cpp or .py        a right one
    validator.py                reads an input, and exits with 0 if it is valid
    examples/1.in, 1.ans, ...   numbered from 1
"""

import re
import tomllib
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

SOURCE = "refute starter set (model-written)"
LICENCE = "MIT"


def starter_rows() -> list[dict[str, Any]]:
    """The tasks as rows in the published data set's columns, sorted by id."""
    folders = [entry for entry in _root().iterdir() if (entry / "task.toml").is_file()]
    return [_row(folder) for folder in sorted(folders, key=lambda folder: folder.name)]


def demo_predictions() -> list[dict[str, Any]]:
    """One attempt for every starter task, as the entries of a predictions file."""
    return [
        {"problem_id": problem_id, "method": entry["method"], "attempts": [_attempt(entry)]}
        for problem_id, entry in tomllib.loads(_read(_root() / "demo.toml")).items()
    ]


def _attempt(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: entry[key] for key in ("generate_inp", "solve_brute", "error") if key in entry}


def _row(folder: Traversable) -> dict[str, Any]:
    about = tomllib.loads(_read(folder / "task.toml"))
    examples = _examples(folder / "examples")
    return {
        "problem_id": folder.name,
        "title": about["title"],
        **_sections(_read(folder / "statement.md")),
        "example_input": examples[0]["input"],
        "example_output": examples[0]["output"],
        "examples": examples,
        "time_limit": about["time_limit"],
        "memory_limit": about["memory_limit"],
        "wrong_code": _read_if_there(folder / "target.cpp") or _read(folder / "target.py"),
        "wrong_code_lang": about["wrong_code_lang"],
        "correct_cpp": _read_if_there(folder / "reference.cpp"),
        "correct_python": _read_if_there(folder / "reference.py"),
        "validator": _read(folder / "validator.py"),
        "problem_rating": about["problem_rating"],
        "tags": repr(about["tags"]),
        "source": SOURCE,
        "licence": LICENCE,
    }


def _sections(markdown: str) -> dict[str, str | None]:
    story, *rest = re.split(r"^## (Input|Output|Note)$", markdown, flags=re.MULTILINE)
    sections: dict[str, str | None] = dict.fromkeys(("statement", "input", "output", "note"))
    sections["statement"] = story.strip()
    for heading, text in zip(rest[::2], rest[1::2], strict=True):
        sections[heading.lower()] = text.strip()
    return sections


def _examples(folder: Traversable) -> list[dict[str, str]]:
    examples = []
    number = 1
    while (given := folder / f"{number}.in").is_file():
        examples.append({"input": _read(given), "output": _read(folder / f"{number}.ans")})
        number += 1
    return examples


def _root() -> Traversable:
    return files("refute") / "tasks" / "sources" / "starter_set"


def _read(file: Traversable) -> str:
    return file.read_text(encoding="utf-8")


def _read_if_there(file: Traversable) -> str | None:
    return _read(file) if file.is_file() else None
