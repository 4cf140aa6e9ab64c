"""`refute generate`: ask a model for attempts."""

import argparse
import contextlib
import shlex
import signal
import threading
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from refute.cli import model_flags
from refute.cli import options as shared
from refute.cli.render.terminal import count, one_line, progress, say, warn
from refute.core.errors import InputError, MachineError
from refute.core.settings import Settings
from refute.models.chat import CHARACTERS_PER_TOKEN
from refute.models.methods.registry import METHODS, OPTIONS

if TYPE_CHECKING:
    from refute.workflows.generate.ask_model import Tally
    from refute.workflows.generate.plan import Plan


def register(commands: shared.Commands) -> None:
    parser = shared.add_command(commands, "generate", "ask a model for predictions", run)
    methods = "\n".join(f"  {name:19}{method.summary}" for name, method in METHODS.items())
    parser.epilog = f"methods:\n{methods}\n\n{model_flags.NAMING}"
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.set_defaults(if_interrupted="The same command goes on where it stopped.")
    add = parser.add_argument
    add_method = partial(add, type=shared.method_name, choices=METHODS, metavar="METHOD")
    add_method("--method", required=True, help="how the model is asked; see below")
    add_count = partial(add, type=shared.whole_above_zero, metavar="N")
    add_file = partial(add, type=Path, metavar="FILE")
    add_count("--n_attempts", default=1, help="attempts on each task (default: 1)")
    add_file("--pred_path", default="preds.json", help="the predictions (default: %(default)s)")
    add("--prompts", type=Path, metavar="DIR", help="prompts laid out like the original tool's")
    add_count("--concurrency", default=8, help="requests at once (default: %(default)s)")
    dollars = partial(shared.amount, unit="dollars")
    add("--max_cost", type=dollars, metavar="DOLLARS", help="stop asking at this total cost")
    add_price = partial(add, type=partial(dollars, zero=True), nargs=2, metavar=("IN", "OUT"))
    add_price("--price", help="dollars for a million tokens, where the service names no cost")
    add("--dry_run", action="store_true", help="print a prompt and estimate tokens; ask nothing")
    add("--overwrite", action="store_true", help="replace predictions made with other settings")
    _add_method_flags(parser)
    model_flags.add_model_flags(parser, required=True)
    shared.add_task_flags(parser)
    shared.add_machine_flags(parser)


def _add_method_flags(parser: argparse.ArgumentParser) -> None:
    usual = METHODS["agent"].options | METHODS["brute_hunt"].options
    add = parser.add_argument_group("for the method agent").add_argument
    words = f"replies in each attempt (default: {usual['max_steps']})"
    add("--max_steps", type=shared.whole_above_zero, metavar="N", help=words)
    words = "text puts the tools in the prompt, for a server that takes none (default: native)"
    add("--tool_calls", choices=("native", "text"), help=words)
    add = parser.add_argument_group("for the method brute_hunt").add_argument
    words = f"of each hunt's own time (default: {usual['hunt_timeout']:g})"
    add("--hunt_timeout", type=shared.seconds, metavar="SECONDS", help=words)
    add("--hunt_rounds", type=shared.whole_above_zero, metavar="N", help="inputs in each hunt")


def run(options: argparse.Namespace) -> int:
    from refute.models.methods.prompts import Prompts
    from refute.workflows.generate.plan import Plan

    sampling, prompts = model_flags.sampling_of(options), Prompts.load(options.prompts)
    reasoning = model_flags.is_reasoning(options)
    given = {name: getattr(options, name, None) for name in OPTIONS}
    method = METHODS[options.method].with_options(given, prefix="--")
    plan = Plan(options.model, method, sampling, prompts, reasoning)
    if options.dry_run:
        _dry_run(plan, options)
    else:
        shared.check_output(options.pred_path, "--pred_path", tasks=options.tasks)
        _show_summary(_generate(plan, options), options)
    return 0


def _generate(plan: "Plan", options: argparse.Namespace) -> "Tally":
    """The slow set-up stays outside the event loop, where Ctrl-C would have to wait for it."""
    import asyncio

    from refute.workers.evaluator import Evaluator
    from refute.workers.session import Session
    from refute.workflows.generate.ask_model import RunOptions, generate_predictions

    client = model_flags.client_of(options, options.concurrency)
    machine = shared.machine_of(options)
    tasks = shared.tasks_of(options, machine)
    if not tasks:
        raise InputError(f"{tasks.source}: no task is selected")
    amounts = (options.n_attempts, options.concurrency, options.max_cost, options.price)
    chosen = RunOptions(options.pred_path, options.overwrite, *amounts)
    with contextlib.ExitStack() as stack:
        session = None
        if plan.method.needs_workbench:
            session = stack.enter_context(Session(machine, Settings(), options.jobs))
            session.call(Evaluator.describe)  # fails before any money is spent
        show = stack.enter_context(progress("Asking"))

        async def ask() -> "Tally":
            async with contextlib.AsyncExitStack() as running:
                task = asyncio.current_task()
                # SIGTERM cancels, since an exception could land between a reply and its journaling.
                if task and threading.current_thread() is threading.main_thread():
                    cancel = partial(task.get_loop().call_soon_threadsafe, task.cancel)
                    before = signal.signal(signal.SIGTERM, lambda *_: cancel())
                    running.callback(signal.signal, signal.SIGTERM, before)
                await running.enter_async_context(client)
                return await generate_predictions(plan, tasks, client, session, chosen, show)

        try:
            return asyncio.run(ask())
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None


def _show_summary(tally: "Tally", options: argparse.Namespace) -> None:
    from refute.storage.atomic import is_stream

    # The predictions may be on standard output themselves, and must stay JSON there.
    streamed = is_stream(options.pred_path)
    tell = warn if streamed else say
    headline = warn if streamed else partial(say, style="bold")
    left = tally.total - tally.done
    headline(f"{tally.done:,} of {count(tally.total, 'attempt')} made: {tally.usage.describe()}")
    if tally.reused:
        tell(f"{tally.reused:,} came from earlier starts, and are in those figures.")
    if tally.no_answer:
        tell(f"{tally.no_answer:,} held no answer, and will count as no_answer.")
    for adjustment, attempts in tally.adjustments.items():
        tell(f"In {count(attempts, 'attempt')}, {one_line(adjustment)}.")
    if left and tally.unanswered:
        raise MachineError(
            f"{count(left, 'attempt')} left to do, since requests got no answer. The same command "
            f"asks for those alone. The first was for {one_line(tally.unanswered)}"
        )
    if left:
        warn(f"Stopped at --max_cost, with {count(left, 'attempt')} left to do. Raise it to go on.")
    if tally.done and not streamed:
        judge = ["refute", "eval", "--pred_path", str(options.pred_path)]
        judge += [] if options.tasks == shared.DEFAULT_TASKS else ["--tasks", options.tasks]
        say(f"Predictions are in {options.pred_path}. To judge them: {shlex.join(judge)}")


def _dry_run(plan: "Plan", options: argparse.Namespace) -> None:
    tasks = shared.tasks_of(options, shared.machine_of(options))
    openings = [opening for task in tasks.values() if (opening := plan.opening(task))]
    for message in openings[0] if openings else ():
        say(f"--- {message.role} ---", "bold")
        say(message.content.rstrip() + "\n")
    if openings and plan.shown_tools:
        say("--- tools ---", "bold")
        say(plan.shown_tools + "\n")
    characters = sum(len(message.content) for opening in openings for message in opening)
    characters += len(plan.shown_tools) * len(openings)
    tokens = round(characters / CHARACTERS_PER_TOKEN) * options.n_attempts
    attempts = count(len(openings) * options.n_attempts, "attempt")
    cost = f" (${tokens * options.price[0] / 1e6:,.2f})" if options.price else ""
    say(f"{attempts} would send about {tokens:,} input tokens{cost}. Nothing was sent.", "bold")
    if plan.method.needs_workbench:
        say("That is for the first turn. Each later turn sends the conversation again.")
    if seconds := plan.method.options.get("hunt_timeout"):
        say(f"Each attempt then hunts for up to {seconds:g} s of CPU time, which costs no tokens.")
