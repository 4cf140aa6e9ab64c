"""The valid inputs that are worth changing further.

They are kept in niches, by the kind of answer, the size and the magnitude of their values. Each
kind is picked as often as any other, so an answer that random inputs seldom have gets its turn.
"""

import random
from collections.abc import Hashable

from refute.inputs.case import Case

MOST_WEIGHT = 1500
_NICHE_SIZE, _MOST_KINDS = 8, 300
_LOOKED_AT_BYTES = 64


def _kind(token: bytes) -> Hashable:
    if token[:1] == b"-" and token[1:2].isdigit():
        return "negative"
    if token[:1].isdigit():
        return token if len(token) == 1 else len(token.partition(b".")[0]) // 3
    return token if len(token) > 1 and token.isalpha() and len(token) < 12 else "text"


class Corpus:
    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._kinds: dict[Hashable, dict[Hashable, list[Case]]] = {}
        self._niches: list[list[list[Case]]] = []
        self._places: dict[Hashable, int] = {}
        self._prized: list[Case] = []

    def __bool__(self) -> bool:
        return bool(self._niches or self._prized)

    def prize(self, case: Case) -> None:
        """An example, or an input that led a program somewhere new."""
        if case.weight <= MOST_WEIGHT:
            self._prized.append(case)

    def offer(self, case: Case, answer: bytes) -> None:
        if case.weight > MOST_WEIGHT:
            return
        tokens, draw = answer[-_LOOKED_AT_BYTES:].split(), self._rng.random
        tokens = tokens[len(answer) > _LOOKED_AT_BYTES :]
        kind = _kind(tokens[int(draw() * len(tokens))]) if tokens else None
        if kind not in self._kinds:
            if len(self._kinds) >= _MOST_KINDS:
                return
            self._kinds[kind], self._places[kind] = {}, len(self._niches)
            self._niches.append([])
        niches = self._kinds[kind]
        key = (case.weight**2).bit_length(), len(case.text) // (case.weight + 1) // 3
        if key not in niches:
            niches[key] = []
            self._niches[self._places[kind]].append(niches[key])
        if len(niches[key]) < _NICHE_SIZE:
            niches[key].append(case)
        else:
            niches[key][int(draw() * _NICHE_SIZE)] = case

    def pick(self) -> Case:
        """The smaller of two, since it costs less and more of its changes matter."""
        return (
            min(self._any(), self._any(), self._any(), key=lambda case: case.weight)
            if self._rng.random() < 0.8
            else self._any()
        )

    def _any(self) -> Case:
        rng = self._rng
        if self._prized and (not self._niches or rng.random() < 0.35):
            return self._prized[int(len(self._prized) * rng.random() ** 0.5)]
        return rng.choice(rng.choice(rng.choice(self._niches)))
