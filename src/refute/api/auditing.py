"""`refute.audit`."""

from typing import Unpack

from refute.api import arguments
from refute.api.arguments import PathArgument
from refute.api.options import AuditOptions, checked, with_keywords
from refute.core.attempt import Hunt
from refute.core.errors import InputError
from refute.core.fields import reworded
from refute.core.settings import Settings
from refute.workers.pool import call_alone
from refute.workflows.audit.contest import ContestOptions, open_contest
from refute.workflows.audit.summary import AuditSummary, audit_and_summarize


def audit(
    package: PathArgument,
    *,
    output_dir: PathArgument | None = None,
    timeout: float = Hunt.timeout,
    **options: Unpack[AuditOptions],
) -> AuditSummary:
    """Check a problem package's tests, solutions and tools, and propose the tests that it lacks.

    `package` is the folder or the .zip of a problem or a contest, and is never changed. New tests
    are saved only if there is an `output_dir`. `timeout` is for each hunt, and the options are
    flags of `refute audit`. Raises InputError if an argument is at fault.
    """
    with reworded(with_keywords):
        values = checked(options, timeout, ["output_dir", *AuditOptions.__annotations__])
        skip = arguments.listed("skip", options.get("skip"))
        for part in (each for each in skip if each not in ("hunts", "probes")):
            raise InputError(f'skip may hold "hunts" and "probes", not {part!r:.60}')
        folder = None if output_dir is None else arguments.path("output_dir", output_dir)
        chosen = ContestOptions(
            folder,
            values.timeout,
            skip,
            values.time_limit,
            values.max_rounds,
            values.seed,
            values.jobs,
        )
        source = arguments.path("package", package)
        # An archive is unpacked here, so that it is removed even if the worker has to be stopped.
        with open_contest(source, shared_files=values.shared_files) as contest:
            return call_alone(values.machine, Settings(), audit_and_summarize, contest, chosen)
