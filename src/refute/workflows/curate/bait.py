"""The static rule for hack bait: code that goes wrong on purpose for one unlikely input.

Such code compares with a constant that it uses for nothing else, and that nothing in the problem
explains. The rule reads tokens, and runs nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import count, pairwise

from refute.core.task import Task
from refute.languages.lexing import Lexeme, c_like_lexemes
from refute.languages.registry import language_of
from refute.workflows.curate.candidates import wording

# A single number is unlikely from this value on, which is above the ASCII codes.
_MIN_ALONE = 128
# Smaller ones are unlikely in a group, as in `a == 17 && b == 42 && c == 93`.
_MIN_IN_GROUP = 11
_MIN_GROUP_SIZE = 3
_MIN_TEXT_CHARACTERS = 6  # shorter strings are common as commands and answers
# Pasted libraries test for primes of the form k * 2^20 + 1, which suit the fast Fourier transform.
_TRANSFORM_LENGTH = 2**20
# Infinities, angles and calendars.
_FAMILIAR = frozenset(
    {0x3F3F3F3F, 0x3F3F3F3F3F3F3F3F, 0x7F7F7F7F, 180, 270, 360, 365, 366, 1440, 86400}
)
_EQUALITY = ("==", "!=")
_ARITHMETIC = frozenset({"+", "-", "*", "/", "//", "%", "**", "<<", ">>", "^", "&", "|"})
_CLAUSE_ENDS = frozenset({"||", "or", ";", "{", "}", "?", ":", "\n"})
_CLOSING = {"[": "]", "(": ")", "{": "}"}
_INTEGER = re.compile(r"(?i)(0x[0-9a-f]{1,32}|0b[01]{1,128}|[0-9]{1,40})[ulz]{0,3}")
_THOUSANDS = re.compile(r"(?<=\d)(?:\\[,; ]|\{,\}|[,'_~ \u2009\u202f\xa0])(?=\d{3}(?!\d))")

_Constant = int | str


def bait_in(task: Task) -> str | None:
    """The evidence that the target is hack bait, or None."""
    if task.target is None:
        return None
    language = language_of(task.target.lang)
    tokens = list((language.lexemes if language else c_like_lexemes)(task.target.code))
    constants = _constants(tokens)
    compared = set(_compared(tokens, constants))
    used = {constant for at, constant in enumerate(constants) if at not in compared}
    is_explained = _explainer(task)
    clauses: dict[int, dict[_Constant, int]] = defaultdict(dict)
    clause = 0
    for at, (token, constant) in enumerate(zip(tokens, constants, strict=True)):
        clause += token.text in _CLAUSE_ENDS and at not in compared
        if constant is not None and constant not in used and not is_explained(constant):
            clauses[clause].setdefault(constant, token.line)
    for found in clauses.values():
        suspects = [each for each in found if _is_unlikely(each, _MIN_ALONE)]
        group = [each for each in found if _is_unlikely(each, _MIN_IN_GROUP)]
        if suspects := suspects or (group if len(group) >= _MIN_GROUP_SIZE else []):
            shown = ", ".join(repr(each)[:40] for each in suspects[:5])
            return (
                f"line {found[suspects[0]]} compares with {shown}, which the target uses for "
                "nothing else and the problem does not explain"
            )
    return None


def _explainer(task: Task) -> Callable[[_Constant], bool]:
    """Tells whether the statement, the examples, a validator or the reference has a constant."""
    programs = [task.reference, *(validator.program for validator in task.validators)]
    examples = [text for each in task.examples for text in (each.input, each.output)]
    text = "\n".join((wording(task), *(program.code for program in programs if program)))
    text = "\n".join((text, _THOUSANDS.sub("", text), *examples)).casefold()
    numbers = {int(digits) for digits in re.findall(r"[0-9]{1,40}", text)}

    def is_explained(constant: _Constant) -> bool:
        if isinstance(constant, str):
            return constant == "__main__" or constant.casefold() in text
        # A bound is often tested from just outside.
        return any(constant + step in numbers for step in (-1, 0, 1))

    return is_explained


def _is_unlikely(constant: _Constant, minimum: int) -> bool:
    if isinstance(constant, str):
        return len(constant) >= _MIN_TEXT_CHARACTERS
    if constant < minimum or constant in _FAMILIAR or constant % _TRANSFORM_LENGTH == 1:
        return False
    # Bounds and sentinels are round, or a little off: 200005, 999999, 2147483647.
    slack = 10 if constant > 5000 else 1 if constant >= _MIN_ALONE else 0
    near = range(constant - slack, constant + slack + 1)
    figures = 2 if constant > 5000 else 1
    return not any(len(str(n).rstrip("0")) <= figures or n.bit_count() == 1 for n in near)


def _compared(tokens: list[Lexeme], constants: list[_Constant | None]) -> Iterator[int]:
    """The places of what is a whole side of an equality test, alone or in a list of constants."""
    texts = [*(token.text for token in tokens), "", "", ""]
    for at, text in enumerate(texts):
        if text not in (*_EQUALITY, "case"):
            continue
        right = at + 1 + (texts[at + 1] == "-")
        if texts[right + 1] not in _ARITHMETIC:
            yield right
        if text != "case" and texts[at - 2] not in _ARITHMETIC:
            yield at - 1
        if closing := _CLOSING.get(texts[right]):
            others = (i for i in count(right + 1) if i >= len(tokens) or constants[i] is None)
            end = next(i for i in others if texts[i] not in (",", "-"))
            yield from range(right, end + 1) if texts[end] == closing else ()


def _constants(tokens: list[Lexeme]) -> list[_Constant | None]:
    """Each token's value. A name that is set once to a literal has it, except where it is set."""
    texts = ["", *(token.text for token in tokens), ""]
    assigned = Counter(name for name, op in pairwise(texts) if op == "=" and name.isidentifier())
    literals = list(map(_literal, tokens))
    named: dict[str, _Constant] = {}
    definitions: set[int] = set()
    for at, literal in enumerate(literals):
        if literal is None or at < 2:
            continue
        first, second, after = texts[at - 1], texts[at], texts[at + 2]
        if first == "define" and after not in _ARITHMETIC:
            named[second] = literal
            definitions |= {at - 1, at}
        elif second == "=" and assigned[first] == 1 and after in (";", ",", "\n"):
            named[first] = literal
            definitions |= {at - 2, at}
    values = (named.get(token.text, literals[at]) for at, token in enumerate(tokens))
    return [None if at in definitions else value for at, value in enumerate(values)]


def _literal(token: Lexeme) -> _Constant | None:
    if token.is_string:
        return re.sub(r"^\w*", "", token.text).strip("'\"").removesuffix("\\n")
    if token.text[:1].isdigit() and (digits := _INTEGER.fullmatch(re.sub("['_]", "", token.text))):
        return int(digits[1], 10 if digits[1].isdigit() else 0)
    return None
