"""Tries a contestant's programs on the examples, so that an error names the right file."""

import contextlib
import re
from dataclasses import dataclass, replace
from functools import cached_property

from refute.core.errors import InputError
from refute.core.finding import Finding
from refute.core.settings import Limits
from refute.core.task import CustomChecker, Task, Validator
from refute.core.verdict import Verdict, cut
from refute.judge.comparison import Comparison
from refute.judge.cost import CostJudge
from refute.judge.interactor import InteractorFailed, InteractorProgram
from refute.judge.prepared import PreparedTask
from refute.judge.problem_limits import ProblemLimits
from refute.judge.tidy import tidy_space
from refute.judge.unjudged import Unjudged
from refute.judge.validation import Validators, not_text
from refute.languages.builds import Build, Role
from refute.sandbox.faults import BuildFailed, Stalled
from refute.sandbox.run import Run
from refute.tasks.sources.user_files import ExampleFile, Source, UserFiles
from refute.workers.evaluator import Evaluator
from refute.workflows.hunt.blame import blaming_stalls_on, named
from refute.workflows.hunt.generator_trial import first_inputs
from refute.workflows.hunt.user_checker import working_checker
from refute.workflows.hunt.user_interactor import blamed_on, widened, working_interactor
from refute.workflows.hunt.user_task import limits_of, task_of
from refute.workflows.hunt.user_validator import working_validator

# Enough generated inputs to see which exit statuses a validator uses.
_MAX_EXIT_PROBES = 4
# Enough of a rejected input to see what is wrong with it.
_MAX_SHOWN_CHARACTERS = 400
# Ample for an example. An endless loop then costs the full time limit only once, in the judge.
_QUICK_SECONDS = 2.0
_ASK_FOR_CHECKER = "\nIf the problem has several right answers, give --checker FILE."
_ASK_FOR_HEADERS = "\nFor your own headers or a library, name their folder with --include."
# As g++ and clang++ word it.
_MISSING_HEADER = re.compile(r"fatal error: .*(?:No such file or directory|file not found)")
_ASK_FOR_PYTHON = "\nFor installed packages, name an interpreter that has them with --python."


@dataclass(frozen=True)
class FileChecks:
    """Each method raises InputError, with the name of the file that is at fault."""

    evaluator: Evaluator
    files: UserFiles

    def build(self, source: Source, role: Role = Role.SOLUTION) -> Build:
        try:
            return self.evaluator.runtime.build(source.program, role)
        except (BuildFailed, Stalled) as error:
            message = named(str(error), source).rstrip()
            message += _ASK_FOR_HEADERS if _MISSING_HEADER.search(message) else ""
            raise InputError(f"{source.name} does not build:\n{message}") from None

    def run(self, source: Source, given: bytes) -> Run:
        """Runs the solution or the reference."""
        build, limits = self.build(source), self.evaluator.settings.solution_limits
        with blaming_stalls_on(source):
            return _unless_unrunnable(source, build, self._run_solution(build, given, limits))

    def require_runnable(self, given: bytes) -> None:
        """With no example, only a run shows a syntax error or a missing module."""
        limits = replace(self.evaluator.settings.solution_limits, seconds=_QUICK_SECONDS)
        for source in filter(None, (self.files.solution, self.files.reference)):
            build = self.build(source)
            with contextlib.suppress(Stalled):
                _unless_unrunnable(source, build, self._run_solution(build, given, limits))

    def _run_solution(self, build: Build, given: bytes, limits: Limits) -> Run:
        try:
            return (self._interactor or self.evaluator.runtime).run_solution(build, given, limits)
        except InteractorFailed as fault:
            assert self.files.interactor
            raise InputError(blamed_on(self.files.interactor, fault, given)) from None

    @cached_property
    def _interactor(self) -> InteractorProgram | None:
        if not (source := self.files.interactor):
            return None
        self.build(source, Role.VALIDATOR)
        tried = self.files.reference or self.files.solution
        inputs = [each.given for each in self.files.examples] or self._generated
        with blaming_stalls_on(tried):
            return working_interactor(self.evaluator, self.files, self.build(tried), inputs)

    @cached_property
    def problem_limits(self) -> ProblemLimits:
        return limits_of(self.files)

    def cost_failure(self, example: ExampleFile) -> Verdict | Finding | None:
        """How the solution clearly passes the problem's limits on an example, if it does."""
        if not (limits := self.problem_limits):
            return None
        judge = CostJudge(self.uncalibrated_task, limits, has_reference=bool(self.files.reference))
        return judge.judge(example.given).found

    def task(self, examples: tuple[ExampleFile, ...]) -> Task:
        interactor = self._interactor.interactor if self._interactor else None
        return task_of(self.files, examples, self._validator, self._custom_checker, interactor)

    def prepared(self, task: Task) -> PreparedTask:
        return self.evaluator.prepared(task)

    @cached_property
    def uncalibrated_task(self) -> PreparedTask:
        """For judging the examples, since calibration refuses a target that fails one."""
        bare, task = self.evaluator.prepared(self.task(())), self.task(self.files.examples)
        validators = replace(bare.validators, task=task)
        comparison = replace(bare.comparison, rule=self._comparison.rule)
        bare = replace(bare, interactor=self._interactor)
        return replace(bare, task=task, validators=validators, comparison=comparison)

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
    def _validator(self) -> Validator | None:
        if not (source := self.files.validator):
            return None
        inputs = [tidy_space(each.given) for each in self.files.examples]
        inputs = inputs or self._generated[:_MAX_EXIT_PROBES]
        return working_validator(self.evaluator, source, self.build(source, Role.VALIDATOR), inputs)

    def objection(self, given: bytes) -> str | None:
        if not (source := self.files.validator):
            return None
        task, limits = self.task(self.files.examples), self.evaluator.settings.generator_limits
        try:
            return Validators.of(self.evaluator.repeater, task, limits).objection(given)
        except Unjudged as problem:
            raise InputError(f"{source.name}: {named(problem.verdict.info, source)}") from None

    def valid_form(self, example: ExampleFile) -> ExampleFile:
        """An example that is valid but for stray white space is taken in its tidy form."""
        if flaw := not_text(tidy_space(example.given)):
            raise InputError(f"{example.name}: {flaw}")
        given = example.given if self._needs_its_spacing(example) else tidy_space(example.given)
        if (objection := self.objection(given)) and self.objection(given := example.given):
            assert self.files.validator
            who = self.files.validator.name
            raise InputError(f"{who} rejects {example.title}: {objection}")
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
        examples = tuple(map(self.valid_form, self.files.examples))
        if not (reference := self.files.reference):
            return examples
        self.build(reference)
        return tuple(self.answered_by(reference, each, "fails") for each in examples)

    def answered_by(self, reference: Source, example: ExampleFile, blame: str) -> ExampleFile:
        """Runs the reference on an example. If it fails, the error says `blame` of it."""
        if fault := self.fault(example, run := self.run(reference, example.given)):
            how = named(fault, reference)
            how += _ASK_FOR_CHECKER if run.ok and not self.files.checker else ""
            raise InputError(f"{reference.name} {blame} {example.title}: it {how}")
        return replace(example, answer=example.answer or run.output)

    def passes_quickly(self, example: ExampleFile) -> bool:
        """Whether one short run of the solution passes. If not, the judge decides."""
        build = self.build(self.files.solution)
        limits = self.problem_limits.exactly(self.evaluator.settings.solution_limits)
        limits = replace(limits, seconds=min(limits.seconds, _QUICK_SECONDS))
        with contextlib.suppress(Stalled):
            run = self._run_solution(build, example.given, limits)
            return not self.fault(example, run)
        return False

    def fault(self, example: ExampleFile, run: Run) -> str | None:
        """What to say after "it", if the run fails the example."""
        if not run.ok:
            return run.describe()
        if example.answer is None:
            return None
        try:
            at = self._comparison.sure_difference(example.given, example.answer, run.output)
        except Unjudged as problem:
            assert self.files.checker, "comparing tokens cannot fail"
            who = self.files.checker.name
            raise InputError(f"{who} fails on {example.name}: {problem.verdict.info}") from None
        return f"gives a wrong answer at {at}" if at else None

    @cached_property
    def _generated(self) -> list[bytes]:
        if not (source := self.files.generator):
            return []
        build = self.build(source, Role.GENERATOR)
        return first_inputs(self.evaluator, source, build, self.files.generator_args)

    def accepted_variants(self) -> list[bytes]:
        """Wider hidden data than the examples, which nothing but the interactor can speak for."""
        files = self.files
        if not self._interactor or files.validator or files.spec or files.generator:
            return []
        build, accepted = self.build(files.reference or files.solution), []
        limits = replace(self.evaluator.settings.solution_limits, seconds=_QUICK_SECONDS)
        for given in (variant for each in files.examples for variant in widened(each.given)):
            with contextlib.suppress(Stalled, InteractorFailed):
                accepted += (
                    [given] if self._interactor.run_solution(build, given, limits).ok else []
                )
        return accepted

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


def _unless_unrunnable(source: Source, build: Build, run: Run) -> Run:
    if not run.ok and (why := run.shortage or build.excuse(run)):
        how = named(run.describe(), source)
        how += _ASK_FOR_PYTHON if "ModuleNotFoundError" in why else ""
        raise InputError(f"{source.name} does not build or run here: it {how}")
    return run
