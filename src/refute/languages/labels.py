"""The languages, and what a label such as `C++17 (GCC 7-32)` says about a program."""

import re
from dataclasses import dataclass
from functools import lru_cache


@dataclass(frozen=True)
class Language:
    """`probe` prints `ok`. A compiled language lists its standards, the likeliest first."""

    name: str
    label: str
    suffix: str
    probe: str
    standards: tuple[str, ...] = ()


CPP = Language(
    name="C++",
    label=r"(?:c|g|clang) ?\+\+|gnu\+\+|cpp|cxx|^cc$|^msvc",
    suffix=".cpp",
    probe='#include <cstdio>\nint main() { std::puts("ok"); }',
    standards=("c++20", "c++17", "c++23", "c++14", "c++11", "c++98"),
)
C = Language(
    name="C",
    label=r"^(?:gnu |ansi )?(?:c|gcc) ?\d*(?:$| ?\()",
    suffix=".c",
    probe='#include <stdio.h>\nint main(void) { puts("ok"); }',
    standards=("gnu11", "gnu17", "gnu99", "gnu89"),
)
PYTHON = Language(
    name="Python 3",
    label=r"^(?:c?python|pypy|py)(?![ -]?v?2)(?![a-z])",
    suffix=".py",
    probe='print("ok")',
)
CHECKTESTDATA = Language(
    name="checktestdata", label=r"^(?:checktestdata|ctd)$", suffix="", probe=""
)
LANGUAGES = (CPP, C, PYTHON, CHECKTESTDATA)

_YEARS = {"0x": "11", "1y": "14", "1z": "17", "2a": "20", "2b": "23", "03": "98", "26": "23"}


@dataclass(frozen=True)
class Label:
    """`windows` is true for the labels that only Codeforces uses."""

    language: Language
    standard: str = ""
    gcc_version: int | None = None
    pypy: bool = False
    windows: bool = False
    pointers_32_bit: bool = False


@lru_cache(maxsize=256)
def parse_label(label: str) -> Label | None:
    """None if we cannot run the language."""
    text = " ".join(label.lower().split())
    language = next((each for each in LANGUAGES if re.search(each.label, text)), None)
    if language is None:
        return None
    if not language.standards:
        return Label(language, pypy="pypy" in text)
    gcc = re.search(r"gcc (\d+)", text)
    windows = bool(re.search(r"gcc \d+-(32|64)|^gnu c|^ms c|^msvc|msys|diagnostics", text))
    return Label(
        language,
        standard=_standard(language, text),
        gcc_version=int(gcc[1]) if gcc else None,
        windows=windows,
        pointers_32_bit=windows and "64" not in text,
    )


def _standard(language: Language, text: str) -> str:
    named = re.search(r"(?:\+\+|cpp|cxx|\bc)[ _-]?(?:20(?=\d\d))?(\d[\dxyzab])\b", text)
    year = _YEARS.get(named[1], named[1]) if named else ""
    matching = (each for each in language.standards if each[-2:] == year)
    return next(matching, language.standards[0])
