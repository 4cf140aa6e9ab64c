"""Lets a contestant's solution open its input and output by name, as native/named_files.c does."""

from __future__ import annotations

import atexit
import builtins
import contextlib
import io
import os
import re
import sys
from typing import Any

MARKER = ".named_files"  # a program that has this file asks for install()
_INPUT = re.compile(r"(?:^|[._-])(?:in|dat)", re.IGNORECASE)
_OUTPUT = re.compile(r"(?:^|[._-])(?:out|ans)", re.IGNORECASE)
_ANSWER = ".answer"


def install() -> None:
    real_open = open
    written: list[Any] = []

    def open_named(file: Any, mode: str = "r", *more: Any, **named: Any) -> Any:
        name = "" if isinstance(file, int) else os.path.basename(os.fsdecode(file))
        if "r" in mode and _INPUT.search(name) and not os.path.exists(file):
            file = "/dev/stdin"
        elif "r" not in mode and _OUTPUT.search(name):
            if not written:  # an earlier round may have left one
                real_open(_ANSWER, "w").close()
            written.append(real_open(_ANSWER, mode.replace("x", "w"), *more, **named))
            return written[-1]
        return real_open(file, mode, *more, **named)

    def print_answer() -> None:
        if not written:
            return
        for stream in (*written, sys.__stdout__):
            with contextlib.suppress(ValueError):  # it is closed
                stream.flush()  # type: ignore[union-attr]
        with real_open(_ANSWER, "rb") as file:
            answer = file.read()
        if answer:
            os.ftruncate(1, 0)
            os.pwrite(1, answer, 0)

    builtins.open = io.open = open_named
    atexit.register(print_answer)
