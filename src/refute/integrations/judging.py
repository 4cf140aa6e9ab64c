"""Long-lived workers for frameworks that call plain functions and cannot hold a Judge."""

import os
import threading
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, PositiveInt

from refute.core.errors import InputError
from refute.core.settings import Machine, Settings
from refute.core.validation import validate
from refute.sandbox.cores import usable_cores
from refute.workers.pool import WorkerPool
from refute.workers.session import Session

_DEFAULTS = Settings()
# This many attempts may hang at once, even on a small machine, before any other has to wait.
_MIN_SPARE_WORKERS = 4

Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class JudgeOptions(BaseModel, frozen=True, strict=True):
    """The flags of `refute eval`, and the CPU seconds of one run of a program."""

    runs_per_eval: int = _DEFAULTS.runs_per_eval
    randsearch_timeout: Seconds = _DEFAULTS.randsearch_timeout
    max_rounds: int | None = None
    seed: int = _DEFAULTS.seed
    checker: str = _DEFAULTS.checker
    limits: str = _DEFAULTS.limits
    generator_timeout: Seconds = _DEFAULTS.generator_limits.seconds
    solution_timeout: Seconds = _DEFAULTS.solution_limits.seconds
    jobs: PositiveInt | None = None
    cxx: str | None = None
    python: str | None = None
    unsafe_no_sandbox: bool = False

    def changed(self, given: Mapping[str, Any]) -> Self:
        """A copy with `given`. Types are strict, or the text "false" could pass for true."""
        current = dict(self)
        for name in given.keys() - current.keys():
            raise InputError(f"there is no option {name!r}; the options are {', '.join(current)}")
        return validate(type(self), {**current, **given}, "the options")

    @property
    def machine(self) -> Machine:
        return Machine(self.cxx, self.python, self.unsafe_no_sandbox)

    @property
    def settings(self) -> Settings:
        return Settings(
            **self.model_dump(include={field.name for field in fields(Settings)}),
            solution_limits=replace(_DEFAULTS.solution_limits, seconds=self.solution_timeout),
            generator_limits=replace(_DEFAULTS.generator_limits, seconds=self.generator_timeout),
        )


# By process id. A fork has none of its parent's threads and may have inherited a held lock, so it
# leaves the parent's entry untouched and makes its own.
_sessions: dict[int, tuple[threading.Lock, dict[JudgeOptions, Session]]] = {}


def warm_session(options: JudgeOptions) -> Session:
    """This process's session for these options. Its workers end with the process."""
    lock, sessions = _sessions.setdefault(os.getpid(), (threading.Lock(), {}))
    with lock:
        if options not in sessions:
            machine, settings = options.machine, options.settings
            size = options.jobs or usable_cores()
            pool = WorkerPool(machine, settings, size, spare=max(size, _MIN_SPARE_WORKERS))
            sessions[options] = Session(machine, settings, pool=pool)
        return sessions[options]
