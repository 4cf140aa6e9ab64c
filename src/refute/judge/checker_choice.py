"""Finds the checker that a task asks for, in its `checker` column or else in its statement."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from refute.core.task import CheckerProtocol, Example, Task
from refute.core.verdict import Reason
from refute.judge.checker import INTEGER, REAL, YES_NO, Checker
from refute.judge.unjudged import Unjudged

_SWITCHES = {
    "tokens": None,
    "exact": "exact",
    "ignore_case": "ignore_case",
    "space_change_sensitive": "space_sensitive",
}
_ERRORS = {
    "float_tolerance": ("absolute_error", "relative_error"),
    "float_absolute_tolerance": ("absolute_error",),
    "float_relative_tolerance": ("relative_error",),
}
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹\u2212\u2013", "0123456789--") | {ord("⁻"): "^-"}
_TEX_SPACE = re.compile(r"\\[,;:! ]|~|[\u200b\u2060]")
_BOUND = r"within|up to|at most|exceeds?|(?:more|less|greater) than|\\leq?|\u2264"
_SMALL_NUMBER = re.compile(
    r"(?<![\d.])(?:(?P<factor>\d(?:\.\d+)?)\s*(?:\\cdot|\\times|[*·\u00d7])\s*)?"
    r"10\}?\s*(?:\^|\*\*|<sup>|(?=-\s*(?:[3-9]|1\d)))[\s{(]*-\s*(?P<power>\d{1,2})\b"
    r"|(?<![\w.])(?P<plain>\d(?:\.\d+)?e-\d{1,2}|0\.0+[1-9]\d*)(?!\d)"
    rf"|(?:{_BOUND}|(?:error|precision|accuracy|tolerance) (?:of|is))[\s$]+(?P<coarse>0\.[1-9]\d*)"
)
_SPEAKS_OF_ERROR = re.compile(r"error|precision|accura|toleran|epsilon|\\frac\s*\{\s*(?:\\left)?\|")
_ALSO_IN_OUTPUT = re.compile(r"differ|within|absolute|relative|accepted|correct|up to|at most")
_MAX_OF_ONE = re.compile(r"max[\s{(]*(?:\\left)?[\s\\{(]*1\b")
_NUMBER_WORDS = "zero|one|two|three|four|five|six|seven|eight|nine|ten"
_DIGITS = re.compile(
    r"(?:at least|not? (?:less|fewer) than|accura\w+ (?:up )?(?:to|of)|precision of|correct to)"
    rf"[\s$]+(\d{{1,2}}|{_NUMBER_WORDS})[\s$]+(?:correct |exact )?"
    r"(?:decimal|significant|(?:digit|place|sign)s? (?:after|past|of (?:precision|accuracy)))"
)
_ANY_CASE = re.compile(
    r"\b(?:any|either|arbitrary)\W+(?:letter )?(?:case|capitali[sz]ation)|any reg"
    r"|case[- ]insensitiv"
    r"|(?:not|n't)\W+(?:be )?case[- ]sensitive"
    r"|(?:\bcase|capitali[sz]ation)(?: of [\w ]{1,30}?)? (?:(?:is|will be) (?:ignored|irrelevant)"
    r"|(?:does|will|is)(?: not|n't) (?:matter|important))"
    r"|(?:ignor\w+|regardless of) (?:the )?(?:letter )?case"
    # "Upper or lower case letters" describes an alphabet.
    r"|(?:upper|lower)[- ]?(?:case)? or (?:in )?(?:upper|lower)[- ]?case(?! (?:\w+ )?letters)"
)
# The idiom at the start of a sentence, which is not about letters.
_IN_ANY_CASE_SO = re.compile(r"(?:^|\. )in (?:any|either) case,")


def checker_for(task: Task, rule: str) -> Checker:
    """How to compare tokens under the rule `fair` or `exact`, if there is no custom checker.

    Raises Unjudged if the task's column cannot be read.
    """
    if task.custom_checker:
        return Checker()
    if task.checker.strip().lower() in list(CheckerProtocol):
        raise Unjudged(Reason.CHECKER_FAILED, 'The task has no "checker_code" for its checker')
    if rule == "exact":
        return Checker(exact=True)
    if task.checker.strip():
        return _from_flags(task.checker, task.examples)
    absolute, relative = _stated_error(task)
    return Checker(absolute, relative, _only_reals(task.examples), YES_NO | _caseless_words(task))


def _from_flags(flags: str, examples: Sequence[Example]) -> Checker:
    chosen: dict[str, object] = {}
    words = iter(flags.lower().split())
    for word in words:
        if word in _ERRORS:
            chosen |= dict.fromkeys(_ERRORS[word], _error(word, next(words, "")))
        elif word not in _SWITCHES:
            raise Unjudged(Reason.CHECKER_FAILED, f"The checker flag {word[:60]!r} is not known")
        elif field := _SWITCHES[word]:
            chosen[field] = True
    return replace(Checker(only_reals=_only_reals(examples)), **chosen)  # type: ignore[arg-type]


def _error(flag: str, text: str) -> float:
    if not REAL.fullmatch(text.encode(errors="replace")) or not 0 <= float(text) < math.inf:
        raise Unjudged(Reason.CHECKER_FAILED, f"The checker flag {flag} needs a number")
    return float(text)


def _numbers(examples: Sequence[Example]) -> list[bytes]:
    tokens = " ".join(example.output for example in examples).encode(errors="replace").split()
    return [token for token in tokens if REAL.fullmatch(token)]


def _only_reals(examples: Sequence[Example]) -> bool:
    numbers = _numbers(examples)
    return bool(numbers) and not any(INTEGER.fullmatch(token) for token in numbers)


def _stated_error(task: Task) -> tuple[float | None, float | None]:
    """The absolute and the relative error. It is both, unless the words plainly say otherwise."""
    for error, text in _error_candidates(task):
        if error:
            if _MAX_OF_ONE.search(text):
                return error, error
            return (
                None if _is_only_kind("relative", "absolute", text) else error,
                None if _is_only_kind("absolute", "relative", text) else error,
            )
    return None, None


def _is_only_kind(kind: str, other: str, text: str) -> bool:
    return bool(re.search(rf"{kind}\W+error", text)) and not re.search(rf"\b{other}\b", text)


def _error_candidates(task: Task) -> Iterator[tuple[float | None, str]]:
    """The error that each heuristic finds, with its section. The most reliable comes first."""
    output, *others = (
        " ".join(_TEX_SPACE.sub(" ", section).translate(_SUPERSCRIPTS).lower().split())
        for section in (task.output_format, task.statement, task.note)
    )
    sections = [(text, re.split(r"(?<=[.!?])\s", text)) for text in (output, *others)]
    for text, sentences in sections:
        about_error = (
            sentence
            for sentence in sentences
            if _SPEAKS_OF_ERROR.search(sentence)
            or (text == output and _ALSO_IN_OUTPUT.search(sentence))
        )
        yield _largest_error(about_error), text
    for text, sentences in sections:
        following = (b for a, b in pairwise(sentences) if _SPEAKS_OF_ERROR.search(a))
        yield _largest_error(following), text
    if digits := _DIGITS.search(output):
        count = int(digits[1]) if digits[1].isdigit() else _NUMBER_WORDS.split("|").index(digits[1])
        yield float(f"1e-{count}"), output
    if not all(INTEGER.fullmatch(number) for number in _numbers(task.examples)):
        yield _largest_error([output]), output


def _largest_error(sentences: Iterable[str]) -> float | None:
    errors = (
        float(match["plain"] or match["coarse"] or f"{match['factor'] or 1}e-{match['power']}")
        for sentence in sentences
        for match in _SMALL_NUMBER.finditer(sentence)
    )
    return max(errors, default=None)


def _caseless_words(task: Task) -> frozenset[bytes]:
    """Where the statement allows any case, that holds for the answers which it spells out."""
    text = " ".join(task.output_format.lower().split())
    if not _ANY_CASE.search(_IN_ANY_CASE_SO.sub("", text)):
        return frozenset()
    return frozenset(word.encode() for word in re.findall(r"[a-z]+", text))
