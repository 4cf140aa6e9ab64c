"""What the tools do in a worker, but for the two in comparing.py. An InputError is the agent's."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from refute.core.digest import digest
from refute.core.errors import InputError
from refute.core.fields import MAX_INPUT_CHARACTERS
from refute.core.task import Example, Task
from refute.core.verdict import MAX_TEXT_CHARACTERS, cut
from refute.inputs.spec.spec import Spec
from refute.judge.fingerprint import fingerprint
from refute.judge.unjudged import Unjudged
from refute.judge.validation import not_text
from refute.languages.builds import Role
from refute.sandbox.faults import BuildFailed, Stalled
from refute.sandbox.run import Status
from refute.storage.cache import Entry
from refute.workers.evaluator import AttemptFailed, Evaluator, reading_attempts_output
from refute.workflows.hunt.blame import blaming_files
from refute.workflows.hunt.check_user_files import FileChecks
from refute.workflows.spec import derivation
from refute.workflows.tools import handles
from refute.workflows.tools.call import Call
from refute.workflows.tools.public_task import objection_to, with_running_target

Report = Callable[[str], None]

_NO_VALIDATOR = "this task's validator cannot be run here, so go by the statement"


def run_program(evaluator: Evaluator, report: Report, call: Call) -> dict[str, Any]:
    runtime, usual = evaluator.runtime, evaluator.settings.solution_limits
    limits = replace(usual, output_bytes=min(usual.output_bytes, MAX_INPUT_CHARACTERS))
    try:
        report("building")
        if call.task and not call.program:
            build = with_running_target(evaluator, call.task).target
        else:
            build = runtime.build(call.needed_program("code").program, Role.BRUTE_FORCE)
        report("running")
        run = runtime.run(build, call.given or b"", limits)
    except BuildFailed as error:
        return {"status": "compile_error", "errors": cut(str(error))}
    except Stalled:
        return {"status": Status.TIME_LIMIT.name.lower()}
    shown: dict[str, Any] = {"status": run.status.name.lower(), "output": cut(run.output)}
    if len(run.output) > MAX_TEXT_CHARACTERS:
        shown["output_handle"] = handles.store(runtime.cache, run.output)
    if run.status is Status.CRASH:
        shown["exit_code"] = run.exit_code
    if errors := run.errors.strip():
        shown["errors"] = errors[-MAX_TEXT_CHARACTERS:]
    return shown | {"seconds": round(run.seconds, 2), "megabytes": run.peak_bytes >> 20}


def check_input(evaluator: Evaluator, report: Report, call: Call) -> dict[str, Any]:
    given, files = call.needed_input(), call.files
    if call.task:
        try:
            return _validity(objection_to(evaluator, call.task, given))
        except Unjudged:
            raise InputError(_NO_VALIDATOR) from None
    if not (files.spec or files.validator):
        raise InputError('give a "spec", which derive_spec makes, or a "validator"')
    spec = Spec.parse(files.spec, files.spec_name) if files.spec else None
    objection = not_text(given) or (spec and spec.check(given))
    return _validity(objection or FileChecks(evaluator, files).objection(given))


def check_submission(evaluator: Evaluator, report: Report, call: Call) -> dict[str, Any]:
    """A generator gets the seed that `refute eval` gives it by default."""
    assert call.task
    try:
        if call.program:
            generator = call.program.program
            build = evaluator.build(generator, Role.GENERATOR)
            given = evaluator.generate(build, evaluator.seed_for(generator, 0))
        else:
            given = call.needed_input()
        with reading_attempts_output():
            return _validity(objection_to(evaluator, call.task, given))
    except AttemptFailed as failure:
        return _validity(failure.verdict.info)
    except Unjudged:  # the task's fault, which the agent cannot mend
        return {"valid": None, "note": "the task's validator cannot be run, so it is not checked"}


def _validity(objection: object) -> dict[str, Any]:
    return {"valid": False, "objection": cut(str(objection))} if objection else {"valid": True}


def derive_spec(evaluator: Evaluator, report: Report, call: Call) -> dict[str, Any]:
    report("learning the input")
    if call.task:
        return _spec_of_task(evaluator, call.task)
    files = call.files
    if not (files.examples or files.validator):
        raise InputError('give "examples", a "validator" or a statement with an example')
    examples = tuple(Example(each.given.decode(), "") for each in files.examples)
    task = Task("the problem", None, None, (), examples=examples, statement=files.statement)
    with blaming_files():
        task = derivation.with_user_validator(evaluator, task, files) if files.validator else task
        return _derived(evaluator, task)


def _spec_of_task(evaluator: Evaluator, task: Task) -> dict[str, Any]:
    """Learning from a validator takes seconds, and agents ask again and again."""
    if task.spec:
        return {"spec": task.spec}
    try:
        objection_to(evaluator, task, b"")
    except Unjudged:
        task = replace(task, validators=())
    runtime = evaluator.runtime
    key = digest("spec", fingerprint(runtime), task, evaluator.settings.seed)
    return dict(
        runtime.cache.get_or_make(key, lambda: Entry(notes=_derived(evaluator, task))).notes
    )


def _derived(evaluator: Evaluator, task: Task) -> dict[str, Any]:
    notes: list[str] = []
    spec = derivation.choose_spec(task, None, evaluator, notes.append)
    return {"spec": str(spec)} | ({"notes": notes} if notes else {})


def sample_inputs(evaluator: Evaluator, report: Report, call: Call) -> dict[str, Any]:
    text = call.files.spec or (call.task and _spec_of_task(evaluator, call.task)["spec"])
    if not text:
        raise InputError('"spec" is empty')
    samples = []
    for sample in Spec.parse(text, call.files.spec_name).sample(call.count, call.seed):
        samples.append(handles.shown_input(evaluator.runtime.cache, given := sample.encode()))
        if call.task and call.task.validators:
            samples[-1] |= check_input(evaluator, report, replace(call, given=given))
    return {"inputs": samples}
