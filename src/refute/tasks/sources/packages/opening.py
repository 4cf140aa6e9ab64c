"""Keeps packages open, so that their tests can be read one at a time."""

import contextlib
import os
from pathlib import Path
from typing import Self

from refute.core.errors import InputError
from refute.tasks.sources.packages.archive import unpacked
from refute.tasks.sources.packages.discovery import Found, discover
from refute.tasks.sources.packages.listing import found_in_archive, reader_for
from refute.tasks.sources.packages.problem import Reader
from refute.tasks.sources.packages.tree import MAX_TEST_BYTES, Unusable


def holds_packages(source: Path) -> bool:
    return os.path.isdir(source) or (source.suffix.lower() == ".zip" and os.path.exists(source))


class Packages:
    """Those of a folder or an archive, by the names that their tasks have in `problem`.

    An archive within a folder is unpacked only once a name is missing.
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
            self._add(found)
            return self
        try:
            self._unpack(self._source)
        except Unusable as error:
            self._stack.close()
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
        root = self._stack.enter_context(unpacked(archive, MAX_TEST_BYTES))
        self._add(found_in_archive(archive, root))

    def _add(self, found: Found) -> None:
        for name, folder in found.packages.items():
            self.readers.setdefault(name, reader_for(folder, found.tree))
