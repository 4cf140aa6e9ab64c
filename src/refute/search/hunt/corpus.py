"""The valid inputs that are worth changing further.

They are kept in buckets, by the kind of answer, the size and the magnitude of their values. Each
kind is picked as often as any other, so an answer that random inputs seldom have gets its turn.
"""

import random
from collections.abc import Callable, Hashable
from weakref import WeakKeyDictionary

from refute.inputs.case import Case

# A change to a longer input seldom matters, and costs more.
_MAX_WEIGHT = 1500
# A few inputs stand for a bucket. A new one replaces one of them at random.
_BUCKET_SIZE = 8
# Outputs that are words could make any number of kinds.
_MAX_KINDS = 300
# The kind of an answer is read from this much of its end.
_LOOKED_AT_BYTES = 64


def _kind(token: bytes) -> Hashable:
    if token[:1] == b"-" and token[1:2].isdigit():
        return "negative"
    if token[:1].isdigit():
        return token if len(token) == 1 else len(token.partition(b".")[0]) // 3
    return token if len(token) > 1 and token.isalpha() and len(token) < 12 else "text"


def answer_kind(answer: bytes, rng: random.Random) -> Hashable:
    """The kind of one of its last tokens."""
    tokens = answer[-_LOOKED_AT_BYTES:].split()[len(answer) > _LOOKED_AT_BYTES :]
    return _kind(tokens[int(rng.random() * len(tokens))]) if tokens else None


class Corpus:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._kinds: dict[Hashable, dict[Hashable, list[Case]]] = {}
        self._favoured: list[Case] = []
        self._watchers = WeakKeyDictionary[Case, Callable[[bytes], None]]()

    def __bool__(self) -> bool:
        return bool(self._kinds or self._favoured)

    def favour(self, case: Case) -> None:
        """For an example, or an input with new coverage. These are picked more often."""
        if case.weight <= _MAX_WEIGHT:
            self._favoured.append(case)

    def watch(self, case: Case, on_answer: Callable[[bytes], None]) -> None:
        """Asks to be told the answer, if the input turns out valid and is passed."""
        self._watchers[case] = on_answer

    def offer(self, case: Case, answer: bytes) -> None:
        if on_answer := self._watchers.pop(case, None):
            on_answer(answer)
        if case.weight > _MAX_WEIGHT:
            return
        kind, draw = answer_kind(answer, self._rng), self._rng.random
        if kind not in self._kinds and len(self._kinds) >= _MAX_KINDS:
            return
        key = (case.weight**2).bit_length(), len(case.text) // (case.weight + 1) // 3
        bucket = self._kinds.setdefault(kind, {}).setdefault(key, [])
        if len(bucket) < _BUCKET_SIZE:
            bucket.append(case)
        else:
            bucket[int(draw() * _BUCKET_SIZE)] = case

    def pick(self) -> Case:
        """Mostly the smallest of three, since it costs less and more of its changes matter."""
        count = 3 if self._rng.random() < 0.8 else 1
        return min((self.any() for _ in range(count)), key=lambda case: case.weight)

    def any(self) -> Case:
        """Of any size."""
        rng = self._rng
        if self._favoured and (not self._kinds or rng.random() < 0.35):
            return self._favoured[int(len(self._favoured) * rng.random() ** 0.5)]
        buckets = rng.choice([*self._kinds.values()])
        return rng.choice(rng.choice([*buckets.values()]))
