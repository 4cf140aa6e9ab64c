"""`python -m refute.eval`, the same as `refute eval`, and the original's two functions."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from refute.cli import main
from refute.core.attempt import Attempt, Method
from refute.core.errors import InputError
from refute.core.settings import Settings
from refute.core.verdict import Reason, Verdict

# The original reads these from the command line when it is imported. Here a script sets them.
args = Namespace(
    runs_per_eval=Settings.runs_per_eval, randsearch_timeout=Settings.randsearch_timeout
)


def standard_eval(problem_id: str, attempt: Mapping[str, Any]) -> dict[str, Any]:
    """The verdict on the attempt's `input`, or on the one that `generate_inp` prints."""
    return _verdict(problem_id, attempt, Method.STANDARD).to_json()


def randsearch_eval(
    problem_id: str, attempt: Mapping[str, Any], oracle: bool = False
) -> dict[str, Any]:
    """The verdict on a search against `solve_brute`, or with `oracle` against the reference."""
    method = Method.RANDSEARCH_ORACLE if oracle else Method.RANDSEARCH
    return _verdict(problem_id, attempt, method).to_json()


def _verdict(problem_id: str, stored: Mapping[str, Any], method: Method) -> Verdict:
    """An unknown id or a malformed attempt gets a verdict too: the original's never raise."""
    # Imported here, so that the command starts as quickly as `refute eval`.
    from refute.utils._shared import session, tasks
    from refute.workers.session import AttemptJob

    if problem_id not in tasks():
        return Verdict(Reason.UNKNOWN_TASK, tasks().why_missing(problem_id))
    try:
        attempt = Attempt.from_json(stored, method)
    except InputError as error:
        attempt = Attempt(None, method, error=str(error))
    workers = session(runs_per_eval=args.runs_per_eval, randsearch_timeout=args.randsearch_timeout)
    return workers.evaluate(AttemptJob(tasks()[problem_id], attempt)).result()


if __name__ == "__main__":
    sys.exit(main(["eval", *sys.argv[1:]]))
