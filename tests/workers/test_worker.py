import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "module",
    [
        "refute.workers.worker",
        "refute.workflows.generate.workbench",
        "refute.workflows.curate.worker_jobs",
        "refute.workflows.curate.validators",
        "refute.cli.app",
    ],
)
def test_workers_and_the_command_line_start_without_pydantic(module):
    code = f"import sys, {module}; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
