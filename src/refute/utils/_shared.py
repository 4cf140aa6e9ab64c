"""The task set and the workers that these functions share, made when first needed."""

import os
from functools import cache

from refute.core.settings import Machine, Settings
from refute.tasks import TaskSet, load_tasks
from refute.workers.session import Session


def tasks() -> TaskSet:
    return _load(os.environ.get("REFUTE_TASKS"))


@cache
def _load(source: str | None) -> TaskSet:
    return load_tasks(source) if source else load_tasks()


@cache
def session(runs_per_eval: int) -> Session:
    """Its workers end with this process."""
    return Session(Machine(), Settings(runs_per_eval=runs_per_eval))
