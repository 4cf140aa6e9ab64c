"""Persistent mode: runs a Python program many times in one interpreter, with no state carried.

Each round gets new globals and clean streams. After it, the modules that the program can name get
their attributes back, the interpreter its settings, and the program's own modules are forgotten.
If it does something that cannot be undone, the process exits, and the client goes on with forks.
"""

from __future__ import annotations

import builtins
import contextlib
import gc
import io
import opcode
import os
import random
import sys
import threading
from collections.abc import Iterator
from types import CodeType, ModuleType
from typing import Any

from . import script

# Prefixes of audit events.
_IRREVERSIBLE_EVENTS = (
    *("os.chdir", "os.exec", "os.fork", "os.mkdir", "os.posix_spawn", "os.putenv", "os.system"),
    *("subprocess.", "ctypes.dlopen", "sys.addaudithook", "sys.setprofile", "sys.settrace"),
)
# Settings that raise no such event, by the names that reach them.
_IRREVERSIBLE_NAMES = {"signal", "setswitchinterval", "seterr", "environ"}
# With these, an object may write or close a stream when it is collected, so that must be now.
_FINALIZER_NAMES = {"__del__", "finalize", "fdopen", "FileIO", "BufferedWriter", "TextIOWrapper"}
_NAMES_THAT_ALTER_STREAMS = {"close", "detach", "dup2", "reconfigure"}
_STREAM_PATHS = (0, 1, 2, "/dev/stdin", "/dev/stderr", "/dev/null")
_dup2, _exit = os.dup2, os._exit


class Persistent:
    """`descriptors` are copies of the three standard ones."""

    def __init__(
        self, code: CodeType | Exception, descriptors: tuple[int, ...], seeded: bool
    ) -> None:
        self._code, self._descriptors = code, descriptors
        self._folder = os.path.dirname(sys.argv[0])
        parts = list(script.parts(code))
        names = {name for part in parts for name in part.co_names}
        if names & _IRREVERSIBLE_NAMES:
            _exit(0)
        self._has_own_modules = len(os.listdir(self._folder)) > 1
        self._reads, self._reseeds = not seeded, not seeded and "random" in names
        self._finalizes = bool(names & _FINALIZER_NAMES) or {"io", "open"} <= names
        self._alters_streams = self._finalizes or bool(names & _NAMES_THAT_ALTER_STREAMS)
        self._opened: list[Any] = []
        self._real_open, builtins.open = builtins.open, self._open
        sys.excepthook = lambda *_: None
        # A module must be loaded to be saved. The program's own are loaded anew in each round.
        for name in _imports(parts):
            if not os.path.exists(f"{self._folder}/{name}.py"):
                with contextlib.suppress(Exception):
                    __import__(name)
        named = {"builtins", *names} & sys.modules.keys() - {"__main__", "sys"}
        self._modules = [_Saved(sys.modules[name]) for name in named]
        self._lists = [(items, items[:]) for items in (sys.argv, sys.path)]
        self._decimal = sys.modules.get("decimal") if "decimal" in names else None
        limits_digits = "set_int_max_str_digits" in names and hasattr(sys, "get_int_max_str_digits")
        self._digits = sys.get_int_max_str_digits() if limits_digits else None
        self._sys = _Saved(sys)
        self._renew_streams()
        sys.addaudithook(_watch)

    def run(self) -> int:
        """Returns the wait status."""
        if self._reads:
            self._stdin.seek(0, os.SEEK_END)  # drops what it has read ahead
            self._stdin.buffer.seek(0)
        if self._reseeds:
            random.seed()
        status = script.execute(self._code)
        if threading.active_count() > 1:
            _exit(0)
        altered = self._alters_streams or bool(self._opened)
        self._end_objects()
        self._undo()
        stdin, stdout = self._stdin, self._stdout
        if altered or stdin.closed or stdout.closed or vars(stdout) or vars(stdin):
            self._renew_streams()
        return status << 8

    def _open(self, file: Any, *arguments: Any, **options: Any) -> Any:
        self._opened.append(self._real_open(file, *arguments, **options))
        return self._opened[-1]

    def _end_objects(self) -> None:
        while self._opened:
            with contextlib.suppress(OSError, ValueError):
                self._opened.pop().close()
        if self._finalizes:
            self._sys.restore()
            script.finalize()
        else:
            sys.modules["__main__"].__dict__.clear()  # frees them with no help from the collector

    def _undo(self) -> None:
        self._sys.restore()
        for module in self._modules:
            module.restore()
        for items, saved in self._lists:
            items[:] = saved
        gc.enable()
        if self._digits is not None:
            sys.set_int_max_str_digits(self._digits)
        if self._decimal:
            self._decimal.setcontext(self._decimal.Context())
        if self._has_own_modules:
            for name, loaded in list(sys.modules.items()):
                if (getattr(loaded, "__file__", None) or "").startswith(self._folder):
                    del sys.modules[name]

    def _renew_streams(self) -> None:
        for number, descriptor in enumerate(self._descriptors):
            _dup2(descriptor, number)
        reader = io.BufferedReader(io.FileIO(0, "r", closefd=False))
        writer = io.BufferedWriter(io.FileIO(1, "w", closefd=False))
        stdin = self._stdin = io.TextIOWrapper(reader, "utf-8", newline="\n")
        stdout = self._stdout = io.TextIOWrapper(writer, "utf-8", newline="\n")
        vars(sys).update(stdin=stdin, __stdin__=stdin, stdout=stdout, __stdout__=stdout)
        self._sys = _Saved(sys)


class _Saved:
    def __init__(self, module: ModuleType) -> None:
        self._names = vars(module)
        self._saved = dict(self._names)
        self._values = list(self._saved.values())

    def restore(self) -> None:
        if list(self._names.values()) == self._values:  # three times as fast as comparing the dicts
            return
        for added in self._names.keys() - self._saved.keys():
            if not isinstance(self._names[added], ModuleType):  # an import adds a submodule once
                del self._names[added]
        self._names.update(self._saved)
        self._values = list(self._names.values())


def _imports(parts: list[CodeType]) -> Iterator[str]:
    """An argument of over one byte is misread, which at worst loads a module too many or few."""
    for part in parts:
        for operation, argument in zip(part.co_code[::2], part.co_code[1::2]):  # noqa: B905
            if operation == opcode.opmap["IMPORT_NAME"] and argument < len(part.co_names):
                yield part.co_names[argument]


def _watch(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        if arguments[0] not in _STREAM_PATHS and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            _exit(0)
    elif event.startswith(_IRREVERSIBLE_EVENTS):
        _exit(0)
