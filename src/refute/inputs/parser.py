"""Reads an input's text by a grammar."""

import re
from dataclasses import replace
from functools import cache

from refute.inputs.case import Case
from refute.inputs.grammar import GAP, Body, Choice, Columns, Field, Grammar, Kind, Repeat

# Python converts no longer text to an integer by default.
MAX_DIGITS = 4000


class _Mismatch(Exception):
    pass


def parse(grammar: Grammar, given: bytes) -> Case | None:
    reader = _Reader(grammar, given.decode(errors="replace"))
    try:
        reader.read(grammar.body)
    except _Mismatch:
        return None
    return Case(grammar, reader.columns) if reader.at == len(reader.text) else None


@cache
def _pattern(field: Field) -> re.Pattern[str]:
    if field.source:
        return _pattern(replace(field.source, after=field.after))
    if field.notation:
        token = field.notation.pattern
    elif field.kind is Kind.NUMBER:
        fraction = rf"(?:\.[0-9]{{1,{field.decimals}}})?" if field.decimals else ""
        token = rf"-?[0-9]{{1,{MAX_DIGITS}}}{fraction}"
    elif field.kind is Kind.WORD:
        token = "|".join(map(re.escape, sorted(field.words, key=len, reverse=True)))
    else:
        token = field.letter
    return re.compile(f"({token})" + (r"(?: |(?=\n))" if field.after == GAP else ""))


def _read(field: Field, token: str) -> int:
    if field.notation:
        return field.notation.read(token)
    if field.kind is Kind.NUMBER:
        whole, _, fraction = token.partition(".")
        return int(whole + fraction.ljust(field.decimals, "0"))
    return field.words.index(token) if field.kind is Kind.WORD else ord(token)


class _Reader:
    def __init__(self, grammar: Grammar, text: str) -> None:
        self.text, self.at = text, 0
        self.columns: Columns = {field: [] for field in grammar.fields}
        self._patterns = {i: _pattern(field) for i, field in grammar.fields.items()}
        self._scope: dict[int, int] = {}
        self._sources = grammar.sources
        self._rows: dict[int, dict[int, int]] = {}

    def read(self, body: Body) -> None:
        for node in body:
            if isinstance(node, Field):
                if node.kind is not Kind.LENGTH:
                    self._keep(node.id, self._value(node))
            elif isinstance(node, Repeat):
                self._repeat(node)
            elif isinstance(node, Choice):
                self.read(node.forms[self._scope[node.key]])
            elif self.text.startswith("\n", self.at):
                self.at += 1
            else:
                raise _Mismatch

    def _keep(self, field: int, value: int) -> None:
        self._scope[field] = value
        self.columns[field].append(value)

    def _value(self, field: Field) -> int:
        if not (found := self._patterns[field.id].match(self.text, self.at)):
            raise _Mismatch
        self.at = found.end()
        if not field.source:
            return _read(field, found[1])
        if not (row := self._rows.get(field.source.id, {}).get(_read(field.source, found[1]))):
            raise _Mismatch
        return row

    def _repeat(self, repeat: Repeat) -> None:
        ends = re.compile(repeat.until) if repeat.until else None
        count = len(self.text) if ends else repeat.count.of(self._scope)
        if not 0 <= count <= len(self.text):
            raise _Mismatch
        row = 0
        while row < count and not (ends and ends.match(self.text, self.at)):
            self._scope[repeat.id] = row
            self.read(repeat.body)
            row += 1
        for i in (i for i, declaring in self._sources.items() if declaring is repeat):
            column = self.columns[i]
            self._rows[i] = {value: at + 1 for at, value in enumerate(column[len(column) - row :])}
        if ends:
            self._keep(repeat.count.ids[0], row)
        if repeat.after and self.text.startswith(" ", self.at):
            self.at += 1
