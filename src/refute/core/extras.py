"""Names the extra to install when a framework is absent."""

import contextlib
from collections.abc import Iterator

from refute.core.errors import MachineError


class MissingExtra(MachineError, ImportError):
    """One line for a command's user, and what a program that imports us expects."""


@contextlib.contextmanager
def from_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"{error}. This needs the extra refute[{extra}]: "
            f"run `pip install '.[{extra}]'` in a clone of refute"
        ) from None
