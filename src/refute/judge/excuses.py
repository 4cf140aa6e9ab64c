"""Failures of a target that come from this machine's tools, and so are no bug of the target."""

import re

from refute.languages.builds import Build, Script
from refute.languages.labels import Label
from refute.sandbox.run import Run, Status

_PYTHON_LIMIT = re.compile(
    r"^(?:(?:ModuleNotFound|Import|Syntax|Indentation|Tab)Error\b|AttributeError: module "
    r"|RuntimeError: can't start new thread|refute: this interpreter).*",
    re.MULTILINE,
)


def excuse(run: Run, build: Build, label: Label) -> str | None:
    """Why a failed run of the target proves nothing, or None if it counts."""
    if run.status is Status.PROCESS_LIMIT:
        return "it starts more processes or threads than the sandbox allows"
    if not isinstance(build.form, Script):
        return None
    interpreter = build.form.interpreter
    # An error inside eval() is about the text that the target gave it.
    if (limit := _PYTHON_LIMIT.search(run.errors)) and 'File "<string>"' not in run.errors:
        return f"it needs something that {interpreter} lacks ({limit[0]})"
    # PyPy is often tens of times faster, packs lists of numbers, and recurses deeper.
    hits_limit = run.status in (Status.TIME_LIMIT, Status.MEMORY_LIMIT)
    if label.pypy and interpreter.name != "PyPy" and (hits_limit or "RecursionError" in run.errors):
        return f"it was written for PyPy, and passes a limit of {interpreter}; install pypy3"
    return None
