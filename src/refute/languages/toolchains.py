"""This machine's tools, sandbox and build cache, as the languages use them."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from refute.core.settings import Machine
from refute.sandbox.sandbox import Sandbox
from refute.sandbox.tools import Tool
from refute.storage.cache import Cache

T = TypeVar("T")


class Toolchains:
    """`finders` list each language's installed tools. They are called only when needed."""

    def __init__(
        self, machine: Machine, finders: Sequence[Callable[["Toolchains"], Sequence[Tool]]] = ()
    ) -> None:
        self.machine = machine
        self.cache = Cache()
        self.sandbox = Sandbox(machine, self.cache)
        self.resources = contextlib.ExitStack()
        self._finders = finders
        self._made: dict[object, Any] = {}

    def once(self, make: Callable[["Toolchains"], T]) -> T:
        """The result of make(self), which is kept. A language holds its state this way."""
        if make not in self._made:
            self._made[make] = make(self)
        made: T = self._made[make]
        return made

    def installed(self) -> list[Tool]:
        return list(dict.fromkeys(tool for find in self._finders for tool in self.once(find)))

    def describe(self) -> dict[str, list[str]]:
        described: dict[str, list[str]] = {}
        for tool in self.installed():
            described.setdefault(tool.kind, []).append(str(tool))
        return described

    def close(self) -> None:
        self.sandbox.close()
        self.resources.close()
