"""Writing a task file, in the format that its extension names."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from refute.core.errors import InputError
from refute.core.task import Task
from refute.storage.atomic import check_writable, is_stream, replace_file
from refute.tasks.rows import task_row, to_json
from refute.tasks.sources.files import parquet

EXTENSIONS = (".jsonl", ".json", ".parquet")


def check_task_path(path: Path) -> None:
    """Raise before long work if `write_tasks` could not write here."""
    _extension(path)
    check_writable(path)


def write_tasks(tasks: Iterable[Task], path: Path) -> None:
    """Replace `path` with a file that loads as equal tasks, with their unknown columns."""
    write_rows([task_row(task) for task in tasks], path)


def write_rows(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    extension = _extension(path)
    with replace_file(path) as file:
        if extension == ".parquet":
            parquet.write_rows(rows, file)
        elif extension == ".json":
            file.write(f"{to_json(rows, indent=2)}\n".encode())
        else:
            file.writelines(f"{to_json(row)}\n".encode() for row in rows)


def _extension(path: Path) -> str:
    """A stream may have any name, and then gets JSON Lines."""
    if path.suffix.lower() not in EXTENSIONS and not is_stream(path):
        raise InputError(f"{path}: the name of a task file must end in .jsonl, .json or .parquet")
    return path.suffix.lower()
