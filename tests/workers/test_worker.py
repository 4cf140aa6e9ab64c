import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "module",
    [
        "refute.workers.worker",
        "refute.workflows.generate.worker_jobs",
        "refute.workflows.curate.worker_jobs",
        "refute.workflows.curate.validators",
        "refute.cli.app",
    ],
)
def test_workers_and_the_command_line_start_without_pydantic(module):
    code = f"import sys, {module}; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_worker_starts_without_specs_and_the_hunt():
    loaded = "{'refute.inputs', 'refute.search.hunt'} & set(sys.modules)"
    code = f"import sys, refute.workers.worker; sys.exit(bool({loaded}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
