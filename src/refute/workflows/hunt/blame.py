"""Words an error so that it names the contestant's file that is at fault."""

import contextlib
from collections.abc import Iterator

from refute.core.errors import InputError
from refute.judge.unjudged import Unjudged
from refute.languages.registry import with_file_name
from refute.sandbox.faults import Stalled, stopping_on_fault
from refute.tasks.sources.user_files import Source


@contextlib.contextmanager
def blaming_files() -> Iterator[None]:
    """A task that cannot be judged is the fault of the files that it was made of."""
    try:
        with stopping_on_fault():
            yield
    except Unjudged as problem:
        raise InputError(problem.verdict.info) from None


@contextlib.contextmanager
def blaming_stalls_on(source: Source) -> Iterator[None]:
    try:
        yield
    except Stalled as stall:
        raise InputError(f"{source.name} stalls: {stall}") from None


def named(message: str, source: Source) -> str:
    """The message with the file's real name for `main`, and no heading like refute's own crash."""
    return with_file_name(message.replace("Traceback (most recent call last):", ""), source.name)
