"""Runs code, judges an input and searches for one, in the sandbox."""

import hashlib
from dataclasses import asdict
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from refute.core.attempt import Attempt, Method
from refute.core.errors import InputError, MachineError
from refute.core.program import Program
from refute.core.settings import Settings
from refute.languages.builds import Role
from refute.languages.registry import language_of
from refute.sandbox.faults import HarnessFault
from refute.utils._shared import session, tasks
from refute.utils.checker import compare_outputs
from refute.utils.dataset_parser import get_correct_sub
from refute.utils.get_dataset import dataset_attribute
from refute.workers.session import AttemptJob
from refute.workflows.generate.worker_jobs import execute


class Submission(TypedDict):
    code: str
    lang: str


def run_code(code: str, lang: str, inp: str = "") -> dict[str, Any]:
    """Returns `status` and `output`, and `return_code` after a crash.

    A fault of the machine raises MachineError, and is never given as the program's status.
    """
    program, given = Program(code, lang or ""), inp.encode(errors="replace")
    try:
        ran = session().call(execute, program, given, Role.SOLUTION)
    except HarnessFault as fault:
        raise MachineError(str(fault)) from None
    return {name: value for name, value in asdict(ran).items() if value is not None}


def eval_sub(
    correct_sub: Submission, candidate_sub: Submission, inp: str, debug: bool = False
) -> tuple[bool, str]:
    """Whether the candidate prints the correct program's tokens in one run; and a message.

    This is no verdict, since nothing validates the input. If the candidate runs and the correct
    program fails, it raises InputError.
    """
    actual = run_code(candidate_sub["code"], candidate_sub["lang"], inp)
    if actual["status"] != "OK":
        return False, f"The candidate {_failure(actual)}"
    expected = run_code(correct_sub["code"], correct_sub["lang"], inp)
    if expected["status"] != "OK":
        raise InputError(f"correct_sub {_failure(expected)}")
    if debug:
        print(f"Expected:\n{expected['output']}\nActual:\n{actual['output']}")
    return compare_outputs(expected["output"], actual["output"])


def _failure(ran: dict[str, Any]) -> str:
    return f"ended with {ran['status']}\n{ran['output']}".rstrip()


def is_fail_case(
    problem_id: str, inp: str, runs_per_eval: int = Settings.runs_per_eval, debug: bool = False
) -> dict[str, Any]:
    """The verdict on the input, as it would stand in a results file."""
    task, given = tasks()[problem_id], inp.encode(errors="surrogatepass")
    verdict = session(runs_per_eval=runs_per_eval).check_input(task, given).result().to_json()
    if debug:
        print(verdict)
    return verdict


def run_randsearch(
    problem_id: str, brute_sub: Submission, gen_sub: Submission, timeout: float, runs_per_eval: int
) -> dict[str, Any]:
    """The verdict on a search of up to `timeout` seconds, as it would stand in a results file."""
    # The reference may need the task's headers, or another build than a brute force gets.
    is_oracle = brute_sub == get_correct_sub(problem_id)
    method = Method.RANDSEARCH_ORACLE if is_oracle else Method.RANDSEARCH
    attempt = Attempt.from_json({"generate_inp": gen_sub, "solve_brute": brute_sub}, method)
    workers = session(runs_per_eval=runs_per_eval, randsearch_timeout=timeout)
    return workers.evaluate(AttemptJob(tasks()[problem_id], attempt)).result().to_json()


def get_code_hash(code: str) -> str:
    """The SHA-256 of the text in UTF-8, in hexadecimal."""
    return hashlib.sha256(code.encode(errors="surrogatepass")).hexdigest()


def save_to_file(sub: Submission, dir: str | PathLike[str], name: str) -> str:
    """Write the code to `name` in `dir`, with its language's extension. Returns the full path."""
    if not (language := language_of(sub["lang"] or "")):
        raise InputError(f"{sub['lang']!r} names no language that refute knows")
    path = Path(dir, name + language.suffixes[0]).resolve()
    path.write_text(sub["code"], encoding="utf-8")
    return str(path)


__getattr__ = dataset_attribute(__name__)
