"""`refute tasks import`."""

import argparse
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from refute.cli import options as shared
from refute.cli.render.terminal import activity, count, say, table
from refute.core import fields
from refute.core.errors import InputError

if TYPE_CHECKING:
    from refute.tasks import TaskSet

_CREDIT = {"source": "TEXT", "authors": "TEXT", "licence": "TEXT", "date": "DATE"}
# A dump can skip thousands of problems for one reason, so the rest are only counted.
_MAX_NAMES_PER_REASON = 12


def add_import_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tasks",
        metavar="SOURCE",
        help="a folder or .zip of Kattis, Polygon or Library Checker packages; the problems of a "
        "dump, or its .toml mapping; a task file; starter; or a Hub data set",
    )
    parser.add_argument(
        "--output_path",
        type=Path,
        default="tasks.jsonl",
        metavar="FILE",
        help="a .jsonl, .json or .parquet file (default: %(default)s)",
    )
    add = parser.add_argument_group("a dump, in parquet or JSON Lines").add_argument
    add("--submissions", nargs="+", type=Path, metavar="PATH", help="its files, or their folder")
    add("--columns", metavar="MAPPING", help="open-r1, or a .toml file that names the columns")
    add(
        "--per_problem",
        type=shared.whole_above_zero,
        metavar="N",
        help="how many wrong answers to keep of each problem (default: 3)",
    )
    add = parser.add_argument_group("credit, for the tasks that lack it").add_argument
    for name, kind in _CREDIT.items():
        add(f"--{name}", metavar=kind)


def run_import(options: argparse.Namespace) -> int:
    from refute.tasks.dates import read_day
    from refute.tasks.sources.files.writer import check_task_path, write_tasks

    check_task_path(options.output_path)
    # Broken rows are left out, so writing over the source would lose them.
    output = options.output_path
    for path in (Path(options.tasks).expanduser(), *(options.submissions or ())):
        if os.path.isfile(output) and os.path.isfile(path) and output.samefile(path):
            raise InputError(f"{output}: --output_path would overwrite a file that is imported")
    day = read_day(options.date, "--date")
    given = {name: getattr(options, name) for name in _CREDIT} | {"date": day and day.isoformat()}
    loaded = _load(options)
    show_skipped(loaded)
    if not loaded:
        raise InputError(f"{loaded.source}: there is no task to import, so nothing was written")
    tasks, lacking = [], Counter[str]()
    for task in loaded.values():
        blank = [n for n in _CREDIT if fields.is_null(task.row.get(n)) or task.row[n] == ""]
        filled = {name: given[name] for name in blank if given[name]}
        lacking.update(name for name in blank if name not in filled)
        tasks.append(replace(task, row={**task.row, **filled}) if filled else task)
    write_tasks(tasks, options.output_path)
    say(f"Wrote {count(len(tasks), 'task')} to {options.output_path}")
    for name, number in lacking.items():
        say(f"No {name} for {number:,} of them: --{name} fills that in.")
    if unchecked := sum(not task.can_validate for task in tasks):
        say(f"No validator for {unchecked:,} of them: `refute tasks curate --model M` writes one.")
    return 0


def _load(options: argparse.Namespace) -> "TaskSet":
    from refute.tasks.loading import load
    from refute.tasks.selection import Selection, select
    from refute.tasks.sources.dumps.listing import list_dump
    from refute.tasks.sources.dumps.mapping import read_mapping

    selection = Selection(options.only, options.limit, options.since, options.until)
    machine = shared.machine_of(options)
    with activity() as show:
        if options.submissions:
            problems = Path(options.tasks).expanduser()
            dump = read_mapping(options.columns).at(problems, options.submissions)
        elif options.tasks.lower().endswith(".toml") and not options.columns:
            dump = read_mapping(options.tasks)
        elif options.columns or options.per_problem:
            raise InputError("--columns and --per_problem are for a dump; give its --submissions")
        else:
            source = options.tasks
            return load(source, selection, machine=machine, on_progress=show, skip_broken=True)
        dump = replace(dump, per_problem=options.per_problem or dump.per_problem)
        return select(list_dump(options.tasks, dump, show), selection)


def show_skipped(tasks: "TaskSet") -> None:
    names: dict[str, list[str]] = {}
    for entry in tasks.skipped:
        names.setdefault(entry.reason, []).append(entry.name)
    rows = []
    for reason, alike in names.items():
        rows += [[name, reason] for name in alike[:_MAX_NAMES_PER_REASON]]
        if alike[_MAX_NAMES_PER_REASON:]:
            rows.append([f"and {len(alike) - _MAX_NAMES_PER_REASON:,} more", reason])
    if rows:
        say()
        table(["skipped", "reason"], rows)
