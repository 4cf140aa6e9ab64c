"""`refute.hunt` and `refute.shrink`."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Unpack

from refute.api import arguments
from refute.api.arguments import ExampleArgument, InputArgument, ProgramArgument, TextArgument
from refute.api.options import (
    Checked,
    HuntOptions,
    RunOptions,
    ShrinkOptions,
    checked,
    with_keywords,
)
from refute.core.attempt import Hunt
from refute.core.errors import InputError
from refute.core.fields import reworded
from refute.core.settings import Settings
from refute.core.task import Task
from refute.inputs.spec.spec import Spec
from refute.sandbox.cores import usable_cores
from refute.search.hunt.hunter import MAX_SHRINKING_SECONDS
from refute.workers.pool import call_alone
from refute.workflows.hunt import worker_jobs
from refute.workflows.hunt.request import HuntRequest, other_languages
from refute.workflows.hunt.result import HuntReport
from refute.workflows.hunt.user_task import with_own_limits

_PARTS = ("reference", "statement", "examples", "validator", "spec")
_PROGRAMS = ("reference", "validator", "generator", "checker", "interactor")
_RULES = ("fair", "exact")
_FOR_A_TASK = RunOptions.__annotations__.keys() - {"time_limit"}


def hunt(
    solution: ProgramArgument | Task,
    *,
    reference: ProgramArgument | None = None,
    statement: TextArgument | None = None,
    examples: Iterable[ExampleArgument] | InputArgument | None = None,
    validator: ProgramArgument | None = None,
    spec: Spec | TextArgument | None = None,
    timeout: float = Hunt.timeout,
    **options: Unpack[HuntOptions],
) -> HuntReport:
    """Search for up to `timeout` seconds for an input on which the solution fails, and shrink it.

    A program is a path or a Program. A statement, a spec or an example is text or a pathlib.Path,
    and an example may be an (input, output) pair. A Task brings all of these itself. A find is
    `confirmed` with a reference and either a validator or a spec, or on an example with an output.
    The options are flags of `refute hunt`. Raises InputError if an argument is at fault.
    """
    parts = _parts(reference, statement, examples, validator, spec)
    with reworded(with_keywords):
        values = checked(options, timeout, [*parts, *HuntOptions.__annotations__])
        return _run(solution, None, {**parts, **options}, values)


def shrink(
    solution: ProgramArgument | Task,
    input: InputArgument,
    *,
    reference: ProgramArgument | None = None,
    statement: TextArgument | None = None,
    examples: Iterable[ExampleArgument] | InputArgument | None = None,
    validator: ProgramArgument | None = None,
    spec: Spec | TextArgument | None = None,
    timeout: float = MAX_SHRINKING_SECONDS,
    **options: Unpack[ShrinkOptions],
) -> HuntReport:
    """Make an input on which the solution fails as small as it can be while it stays valid.

    The input is text, bytes or a pathlib.Path. The rest is as for `hunt`, but no example is needed.
    Raises InputError too if the input is invalid, or if the solution does not fail on it.
    """
    parts = _parts(reference, statement, examples, validator, spec)
    with reworded(with_keywords):
        values = checked(options, timeout, [*parts, *ShrinkOptions.__annotations__])
        return _run(solution, arguments.given_input(input), {**parts, **options}, values)


def _parts(*values: object) -> dict[str, object]:
    return dict(zip(_PARTS, values, strict=True))


def _run(
    solution: object, given: bytes | None, keywords: dict[str, Any], values: Checked
) -> HuntReport:
    keywords = {name: value for name, value in keywords.items() if value is not None}
    rule = keywords.pop("checker") if keywords.get("checker") in _RULES else None
    settings = Settings(max_rounds=values.max_rounds, seed=values.seed, checker=rule or "fair")
    rest = given, values.timeout, values.jobs or usable_cores()
    if isinstance(solution, Task):
        for name in sorted(keywords.keys() - _FOR_A_TASK):
            raise InputError(f"`{name}` cannot go with a Task, which has its own parts and limits")
        task = replace(solution, row={})  # the row may be impossible to pickle
        return _for_python(call_alone(values.machine, settings, worker_jobs.on_task, task, *rest))
    request = replace(_request(solution, keywords, values), has_one_answer=bool(rule))
    files = request.read()
    if given is None:
        request.require_inputs(files)
    settings = with_own_limits(settings, files)
    report = call_alone(values.machine, settings, worker_jobs.on_files, files, *rest)
    return _for_python(replace(report, warnings=(*report.warnings, *other_languages(files))))


def _request(solution: object, keywords: Mapping[str, Any], values: Checked) -> HuntRequest:
    main = arguments.program("solution", solution)
    others: dict[str, Any] = {
        name: arguments.program(name, keywords[name]) for name in _PROGRAMS if name in keywords
    }
    folders = arguments.listed("include", keywords.get("include"))
    include = [arguments.path("include", each) for each in folders]
    for folder in (each for each in include if not os.path.isdir(each)):
        raise InputError(f"include: {folder} is not a folder")
    return HuntRequest(
        main,
        **others,
        examples=arguments.examples(keywords.get("examples")),
        statement=arguments.text("statement", keywords.get("statement", "")),
        spec=arguments.spec(keywords.get("spec", "")),
        include=include,
        tolerance=values.tolerance,
        time_limit=values.time_limit,
        memory_limit=values.memory_limit,
    )


def _for_python(report: HuntReport) -> HuntReport:
    assumptions, warnings = (
        tuple(map(with_keywords, each)) for each in (report.assumptions, report.warnings)
    )
    return replace(report, assumptions=assumptions, warnings=warnings)
