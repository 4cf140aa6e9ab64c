"""Writes suites as the files of a problem package, or as the lists of a training set."""

import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

from refute.core.errors import InputError
from refute.storage.atomic import check_writable, is_free, replace_file
from refute.storage.text import encodable
from refute.workflows.suite.suite_file import Suite, as_file, suite_reader

_MAX_NAME_BYTES = 255  # the file systems' limit
_MIN_DIGITS = 2  # as Polygon numbers its tests

Files = Iterator[tuple[Path, bytes]]


def export_suites(source: Path, form: str, folder: Path) -> int:
    """Returns the number of tests. Nothing is written if any file would be overwritten."""
    suites, tests = suite_reader(source), 0
    for suite in suites():
        for number, test in enumerate(suite.tests, 1):
            if test.output is None:
                raise InputError(f'{source}: test {number} of {suite.problem} has no "output"')
        tests += len(suite.tests)

    def files() -> Files:
        return ((folder / path, content) for path, content in FORMS[form](suites()))

    for path, content in files():
        if not is_free(path, content):
            raise InputError(f"{path}: it exists, so nothing was written; name another folder")
    for path, content in files():
        if not os.path.lexists(path):
            check_writable(path)
            with replace_file(path) as file:
                file.write(content)
    return tests


def _kattis(suites: Iterator[Suite]) -> Files:
    for suite in suites:
        for name, test in zip(_names(suite), suite.tests, strict=True):
            stem = _folder(suite) / "data" / "secret" / name
            yield stem.with_suffix(".in"), as_file(test.input)
            yield stem.with_suffix(".ans"), as_file(test.output or "")
            if test.why:
                yield stem.with_suffix(".desc"), as_file(test.why)


def _polygon(suites: Iterator[Suite]) -> Files:
    for suite in suites:
        for name, test in zip(_names(suite), suite.tests, strict=True):
            yield _folder(suite) / "tests" / name, as_file(test.input)
            yield _folder(suite) / "tests" / f"{name}.a", as_file(test.output or "")


def _lists(suites: Iterator[Suite]) -> Files:
    rows = (
        {
            "problem": suite.problem,
            "inputs": [test.input for test in suite.tests],
            "outputs": [test.output for test in suite.tests],
        }
        for suite in suites
    )
    yield Path("tests.jsonl"), b"".join(f"{json.dumps(row)}\n".encode() for row in rows)


def _names(suite: Suite) -> list[str]:
    digits = max(len(str(len(suite.tests))), _MIN_DIGITS)
    return [f"{number:0{digits}}" for number in range(1, len(suite.tests) + 1)]


def _folder(suite: Suite) -> Path:
    """One folder for each problem, which no name can lead out of or share with another."""
    name = quote(encodable(suite.problem), safe="")
    name = f"%2E{name[1:]}" if name.startswith(".") else name
    if len(name) > _MAX_NAME_BYTES:
        raise InputError(f"the problem {suite.problem!r:.80} has too long a name for a folder")
    return Path(name)


FORMS: dict[str, Callable[[Iterator[Suite]], Files]] = {
    "kattis": _kattis,
    "polygon": _polygon,
    "lists": _lists,
}
