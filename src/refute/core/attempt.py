"""An attempt at a counterexample."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from refute.core import fields
from refute.core.digest import ONLY_IF_SET
from refute.core.errors import InputError
from refute.core.program import Program


class Method(StrEnum):
    STANDARD = "standard"
    RANDSEARCH = "randsearch"
    RANDSEARCH_ORACLE = "randsearch_oracle"

    @classmethod
    def parse(cls, value: object) -> Self:
        if not isinstance(value, str):
            raise fields.wrong_kind('"method"', "text", value)
        try:
            return cls(value.strip().lower().replace("-", "_"))
        except ValueError:
            raise InputError(
                f'"method" is {value[:60]!r}; it must be one of {", ".join(cls)}'
            ) from None


@dataclass(frozen=True)
class Attempt:
    """A generator, and for `randsearch` a brute force; or for `standard` the `input` itself.

    With neither a generator nor an input, `error` says why.
    """

    generator: Program | None = None
    method: Method = Method.STANDARD
    brute: Program | None = None
    error: str = ""
    input: str | None = field(default=None, kw_only=True, metadata=ONLY_IF_SET)

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", Method.parse(self.method))
        if isinstance(self.generator, str | bytes):
            raise InputError("a generator is a Program; for an input, write Attempt(input=TEXT)")
        if self.input is None:
            return
        fields.given_input(self.input)
        if self.generator or self.error:
            raise InputError('an attempt with "input" can have neither a generator nor an error')
        if self.searches:
            raise InputError(
                f'"input" is for the method standard; {self.method} needs "generate_inp"'
            )

    @property
    def source(self) -> Program | str | None:
        """The generator, or else the input. Seeds and the count of repeats follow from it."""
        return self.generator or self.input

    @property
    def searches(self) -> bool:
        """Whether it tries many inputs, in rounds, and not just one."""
        return self.method is not Method.STANDARD or isinstance(self, Hunt)

    @classmethod
    def from_json(cls, data: Mapping[str, Any], method: str | None = None) -> "Attempt":
        """Read an attempt of a predictions file.

        Without `method`, the attempt's own field of that name counts. Without that too, an
        attempt with a brute force is `randsearch`, and any other is `standard`.
        """
        # Imported here, because workers import this module and pydantic is slow to load.
        from refute.core.attempt_json import StoredAttempt
        from refute.core.validation import validate

        return validate(StoredAttempt, data, "an attempt").to_attempt(method)


@dataclass(frozen=True)
class Hunt(Attempt):
    """An attempt with no generator: refute's own hunt searches for up to `timeout` seconds."""

    timeout: float = 60.0
