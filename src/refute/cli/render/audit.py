"""Prints what an audit found: the matrix first, and the verdict last."""

from collections.abc import Mapping, Sequence

from refute.cli.render.terminal import count, one_line, say, table
from refute.core.verdict import Reason, Verdict, cut
from refute.workflows.audit.findings import Findings, Proposal
from refute.workflows.audit.package import Package

_MARKS = {
    Reason.AGREE: (".", "passes"),
    Reason.WRONG_ANSWER: ("W", "wrong answer"),
    Reason.CRASH: ("C", "crash"),
    Reason.TIME_LIMIT: ("T", "time limit"),
    Reason.MEMORY_LIMIT: ("M", "memory limit"),
    Reason.OUTPUT_LIMIT: ("O", "output limit"),
}
_UNJUDGED = ("?", "cannot be judged")
_INFO_CHARACTERS, _TEST_CHARACTERS = 200, 1000


def show_findings(package: Package, findings: Findings) -> None:
    _matrix(findings)
    _section("Not tried", {each.name: each.reason for each in findings.left_out})
    unjudged = {each.name: findings.unjudged(each.name) for each in findings.solutions}
    _section("Not judged", {name: _where(at) for name, at in unjudged.items() if at}, "yellow")
    numbers = {each.name: number for number, each in enumerate(findings.solutions, 1)}
    small = {
        test: f"catches {', '.join(map(str, sorted(map(numbers.__getitem__, caught))))}"
        for test, caught in findings.small_set().items()
    }
    _section(f"Tests that catch as much as all ({len(small):,} of {len(findings.tests):,})", small)
    _section("Invalid tests", findings.invalid, "red")
    _section("Tests with a doubtful answer", findings.flawed, "red")
    disagreeing = {name: _where(at) for name, at in findings.disagreements.items()}
    _section("Accepted solutions that disagree", disagreeing, "red")
    fates = {name: _fate(name, findings) for name in findings.survivors}
    _section("Wrong solutions that no test catches", fates, "red")
    for number, proposal in enumerate(findings.proposals, 1):
        if not proposal.path:
            _unsaved(number, proposal)
    say()
    if all(test.sample for test in package.tests):
        say("The package holds only its samples. If it generates its tests, do that first.")
    _conclude(findings)


def _matrix(findings: Findings) -> None:
    names = [each.name for each in findings.solutions]
    rows: list[list[str | int]] = [
        [number, name, len(findings.failures(name))] for number, name in enumerate(names, 1)
    ]
    table(["#", "solution", "tests failed"], rows)
    width = max(len(one_line(name)) for name in ("test", *findings.tests))

    def line(label: str, cells: Sequence[object]) -> str:
        shown = (f"{cell:>{len(str(len(names)))}}" for cell in cells)
        return f"{one_line(label):{width}}  {' '.join(shown)}"

    say()
    say(line("test", range(1, len(names) + 1)), "bold")
    used: set[str] = set()
    for test, tried in findings.tests.items():
        marks = [_MARKS.get(verdict.reason, _UNJUDGED) for verdict in tried.verdicts.values()]
        used.update(mark for mark, _ in marks)
        not_run = "invalid" if tried.invalid else "no answer"
        say(line(test, [mark for mark, _ in marks] or [not_run]))
    key = (f"{mark} = {word}" for mark, word in (*_MARKS.values(), _UNJUDGED) if mark in used)
    say(f"({', '.join(key)})")


def _section(heading: str, entries: Mapping[str, str], style: str = "") -> None:
    if entries:
        say(f"\n{heading}:", f"bold {style}")
    for name, text in entries.items():
        say(f"  {one_line(name)}: {cut(one_line(text), _INFO_CHARACTERS)}")


def _where(verdicts: Mapping[str, Verdict]) -> str:
    test, verdict = next(iter(verdicts.items()))
    more = f" and {len(verdicts) - 1:,} more" if len(verdicts) > 1 else ""
    return f"on {test}{more}. {verdict.info.replace('The target', 'It', 1)}"


def _fate(survivor: str, findings: Findings) -> str:
    if not (proposal := findings.proposal_for(survivor)):
        return findings.missed.get(survivor, "The audit was stopped before its hunt ended")
    _, how = _MARKS[proposal.tried.verdicts[survivor].reason]
    return f"{how} on {findings.name_of(proposal)}"


def _unsaved(number: int, proposal: Proposal) -> None:
    for heading, text in ((f"\nNew test {number}:", proposal.given), ("Answer:", proposal.answer)):
        say(heading, "bold")
        say(cut(text, _TEST_CHARACTERS).rstrip("\n"))


def _conclude(findings: Findings) -> None:
    wrong, survivors, proposals = findings.wrong, findings.survivors, findings.proposals
    caught = len(wrong) - len(survivors)
    say(f"The tests catch {caught:,} of {count(len(wrong), 'wrong solution')}.", "bold")
    if proposals:
        more = sum(findings.proposal_for(name) is not None for name in survivors)
        path = proposals[0].path
        where = f"Saved in {path.parent}" if path else "--output_dir DIR saves new tests."
        say(f"{count(len(proposals), 'new test')} would catch {more:,} more. {where}", "bold")
    counts: dict[str, Mapping[str, object]] = {
        "invalid test": findings.invalid,
        "doubtful answer": findings.flawed,
        "disagreeing accepted solution": findings.disagreements,
    }
    if faults := [count(len(found), noun) for noun, found in counts.items() if found]:
        say(f"Also found: {', '.join(faults)}.", "bold red")
    else:
        say("Every test is valid, and no accepted solution was seen to fail one.")
