"""Changes to an input's text that know nothing of its grammar."""

import random
import re
from collections.abc import Iterator, Sequence

_INTEGER = re.compile(rb"-?[0-9]{1,30}")
_NUMBER = re.compile(rb"-?[0-9]+(?:\.[0-9]+)?")


def changed_examples(examples: Sequence[bytes], rng: random.Random) -> Iterator[bytes]:
    while examples:
        yield with_changed_tokens(rng.choice(examples), rng)


def with_changed_tokens(given: bytes, rng: random.Random, numbers: Sequence[int] = ()) -> bytes:
    lines = [line.split(b" ") for line in given.split(b"\n")]
    places = [(line, i) for line in lines for i, token in enumerate(line) if token]
    for line, i in rng.choices(places, k=rng.choice((1, 1, 2, 3, 5))) if places else ():
        other, at = rng.choice(places)
        line[i] = _changed(line[i], other[at], rng, numbers)
    return b"\n".join(map(b" ".join, lines))


def _changed(token: bytes, copied: bytes, rng: random.Random, numbers: Sequence[int]) -> bytes:
    # A validator that lets a number stand for a word has a hole, and the input is no fair test.
    if bool(_NUMBER.fullmatch(copied)) != bool(_NUMBER.fullmatch(token)):
        copied = token
    if rng.random() < 0.2:
        return copied
    if _INTEGER.fullmatch(token):
        value = int(token)
        options = (value + 1, value - 1, rng.randint(0, 10), rng.randint(0, 2 * abs(value) + 2))
        far = rng.choice(numbers) if numbers else 10 ** rng.randint(1, 9)
        return b"%d" % rng.choice((*options, far, rng.randint(0, abs(far))))
    at, letter = rng.randrange(len(token)), bytes([rng.choice(token + copied)])
    changed = token[:at] + rng.choice((letter, letter, letter * 2, b"")) + token[at + 1 :]
    return changed if changed and changed.isascii() else token


def with_changed_rows(given: bytes, rng: random.Random) -> bytes:
    """A line or a token is dropped or doubled, and an earlier number may follow suit."""
    lines = [line.split(b" ") for line in given.removesuffix(b"\n").split(b"\n")]
    at, step = rng.randrange(len(lines)), rng.choice((-1, 1))
    if len(lines[at]) > 1 and rng.random() < 0.5:
        i = rng.randrange(len(lines[at]))
        lines[at][i : i + 1] *= step + 1
    else:
        end = at + rng.choice((1, 1, 1, 2, 3))
        lines[at:end] = [line[:] for line in lines[at:end] * (step + 1)]
    heads = [*lines[:1], *lines[max(at - 3, 0) : at + 1]]
    counts = [(h, i) for h in heads for i, t in enumerate(h[:4]) if t.isdigit() and len(t) < 9]
    for line, i in rng.choices(counts, k=rng.choice((0, 1, 1, 1, 2))) if counts else ():
        line[i] = b"%d" % (int(line[i]) + step)
    return b"".join(b" ".join(line) + b"\n" for line in lines)
