"""A folder or an archive of packages as a source of tasks."""

import hashlib
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from refute.core.errors import InputError
from refute.core.settings import Machine
from refute.core.task import Example, Task
from refute.tasks.rows import task_row
from refute.tasks.selection import Listing, Selection, select
from refute.tasks.source import TaskSource
from refute.tasks.sources.packages.archive import unpacked
from refute.tasks.sources.packages.discovery import Found, discover
from refute.tasks.sources.packages.opening import holds_packages
from refute.tasks.sources.packages.problem import Problem, read_problem
from refute.tasks.sources.packages.tree import Unusable
from refute.tasks.task_set import Skipped, TaskSet

# Enough to outvote the reference and a copy of it, and few since every row stores them.
_MAX_OTHER_CORRECT = 4

if TYPE_CHECKING:
    from refute.judge.trust import Reference


def list_packages(
    source: Path,
    verdict_folder: str = "wrong_answer",
    *,
    machine: Machine,
    on_progress: Callable[[str], None],
    own_checkout: bool = False,
) -> Listing:
    """Read every package. No code runs until a selection asks for some tasks to be finished.

    With `own_checkout`, the links of a lone package may lead to the contest around it.
    """
    if os.path.isdir(source):
        problems, skipped = _read(discover(source, own_checkout=own_checkout), verdict_folder)
    else:
        try:
            with unpacked(source) as found:
                problems, skipped = _read(found, verdict_folder)
        except Unusable as error:
            raise InputError(f"{source}: {error}") from None
    return Listing(
        str(source),
        [draft for problem in problems.values() for draft in problem.drafts],
        skipped=[*skipped, *(entry for problem in problems.values() for entry in problem.skipped)],
        finish=_ReferencePicker(problems, machine, on_progress).finish,
    )


def package_tasks(
    folder: Path,
    verdict_folder: str = "wrong_answer",
    *,
    selection: Selection | None = None,
    machine: Machine | None = None,
) -> TaskSet:
    """Tasks whose targets are the solutions with that verdict. Links may leave the package."""
    listing = list_packages(
        folder,
        verdict_folder,
        machine=machine or Machine(),
        on_progress=lambda _: None,
        own_checkout=True,
    )
    return select(listing, selection or Selection())


def package_folders(folder: Path) -> dict[str, Path]:
    """Each package's folder, by the name that its tasks have in the column `problem`."""
    return discover(folder, own_checkout=True).packages


def _read(found: Found, verdict: str) -> tuple[dict[str, Problem], list[Skipped]]:
    problems = {name: read_problem(name, each, verdict) for name, each in found.readers().items()}
    skipped = list(found.skipped)
    for place, archive in found.archives.items():
        try:
            with unpacked(archive) as contents:
                inside, left_out = _read(contents, verdict)
        except Unusable as error:
            skipped.append(Skipped(place, str(error)))
            continue
        repeated = [name for name in inside if name in problems]
        skipped += [Skipped(f"{place}: {entry.name}", entry.reason) for entry in left_out]
        skipped += [Skipped(f"{place}: {n}", "a package of its name was read") for n in repeated]
        problems |= {name: problem for name, problem in inside.items() if name not in problems}
    return problems, skipped


class _ReferencePicker:
    """Chooses each problem's reference once, when one of its tasks is first needed."""

    def __init__(
        self, problems: Mapping[str, Problem], machine: Machine, on_progress: Callable[[str], None]
    ) -> None:
        self._problems = problems
        self._machine = machine
        self._on_progress = on_progress
        self._chosen: dict[str, Reference | str] = {}

    def finish(self, drafts: Sequence[Task]) -> list[Task | Skipped]:
        if new := {d.row["problem"]: d for d in drafts if d.row["problem"] not in self._chosen}:
            self._choose(new)
        return [self._finished(draft) for draft in drafts]

    def _choose(self, drafts: Mapping[str, Task]) -> None:
        from refute.judge.trust import Candidates, pick_references

        def report(done: int) -> None:
            self._on_progress(f"Trying accepted solutions on the samples: {done}/{len(drafts)}")

        problems = [self._problems[name] for name in drafts]
        candidates = [
            Candidates(tuple(problem.accepted.values()), draft, problem.answer_hashes is not None)
            for problem, draft in zip(problems, drafts.values(), strict=True)
        ]
        report(0)
        chosen = pick_references(candidates, self._machine, report)
        self._chosen.update(zip(drafts, chosen, strict=True))

    def _finished(self, draft: Task) -> Task | Skipped:
        problem, chosen = self._problems[draft.row["problem"]], self._chosen[draft.row["problem"]]
        if isinstance(chosen, str):
            reason = "no reference: no accepted solution builds and passes the samples here"
            return Skipped(draft.problem_id, f"{reason} ({next(iter(problem.accepted))}: {chosen})")
        name = next(name for name, program in problem.accepted.items() if program == chosen.program)
        if problem.answer_hashes is not None:
            for output, wanted in zip(chosen.outputs, problem.answer_hashes, strict=True):
                if wanted and hashlib.sha256(output.encode()).hexdigest() != wanted:
                    reason = f"no reference: {name} does not print the recorded answers here"
                    return Skipped(draft.problem_id, reason)
            inputs = (example.input for example in draft.examples)
            draft = replace(draft, examples=tuple(map(Example, inputs, chosen.outputs)))
        others = (p for p in problem.accepted.values() if p not in (chosen.program, draft.target))
        other_correct = tuple(dict.fromkeys(others))[:_MAX_OTHER_CORRECT]
        row = task_row(replace(draft, reference=chosen.program, other_correct=other_correct))
        return Task.from_row({**row, "correct_name": name})


SOURCE = TaskSource(
    "a folder or .zip of problem packages",
    lambda request: holds_packages(request.path),
    lambda asked: list_packages(asked.path, machine=asked.machine, on_progress=asked.on_progress),
)
