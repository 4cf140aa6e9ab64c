"""Finding a Kattis package's statement."""

import re
from contextlib import suppress

from refute.tasks.sources.kattis.package import Package
from refute.tasks.sources.packages.statement import Statement, split_statement
from refute.tasks.sources.packages.tree import Unusable

_FILE = re.compile(r"problem(?:\.([a-z]{2,3}(?:-\w+)?))?\.(tex|md)")
_CONSTANT = re.compile(r"\\constant\{([\w.]+)\}")


def read_statement(package: Package) -> Statement:
    """The statement, in English if possible. A missing one is empty: judging needs none."""
    found = []
    for folder in ("statement", "problem_statement"):
        with suppress(Unusable):
            for path in package.tree.entries(package.folder / folder):
                if name := _FILE.fullmatch(path.name):
                    language = (name[1] or "").partition("-")[0]
                    found.append(({"en": 0, "": 1}.get(language, 2), path))
    for _, path in sorted(found):
        with suppress(Unusable):
            text = package.filled(_CONSTANT.sub(r"{{\1}}", package.tree.text(path)))
            return split_statement(text, latex=path.suffix == ".tex")
    return Statement()
