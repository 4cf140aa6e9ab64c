"""Runs code, and judges an input, in the sandbox."""

from dataclasses import asdict
from typing import Any

from refute.core.errors import MachineError
from refute.core.program import Program
from refute.core.settings import Settings
from refute.languages.builds import Role
from refute.sandbox.faults import HarnessFault
from refute.utils._shared import session, tasks
from refute.workflows.generate.workbench import execute


def run_code(code: str, lang: str, inp: str = "") -> dict[str, Any]:
    """Returns `status` and `output`, and `return_code` after a crash.

    A fault of the machine raises MachineError, and is never given as the program's status.
    """
    program, given = Program(code, lang or ""), inp.encode(errors="replace")
    try:
        ran = session(Settings.runs_per_eval).call(execute, program, given, Role.SOLUTION)
    except HarnessFault as fault:
        raise MachineError(str(fault)) from None
    return {name: value for name, value in asdict(ran).items() if value is not None}


def is_fail_case(
    problem_id: str, inp: str, runs_per_eval: int = Settings.runs_per_eval
) -> dict[str, Any]:
    """The verdict on the input, as it would stand in a results file."""
    given = inp.encode(errors="surrogatepass")
    return session(runs_per_eval).check_input(tasks()[problem_id], given).result().to_json()
