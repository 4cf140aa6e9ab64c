"""One package: its folder, and the settings in its problem.yaml."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self

from refute.storage.text import encodable
from refute.tasks.sources.packages.tree import Tree, Unusable, shown

_CONSTANT = re.compile(r"\{\{([A-Za-z_]\w*)(?:\.(\w+))?\}\}")


@dataclass(frozen=True)
class Package:
    folder: Path
    tree: Tree
    config: Mapping[str, Any]

    @classmethod
    def read(cls, folder: Path, tree: Tree) -> Self:
        path = folder / "problem.yaml"
        return cls(folder, tree, parse_yaml(tree.text(path), path) if os.path.lexists(path) else {})

    def text(self, path: Path) -> str:
        """A program, statement or settings file, with each `{{constant}}` filled in."""
        return self.filled(self.tree.text(path))

    def filled(self, text: str) -> str:
        constants = mapping(self.config.get("constants"))

        def value(match: re.Match[str]) -> str:
            found = constants.get(match[1])
            variants = found if isinstance(found, dict) else {"value": found}
            return scalar(variants.get(match[2] or "value")) or match[0]

        return _CONSTANT.sub(value, text)

    def optional_text(self, name: str) -> str:
        path = self.folder / name
        return self.text(path) if os.path.exists(path) else ""

    def domjudge_setting(self, key: str) -> str:
        settings = self.optional_text("domjudge-problem.ini")
        found = re.search(rf"^[ \t]*{key}[ \t]*=(.*)", settings, re.MULTILINE)
        return found[1].strip(" \t'\"") if found else ""


def parse_yaml(text: str, path: Path) -> Mapping[str, Any]:
    import yaml

    try:
        value = yaml.load(text, _text_loader())
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise Unusable(f"{shown(path)}{line}: not valid YAML: {error.problem}") from None
    except Exception as error:  # A tag such as `!!int x` raises whatever its constructor does.
        raise Unusable(f"{shown(path)}: not valid YAML: {str(error)[:100]}") from None
    if value is not None and not isinstance(value, dict):
        raise Unusable(f"{shown(path)} must hold keys with values")
    return value or {}


@cache
def _text_loader() -> Any:
    """A safe loader that leaves scalars as written: the flag `010` is not 8, nor `No` false."""
    import yaml

    kept = ("tag:yaml.org,2002:null", "tag:yaml.org,2002:merge")
    resolvers = {
        start: [(tag, pattern) for tag, pattern in rules if tag in kept]
        for start, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }
    return type("TextLoader", (yaml.SafeLoader,), {"yaml_implicit_resolvers": resolvers})


def mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def scalar(value: object) -> str:
    return encodable(str(value)).strip() if isinstance(value, str | int | float) else ""


def words(value: object, name: str) -> tuple[str, ...]:
    """Arguments, which the older formats write as one text and the newer as a list."""
    if value is None or isinstance(value, str):
        return tuple(scalar(value).split())
    if isinstance(value, list) and all(isinstance(item, str | int | float) for item in value):
        return tuple(encodable(str(item)) for item in value)
    raise Unusable(f"{name} must be text or a list of words")
