"""Runs all that the manual shows, a page at a time, on stand-ins for the reader's files.

A command runs on few tasks and for a short time. One that cannot be run fails its page, unless
`NOT_RUN` in reader.py gives the reason.
"""

import pytest

from tests.docs.pages import PAGES, ROOT, Command, our_arguments, steps
from tests.docs.reader import NOT_RUN, Reader
from tests.released import surface


@pytest.fixture
def reader(tmp_path, monkeypatch, runtime, installed):
    with Reader(tmp_path, monkeypatch, runtime, installed) as reader:
        yield reader


def commands_shown():
    shown = (step for page in PAGES for step in steps(page.read_text()))
    return [step for step in shown if isinstance(step, Command)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_what_a_page_shows_works(page, reader):
    reader.follow(page.read_text())


def test_every_command_of_refute_is_shown_in_a_block():
    blocks = (our_arguments(each.words) for each in commands_shown() if not each.is_inline)
    shown = {" ".join(["refute", *words[:n]]) for words in filter(None, blocks) for n in (0, 1, 2)}
    assert surface.commands().keys() - shown == set()


def test_every_benchmark_is_shown():
    scripts = [
        path for path in (ROOT / "benchmarks").glob("*.py") if "__main__" in path.read_text()
    ]
    shown = {word for command in commands_shown() for word in command.words}
    assert {f"benchmarks.{path.stem}" for path in scripts} - shown == set()


def test_each_reason_not_to_run_a_command_is_still_needed():
    shown = [str(command) for command in commands_shown()]
    assert [start for start in NOT_RUN if not any(each.startswith(start) for each in shown)] == []


def test_commands_are_found_wherever_they_stand_and_reach_the_stand_ins(reader):
    page = """
```console
$ python -m refute tasks list \\
    --tasks mine.jsonl > list.txt   # a comment
refute: this is output
$ refute tasks list && make test
```
`refute eval --shrink` is a name, but `refute generate --model a/b --method zero_shot` is run.
"""
    assert reader.follow(page) == [
        "python -m refute tasks list --tasks mine.jsonl",
        "refute tasks list",
        "refute generate --model a/b --method zero_shot",
    ]
    assert [request["model"] for request in reader.model.requests] == ["a/b"]
    assert any("/resolve/" in path for path in reader.hub.requests)


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nrefute generate --model a/b --method zero_shot --no_such_flag\n```",
        "```\nrefute tasks show absent --tasks starter\n```",
        "```sh\nrefute --version; some-other-program\n```",
        "```python\nfrom refute import absent\n```",
        "```python\nimport an_absent_framework\n```",
        "Use `refute eval --no_such_flag`.",
        "Use `refute no_such_command`.",
        "Use `python -m benchmarks.absent`.",
        "Use `make absent`.",
    ],
)
def test_a_page_that_is_wrong_or_cannot_be_run_fails(reader, text):
    with pytest.raises(AssertionError):
        reader.follow(text)
