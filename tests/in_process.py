"""Runs a command without starting an interpreter for it."""

import contextlib
import io
from subprocess import CompletedProcess

from refute.cli import main


def refute(folder, *arguments):
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()) as output,
        contextlib.redirect_stderr(io.StringIO()) as errors,
    ):
        status = main(arguments)
    assert "Traceback" not in errors.getvalue()
    return CompletedProcess(arguments, status, output.getvalue(), errors.getvalue())
