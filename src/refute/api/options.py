"""The keyword options of `hunt`, `shrink` and `audit`, which are named as the commands' flags."""

import difflib
import os
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, TypedDict

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictBool, StrictStr

from refute.api.arguments import PathArgument, ProgramArgument
from refute.core.errors import InputError
from refute.core.settings import Machine, Settings
from refute.core.validation import validate


class RunOptions(TypedDict, total=False):
    time_limit: float | None
    max_rounds: int | None
    seed: int
    jobs: int | None
    cxx: PathArgument | None
    python: PathArgument | None
    unsafe_no_sandbox: bool


class ShrinkOptions(RunOptions, total=False):
    checker: ProgramArgument | None
    interactor: ProgramArgument | None
    include: Sequence[PathArgument]
    tolerance: float | None
    memory_limit: float | None


class HuntOptions(ShrinkOptions, total=False):
    generator: ProgramArgument | None


class AuditOptions(RunOptions, total=False):
    skip: Collection[str]
    shared_files: bool


_Amount = Annotated[float, Field(gt=0, allow_inf_nan=False)]
_Count = Annotated[int, Field(gt=0)]
_Tool = Annotated[
    StrictStr, BeforeValidator(lambda v: os.fspath(v) if isinstance(v, os.PathLike) else v)
]
_NAMES = {*HuntOptions.__annotations__, *AuditOptions.__annotations__}
_NAMES |= {"reference", "spec", "output_dir"}
_FLAG = re.compile(rf"(?<!\S)(?:an? )?--({'|'.join(sorted(_NAMES))}|example)\b( FILE| fair)?")


class Checked(BaseModel):
    """The options that are plain values."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    timeout: _Amount
    time_limit: _Amount | None = None
    memory_limit: _Amount | None = None
    tolerance: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    max_rounds: _Count | None = None
    seed: int = Settings.seed
    jobs: _Count | None = None
    cxx: _Tool | None = None
    python: _Tool | None = None
    unsafe_no_sandbox: StrictBool = False
    shared_files: StrictBool = False

    @property
    def machine(self) -> Machine:
        return Machine(self.cxx, self.python, self.unsafe_no_sandbox)


def checked(options: Mapping[str, Any], timeout: float, known: Collection[str]) -> Checked:
    """`known` are all the keywords that the function takes."""
    for name in (each for each in options if each not in known):
        close = "".join(f"; did you mean {e}?" for e in difflib.get_close_matches(name, known, 1))
        raise InputError(f"there is no argument {name!r:.60}{close}")
    return validate(Checked, {**options, "timeout": timeout}, "the options")


def with_keywords(message: str) -> str:
    """The workflows' advice names flags, such as `--spec`. This names the keywords instead."""

    def keyword(flag: re.Match[str]) -> str:
        name = "examples" if flag[1] == "example" else flag[1]
        return f'`{name}="fair"`' if flag[2] == " fair" else f"`{name}`"

    return _FLAG.sub(keyword, message)
