"""`refute serve`: an MCP server with the tools, or with an exam."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from refute.cli import options as shared
from refute.cli.render.terminal import count, warn
from refute.core.errors import InputError
from refute.core.settings import Settings

_MAX_PORT = 65535
_SELECTING = ("only", "limit", "since", "until")


def register(commands: shared.Commands) -> None:
    parser = shared.add_command(commands, "serve", "give an agent the tools, or an exam", run)
    add = parser.add_argument
    add("--tasks", help=f"set an exam on these: {shared.TASKS_HELP}")
    add("--pred_path", type=Path, metavar="FILE", help="where the exam keeps its submissions")
    port = "listen on this loopback port, or with 0 on any (default: standard input and output)"
    add("--port", type=_port, metavar="N", help=port)
    shared.add_task_flags(parser, source=False)
    shared.add_machine_flags(parser)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > _MAX_PORT:
        raise argparse.ArgumentTypeError(f"must be from 0 to {_MAX_PORT}, not {text!r}")
    return int(text)


def run(options: argparse.Namespace) -> int:
    _check(options)
    from refute.integrations.mcp_server.server import server_for_exam, server_for_own_programs
    from refute.integrations.mcp_server.transports import serve_port, serve_streams
    from refute.workers.evaluator import Evaluator
    from refute.workers.session import Session
    from refute.workflows.exam.exam import open_exam
    from refute.workflows.tools.toolbox import Toolbox

    machine, has_port = shared.machine_of(options), options.port is not None
    with ExitStack() as stack:
        session = stack.enter_context(Session(machine, Settings(), options.jobs))
        session.call(Evaluator.describe)
        if options.tasks:
            tasks = shared.tasks_of(options, machine)
            server = server_for_exam(
                stack.enter_context(open_exam(session, tasks, options.pred_path))
            )
            what = f"an exam of {count(len(tasks), 'task')}"
        else:
            # Anyone on this machine can reach a port, so only the user's own client names files.
            folder = None if has_port else Path.cwd().resolve()
            server = server_for_own_programs(Toolbox.for_own_programs(session, folder))
            what = "the tools"
        if has_port:
            serve_port(server, options.port, lambda url: warn(f"Serving {what} at {url}"))
        else:
            warn(f"Serving {what} to the MCP client on standard input and output.")
            serve_streams(server)
    return 0


def _check(options: argparse.Namespace) -> None:
    if options.unsafe_no_sandbox and options.tasks:
        raise InputError("an exam needs the sandbox, or the agent's programs could read the tasks")
    if options.unsafe_no_sandbox and options.port is not None:
        raise InputError("--port needs the sandbox, or anyone here could run programs as you")
    if options.tasks and not options.pred_path:
        raise InputError("--tasks needs a --pred_path for the submissions")
    if options.tasks:
        shared.check_output(options.pred_path, "--pred_path", tasks=options.tasks)
        return
    for name in (each for each in ("pred_path", *_SELECTING) if getattr(options, each)):
        raise InputError(f"--{name} is for an exam, which needs --tasks")
