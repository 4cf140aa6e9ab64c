"""Tries a contestant's programs on the examples, so that a fault is laid at the right file."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.task import Example, Task, Validator
from refute.core.verdict import cut
from refute.judge.checker import Checker
from refute.judge.checker_choice import checker_for
from refute.judge.excuses import excuse
from refute.judge.tidy import tidy_space, unix_lines
from refute.judge.unjudged import Unjudged
from refute.judge.validation import Validators, not_text
from refute.languages.builds import Build, Role
from refute.languages.labels import parse_label
from refute.sandbox.faults import BuildFailed, Stalled
from refute.sandbox.run import Run
from refute.tasks.sources.user_files import Sample, Source, UserFiles
from refute.workers.evaluator import Evaluator

USUAL_TOLERANCE = 1e-6
_KATTIS_VALID = 42
_TRIAL_SEEDS = range(1, 13)
_SHOWN_CHARACTERS = 400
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
class Trials:
    """Each method raises InputError, with the name of the file that is at fault."""

    evaluator: Evaluator
    materials: UserFiles

    def build(self, source: Source, role: Role) -> Build:
        try:
            return self.evaluator.runtime.build(source.program, role)
        except (BuildFailed, Stalled) as error:
            raise InputError(
                f"{source.name} does not build:\n{named(str(error), source)}"
            ) from None

    def run(
        self, source: Source, given: bytes, role: Role = Role.SOLUTION, seed: int | None = None
    ) -> Run:
        arguments, limits = (
            [] if seed is None else [str(seed)],
            self.evaluator.settings.solution_limits,
        )
        build, label = self.build(source, role), parse_label(source.program.lang)
        try:
            run = self.evaluator.runtime.run(build, given, limits, arguments=arguments, seed=seed)
        except Stalled as stall:
            raise InputError(f"{source.name} stalls: {stall}") from None
        if role is Role.SOLUTION and not run.ok and label and excuse(run, build, label):
            raise InputError(
                f"{source.name} does not build or run here: it {named(run.describe(), source)}"
            )
        return run

    def task(self, examples: tuple[Sample, ...]) -> Task:
        """A part that is missing has a stand-in, which does nothing."""
        materials = self.materials
        task = Task(
            problem_id=materials.solution.name,
            target=materials.solution.program,
            reference=materials.reference.program if materials.reference else _NOTHING,
            validators=(self._validator,),
            examples=tuple(
                Example(e.given.decode(), (e.answer or b"").decode(errors="replace"))
                for e in examples
            ),
            output_format=materials.statement,
        )
        if materials.tolerance is None and checker_for(task, "fair").tolerant:
            return task
        error = USUAL_TOLERANCE if materials.tolerance is None else materials.tolerance
        return replace(task, checker=f"tokens float_tolerance {error}" if error else "tokens")

    def hunted_task(self, examples: tuple[Sample, ...]) -> Task:
        """The judge tidies what the validators let it, which must not undo a needed blank line."""
        task = self.task(examples)
        tidied = {tidy_space(e.given) for e in examples} - {e.given for e in examples}
        if all(map(self.objection, tidied)):
            return task
        return replace(task, validators=(*task.validators, Validator(_UNTIDY_ONLY)))

    @cached_property
    def checker(self) -> Checker:
        return checker_for(self.task(self.materials.examples), self.evaluator.settings.checker)

    @cached_property
    def _validator(self) -> Validator:
        """Kattis validators exit with 42 for a valid input, and all others with 0."""
        if not (source := self.materials.validator):
            return Validator(_NOTHING)
        inputs = [tidy_space(each.given) for each in self.materials.examples] or self._generated[:4]
        codes = {self.run(source, given, Role.VALIDATOR).exit_code for given in inputs or [b""]}
        exits_so = re.search(r"(?:exit ?\(|return |= ?)42\b", source.program.code) and not inputs
        is_kattis = codes & {_KATTIS_VALID, _KATTIS_VALID + 1} or exits_so
        return Validator(source.program, _KATTIS_VALID if is_kattis and 0 not in codes else 0)

    def objection(self, given: bytes) -> str | None:
        if not (source := self.materials.validator):
            return None
        limits = self.evaluator.settings.generator_limits
        try:
            checks = Validators.of(
                self.evaluator.repeater, self.task(self.materials.examples), limits
            )
            return checks.objection(given)
        except Unjudged as problem:
            raise InputError(f"{source.name}: {named(problem.verdict.info, source)}") from None

    def valid_examples(self) -> tuple[Sample, ...]:
        """An example that is valid but for stray white space is taken in its tidy form."""
        found = []
        for example in self.materials.examples:
            if flaw := not_text(tidy_space(example.given)):
                raise InputError(f"{example.name}: {flaw}")
            given = example.given if self._needs_its_spacing(example) else tidy_space(example.given)
            if (objection := self.objection(given)) and self.objection(given := example.given):
                assert self.materials.validator
                who = self.materials.validator.name
                raise InputError(f"{who} rejects the example {example.name}: {objection}")
            found.append(replace(example, given=given))
        return tuple(found)

    def _needs_its_spacing(self, example: Sample) -> bool:
        """Whether a program passes it as it is written, and not in its tidy form."""
        tidy, reference = tidy_space(example.given), self.materials.reference
        if tidy == example.given or self.objection(example.given):
            return False
        for source in filter(None, (reference, self.materials.solution)):
            if self.fault(example, run := self.run(source, example.given)):
                continue
            if source is reference:
                example = replace(example, answer=example.answer or run.output)
            if self.fault(example, self.run(source, tidy)):
                return True
        return False

    def answered_examples(self) -> tuple[Sample, ...]:
        """The valid examples, with the reference's answers where they have none."""
        examples, reference = self.valid_examples(), self.materials.reference
        if not reference:
            return examples
        self.build(reference, Role.SOLUTION)
        found = []
        for example in examples:
            run = self.run(reference, example.given)
            if fault := self.fault(example, run):
                fault = named(fault, reference)
                raise InputError(f"{reference.name} fails the example {example.name}: it {fault}")
            found.append(replace(example, answer=example.answer or run.output))
        return tuple(found)

    def require_steady_reference(self, example: Sample) -> None:
        """As the judge does, before the solution is blamed."""
        if not (reference := self.materials.reference):
            return
        for _ in range(self.evaluator.settings.runs_per_eval):
            if fault := self.fault(example, self.run(reference, example.given)):
                raise InputError(
                    f"{reference.name} changes from run to run on the example {example.name}: "
                    f"it {named(fault, reference)}"
                )

    def fault(self, example: Sample, run: Run) -> str | None:
        """What to say after "it", if the run fails the example."""
        if not run.ok:
            return run.describe()
        at = example.answer is not None and self.checker.difference(example.answer, run.output)
        return f"gives a wrong answer at {at}" if at else None

    @cached_property
    def _generated(self) -> list[bytes]:
        if not (source := self.materials.generator):
            return []
        runs = [self.run(source, b"", Role.GENERATOR, seed) for seed in _TRIAL_SEEDS]
        if not any(run.ok and run.output.strip() for run in runs):
            how = "printed nothing" if runs[0].ok else named(runs[0].describe(), source)
            raise InputError(f"{source.name} gives no input: with the argument 1 it {how}")
        outputs = [unix_lines(run.output) for run in runs if run.ok and run.output.strip()]
        if not (texts := [output for output in outputs if not not_text(output)]):
            raise InputError(f"{source.name} gives no text: {not_text(outputs[0])}")
        return texts

    def valid_generated(self, *, every: bool = False) -> list[bytes]:
        """Some of the generator's inputs must be valid, or with `every` all."""
        objections = {given: self.objection(given) for given in self._generated}
        refused = [given for given, objection in objections.items() if objection]
        if refused and (every or len(refused) == len(objections)):
            assert self.materials.validator and self.materials.generator
            raise InputError(
                f"{self.materials.validator.name} rejects what {self.materials.generator.name} "
                f"prints: {objections[refused[0]]}\n{cut(refused[0], _SHOWN_CHARACTERS).rstrip()}"
            )
        return [given for given in objections if given not in refused]


def named(message: str, source: Source) -> str:
    """In the sandbox every program is called main. Its traceback must not look like ours."""
    message = message.replace("Traceback (most recent call last):", "")
    return re.sub(r"(?<![\w/])main\.(?:cpp|c|py)\b", lambda _: source.name, message)
