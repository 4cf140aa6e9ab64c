"""The starter set: tasks that ship with the package, and predictions for them.

A model wrote all of them. Each task is a folder in `starter_set/`, named for its id:

    task.toml                   title, limits, the target's language, rating and tags
    statement.md                the story, then `## Input`, `## Output` and perhaps `## Note`
    target.cpp or .py           the wrong solution
    reference.cpp or .py        a right one
    checks.py                   the part of the validator that goes into validator_template.py
    examples/1.in, 1.ans, ...   numbered from 1
"""

import re
import tomllib
from pathlib import Path
from typing import Any

from refute.tasks.rows import parse_tasks
from refute.tasks.selection import Listing
from refute.tasks.source import Request, TaskSource

FOLDER = Path(__file__).with_name("starter_set")


def starter_rows() -> list[dict[str, Any]]:
    """The tasks as rows in the published data set's columns, sorted by id."""
    return [_row(folder) for folder in sorted(path.parent for path in FOLDER.glob("*/task.toml"))]


def demo_predictions() -> list[dict[str, Any]]:
    """One attempt for every starter task, as the entries of a predictions file."""
    return [
        {"problem_id": problem_id, "method": entry["method"], "attempts": [_attempt(entry)]}
        for problem_id, entry in tomllib.loads(_read(FOLDER / "demo.toml")).items()
    ]


def _attempt(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: entry[key] for key in ("generate_inp", "solve_brute", "error") if key in entry}


def _row(folder: Path) -> dict[str, Any]:
    about = tomllib.loads(_read(folder / "task.toml"))
    examples = _examples(folder / "examples")
    template = _read(FOLDER / "validator_template.py")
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
        "validator": template.replace("# CHECKS\n", _read(folder / "checks.py")),
        "problem_rating": about["problem_rating"],
        "tags": repr(about["tags"]),
        "source": "refute starter set (model-written)",
        "licence": "MIT",
    }


def _sections(markdown: str) -> dict[str, str | None]:
    story, *rest = re.split(r"^## (Input|Output|Note)$", markdown, flags=re.MULTILINE)
    sections: dict[str, str | None] = dict.fromkeys(("statement", "input", "output", "note"))
    sections["statement"] = story.strip()
    for heading, text in zip(rest[::2], rest[1::2], strict=True):
        sections[heading.lower()] = text.strip()
    return sections


def _examples(folder: Path) -> list[dict[str, str]]:
    inputs = sorted(folder.glob("[0-9]*.in"), key=lambda path: int(path.stem))
    return [{"input": _read(path), "output": _read(path.with_suffix(".ans"))} for path in inputs]


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _read_if_there(file: Path) -> str | None:
    return _read(file) if file.is_file() else None


def _list(request: Request) -> Listing:
    rows = ((f"starter, row {number}", row) for number, row in enumerate(starter_rows(), 1))
    return Listing(request.name, parse_tasks(rows, request.name))


SOURCE = TaskSource("`starter`", lambda asked: asked.name == "starter" and not asked.is_path, _list)
