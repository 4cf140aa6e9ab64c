"""Keeps packages open, so that their tests can be read one at a time."""

import contextlib
import os
from pathlib import Path
from typing import Self

from refute.core.errors import InputError
from refute.tasks.sources.packages.archive import unpacked
from refute.tasks.sources.packages.discovery import discover
from refute.tasks.sources.packages.problem import Reader
from refute.tasks.sources.packages.tree import MAX_TEST_BYTES, Unusable


def holds_packages(source: Path) -> bool:
    return os.path.isdir(source) or (source.suffix.lower() == ".zip" and os.path.exists(source))


class Packages:
    """The packages of a folder or an archive, by the name in their tasks' `problem` column.

    Archives inside a folder are unpacked only when a name is not found outside them.
    """

    def __init__(self, source: Path, *, own_checkout: bool = False) -> None:
        self._source, self._own_checkout = source, own_checkout
        self._stack = contextlib.ExitStack()
        self._archives: list[Path] = []
        self.readers: dict[str, Reader] = {}

    def __enter__(self) -> Self:
        if os.path.isdir(self._source):
            found = discover(self._source, own_checkout=self._own_checkout)
            self._archives = list(found.archives.values())
            self.readers = found.readers()
            return self
        try:
            self._unpack(self._source)
        except Unusable as error:
            raise InputError(f"{self._source}: {error}") from None
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def find(self, name: str) -> Reader | None:
        while name not in self.readers and self._archives:
            with contextlib.suppress(Unusable):  # loading has said why it was skipped
                self._unpack(self._archives.pop(0))
        return self.readers.get(name)

    def _unpack(self, archive: Path) -> None:
        found = self._stack.enter_context(unpacked(archive, MAX_TEST_BYTES))
        for name, reader in found.readers().items():
            self.readers.setdefault(name, reader)
