import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import refute
from tests.support import HARMLESS, OVERFLOW, attempt, prints, row, task

AS_JSON = {"generate_inp": {"code": prints(OVERFLOW), "lang": "Python 3"}}


@pytest.fixture(scope="module")
def judge():
    with refute.Judge(jobs=2) as judge:
        yield judge


def test_tasks_and_attempts_may_be_objects_or_json(judge):
    assert judge.check_input(task(), OVERFLOW).success
    assert judge.check_input(row(), HARMLESS.encode()).reason == "agree"
    assert judge.evaluate(task(), AS_JSON) == judge.evaluate(row(), attempt(prints(OVERFLOW)))


def test_many_verdicts_keep_their_order(judge):
    inputs = [f"1\n{number}\n" for number in range(20)]
    pairs = ((task(problem_id=i % 3), attempt(prints(text))) for i, text in enumerate(inputs))
    assert [verdict.input for verdict in judge.evaluate_many(pairs)] == inputs


def test_threads_and_coroutines_share_a_judge(judge):
    async def all_forms():
        one = await judge.acheck_input(task(), OVERFLOW), await judge.aevaluate(task(), AS_JSON)
        return [*one, *await judge.aevaluate_many([(task(), AS_JSON)] * 2)]

    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(lambda _: asyncio.run(all_forms()), range(4)))
    assert [verdict.success for batch in batches for verdict in batch] == [True] * 16


def test_bad_arguments_are_named(judge):
    with pytest.raises(refute.InputError, match='"lang" is missing'):
        judge.evaluate(task(), {"generate_inp": {"code": ""}})
    with pytest.raises(refute.InputError, match="runs_per_eval"):
        refute.Judge(runs_per_eval=0)


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


def test_elsewhere_everything_imports_and_judging_asks_for_linux():
    done = python("""
import asyncio, importlib, multiprocessing.connection, pkgutil, re, subprocess, sys
import urllib.request
import platformdirs, refute
import refute.storage.journal  # it locks with fcntl wherever there is one, as on macOS
sys.platform = "darwin"
sys.modules["fcntl"] = sys.modules["resource"] = None
for module in pkgutil.walk_packages(refute.__path__, "refute."):
    # The frameworks are not ours to fool about the platform.
    if not re.search("guest|inspect_|mcp_server|cluster.(connection|pool)", module.name):
        importlib.import_module(module.name)
refute.Judge()
""")
    assert "MachineError: judging needs Linux, or WSL2" in done.stderr


def test_help_loads_no_heavy_library():
    done = python("""
import atexit, sys, refute.cli
atexit.register(lambda: print(*sys.modules))
refute.cli.main(["--help"])
""")
    assert "refute.cli.app" in done.stdout
    heavy = {"pyarrow", "huggingface_hub", "rich", "yaml", "numpy", "openai", "matplotlib"}
    assert not {*heavy, "inspect_ai", "distributed"} & set(done.stdout.split())
