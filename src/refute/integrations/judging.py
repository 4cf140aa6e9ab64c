"""Warm workers for frameworks that call plain functions, and have nowhere to keep a Judge."""

import math
import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self, get_args

from refute.core.errors import InputError
from refute.core.settings import Machine, Settings
from refute.sandbox.cores import usable_cores
from refute.workers.pool import WorkerPool
from refute.workers.session import Session

_USUAL = Settings()
# So many attempts may hang at once, even on a small machine, before any other has to wait.
_LEAST_SPARE_WORKERS = 4


@dataclass(frozen=True)
class JudgeOptions:
    """The flags of `refute eval`, and the CPU seconds of one run of a program."""

    runs_per_eval: int = _USUAL.runs_per_eval
    randsearch_timeout: float = _USUAL.randsearch_timeout
    max_rounds: int | None = None
    seed: int = _USUAL.seed
    checker: str = _USUAL.checker
    limits: str = _USUAL.limits
    generator_timeout: float = _USUAL.generator_limits.seconds
    solution_timeout: float = _USUAL.solution_limits.seconds
    jobs: int | None = None
    cxx: str | None = None
    python: str | None = None
    unsafe_no_sandbox: bool = False

    def changed(self, given: Mapping[str, Any]) -> Self:
        """The values come from YAML and command lines, where "false" or "5" is easily a text."""
        kinds = {each.name: get_args(each.type) or (each.type,) for each in fields(self)}
        for name, value in given.items():
            if name not in kinds:
                raise InputError(f"there is no option {name!r}; the options are {', '.join(kinds)}")
            if type(value) not in kinds[name] and not (type(value) is int and float in kinds[name]):
                raise InputError(f"{name} must be {_WORDS[kinds[name][0]]}, not {value!r}")
            if name.endswith(("_timeout", "jobs")) and not (value is None or 0 < value < math.inf):
                raise InputError(f"{name} must be a number above 0, not {value}")
        return replace(self, **given)

    @property
    def machine(self) -> Machine:
        return Machine(self.cxx, self.python, self.unsafe_no_sandbox)

    @property
    def settings(self) -> Settings:
        return Settings(
            runs_per_eval=self.runs_per_eval,
            randsearch_timeout=self.randsearch_timeout,
            max_rounds=self.max_rounds,
            seed=self.seed,
            checker=self.checker,
            limits=self.limits,
            solution_limits=replace(_USUAL.solution_limits, seconds=self.solution_timeout),
            generator_limits=replace(_USUAL.generator_limits, seconds=self.generator_timeout),
        )


_WORDS: dict[object, str] = {
    int: "a whole number",
    float: "a number",
    str: "text",
    bool: "true or false",
}
# By process. A fork has none of its parent's threads and may have inherited a held lock, so it
# leaves the parent's entry untouched and makes its own.
_sessions: dict[int, tuple[threading.Lock, dict[JudgeOptions, Session]]] = {}


def warm_session(options: JudgeOptions) -> Session:
    """This process's session for these options. Its workers end with the process."""
    lock, sessions = _sessions.setdefault(os.getpid(), (threading.Lock(), {}))
    with lock:
        if options not in sessions:
            machine, settings = options.machine, options.settings
            size = options.jobs or usable_cores()
            pool = WorkerPool(machine, settings, size, spare=max(size, _LEAST_SPARE_WORKERS))
            sessions[options] = Session(machine, settings, pool=pool)
        return sessions[options]
