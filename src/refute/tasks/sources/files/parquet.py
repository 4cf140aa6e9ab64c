"""Rows in parquet files."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from refute.core import fields
from refute.core.errors import InputError
from refute.storage.records import check_size, open_input
from refute.storage.strict_json import decode_value
from refute.tasks.rows import to_json

SIGNATURE = b"PAR1"
# A few bytes of parquet can encode any number of rows.
MAX_ROWS = 1_000_000

# A parquet column has one type. One that mixes types is stored as JSON text, and listed here.
_JSON_COLUMNS = b"refute.json_columns"
# Rows that are unpacked at once. Those of a task file hold several programs each, a dump's one.
_BATCH_ROWS = 64
_STREAM_BATCH_ROWS = 256
_BUFFER_BYTES = 1 << 20
# Rows that are written at once, which bounds the memory that writing takes.
_GROUP_ROWS = 1000


def read_rows(path: Path, name: str) -> Iterator[tuple[str, object]]:
    """Each row with its place. `name` is what messages call the file."""
    import pyarrow.parquet

    with open_input(path) as file:
        try:
            # Reading ahead calls into Python from Arrow's threads, which can abort it at exit.
            table = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
            for number, row in enumerate(_rows(table, name), 1):
                yield f"{name}, row {number}", row
        except InputError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError, TypeError) as error:
            file.seek(0)
            if file.read(23) == b"version https://git-lfs":
                raise InputError(f"{name}: this is a Git LFS pointer; run `git lfs pull`") from None
            raise InputError(f"{name}: not a parquet file, or a damaged one: {error}") from None


def _rows(table: Any, name: str) -> Iterator[dict[str, Any]]:
    if table.metadata.num_rows > MAX_ROWS:
        raise InputError(f"{name}: too many rows; the limit is {MAX_ROWS:,}")
    groups = map(table.metadata.row_group, range(table.num_row_groups))
    check_size(sum(group.total_byte_size for group in groups), f"{name}, unpacked")
    if twice := [column for column, uses in Counter(table.schema_arrow.names).items() if uses > 1]:
        raise InputError(f'{name}: the column "{twice[0]}" appears twice')
    as_json = json.loads((table.schema_arrow.metadata or {}).get(_JSON_COLUMNS, b"[]"))
    size = 0
    # Arrow's threads would outlive the read, and a process with threads is unsafe to fork.
    for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
        size += batch.nbytes  # The sizes above count a repeated value only once.
        check_size(size, f"{name}, unpacked")
        for row in batch.to_pylist():
            for column in as_json:
                if isinstance(row.get(column), str):
                    row[column] = decode_value(row[column], 0)[0]
            yield row


def stream_rows(
    file: Any, path: Path, columns: Collection[str] | None
) -> Iterator[tuple[str, object]]:
    """The `columns` of each row, or its error, in bounded memory and with no size limit."""
    import pyarrow.parquet

    number = 0
    try:
        # With no buffer size, Arrow reads a column of a whole row group at once.
        table = pyarrow.parquet.ParquetFile(file, pre_buffer=False, buffer_size=_BUFFER_BYTES)
        names = [name for name in table.schema_arrow.names if columns is None or name in columns]
        # One reader for all row groups would keep what it has read of each.
        for group in range(table.num_row_groups):
            for batch in table.iter_batches(_STREAM_BATCH_ROWS, [group], names, use_threads=False):
                for row in _python_rows(batch):
                    number += 1
                    yield f"{path}, row {number}", row
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError, TypeError) as error:
        place = f"{path}, from row {number + 1} on" if number else str(path)
        yield place, InputError(f"not a parquet file, or a damaged one: {error}")


def _python_rows(batch: Any) -> list[object]:
    try:
        return list(batch.to_pylist())
    except (ValueError, OverflowError) as error:
        if len(batch) == 1:
            return [InputError(f"a value cannot be read: {error}")]
        return [row for at in range(len(batch)) for row in _python_rows(batch.slice(at, 1))]


def write_rows(rows: Sequence[Mapping[str, Any]], file: BinaryIO) -> None:
    import pyarrow.parquet

    types, as_json = {}, []
    for column in dict.fromkeys(column for row in rows for column in row):
        types[column] = _exact_type(_values(rows, column))
        if types[column] is None:
            types[column] = pyarrow.string()
            as_json.append(column)
    schema = pyarrow.schema(types, metadata={_JSON_COLUMNS: json.dumps(as_json)})
    # Rows share their statements in memory, and a table would hold a copy for each.
    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for start in range(0, len(rows), _GROUP_ROWS):
            columns = {name: _values(rows[start : start + _GROUP_ROWS], name) for name in types}
            for name in as_json:
                columns[name] = [None if each is None else to_json(each) for each in columns[name]]
            writer.write_table(pyarrow.table(columns, schema))


def _values(rows: Sequence[Mapping[str, Any]], column: str) -> list[Any]:
    return [None if fields.is_null(row.get(column)) else row[column] for row in rows]


def _exact_type(values: list[Any]) -> Any:
    """The type of the column, or None if parquet would refuse or alter its values."""
    import pyarrow.parquet

    with suppress(pyarrow.ArrowException, OverflowError, TypeError, ValueError):
        kind = pyarrow.infer_type(values)
        # Arrow has types that parquet lacks, such as an object with no keys.
        empty = pyarrow.table({"c": pyarrow.array([], kind)})
        pyarrow.parquet.write_table(empty, pyarrow.MockOutputStream())
        parts = (values[at : at + _GROUP_ROWS] for at in range(0, len(values), _GROUP_ROWS))
        if all(pyarrow.array(part, kind).to_pylist() == part for part in parts):
            return kind
    return None
