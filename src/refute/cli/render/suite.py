"""Shows what a build of suites made, and their score as text or as JSON."""

import json
from collections.abc import Sequence
from pathlib import Path

from refute.cli.render.terminal import count, one_line, say, table
from refute.core.verdict import cut
from refute.workflows.suite.building import Outcome
from refute.workflows.suite.scoring import ProblemScore, Score

_MAX_CAUSE_CHARACTERS = 200  # a line or two of the terminal
_MAX_INPUT_CHARACTERS = 60  # the file has more of it


def show_built(outcomes: Sequence[Outcome], output: Path) -> None:
    built = [each for each in outcomes if not each.failure]
    if built:
        table(["problem", "tests"], [(each.problem, each.tests) for each in built])
    for each in outcomes:
        notes = [*each.notes, *([f"no suite: {each.failure}"] if each.failure else [])]
        for disputed in each.disputed[:1]:
            given = cut(disputed.input, _MAX_INPUT_CHARACTERS)
            notes.append(f"{given!r} is kept out, since {disputed.how}")
        _say_notes(each.problem, notes)
    tests = count(sum(each.tests for each in built), "test")
    say(
        f"\nWrote {tests} for {len(built):,} of {count(len(outcomes), 'problem')} to {output}",
        "bold",
    )


def _say_notes(problem: str, notes: Sequence[str]) -> None:
    for note in notes:
        say(f"{one_line(problem)}: {cut(one_line(note), _MAX_CAUSE_CHARACTERS)}", "yellow")


def show_score(score: Score) -> None:
    rows = [(it.problem, it.tests, len(it.caught), len(it.missed)) for it in score.problems]
    table(["problem", "tests", "caught", "missed"], rows)
    for each in score.problems:
        _say_notes(each.problem, _notes(each))
    if score.unused:
        say(f"Not scored, for want of a task: {count(len(score.unused), 'suite')}", "yellow")
    total = score.counts
    say(
        f"\nThe tests catch {total['caught']:,} of {count(total['wrong'], 'wrong solution')}.",
        "bold",
    )
    accepted = count(total["accepted"], "accepted solution")
    say(f"They reject {total['rejected_accepted']:,} of {accepted}.", "bold")
    invalid, doubtful = total["invalid_tests"], total["doubtful_tests"]
    say(f"Of {count(total['tests'], 'test')}: {invalid:,} invalid, {doubtful:,} doubtful.", "bold")


def _notes(score: ProblemScore) -> list[str]:
    review = score.review
    return [
        *(f"test {number} is invalid: {why}" for number, why in review.invalid.items()),
        *(f"no accepted solution passes test {n}: {why}" for n, why in review.doubtful.items()),
        *(f"{name} is rejected by {how}" for name, how in review.rejected.items()),
        *(f"{name} cannot be judged: {why}" for name, why in score.unjudged.items()),
    ]


def print_score(score: Score) -> None:
    problems = [
        {
            "problem": each.problem,
            **each.counts,
            "caught_by": each.caught,
            "missed": each.missed,
            "notes": _notes(each),
        }
        for each in score.problems
    ]
    print(json.dumps({**score.counts, "problems": problems, "unused": score.unused}, indent=2))
