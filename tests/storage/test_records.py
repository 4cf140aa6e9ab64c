import json
import os
import threading
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refute.core.errors import InputError
from refute.storage import records
from refute.storage.records import read_records

RECORDS = [{"id": "é😀", "code": "a\r\n\u2028b"}, {"id": 2, "list": [1.5, None, True]}]
LINES = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
LAYOUTS = {
    "list": json.dumps(RECORDS, ensure_ascii=False),
    "pretty list": json.dumps(RECORDS, indent=2).replace("\n", "\r\n"),
    "lines": "\n".join(LINES) + "\n",
    "blank lines": "\r\n" + "\r\n\r\n".join(LINES) + "\r\n \r\n",
    "pretty objects": "".join(json.dumps(record, indent=1) for record in RECORDS),
    "joined lists": f"[{LINES[0]}]\n\ufeff[]\n[{LINES[1]}]",
}
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)
quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "f.json"

    def read(content, chunk=records.CHUNK_CHARACTERS):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(records, "CHUNK_CHARACTERS", chunk)
            return [record for _, record in read_records(path)]

    return read


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_every_layout_and_encoding_reads_the_same(read, layout, encoding, mark):
    content = (mark + LAYOUTS[layout]).encode(encoding)
    assert read(content) == read(content, chunk=5) == RECORDS


def test_a_place_names_file_line_and_entry(tmp_path):
    path = tmp_path / "f.json"
    path.write_text("[\n{},\n\n{\n}]")
    places = [place for place, _ in read_records(path)]
    assert places == [f"{path}, line 2, entry 1", f"{path}, line 4, entry 2"]


@pytest.mark.parametrize("chunk", [7, 1 << 20])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"\xef\xbb\xbf \r\n", "the file is empty"),
        (b'[{"a": 1},\n {"a": "b', "line 2, column 8: the file ends"),
        (b'[{"a": 1}', "line 1, column 10: the file ends"),
        (b'{"a": "b\n{"a": 1}\n', "line 1, column 9: .* the line ends inside a text"),
        (b'{"a": 1}\n{"a" 1}', "line 2, column 6: not valid JSON: expecting ':'"),
        (b"[{}\n {}]", "line 2, column 2: .*expecting ','"),
        (b"[{},]", "column 5: .*remove the comma"),
        (b"{'a': 1}", "column 2: .*double quotes"),
        (b'{"a": {"a": 1},\n "\\u0061": 2}', 'line 2, column 2: the key "a" appears twice'),
        (b'{"a": 1e999}', "column 7: the number"),
        pytest.param(b"[" + b"9" * 5000 + b"]", "column 2: the number", id="digits"),
        pytest.param(b"[" * 200 + b"]" * 200, "nested too deeply", id="deep"),
        pytest.param(b'{"a":' * 100_000, "nested too deeply", id="endless"),
        (b'{}\n{"a": "caf\xe9"}', "line 2, column 11: byte 0xe9 is not valid UTF-8"),
        ("{}".encode("utf-16") + b"\n", "cut off in the middle of a character"),
        (b"\x7fELF\x02\x01\x00\x00", "binary file"),
        (b"\x1f\x8b\x08", "gzip"),
    ],
)
def test_a_fault_is_named_with_its_place(read, content, message, chunk):
    with pytest.raises(InputError, match=f"f.json.*{message}"):
        read(content, chunk)


def test_a_folder_or_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        list(read_records(tmp_path))
    with pytest.raises(InputError, match="no such file"):
        list(read_records(tmp_path / "absent"))


def test_lone_surrogates_are_replaced(read):
    assert read(r'{"\ud800": ["a\udc00", "\ud83d\ude00"]}') == [{"\ufffd": ["a\ufffd", "😀"]}]


def test_a_huge_file_is_refused_unread(tmp_path):
    with open(tmp_path / "f", "wb") as file:
        file.truncate(records.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="too large"):
        list(read_records(tmp_path / "f"))


def test_a_huge_entry_is_refused(read, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_CHARACTERS", 1000)
    assert len(read(json.dumps(["x" * 900] * 9), chunk=64)) == 9
    with pytest.raises(InputError, match="entry is too large"):
        read(json.dumps(["x" * 2000]), chunk=64)


def test_a_list_is_not_held_whole(tmp_path):
    path = tmp_path / "f.json"
    path.write_text(json.dumps([{"code": "x" * 10_000}] * 3000))
    tracemalloc.start()
    count = sum(1 for _ in read_records(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 3000
    assert peak < path.stat().st_size / 4


def test_a_pipe_is_read(tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    threading.Thread(target=path.write_text, args=("[1, 2]",), daemon=True).start()
    assert [record for _, record in read_records(path)] == [1, 2]


@quick
@given(st.lists(VALUES, max_size=4), st.integers(1, 40), st.booleans())
def test_chunk_boundaries_change_nothing(read, values, chunk, escape):
    assert read(json.dumps(values, ensure_ascii=escape), chunk) == values


@quick
@given(st.lists(VALUES, max_size=3), st.data())
def test_a_cut_list_is_never_taken_for_a_whole_one(read, values, data):
    text = json.dumps(values)
    with pytest.raises(InputError):
        read(text[: data.draw(st.integers(0, len(text) - 1))])


@quick
@given(st.binary(max_size=40) | st.text('[]{}",:\\u1e-. \na\x0c', max_size=30), st.integers(1, 50))
def test_junk_raises_only_input_errors(read, content, chunk):
    try:
        read(content, chunk)
    except InputError as error:
        assert "f.json" in str(error)
