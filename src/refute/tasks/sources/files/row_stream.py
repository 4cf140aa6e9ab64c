"""The rows of a file of any size, one at a time. A broken row is reported and passed over."""

import gzip
import json
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, TextIO

from refute.core.errors import InputError
from refute.storage.records import MAX_RECORD_CHARACTERS, open_input, read_records
from refute.storage.strict_json import decode_value
from refute.storage.text import encodable, open_text
from refute.tasks.sources.files import parquet
from refute.tasks.task_set import Broken

_GZIP = b"\x1f\x8b"
_SPACE = " \t\r\n\ufeff"
_BUFFER_BYTES = 1 << 20
_BATCH_ROWS = 256


def stream_rows(path: Path, columns: Collection[str] | None) -> Iterator[tuple[str, object]]:
    """Each row, or a Broken, with its place. Of a parquet file only `columns` are read."""
    with open_input(path, any_size=True) as file:
        start = file.peek(4)[:4]
        if start == parquet.SIGNATURE or path.suffix.lower() == ".parquet":
            yield from _parquet_rows(file, path, columns)
            return
        try:
            with open_text(
                gzip.GzipFile(fileobj=file) if start.startswith(_GZIP) else file
            ) as text:
                yield from _json_rows(text, path)
        except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
            yield str(path), Broken(f"the rest cannot be read: {error}")


def _parquet_rows(
    file: Any, path: Path, columns: Collection[str] | None
) -> Iterator[tuple[str, object]]:
    import pyarrow
    import pyarrow.parquet

    number = 0
    try:
        # With no buffer size, Arrow reads a column of a whole row group at once.
        table = pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=_BUFFER_BYTES)
        names = [name for name in table.schema_arrow.names if columns is None or name in columns]
        # One reader for all row groups would keep what it has read of each.
        for group in range(table.num_row_groups):
            for batch in table.iter_batches(_BATCH_ROWS, [group], names, use_threads=False):
                for row in _python_rows(batch):
                    number += 1
                    yield f"{path}, row {number}", row
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, TypeError) as error:
        place = f"{path}, from row {number + 1} on" if number else str(path)
        yield place, Broken(f"not a parquet file, or a damaged one: {error}")


def _python_rows(batch: Any) -> list[object]:
    try:
        return list(batch.to_pylist())
    except (ValueError, OverflowError) as error:
        if len(batch) == 1:
            return [Broken(f"a value cannot be read: {error}")]
        return [row for at in range(len(batch)) for row in _python_rows(batch.slice(at, 1))]


def _json_rows(text: TextIO, path: Path) -> Iterator[tuple[str, object]]:
    number, first = 0, True
    while line := text.readline(MAX_RECORD_CHARACTERS):
        number += 1
        if len(line) == MAX_RECORD_CHARACTERS:
            while (rest := text.readline(_BUFFER_BYTES)) and not rest.endswith("\n"):
                pass
            yield f"{path}, line {number}", Broken("the line is too long")
        elif line := line.strip(_SPACE):
            if first and (line[0] == "[" or line == "{"):
                yield from _records(path)
                return
            first = False
            yield f"{path}, line {number}", _value(line, text.encoding)


def _records(path: Path) -> Iterator[tuple[str, object]]:
    """In JSON that is not by lines, nothing says where the next row starts after a broken one."""
    try:
        yield from read_records(path)
    except InputError as error:
        yield str(path), Broken(f"the rest cannot be read: {error}")


def _value(line: str, encoding: str) -> object:
    # In UTF-16, half a surrogate pair is replaced, as it is when written as an escape.
    if encoding.startswith("utf-8") and encodable(line) != line:
        return Broken("it is not valid UTF-8")
    try:
        value, end = decode_value(line, 0)
    except json.JSONDecodeError as error:
        return Broken(f"not valid JSON at column {error.pos + 1}: {error.msg.removesuffix(' at')}")
    return value if end == len(line) else Broken(f"not valid JSON: more follows column {end}")
