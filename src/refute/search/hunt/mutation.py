"""Changes to a valid input that keep its structure."""

from collections.abc import Callable

from refute.inputs import edits
from refute.inputs.bounds import FAR
from refute.inputs.builder import Builder
from refute.inputs.case import Case, Span
from refute.inputs.grammar import Columns, Kind
from refute.search.hunt.number_mutation import NumberMutator
from refute.search.hunt.point_mutation import PointMutator

_Change = Callable[[Case], Columns | None]


class _Inapplicable(Exception):
    """The input has no list or no value for this change."""


def _applied(change: _Change, case: Case) -> Columns | None:
    try:
        return change(case)
    except _Inapplicable:
        return None


class Mutator:
    def __init__(self, builder: Builder) -> None:
        self._builder, self._model, self._rng = builder, builder.model, builder.rng
        self._distributions = builder.distributions
        self._fields, self._loose = self._model.grammar.fields, self._model.grammar.loose
        changes: dict[_Change, int] = {
            self._nudge: 6,
            self._redraw: 4,
            self._copy_value: 3,
            self._swap_values: 1,
            self._drop_rows: 2,
            self._double_rows: 2,
            self._new_row: 4,
            self._fitting_row: 2,
            self._splice: 1,
            self._move_rows: 2,
            self._copy_rows: 1,
            self._rearrange: 1,
            self._zoom: 1,
            self._mirror: 1,
        }
        if (points := PointMutator(self._model, self._distributions)).pairs:
            changes |= {points.move_point: 5, points.join_points: 3, points.stretch: 2}
            changes[points.shear] = 1
        if (numbers := NumberMutator(self._model, self._distributions)).fields:
            changes |= {numbers.edit_digits: 1, numbers.wrap_round: 1, numbers.near_ratios: 1}
        if not self._model.grammar.repeats:  # these take the turns of the changes to rows
            changes |= {numbers.edit_digits: 6, numbers.wrap_round: 6, numbers.near_ratios: 3}
        self._changes, self._weights = list(changes), list(changes.values())

    def mutant(self, case: Case) -> Case | None:
        times = self._rng.choice((1, 1, 1, 2, 2, 3, 5))
        for change in self._rng.choices(self._changes, self._weights, k=times):
            if columns := _applied(change, case):
                if not (repaired := self._builder.repair(columns)):
                    return None
                case = repaired
        return case

    def with_one_change(self, case: Case) -> tuple[str, Case | None]:
        """The name of a change, of which each is as likely as any other, and its result."""
        change = self._rng.choice(self._changes)
        columns = _applied(change, case)
        return change.__name__, self._builder.repair(columns) if columns else None

    def larger(self, case: Case) -> Case | None:
        """The case with one or a few more rows."""
        grow = self._rng.choice((self._new_row, *[self._fitting_row] * 3, self._splice))
        return self._builder.repair(columns) if (columns := _applied(grow, case)) else None

    def _place(self, case: Case) -> tuple[int, int]:
        """A field and a position in it, uniform over the fields or over all values."""
        if not (filled := [i for i in self._loose if case.columns[i]]):
            raise _Inapplicable
        weights = [len(case.columns[i]) for i in filled] if self._rng.random() < 0.5 else None
        field = self._rng.choices(filled, weights)[0]
        return field, self._rng.randrange(len(case.columns[field]))

    def _rows(self, case: Case) -> tuple[Span, int, int]:
        rng = self._rng
        if not (spans := [span for span in case.spans if span.length]):
            raise _Inapplicable
        span = rng.choice(spans)
        last = span.length - 1
        first = rng.choice((rng.randint(0, last), rng.randint(0, last), last, 0))
        return span, first, rng.choice((first + 1, first + 1, rng.randint(first + 1, span.length)))

    def _limits(self, case: Case, field: int) -> tuple[int, int]:
        domain = self._model.domains[field]
        tops = [max(case.columns[i]) + gap for i, gap in domain.below if case.columns.get(i)]
        high = min([domain.high, *tops])
        return domain.low, max(domain.low, high if high < FAR else case.weight)

    def _set(self, case: Case, change: Callable[[int, int, int, int], int]) -> Columns | None:
        """`change` takes the field, its value and its bounds. A letter is its rank there."""
        field, at = self._place(case)
        choices, value = self._model.domains[field].choices, case.columns[field][at]
        low, high = self._limits(case, field)
        value = change(field, choices.index(value) if value in choices else value, low, high)
        value = min(max(value, low), high)
        return case.with_value(field, at, choices[value] if choices else value).columns

    def _nudge(self, case: Case) -> Columns | None:
        def nudged(field: int, value: int, low: int, high: int) -> int:
            reach = self._rng.choice((1, 1, 1, 2, 3, abs(value) // 8 + 1, abs(value) + 1))
            step = self._rng.randint(1, reach) * self._model.domains[field].step
            sign = 1 if value <= low else -1 if value >= high else self._rng.choice((1, -1))
            return value + sign * step

        return self._set(case, nudged)

    def _redraw(self, case: Case) -> Columns | None:
        return self._set(case, lambda _, __, low, high: self._distributions.source(8)(low, high))

    def _copy_value(self, case: Case) -> Columns | None:
        """Another value, or the sum or difference of two, perhaps off by one."""
        rng, fields = self._rng, self._fields
        values = [c for i, c in case.columns.items() if c and fields[i].kind is Kind.NUMBER]

        def copied(field: int, value: int, low: int, high: int) -> int:
            if fields[field].kind is not Kind.NUMBER:
                return rng.randint(low, high)
            one, other = (rng.choice(rng.choice(values)) for _ in range(2))
            derived = (one + other, abs(one - other), one * other, sum(rng.choice(values)))
            return rng.choice((one, one, one, *derived)) + rng.choice((0, 0, 0, 1, -1))

        return self._set(case, copied)

    def _swap_values(self, case: Case) -> Columns | None:
        (field, at), columns = self._place(case), case.copy()
        column, other = columns[field], self._rng.randrange(len(columns[field]))
        column[at], column[other] = column[other], column[at]
        return columns

    def _drop_rows(self, case: Case) -> Columns | None:
        (span, first, end), model = self._rows(case), self._model
        merged = self._rng.random() < 0.5 and edits.contracted(model, case, span, range(first, end))
        return merged or edits.without(self._model, case, span, first, end)

    def _double_rows(self, case: Case) -> Columns | None:
        return edits.doubled(self._model, case, *self._rows(case))

    def _doubled_row(self, case: Case) -> tuple[Span, int, Columns]:
        span, row, _ = self._rows(case)
        if not (columns := edits.doubled(self._model, case, span, row, row + 1)):
            raise _Inapplicable
        return span, row, columns

    def _new_row(self, case: Case) -> Columns | None:
        """A copy of a row, in another form or with values like those of the other rows."""
        span, row, columns = self._doubled_row(case)
        rng, pair = self._rng, self._model.edges.get(span.repeat.id)
        for field in span.rows.keys() - self._model.grammar.sizes - {pair[1] if pair else -1}:
            column, part = case.columns[field], span.part(field, row, row + 1)
            copied = range(part.stop, min(2 * part.stop - part.start, len(columns[field])))
            for at in copied if field in self._loose else ():
                drawn = rng.randint(min(column), max(column))
                other = drawn if self._fields[field].kind is Kind.NUMBER else column[0]
                columns[field][at] = rng.choice((columns[field][at], rng.choice(column), other))
        return columns

    def _fitting_row(self, case: Case) -> Columns | None:
        """A new row with values between those of its neighbours, near them, or drawn anew."""
        (span, row, columns), rng = self._doubled_row(case), self._rng
        way, source = rng.randrange(4), self._distributions.source(8)
        reach = 2 ** rng.randrange(1, 6)
        for field in (each.id for each in span.repeat.own if each.id in self._loose):
            column, at = columns[field], span.rows[field][row] + 1
            if at >= len(column):
                continue
            (low, high), choices = self._limits(case, field), self._model.domains[field].choices
            value, following = column[at], column[at + 1 : at + 2] * (row + 1 < span.length)
            if choices or way == 0:
                value = source(low, high)
            elif way == 1 and following:
                value = (value + following[0]) // 2 + rng.randint(-1, 1)
            elif rng.random() < 0.7:
                value += rng.randint(-reach, reach) if way == 2 else reach
            value = min(max(value, low), high)
            column[at] = choices[value] if choices else value
        return columns

    def _splice(self, case: Case) -> Columns | None:
        """Replaces part of a list with a longer part, as when a number becomes a bracket."""
        span, rng = self._rows(case)[0], self._rng
        if not span.repeat.flat:
            return None
        first, end = sorted(rng.sample(range(span.length + 1), 2))
        first, end = (0, span.length) if rng.random() < 0.2 else (first, end)
        at = rng.randrange(span.length)
        lost = min(rng.randrange(2), end - first - 1)
        if columns := edits.doubled(self._model, case, span, first, end - lost):
            for field, marks in span.rows.items():
                old = case.columns[field]
                stretch = old[span.part(field, first, end)]
                columns[field] = old[: marks[at]] + stretch + old[marks[at + lost] :]
        return columns

    def _move_rows(self, case: Case) -> Columns | None:
        (span, first, end), columns = self._rows(case), case.copy()
        cuts = sorted((first, end, self._rng.randint(0, span.length)))
        for field, marks in span.rows.items():
            (a, b, c), column = (marks[cut] for cut in cuts), columns[field]
            column[a:c] = column[b:c] + column[a:b]
        return columns

    def _copy_rows(self, case: Case) -> Columns | None:
        """A stretch of one list over another, so that strings and rows come to be alike."""
        one, other, fields = self._place(case), self._place(case), self._fields
        if len({(fields[i].kind, fields[i].words) for i, _ in (one, other)}) > 1:
            return None
        columns = case.copy()
        source, target = case.columns[one[0]], columns[other[0]]
        start, at = self._rng.choice(((0, 0), (one[1], other[1])))
        count = self._rng.choice((len(target), self._rng.randint(1, len(target))))
        stretch = (source[start:] + source[:start])[: min(count, len(target) - at)]
        target[at : at + len(stretch)] = stretch
        return columns

    def _rearrange(self, case: Case) -> Columns | None:
        (field, _), columns = self._place(case), case.copy()
        if self._model.domains[field].choices or self._rng.random() < 0.5:
            self._rng.choice((list.sort, list.reverse, self._rng.shuffle))(columns[field])
        else:
            columns[field] = self._distributions.arrange(columns[field], *self._limits(case, field))
        return columns

    def _measures(self, case: Case) -> list[int]:
        """Numbers that are amounts or coordinates: all of them, every second, or one."""
        numbers = (i for i in self._loose if self._fields[i].kind is Kind.NUMBER)
        found = [i for i in numbers if case.columns[i] and self._model.domains[i].high < FAR]
        start, one = self._rng.randrange(2), self._rng.sample(found, min(len(found), 1))
        return self._rng.choice((found, found, found[start::2], found[start:], one))

    def _zoom(self, case: Case) -> Columns | None:
        """Scales and shifts the values, up to their bounds."""
        rng, domains, columns = self._rng, self._model.domains, case.copy()
        if not (fields := self._measures(case)):
            return None
        least, most = min(min(columns[i]) for i in fields), max(max(columns[i]) for i in fields)
        low, high = min(domains[i].low for i in fields), min(domains[i].high for i in fields)
        room = max((high - low) // max(most - least, 1), 1)
        to_the_bound = max(high // max(most, -least, 1), 1)
        factor = rng.choice((1, 2, 3, room, rng.randint(1, room), to_the_bound))
        shift = rng.choice((0, 0, low - least * factor, high - most * factor))
        for i in fields:
            columns[i] = [value * factor + shift for value in columns[i]]
        return columns

    def _mirror(self, case: Case) -> Columns:
        columns, fields = case.copy(), self._measures(case)
        neighbours = zip(fields[::2], fields[1::2], strict=False)
        pairs = [(a, b) for a, b in neighbours if len(columns[a]) == len(columns[b])]
        if pairs and self._rng.random() < 0.5:
            for one, other in pairs:
                columns[one], columns[other] = columns[other], columns[one]
        elif fields:
            ends = min(min(columns[i]) for i in fields) + max(max(columns[i]) for i in fields)
            columns |= {i: [ends - value for value in columns[i]] for i in fields}
        return columns
