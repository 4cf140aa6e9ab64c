"""Runs a command without starting Python, which takes longer than most of these runs."""

import contextlib
import io
import os
import subprocess
from unittest import mock

from refute.cli import main


def refute(folder, *arguments, env=()):
    output, errors = io.StringIO(), io.StringIO()
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(errors),
        mock.patch.dict(os.environ, env),
        mock.patch("refute.models.client.retries.FIRST_WAIT", 0.001),
    ):
        try:
            status = main([*map(str, arguments)])
        except SystemExit as ending:
            status = ending.code
    return subprocess.CompletedProcess(arguments, status, output.getvalue(), errors.getvalue())
