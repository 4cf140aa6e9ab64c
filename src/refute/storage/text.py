"""The text of a JSON file, a piece at a time, in whichever Unicode encoding it was saved."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import BinaryIO

from refute.core.errors import InputError

CHUNK_BYTES = 1 << 20
# 32,400 attempts of 4 KiB each, a hundred for every published task, make 130 MB.
MAX_FILE_BYTES = 1 << 30

_SURROGATE = re.compile("[\ud800-\udfff]")
_SIGNATURES = {
    b"PAR1": "a parquet file",
    b"\x1f\x8b": "a gzip archive (unpack it first)",
    b"PK\x03\x04": "a zip archive or a spreadsheet",
}


class Undecodable(Exception):
    """The text so far is followed by bytes that are not text. The reader knows the line."""


def check_size(size: int, name: object) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{name}: too large; the limit is {MAX_FILE_BYTES >> 20:,} MiB")


def encodable(text: str) -> str:
    """`text` with U+FFFD for each half of a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def text_chunks(file: BinaryIO, name: object) -> Iterator[str]:
    """Decode UTF-8, UTF-16 or UTF-32, with or without a byte order mark."""
    # The first four bytes tell the encoding, because JSON begins with ASCII.
    data = file.read(max(CHUNK_BYTES, 4))
    encoding: str = json.detect_encoding(data)
    _refuse_binary(data, encoding, name)
    if encoding in ("utf-16", "utf-32"):
        # With the byte order fixed, a piece from the middle of the file can be decoded alone.
        encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    encoding = encoding.removesuffix("-sig")
    decoder = codecs.getincrementaldecoder(encoding)()
    size = 0
    while True:
        size += len(data)
        check_size(size, name)  # A pipe has no size to check beforehand.
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeDecodeError as error:
            yield error.object[: error.start].decode(encoding)
            if not data:
                raise Undecodable("the file is cut off in the middle of a character") from None
            raise Undecodable(
                f"byte 0x{error.object[error.start]:02x} is not valid {encoding.upper()}; "
                "save the file as UTF-8"
            ) from None
        if not data:
            return
        yield text
        data = file.read(CHUNK_BYTES)


def _refuse_binary(start: bytes, encoding: str, name: object) -> None:
    for signature, kind in _SIGNATURES.items():
        if start.startswith(signature):
            raise InputError(f"{name}: this is {kind}, not JSON")
    if "\0" in start[:256].decode(encoding, errors="replace"):
        raise InputError(f"{name}: this is a binary file, not JSON")
