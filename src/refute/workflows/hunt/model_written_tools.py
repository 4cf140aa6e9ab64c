"""Has a model write what a contestant lacks for a hunt. Each part is tried on the examples."""

from collections.abc import Callable
from dataclasses import replace

from refute.core.description import describe_problem
from refute.core.errors import InputError
from refute.core.program import Program
from refute.models.chat import Ask
from refute.models.methods.tool_writer import Part, write_program
from refute.tasks.sources.user_files import Source, UserFiles
from refute.workers.evaluator import Evaluator
from refute.workflows.hunt.check_user_files import Trials

# In this order, since the generator is tried on the validator.
_PARTS: dict[Part, str] = {
    "validator": "validator",
    "brute_force": "reference",
    "generator": "generator",
}


async def complete(
    evaluator: Evaluator,
    materials: UserFiles,
    ask: Ask,
    on_written: Callable[[Part, Program | str], str],
) -> UserFiles:
    """`on_written` gets each program, or why there is none, and returns a name for it."""
    task = Trials(evaluator, replace(materials, validator=None)).task(materials.examples)
    problem = describe_problem(replace(task, statement=materials.statement, output_format=""))
    for part, field in _PARTS.items():
        if getattr(materials, field):
            continue

        async def trial(
            program: Program, field: str = field, had: UserFiles = materials
        ) -> str | None:
            return _objection(
                Trials(evaluator, _with(had, field, Source("your program", program))), field
            )

        written = await write_program(part, problem, ask, trial)
        name = on_written(part, written)
        if isinstance(written, Program):
            materials = _with(materials, field, Source(name, written))
    return materials


def _with(materials: UserFiles, field: str, source: Source) -> UserFiles:
    return replace(materials, **{field: source})  # type: ignore[arg-type]


def _objection(trials: Trials, field: str) -> str | None:
    try:
        if field == "generator":
            varies = len(trials.valid_generated(every=True)) > 1
            return None if varies else "It prints the same input every time."
        if field == "reference":
            trials.answered_examples()
            return None
        for example in trials.valid_examples():
            if not trials.objection(example.given + b"1 x\n"):
                return f"It accepts {example.name} with the line `1 x` added at its end."
    except InputError as error:
        return str(error)
    return None
