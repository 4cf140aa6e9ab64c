"""The tools `stress` and `shrink`: a hunt on one solution, with the agent's reference."""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from refute.core.errors import InputError
from refute.core.fields import reworded
from refute.core.task import Task
from refute.core.verdict import cut
from refute.inputs.spec.spec import Spec
from refute.judge.prepared import PreparedTask
from refute.judge.problem_limits import ProblemLimits
from refute.sandbox.faults import Stalled
from refute.sandbox.run import Status
from refute.search.hunt.options import Progress
from refute.tasks.sources.user_files import ExampleFile, Source
from refute.workers.evaluator import Evaluator
from refute.workflows.hunt.check_user_files import FileChecks
from refute.workflows.hunt.one_input import shrink_one
from refute.workflows.hunt.one_solution import HuntResult, hunt_one
from refute.workflows.hunt.result import report_of
from refute.workflows.hunt.user_task import NOTHING, limits_of
from refute.workflows.tools import handles
from refute.workflows.tools.call import Call
from refute.workflows.tools.public_task import HIDDEN_CHECKER, objection_to, with_running_target
from refute.workflows.tools.with_brute import brute_limits, with_brute

# The first difference is in `info`, so the outputs need only show what they look like.
_MAX_OUTPUT_CHARACTERS = 300
_MAX_NOTES = 6
_MAX_NOTE_CHARACTERS = 300
# The hunt's advice names flags. An agent has an argument for some, and nothing for the others.
_NO_SUCH_ARGUMENT = re.compile(r"\n.* --(?:include|python)\.|, or --checker fair [^.]*")
_FLAG = re.compile(r"(?<= )(?:an )?--(checker|spec|example)\b(?: FILE)?")


def stress(evaluator: Evaluator, report: Callable[[str], None], call: Call) -> dict[str, Any]:
    checks = _checks(evaluator, call)
    files = checks.files
    if not (files.examples or files.spec or files.validator or files.generator):
        raise InputError('give "examples", a "spec", a "validator" or a statement with an example')
    with reworded(_without_flags):
        result = hunt_one(checks, files, call.timeout, _reporting(report), jobs=1)
    return _shown(result, checks, call)


def shrink(evaluator: Evaluator, report: Callable[[str], None], call: Call) -> dict[str, Any]:
    given, checks = call.needed_input(), _checks(evaluator, call)
    with reworded(_without_flags):
        result = shrink_one(checks, checks.files, given, call.timeout, _reporting(report))
    return _shown(result, checks, call)


@dataclass(frozen=True)
class _OwnChecks(FileChecks):
    @cached_property
    def problem_limits(self) -> ProblemLimits:
        """A statement cannot lift the limits that hold for every program."""
        own, usual = limits_of(self.files), self.evaluator.settings.solution_limits
        needed = own.with_margins(usual)
        if needed.seconds > usual.seconds:
            own = replace(own, seconds=None)
        return replace(own, memory_bytes=None) if needed.memory_bytes > usual.memory_bytes else own


@dataclass(frozen=True)
class _TaskChecks(FileChecks):
    """The agent's programs, with a public task's validators and its rule for outputs."""

    public: Task

    def task(self, examples: tuple[ExampleFile, ...]) -> Task:
        own = super().task(examples)
        programs: dict[str, Any] = {"target": own.target, "reference": own.reference}
        return replace(
            self.public,
            **programs,
            validators=self.public.validators or own.validators,
            examples=own.examples,
            custom_checker=own.custom_checker,
        )

    def objection(self, given: bytes) -> str | None:
        return objection_to(self.evaluator, self.public, given)

    def prepared(self, task: Task) -> PreparedTask:
        if not (brute := self.files.reference):
            return super().prepared(task)
        return with_brute(self.evaluator, task, brute.program)

    def answered_by(self, reference: Source, example: ExampleFile, blame: str) -> ExampleFile:
        """A brute force is often too slow for an example, and still of use on small inputs."""
        limits = brute_limits(self.evaluator.settings.solution_limits)
        with contextlib.suppress(Stalled):
            run = self._run_solution(self.build(reference), example.given, limits)
            if example.answer and run.status in (Status.TIME_LIMIT, Status.MEMORY_LIMIT):
                return example
        return super().answered_by(reference, example, blame)

    def passes_quickly(self, example: ExampleFile) -> bool:
        """The target gave the examples' answers, though perhaps not in its plainest build."""
        return self.files.solution.program == self.public.target or super().passes_quickly(example)

    @cached_property
    def _validator(self) -> None:
        return None


def _checks(evaluator: Evaluator, call: Call) -> FileChecks:
    evaluator = evaluator.with_seed(call.seed)
    if not (task := call.task):
        call.needed_program("solution")
        return _OwnChecks(evaluator, call.files)
    prepared = with_running_target(evaluator, task)
    narrower = Spec.parse(call.files.spec, call.files.spec_name) if call.files.spec else None
    inputs = enumerate(map(str.encode, prepared.calibration.inputs), start=1)
    # Scraped answers are often damaged, and a target is known to pass its examples.
    examples = tuple(
        ExampleFile(f"number {number}", given, prepared.run_target(given).output)
        for number, given in inputs
        if not (narrower and narrower.check(given))
    )
    files = replace(
        call.files,
        solution=call.program or Source("the solution", prepared.target_program),
        validator=Source("the validator", NOTHING),
        examples=examples,
        spec=call.files.spec or task.spec,
    )
    return _TaskChecks(evaluator, files, task)


def _without_flags(text: str) -> str:
    return _FLAG.sub(r'"\1"', _NO_SUCH_ARGUMENT.sub("", text)).replace('"example"', '"examples"')


def _reporting(report: Callable[[str], None]) -> Callable[[Progress], None]:
    """A hunt takes hundreds of turns a second, and only what differs by the second is sent."""
    last: object = None

    def on_progress(now: Progress) -> None:
        nonlocal last
        if last != (last := (now.doing, int(now.seconds))):
            report(f"{now.doing}, {now.rounds:,} inputs")

    return on_progress


def _shown(result: HuntResult, checks: FileChecks, call: Call) -> dict[str, Any]:
    found = report_of(result, checks.files)
    shown: dict[str, Any] = {"found": found.found}
    notes = [*found.warnings, *filter(None, [found.hint, found.timing]), *found.guesses]
    if found.input is not None:
        given = found.input.encode()
        texts = {"reference_output": found.expected, "solution_output": found.actual}
        shown |= {"reason": str(found.reason), "info": cut(found.info or "")}
        shown |= handles.shown_input(checks.evaluator.runtime.cache, given)
        shown |= {k: cut(v, _MAX_OUTPUT_CHARACTERS) for k, v in texts.items() if v is not None}
        if call.task:
            notes[:0] = _notes_on_task(checks, call.task, given)
        else:
            shown["confirmed"] = found.confirmed
    if found.set_aside is not None:
        doubtful = handles.shown_input(checks.evaluator.runtime.cache, found.set_aside.encode())
        shown["fails_on_probably_invalid"] = doubtful
    if found.unreached_lines:
        notes.append(f"Lines never reached: {', '.join(map(str, found.unreached_lines))}")
    shown |= {"spec": cut(found.spec)} if found.spec else {}
    shown |= {"inputs_tried": found.rounds, "seconds": round(found.seconds, 1)}
    short = [cut(_without_flags(each), _MAX_NOTE_CHARACTERS) for each in notes[:_MAX_NOTES]]
    return shown | ({"notes": short} if short else {})


def _notes_on_task(checks: FileChecks, task: Task, given: bytes) -> Iterator[str]:
    if objection := checks.objection(given):  # the agent's spec took the place of the task's
        yield f"This input is not valid for the task: {objection}"
    if task.checker == HIDDEN_CHECKER and not checks.files.checker:
        yield "The task has a checker, which no tool runs. An output that differs may be right too."
