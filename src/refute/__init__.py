"""Finds and judges counterexamples to subtly wrong programs.

The names in `__all__` are public, with the others that docs/python.md lists. All else is private.
"""

import importlib
from typing import TYPE_CHECKING

from refute.core.attempt import Attempt, Method
from refute.core.errors import InputError, MachineError, RefuteError
from refute.core.program import Program
from refute.core.task import Task
from refute.core.verdict import Outcome, Reason, Verdict
from refute.core.version import VERSION

if TYPE_CHECKING:
    from refute.api.auditing import audit
    from refute.api.hunting import hunt, shrink
    from refute.api.judge import Judge
    from refute.inputs.spec.spec import Spec
    from refute.tasks import load_tasks
    from refute.workflows.audit.summary import AuditSummary
    from refute.workflows.hunt.result import HuntReport

__version__ = VERSION
__all__ = [
    "Attempt",
    "AuditSummary",
    "HuntReport",
    "InputError",
    "Judge",
    "MachineError",
    "Method",
    "Outcome",
    "Program",
    "Reason",
    "RefuteError",
    "Spec",
    "Task",
    "Verdict",
    "audit",
    "hunt",
    "load_tasks",
    "shrink",
]

# Imported on first use, which keeps the start of every worker and of `refute --help` short.
_LAZY = {
    "AuditSummary": "refute.workflows.audit.summary",
    "HuntReport": "refute.workflows.hunt.result",
    "Judge": "refute.api.judge",
    "Spec": "refute.inputs.spec.spec",
    "audit": "refute.api.auditing",
    "hunt": "refute.api.hunting",
    "load_tasks": "refute.tasks",
    "shrink": "refute.api.hunting",
}


def __dir__() -> list[str]:
    return [*globals(), *_LAZY]


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module 'refute' has no attribute {name!r}")
    return getattr(importlib.import_module(_LAZY[name]), name)
