"""`refute export`: write tasks as training data for TRL or verl."""

import argparse
from pathlib import Path

from refute.cli import options as shared
from refute.cli.render.terminal import count, one_line, say, warn
from refute.core.errors import InputError
from refute.models.methods.registry import METHODS

# A reward sees one reply, and a model in training must never see the reference.
_METHODS = [name for name, each in METHODS.items() if not each.loop and not each.sees_reference]


def register(commands: shared.Commands) -> None:
    parser = shared.add_command(commands, "export", "write tasks as training data", run)
    add = parser.add_argument
    add("--format", type=str.lower, choices=("trl", "verl"), required=True, help="the trainer")
    words = "for train.parquet and test.parquet (default: %(default)s)"
    add("--output_dir", type=Path, default="data", metavar="DIR", help=words)
    words = "how the model is asked (default: %(default)s)"
    add("--method", type=shared.method_name, choices=_METHODS, default="zero_shot", help=words)
    words = "the share of problems that is held out (default: %(default)s)"
    add("--test_fraction", type=shared.fraction, default=0.1, metavar="X", help=words)
    shared.add_seed_flag(parser, "the split")
    add("--prompts", type=Path, metavar="DIR", help="prompts laid out like the original tool's")
    add("--reasoning", choices=("yes", "no"), default="no", help="use a reasoning model's prompts")
    shared.add_task_flags(parser)
    shared.add_machine_flags(parser, jobs=False)


def run(options: argparse.Namespace) -> int:
    from refute.integrations import export
    from refute.models.methods.prompts import Prompts

    prompts = Prompts.load(options.prompts)
    paths = {part: options.output_dir / f"{part}.parquet" for part in ("train", "test")}
    for path in paths.values():
        shared.check_output(path, "--output_dir", tasks=options.tasks)
    tasks = shared.tasks_of(options, shared.machine_of(options))
    if tasks.skipped:
        warn(f"{len(tasks.skipped):,} could not be loaded as tasks. `refute tasks list` says why.")
    usable = []
    for task in tasks.values():
        if why := export.why_left_out(task):
            warn(f"Leaving out {one_line(task.problem_id)}: {why}.")
        else:
            usable.append(task)
    if not usable:
        raise InputError(f"{tasks.source}: there is no task to export, so nothing was written")
    parts = export.split(usable, options.test_fraction, options.seed)
    if options.test_fraction and not parts["test"]:
        warn("Warning: all tasks are of one problem, so none is held out.")
    method, reasoning = METHODS[options.method], options.reasoning == "yes"
    export.write_parts(parts, paths, options.format, method, prompts, reasoning=reasoning)
    for part, path in paths.items():
        say(f"Wrote {count(len(parts[part]), 'task')} to {path}")
    return 0
