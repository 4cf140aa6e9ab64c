"""Makes sure that the sandbox hides an exam's tasks from the agent's programs."""

import os
from collections.abc import Iterable
from pathlib import Path

from refute.core.errors import InputError
from refute.core.program import Program
from refute.languages.builds import Role
from refute.storage.cache import cache_folder
from refute.workers.evaluator import Evaluator

_PROBE = """import os, sys
os.close(os.open(sys.stdin.buffer.read(), os.O_RDONLY))
"""


def require_unreadable(evaluator: Evaluator, paths: Iterable[Path]) -> None:
    """Programs may read the system's libraries and REFUTE_SANDBOX_READ, where tasks could lie.

    The cache is tried too, since it has the builds of any references that were judged.
    """
    runtime, limits = evaluator.runtime, evaluator.settings.solution_limits
    probe = runtime.build(Program(_PROBE, "Python 3"), Role.SOLUTION)
    for path in (*paths, cache_folder().resolve()):
        if runtime.run(probe, os.fsencode(path), limits).ok:
            raise InputError(
                f"{path}: programs in the sandbox can read this, and so the references. Move it "
                "out of the system's folders, those of --python and those of REFUTE_SANDBOX_READ"
            )
