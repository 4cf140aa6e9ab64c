"""What the paper's agent and the repair of a search run in a worker."""

from collections.abc import Iterator
from dataclasses import replace

from refute.core.program import Program
from refute.core.task import Task
from refute.core.verdict import cut
from refute.judge.calibration import Case, valid_cases
from refute.judge.comparison import Comparison
from refute.judge.tidy import unix_lines
from refute.judge.unjudged import Unjudged
from refute.judge.validation import Validators
from refute.languages.builds import Role
from refute.languages.registry import language_of
from refute.models.methods.formatting import show_output
from refute.models.methods.workbench import Execution
from refute.sandbox.faults import BuildFailed, Stalled
from refute.sandbox.run import Status
from refute.search.stress.generator_inputs import round_seed
from refute.workers.evaluator import AttemptFailed, Evaluator, reading_attempts_output

# A generator that fails in one round of ten is caught with a chance of 96%.
_TRIAL_ROUNDS = 30
# A slow generator gets fewer rounds, so that the conversation is not held up.
_MAX_TRIAL_SECONDS = 10


def execute(evaluator: Evaluator, program: Program, given: bytes, role: Role) -> Execution:
    """Build and run a program. The status is the original tool's, and the output is uncut."""
    if not language_of(program.lang):
        return Execution("INVALID_LANGUAGE", "")
    runtime = evaluator.runtime
    try:
        run = runtime.run(runtime.build(program, role), given, evaluator.settings.solution_limits)
    except BuildFailed as error:
        return Execution("COMPILE_ERROR", str(error))
    except Stalled:
        return Execution("TIME_LIMIT_EXCEEDED", "")
    output = run.output.decode(errors="replace")
    if run.ok:
        return Execution("OK", output)
    if run.status is Status.TIME_LIMIT:
        return Execution("TIME_LIMIT_EXCEEDED", "")
    words = (run.errors or output) if run.status is Status.CRASH else f"It {run.describe()}"
    return Execution("RUNTIME_ERROR", words, run.exit_code)


def run_code(evaluator: Evaluator, program: Program, input_printer: Program | None) -> Execution:
    given = Execution("OK", "")
    if input_printer:
        given = execute(evaluator, input_printer, b"", Role.BRUTE_FORCE)
    if given.status != "OK":
        return replace(given, output=cut(f"input_print failed: {given.output}"))
    ran = execute(evaluator, program, given.output.encode(), Role.BRUTE_FORCE)
    return Execution(ran.status, cut(ran.output), 0 if ran.status == "OK" else ran.return_code)


def submission_objection(evaluator: Evaluator, task: Task, generator: Program) -> str | None:
    try:
        build = evaluator.build(generator, Role.GENERATOR)
        given = evaluator.generate(build, evaluator.seed_for(generator, 0))
        with reading_attempts_output():
            return _validators(evaluator, task).objection(unix_lines(given))
    except AttemptFailed as failure:
        return cut(failure.verdict.info)
    except Unjudged:  # the task's fault, which the model cannot mend
        return None


def search_objections(
    evaluator: Evaluator, task: Task, generator: Program, brute: Program
) -> list[str]:
    objections = []
    for trial, program in ((_try_generator, generator), (_try_brute, brute)):
        try:
            with reading_attempts_output():
                objections.append(next(trial(evaluator, task, program), ""))
        except AttemptFailed as failure:
            objections.append(failure.verdict.info)
        except Unjudged:
            continue
    return [cut(objection) for objection in objections if objection]


def _try_generator(evaluator: Evaluator, task: Task, generator: Program) -> Iterator[str]:
    build = evaluator.build(generator, Role.GENERATOR)
    validators = _validators(evaluator, task)
    deadline = evaluator.runtime.seconds_used + _MAX_TRIAL_SECONDS
    seen: list[int] = []
    while len(seen) < _TRIAL_ROUNDS and evaluator.runtime.seconds_used < deadline:
        seed = round_seed(evaluator.seed_for(generator, 0), len(seen))
        given = unix_lines(evaluator.generate(build, seed))
        seen.append(hash(given))
        if objection := validators.objection(given):
            shown = show_output(given)
            yield f"The validator rejects an input of the generator: {objection}\n{shown}"
    if len(seen) > 1 and len(set(seen)) == 1:
        yield f"The generator printed the same input in all of {len(seen)} runs."


def _try_brute(evaluator: Evaluator, task: Task, brute: Program) -> Iterator[str]:
    evaluator.build(brute, Role.BRUTE_FORCE)
    if task.interactor:  # the examples are not its input
        return
    comparison = Comparison.of(evaluator.runtime, task, evaluator.settings)
    for case in valid_cases(task, _validators(evaluator, task)):
        ran = execute(evaluator, brute, case.given, Role.BRUTE_FORCE)
        place, shown = f"on example {case.number}", show_output(ran.output)
        if ran.status != "OK":
            yield f"The brute force ended with {ran.status} {place}.\n{shown}"
        elif at := _where_wrong(comparison, case, ran.output.encode()):
            yield f"The brute force is wrong {place}, at {at}. It printed:\n{shown}"


def _where_wrong(comparison: Comparison, case: Case, output: bytes) -> str | None:
    """The first token that differs from the example's, unless the output may be right too."""
    at = comparison.tokens.difference(case.answer, output) if case.answer.strip() else None
    return at if at and comparison.sure_difference(case.given, case.answer, output) else None


def _validators(evaluator: Evaluator, task: Task) -> Validators:
    validators = Validators.of(evaluator.repeater, task, evaluator.settings.generator_limits)
    return replace(validators, finish=True)
