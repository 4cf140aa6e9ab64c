"""An attempt at a counterexample."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

from refute.core import fields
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
    """A generator, and for `randsearch` a brute force. With no generator, `error` says why."""

    generator: Program | None
    method: Method = Method.STANDARD
    brute: Program | None = None
    error: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "method", Method.parse(self.method))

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

    generator: Program | None = None
    timeout: float = 60.0
