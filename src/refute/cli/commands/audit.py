"""`refute audit`: try a problem package's tests against its solutions."""

import argparse
from pathlib import Path

from refute.cli import options as shared
from refute.cli.commands.hunt import add_budget_flags
from refute.cli.render.stages import stages
from refute.core.settings import Settings


def register(commands: shared.Commands) -> None:
    summary = "try a problem package's tests against its solutions, and propose those it lacks"
    parser = shared.add_command(commands, "audit", summary, run)
    parser.epilog = "The package is never changed. The exit status is 1 if something is found."
    add = parser.add_argument
    formats = "a Kattis, Polygon or Library Checker package, as a folder or .zip"
    add("package", type=Path, metavar="PACKAGE", help=formats)
    add("--output_dir", type=Path, metavar="DIR", help="save new tests here, as .in and .ans")
    add_budget_flags(parser)
    slow = "for the solutions that should be too slow (default: the package's)"
    add("--time_limit", type=shared.seconds, metavar="SECONDS", help=slow)
    links = "follow links to programs and headers in the checkout or contest around the package"
    add("--shared_files", action="store_true", help=links)
    shared.add_machine_flags(parser)


def run(options: argparse.Namespace) -> int:
    from refute.cli.render.audit import show_report
    from refute.workers.session import Session
    from refute.workflows.audit.auditing import audit
    from refute.workflows.audit.package import open_package
    from refute.workflows.audit.saving import check_folder

    source, folder = options.package.expanduser(), options.output_dir
    # As in a contest, a solution gets one run on each test. The judge then confirms a failure.
    settings = Settings(runs_per_eval=1, max_rounds=options.max_rounds, seed=options.seed)
    with open_package(source, options.time_limit, shared_files=options.shared_files) as package:
        if folder:
            check_folder(folder := folder.expanduser(), source)
            options.if_interrupted = f"The tests found so far are in {folder}."
        machine = shared.machine_of(options)
        with Session(machine, settings, options.jobs) as session, stages() as show:
            report = audit(session, package, options.timeout, folder, show)
    show_report(package, report)
    if report.stopped_by:
        raise report.stopped_by
    return int(not report.is_clean)
