"""Makes sure that the sandbox hides an exam's tasks from the agent's programs."""

import os
from pathlib import Path

from refute.core.errors import InputError
from refute.core.program import Program
from refute.languages.builds import Role
from refute.workers.evaluator import Evaluator

_PROBE = """import os, sys
os.close(os.open(sys.stdin.buffer.read(), os.O_RDONLY))
"""


def require_unreadable(evaluator: Evaluator, source: Path) -> None:
    """Programs may read the system's libraries and REFUTE_SANDBOX_READ, where tasks could lie."""
    runtime = evaluator.runtime
    probe = runtime.build(Program(_PROBE, "Python 3"), Role.SOLUTION)
    if runtime.run(probe, os.fsencode(source.resolve()), evaluator.settings.solution_limits).ok:
        raise InputError(
            f"{source}: programs in the sandbox can read this, and so the references. Move it out "
            "of the system's folders, those of --python and those of REFUTE_SANDBOX_READ"
        )
