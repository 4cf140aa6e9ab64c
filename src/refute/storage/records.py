"""The records of a JSON or JSON Lines file, read one at a time.

A file is a run of values, and a list at the top stands for its entries. That one rule covers a
JSON list, a single object, JSON Lines and files joined with `cat`.
"""

import errno
import io
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from refute.core.errors import InputError, MachineError
from refute.storage.strict_json import decode_value
from refute.storage.text import CUT_CHARACTER, INVALID_BYTE, SURROGATE, open_text

# Read at a time, so that memory follows the largest record and not the file.
CHUNK_CHARACTERS = 1 << 20
# 32,400 attempts of 4 KiB each, a hundred for every published task, make 130 MB.
MAX_FILE_BYTES = 1 << 30
# One record is held whole. This leaves room for 32,400 attempts in a single entry.
MAX_RECORD_CHARACTERS = 128 << 20

# A token cut short, such as `-Infinit` or `\ud83d\ude0`, is reported this near the end at most.
_LONGEST_TOKEN = 16
# A byte order mark is also found in the middle, where files were joined.
_SPACE = re.compile("[ \t\r\n\ufeff]*")
_WORD_START = re.compile(r"|-?[\d.]*[eE]?[-+]?|t|tr|tru|f|fa|fal|fals|n|nu|nul|\\?u[\da-fA-F]*")
_CUT_OFF = "the file ends in the middle of the JSON; was it cut off?"
_SIGNATURES = {
    b"PAR1": "a parquet file",
    b"\x1f\x8b": "a gzip archive (unpack it first)",
    b"PK\x03\x04": "a zip archive or a spreadsheet",
}
# A binary file nearly always has a NUL this early, and JSON never has one.
_BINARY_PROBE_CHARACTERS = 256


def read_records(path: Path, *, any_size: bool = False) -> Iterator[tuple[str, object]]:
    """Each record with its place, such as `preds.json, line 12, entry 3`.

    `any_size` is for a caller that keeps only a few records at a time.
    """
    with open_input(path, any_size=any_size) as file:
        reader = _Reader(_text_chunks(file, path, any_size=any_size), path)
        for number, (line, record) in enumerate(reader.records(), 1):
            yield f"{path}, line {line}, entry {number}", record


@contextmanager
def open_input(path: Path, *, any_size: bool = False) -> Iterator[io.BufferedReader]:
    """Open a file that the user named, and explain whatever goes wrong in reading it."""
    if "\0" in str(path):
        raise InputError(f"{str(path)!r} is not a file name")
    if os.path.isdir(path):
        raise InputError(f"{path}: this is a folder, not a file")
    try:
        with open(path, "rb") as file:
            if not any_size:
                check_size(os.fstat(file.fileno()).st_size, path)
            yield file
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except OSError as error:
        ours = error.errno in (errno.EIO, errno.EMFILE, errno.ENFILE, errno.ENOMEM)
        kind = MachineError if ours else InputError
        raise kind(f"{path}: cannot be read: {error.strerror or error}") from None


def check_size(size: int, name: object) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name}: too large; the limit is {MAX_FILE_BYTES >> 20:,} MiB")


def _text_chunks(file: io.BufferedReader, path: Path, *, any_size: bool) -> Iterator[str]:
    """The text up to the first invalid byte, at which it raises UnicodeError."""
    for signature, kind in _SIGNATURES.items():
        if file.peek().startswith(signature):
            raise InputError(f"{path}: this is {kind}, not JSON")
    size = 0
    with open_text(file) as text:
        while chunk := text.read(CHUNK_CHARACTERS):
            if not size and "\0" in chunk[:_BINARY_PROBE_CHARACTERS]:
                raise InputError(f"{path}: this is a binary file, not JSON")
            size += len(chunk)
            if not any_size:
                check_size(size, path)  # A pipe has no size to check beforehand.
            if not chunk.isascii() and (invalid := SURROGATE.search(chunk)):
                yield chunk[: invalid.start()]
                if invalid[0] == CUT_CHARACTER:
                    raise UnicodeError("the file is cut off in the middle of a character")
                byte, encoding = ord(invalid[0]) - INVALID_BYTE, text.encoding.removesuffix("-sig")
                raise UnicodeError(
                    f"byte 0x{byte:02x} is not valid {encoding.upper()}; save the file as UTF-8"
                )
            yield chunk


class _Reader:
    """A sliding window on the file's text. A refill drops the parsed text before `_at`."""

    def __init__(self, chunks: Iterator[str], path: Path) -> None:
        self._path = path
        self._chunks = chunks
        self._text = ""
        self._at = 0
        self._line = self._column = 1

    def records(self) -> Iterator[tuple[int, object]]:
        if not self._peek():
            raise InputError(f"{self._path}: the file is empty")
        while first := self._peek():
            if first == "[":
                yield from self._entries()
            else:
                yield self._value()

    def _entries(self) -> Iterator[tuple[int, object]]:
        self._move(self._at + 1)
        if self._peek() != "]":
            yield self._value()
        while (mark := self._peek()) == ",":
            self._move(self._at + 1)
            yield self._value()
        if mark != "]":
            cause = "not valid JSON: expecting ',' or ']' after an entry" if mark else _CUT_OFF
            raise self._fault(self._at, cause)
        self._move(self._at + 1)

    def _value(self) -> tuple[int, object]:
        self._peek()
        while True:
            try:
                value, end = decode_value(self._text, self._at)
            except json.JSONDecodeError as error:
                unfinished = error.msg.startswith("Unterminated") or self._near_end(error.pos)
                if not (unfinished and self._refill()):
                    raise self._fault(error.pos, self._explain(error)) from None
                continue
            # A bare number may go on in the next chunk.
            if not (isinstance(value, int | float) and self._near_end(end) and self._refill()):
                line = self._line
                self._move(end)
                return line, value

    def _explain(self, error: json.JSONDecodeError) -> str:
        if error.msg[0].islower():
            return error.msg  # One of ours, from strict_json.
        rest = self._text[error.pos : error.pos + 30]
        if error.msg.startswith("Unterminated") or (
            self._near_end(error.pos) and _WORD_START.fullmatch(rest.rstrip())
        ):
            return _CUT_OFF
        if error.msg.startswith("Invalid control") and rest[0] in "\r\n":
            return "not valid JSON: the line ends inside a text (cut off, or a raw line break?)"
        before = self._text[max(0, error.pos - 200) : error.pos].rstrip()
        if rest[0] in "]}" and before.endswith(","):
            return f"not valid JSON: remove the comma before this {rest[0]!r}"
        cause = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        return f"not valid JSON: {cause}, found {rest.splitlines()[0] or rest[0]!r}"

    def _near_end(self, index: int) -> bool:
        return len(self._text) - index <= _LONGEST_TOKEN

    def _peek(self) -> str:
        """Pass over white space. The next character, or nothing at the end of the file."""
        while True:
            space = _SPACE.match(self._text, self._at)
            self._move(space.end() if space else self._at)
            if self._at < len(self._text) or not self._refill():
                return self._text[self._at : self._at + 1]

    def _refill(self) -> bool:
        """Double what is held, so that a long record is parsed only a few times over."""
        held = len(self._text) - self._at
        if held > MAX_RECORD_CHARACTERS:
            limit = f"the limit is {MAX_RECORD_CHARACTERS:,} characters"
            raise self._fault(self._at, f"this entry is too large; {limit}")
        pieces, added = [self._text[self._at :]], 0
        try:
            for chunk in self._chunks:
                pieces.append(chunk)
                added += len(chunk)
                if added > min(held, MAX_RECORD_CHARACTERS - held):
                    break
        except UnicodeError as error:
            self._text, self._at = "".join(pieces), 0
            raise self._fault(len(self._text), str(error)) from None
        if added:
            self._text, self._at = "".join(pieces), 0
        return added > 0

    def _move(self, index: int) -> None:
        if breaks := self._text.count("\n", self._at, index):
            self._line += breaks
            self._column = index - self._text.rindex("\n", self._at, index)
        else:
            self._column += index - self._at - self._text.count("\ufeff", self._at, index)
        self._at = index

    def _fault(self, index: int, cause: str) -> InputError:
        self._move(index)
        return InputError(f"{self._path}, line {self._line}, column {self._column}: {cause}")
