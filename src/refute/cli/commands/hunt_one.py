"""`refute hunt SOLUTION`: reads the files, hunts, and saves what is found."""

import argparse
import math
import os
import shlex
from dataclasses import replace
from itertools import count
from pathlib import Path

from refute.cli import model_flags
from refute.cli import options as shared
from refute.cli.render.hunt import (
    as_argument,
    show_failure,
    show_nothing,
    show_set_aside,
    show_spec,
)
from refute.cli.render.hunt_json import show_json
from refute.cli.render.terminal import one_line, progress, warn
from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.settings import Settings
from refute.languages.registry import language_of
from refute.sandbox.faults import stopping_on_fault
from refute.search.hunt.options import Progress
from refute.storage.atomic import check_writable, is_free, is_stream, replace_file
from refute.storage.text import encodable
from refute.tasks.sources.example_files import answer_file, input_files
from refute.tasks.sources.user_files import UserFiles
from refute.workers.evaluator import Evaluator
from refute.workflows.hunt.check_user_files import FileChecks
from refute.workflows.hunt.model_written_tools import write_missing_tools
from refute.workflows.hunt.one_solution import HuntResult, hunt_one
from refute.workflows.hunt.request import HuntRequest, other_languages
from refute.workflows.hunt.result import report_of, several_answers, skipped
from refute.workflows.hunt.user_checker import why_undecided
from refute.workflows.hunt.user_task import with_own_limits
from refute.workflows.hunt.with_spec import choose_spec

_EXIT_FOUND = 1
_PROGRAMS = ("solution", "reference", "validator", "generator", "checker_file", "interactor")
_READ = (*_PROGRAMS, "statement", "spec")
_REPLAYED = ("interactor", "statement", "tolerance", "time_limit", "memory_limit", "cxx", "python")
# With every {seed} filled in, the arguments still fit in one request to the sandbox.
_MAX_ARGUMENT_BYTES = 4000


def hunt_solution(options: argparse.Namespace, settings: Settings) -> int:
    given = _read(options)
    _check_outputs(options)
    with Evaluator(shared.machine_of(options), with_own_limits(settings, given)) as evaluator:
        evaluator.describe()
        with stopping_on_fault():
            files = _with_model_tools(evaluator, given, options) if options.model else given
        with progress("Hunting") as show:

            def watch(now: Progress) -> None:
                total = max(math.ceil(options.timeout), 2)
                # The first and the last step would each be logged, as a start and an end.
                done = min(max(int(now.seconds), 1), total - 1)
                show(done, total, f"{now.doing}, {now.rounds:,} inputs")

            checks = FileChecks(evaluator, files)
            result = hunt_one(checks, given, options.timeout, watch, options.jobs)
    return _report(result, given, files, options)


def _report(
    result: HuntResult, given: UserFiles, used: UserFiles, options: argparse.Namespace
) -> int:
    report = report_of(result, given, used)
    if not (found := result.progress.found):
        for warning in skipped(result, used):
            warn(f"Warning: {warning}")
        if options.json:
            show_json(report)
        else:
            show_spec(result)
            show_nothing(result.progress, used)
            if doubted := result.progress.set_aside:
                content = (doubted.input or "").encode()
                _save(content, path := _free_name("doubtful", ".in", content))
                show_set_aside(result.progress, path)
        if result.progress.interrupted:
            raise KeyboardInterrupt
        return 0
    content, words = (found.input or "").encode(), why_undecided(found, used)
    path = _free_name("difference" if words else "counterexample", ".in", content)
    path = path if words else options.output_path or path
    _save(content, path)
    spec_path = _save_spec(result.spec, path) if result.spec and not words else None
    if options.json:
        show_json(report, path, spec_path)
    if words:
        where = result.failed_example or f"the input saved as {path}"
        raise InputError(
            f"{used.solution.name} gives another output than expected on {where}, but "
            f"{several_answers(one_line(words))}"
        )
    if not options.json:
        show_failure(result, given, used, path, _replay_flags(options), spec_path)
    return _EXIT_FOUND


def _save_spec(spec: str, find: Path) -> Path:
    """Beside the find, and never over a spec that the user may have corrected."""
    stem = "counterexample" if is_stream(find) else str(find.with_suffix(""))
    path = _free_name(stem, ".spec", spec.encode())
    _save(spec.encode(), path)
    return path


def _replay_flags(options: argparse.Namespace) -> list[str]:
    """The flags that decide how programs run and outputs compare."""
    values = [(name, getattr(options, name)) for name in _REPLAYED]
    values.append(("checker", options.checker_file or options.chosen_rule))
    values += [("include", folder) for folder in options.include or ()]
    given = ((name, value) for name, value in values if value is not None)
    return [word for name, value in given for word in (f"--{name}", as_argument(value))]


def _check_outputs(options: argparse.Namespace) -> None:
    output, named = options.output_path, input_files(options.example or (), options.solution)
    examples = [path for path in named if os.path.exists(path)]
    sources = (getattr(options, name) for name in _READ)
    for path in filter(None, (*sources, *examples, *map(answer_file, examples))):
        if output and os.path.isfile(output) and output.samefile(path):
            raise InputError(f"{output}: --output_path would overwrite a file that the hunt reads")
    check_writable(output or _free_name("counterexample", ".in"))
    if options.model:  # its programs are saved here
        check_writable(_free_name("model_validator", ".py"))


def _read(options: argparse.Namespace) -> UserFiles:
    request = HuntRequest(
        options.solution,
        options.reference,
        options.validator,
        options.generator,
        options.checker_file,
        options.interactor,
        examples=options.example or (),
        statement=options.statement or "",
        spec=options.spec or "",
        include=shared.include_folders(options),
        tolerance=options.tolerance,
        time_limit=options.time_limit,
        memory_limit=options.memory_limit,
        has_one_answer=bool(options.chosen_rule),
    )
    files = request.read()
    if options.model and files.interactor:
        raise InputError("--model cannot write the programs of an interactive problem")
    if options.model and not (files.statement and files.examples):
        raise InputError("--model needs --statement, and an --example to try its programs on")
    request.require_inputs(files)
    files = replace(files, shrinks=not options.no_shrink, generator_args=_generator_args(options))
    for warning in other_languages(files):
        warn(warning)
    return files


def _generator_args(options: argparse.Namespace) -> tuple[str, ...]:
    if (text := options.generator_args) is None:
        return UserFiles.generator_args
    if not options.generator:
        raise InputError("--generator_args needs a --generator")
    if len(os.fsencode(text)) > _MAX_ARGUMENT_BYTES:
        raise InputError(f"--generator_args is longer than {_MAX_ARGUMENT_BYTES:,} bytes")
    try:
        return tuple(shlex.split(encodable(text)))
    except ValueError as error:
        raise InputError(f"--generator_args: {str(error).lower()}") from None


def _with_model_tools(
    evaluator: Evaluator, files: UserFiles, options: argparse.Namespace
) -> UserFiles:
    client = model_flags.client_of(options)
    # The user's files are checked before any request is paid for.
    examples = FileChecks(evaluator, files).answered_examples()
    if files.spec:
        choose_spec(files, examples, ())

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

    def on_no_spec(why: str) -> None:
        warn(f"The model wrote no spec that passes: {one_line(why)}")

    return model_flags.run_asking(
        client, lambda ask: write_missing_tools(evaluator, files, ask, on_written, on_no_spec)
    )


def _free_name(stem: str, suffix: str, content: bytes | None = None) -> Path:
    """The first numbered name that is unused, or that already holds this content."""
    paths = (Path(f"{stem}{f'-{n}' if n > 1 else ''}{suffix}") for n in count(1))
    return next(path for path in paths if is_free(path, content))


def _save(content: bytes, path: Path) -> None:
    with replace_file(path) as file:
        file.write(content)
