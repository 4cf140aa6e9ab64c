"""Runs the manual's commands that need a process of their own. Each server listens on loopback."""

import json
import re
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.docs import stand_ins
from tests.docs.pages import ROOT
from tests.support import wait_for

BIN = Path(sys.executable).parent
# Only a failing test waits this long.
PATIENCE_SECONDS = 600
_NO_DASHBOARD = ("--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_HANDSHAKE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "the manual", "version": "1"},
}


def run(reader, words):
    match words:
        case ["python", "-c", code]:
            _python("-c", code)
        case ["python", "-m", "tests.schemas.write"]:
            _python("-m", "tests.schemas.write", reader.folder, cwd=ROOT)
            assert (reader.folder / "task.json").exists()
        case ["pytest" | ".venv/bin/pytest", *arguments]:
            # The suite runs those tests itself.
            _python(
                "-m", "pytest", "--collect-only", "-p", "no:cacheprovider", *arguments, cwd=ROOT
            )
        case ["pip", "install", *wanted]:
            _pip_install(wanted)
        case ["make", target]:
            # With the environment that `make test` has set up, and not a second one.
            made = ["--old-file", ".venv/.base", f"BIN={BIN}"]
            _finish(["make", "--file", ROOT / "Makefile", *made, target])
        case ["dask", "scheduler" | "worker" as part, *arguments]:
            _dask(reader, part, arguments)
        case ["inspect", *arguments]:
            _inspect(reader, arguments)
        case _:
            raise AssertionError(f"no test runs {words}: add a way to, or reword the page")


def serve(reader, arguments, *, has_port):
    """`refute serve` must answer a client's first request, and end when it is told to."""
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _HANDSHAKE})
    command = [reader.installed / "bin/refute", *arguments]
    if has_port:
        with _started(reader, [*command, "--port", "0"]) as log:
            url = wait_for(lambda: re.search(r"http://127\.0\.0\.1\S+", log.read_text()))[0]
            headers = {"Content-Type": "application/json"}
            headers["Accept"] = "application/json, text/event-stream"
            assert "serverInfo" in wait_for(lambda: _fetch(url, hello.encode(), headers))
        return
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as server:
        print(hello, file=server.stdin, flush=True)
        assert "serverInfo" in server.stdout.readline()
    assert server.returncode == 0


def _pip_install(wanted):
    """With no index, so all that it asks for must be installed already, or be in the clone."""
    offline = ["--dry-run", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    said = _python("-m", "pip", "--isolated", "install", *offline, *wanted, cwd=ROOT)
    assert "Would install refute" in said and "does not provide the extra" not in said, said


def _dask(reader, part, arguments):
    """The scheduler takes a free port in place of the page's."""
    command = [BIN / "dask", part, *_NO_DASHBOARD]
    if part == "worker":
        command += [reader.scheduler, *arguments[1:], "--nthreads", "1", "--no-nanny"]
    else:
        command += [*arguments, "--port", "0"]
    log = reader.enter_context(_started(reader, [*command, "--host", "127.0.0.1"]))
    ready = r"(?:Scheduler at|Registered to): +(tcp://127\.0\.0\.1:\d+)"
    reader.scheduler = wait_for(lambda: re.search(ready, log.read_text()), PATIENCE_SECONDS)[1]


def _inspect(reader, arguments):
    from inspect_ai.log import read_eval_log

    reader.monkeypatch.setenv("XDG_DATA_HOME", str(reader.folder / "data"))
    reader.monkeypatch.setenv("SCRIPTED_API_KEY", "none")
    command = [BIN / "inspect", *arguments]
    if arguments[0] == "view":
        port = _free_port()
        with _started(reader, [*command, "--host", "127.0.0.1", "--port", str(port)]):
            wait_for(lambda: _fetch(f"http://127.0.0.1:{port}/"), PATIENCE_SECONDS)
        return
    if arguments[0] == "eval":
        command += ["--model", "openai-api/scripted/model", "--model-base-url", reader.model.url]
        command += ["-T", f"only={stand_ins.STARTER_TASK}", "-T", "jobs=1"]
    _finish([_last_log() if word == "LOG" else word for word in (*command, "--display", "plain")])
    log = read_eval_log(_last_log())
    assert log.status == "success" and all(each.scores for each in log.samples), log.error


def _last_log():
    return max(Path("logs").glob("*.eval"), key=lambda path: path.stat().st_mtime_ns)


@contextmanager
def _started(reader, command):
    log = reader.folder / f"{Path(command[0]).name}-{command[1]}.log"
    with log.open("w") as file:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
    try:
        yield log
        assert process.poll() is None, "it ended by itself"
    finally:
        process.terminate()
        process.wait(PATIENCE_SECONDS)
        print(log.read_text())


def _fetch(*request):
    """The body, or None while the server is starting."""
    with suppress(OSError), urllib.request.urlopen(urllib.request.Request(*request)) as response:
        return response.read().decode()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _python(*arguments, cwd=None):
    return _finish([sys.executable, *arguments], cwd)


def _finish(command, cwd=None):
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, timeout=PATIENCE_SECONDS
    )
    assert done.returncode == 0, (command, done.stdout, done.stderr)
    return done.stdout + done.stderr
