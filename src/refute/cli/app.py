"""Parses the command line, runs the command, and turns errors into exit statuses."""

import argparse
import contextlib
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from refute.cli.commands import (
    audit,
    demo,
    doctor,
    evaluate,
    export,
    generate,
    hunt,
    report,
    serve,
    spec,
    suite,
    tasks,
)
from refute.cli.render.terminal import warn
from refute.core.errors import InputError, MachineError
from refute.core.version import VERSION

# Exit statuses.
BAD_INPUT = 2
STOPPED = 3
INTERRUPTED = 128 + signal.SIGINT


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse(sys.argv[1:] if arguments is None else arguments)
    try:
        with _sigterm_as_interrupt():
            status: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, closed the pipe
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (InputError, MachineError, OSError) as error:
        warn(f"refute: {error}")
        return BAD_INPUT if isinstance(error, InputError) else STOPPED
    except KeyboardInterrupt:
        warn(f"refute: interrupted. {getattr(options, 'if_interrupted', '')}".strip())
        return INTERRUPTED
    return status


@contextlib.contextmanager
def _sigterm_as_interrupt() -> Iterator[None]:
    """A program that calls main() gets its own handler back, and so do its later forks."""
    with contextlib.ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, previous)
        yield


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """Reads - in a flag's name as _."""
    flag = re.compile(r"(?<=^--)[\w-]+(?==|$)")
    spelled = [flag.sub(lambda name: name[0].replace("-", "_"), each) for each in arguments]
    return _parser().parse_args(spelled)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="refute",
        description="Find and judge counterexamples to subtly wrong programs.",
        epilog="Every flag takes _ or - between its words. Start with `refute demo`.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"refute {VERSION}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    scoring = (generate, evaluate, report)
    for command in (demo, doctor, *scoring, hunt, spec, audit, suite, serve, tasks, export):
        command.register(commands)
    return parser
