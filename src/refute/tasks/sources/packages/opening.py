"""Keeps packages open, so that their tests can be read one at a time."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from refute.tasks.sources.packages.archive import unpacked
from refute.tasks.sources.packages.discovery import discover
from refute.tasks.sources.packages.problem import Reader
from refute.tasks.sources.packages.tree import MAX_TEST_BYTES, Unusable, as_input_error


def holds_packages(source: Path) -> bool:
    return os.path.isdir(source) or (source.suffix.lower() == ".zip" and os.path.exists(source))


class Packages(ExitStack):
    """The packages of a folder or an archive, by the name in their tasks' `problem` column.

    Archives inside a folder are unpacked only when a name is not found outside them, and are
    removed at the end of the `with` block.
    """

    def __init__(self, source: Path, *, own_checkout: bool = False) -> None:
        super().__init__()
        if os.path.isdir(source):
            found = discover(source, own_checkout=own_checkout)
        else:
            with as_input_error(source):
                found = self.enter_context(unpacked(source, MAX_TEST_BYTES))
        self.readers = found.readers()
        self._archives = list(found.archives.values())

    def find(self, name: str) -> Reader | None:
        while name not in self.readers and self._archives:
            with suppress(Unusable):  # Loading has said why it was skipped.
                found = self.enter_context(unpacked(self._archives.pop(0), MAX_TEST_BYTES))
                self.readers = found.readers() | self.readers
        return self.readers.get(name)
