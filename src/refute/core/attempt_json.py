"""The JSON form of an attempt. It needs pydantic, so it is kept apart from attempt.py."""

from typing import Any

from pydantic import Field, SkipValidation, StrictStr

from refute.core.attempt import Attempt, Method
from refute.core.errors import InputError
from refute.core.program import Program
from refute.core.validation import Record, SourceCode


class StoredProgram(Record):
    code: SourceCode
    lang: StrictStr = Field(description="A label such as `C++17` or `Python 3`.")


class StoredAttempt(Record):
    """A generator, and for `randsearch` a brute force; or the `input` itself; or an `error`."""

    generate_inp: StoredProgram | None = None
    solve_brute: StoredProgram | None = None
    # Checked only where it counts: earlier releases allowed any value here, as an unknown key.
    input: SkipValidation[str | None] = Field(
        default=None,
        description="For `standard`. It is ignored beside `generate_inp` or `error`.",
    )
    error: SkipValidation[str | None] = Field(default=None, description="Why it has no program.")
    method: Any = Field(default=None, description="In a file, the prediction's method counts.")
    usage: Any = Field(default=None, description="Tokens and cost, copied into the verdict.")

    def to_attempt(self, method: str | None) -> Attempt:
        generator, brute = (
            Program(each.code, each.lang) if each else None
            for each in (self.generate_inp, self.solve_brute)
        )
        # Beside an input, a brute force is only a record of how that was found.
        searches = brute and (generator or self.input is None)
        default = Method.RANDSEARCH if searches else Method.STANDARD
        chosen = Method.parse(method or self.method or default)
        error = "" if self.error is None else str(self.error) or "no reason given"
        if not error and not generator:
            if self.input is not None:
                return Attempt(method=chosen, input=self.input)
            other = ', and so is "input"' if chosen is Method.STANDARD else ""
            raise InputError(
                f'"generate_inp" is missing{other} (with no answer, write {{"error": "why"}})'
            )
        if not error and not brute and chosen is Method.RANDSEARCH:
            raise InputError('"solve_brute" is missing, and the method randsearch needs it')
        return Attempt(generator, chosen, brute if chosen is Method.RANDSEARCH else None, error)
