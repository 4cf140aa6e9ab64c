"""Tries a contestant's programs on the examples, so that an error names the right file."""

import contextlib
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.settings import MIB, Limits
from refute.core.task import CustomChecker, Example, Task, Validator
from refute.core.verdict import cut
from refute.execution.fork_server import with_seed
from refute.judge.checker import Checker
from refute.judge.checker_choice import checker_for
from refute.judge.comparison import Comparison
from refute.judge.prepared import PreparedTask
from refute.judge.tidy import tidy_space, unix_lines
from refute.judge.unjudged import Unjudged
from refute.judge.validation import Validators, not_text
from refute.languages.builds import Build, Role
from refute.languages.registry import with_file_name
from refute.sandbox.faults import BuildFailed, Stalled
from refute.sandbox.run import Run
from refute.tasks.sources.user_files import ExampleFile, Source, UserFiles
from refute.workers.evaluator import Evaluator
from refute.workflows.hunt.user_checker import working_checker
from refute.workflows.tool_trials import run_generator

# What most statements allow for real numbers.
_DEFAULT_TOLERANCE = 1e-6
_KATTIS_VALID = 42
_KATTIS_INVALID = 43
_EXITS_WITH_42 = re.compile(r"(?:exit ?\(|return |= ?)42\b")
# A generator may fail or print an invalid input for some seeds, and still be of use.
TRIAL_SEEDS = 12
# Enough generated inputs to see which exit statuses a validator uses.
_MAX_EXIT_PROBES = 4
# Enough of a rejected input to see what is wrong with it.
_MAX_SHOWN_CHARACTERS = 400
# Ample for an example. An endless loop then costs the full time limit only once, in the judge.
_QUICK_SECONDS = 2.0
_ASK_FOR_CHECKER = "\nIf the problem has several right answers, give --checker FILE."
_ASK_FOR_PYTHON = "\nFor installed packages, name an interpreter that has them with --python."
_NOTHING = Program("pass", "Python 3")
_UNTIDY_ONLY = Program(
    """import sys
text = sys.stdin.read()
lines = (" ".join(line.split()) for line in text.split("\\n"))
assert text != "".join(line + "\\n" for line in lines if line), "it lacks the examples' spacing"
""",
    "Python 3",
)


@dataclass(frozen=True)
class FileChecks:
    """Each method raises InputError, with the name of the file that is at fault."""

    evaluator: Evaluator
    files: UserFiles

    def build(self, source: Source, role: Role = Role.SOLUTION) -> Build:
        try:
            return self.evaluator.runtime.build(source.program, role)
        except (BuildFailed, Stalled) as error:
            message = named(str(error), source)
            raise InputError(f"{source.name} does not build:\n{message}") from None

    def run(self, source: Source, given: bytes) -> Run:
        """Runs the solution or the reference."""
        build, limits = self.build(source), self._limits_of(source)
        with blaming_stalls_on(source):
            run = self.evaluator.runtime.run_solution(build, given, limits)
        if not run.ok and build.excuse(run):
            how = named(run.describe(), source)
            how += _ASK_FOR_PYTHON if "ModuleNotFoundError" in run.errors else ""
            raise InputError(f"{source.name} does not build or run here: it {how}")
        return run

    def _limits_of(self, source: Source) -> Limits:
        files, limits = self.files, self.evaluator.settings.solution_limits
        if source is not files.solution:
            return limits
        memory = int(files.memory_limit * MIB) if files.memory_limit else limits.memory_bytes
        return replace(limits, seconds=files.time_limit or limits.seconds, memory_bytes=memory)

    def task(self, examples: tuple[ExampleFile, ...]) -> Task:
        """A part that is missing has a stand-in, which does nothing."""
        files = self.files
        texts = ((e.given.decode(), (e.answer or b"").decode(errors="replace")) for e in examples)
        task = Task(
            problem_id=files.solution.name,
            target=files.solution.program,
            reference=files.reference.program if files.reference else _NOTHING,
            validators=(self._validator,),
            examples=tuple(Example(*pair) for pair in texts),
            output_format=files.statement,
            time_limit_ms=files.time_limit and files.time_limit * 1000,
            memory_limit_mb=files.memory_limit,
            custom_checker=self._custom_checker,
        )
        if files.tolerance is None and checker_for(task, "fair").tolerant:
            return task
        error = _DEFAULT_TOLERANCE if files.tolerance is None else files.tolerance
        return replace(task, checker=f"tokens float_tolerance {error}" if error else "tokens")

    def hunted_task(self, examples: tuple[ExampleFile, ...]) -> Task:
        """If the examples need their odd spacing, adds a validator that forbids tidying it away."""
        task = self.task(examples)
        tidied = {tidy_space(e.given) for e in examples} - {e.given for e in examples}
        if all(map(self.objection, tidied)):
            return task
        return replace(task, validators=(*task.validators, Validator(_UNTIDY_ONLY)))

    @cached_property
    def uncalibrated_task(self) -> PreparedTask:
        """For judging the examples, since calibration refuses a target that fails one."""
        bare, task = self.evaluator.prepared(self.task(())), self.task(self.files.examples)
        validators = replace(bare.validators, task=task)
        comparison = replace(bare.comparison, tokens=self.checker)
        return replace(bare, task=task, validators=validators, comparison=comparison)

    @cached_property
    def checker(self) -> Checker:
        return checker_for(self.task(self.files.examples), self.evaluator.settings.checker)

    @cached_property
    def _comparison(self) -> Comparison:
        task = self.task(self.files.examples)
        return Comparison.of(self.evaluator.runtime, task, self.evaluator.settings)

    @cached_property
    def _custom_checker(self) -> CustomChecker | None:
        files, evaluator = self.files, self.evaluator
        if not (source := files.checker):
            return None
        self.build(source, Role.VALIDATOR)
        known = ((each.given, each.answer) for each in files.examples if each.answer)
        if not (pair := next(known, None)) and files.reference:
            inputs = [each.given for each in files.examples] or self._generated
            runs = ((given, self.run(files.reference, given)) for given in inputs)
            pair = next(((given, run.output) for given, run in runs if run.ok), None)
        if not pair:
            raise InputError(f"{source.name} needs an example with an answer, to be tried on")
        return working_checker(evaluator.runtime, source, evaluator.settings.solution_limits, *pair)

    @cached_property
    def _validator(self) -> Validator:
        """Kattis validators exit with 42 for a valid input, and all others with 0."""
        if not (source := self.files.validator):
            return Validator(_NOTHING)
        inputs = [tidy_space(each.given) for each in self.files.examples]
        inputs = inputs or self._generated[:_MAX_EXIT_PROBES]
        build, limits = self.build(source, Role.VALIDATOR), self.evaluator.settings.solution_limits
        with blaming_stalls_on(source):
            runs = [self.evaluator.runtime.run(build, given, limits) for given in inputs or [b""]]
        codes = {run.exit_code for run in runs}
        source_has_42 = not inputs and _EXITS_WITH_42.search(source.program.code)
        is_kattis = codes & {_KATTIS_VALID, _KATTIS_INVALID} or source_has_42
        return Validator(source.program, _KATTIS_VALID if is_kattis and 0 not in codes else 0)

    def objection(self, given: bytes) -> str | None:
        if not (source := self.files.validator):
            return None
        task, limits = self.task(self.files.examples), self.evaluator.settings.generator_limits
        try:
            return Validators.of(self.evaluator.repeater, task, limits).objection(given)
        except Unjudged as problem:
            raise InputError(f"{source.name}: {named(problem.verdict.info, source)}") from None

    def _valid_form(self, example: ExampleFile) -> ExampleFile:
        """An example that is valid but for stray white space is taken in its tidy form."""
        if flaw := not_text(tidy_space(example.given)):
            raise InputError(f"{example.name}: {flaw}")
        given = example.given if self._needs_its_spacing(example) else tidy_space(example.given)
        if (objection := self.objection(given)) and self.objection(given := example.given):
            assert self.files.validator
            who = self.files.validator.name
            raise InputError(f"{who} rejects the example {example.name}: {objection}")
        return replace(example, given=given)

    def _needs_its_spacing(self, example: ExampleFile) -> bool:
        """Whether a program passes it as it is written, and not in its tidy form."""
        tidy, reference = tidy_space(example.given), self.files.reference
        if tidy == example.given or self.objection(example.given):
            return False
        for source in filter(None, (reference, self.files.solution)):
            if self.fault(example, run := self.run(source, example.given)):
                continue
            if source is reference:
                example = replace(example, answer=example.answer or run.output)
            if self.fault(example, self.run(source, tidy)):
                return True
        return False

    def answered_examples(self) -> tuple[ExampleFile, ...]:
        """The valid examples, with the reference's answers where they have none."""
        self.build(self.files.solution)
        examples = tuple(map(self._valid_form, self.files.examples))
        if not (reference := self.files.reference):
            return examples
        self.build(reference)
        return tuple(self.answered_by(reference, each, "fails") for each in examples)

    def answered_by(self, reference: Source, example: ExampleFile, blame: str) -> ExampleFile:
        """Runs the reference on an example. If it fails, the error says `blame` of it."""
        if fault := self.fault(example, run := self.run(reference, example.given)):
            how = named(fault, reference)
            how += _ASK_FOR_CHECKER if run.ok and not self.files.checker else ""
            raise InputError(f"{reference.name} {blame} the example {example.name}: it {how}")
        return replace(example, answer=example.answer or run.output)

    def passes_quickly(self, example: ExampleFile) -> bool:
        """Whether one short run of the solution passes. If not, the judge decides."""
        build = self.build(self.files.solution)
        limits = self._limits_of(self.files.solution)
        limits = replace(limits, seconds=min(limits.seconds, _QUICK_SECONDS))
        with contextlib.suppress(Stalled):
            run = self.evaluator.runtime.run_solution(build, example.given, limits)
            return not self.fault(example, run)
        return False

    def fault(self, example: ExampleFile, run: Run) -> str | None:
        """What to say after "it", if the run fails the example."""
        if not run.ok:
            return run.describe()
        if example.answer is None:
            return None
        try:
            at = self._comparison.difference(example.given, example.answer, run.output)
        except Unjudged as problem:
            assert self.files.checker, "comparing tokens cannot fail"
            who = self.files.checker.name
            raise InputError(f"{who} fails on {example.name}: {problem.verdict.info}") from None
        return f"gives a wrong answer at {at}" if at else None

    @cached_property
    def _generated(self) -> list[bytes]:
        if not (source := self.files.generator):
            return []
        build, limits = self.build(source, Role.GENERATOR), self.evaluator.settings.solution_limits
        arguments = self.files.generator_args
        with blaming_stalls_on(source):
            runs = run_generator(self.evaluator.runtime, build, limits, TRIAL_SEEDS, arguments)
        outputs = [unix_lines(run.output) for run in runs if run.ok and run.output.strip()]
        if not outputs:
            how = "printed nothing" if runs[0].ok else named(runs[0].describe(), source)
            words = shlex.join(with_seed(arguments, 1))
            given = f"the argument{'s' if arguments[1:] else ''} {words}" if words else "none"
            raise InputError(f"{source.name} gives no input: with {given} it {how}")
        if not (texts := [output for output in outputs if not not_text(output)]):
            raise InputError(f"{source.name} gives no text: {not_text(outputs[0])}")
        return texts

    def valid_generated(self) -> list[bytes]:
        """The generator's first inputs that are valid. There must be one."""
        objections = {given: self.objection(given) for given in self._generated}
        if objections and all(objections.values()):
            assert self.files.validator and self.files.generator
            first = self._generated[0]
            raise InputError(
                f"{self.files.validator.name} rejects what {self.files.generator.name} "
                f"prints: {objections[first]}\n{cut(first, _MAX_SHOWN_CHARACTERS).rstrip()}"
            )
        return [given for given, objection in objections.items() if not objection]


@contextlib.contextmanager
def blaming_stalls_on(source: Source) -> Iterator[None]:
    try:
        yield
    except Stalled as stall:
        raise InputError(f"{source.name} stalls: {stall}") from None


def named(message: str, source: Source) -> str:
    """The message with the file's real name for `main`, and no heading like refute's own crash."""
    return with_file_name(message.replace("Traceback (most recent call last):", ""), source.name)
