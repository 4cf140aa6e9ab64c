"""Runs main.py much as the interpreter would, without the cost of shutting the interpreter down.

Generators, validators and rounds in forks run this way. The judge's solutions do not.
"""

from __future__ import annotations

import atexit
import builtins
import gc
import os
import sys
import threading
from collections.abc import Iterator
from types import CodeType, ModuleType

# The frames of the site hook lie below the program's, and must not use up its recursion limit.
RECURSION_LIMIT = 1000 + 30
# The names by which a program can get a stream of its own, a finalizer, or code that we do not see.
_DEFERRING = {
    *("open", "fdopen", "io", "_io", "codecs", "pathlib", "detach", "fileno", "__del__", "weakref"),
    *("exec", "eval", "getattr", "__import__", "importlib", "type", "__class__", "__dict__"),
}


def load() -> CodeType | Exception:
    """The compiled program, or the error that each run of it should raise."""
    try:
        with open(sys.argv[0], "rb", buffering=0) as file:
            return compile(file.read(), sys.argv[0], "exec", dont_inherit=True)
    except Exception as error:
        return error


def parts(code: CodeType | Exception) -> Iterator[CodeType]:
    if isinstance(code, CodeType):
        yield code
        for constant in code.co_consts:
            yield from parts(constant)


def may_defer_output(code: CodeType | Exception) -> bool:
    """Whether an object of the program could write when it is collected. Most have none such,
    and finalize() is a fifth of a short run."""
    has_own_modules = len(os.listdir(os.path.dirname(sys.argv[0]))) > 1
    return has_own_modules or not all(_DEFERRING.isdisjoint(part.co_names) for part in parts(code))


def run(code: CodeType | Exception, defers_output: bool) -> int:
    """Run the program to its end, with its threads and exit hooks. Returns its exit status."""
    status = execute(code)
    if defers_output:
        finalize()
    return status


def execute(code: CodeType | Exception) -> int:
    """All of run() but the end of the program's objects."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__dict__.update(__file__=sys.argv[0], __builtins__=builtins)
    sys.setrecursionlimit(RECURSION_LIMIT)
    status = _exit_status(code, module)
    while threading.active_count() > 1 and (waiting := _other_threads()):
        waiting[0].join()
    atexit._run_exitfuncs()
    atexit._clear()
    _flush()
    return status


def finalize() -> None:
    """Files that the program never closed are flushed when they are collected. Clearing the
    globals first drops them from the outside in; the collector alone may close the innermost."""
    names = sys.modules.pop("__main__").__dict__
    for name in [name for name, value in names.items() if hasattr(type(value), "__del__")]:
        names[name] = None
    del names
    gc.collect()
    _flush()


def _exit_status(code: CodeType | Exception, module: ModuleType) -> int:
    try:
        if isinstance(code, Exception):
            raise code.with_traceback(None)
        exec(code, module.__dict__)
    except SystemExit as leaving:
        if leaving.code is None or isinstance(leaving.code, int):
            return (leaving.code or 0) & 0xFF
        print(leaving.code, file=sys.__stderr__)
        return 1
    except BaseException as error:
        theirs = error.__traceback__.tb_next if error.__traceback__ else None
        sys.excepthook(type(error), error.with_traceback(theirs), theirs)
        return 1
    return 0


def _other_threads() -> list[threading.Thread]:
    current = threading.current_thread()
    return [each for each in threading.enumerate() if each is not current and not each.daemon]


def _flush() -> None:
    for stream in (sys.stdout, sys.__stdout__):
        try:  # noqa: SIM105 (this is on the path of every round)
            stream.flush()  # type: ignore[union-attr]
        except Exception:
            pass
