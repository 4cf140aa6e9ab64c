import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.storage.text import decode

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("text", ["", "5", "1 2\r\n", "# é я 😀\n"])
def test_unicode_reads_the_same_with_or_without_a_byte_order_mark(text, mark, encoding, caplog):
    assert decode((mark + text).encode(encoding)) == text
    assert not caplog.records


@pytest.mark.parametrize(
    ("text", "encoding"), [("é", "cp1252"), ("// “5 €”", "cp1252"), ("\x81é\x93", "latin-1")]
)
def test_other_bytes_are_western_single_byte_text(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_declared_encoding_comes_first():
    assert decode("я".encode("koi8-r"), "koi8-r") == "я"


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=8))
def test_short_utf8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode()) == text
