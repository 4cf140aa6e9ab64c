"""Telling a file's language from its name and text."""

import ast
import re
import warnings
from pathlib import Path

CPP, C, PYTHON, CHECKTESTDATA = "C++20", "C", "Python 3", "checktestdata"
HEADERS = frozenset({".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".ipp", ".tpp"})

_LABELS = {
    **dict.fromkeys((".cc", ".cpp", ".cxx", ".c++", ".C"), CPP),
    **dict.fromkeys((".py", ".py3"), PYTHON),
    ".c": C,
    ".ctd": CHECKTESTDATA,
}
_OTHERS = {
    ".bash": "shell",
    ".cs": "C#",
    ".go": "Go",
    ".hs": "Haskell",
    ".java": "Java",
    ".js": "JavaScript",
    ".kt": "Kotlin",
    ".py2": "Python 2",
    ".rb": "Ruby",
    ".rs": "Rust",
    ".sh": "shell",
    ".viva": "VIVA",
}
_NOT_PROGRAMS = re.compile(
    r"(readme|licen[cs]e|copying|makefile|todo|notes)(\.rst|\.org)?|__pycache__|a\.out|thumbs\.db"
    r"|.*\.(md|txt|pdf|png|yaml|json|ini|disabled|template|bak|orig|pyc|o|gch|class|exe)|.*~",
    re.IGNORECASE,
)
_PYTHON_2_NAMES = {"raw_input", "xrange"}
_PYTHON_2_SYNTAX = re.compile(r"\bprint[ \t]+[^\s(=]|\bexcept \w+, \w+:|\b\d+L\b")


def label(path: Path) -> str | None:
    """The label of a source file in a language that we run."""
    return _LABELS.get(path.suffix) or _LABELS.get(path.suffix.lower())


def other_language(path: Path) -> str | None:
    return _OTHERS.get(path.suffix.lower())


def is_clutter(path: Path) -> bool:
    """Is this documentation, a header, a build product or a file that is switched off?"""
    return path.suffix.lower() in HEADERS or bool(_NOT_PROGRAMS.fullmatch(path.name))


def is_python_2(code: str) -> bool:
    """Old packages have Python 2 in .py files with nothing to say so but the code itself."""
    if version := re.match(r"#!.*(?:python|pypy)([23])", code):
        return version[1] == "2"
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # It may also be Python 3 that is newer than ours.
        return bool(_PYTHON_2_SYNTAX.search(code))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    used = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    defined = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    defined |= {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.alias)}
    # Code for both versions tests the version, or tries the old name, before it relies on it.
    guarded = "version_info" in code or "NameError" in code
    return bool(used & _PYTHON_2_NAMES - defined) and not guarded
