"""TEMPORARY, until the callers use languages/registry.py and programs.is_clutter()."""

from refute.languages.registry import language_of
from refute.tasks.sources.packages.programs import is_clutter

__all__ = ["is_clutter"]
CPP, C, PYTHON, CHECKTESTDATA = "C++20", "C", "Python 3", "checktestdata"
HEADERS = frozenset({".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".ipp", ".tpp"})


def is_python_2(code: str) -> bool:
    language = language_of(PYTHON)
    return bool(language and language.unsupported_version(code))
