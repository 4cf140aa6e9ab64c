"""Makes all of a Python generator's randomness follow from one seed, as cpp/native/seed.c does."""

from __future__ import annotations

import datetime
import os
import random
import time
from typing import Any

_MADE_UP_READINGS = 16  # later ones add real time, so that a loop which waits for the clock ends
_BILLION = 10**9
_MASK = 2**64 - 1
_real_ns = time.monotonic_ns
_real_seed = random.Random.seed


class _Source:
    state = epoch_ns = started_ns = readings = 0


def restart(seed: int) -> None:
    _Source.state = seed
    _Source.epoch_ns = _BILLION**2 + _draw() % _BILLION**2
    _Source.started_ns = _real_ns()
    _Source.readings = 0
    random.seed(seed)


def install() -> None:
    """Replace every source of a seed: the clocks, the process id and the system's entropy."""
    for name in ("time", "monotonic", "perf_counter"):
        setattr(time, name, _now)
        setattr(time, f"{name}_ns", _now_ns)
    vars(datetime).update(datetime=_Datetime)
    vars(os).update(getpid=lambda: 2 + _Source.epoch_ns % 4_000_000, urandom=_entropy)
    vars(random).update(_urandom=_entropy)
    random.Random.seed = _seed  # type: ignore[method-assign]
    random.seed = random._inst.seed


def _draw() -> int:
    """SplitMix64."""
    z = _Source.state = (_Source.state + 0x9E3779B97F4A7C15) & _MASK
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    z = (z ^ z >> 27) * 0x94D049BB133111EB & _MASK
    return z ^ z >> 31


def _now_ns() -> int:
    _Source.readings += 1
    if _Source.readings <= _MADE_UP_READINGS:
        return _Source.epoch_ns + 1000 * _Source.readings
    return _Source.epoch_ns + 1000 * _MADE_UP_READINGS + _real_ns() - _Source.started_ns


def _now() -> float:
    return _now_ns() / _BILLION


def _entropy(size: int) -> bytes:
    return b"".join(_draw().to_bytes(8, "little") for _ in range(size // 8 + 1))[:size]


def _seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    _real_seed(self, _draw() if a is None else a, version)


class _Datetime(datetime.datetime):
    @classmethod
    def now(cls, tz: datetime.tzinfo | None = None) -> _Datetime:
        return cls.fromtimestamp(_now(), tz)

    @classmethod
    def utcnow(cls) -> _Datetime:
        return cls.now()  # the sandbox has no time zone
