"""Shows a contestant what a hunt found, or what it tried in vain."""

import re
import shlex
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from refute.cli.render.terminal import count, plain, say, table
from refute.core.verdict import cut
from refute.search.hunt.hunter import Progress
from refute.tasks.sources.user_files import UserFiles
from refute.workflows.hunt.check_user_files import named

_MOST_LINES, _WIDTH = 20, 96
_TACTICS = {
    "generator": "from the generator",
    "tiny": "tiny, one by one",
    "small": "small",
    "medium": "medium",
    "long": "long",
    "largest": "the largest",
    "bounds": "at the bounds",
    "changed": "changed from promising ones",
    "grown": "grown row by row",
    "blind": "changed blindly",
}


def show_finding(
    found: Progress, given: UserFiles, used: UserFiles, path: Path, flags: Sequence[str]
) -> None:
    """`given` is what the user gave, and `used` has the model's programs too."""
    verdict, solution = found.verdict, used.solution
    assert verdict and verdict.input is not None
    is_example = found.found_by.startswith("the example")
    example = found.found_by.removeprefix("the example ") if is_example else str(path)
    # One with no answer file may be an earlier hunt's find, which a replay makes no surer.
    is_answered = is_example and any(e.answer for e in given.examples if e.name == example)
    doubts = [] if is_answered else _doubts(given, used)
    tokens = len(verdict.input.split())
    if is_example:
        how = f"{solution.name} fails {found.found_by}"
    else:
        how = f"found in {found.seconds:.1f} s, after {count(found.rounds, 'input')}"
        how += f"; shrunk from {found.first_tokens:,} tokens to {tokens:,}" * (
            tokens < found.first_tokens
        )
    say(
        f"{'Unconfirmed finding' if doubts else 'Counterexample'}: {how}",
        "bold yellow" if doubts else "bold red",
    )
    _block("Input", verdict.input)
    differing = re.search(r"token (\d+)", verdict.info) if verdict.expected is not None else None
    token = int(differing[1]) if differing else None
    if verdict.expected is not None:
        _block(
            f"Expected ({used.reference.name})" if used.reference else "Expected",
            verdict.expected,
            token,
        )
    _block(f"Actual ({solution.name})", verdict.actual or "", token)
    say("\n" + named(verdict.info, solution).replace("The target", "The solution"))
    if found.hint:
        say(f"Hint: {found.hint}")
    if number := re.search(r"line (\d+)$", found.hint or verdict.info):
        _quote(used, [int(number[1])])
    for doubt in doubts:
        say(doubt, "yellow")
    if found.interrupted:
        say("The hunt was interrupted, so a smaller input may exist.")
    replay = ["refute", "hunt", as_argument(solution.name)]
    replay += ["--reference", as_argument(used.reference.name)] if used.reference else []
    if given.validator and not doubts:
        replay += ["--validator", as_argument(given.validator.name)]
    replay += [*flags, "--example", as_argument(example)]
    say(f"Saved as {path}. To replay it:\n  {shlex.join(replay)}")


def as_argument(value: object) -> str:
    """A file's name may look like a flag."""
    return f"./{value}" if str(value).startswith("-") else str(value)


def show_nothing(found: Progress, used: UserFiles) -> None:
    what = "counterexample" if used.reference else "crash or undefined behaviour"
    tried = f"{count(found.rounds, 'input')} and {found.seconds:.0f} s"
    say(f"No {what} found in {tried}. That does not prove the solution right.", "bold")
    rows: list[Sequence[str | int]] = [
        [_TACTICS[t.name], t.valid] for t in found.tactics if t.valid
    ]
    if rows:
        say()
        table(["inputs", "tried"], rows)
        say()
    if found.reference_failures and used.reference:
        failures = count(found.reference_failures, "input")
        say(f"{used.reference.name} crashed or was too slow on {failures}, which were skipped.")
    if not used.validator and not used.generator:
        say("With no validator, sizes and values stayed near those of the examples.")
    if not used.reference:
        say("With no reference, wrong answers go unseen.")
    if found.unreached:
        say(f"Lines of {used.solution.name} never reached: {_ranges(found.unreached)}")
        _quote(used, found.unreached[:_MOST_LINES])
    elif found.unreached is not None:
        say(f"Every line of {used.solution.name} was reached.")


def _doubts(given: UserFiles, used: UserFiles) -> list[str]:
    doubts = []
    if not used.validator:
        doubts.append(
            "Validity is unchecked: there is no validator. Check the input's constraints."
        )
    elif not given.validator:
        doubts.append(f"Validity is checked only by {used.validator.name}, which is model-written.")
    if not used.reference:
        doubts.append("There is no reference, so nothing shows that this input can be solved.")
    elif not given.reference:
        doubts.append(
            f"The expected output comes from {used.reference.name}, which is model-written."
        )
    return doubts


def _block(heading: str, text: str, token: int | None = None) -> None:
    """The token of this number, counted from 1, gets a mark under it."""
    say(f"\n{heading}", "bold")
    lines = [plain(line.replace("\t", " ")) for line in text.rstrip().split("\n")]
    places = [(i, m) for i, line in enumerate(lines) for m in re.finditer(r"\S+", line)]
    at, found = places[token - 1] if token and token <= len(places) else (-1, None)
    first = max(at - _MOST_LINES + 3, 0)
    say(f"  ... {count(first, 'line')} before") if first else None
    for i, line in enumerate(lines[first : first + _MOST_LINES], start=first):
        skipped = (
            found.start() - _WIDTH // 3
            if found and i == at and found.end() > _WIDTH // 2 + 10 and len(line) > _WIDTH
            else 0
        )
        shown = f"...{line[skipped + 3 :]}" if skipped > 0 else line
        say(f"  {cut(shown, _WIDTH)}" if text.strip() else "  (nothing)", "cyan")
        if found and i == at:
            say(
                " " * (2 + found.start() - max(skipped, 0)) + "^" * min(len(found[0]), 40),
                "bold red",
            )
    if len(lines) > first + _MOST_LINES:
        say(f"  ... {count(len(lines) - first - _MOST_LINES, 'more line')}")


def _quote(used: UserFiles, numbers: Sequence[int]) -> None:
    lines = used.solution.program.code.split("\n")
    for number in (each for each in numbers if each <= len(lines)):
        say(f"  {number:>4} | {cut(lines[number - 1].strip(), _WIDTH)}", "cyan")


def _ranges(numbers: Sequence[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda e: e[1] - e[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
