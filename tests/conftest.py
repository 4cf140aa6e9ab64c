import compileall
import os
import re
from dataclasses import replace

import pytest
from hypothesis import settings

from refute.core.settings import Machine
from refute.execution.runtime import Runtime
from refute.sandbox.cores import usable_cores
from refute.workers.evaluator import Evaluator
from tests import wheel
from tests.support import LIMITS, QUICK

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """All test processes share one build cache, which is not the user's, nor are the languages."""
    for name in [name for name in os.environ if name.startswith("REFUTE_")]:
        del os.environ[name]
    os.environ["REFUTE_CACHE_DIR"] = str(config.rootpath / ".pytest_cache" / "refute")
    os.environ["REFUTE_LANGUAGES"] = ""
    if not hasattr(config, "workerinput"):
        _compile_package(config.rootpath / "src" / "refute")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a process to start or to stop."""
    return usable_cores() + 1


def _compile_package(folder):
    """As installing it would. Under PYTHONDONTWRITEBYTECODE, which containers often set, each of
    the tests' many workers and commands would otherwise compile every module that it imports."""
    compileall.compile_dir(folder, quiet=1, rx=re.compile("/(starter_set|guest)/"))


@pytest.fixture(scope="session")
def evaluator():
    with Evaluator(Machine(), QUICK) as evaluator:
        yield evaluator


@pytest.fixture(scope="session")
def impatient():
    """For solutions that either end at once or never. Limits count CPU time, so load is no risk."""
    limits = replace(LIMITS, seconds=0.5)
    with Evaluator(Machine(), replace(QUICK, solution_limits=limits)) as evaluator:
        yield evaluator


@pytest.fixture(scope="session")
def runtime():
    with Runtime(Machine()) as runtime:
        yield runtime


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder of an environment that has refute from its wheel."""
    return wheel.install(tmp_path_factory.mktemp("wheel"))
