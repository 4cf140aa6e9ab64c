"""`refute audit`: check a problem package, or each of a contest's."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from refute.cli import options as shared
from refute.cli.commands.hunt import add_budget_flags
from refute.cli.render.stages import stages
from refute.cli.render.terminal import one_line, warn
from refute.core.errors import InputError

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from refute.workflows.audit.contest import Contest
    from refute.workflows.audit.hunts import OnProgress
    from refute.workflows.audit.results import ContestAudit

_PASSED_ON = ("timeout", "skip", "time_limit", "max_rounds", "seed", "jobs")


def register(commands: shared.Commands) -> None:
    summary = "check a problem package's tests, solutions and tools, and propose the tests it lacks"
    parser = shared.add_command(commands, "audit", summary, run)
    parser.epilog = "The package is never changed. The exit status is 1 if an error is found."
    add = parser.add_argument
    formats = "a Kattis, Polygon or Library Checker package, or a contest, as a folder or .zip"
    add("package", type=Path, metavar="PACKAGE", help=formats)
    add("--output_dir", type=Path, metavar="DIR", help="save new tests here, as .in and .ans")
    add("--html", type=Path, metavar="FILE", help="also write one page that works offline")
    add("--json", action="store_true", help="print the whole audit as JSON")
    parts = "leave out the hunts, or the probes of bounds, validator and checker; may be repeated"
    add("--skip", choices=("hunts", "probes"), action="append", default=[], help=parts)
    add_budget_flags(parser)
    add("--time_limit", type=shared.seconds, metavar="SECONDS", help="(default: the package's)")
    links = "follow links to programs and headers in the checkout or contest around the package"
    add("--shared_files", action="store_true", help=links)
    shared.add_machine_flags(parser)


def run(options: argparse.Namespace) -> int:
    from refute.cli.render.audit import show_audit, show_json
    from refute.workflows.audit.contest import open_contest
    from refute.workflows.audit.saving import check_page

    source = options.package.expanduser()
    with open_contest(source, shared_files=options.shared_files) as contest:
        for each in contest.left_out:
            warn(one_line(f"Left out {each.name}: {each.reason}"))
        if page := options.html and options.html.expanduser():
            check_page(page, contest.folders)
        audits, stop = _audit(contest, options)
    reports = [each.report for each in audits.packages if each.report]
    if options.json:
        show_json(audits)
    if len(audits.packages) == 1 and not reports:
        raise stop or InputError(f"{source}: cannot be audited: {audits.packages[0].cause}")
    if not options.json:
        show_audit(audits)
    if page:
        _write_page(page, audits)
    if stop:
        raise stop
    if missing := [each.name for each in audits.packages if not each.report]:
        raise InputError(one_line(f"{source}: could not audit {', '.join(missing)}"))
    return int(not all(each.is_clean for each in reports))


def _write_page(page: Path, audits: "ContestAudit") -> None:
    from refute.report.audit.rendering import render_audit
    from refute.workflows.audit.saving import save_page

    save_page(page, render_audit(audits))
    warn(f"Wrote {page}")


def _audit(
    contest: "Contest", options: argparse.Namespace
) -> tuple["ContestAudit", BaseException | None]:
    from refute.workflows.audit.contest import ContestOptions, audit_contest

    names, folder = list(contest.packages), options.output_dir and options.output_dir.expanduser()

    def watching(name: str) -> "AbstractContextManager[OnProgress]":
        if len(names) > 1:
            warn(one_line(f"Package {names.index(name) + 1} of {len(names)}: {name}"))
        return stages()

    if folder:
        options.if_interrupted = f"The tests found so far are in {folder}."
    chosen = ContestOptions(folder, **{name: getattr(options, name) for name in _PASSED_ON})
    return audit_contest(contest, shared.machine_of(options), chosen, watching)
