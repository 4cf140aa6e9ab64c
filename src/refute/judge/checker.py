"""Decides whether two outputs agree."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest

from refute.core.verdict import cut

YES_NO = frozenset({b"yes", b"no"})
REAL = re.compile(rb"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?")
INTEGER = re.compile(rb"[+-]?\d++")
_NEGATIVE_ZERO = re.compile(rb"-0\.0+")
_NOT_A_NUMBER = re.compile(rb"(?<!\S)[+-]?(?:nan|inf)(?!\S)")
# A list of tokens takes up to 20 times the space of its text, so larger outputs are streamed.
_MAX_SPLIT_BYTES = 8 << 20
# A difference of exactly the stated error is allowed, though rounding makes it slightly more.
_ROUNDING = 1 + 1e-9
# A difference quotes two tokens, and should stay short.
_MAX_SHOWN_CHARACTERS = 80


@dataclass(frozen=True)
class Checker:
    """Compares tokens. The defaults are the fair rule for a task with no real numbers.

    `caseless` are the words that match in any case. With `only_reals`, every number in an output
    is a real, even where it is printed with no point. `exact` is the paper's rule instead.
    """

    absolute_error: float | None = None
    relative_error: float | None = None
    only_reals: bool = False
    caseless: frozenset[bytes] = YES_NO
    ignore_case: bool = False
    space_sensitive: bool = False
    exact: bool = False

    @property
    def tolerant(self) -> bool:
        return self.absolute_error is not None or self.relative_error is not None

    def difference(self, expected: bytes, actual: bytes) -> str | None:
        """Where the outputs first differ, or None if they agree."""
        if expected == actual:
            return None
        if self.exact and all(token.lower() in YES_NO for token in self._tokens(expected)):
            expected, actual = expected.lower(), actual.lower()
        pairs = zip_longest(self._tokens(expected), self._tokens(actual))
        for number, (wanted, got) in enumerate(pairs, start=1):
            if wanted != got and (wanted is None or got is None or not self._match(wanted, got)):
                return f"token {number}: expected {_shown(wanted)}, got {_shown(got)}"
        return None

    def is_nonsense(self, expected: bytes) -> bool:
        """A real answer that is NaN or infinite is a failure of whoever computed it."""
        return self.tolerant and bool(_NOT_A_NUMBER.search(expected))

    def _tokens(self, output: bytes) -> Iterable[bytes]:
        if self.space_sensitive:
            return (m[0] for m in re.finditer(rb"\S+|\s+", output.replace(b"\r\n", b"\n")))
        if len(output) <= _MAX_SPLIT_BYTES:
            return output.split()
        return (match[0] for match in re.finditer(rb"\S+", output))

    def _match(self, wanted: bytes, got: bytes) -> bool:
        if self.exact:
            return False
        if wanted.lower() == got.lower() and (self.ignore_case or got.lower() in self.caseless):
            return True
        if not self.tolerant:
            negative, other = sorted((wanted, got))
            return negative[1:] == other and bool(_NEGATIVE_ZERO.fullmatch(negative))
        if not REAL.fullmatch(wanted) or not REAL.fullmatch(got):
            return False
        if INTEGER.fullmatch(wanted) and INTEGER.fullmatch(got) and not self.only_reals:
            return {wanted, got} == {b"0", b"-0"}
        answer, value = float(wanted), float(got)
        allowed = max(self.absolute_error or 0.0, (self.relative_error or 0.0) * abs(answer))
        slack = 2 * math.ulp(answer)
        return math.isfinite(answer) and abs(answer - value) <= allowed * _ROUNDING + slack


def _shown(token: bytes | None) -> str:
    return "the end of the output" if token is None else repr(cut(token, _MAX_SHOWN_CHARACTERS))
