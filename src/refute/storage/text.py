"""Turning bytes into text. Every reader of a user's file goes through here."""

import codecs
import io
import json
import logging
import re
from typing import Any

SURROGATE = re.compile("[\ud800-\udfff]")
# What `open_text` gives for a character that the file ends inside, and for the invalid byte 0.
CUT_CHARACTER = "\ud800"
INVALID_BYTE = 0xDC00

# Beautiful Soup warns of replaced characters when it is given an empty file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode(data: bytes, *declared: str) -> str:
    """A whole file as text: UTF-8, UTF-16 or UTF-32, or else Windows-1252 or Latin-1.

    `declared` is the encoding that the file names for itself, if any. Latin-1 fits any bytes, so
    this never fails and never reaches the library's statistical guess, which misreads short files.
    """
    from bs4.dammit import UnicodeDammit

    encodings = [*declared, json.detect_encoding(data), "cp1252", "latin-1"]
    return UnicodeDammit(data, user_encodings=encodings).unicode_markup or ""


def open_text(file: Any) -> io.TextIOWrapper:
    """A buffered binary file of any size as a stream of UTF-8, UTF-16 or UTF-32 text.

    Invalid bytes arrive as a SURROGATE, so that the reader can name their line and go on. With
    `decode`, one damaged byte would turn every other row of a data set into Windows-1252.
    """
    return io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), "refute.mark", newline="\n")


def encodable(text: str) -> str:
    """`text` with U+FFFD for each half of a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)


def _mark(error: Any) -> tuple[str, int]:
    is_cut = error.reason in ("unexpected end of data", "truncated data")
    return CUT_CHARACTER if is_cut else chr(INVALID_BYTE + error.object[error.start]), error.end


codecs.register_error("refute.mark", _mark)
