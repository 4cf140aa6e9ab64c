"""Joins a dump's problems with their best submissions. No code is run."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from refute.core import fields
from refute.core.errors import InputError
from refute.core.task import Task
from refute.languages.registry import solution_languages
from refute.tasks.dates import read_day
from refute.tasks.rows import reference_column
from refute.tasks.selection import Listing
from refute.tasks.source import TaskSource
from refute.tasks.sources.dumps.mapping import Dump, read_mapping
from refute.tasks.sources.dumps.problems import shared_columns
from refute.tasks.sources.dumps.reading import Reading, identifier
from refute.tasks.sources.dumps.submissions import Best, Sieve, Submission
from refute.tasks.task_set import Skipped


def list_dump(source: str, dump: Dump, on_progress: Callable[[str], None]) -> Listing:
    reading, table = Reading(on_progress), dump.problems
    problems: dict[str, dict[str, Any]] = {}
    aliases: dict[str, str] = {}

    def take(row: Mapping[str, Any]) -> str | None:
        name = identifier(table.get(row, "id"), "id")
        if name in problems:
            return "an earlier row has its id"
        others = fields.items({"aliases": table.get(row, "aliases")}, "aliases")
        names = {identifier(other, "aliases"): name for other in others}
        problems[name] = shared_columns(dump, name, row)
        aliases.update(names)
        return None

    reading.visit(table, take)
    best = {name: Best() for name in problems}
    by_any_name = {alias: best[name] for alias, name in aliases.items()} | best
    reading.visit(dump.submissions, Sieve(dump, by_any_name).take)

    tasks: list[Task] = []
    skipped = reading.skipped
    for name, found in best.items():
        if found.wrong and found.accepted:
            tasks += _tasks(problems[name], found.wrong, found.accepted)
        else:
            lacking = "no reference: no accepted" if found.wrong else "no wrong"
            skipped.append(Skipped(name, f"{lacking} submission in {solution_languages()}"))
    return Listing(source, tasks, skipped=skipped, paths=(*table.files, *dump.submissions.files))


def _tasks(
    shared: Mapping[str, Any], targets: list[Submission], reference: Submission
) -> Iterator[Task]:
    for target in targets:
        row = {
            "problem_id": f"{shared['problem']}/{target.id}",
            **shared,
            "wrong_code": target.code,
            "wrong_code_lang": target.lang,
            "wrong_author": target.author,
            **dict.fromkeys(("correct_cpp", "correct_python")),
            reference_column(reference.lang): reference.code,
            "correct_lang": reference.lang,
            "correct_name": reference.id,
            "correct_author": reference.author,
            "author_rating": target.author_rating,
            "tests_passed": target.tests_passed,
            "hacked": target.hacked,
        }
        with suppress(InputError):
            if not row["date"] and (day := read_day(target.date, "date")):
                row["date"] = day.isoformat()
        yield Task.from_row(row)


SOURCE = TaskSource(
    "the .toml mapping of a dump",
    lambda request: request.path.suffix.lower() == ".toml",
    lambda request: list_dump(request.name, read_mapping(request.name), request.on_progress),
)
