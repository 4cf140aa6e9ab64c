"""What a package says about its problem: statement, title, credits and limits."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from refute.tasks.sources.kattis.package import Package, mapping, parse_yaml, scalar
from refute.tasks.sources.packages.statement import Statement, split_statement
from refute.tasks.sources.packages.tree import Unusable

# The format's specification gives this as the typical default.
_DEFAULT_MEMORY_MB = 2048.0
_STATEMENT_FILE = re.compile(r"problem(?:\.([a-z]{2,3}(?:-\w+)?))?\.(tex|md)")
_CONSTANT = re.compile(r"\\constant\{([\w.]+)\}")


def read_statement(package: Package) -> Statement:
    """The statement, in English if possible. A missing one is empty: judging needs none."""
    found = []
    for folder in ("statement", "problem_statement"):
        with suppress(Unusable):
            for path in package.tree.entries(package.folder / folder):
                if name := _STATEMENT_FILE.fullmatch(path.name):
                    language = (name[1] or "").partition("-")[0]
                    found.append(({"en": 0, "": 1}.get(language, 2), path))
    for _, path in sorted(found):
        with suppress(Unusable):
            text = package.filled(_CONSTANT.sub(r"{{\1}}", package.tree.text(path)))
            return split_statement(text, latex=path.suffix == ".tex")
    return Statement()


def title(package: Package) -> str:
    name = package.config.get("name")
    names = mapping(name)
    return scalar(names.get("en") or next(iter(names.values()), name))


def contest(package: Package) -> str:
    return _listed(package.config.get("source"))


def credit_columns(package: Package) -> dict[str, str | None]:
    """The contest's settings fill in what the problem's own leave out."""
    shared: Mapping[str, Any] = {}
    with suppress(Unusable):
        path = package.folder.parent / "contest.yaml"
        shared = parse_yaml(package.tree.text(path), path)
    inherited = {key: shared.get(key) for key in ("source", "source_url", "license")}
    config = inherited | {key: value for key, value in package.config.items() if value}
    people = config.get("credits")
    credited = people.get("authors") if isinstance(people, dict) else people
    url = config.get("source_url") or mapping(config.get("source")).get("url")
    return {
        "source": _listed(config.get("source") or shared.get("name")) or None,
        "source_url": scalar(url) or None,
        "authors": _listed(config.get("author") or credited) or None,
        "licence": scalar(config.get("license")) or None,
        "date": _day(shared.get("start_time") or shared.get("start-time"), shared.get("year"))
        or _day(config.get("embargo_until") or config.get("embargo-until"), None),
    }


def _day(time: object, year: object) -> str | None:
    """A start that is not in the contest's own year was left over from a template."""
    if (day := re.match(r"\d{4}-\d\d-\d\d", scalar(time))) and day[0].startswith(scalar(year)):
        with suppress(ValueError):
            return date.fromisoformat(day[0]).isoformat()
    return None


def time_limit_ms(package: Package) -> float | None:
    """None where the package leaves the limit to be worked out from its solutions."""
    seconds = (
        _positive(mapping(package.config.get("limits")).get("time_limit"))
        or _positive(package.optional_text(".timelimit"))
        or _positive(package.domjudge_setting("timelimit"))
    )
    return round(seconds * 1000, 3) if seconds else None


def memory_limit_mb(package: Package) -> float:
    return _positive(mapping(package.config.get("limits")).get("memory")) or _DEFAULT_MEMORY_MB


def _listed(value: object) -> str:
    """A name, an object with a name, or a list of either."""
    entries = value if isinstance(value, list) else [value]
    return ", ".join(filter(None, (scalar(mapping(e).get("name", e)) for e in entries)))


def _positive(value: object) -> float | None:
    with suppress(ValueError):
        if 0 < (number := float(scalar(value))) < math.inf:
            return number
    return None
