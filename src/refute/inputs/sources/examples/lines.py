"""Finds the cheapest description of some lines that play the same part in the examples.

A cost stands for bits: each field costs the same, and so does each length that nothing explains.
"""

import random
import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from refute.inputs.grammar import GAP, Body, Choice, Count, Field, Kind, Repeat, Scope
from refute.inputs.notation import Clock, Name
from refute.inputs.parser import MAX_DIGITS
from refute.inputs.sources.examples.counts import FIELD_COST, FREE_COST, counts

# For each line whose length nothing explains.
_LENGTH_COST = 4
# For each token of the rarer kind, in a column that mixes numbers and words.
_MIXED_COST = 4
# For each form of a query.
_CHOICE_COST = 2
# Taken off the cost for each number that counts a list, since that explains the number.
_COUNTING_GAIN = 4
# A line with more tokens is a list.
_MAX_FIELDS = 40
# A first column with more distinct values is data, and no kind of query.
_MAX_FORMS = 8
# A token with more runs of digits, letters and signs is free text.
_MAX_PIECES = 7
# Up to this many tokens in a row may well be separate fields.
_FEW_TOKENS = 4
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_NUMBER = re.compile(rf"-?(?:0|[1-9][0-9]{{0,{MAX_DIGITS // 2}}})(?:\.([0-9]{{1,18}}))?")
_PIECES = re.compile(r"[0-9]+|[A-Za-z]+|.")

# A line's tokens, and the numbers that were read before it.
Seen = tuple[tuple[str, ...], Scope]
# The same for the tokens at one position.
_Column = Sequence[tuple[str, Scope]]
Path = tuple[Hashable, ...]


def whole(token: str) -> int | None:
    return int(token) if _INTEGER.fullmatch(token) else None


def _has_mixed_column(seen: list[Seen]) -> bool:
    columns = zip(*(tokens[1:] for tokens, _ in seen), strict=True)
    return any(len({bool(_NUMBER.fullmatch(t)) for t in column}) > 1 for column in columns)


@dataclass(frozen=True)
class Reading:
    """`numbers` are the whole numbers that later counts may use, and `used` those that it uses."""

    cost: float
    body: Body = ()
    numbers: tuple[int, ...] = ()
    used: frozenset[int] = frozenset()

    def __add__(self, other: "Reading") -> "Reading":
        numbers, used = self.numbers + other.numbers, self.used | other.used
        return Reading(self.cost + other.cost, self.body + other.body, numbers, used)

    def score(self, used_before: frozenset[int] = frozenset()) -> float:
        return self.cost - _COUNTING_GAIN * len(self.used - used_before)


class LineReader:
    """`keywords` occur in the task's programs. Lines at the paths in `keys` begin with a key.

    `blur` adds noise to the costs, so that readings that are nearly as good come up too. With
    `avoids_lists`, a short row is no list, even if some number happens to be its length. With
    `names`, a word is one value, and no list of letters.
    """

    def __init__(self, keywords: frozenset[str], keys: dict[Path, tuple[str, ...]]) -> None:
        self._keywords, self.keys = keywords, keys
        self.ids: dict[Path, int] = {}
        self.blur: random.Random | None = None
        self.names = self.avoids_lists = False

    def id(self, *path: Hashable) -> int:
        return self.ids.setdefault(path, len(self.ids))

    def line(self, path: Path, seen: list[Seen], known: Reading, pinned: int = 0) -> Reading | None:
        """The first `pinned` tokens count something later on. `known` is what came before."""
        if any("" in tokens for tokens, _ in seen):
            texts = [(" ".join(tokens), scope) for tokens, scope in seen]
            return None if pinned else self._word(path, texts, known, r"[^\n]")
        if path in self.keys and not pinned and (choice := self._choice(path, seen, known)):
            return choice
        options = list(self._plain(path, seen, known, pinned))
        is_uneven = len({len(tokens) for tokens, _ in seen}) > 1
        if not pinned and (is_uneven or _has_mixed_column(seen)):
            options += filter(None, [self._choice(path, seen, known)])
        if self.avoids_lists and len(path) > 1 and len(seen[0][0]) <= _FEW_TOKENS:
            plain = [each for each in options if not any(isinstance(n, Repeat) for n in each.body)]
            options = plain or options
        return self._best(options, known)

    def _best(self, options: Sequence[Reading], known: Reading) -> Reading | None:
        def score(option: Reading) -> float:
            return option.score(known.used) + (self.blur.uniform(0, 9) if self.blur else 0)

        return min(options, key=score, default=None)

    def _plain(
        self, path: Path, seen: list[Seen], known: Reading, pinned: int
    ) -> Iterator[Reading]:
        lengths = [len(tokens) for tokens, _ in seen]
        shortest, even = min(lengths), len(set(lengths)) == 1
        head, scopes = Reading(0), [dict(scope) for _, scope in seen]
        for start in range(min(shortest, _MAX_FIELDS) + 1):
            if pinned <= start <= 4 and start < max(lengths):
                rests = [(t[start:], scope) for (t, _), scope in zip(seen, scopes, strict=True)]
                yield from (head + each for each in self._lists(path, rests, known + head))
            if start == shortest:
                yield from [head] if even and pinned <= start else []
                return
            column = [(t[start], scope) for (t, _), scope in zip(seen, scopes, strict=True)]
            field = self._column((*path, start), column, known + head, number=start < pinned)
            for token, scope in column if field.numbers else ():
                scope[field.numbers[0]] = int(token)
            head += field

    def _lists(self, path: Path, seen: list[Seen], known: Reading) -> Iterator[Reading]:
        """A list that fills the rest of the line, perhaps but for one last token."""
        for group, tail in ((1, 0), (2, 0), (3, 0), (1, 1)):
            sizes = [divmod(len(tokens) - tail, group) for tokens, _ in seen]
            if any(rest or size < 0 for size, rest in sizes) or not any(size for size, _ in sizes):
                continue
            lengths = [(size, scope) for (size, _), (_, scope) in zip(sizes, seen, strict=True)]
            stated = self._stated(lengths, known, simple=group + tail > 1)
            ended = tail and len(seen) > 1 and len({tokens[-1] for tokens, _ in seen}) == 1
            if not stated and (group, tail) != (1, 0) and not ended:
                continue
            row = Reading(0)
            for i in range(group):
                column = [(t, s) for line, s in seen for t in line[i : len(line) - tail : group]]
                row += self._column((*path, "list", i), column, known)
            last = Reading(0)
            if tail:
                column = [(tokens[-1], scope) for tokens, scope in seen]
                last = self._column((*path, "last"), column, known)
            here = (*path, "list")
            if len(set(sizes)) == 1:  # the same few tokens each time may be no list at all
                few = 6 if all(set(count.ids) <= known.used for _, count in stated) else 4
                length = sizes[0][0] * group
                fields = max(min(length, few) - group, 0)
                row += Reading(FIELD_COST * fields + 1 + 4 * (length == group))
            for cost, count in stated:
                yield self.repeat(here, row, count, cost - 2 * (group > 1)) + last
            until = rf"(?:[^ \n]++ ?){{{tail}}}\n"
            yield self.free(here, row, until, FREE_COST + _LENGTH_COST * len(seen)) + last

    def _stated(
        self, lengths: Sequence[tuple[int, Scope]], known: Reading, *, simple: bool = False
    ) -> list[tuple[float, Count]]:
        found: list[tuple[float, Count]] = []
        (first, scope), longest = lengths[0], max(size for size, _ in lengths)
        for cost, count in counts(known.numbers):
            if len(found) == 3 or (cost > 3 and (simple or longest < 2)):
                break
            if count.of(scope) == first and all(count.of(s) == size for size, s in lengths):
                found.append((cost + 2 * (longest < 2), count))
        return found

    def repeat(
        self, path: Path, row: Reading, count: Count, cost: float, after: str = ""
    ) -> Reading:
        node = Repeat(self.id(*path, "row"), count, row.body, after)
        return Reading(row.cost + cost, (node,), used=row.used | set(count.ids))

    def free(self, path: Path, row: Reading, until: str, cost: float, after: str = "") -> Reading:
        length = Field(self.id(*path, "length"), Kind.LENGTH, after="")
        node = Repeat(self.id(*path, "row"), Count(length.id), row.body, after, until)
        return Reading(row.cost + cost, (length, node), used=row.used)

    def _choice(self, path: Path, seen: list[Seen], known: Reading) -> Reading | None:
        forms: dict[str, list[Seen]] = {}
        for tokens, scope in seen:
            if not tokens:
                return None
            forms.setdefault(tokens[0], []).append((tokens[1:], scope))
        numbers = [number for key in forms if (number := whole(key)) is not None]
        if len(forms) > _MAX_FORMS or (numbers and (len(numbers) < len(forms) or max(numbers) > 9)):
            return None
        # A key that the validator allows, and that no example shows, is taken to be like the rest.
        for allowed in self.keys.get(path, ()):
            forms.setdefault(allowed, next(iter(forms.values())))
        words = tuple(sorted(forms))
        options = (list(self._plain((*path, word), forms[word], known, 0)) for word in words)
        chosen = [best for each in options if (best := self._best(each, known))]
        if len(chosen) < len(words):
            return None
        key = Field(self.id(*path, 0), Kind.WORD, words=words)
        return Reading(
            FIELD_COST + sum(_CHOICE_COST + each.cost * 0.7 for each in chosen),
            (key, Choice(key.id, tuple(each.body for each in chosen))),
            used=frozenset().union(*(each.used & set(known.numbers) for each in chosen)),
        )

    def _column(self, path: Path, seen: _Column, known: Reading, number: bool = False) -> Reading:
        tokens = {token for token, _ in seen}
        matches = [_NUMBER.fullmatch(token) for token in tokens]
        longest, i = max(map(len, tokens)), self.id(*path)
        # Digits whose count is stated are more likely a string than a number.
        is_digits, lengths = "".join(tokens).isdigit(), [(len(t), scope) for t, scope in seen]
        may_be_text = is_digits and not number and longest > 2 and longest * len(seen) > 4
        if may_be_text and (longest > 19 or self._stated(lengths, known, simple=True)):
            return self._word(path, seen, known)
        if all(matches):
            decimals = max(len(match[1] or "") for match in matches if match)
            small = all(whole(token) is not None for token in tokens)
            field = Field(i, Kind.NUMBER, decimals=decimals)
            return Reading(FIELD_COST, (field,), (i,) if small else ())
        mixed = _MIXED_COST * min(sum(map(bool, matches)), matches.count(None))
        if longest == 1 and (len(seen) > 2 or not "".join(tokens).isalpha()):
            return Reading(FIELD_COST + mixed, (Field(i, Kind.LETTER),))
        if longest > 1 and tokens <= self._keywords and not is_digits:
            words = tuple(sorted(tokens))
            return Reading(FIELD_COST + mixed, (Field(i, Kind.WORD, words=words),))
        if clock := Clock.of(tokens):
            return Reading(FIELD_COST, (Field(i, Kind.NUMBER, notation=clock),))
        if self.names and (name := Name.of(tokens)):
            return Reading(FIELD_COST + mixed, (Field(i, Kind.NUMBER, notation=name),))
        word = self._compound(path, seen) or self._word(path, seen, known)
        return word + Reading(0 if is_digits else mixed)

    def _compound(self, path: Path, seen: _Column) -> Reading | None:
        """Tokens such as 12:30, 3/4 and e2, whose pieces are of the same kinds in all."""
        split = [_PIECES.findall(token) for token, _ in seen]
        kinds = {tuple("0" if p.isdigit() else "a" if p.isalpha() else p for p in s) for s in split}
        pattern = kinds.pop()
        if kinds or "0" not in pattern or not 1 < len(pattern) <= _MAX_PIECES:
            return None
        found = Reading(0)
        for at, (kind, pieces) in enumerate(zip(pattern, zip(*split, strict=True), strict=True)):
            here, widths = (*path, "piece", at), set(map(len, pieces))
            i, end = self.id(*here), GAP if at == len(pattern) - 1 else ""
            if kind == "0" and max(widths) > 19:
                return None
            if kind == "0":
                padded = any(whole(piece) is None for piece in pieces)
                found += Reading(0, (Field(i, Kind.NUMBER, end, digits=min(widths) * padded),))
            elif kind == "a":
                letters = Reading(0, (Field(i, Kind.LETTER, "", letter="[A-Za-z]"),))
                found += self.free(here, letters, "(?![A-Za-z])", 0, end)
            else:
                found += Reading(0, (Field(i, Kind.WORD, end, words=(kind,)),))
        return found + Reading(FIELD_COST + 1)

    def _word(self, path: Path, seen: _Column, known: Reading, letter: str = r"[^ \n]") -> Reading:
        field = Field(self.id(*path, "letter"), Kind.LETTER, "", letter=letter)
        row, lengths = Reading(FIELD_COST, (field,)), [(len(t), scope) for t, scope in seen]
        distinct = len({length for length, _ in lengths})
        stated = self._stated(lengths, known)
        options = [self.repeat(path, row, count, cost, GAP) for cost, count in stated]
        options.append(self.free(path, row, f"(?!{letter})", 2 + min(2 * distinct, 8), GAP))
        return self._best(options, known) or options[-1]
