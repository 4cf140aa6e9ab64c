"""`refute report`: scores, comparisons and analyses of results files."""

import argparse
import gc
import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from refute.cli import options as shared
from refute.cli.render.terminal import activity, one_line, say, table, warn
from refute.core.errors import InputError

if TYPE_CHECKING:
    from refute.report.figures import Report

# If the runs' names are longer in all, tables number the runs so that they fit a terminal.
_MAX_NAME_COLUMNS = 60
_FORMATS = {
    "markdown": "print every table as Markdown",
    "latex": "print every table as LaTeX, for booktabs",
    "csv": "print the scores as CSV, a row for each run and k",
    "json": "print every figure as JSON",
}


def register(commands: shared.Commands) -> None:
    parser = shared.add_command(commands, "report", "score and compare results files", run)
    add = parser.add_argument
    add("results", type=Path, nargs="+", metavar="RESULTS", help="one file for each run")
    add("--tasks", help=f"{shared.TASKS_HELP} (default: those that each journal names)")
    add("--html", type=Path, metavar="FILE", help="also write one page that works offline")
    add("--name", action="append", default=[], help="a run's name; give one for each file")
    rating = partial(shared.amount, unit="rating points")
    words = "show the solve rate that this rating predicts; may be repeated"
    add("--elo", type=rating, action="append", default=[], metavar="RATING", help=words)
    add_format = parser.add_mutually_exclusive_group().add_argument
    for name, summary in _FORMATS.items():
        add_format(f"--{name}", dest="format", action="store_const", const=name, help=summary)
    shared.add_task_flags(parser, source=False)


def run(options: argparse.Namespace) -> int:
    # Everything that is loaded stays alive to the end, so garbage collection only costs time.
    gc.disable()
    try:
        _report(options)
    finally:
        gc.enable()
    return 0


def _report(options: argparse.Namespace) -> None:
    from refute.report import formats
    from refute.report.figures import build_report, remarks
    from refute.report.loading import load_runs
    from refute.storage.atomic import replace_file
    from refute.tasks import Selection

    selection = Selection(options.only, options.limit, options.since, options.until)
    with activity() as show:
        runs = load_runs(options.results, options.tasks, selection, options.name, show)
    report = build_report(runs, options.elo)
    if page := options.html:
        from refute.report.page.rendering import render_page

        shared.check_output(page, "--html")
        sources = (path for each in runs for path in each.files if os.path.exists(path))
        if page.is_file() and any(map(page.samefile, sources)):
            raise InputError(f"{page}: --html would overwrite a file that the report is made from")
        with replace_file(page) as file:
            file.write(render_page(report, runs))
        warn(f"Wrote {page}")
    if options.format is None:
        _show(report)
        return
    say(formats.WRITERS[options.format](report))
    if options.format in ("csv", "latex"):  # These formats cannot show notes.
        for remark in remarks(report):
            warn(one_line(remark))


def _show(report: "Report") -> None:
    from refute.report.figures import remarks
    from refute.report.tables import all_tables, numbered

    tables = all_tables(report)
    names = [each.name for each in report.runs]
    if len(names) > 1 and sum(map(len, names)) > _MAX_NAME_COLUMNS:
        tables = numbered(tables, names)
    for number, each in enumerate(tables):
        say(f"\n{each.title}" if number else each.title, "bold cyan")
        table(each.header, each.rows, figures_from=each.labels)
        if each.caption:
            say(each.caption, "dim")
    for number, remark in enumerate(remarks(report)):
        say(("" if number else "\n") + one_line(remark), "yellow")
