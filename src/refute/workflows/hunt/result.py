"""What a hunt on one solution came to, as plain data. The JSON and Python results are this."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal

from refute.core.finding import Finding
from refute.core.plain_text import one_line, plain
from refute.core.verdict import Reason, cut
from refute.tasks.sources.user_files import UserFiles
from refute.workflows.hunt.blame import named
from refute.workflows.hunt.one_solution import HuntResult
from refute.workflows.hunt.user_checker import why_undecided

_HEADINGS = {
    "counterexample": "Confirmed counterexample",
    "finding": "Unconfirmed finding",
    "undecided": "Undecided difference",
    "nothing": "Nothing found in {rounds:,} inputs. That does not prove the solution right.",
}
# The input and both outputs must fit on a screen.
_MAX_LINES = 10
_WIDTH = 96
_NOTE_WIDTH = 300


@dataclass(frozen=True, repr=False)
class HuntReport:
    """The result of a hunt or a shrink. Only the outcome `counterexample` is confirmed.

    With `undecided` the outputs differ, but the statement allows several answers. `warnings` say
    why a find is not confirmed, or what a hunt that found nothing had to skip.
    """

    outcome: Literal["counterexample", "finding", "undecided", "nothing"]
    reason: Reason | None
    info: str | None
    input: str | None
    expected: str | None
    actual: str | None
    dialogue: str | None
    assumptions: tuple[str, ...]
    failed_example: str | None
    hint: str | None
    recipe: str | None
    timing: str | None
    spec: str | None
    guesses: tuple[str, ...]
    set_aside: str | None
    unreached_lines: tuple[int, ...] | None
    rounds: int
    seconds: float
    interrupted: bool
    warnings: tuple[str, ...]

    @property
    def found(self) -> bool:
        """Whether the solution fails on `input`, be that confirmed or not."""
        return self.outcome in ("counterexample", "finding")

    @property
    def confirmed(self) -> bool:
        return self.outcome == "counterexample"

    def __repr__(self) -> str:
        if self.input is None:
            return f"<HuntReport: nothing found in {self.rounds:,} inputs>"
        shown = cut(self.input, _WIDTH)
        return f"<HuntReport: {_HEADINGS[self.outcome].lower()}, {self.reason}, input {shown!r}>"

    def __str__(self) -> str:
        heading = _HEADINGS[self.outcome].format(rounds=self.rounds)
        lines = [f"{heading}: {cut(one_line(self.info), _NOTE_WIDTH)}" if self.info else heading]
        texts = {"Input": self.input, "Dialogue": self.dialogue, "Expected": self.expected}
        texts |= {"Actual": self.actual, "It fails on this probably invalid input": self.set_aside}
        lines += [f"{name}:\n{_excerpt(text)}" for name, text in texts.items() if text is not None]
        notes: dict[str, Sequence[str | None]] = {"Hint": [self.hint], "Timing": [self.timing]}
        notes |= {"Assumed": self.assumptions, "Guess": self.guesses[:_MAX_LINES]}
        notes |= {"Warning": self.warnings}
        for name, said in notes.items():
            lines += [f"{name}: {cut(one_line(each), _NOTE_WIDTH)}" for each in said if each]
        return "\n".join(lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """How IPython and notebooks show it."""
        printer.text(str(self))

    def to_json(self) -> dict[str, Any]:
        fields = asdict(self) | {"reason": self.reason and self.reason.value}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in fields.items()}


def _excerpt(text: str) -> str:
    lines = (text.rstrip() or "(nothing)").split("\n")
    shown = [plain(cut(line, _WIDTH)) for line in lines[:_MAX_LINES]]
    if len(lines) > _MAX_LINES:
        shown.append(f"... {len(lines):,} lines in all")
    return "\n".join(f"  {line}" for line in shown)


def report_of(result: HuntResult, own: UserFiles, used: UserFiles | None = None) -> HuntReport:
    """`used` is `own` with the programs that a model wrote, if any."""
    now, found, used = result.progress, result.progress.found, used or own
    outcome: Literal["counterexample", "finding", "undecided", "nothing"]
    if not found:
        outcome, warnings = "nothing", (*skipped(result, used), *_unanswered(result, used))
    elif words := why_undecided(found, used):
        outcome, warnings = "undecided", (f"The outputs differ, but {several_answers(words)}",)
    else:
        outcome = "finding" if isinstance(found, Finding) else "counterexample"
        warnings = tuple(why_unconfirmed(result, own, used))
    return HuntReport(
        outcome=outcome,
        reason=found.reason if found else None,
        info=named(found.info, used.solution).replace("The target", "The solution")
        if found
        else None,
        input=found.input if found else None,
        expected=found.expected if found else None,
        actual=found.actual if found else None,
        dialogue=found.dialogue if found else None,
        assumptions=found.assumptions if found else (),
        failed_example=result.failed_example,
        hint=now.hint or None,
        recipe=now.recipe or None,
        timing=None if found else now.cost_remark or None,
        spec=result.spec,
        guesses=tuple(result.guesses),
        set_aside=now.set_aside.input if now.set_aside else None,
        unreached_lines=None if now.unreached is None else tuple(now.unreached),
        rounds=now.rounds,
        seconds=round(now.seconds, 3),
        interrupted=now.interrupted,
        warnings=warnings,
    )


def several_answers(words: str) -> str:
    """Why two outputs that differ are no find, by these `words` of the statement."""
    return (
        f'the statement allows several answers ("{words}"). Give --checker FILE to '
        "judge them, or --checker fair if only one answer is right."
    )


def skipped(result: HuntResult, used: UserFiles) -> Iterator[str]:
    """What a hunt that found nothing could not judge."""
    if result.checker_failure and used.checker:
        how = result.checker_failure.splitlines()[-1]
        yield f"{used.checker.name} failed on some outputs, which were skipped: {how}"
    if doubt := result.progress.undecided:
        yield " ".join([f"not judged: {doubt.info}.", *doubt.assumptions])
    if excused := result.progress.excused:
        yield f"not judged: {named(excused.info, used.solution)}"


def _unanswered(result: HuntResult, used: UserFiles) -> Iterator[str]:
    if (count := result.progress.reference_failures) and used.reference:
        yield f"{used.reference.name} crashed or was too slow. Inputs skipped: {count:,}"


def why_unconfirmed(result: HuntResult, own: UserFiles, used: UserFiles) -> Iterator[str]:
    if not isinstance(result.progress.found, Finding):
        return
    if result.spec:
        yield "Validity rests on that spec alone. To confirm the find, check it and pass --spec."
    elif not (used.validator or used.spec):
        yield "Validity is unchecked: there is no validator. Check the input's constraints."
    elif used.validator and not (own.validator or own.spec):
        yield f"Validity is checked only by {used.validator.name}, which is model-written."
    if not used.reference:
        yield "There is no reference, so nothing shows that this input can be solved."
    elif not own.reference:
        yield f"The expected output comes from {used.reference.name}, which is model-written."
