"""Tries the validator on inputs whose text is broken. stated_bounds.py tries wrong values."""

import re
from collections import defaultdict
from collections.abc import Iterator

from refute.core.description import describe_problem
from refute.core.task import Task
from refute.inputs.grammar import Kind
from refute.inputs.parser import parse, read
from refute.workers.evaluator import Evaluator
from refute.workflows.audit.probes.specs import SourcedSpec, trusted_specs
from refute.workflows.audit.probes.trial import OwnValidators, Tests, not_tried
from refute.workflows.audit.results import Remark, Topic

# A validator needs far less for a small input. One that loops at an early end accepts nothing.
_SECONDS = 3
# A second test often has another last line, or a form of query that the first lacks.
_MAX_TESTS = 2
# Each number takes a run for each misspelling. Few layouts have more.
_MAX_NUMBERS = 12
_FREE_SPACING = re.compile(
    r"(?i)white[- ]?space|(?:blank|empty) lines?|(?:more|number of|several|extra) (?:spaces|blanks)"
)
_ARABIC_DIGITS = str.maketrans("0123456789", "".join(map(chr, range(0x660, 0x66A))))

# What is wrong with an input, the name of the value if one is to blame, and the input.
_Broken = tuple[str, str, bytes]


def broken_inputs(evaluator: Evaluator, task: Task, tests: Tests) -> Iterator[Remark]:
    validators = OwnValidators.of(evaluator, task, _SECONDS)
    broken = [*_in_any_format(tests[0].given)]
    if spec := next(trusted_specs(task, tests), None):
        statement = describe_problem(task)
        for given in _bases(spec, tests):
            if validators.accepts(given):
                broken += _of_other_length(spec, given)
                broken += () if _FREE_SPACING.search(statement) else _spaced(spec, given)
                broken += _misspelt(spec, given, "leading zero" in statement.lower())
    else:
        yield not_tried("the validator, on inputs of another layout", "no layout could be read")
    accepted = defaultdict[str, dict[str, bytes]](dict)
    for fault, name, given in dict.fromkeys(broken):
        if name not in accepted[fault] and validators.accepts(given):
            accepted[fault][name] = given
    for fault, inputs in accepted.items():
        if inputs:
            where = f", in {', '.join(inputs)}" if any(inputs) else ""
            first = next(iter(inputs.values()))
            yield Remark(Topic.LAX_VALIDATOR, fault, f"it is accepted{where}", given=first)


def _bases(spec: SourcedSpec, tests: Tests) -> list[bytes]:
    """The shortest tests among those that have a value of the most fields, with tidy spaces."""
    cases = filter(None, (spec.spec.case_of(each.given) for each in tests))
    ordered = sorted(cases, key=lambda case: -sum(map(bool, case.columns.values())))
    texts = (each.text for each in ordered if parse(spec.spec.grammar, each.text))
    return [*dict.fromkeys(texts)][:_MAX_TESTS]


def _in_any_format(given: bytes) -> Iterator[_Broken]:
    if body := given.rstrip(b"\n"):
        yield "no line feed at the end", "", body
        yield "Windows line ends", "", given.replace(b"\n", b"\r\n")
    # Not a null byte: testlib takes that for the end of a number, which no setter can mend.
    yield "a control character", "", body + b"\x01" + given[len(body) :]
    yield "a byte that is not UTF-8", "", body + b"\xff" + given[len(body) :]


def _of_other_length(spec: SourcedSpec, given: bytes) -> Iterator[_Broken]:
    """What is added repeats what is there, so that it fits wherever a length is left open."""
    head, _, line = given[:-1].rpartition(b"\n")
    head += b"\n" * bool(head)
    rest, _, token = line.rpartition(b" ")
    changes = {"an empty input": b"", "an extra line": given + line + b"\n"}
    if head and line:
        changes["a missing last line"] = head
    if not _has_free_text(spec):
        changes["an extra token"] = given[:-1] + b" " + token + b"\n"
        changes |= {"a missing last token": head + rest + b"\n"} if rest else {}
    return ((fault, "", text) for fault, text in changes.items() if not spec.spec.case_of(text))


def _has_free_text(spec: SourcedSpec) -> bool:
    """Whether a word may hold spaces, as it may if its letters are a guess."""
    letters = (each for each in spec.spec.grammar.fields.values() if each.kind is Kind.LETTER)
    return any(re.match(each.letter, " ") or not spec.states(each.id) for each in letters)


def _numbers(spec: SourcedSpec, given: bytes, at: int) -> Iterator[tuple[str, str, str, str]]:
    """For the value `at` of each whole number: its name, and the text before, of and after it."""
    text, places = given.decode(), dict[int, list[int]]()
    read(spec.spec.grammar, text, places)
    fields = spec.spec.grammar.fields
    for i in [i for i in places if spec.is_surely_whole(fields[i])][:_MAX_NUMBERS]:
        if found := re.compile(r"(?<!\S)-?[0-9]+(?!\S)").match(text, places[i][at]):
            yield spec.spec.name_of(i), text[: found.start()], found[0], text[found.end() :]


def _spaced(spec: SourcedSpec, given: bytes) -> Iterator[_Broken]:
    """Only beside a number, since text may hold any spaces."""
    changes = [] if _has_free_text(spec) else [("an empty line at the end", given.decode() + "\n")]
    for _, before, number, after in (*_numbers(spec, given, 0), *_numbers(spec, given, -1)):
        head, rest = before + number, after[1:]
        if before[-1:] in ("", "\n"):
            changes.append(("a space at the start of a line", f"{before} {number}{after}"))
        if after.startswith("\n"):
            changes.append(("a space at the end of a line", f"{head} {after}"))
            changes += [("two lines in one", f"{head} {rest}")] * bool(rest.strip())
        elif re.match(r"-?[0-9]", rest):
            changes.append(("two spaces for one", f"{head}  {rest}"))
            changes.append(("a tab for a space", f"{head}\t{rest}"))
            changes.append(("a line feed for a space", f"{head}\n{rest}"))
    encoded = ((fault, text.encode()) for fault, text in changes)
    return ((fault, "", text) for fault, text in encoded if not parse(spec.spec.grammar, text))


def _misspelt(spec: SourcedSpec, given: bytes, may_pad: bool) -> Iterator[_Broken]:
    for name, before, number, after in _numbers(spec, given, -1):
        sign, digits = number[: number.startswith("-")], number.lstrip("-")
        spellings = {
            "a word for a number": "x",
            "a letter after a number": f"{number}x",
            "a leading zero": None if may_pad else f"{sign}0{digits}",
            "a plus sign": None if sign else f"+{digits}",
            "a minus sign before 0": "-0" if digits == "0" else None,
            "digits outside ASCII": number.translate(_ARABIC_DIGITS),
        }
        for fault, spelling in spellings.items():
            if spelling and not spec.spec.case_of(text := f"{before}{spelling}{after}"):
                yield fault, name, text.encode()
