"""Tokens that are held as one number, though they are not written as one.

So a name or a time of day is bounded, sorted and kept distinct by the same code as a number.
"""

import re
import string
from collections.abc import Collection, Iterable
from dataclasses import dataclass

# A longer word is text, and no name.
MAX_NAME_LENGTH = 100
_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_CLOCK = re.compile(r"[0-9]{2}(?::[0-5][0-9]){1,2}")


@dataclass(frozen=True)
class Name:
    """Names are numbered from 0, the shorter ones first. `first` is for the first letter."""

    first: str
    rest: str

    @classmethod
    def of(cls, tokens: Collection[str]) -> "Name | None":
        is_name = all(t[:1].isalpha() and t.isascii() and len(t) <= MAX_NAME_LENGTH for t in tokens)
        first = _alphabet(token[:1] for token in tokens)
        rest = _alphabet(letter for token in tokens for letter in token[1:])
        return cls(first, rest or first) if is_name else None

    @property
    def pattern(self) -> str:
        return f"[{re.escape(self.first)}][{re.escape(self.rest)}]{{0,{MAX_NAME_LENGTH}}}"

    def up_to(self, length: int) -> int:
        """How many names have at most this length."""
        return sum(len(self.first) * len(self.rest) ** each for each in range(length))

    def spell(self, value: int) -> str:
        value, many, length = max(value, 0), len(self.first), 0
        while value >= many and length < MAX_NAME_LENGTH:
            value, many, length = value - many, many * len(self.rest), length + 1
        letters, value = [], min(value, many - 1)
        for _ in range(length):
            value, at = divmod(value, len(self.rest))
            letters.append(self.rest[at])
        return self.first[value] + "".join(reversed(letters))

    def read(self, token: str) -> int:
        value = self.first.index(token[0])
        for letter in token[1:]:
            value = value * len(self.rest) + self.rest.index(letter)
        return self.up_to(len(token) - 1) + value


@dataclass(frozen=True)
class Clock:
    """HH:MM or HH:MM:SS, held in its smallest unit."""

    colons: int

    @classmethod
    def of(cls, tokens: Collection[str]) -> "Clock | None":
        colons = {token.count(":") for token in tokens}
        fits = len(colons) == 1 and all(map(_CLOCK.fullmatch, tokens))
        return cls(colons.pop()) if fits else None

    @property
    def pattern(self) -> str:
        return f"[0-9]{{2,4000}}(?::[0-5][0-9]){{{self.colons}}}"

    def spell(self, value: int) -> str:
        value = max(value, 0)
        rest = (value // 60**place % 60 for place in reversed(range(self.colons)))
        return ":".join(f"{part:02}" for part in (value // 60**self.colons, *rest))

    def read(self, token: str) -> int:
        parts = reversed(token.split(":"))
        return sum(int(part) * 60**place for place, part in enumerate(parts))


Notation = Name | Clock


def _alphabet(letters: Iterable[str]) -> str:
    """One letter stands for its whole class, and the commonest classes come first."""
    seen = set(letters)
    classes = "".join(each for each in _CLASSES if seen.intersection(each))
    return classes + "".join(sorted(seen.difference(classes)))
