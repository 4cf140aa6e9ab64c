"""Which of a dump's columns holds what."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from refute.core import fields
from refute.core.errors import InputError
from refute.tasks.names import Names
from refute.tasks.sources.packages.tree import Tree, Unusable

BUILT_IN = "open-r1"
DEFAULT_PER_PROBLEM = 3
# A problem's columns that go into its tasks as they are.
COPIED = (
    *("title", "contest", "tags", "source", "source_url", "authors", "licence", "blind_generator"),
    *("validator", "validator_lang", "validator_files", "validator_exit"),
    *("checker", "checker_code", "checker_lang", "checker_files", "memory_limit"),
)
_FIELDS = {
    "problems": (
        *("id", "aliases", "statement", "input", "output", "note", "examples", "date"),
        *("example_input", "example_output", "time_limit", "time_limit_seconds"),
        *("problem_rating", "input_mode", "interactive", "several_answers", "tests", *COPIED),
    ),
    "submissions": (
        *("id", "problem", "code", "lang", "verdict", "testset"),
        *("tests_passed", "hacked", "author", "author_rating", "date"),
    ),
}
_REQUIRED = {"problems": ("id",), "submissions": ("id", "problem", "code", "lang", "verdict")}
_CREDIT = ("source", "source_url", "authors", "licence")
# The values of the Codeforces API.
_VERDICTS = {"accepted": ("OK",), "wrong": ("WRONG_ANSWER",), "hacked": ("CHALLENGED",)}


@dataclass(frozen=True)
class Table:
    """`columns` has the names for each field. The values of several are joined with a slash."""

    name: str
    columns: Mapping[str, tuple[str, ...]]
    required: tuple[str, ...]
    files: tuple[Path, ...] = ()

    @property
    def top_columns(self) -> set[str]:
        names = {name for names in self.columns.values() for name in names}
        return names | {name.partition(".")[0] for name in names}

    def get(self, row: Mapping[str, Any], name: str) -> Any:
        """The field's value, or None."""
        names = self.columns.get(name, ())
        if len(names) == 1:
            return _nested(row, names[0])
        values = [_nested(row, each) for each in names]
        return "/".join(map(plain, values)) if values and None not in values else None


@dataclass(frozen=True)
class Dump:
    problems: Table
    submissions: Table
    verdicts: Mapping[str, Sequence[str]]
    credit: Mapping[str, str] = field(default_factory=dict)
    per_problem: int = DEFAULT_PER_PROBLEM

    def at(self, problems: Path, submissions: Sequence[Path]) -> "Dump":
        dump = replace(self, problems=replace(self.problems, files=(problems,)))
        return replace(dump, submissions=replace(self.submissions, files=tuple(submissions)))


def plain(value: object) -> str:
    """An id as text. A data frame turns 1975 into 1975.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()


def _nested(row: Any, name: str) -> Any:
    if name in row or "." not in name:
        value = row.get(name)
        return None if fields.is_null(value) else value
    head, _, rest = name.partition(".")
    return _nested(row[head], rest) if isinstance(row.get(head), dict) else None


def read_mapping(name: str | None) -> Dump:
    """`name` is the built-in mapping or a TOML file. With None, each field has its own name."""
    own = _toml(Path(name).expanduser()) if name and name != BUILT_IN else {"base": name}
    with fields.inside(name or "the mapping"):
        _check_keys(own, ("base", "per_problem", "credit", "verdicts", *_FIELDS), "a setting")
        if own.get("base") not in (None, BUILT_IN):
            raise InputError(f'"base" must be "{BUILT_IN}"')
        base = _toml(Path(__file__).with_name(f"{BUILT_IN}.toml")) if own.get("base") else {}
        count = own.get("per_problem", DEFAULT_PER_PROBLEM)
        if type(count) is not int or count < 1:
            raise InputError('"per_problem" must be a whole number above 0')
        folder = Path(name or "").expanduser().parent
        credit = base.get("credit", {}) | _section(own, "credit", _CREDIT)
        verdicts = _section(own, "verdicts", tuple(_VERDICTS))
        return Dump(
            _table("problems", own, base, folder),
            _table("submissions", own, base, folder),
            _VERDICTS | {key: _words(verdicts, key) for key in verdicts},
            {key: fields.text(credit, key) for key in credit},
            count,
        )


def _toml(path: Path) -> dict[str, Any]:
    if not os.path.isfile(path):
        raise InputError(f"{path}: no such file; a column mapping is a .toml file, or {BUILT_IN}")
    try:
        return tomllib.loads(Tree(path.resolve().parent).text(path))
    except (ValueError, RecursionError, Unusable) as error:
        raise InputError(f"{path}: not a column mapping in TOML: {error}") from None


def _table(name: str, own: Mapping[str, Any], base: Mapping[str, Any], folder: Path) -> Table:
    section = _section(own, name, ("files", *_FIELDS[name]))
    files = tuple(folder / Path(path).expanduser() for path in _words(section, "files"))
    named = {key: _words(section, key) for key in section if key != "files"}
    usual = base.get(name) or {key: key for key in _FIELDS[name]}
    # A column that the user gave a meaning loses its usual one, unless that is needed.
    usual = {
        key: (column,)
        for key, column in usual.items()
        if key in _REQUIRED[name] or (column,) not in named.values()
    }
    # Asking for a column that is not there is a mistake, and would silently cost a field.
    required = (*_REQUIRED[name], *(key for key in named if named[key]))
    return Table(name, usual | named, tuple(dict.fromkeys(required)), files)


def _section(settings: Mapping[str, Any], name: str, keys: Sequence[str]) -> dict[str, Any]:
    section = fields.record(settings.get(name, {}), f"[{name}]")
    _check_keys(section, keys, f"a field of [{name}]")
    return dict(section)


def _check_keys(section: Mapping[str, Any], keys: Sequence[str], what: str) -> None:
    for key in section:
        if key not in keys:
            choices = Names(keys).near(key) or keys
            raise InputError(f'"{key[:60]}" is not {what}; use {" or ".join(choices)}')


def _words(section: Mapping[str, Any], key: str) -> tuple[str, ...]:
    value = section.get(key, [])
    words = value if isinstance(value, list) else [value]
    if not all(isinstance(word, str) and "\0" not in word for word in words):
        raise InputError(f'"{key}" must be text or a list of texts')
    return tuple(words)
