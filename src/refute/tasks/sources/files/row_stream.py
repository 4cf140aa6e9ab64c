"""The rows of a file of any size, one at a time. A broken row is reported and passed over."""

import gzip
import json
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TextIO

from refute.core.errors import InputError
from refute.storage.records import CHUNK_CHARACTERS, MAX_RECORD_CHARACTERS, open_input, read_records
from refute.storage.strict_json import decode_value
from refute.storage.text import encodable, open_text
from refute.tasks.sources.files import parquet

_GZIP = b"\x1f\x8b"
_SPACE = " \t\r\n\ufeff"


def stream_rows(path: Path, columns: Collection[str] | None) -> Iterator[tuple[str, object]]:
    """Each row, or its InputError, with its place. Of parquet, only `columns` are read."""
    with open_input(path, any_size=True) as file:
        start = file.peek(4)[:4]
        if start == parquet.SIGNATURE or path.suffix.lower() == ".parquet":
            yield from parquet.stream_rows(file, path, columns)
            return
        unpacked = gzip.GzipFile(fileobj=file) if start.startswith(_GZIP) else file
        try:
            with open_text(unpacked) as text:
                yield from _json_rows(text, path)
        except (InputError, EOFError, zlib.error, gzip.BadGzipFile, UnicodeError) as error:
            yield str(path), InputError(f"the rest cannot be read: {error}")


def _json_rows(text: TextIO, path: Path) -> Iterator[tuple[str, object]]:
    number, first = 0, True
    while line := text.readline(MAX_RECORD_CHARACTERS):
        number += 1
        if len(line) == MAX_RECORD_CHARACTERS:
            while (rest := text.readline(CHUNK_CHARACTERS)) and not rest.endswith("\n"):
                pass
            yield f"{path}, line {number}", InputError("the line is too long")
        elif line := line.strip(_SPACE):
            if first and (line[0] == "[" or line == "{"):
                yield from read_records(path)  # Its first broken row ends a JSON list.
                return
            first = False
            yield f"{path}, line {number}", _parse_line(line, text.encoding)


def _parse_line(line: str, encoding: str) -> object:
    # In UTF-16, half a surrogate pair is replaced, as it is when written as an escape.
    if encoding.startswith("utf-8") and encodable(line) != line:
        return InputError("it is not valid UTF-8")
    try:
        value, end = decode_value(line, 0)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at")
        return InputError(f"not valid JSON at column {error.pos + 1}: {cause}")
    return InputError(f"not valid JSON: more follows column {end}") if line[end:] else value
