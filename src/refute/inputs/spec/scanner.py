"""Reads one line of a spec from left to right, and words the errors."""

import re
from typing import NoReturn

from refute.core.errors import InputError

NAME = r"[A-Za-z][A-Za-z0-9_]*"
# Enough of the rest of a line to see where the reading stopped.
_SHOWN_CHARACTERS = 20


class SpecError(InputError):
    """A mistake in a spec. `line` and `column` count from 1, and are 0 where they are not known."""

    def __init__(self, cause: str, line: int = 0, column: int = 0, name: str = "") -> None:
        places = [name, line and f"line {line}", column and f"column {column}"]
        place = ", ".join(str(each) for each in places if each)
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause, self.line, self.column = cause, line, column


class Scanner:
    def __init__(self, text: str, line: int = 0) -> None:
        self.text, self.line, self.at = text, line, 0

    def peek(self, pattern: str) -> re.Match[str] | None:
        """Matches after any spaces, without moving on."""
        while self.text.startswith(" ", self.at):
            self.at += 1
        return re.compile(pattern).match(self.text, self.at)

    def accept(self, pattern: str) -> re.Match[str] | None:
        if found := self.peek(pattern):
            self.at = found.end()
        return found

    def expect(self, pattern: str, wanted: str) -> re.Match[str]:
        return self.accept(pattern) or self.expected(wanted)

    def expected(self, wanted: str) -> NoReturn:
        rest = self.text[self.at :][:_SHOWN_CHARACTERS]
        self.fail(f"expected {wanted}, found {repr(rest) if rest else 'the end of the line'}")

    def fail(self, cause: str) -> NoReturn:
        raise SpecError(cause, self.line, self.at + 1)
