"""A spec, with all that can be done with one: print, check and sample."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice

from refute.core.fields import wrong_kind
from refute.inputs.builder import MAX_VALUES, Builder
from refute.inputs.case import Case
from refute.inputs.grammar import Kind
from refute.inputs.model import FixedModel, Inequalities
from refute.inputs.parser import Mismatch, read
from refute.inputs.rules.rule import Rule
from refute.inputs.spec import checks, syntax
from refute.inputs.spec.compiler.blocks import compile_spec
from refute.inputs.spec.reader import read_spec
from refute.inputs.spec.scanner import SpecError
from refute.inputs.values import Distributions

# Samples take turns at these lengths of lists, each with room for this many values in a row.
_SAMPLE_SIZES = (3, 6, 10, 2, 30, 5, 100, 8, 1000, 20)
_VALUES_PER_ROW = 20
# After this many tries in a row that break the spec, it is taken to be impossible.
_MAX_TRIES = 300
# Large inputs get fewer tries: this many values in all take a few seconds.
_MAX_TRIED_VALUES = 300_000
_MIN_TRIES = 2
# An input of this size takes about as long to write as one of the most values.
_MAX_BYTES = 64 << 20
# Enough of a token to recognise it.
_SHOWN_CHARACTERS = 30


@dataclass(frozen=True)
class Violation:
    """Where an input breaks a spec. Lines and columns count from 1."""

    cause: str
    line: int
    column: int
    token: str
    spec_line: int
    spec_text: str

    def __str__(self) -> str:
        found = f"at {self.token!r}" if self.token else "where the line or the input ends"
        place = f"line {self.line}, column {self.column}, {found}"
        return f"{place}: {self.cause} (line {self.spec_line} of the spec: {self.spec_text})"


class Spec:
    """A description of a problem's inputs. It is data, and is never run as code."""

    def __init__(self, lines: Sequence[syntax.Node]) -> None:
        """Raises SpecError if the lines make no sense, or if no input can keep their bounds."""
        if not any(node.number for _, node in syntax.text_lines(lines)):
            lines = read_spec(syntax.show_spec(lines))  # so that each line knows its number
        self.lines = tuple(lines)
        self._compiled = compiled = compile_spec(self.lines)
        self.grammar = compiled.grammar
        if not self.grammar.fields:
            raise SpecError("it describes no value of the input")
        smallest = {i: max(compiled.domains[i].low, 0) for i in self.grammar.sizes}
        if self.grammar.weight(smallest) > MAX_VALUES:
            raise SpecError(f"even its smallest input has more than {MAX_VALUES:,} values")
        least = {i: max(each.low, -each.high, 0) for i, each in compiled.domains.items()}
        widths = {i: value.bit_length() * 3 // 10 + 1 for i, value in least.items()}
        if self.grammar.weight(smallest, widths) > _MAX_BYTES:
            raise SpecError(f"even its smallest input has more than {_MAX_BYTES >> 20} MB")
        self._has_end_mark = any(getattr(node, "until", "") for _, node in syntax.text_lines(lines))
        fields = self.grammar.fields.values()
        self._keeps_spaces = any(f.kind is Kind.LETTER and re.match(f.letter, " ") for f in fields)

    @classmethod
    def parse(cls, text: str, name: str = "") -> "Spec":
        """Raises SpecError, an InputError, with `name`, the place and what was expected."""
        if not isinstance(text, str):
            raise wrong_kind("a spec", "text", text)
        try:
            return cls(read_spec(text))
        except SpecError as error:
            raise SpecError(error.cause, error.line, error.column, name) from None

    def __str__(self) -> str:
        return syntax.show_spec(self.lines)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spec) and self.lines == other.lines

    def __hash__(self) -> int:
        return hash(self.lines)

    def __reduce__(self) -> tuple[type["Spec"], tuple[object]]:
        return Spec, (self.lines,)

    def check(self, given: str | bytes) -> Violation | None:
        """The first place where the input breaks the spec, or None. Spare spaces do not count."""
        text = self._tidied(given)
        try:
            checks.run(self._compiled.steps, checks.Walk(read(self.grammar, text).columns))
        except Mismatch as mismatch:
            node, name = self._compiled.declared_in[mismatch.field]
            cause = f"expected {mismatch.wanted or name}"
            return _violation(text, mismatch.at, cause, node)
        except checks.Broken as broken:
            places: dict[int, list[int]] = {}
            read(self.grammar, text, places)
            column = places.get(broken.field or 0, [])[broken.position :]
            return _violation(text, column[0] if column else len(text), broken.cause, broken.node)
        return None

    def allows(self, case: Case) -> bool:
        """As `check`, but quicker, for a case of this spec's grammar."""
        if self._has_end_mark:  # a row may spell the mark, which only the text shows
            return self.check(case.text) is None
        try:
            checks.run(self._compiled.steps, checks.Walk(case.columns))
        except checks.Broken:
            return False
        return True

    def case_of(self, given: str | bytes) -> Case | None:
        """The input's values, if it has the spec's layout."""
        try:
            return read(self.grammar, self._tidied(given))
        except Mismatch:
            return None

    def name_of(self, field: int) -> str:
        return self._compiled.declared_in[field][1]

    def describe(self, rule: Rule) -> str:
        names = {i: self.name_of(i) for i in self._compiled.declared_in}
        return rule.describe(names, [i for i, d in self._compiled.domains.items() if d.choices])

    def guesses(self) -> list[str]:
        """The lines that only the examples support."""
        lines = (node for _, node in syntax.text_lines(self.lines))
        return [f"{node}  # {node.note}".strip() for node in lines if "guess" in node.note]

    def model(self, examples: Sequence[bytes] = ()) -> FixedModel:
        samples = [case for given in examples if (case := self.case_of(given))]
        compiled = self._compiled
        model = FixedModel(self.grammar, samples, compiled.domains, compiled.rules)
        if texts := tuple(compiled.inequalities):
            model.inequalities = Inequalities(texts, partial(checks.tight, compiled.steps))
        return model

    def sample(self, count: int, seed: int = 0) -> list[str]:
        """Varied inputs that keep the spec. Raises SpecError if it seems that none can."""
        return list(islice(self._samples(random.Random(seed)), count))

    def _samples(self, rng: random.Random) -> Iterator[str]:
        builder, seen = Builder(self.model(), Distributions(rng, [])), set[bytes]()
        smallest = self.grammar.weight(
            {i: self._compiled.domains[i].low for i in self.grammar.sizes}
        )
        start = rng.randrange(len(_SAMPLE_SIZES))
        for size in islice(cycle(_SAMPLE_SIZES), start, None):
            valid = violation = None
            for tries in range(min(_MAX_TRIES, _MAX_TRIED_VALUES // max(smallest, 1) + _MIN_TRIES)):
                size = max(size // 2, rng.randint(2, 8)) if tries % 4 == 3 else size
                if not (
                    case := builder.build(builder.plan(size, smallest + _VALUES_PER_ROW * size))
                ):
                    continue
                if not (violation := self.check(case.text)):
                    valid = case.text
                if valid and (valid not in seen or tries > len(_SAMPLE_SIZES)):
                    break
            if not (valid := valid or max(seen, default=None)):
                line = violation.spec_line if violation else 0
                raise SpecError(
                    "no input was found that keeps the spec, so it may be impossible", line
                )
            seen.add(valid)
            yield valid.decode()

    def _tidied(self, given: str | bytes) -> str:
        if not isinstance(given, str | bytes | bytearray):
            raise wrong_kind("an input", "text or bytes", given)
        text = given if isinstance(given, str) else given.decode(errors="replace")
        text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        if not self._keeps_spaces and any(odd in text for odd in ("  ", "\t", "\n ", " \n")):
            text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
        return (
            text.rstrip("\n" if self._keeps_spaces else None).lstrip(" " * (not self._keeps_spaces))
            + "\n"
        )


def _violation(text: str, at: int, cause: str, node: syntax.TextLine) -> Violation:
    start = text.rfind("\n", 0, at) + 1
    token = re.split(r"[ \n]", text[at : at + _SHOWN_CHARACTERS])[0]
    return Violation(
        cause, text.count("\n", 0, at) + 1, at - start + 1, token, node.number, str(node)
    )
