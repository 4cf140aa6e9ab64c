"""`refute hunt SOLUTION`: reads the files, hunts, and saves what is found."""

import argparse
import asyncio
import math
import os
from itertools import count
from pathlib import Path

from refute.cli import model_flags
from refute.cli import options as shared
from refute.cli.render.hunt import as_argument, show_failure, show_nothing
from refute.cli.render.terminal import one_line, progress, warn
from refute.core.errors import InputError, MachineError
from refute.core.program import Program
from refute.core.settings import Settings
from refute.languages.registry import language_of
from refute.models.chat import Unanswered
from refute.sandbox.faults import stopping_on_fault
from refute.search.hunt.options import Progress
from refute.storage.atomic import check_writable, is_free, replace_file
from refute.tasks.sources import user_files
from refute.tasks.sources.user_files import UserFiles, answer_file
from refute.workers.evaluator import Evaluator
from refute.workflows.hunt.check_user_files import FileChecks
from refute.workflows.hunt.model_written_tools import write_missing_tools
from refute.workflows.hunt.one_solution import hunt_one

_EXIT_FOUND = 1
_SOURCES = ("solution", "reference", "validator", "generator")


def hunt_solution(options: argparse.Namespace, settings: Settings) -> int:
    given = _read(options)
    _check_outputs(options)
    with Evaluator(shared.machine_of(options), settings) as evaluator:
        evaluator.describe()
        with stopping_on_fault():
            files = _with_model_tools(evaluator, given, options) if options.model else given
        with progress("Hunting") as show:

            def watch(now: Progress) -> None:
                total = max(math.ceil(options.timeout), 2)
                # The first and the last step would each be logged, as a start and an end.
                done = min(max(int(now.seconds), 1), total - 1)
                show(done, total, f"{now.doing}, {now.rounds:,} inputs")

            result = hunt_one(FileChecks(evaluator, files), given, options.timeout, watch)
    if not (found := result.progress.found):
        show_nothing(result.progress, files)
        if result.progress.interrupted:
            raise KeyboardInterrupt
        return 0
    content = (found.input or "").encode()
    path = options.output_path or _free_name("counterexample", ".in", content)
    _save(content, path)
    show_failure(result, given, files, path, _replay_flags(options))
    return _EXIT_FOUND


def _replay_flags(options: argparse.Namespace) -> list[str]:
    """The flags that decide how programs run and outputs compare."""
    values = {name: getattr(options, name) for name in ("statement", "tolerance", "cxx", "python")}
    values["checker"] = None if options.checker == Settings.checker else options.checker
    given = ((name, value) for name, value in values.items() if value is not None)
    return [word for name, value in given for word in (f"--{name}", as_argument(value))]


def _check_outputs(options: argparse.Namespace) -> None:
    output, examples = options.output_path, options.example or ()
    sources = (getattr(options, name) for name in (*_SOURCES, "statement", "spec"))
    for path in filter(None, (*sources, *examples, *map(answer_file, examples))):
        if output and os.path.isfile(output) and output.samefile(path):
            raise InputError(f"{output}: --output_path would overwrite a file that the hunt reads")
    check_writable(output or _free_name("counterexample", ".in"))
    if options.model:  # its programs are saved here
        check_writable(_free_name("model_validator", ".py"))


def _read(options: argparse.Namespace) -> UserFiles:
    if options.model and not (options.statement and options.example):
        raise InputError("--model needs --statement, and an --example to try its programs on")
    if not (options.example or options.generator or options.validator or options.spec):
        raise InputError("give an --example, so that the hunt knows what an input looks like")
    solution = user_files.read_source(options.solution)
    paths = (getattr(options, name) for name in _SOURCES[1:])
    reference, validator, generator = (path and user_files.read_source(path) for path in paths)
    examples = user_files.read_examples(options.example or ())
    statement = user_files.read_text(options.statement) if options.statement else ""
    spec = user_files.read_text(options.spec) if options.spec else ""
    if options.spec and not spec.strip():
        raise InputError(f"{options.spec}: the spec is empty")
    return UserFiles(
        solution,
        reference,
        validator,
        generator,
        examples,
        statement,
        options.tolerance,
        spec=spec,
        spec_name=str(options.spec or ""),
        shrinks=not options.no_shrink,
    )


def _with_model_tools(
    evaluator: Evaluator, files: UserFiles, options: argparse.Namespace
) -> UserFiles:
    client = model_flags.client_of(options)
    FileChecks(evaluator, files).answered_examples()  # check the user's files before paying

    def on_written(part: str, written: Program | str) -> str:
        what = part.replace("_", " ")
        if isinstance(written, str):
            warn(f"The model wrote no {what} that passes: {one_line(written)}")
            return ""
        language, code = language_of(written.lang), written.code.encode()
        path = _free_name(f"model_{part}", language.suffixes[0] if language else "", code)
        _save(code, path)
        warn(f"The model's {what} passes the examples, and is saved as {path}")
        return str(path)

    async def ask() -> UserFiles:
        async with client:
            return await write_missing_tools(evaluator, files, client.ask, on_written)

    try:
        return asyncio.run(ask())
    except Unanswered as error:
        raise MachineError(f"the model did not answer: {error}") from None


def _free_name(stem: str, suffix: str, content: bytes | None = None) -> Path:
    """The first numbered name that is unused, or that already holds this content."""
    paths = (Path(f"{stem}{f'-{n}' if n > 1 else ''}{suffix}") for n in count(1))
    return next(path for path in paths if is_free(path, content))


def _save(content: bytes, path: Path) -> None:
    with replace_file(path) as file:
        file.write(content)
