"""The goals that show in an input and its answer, with no program run."""

import re
import string
from collections.abc import Iterator

from refute.inputs.case import Case, text_of
from refute.inputs.grammar import Kind as FieldKind
from refute.inputs.reach import Reach
from refute.search.hunt.learner import Learnt
from refute.search.suite.goals import Goal, Kind

# The kinds of an answer are read from this much of each of its ends.
_LOOKED_AT_BYTES = 100
_NUMBER = re.compile(rb"(-?)0*(\d{0,400})(\.\d+)?")
_NEGATIVE = "a negative number"
# The lists of a longer input take too long to sort.
_MAX_SORTED_WEIGHT = 20_000
# Words of a few letters have many repeats and common parts. So much of an input tells.
_LETTERS = frozenset(string.ascii_letters.encode())
_FEW_LETTERS = 3
_LOOKED_AT_LETTERS = 2000
_SPECIAL_VALUES = {-1, 0, 1, 2}
# Single values are told apart by their magnitude, in steps of this many bits.
_BITS_PER_MAGNITUDE = 4


class Traits:
    """`words` are those that the task quotes. Each is a kind of answer of its own."""

    def __init__(self, learnt: Learnt, words: frozenset[str]) -> None:
        model, self._words = learnt.builder.model, words
        self._reach = Reach(model, learnt.names)
        self._numbers = {
            i: learnt.names.get(i) or f"value {place}"
            for place, (i, field) in enumerate(model.grammar.fields.items(), 1)
            if field.kind is not FieldKind.WORD
        }

    def goals(self, case: Case | bytes, answer: bytes) -> Iterator[Goal]:
        kinds = self._answer_kinds(answer)
        yield from (Goal(Kind.ANSWER, kind) for kind in kinds)
        yield from (Goal(Kind.ANSWER, kind, "alone") for kind in kinds if len(kinds) == 1)
        given = text_of(case)
        yield Goal(Kind.VALUES, "another length", str(len(given).bit_length()))
        if 0 < (letters := len(_LETTERS.intersection(given[:_LOOKED_AT_LETTERS]))) <= _FEW_LETTERS:
            yield Goal(Kind.VALUES, "few different letters", f"{letters} {len(given).bit_length()}")
        if isinstance(case, Case):
            yield from (Goal(Kind.BOUND, text) for text in sorted(map(str, self._reach.of(case))))
            for i, name in self._numbers.items() if case.weight <= _MAX_SORTED_WEIGHT else ():
                yield from _patterns(name, case.columns[i])
                if not case.grammar.repeats:  # nothing else tells such inputs apart
                    yield from _magnitudes(name, case.columns[i])

    def decision(self, answer: bytes) -> str:
        """What an answer says beside its numbers, such as "impossible", or "" if nothing."""
        kinds = self._answer_kinds(answer)
        return " and ".join(each for each in kinds if each[0] == '"' or each == _NEGATIVE)

    def _answer_kinds(self, answer: bytes) -> list[str]:
        if len(answer) > 2 * _LOOKED_AT_BYTES:
            head, tail = answer[:_LOOKED_AT_BYTES].split(), answer[-_LOOKED_AT_BYTES:].split()
            return sorted({*map(self._kind, head[:-1] + tail[1:])})
        return sorted({*map(self._kind, answer.split())})

    def _kind(self, token: bytes) -> str:
        if not (number := _NUMBER.fullmatch(token)):
            word = token.decode(errors="replace")
            return f'"{word}"' if len(word) > 1 and word in self._words else "text"
        whole, has_decimals = int(number[2] or 0), (number[3] or b"").strip(b".0")
        if number[1]:
            return _NEGATIVE
        if has_decimals and not whole:
            return "a number between 0 and 1"
        if whole in _SPECIAL_VALUES and not has_decimals:
            return str(whole)
        return "a number that needs over 32 bits" if whole >= 2**31 else "a number"


def largest_number(answer: bytes) -> int:
    """Among the first and the last of its tokens."""
    ends = answer[:_LOOKED_AT_BYTES].split() + answer[-_LOOKED_AT_BYTES:].split()[-1:]
    return max((int(found[2] or 0) for found in map(_NUMBER.fullmatch, ends) if found), default=0)


def _patterns(name: str, column: list[int]) -> Iterator[Goal]:
    values = set(column)
    for value in sorted(values & _SPECIAL_VALUES):
        yield Goal(Kind.VALUES, f"{name} near 0", str(value))
    if len(column) > 2:
        ordered = sorted(column)
        patterns = {
            "all equal": len(values) == 1,
            "of two values": len(values) == 2,
            "all different": len(values) == len(column),
            "with repeats": len(values) < len(column),
            "ascending": len(values) > 1 and column == ordered,
            "descending": len(values) > 1 and column == ordered[::-1],
        }
        yield from (Goal(Kind.VALUES, f"{name} {each}") for each in patterns if patterns[each])
        spread = (ordered[-1] - ordered[0]).bit_length() // _BITS_PER_MAGNITUDE
        yield Goal(Kind.VALUES, f"another spread of {name}", str(spread))


def _magnitudes(name: str, column: list[int]) -> Iterator[Goal]:
    for value in map(abs, column):
        magnitude = str(value.bit_length() // _BITS_PER_MAGNITUDE)
        yield Goal(Kind.VALUES, f"another magnitude of {name}", magnitude)
        for gap in (gap for gap in (-1, 0, 1) if (value + gap).bit_count() == 1):
            yield Goal(Kind.VALUES, f"{name} at a power of two", f"{magnitude} {gap}")
