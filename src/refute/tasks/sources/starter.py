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
_HEADING = re.compile(r"^## (Input|Output|Note)$", re.MULTILINE)


def starter_rows() -> list[dict[str, Any]]:
    """The tasks as rows in the published data set's columns, sorted by id."""
    return [_row(folder) for folder in sorted(path.parent for path in FOLDER.glob("*/task.toml"))]


def demo_predictions() -> list[dict[str, Any]]:
    """One attempt for every starter task, as the entries of a predictions file."""
    return [
        {"problem_id": name, "method": entry["method"], "attempts": [_attempt(entry)]}
        for name, entry in tomllib.loads(_read(FOLDER / "demo.toml")).items()
    ]


def _attempt(entry: dict[str, Any]) -> dict[str, Any]:
    return {key: entry[key] for key in ("generate_inp", "solve_brute", "error") if key in entry}


def _row(folder: Path) -> dict[str, Any]:
    about = tomllib.loads(_read(folder / "task.toml"))
    inputs = sorted(folder.glob("examples/[0-9]*.in"), key=lambda path: int(path.stem))
    examples = [{"input": _read(p), "output": _read(p.with_suffix(".ans"))} for p in inputs]
    programs = {file.name: _read(file) for file in (*folder.glob("*.cpp"), *folder.glob("*.py"))}
    story, *rest = _HEADING.split(_read(folder / "statement.md"))
    sections = dict(zip(map(str.lower, rest[::2]), map(str.strip, rest[1::2]), strict=True))
    template = _read(FOLDER / "validator_template.py")
    return {
        "problem_id": folder.name,
        "title": about["title"],
        "statement": story.strip(),
        **{name: sections.get(name) for name in ("input", "output", "note")},
        "example_input": examples[0]["input"],
        "example_output": examples[0]["output"],
        "examples": examples,
        "time_limit": about["time_limit"],
        "memory_limit": about["memory_limit"],
        "wrong_code": programs.get("target.cpp") or programs["target.py"],
        "wrong_code_lang": about["wrong_code_lang"],
        "correct_cpp": programs.get("reference.cpp"),
        "correct_python": programs.get("reference.py"),
        "validator": template.replace("# CHECKS\n", programs["checks.py"]),
        "problem_rating": about["problem_rating"],
        "tags": repr(about["tags"]),
        "source": "refute starter set (model-written)",
        "licence": "MIT",
    }


def _read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def _list(request: Request) -> Listing:
    rows = ((f"starter, row {number}", row) for number, row in enumerate(starter_rows(), 1))
    return Listing(request.name, parse_tasks(rows, request.name), paths=[FOLDER])


SOURCE = TaskSource("`starter`", lambda asked: asked.name == "starter" and not asked.is_path, _list)
