from pathlib import Path

import pytest

from refute.core.errors import InputError
from refute.storage.journal import Header, JournalRecord, journal_path, open_journal, read_journal


class Note(JournalRecord, frozen=True):
    key: str
    text: str = ""

    @property
    def lookup_key(self):
        return self.key


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.json"


def write(output, *notes):
    with open_journal(output, Note) as journal:
        journal.begin({"seed": 1})
        for note in notes:
            journal.add(note)


def test_a_later_start_finds_the_last_record_of_each_key_and_observes_all(output):
    notes = [Note(key="a", text="old"), Note(key="b", text="\ud800"), Note(key="a", text="new")]
    write(output, *notes)
    seen = []
    with open_journal(output, Note, seen.append) as journal:
        assert [journal.get(key) for key in "abc"] == [notes[2], notes[1], None]
        journal.add(Note(key="c"))
    assert seen == [*notes, Note(key="c")]
    assert [header.run["seed"] for header in read_journal(output, Header)] == [1]


def test_a_crash_at_any_byte_loses_only_the_record_being_written(output):
    write(output, Note(key="a"), Note(key="b"))
    whole = journal_path(output).read_bytes()
    for size in range(len(whole) + 1):
        journal_path(output).write_bytes(whole[:size])
        write(output, Note(key="c"))
        complete = [key for key in "ab" if b'{"key": "%s"}' % key.encode() in whole[:size]]
        assert [note.key for note in read_journal(output, Note)] == [*complete, "c"]


def test_damaged_lines_are_skipped(output):
    journal_path(output).write_bytes(b'[]\n\xff\0\n{"key": 3}\n' + b"[" * 10**5 + b'\n{"key": "a"}')
    assert list(read_journal(output, Note)) == [Note(key="a")]


def test_a_second_run_on_one_output_is_refused(output):
    with open_journal(output, Note), pytest.raises(InputError, match="another run"):
        write(output)


def test_a_stream_gets_a_journal_that_is_not_kept():
    with open_journal(Path("/dev/null"), Note) as journal:
        journal.add(Note(key="a"))
        assert journal.get("a")
    assert not journal_path(Path("/dev/null")).exists()
