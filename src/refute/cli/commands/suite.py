"""`refute suite`: build a file of suites, score it, or export it."""

import argparse
import contextlib
import sys
from functools import partial
from pathlib import Path

from refute.cli import options as shared
from refute.cli.render.terminal import count, progress, say
from refute.core.settings import Settings
from refute.search.suite.options import SuiteOptions


def register(commands: shared.Commands) -> None:
    parser = commands.add_parser("suite", help="build, score or export suites of tests")
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    summary = "build a few tests for each problem that catch its wrong solutions, seen or not"
    _add_build_flags(shared.add_command(actions, "build", summary, run_build))
    summary = "run suites against a task set's wrong and accepted solutions"
    score = shared.add_command(actions, "score", summary, run_score)
    summary = "write suites as a package's test files, or as lists of inputs and outputs"
    export = shared.add_command(actions, "export", summary, run_export)
    for action in (score, export):
        words = 'JSON Lines of {"problem", "tests": [{"input", "output"}]}'
        action.add_argument("suites", type=Path, metavar="FILE", help=words)

    score.add_argument("--json", action="store_true", help="print the score as one JSON object")
    shared.add_task_flags(score)
    shared.add_rule_flags(score)
    shared.add_machine_flags(score)
    shared.add_cluster_flag(score)

    forms = ("kattis", "polygon", "lists")
    export.add_argument("--format", type=str.lower, choices=forms, required=True)
    words = "no file in it is overwritten"
    export.add_argument("--output_dir", type=Path, required=True, metavar="DIR", help=words)


def _add_build_flags(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(if_interrupted="The same command goes on where it stopped.")
    add = parser.add_argument
    add("--output_path", type=Path, required=True, metavar="FILE", help="the suites")
    add("--blind", action="store_true", help="use none of the tasks' wrong solutions")
    add_count = partial(add, type=shared.whole_above_zero, metavar="N")
    add_count("--size", default=SuiteOptions.size, help="tests at most (default: %(default)s)")
    words = "for each problem (default: %(default)g)"
    add(
        "--timeout",
        type=shared.seconds,
        default=SuiteOptions.timeout,
        metavar="SECONDS",
        help=words,
    )
    add_count("--max_rounds", help="inputs for each problem, so that a seed gives the same suite")
    shared.add_seed_flag(parser, "the inputs")
    add("--fresh", action="store_true", help="build again what the journal already holds")
    shared.add_task_flags(parser)
    shared.add_rule_flags(parser)
    shared.add_machine_flags(parser)
    shared.add_cluster_flag(parser)


def _settings(options: argparse.Namespace) -> Settings:
    # As in a contest, a solution gets one run on each test. The judge then confirms a failure.
    return Settings(runs_per_eval=1, checker=options.checker, limits=options.limits)


def run_build(options: argparse.Namespace) -> int:
    from refute.cli.render.suite import show_built
    from refute.storage.atomic import is_stream
    from refute.workflows.suite.building import build_suites

    output, machine = options.output_path.expanduser(), shared.machine_of(options)
    shared.check_output(output, "--output_path", tasks=options.tasks)
    chosen = SuiteOptions(options.size, options.timeout, options.seed, options.max_rounds)
    with shared.session_of(options, machine, _settings(options)) as session:
        tasks = shared.tasks_of(options, machine)
        with progress("Building suites") as show:
            built = build_suites(
                session, tasks, output, chosen, show, blind=options.blind, fresh=options.fresh
            )
    # The suites may be on standard output themselves, and must stay JSON there.
    with contextlib.redirect_stdout(sys.stderr if is_stream(output) else sys.stdout):
        show_built(built, output)
    return 0


def run_score(options: argparse.Namespace) -> int:
    from refute.cli.render.suite import print_score, show_score
    from refute.workflows.suite.scoring import score_suites

    machine = shared.machine_of(options)
    with shared.session_of(options, machine, _settings(options)) as session:
        tasks = shared.tasks_of(options, machine)
        with progress("Scoring") as show:
            score = score_suites(session, options.suites.expanduser(), tasks, show)
    (print_score if options.json else show_score)(score)
    return 0


def run_export(options: argparse.Namespace) -> int:
    from refute.workflows.suite.exporting import export_suites

    folder = options.output_dir.expanduser()
    tests = export_suites(options.suites.expanduser(), options.format, folder)
    say(f"Wrote {count(tests, 'test')} to {folder}")
    return 0
