"""A folder or an archive of packages as a source of tasks."""

import hashlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from refute.core.errors import InputError
from refute.core.settings import Machine
from refute.core.task import Example, Task
from refute.storage.text import encodable
from refute.tasks.rows import task_row
from refute.tasks.selection import Listing, Selection, select
from refute.tasks.sources.packages.discovery import Format, Found, discover, format_of
from refute.tasks.sources.packages.problem import Problem, Reader, read_problem
from refute.tasks.sources.packages.tree import Tree, Unusable
from refute.tasks.task_set import Skipped, TaskSet

# Enough to outvote a copy of the reference. Each is stored in every row.
_MAX_OTHER_CORRECT = 4

if TYPE_CHECKING:
    from refute.judge.references import Reference

# Polygon names an archive as in `sum-19$linux.zip`, with the revision and the platform.
_POLYGON_ENDING = re.compile(r"-\d+\$(?:linux|windows)$")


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
            problems, skipped = _read_archive(source, verdict_folder)
        except Unusable as error:
            raise InputError(f"{source}: {error}") from None
    return Listing(
        str(source),
        [draft for problem in problems.values() for draft in problem.drafts],
        skipped=[*skipped, *(entry for problem in problems.values() for entry in problem.skipped)],
        finish=_References(problems, machine, on_progress).finish,
    )


def package_tasks(
    folder: Path,
    verdict_folder: str = "wrong_answer",
    *,
    selection: Selection | None = None,
    machine: Machine | None = None,
) -> TaskSet:
    """Tasks whose targets are the solutions with that verdict, for a package's own setter."""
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
    problems = {
        name: read_problem(name, reader_for(path, found.tree), verdict)
        for name, path in found.packages.items()
    }
    skipped = list(found.skipped)
    for place, archive in found.archives.items():
        try:
            inside, left_out = _read_archive(archive, verdict)
        except Unusable as error:
            skipped.append(Skipped(place, str(error)))
            continue
        repeated = [name for name in inside if name in problems]
        skipped += [Skipped(f"{place}: {entry.name}", entry.reason) for entry in left_out]
        skipped += [Skipped(f"{place}: {n}", "a package of its name was read") for n in repeated]
        problems |= {name: problem for name, problem in inside.items() if name not in problems}
    return problems, skipped


def _read_archive(path: Path, verdict: str) -> tuple[dict[str, Problem], list[Skipped]]:
    from refute.tasks.sources.packages.archive import unpacked

    with unpacked(path) as root:
        return _read(found_in_archive(path, root), verdict)


def found_in_archive(path: Path, root: Path) -> Found:
    """The packages of an archive that is unpacked at `root`. Raises Unusable if there is none."""
    try:
        found = discover(root)
    except InputError as error:
        raise Unusable(str(error).removeprefix(f"{root}: ")) from None
    if not found.packages:
        raise Unusable("it holds only other archives; unpack it first")
    name = encodable(_POLYGON_ENDING.sub("", path.stem)).strip()
    packages = {name: root} if format_of(root) else found.packages
    return replace(found, packages=packages, archives={})


def reader_for(folder: Path, tree: Tree) -> Reader:
    # The package `kattis` offers this module's functions, so it cannot be imported above.
    from refute.tasks.sources.kattis.problem import Kattis
    from refute.tasks.sources.library_checker import LibraryChecker
    from refute.tasks.sources.polygon import Polygon

    if format_of(folder) is Format.POLYGON:
        return Polygon(folder, tree)
    if format_of(folder) is Format.LIBRARY_CHECKER:
        return LibraryChecker(folder, tree)
    return Kattis(folder, tree)


class _References:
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
        from refute.judge.references import Candidates, pick_references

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
