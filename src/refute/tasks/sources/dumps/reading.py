"""Reading the rows of a dump's table, and counting those that are left out."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from refute.core import fields
from refute.core.errors import InputError
from refute.tasks.sources.dumps.mapping import BUILT_IN, Table, plain
from refute.tasks.sources.files.row_stream import stream_rows
from refute.tasks.sources.packages.tree import Tree, as_input_error
from refute.tasks.task_set import Skipped

_ENDINGS = (".parquet", ".jsonl", ".jsonl.gz", ".ndjson", ".json.gz")
# Further broken rows are only counted, since every row of a dump may be broken.
_MAX_NAMED_ROWS = 1000
# Often enough to show progress, and too seldom to slow the reading.
_ROWS_PER_REPORT = 20_000
_SLASH_BEFORE_INDEX = re.compile(r"(?<=\d)/(?=[A-Za-z])")


class Reading:
    """One pass over a dump, with the rows that were skipped and why."""

    def __init__(self, on_progress: Callable[[str], None]) -> None:
        self._on_progress = on_progress
        self._broken: list[Skipped] = []
        self._counts: Counter[tuple[str, str]] = Counter()

    @property
    def skipped(self) -> list[Skipped]:
        counted = self._counts.items()
        return self._broken + [Skipped(f"{n:,} of the {what}", why) for (what, why), n in counted]

    def visit(self, table: Table, take: Callable[[Mapping[str, Any]], str | None]) -> None:
        """`take` gets each row. It returns why it left the row out, or raises InputError."""
        if not table.files:
            raise InputError(f'the mapping has no "files" under [{table.name}]')
        missing = {name: key for key in table.required for name in table.columns.get(key, [key])}
        rows, first = 0, None
        for path in self._files(table):
            for place, row in stream_rows(path, table.top_columns):
                try:
                    if isinstance(row, InputError):
                        raise row
                    row = fields.record(row, "a row")
                    rows += 1
                    for name in [n for n in missing if n in row or n.partition(".")[0] in row]:
                        del missing[name]
                    if reason := take(row):
                        self._counts[table.name, reason] += 1
                except InputError as error:
                    first = first or f" ({place}: {error})"
                    self._skip(table, place, str(error))
                if rows % _ROWS_PER_REPORT == 0:
                    self._on_progress(f"Reading {table.name}: {rows:,}")
        if not rows:
            raise InputError(f"{table.files[0]}: there are no {table.name} in it{first or ''}")
        for name, key in missing.items():
            raise InputError(
                f'{table.files[0]}: no row has a column "{name}", for the field "{key}" of the '
                f"{table.name}. Name its column in a mapping, or give --columns {BUILT_IN}"
            )

    def _skip(self, table: Table, place: str, reason: str) -> None:
        if len(self._broken) < _MAX_NAMED_ROWS:
            self._broken.append(Skipped(place, reason))
        else:
            self._counts[table.name, "further broken rows"] += 1

    def _files(self, table: Table) -> Iterator[Path]:
        for given in table.files:
            if not os.path.isdir(given):
                yield given
                continue
            tree = Tree(Path(os.path.realpath(given)))
            with as_input_error(given):
                # Beside data/, a copy of a Hub data set has other views of the same rows.
                found = tree.files(given / "data") or tree.files(given)
            for path in (each for each in found if each.name.lower().endswith(_ENDINGS)):
                if tree.holds(path) and os.path.isfile(path):
                    yield path
                else:
                    self._skip(table, str(path), "it is no file within the folder that was given")


def identifier(value: object, name: str) -> str:
    """`1975/F` is written `1975F`, as in the published data set."""
    if isinstance(value, bool) or not isinstance(value, str | int | float) or not plain(value):
        raise fields.wrong_kind(f'"{name}"', "a name or a number", value)
    return _SLASH_BEFORE_INDEX.sub("", plain(value))


def whole(value: object, name: str) -> int | None:
    if value is None or value == "":
        return None
    with suppress(ValueError, OverflowError):
        if isinstance(value, str | int | float) and abs(number := int(float(value))) < 2**53:
            return number
    raise InputError(f'"{name}" must be a number, not {str(value)[:40]!r}')


def says_yes(value: object) -> bool:
    """True, or any text that is not a way to write false."""
    if isinstance(value, str):
        return value.strip().lower() not in ("", "0", "false", "no")
    return bool(value)
