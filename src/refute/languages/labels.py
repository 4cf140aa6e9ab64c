"""TEMPORARY, until the callers use registry.language_of()."""

from types import SimpleNamespace
from typing import Any

from refute.languages import registry

PYTHON = registry.language_of("python")


def parse_label(label: str) -> Any:
    language: Any = registry.language_of(label)
    if language:
        language.suffix = language.suffixes[0]
    return language and SimpleNamespace(language=language)
