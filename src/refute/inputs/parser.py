"""Reads an input's text by a grammar."""

import re
from dataclasses import replace
from functools import cache

from refute.inputs.case import Case
from refute.inputs.grammar import GAP, Body, Choice, Columns, Field, Grammar, Kind, Repeat
from refute.inputs.sets import SetAction

# Python converts no longer text to an integer by default.
MAX_DIGITS = 4000
# A character belongs to one row of each list around it, and empty last lines may be missing.
_MAX_ROWS_PER_CHARACTER = 4
_SPARE_ROWS = 1000
# Rows of whole numbers are read this many at a time, which is about ten times as quick.
_CHUNK_ROWS = 256


class Mismatch(Exception):
    """At the offset `at`, the field's value should stand, or what is `wanted` after it."""

    def __init__(self, at: int, field: int, wanted: str = "") -> None:
        self.at, self.field, self.wanted = at, field, wanted


def parse(grammar: Grammar, given: bytes) -> Case | None:
    try:
        return _Reader(grammar, given.decode(errors="replace")).case()
    except Mismatch:
        return None


def read(grammar: Grammar, text: str, places: dict[int, list[int]] | None = None) -> Case:
    """Raises Mismatch. Empty lines at the end may be missing. `places` gets each value's offset."""
    return _Reader(grammar, text, places, may_end_early=True).case()


@cache
def _pattern(field: Field) -> re.Pattern[str]:
    if field.source:
        return _pattern(replace(field.source, after=field.after))
    if field.notation:
        token = field.notation.pattern
    elif field.kind is Kind.NUMBER:
        fraction = rf"(?:\.[0-9]{{1,{field.decimals}}})?" if field.decimals else ""
        unpadded = "" if field.digits else "(?!0[0-9])"
        token = rf"-?{unpadded}[0-9]{{1,{MAX_DIGITS}}}{fraction}"
    elif field.kind is Kind.WORD:
        token = "|".join(map(re.escape, sorted(field.words, key=len, reverse=True)))
    else:
        token = field.letter
    return re.compile(f"({token})" + (r"(?: |(?=\n))" if field.after == GAP else ""))


@cache
def _chunk_pattern(repeat: Repeat) -> re.Pattern[str] | None:
    """Matches `_CHUNK_ROWS` rows, if they hold only whole numbers that stand apart."""
    is_plain = (f.kind is Kind.NUMBER and f.after == GAP and f.is_whole for f in repeat.own)
    has_form = any(f.notation or f.source for f in repeat.own)
    if repeat.until or not (repeat.flat and repeat.own and all(is_plain)) or has_form:
        return None
    row = "".join(_pattern(n).pattern if isinstance(n, Field) else r"\n" for n in repeat.body)
    return re.compile(f"(?>{row}){{{_CHUNK_ROWS}}}")


@cache
def _word_pattern(repeat: Repeat) -> re.Pattern[str] | None:
    """Matches as many rows as there are, if each is one letter."""
    match repeat.body:
        case [Field(kind=Kind.LETTER, after="", notation=None, source=None) as field]:
            goes_on = f"(?!{repeat.until})" if repeat.until else ""
            return re.compile(f"(?:{goes_on}(?:{field.letter}))*+")
    return None


def _read(field: Field, token: str) -> int:
    if field.notation:
        return field.notation.read(token)
    if field.kind is Kind.NUMBER:
        whole, _, fraction = token.partition(".")
        return int(whole + fraction.ljust(field.decimals, "0"))
    return field.words.index(token) if field.kind is Kind.WORD else ord(token)


class _Reader:
    def __init__(
        self,
        grammar: Grammar,
        text: str,
        places: dict[int, list[int]] | None = None,
        *,
        may_end_early: bool = False,
    ) -> None:
        self.text, self.at = text, 0
        self.columns: Columns = {field: [] for field in grammar.fields}
        self._grammar, self._places, self._may_end_early = grammar, places, may_end_early
        self._patterns = {i: _pattern(field) for i, field in grammar.fields.items()}
        self._scope: dict[int, int] = {}
        self._sources = grammar.sources
        self._rows: dict[int, dict[int, int]] = {}
        self._last = next(iter(grammar.fields), 0)
        # Rows that take no text could otherwise go on for as long as nested counts say.
        self._rows_left = _MAX_ROWS_PER_CHARACTER * (len(text) + _SPARE_ROWS)

    def case(self) -> Case:
        self.read(self._grammar.body)
        if self.at < len(self.text):
            raise Mismatch(self.at, self._last, "the end of the input")
        return Case(self._grammar, self.columns)

    def read(self, body: Body) -> None:
        for node in body:
            if isinstance(node, Field):
                if node.kind is not Kind.LENGTH:
                    self._keep(node.id, self.at, self._value(node))
            elif isinstance(node, Repeat):
                self._repeat(node)
            elif isinstance(node, Choice):
                self.read(node.forms[self._scope[node.key]])
            elif isinstance(node, SetAction):
                continue
            elif self.text.startswith("\n", self.at):
                self.at += 1
            elif self.at < len(self.text) or not self._may_end_early:
                raise Mismatch(self.at, self._last, "the end of the line")

    def _keep(self, field: int, start: int, value: int) -> None:
        self._scope[field], self._last = value, field
        self.columns[field].append(value)
        if self._places is not None:
            self._places.setdefault(field, []).append(start)

    def _value(self, field: Field) -> int:
        if not (found := self._patterns[field.id].match(self.text, self.at)):
            raise Mismatch(self.at, field.id)
        if not field.source:
            value = _read(field, found[1])
        elif not (
            value := self._rows.get(field.source.id, {}).get(_read(field.source, found[1]), 0)
        ):
            raise Mismatch(self.at, field.id, "a value that its list holds")
        self.at = found.end()
        return value

    def _chunks(self, repeat: Repeat, count: int) -> int:
        """Reads whole chunks of rows, never the last row, and returns how many rows that was."""
        pattern, row = _chunk_pattern(repeat), 0
        while pattern and row + _CHUNK_ROWS < count:
            if not (found := pattern.match(self.text, self.at)):
                break
            tokens = found[0].split()
            for i, field in enumerate(repeat.own):
                self.columns[field.id] += map(int, tokens[i :: len(repeat.own)])
            self.at, self._last, row = found.end(), repeat.own[-1].id, row + _CHUNK_ROWS
        return row

    def _letters(self, repeat: Repeat, count: int) -> int:
        """Reads up to `count` letters of a word at once, and returns how many that was."""
        pattern, end = _word_pattern(repeat), len(self.text) if repeat.until else self.at + count
        if not (found := pattern and pattern.match(self.text, self.at, end)) or not found[0]:
            return 0
        self._last = i = repeat.own[0].id
        self.columns[i] += map(ord, found[0])
        self._scope[i], self.at = self.columns[i][-1], found.end()
        return len(found[0])

    def _repeat(self, repeat: Repeat) -> None:
        ends = re.compile(repeat.until) if repeat.until else None
        count = len(self.text) if ends else repeat.count.of(self._scope)
        if count < 0:
            raise Mismatch(self.at, self._last, "a count that is not negative before this")
        start = self.at
        is_long = count > _CHUNK_ROWS and self._places is None
        row = self._chunks(repeat, count) or self._letters(repeat, count) if is_long else 0
        while row < count and not (ends and ends.match(self.text, self.at)):
            self._scope[repeat.id] = row
            self.read(repeat.body)
            row, self._rows_left = row + 1, self._rows_left - 1
            if self._rows_left < 0:
                raise Mismatch(self.at, self._last, "fewer rows")
        for i in (i for i, declaring in self._sources.items() if declaring is repeat):
            column = self.columns[i]
            self._rows[i] = {value: at + 1 for at, value in enumerate(column[len(column) - row :])}
        if ends:
            self._keep(repeat.count.ids[0], start, row)
        if repeat.after and self.text.startswith(" ", self.at):
            self.at += 1
        elif repeat.after and not self.text.startswith("\n", self.at) and self.at < len(self.text):
            raise Mismatch(self.at, repeat.fields[-1].id, "the end of the word")
