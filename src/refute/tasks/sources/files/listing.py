"""A JSON, JSON Lines or parquet file as a source of tasks."""

import os
from collections.abc import Iterator
from pathlib import Path

from refute.storage.records import open_input, read_records
from refute.tasks.rows import parse_tasks
from refute.tasks.selection import Listing
from refute.tasks.source import Request, TaskSource
from refute.tasks.sources.files import parquet
from refute.tasks.sources.files.row_stream import stream_rows
from refute.tasks.sources.files.writer import EXTENSIONS
from refute.tasks.task_set import Skipped


def file_rows(path: Path) -> Iterator[tuple[str, object]]:
    """Each row with its place. A parquet file is known by its name or by its first bytes."""
    is_parquet = path.suffix.lower() == ".parquet"
    if not is_parquet and os.path.isfile(path):  # A pipe can be read only once.
        with open_input(path) as file:
            is_parquet = file.peek().startswith(parquet.SIGNATURE)
    return parquet.read_rows(path, str(path)) if is_parquet else read_records(path)


def _accepts(request: Request) -> bool:
    """A missing `data/tasks.jsonl` is reported as a file, though it could be a Hub name."""
    return os.path.lexists(request.path) or request.path.suffix.lower() in (*EXTENSIONS, ".zip")


def _list(request: Request) -> Listing:
    skipped: list[Skipped] = []
    by_lines = request.skip_broken and request.path.suffix.lower() == ".jsonl"
    records = stream_rows(request.path, None) if by_lines else file_rows(request.path)
    tasks = parse_tasks(records, request.name, skipped if request.skip_broken else None)
    return Listing(request.name, tasks, skipped=skipped)


SOURCE = TaskSource("a .jsonl, .json or .parquet file", _accepts, _list)
