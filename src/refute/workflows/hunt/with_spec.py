"""Chooses the spec that a hunt on one solution works with."""

from collections.abc import Sequence
from dataclasses import dataclass

from refute.core.errors import InputError
from refute.inputs.sources.derive import derive_spec
from refute.inputs.spec.spec import Spec
from refute.tasks.sources.user_files import ExampleFile, UserFiles


@dataclass(frozen=True)
class ChosenSpec:
    """`remarks` say what a derived spec may have missed, such as the statement's `guarantees`.

    Without `knows_bounds`, it only describes the inputs that were given.
    """

    spec: Spec
    is_own: bool
    remarks: tuple[str, ...] = ()
    guarantees: tuple[str, ...] = ()
    knows_bounds: bool = True


def choose_spec(
    files: UserFiles, examples: Sequence[ExampleFile], generated: Sequence[bytes]
) -> ChosenSpec | None:
    """The user's own, or with no validator a model's or a derived one.

    `generated` are valid inputs too.
    """
    if files.spec:
        spec = Spec.parse(files.spec, files.spec_name)
        for example in examples:
            if violation := spec.check(example.given):
                raise InputError(f"{files.spec_name} rejects {example.title}: {violation}")
        try:
            spec.sample(1)
        except InputError as error:
            raise InputError(f"{files.spec_name}, {error}") from None
        return ChosenSpec(spec, is_own=True)
    inputs = [*(each.given for each in examples), *generated]
    if files.validator or not inputs:
        return None
    written = Spec.parse(files.model_spec) if files.model_spec else None
    if written and not any(map(written.check, inputs)):
        return ChosenSpec(written, is_own=False)
    programs = [each.program for each in (files.reference, files.solution) if each]
    # With an interactor, both are about the dialogue, and not about its hidden data.
    statement, programs = ("", []) if files.interactor else (files.statement, programs)
    derived = derive_spec(statement, inputs, programs, has_reference=len(programs) > 1)
    remarks = [f'The statement also says: "{sentence}"' for sentence in derived.unread]
    remarks += derived.assumptions
    if written:
        remarks.append("The model's spec rejects an input of the generator, so it was not used.")
    if statement.strip() and not derived.read_statement:
        source = derived.layout_source
        remarks.append(f"No layout could be read from the statement, so the {source} gave it.")
    return ChosenSpec(derived.spec, False, tuple(remarks), derived.unread, derived.read_statement)
