"""Shows a contestant what a hunt found, or else what it tried."""

import re
import shlex
from collections.abc import Sequence
from itertools import groupby, islice
from pathlib import Path

from refute.cli.render.terminal import count, plain, say, table
from refute.core.finding import Finding
from refute.core.verdict import Reason, cut
from refute.execution.transcript import SOLUTION
from refute.search.hunt.options import Progress
from refute.tasks.sources.user_files import UserFiles
from refute.workflows.hunt.blame import named
from refute.workflows.hunt.one_solution import HuntResult
from refute.workflows.hunt.result import why_unconfirmed

# The input and both outputs must fit on a screen.
_MAX_LINES = 20
_WIDTH = 96
_HEAD_LINES = 6
_MAX_RECIPE_CHARACTERS = 800
_MAX_UNDERLINE = 40
_MAX_SPEC_LINES = 40
_MAX_REMARK_CHARACTERS = 300
# How a tactic's inputs are described, where its name is not enough.
_TACTICS = {
    "generator": "from the generator",
    "tiny": "tiny, one by one",
    "sweep": "every value of one number",
    "largest": "the largest",
    "bounds": "at the bounds",
    "changed": "changed from promising ones",
    "grown": "grown row by row",
    "blind": "changed blindly",
    "thresholds": "where the output changes",
    "moved": "examples, moved and scaled",
    "bulk": "small, made in bulk",
    "packed": "many small tests in one",
    "other cores": "on other cores",
    "slow": "costly in time or memory",
    "collisions": "aimed at its hash",
    "spread": "small, with values far apart",
    "spread long": "long, with values far apart",
}


def show_failure(
    result: HuntResult,
    given: UserFiles,
    used: UserFiles,
    path: Path,
    flags: Sequence[str],
    spec_path: Path | None = None,
) -> None:
    """`given` is what the user gave, and `used` has the model's programs too."""
    now, found, solution = result.progress, result.progress.found, used.solution
    assert found and found.input is not None
    how = f"found in {now.seconds:.1f} s, after {count(now.rounds, 'input')}"
    if result.failed_example:
        how = f"{solution.name} fails the example {result.failed_example}"
    elif (tokens := len(found.input.split())) < now.first_tokens:
        how += f"; shrunk from {now.first_tokens:,} tokens to {tokens:,}"
    if isinstance(found, Finding):
        say(f"Unconfirmed finding: {how}", "bold yellow")
    else:
        say(f"Counterexample: {how}", "bold red")
    is_costly = found.reason in (Reason.TIME_LIMIT, Reason.MEMORY_LIMIT)
    if is_costly and len(found.input) > _MAX_LINES * _WIDTH:
        _block(f"Input ({len(found.input):,} bytes)", found.input, most=_HEAD_LINES)
    else:
        _block("Input (the hidden data)" if used.interactor else "Input", found.input)
    if found.dialogue is not None:
        _dialogue(found.dialogue)
    if now.recipe:
        say(f"\nRecipe: {cut(now.recipe, _MAX_RECIPE_CHARACTERS)}")
    token = None
    if found.expected is not None and not is_costly:
        token = int(match[1]) if (match := re.search(r"token (\d+)", found.info)) else None
        source = f" ({used.reference.name})" if used.reference else ""
        _block(f"Expected{source}", found.expected, token)
    if not is_costly and (found.actual is not None or not used.interactor):
        _block(f"Actual ({solution.name})", found.actual or "", token)
    say("\n" + named(found.info, solution).replace("The target", "The solution"))
    for assumption in found.assumptions:
        say(f"Assumed: {assumption}", "yellow")
    if now.hint:
        say(f"Hint: {now.hint}")
    if number := re.search(r"line (\d+)$", now.hint or found.info):
        _quote(used, [int(number[1])])
    show_spec(result, spec_path)
    doubts = list(why_unconfirmed(result, given, used))
    for doubt in doubts:
        say(doubt, "yellow")
    if now.interrupted:
        say("The hunt was interrupted, so a smaller input may exist.")
    replay = ["refute", "hunt", as_argument(solution.name)]
    has_passed = found.expected is not None or found.dialogue is not None
    if used.reference and (has_passed or not is_costly):  # else it is slow too
        replay += ["--reference", as_argument(used.reference.name)]
    if given.validator and not doubts:
        replay += ["--validator", as_argument(given.validator.name)]
    replay += ["--spec", as_argument(given.spec_name)] if given.spec else []
    replay += [*flags, "--example", as_argument(result.failed_example or path)]
    say(f"Saved as {path}. To replay it:\n  {shlex.join(replay)}")


def show_spec(result: HuntResult, path: Path | None = None) -> None:
    """Prints a derived spec, and what in it or in the find is only a guess."""
    if not (result.spec and result.chosen):
        return
    say("\nThe inputs followed this spec" + (f", saved as {path}" if path else ""), "bold")
    _, *lines = result.spec.splitlines()
    for line in lines[:_MAX_SPEC_LINES]:
        say(f"  {line}", "yellow" if "guess" in line.rpartition("# ")[2] else "cyan")
    if len(lines) > _MAX_SPEC_LINES:
        say(f"  ... {count(len(lines) - _MAX_SPEC_LINES, 'more line')}")
    say()
    doubts = (each.text for each in result.progress.doubts if result.progress.found)
    for remark in (*doubts, *result.chosen.remarks):
        say(cut(remark, _MAX_REMARK_CHARACTERS), "yellow")


def show_set_aside(now: Progress, path: Path) -> None:
    assert now.set_aside and now.set_aside.input is not None
    _block("The solution fails on this input, which is probably not valid", now.set_aside.input)
    say()
    for doubt in now.doubts:
        say(cut(doubt.text, _MAX_REMARK_CHARACTERS), "yellow")
    say(f"It is saved as {path}. If it is valid after all, it shows a bug.")


def as_argument(value: object) -> str:
    """A file's name may look like a flag."""
    return f"./{value}" if str(value).startswith("-") else str(value)


def show_nothing(found: Progress, used: UserFiles) -> None:
    alone = "failure" if used.interactor else "crash or undefined behaviour"
    what = "counterexample" if used.reference else alone
    tried = f"{count(found.rounds, 'input')} and {found.seconds:.0f} s"
    say(f"No {what} found in {tried}. That does not prove the solution right.", "bold")
    if rows := [(_TACTICS.get(t.name, t.name), t.valid) for t in found.tactics if t.valid]:
        say()
        table(["inputs", "tried"], rows)
        say()
    if found.cost_remark:
        say(found.cost_remark.replace("The target", "The solution"), "yellow")
    elif found.slowest is not None:
        say(f"Its slowest timed run took {found.slowest:.2f} s.")
    if found.reference_failures and used.reference:
        failures = count(found.reference_failures, "input")
        how = "failed" if used.interactor else "crashed or was too slow"
        say(f"{used.reference.name} {how} on {failures}, which were skipped.")
    if not (used.validator or used.generator or used.spec or used.statement):
        say("With no validator or statement, sizes and values stayed near those of the examples.")
    if (
        used.interactor
        and not used.checker
        and re.search(r"\btout\b", used.interactor.program.code)
    ):
        say(
            f"{used.interactor.name} writes a file that nothing read. Give its --checker.", "yellow"
        )
    if not (used.reference or used.interactor):
        say("With no reference, wrong answers go unseen.")
    if found.unreached:
        say(f"Lines of {used.solution.name} never reached: {_ranges(found.unreached)}")
        _quote(used, found.unreached[:_MAX_LINES])
    elif found.unreached is not None:
        say(f"Every line of {used.solution.name} was reached.")


def _block(heading: str, text: str, token: int | None = None, most: int = _MAX_LINES) -> None:
    """Prints a text. The token of this number, counted from 1, is kept in view and underlined."""
    say(f"\n{heading}", "bold")
    lines = [plain(line.replace("\t", " ")) for line in text.rstrip().split("\n")]
    places = ((i, m.span()) for i, line in enumerate(lines) for m in re.finditer(r"\S+", line))
    nowhere = (-1, (0, 0))
    at, (start, end) = next(islice(places, token - 1, None), nowhere) if token else nowhere
    if first := max(at - most + 3, 0):
        say(f"  ... {count(first, 'line')} before")
    for i, line in enumerate(lines[first : first + most], start=first):
        is_far_right = i == at and end > _WIDTH // 2 + 10 and len(line) > _WIDTH
        skipped = max(start - _WIDTH // 3, 0) if is_far_right else 0
        shown = f"...{line[skipped + 3 :]}" if skipped else line
        say(f"  {cut(shown, _WIDTH)}" if text.strip() else "  (nothing)", "cyan")
        if i == at:
            say(" " * (2 + start - skipped) + "^" * min(end - start, _MAX_UNDERLINE), "bold red")
    if (more := len(lines) - first - most) > 0:
        say(f"  ... {count(more, 'more line')}")


def _dialogue(text: str) -> None:
    """It is already cut to fit on a screen."""
    say("\nDialogue", "bold")
    for line in text.removesuffix("\n").split("\n") if text else ["(nothing)"]:
        who, colon, said = plain(line.replace("\t", " ")).partition(":")
        say(f"  {who + colon:<11}{said}".rstrip(), "cyan" if who == SOLUTION else "magenta")


def _quote(used: UserFiles, numbers: Sequence[int]) -> None:
    lines = used.solution.program.code.split("\n")
    for number in (each for each in numbers if each <= len(lines)):
        say(f"  {number:>4} | {cut(lines[number - 1].strip(), _WIDTH)}", "cyan")


def _ranges(numbers: Sequence[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda e: e[1] - e[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
