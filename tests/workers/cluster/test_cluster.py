"""A real scheduler with two workers, on loopback."""

import json
import os
import signal
import socket
import sys
from collections import defaultdict
from concurrent.futures import CancelledError

import pytest
from dask import config
from distributed import Client

from refute import MachineError
from refute.core.settings import Machine
from refute.workers.cluster import pool as pool_module
from refute.workers.cluster.pool import ClusterPool
from refute.workers.evaluator import Evaluator
from refute.workers.session import Session
from tests import support
from tests.support import HARMLESS, OVERFLOW, QUICK, prediction, prints, refute, row, task
from tests.workers.cluster import probes
from tests.workers.cluster.clusters import loopback


@pytest.fixture(scope="module")
def running(pytestconfig):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)
        with loopback(2) as cluster, Client(cluster, set_as_default=False) as client:
            yield client


@pytest.fixture
def dask(running):
    running.wait_for_workers(2, timeout=120)
    return running


def session_on(address, told=None):
    pool = ClusterPool(address, Machine(), QUICK, ([] if told is None else told).append)
    return Session(Machine(), QUICK, pool=pool)


def journal(folder, name="results.json"):
    lines = (folder / f"{name}.journal").read_text().split("\n")[:-1]
    return [json.loads(line) for line in lines]


def test_with_a_worker_killed_each_verdict_comes_once_and_as_in_a_local_run(dask, tmp_path):
    long = "import time; time.sleep(0.2); print(3000); print(*[10**9] * 3000)"
    seeded = "import random; print(1); print(random.randrange(10**9))"
    codes = [long, prints(OVERFLOW), prints(HARMLESS), prints("x"), "1/0", seeded, seeded] * 2
    names = ["a", "b", "c", "d"]
    command = support.save(
        tmp_path,
        [prediction(*codes, problem_id=name) for name in names],
        [row(problem_id=name) for name in names],
    )
    pids = dask.run(os.getpid)
    victim = min(pids)
    assert pids[victim] in support.descendants(os.getpid())
    with support.start(tmp_path, *command, "--cluster", dask.scheduler.address) as run:
        path = tmp_path / "results.json.journal"
        support.wait_for(lambda: path.exists() and len(journal(tmp_path)) > 4)
        support.wait_for(lambda: dask.processing()[victim])
        os.kill(pids[victim], signal.SIGKILL)
        _, errors = run.communicate(timeout=120)
    assert run.returncode == 0 and f"lost the worker {victim}" in errors
    assert "Traceback" not in errors

    header, *lines = journal(tmp_path)
    assert len(lines) == len({line["key"] for line in lines}) == len(names) * len(codes)
    workers = header["run"]["machine"]["workers"]
    assert workers.keys() == pids.keys() and all(each["compilers"] for each in workers.values())
    remote = support.verdicts(tmp_path)
    assert len(open(remote[0]["input_path"]).read().split()) == 3001  # noqa: SIM115

    assert refute(tmp_path, *command, "--jobs", "1").returncode == 0
    assert len(journal(tmp_path)) == len(lines) + 2, "a local run resumes the cluster's journal"
    assert refute(tmp_path, *command, "--jobs", "1", "--fresh").returncode == 0
    assert support.verdicts(tmp_path) == remote


def test_a_hunt_finds_on_a_cluster_what_it_finds_here(dask, tmp_path):
    support.save(tmp_path, [], [row(), row(problem_id="odd", wrong_code_lang="Cobol")])
    found = []
    for where in (["--cluster", dask.scheduler.address], ["--jobs", "1"]):
        assert refute(tmp_path, "hunt", "--tasks", "tasks.jsonl", "--fresh", *where).returncode == 0
        found.append([verdict["reason"] for verdict in support.verdicts(tmp_path)])
    assert found == [["wrong_answer", "target_unusable"]] * 2
    assert journal(tmp_path)[0]["run"]["machine"]["workers"].keys() == dask.nthreads().keys()


def test_suites_are_built_and_scored_on_a_cluster(dask, tmp_path):
    support.save(tmp_path, [], [row()])
    common = ("--tasks", "tasks.jsonl", "--cluster", dask.scheduler.address)
    flags = ("--blind", "--max_rounds", "150", "--size", "5", "--output_path", "s.jsonl")
    assert refute(tmp_path, "suite", "build", *common, *flags).returncode == 0
    workers = journal(tmp_path, "s.jsonl")[0]["run"]["machine"]["workers"]
    assert workers.keys() == dask.nthreads().keys()
    score = json.loads(refute(tmp_path, "suite", "score", "s.jsonl", "--json", *common).stdout)
    assert (score["tests"], score["caught"]) == (5, 1)


def test_a_curation_searches_and_checks_on_a_cluster(dask, tmp_path):
    generator = {"code": "import random; print(1); print(random.randrange(99))"}
    weak = row(problem_id="weak", wrong_code="print(6)", blind_generator=generator)
    support.save(tmp_path, [], [row(), weak, row(problem_id="odd", wrong_code_lang="Cobol")])
    flags = ("--tasks", "tasks.jsonl", "--output_path", "out.jsonl", "--timeout", "3")
    done = refute(tmp_path, "tasks", "curate", *flags, "--cluster", dask.scheduler.address)
    assert done.returncode == 0
    decisions = map(json.loads, (tmp_path / "out.jsonl.decisions.jsonl").read_text().splitlines())
    steps = {each["problem_id"]: each["step"] for each in decisions}
    assert steps == {"sum": None, "weak": "blind", "odd": "check"}
    assert json.loads((tmp_path / "out.jsonl").read_text())["problem_id"] == "sum"
    workers = journal(tmp_path, "out.jsonl")[0]["run"]["machine"]["workers"]
    assert workers.keys() == dask.nthreads().keys()


def test_a_tasks_calls_stay_on_one_worker_unless_another_would_idle(dask, monkeypatch):
    with session_on(dask.scheduler.address) as session:
        submit = session.pool.submit
        monkeypatch.setattr(pool_module, "_STEAL_SECONDS", 600)
        calls = [(n % 6, submit(probes.host_of, task(problem_id=n % 6), 0.01)) for n in range(60)]
        hosts = defaultdict(set)
        for name, future in calls:
            hosts[name].add(future.result())
        assert all(len(each) == 1 for each in hosts.values())
        assert len(set.union(*hosts.values())) == 2
    monkeypatch.setattr(pool_module, "_STEAL_SECONDS", 0.05)
    with session_on(dask.scheduler.address) as session:
        futures = [session.pool.submit(probes.host_of, task(), 0.3) for _ in range(4)]
        assert len({future.result() for future in futures}) == 2


def test_closing_stops_what_runs_on_the_workers(dask):
    pids = dask.run(os.getpid).values()
    with session_on(dask.scheduler.address) as session:
        future = session.pool.submit(probes.host_of, task(), 600)
        support.wait_for(lambda: any(dask.processing().values()))
        assert all(map(support.descendants, pids))
    with pytest.raises(CancelledError):
        future.result()
    support.wait_for(lambda: not any(map(support.descendants, pids)))


def test_a_worker_that_dask_pauses_holds_up_no_call_and_is_used_again(dask):
    def pause_above(fraction, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = fraction

    def hosts():
        futures = [session.pool.submit(probes.host_of, task(problem_id=n), 0.01) for n in range(8)]
        return {future.result(120) for future in futures}

    (paused, paused_pid), (_, other_pid) = dask.run(os.getpid).items()
    with session_on(dask.scheduler.address) as session:
        try:
            dask.run(pause_above, 1e-9, workers=[paused])
            support.wait_for(lambda: dask.scheduler_info()["workers"][paused]["status"] == "paused")
            assert hosts() == {other_pid}
        finally:
            dask.run(pause_above, 0.8, workers=[paused])
        support.wait_for(lambda: paused_pid in hosts())


def test_a_call_that_keeps_losing_its_worker_is_given_up(dask, monkeypatch):
    monkeypatch.setattr(pool_module, "_MAX_LOSSES", 1)
    with session_on(dask.scheduler.address) as session:
        hosts = list(dask.run(os.getpid).values())
        call = session.pool.submit(probes.end_own_host, hosts, if_lost=str)
        assert "was lost" in call.result(120)
        assert session.check_input(task(), OVERFLOW.encode()).result(120).success


def test_workers_with_another_version_or_no_sandbox_are_refused(dask, tmp_path):
    def set_version(number):
        from refute.workers.cluster import host

        before, host.VERSION = host.VERSION, number
        return before

    def set_python(path):
        sys.executable = path

    [old_kernel] = support.without_syscalls(tmp_path, *support.LANDLOCK, "unshare")
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nexec {old_kernel} {sys.executable} "$@"\n')
    python.chmod(0o755)
    old, other = dask.nthreads()
    version = dask.run(set_version, "0.0.1", workers=[old])[old]
    try:
        told = []
        with session_on(dask.scheduler.address, told) as session:
            assert list(session.call(Evaluator.describe)["workers"]) == [other]
            assert session.check_input(task(), OVERFLOW.encode()).result().success
        assert len(told) == 1 and f"refusing the worker {old}: it has refute 0.0.1" in told[0]

        dask.run(set_python, str(python), workers=[other])
        with pytest.raises(MachineError, match="no worker of the cluster can judge"):
            session_on(dask.scheduler.address, told)
        assert any(f"refusing the worker {other}" in line and "Landlock" in line for line in told)
    finally:
        dask.run(set_version, version, workers=[old])
        dask.run(set_python, sys.executable)


def test_a_cluster_with_no_worker_is_not_waited_for_without_end(monkeypatch):
    monkeypatch.setattr(pool_module, "_WAIT_SECONDS", 0.1)
    with loopback(0) as cluster, pytest.raises(MachineError, match="no usable worker"):
        session_on(cluster.scheduler_address)


def test_losing_the_scheduler_stops_the_run():
    with loopback(1) as cluster, session_on(cluster.scheduler_address) as session:
        cluster.sync(cluster.scheduler.close)
        with pytest.raises(MachineError, match=r"scheduler at .* is gone"):
            session.check_input(task(), HARMLESS.encode()).result(120)
        # Dask's own worker would look for its scheduler for half a minute before it closes.
        with config.set({"distributed.comm.timeouts.connect": "100ms"}):
            cluster.close()


def test_a_bad_address_is_named(monkeypatch):
    monkeypatch.setattr("refute.workers.cluster.connection._CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(MachineError, match="no Dask scheduler answers"):
            session_on(f"tcp://127.0.0.1:{unheard.getsockname()[1]}")
    for address in ("", "odd://127.0.0.1:1", "127.0.0.1:port"):
        with pytest.raises(ValueError, match="such as tcp://HOST:8786"):
            session_on(address)
