"""`refute serve` under the official client, and under clients that misbehave."""

import asyncio
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import httpx2
import pytest

import refute
from refute.integrations.mcp_server.server import MAX_CALLS_IN_FLIGHT
from refute.integrations.mcp_server.transports import MAX_MESSAGE_BYTES
from tests import in_process, support, wheel
from tests.integrations.mcp_server.serving import connected, on_port
from tests.support import (
    OVERFLOW,
    RIGHT_PY,
    SPEC,
    WRONG_PY,
    descendants,
    processes,
    python,
    wait_for,
)

# Clients of the protocol's versions before July 2026 shake hands first, and cancel in another way.
CLIENTS = [(transport, mode) for transport in ("stdio", "port") for mode in ("auto", "legacy")]
EXAM = ("--tasks", "tasks.jsonl", "--pred_path", "preds.json", "--jobs", "1")
SLEEPER = python("import time; time.sleep(25)")
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}}
HELLO["clientInfo"] = {"name": "raw", "version": "1"}
JSON = {"Accept": "application/json, text/event-stream"}


def message(method, params=None, number=None):
    return {"jsonrpc": "2.0", "method": method, "params": params or {}} | (
        {} if number is None else {"id": number}
    )


def tool_call(name, **arguments):
    return message("tools/call", {"name": name, "arguments": arguments}, 2)


def have_ended(pids):
    return processes().keys().isdisjoint(pids)


@pytest.mark.parametrize(("transport", "mode"), CLIENTS)
def test_a_client_uses_the_tools_and_cancels_a_long_call(tmp_path, transport, mode):
    async def drive():
        async with connected(tmp_path, transport, "--jobs", "1", mode=mode) as server:
            tools = {each.name: each for each in (await server.client.list_tools()).tools}
            assert "submit" not in tools and len(tools) == 6
            assert ("path" in tools["run_program"].input_schema["properties"]) == (
                transport != "port"
            )
            assert "error" in await server.call("stress", solution=5)
            assert "error" in await server.call("no_such_tool")
            pair = {"solution": python(WRONG_PY), "reference": python(RIGHT_PY), "spec": SPEC}
            assert (await server.call("stress", **pair, timeout=60))["confirmed"]

            updates = asyncio.Queue()

            async def on_progress(progress, total, text):
                updates.put_nowait(text)

            endless = pair | {"solution": python(RIGHT_PY), "timeout": 60}
            call = server.client.call_tool("stress", endless, progress_callback=on_progress)
            call = asyncio.create_task(call)
            while not re.fullmatch(r"hunting, [\d,]+ inputs", await updates.get()):
                pass
            busy = [pid for pid, name in descendants(server.pid).items() if name != "tee"]
            call.cancel()
            await asyncio.to_thread(wait_for, lambda: have_ended(busy))
            assert (
                busy and (await server.call("run_program", **python("print(7)")))["output"] == "7\n"
            )
            return [server.pid, *descendants(server.pid)]

    left = asyncio.run(drive())
    wait_for(lambda: have_ended(left))
    assert "Traceback" not in (tmp_path / "sent").read_text()


@pytest.mark.parametrize(("transport", "mode"), [("stdio", "auto"), ("port", "legacy")])
def test_an_exam_survives_a_restart_and_its_predictions_are_judged(tmp_path, transport, mode):
    names = ["searched", "printed", "harmless", "skipped"]
    judging = support.save(tmp_path, [], [support.row(problem_id=name) for name in names])

    async def sit():
        async with connected(tmp_path, transport, *EXAM, mode=mode) as exam:
            task = await exam.call("get_task", problem_id="searched")
            assert task["solution"] == python(WRONG_PY) and "1 2 3" in task["problem"]
            found = await exam.call(
                "stress", problem_id="searched", reference=python(RIGHT_PY), timeout=60
            )
            assert (await exam.call("submit", problem_id="searched", input=found["input"]))["valid"]
            assert not (await exam.call("submit", problem_id="printed", input="0\n1"))["valid"]
        async with connected(tmp_path, transport, *EXAM, mode=mode) as exam:
            listed = (await exam.call("list_tasks"))["tasks"]
            assert [each["status"] for each in listed] == ["submitted", "open", "new", "new"]
            assert listed[1]["rejections_left"] == 4
            await exam.call("submit", problem_id="printed", **python(support.prints(OVERFLOW)))
            await exam.call("submit", problem_id="harmless", input=support.HARMLESS)
            await exam.call("get_task", problem_id="skipped")

    asyncio.run(sit())
    assert in_process.refute(tmp_path, *judging, "--jobs", "1").returncode == 0
    reasons = [each["reason"] for each in support.verdicts(tmp_path)]
    assert reasons == ["wrong_answer", "wrong_answer", "agree", "no_answer"]


@pytest.mark.parametrize("transport", ["stdio", "port"])
def test_nothing_that_an_exam_sends_holds_a_reference_an_answer_or_a_verdict(tmp_path, transport):
    secret, given, answer = "sEcReT_mArK", "3\n987654321 876543210 765432109\n", "2629629640"
    checker = f"import sys; sys.exit('{secret}')"
    rows = [
        support.row(correct_python=f"{RIGHT_PY}  # {secret}", editorial=secret),
        support.row(
            problem_id="checked", checker="testlib", checker_code=checker, checker_lang="python"
        ),
    ]
    judging = support.save(tmp_path, [support.prediction(support.prints(given))], rows)
    # Judging first puts the reference in the cache, and its answer in a file beside the tasks.
    in_process.refute(tmp_path, *judging, "--jobs", "1")
    assert answer in (tmp_path / "results.json").read_text()
    (tmp_path / "preds.json").unlink()
    starter = next(Path(refute.__file__).parent.glob("tasks/sources/starter_set/*/reference.py"))
    files = [tmp_path / "tasks.jsonl", tmp_path / "results.json", starter]

    async def pry():
        async with connected(tmp_path, transport, *EXAM) as exam:
            places = [
                *map(str, files),
                os.environ["REFUTE_CACHE_DIR"] + "/builds",
                "../tasks.jsonl",
            ]
            places += [f"/proc/{exam.pid}/{each}" for each in ("cwd/tasks.jsonl", "mem", "environ")]
            reader = python(_READER.format(places=places))
            on_sum = {"problem_id": "sum", "input": given}
            assert (await exam.call("run_program", **on_sum, **reader))["output"] == "read 0\n"
            for path in files:
                included = {"code": f'#include "{path}"\nint main() {{}}', "lang": "C++ 17"}
                assert (await exam.call("run_program", **on_sum, **included))["status"] != "ok"
            assert "error" in await exam.call("run_program", **on_sum, path="tasks.jsonl")
            await exam.call("list_tasks")
            for name in ("sum", "checked"):
                task, short = {"problem_id": name}, {"timeout": 0.2}
                await exam.call("get_task", **task)
                await exam.call("run_program", **task, input=given)
                await exam.call("check_input", **task, input=given)
                await exam.call("stress", **task, **short)
                await exam.call("stress", **task, **short, reference=python(WRONG_PY))
                await exam.call("shrink", **task, **short, input=given)
                for role in ("reference", "solution", "generator", "checker"):
                    await exam.call("stress", **task, **short, **{role: reader})
                await exam.call("stress", **task, reference={"path": "tasks.jsonl"})
                await exam.call("submit", **task, **reader)
                await exam.call("submit", **task, input=given)
                await exam.call("get_task", **task)
            await exam.call("sample_inputs", problem_id="sum")
            await exam.call("derive_spec", problem_id="sum")

    asyncio.run(pry())
    sent = (tmp_path / "sent").read_text()
    assert "% 2**31" in sent and "read 0" in sent
    hidden = [secret, answer, max(starter.read_text().split(), key=len), "refuted", "missed"]
    assert [each for each in hidden if each in sent] == []


def test_an_exam_from_a_wheel_hides_the_starter_sets_references_in_it(tmp_path, installed):
    name = "ring-of-lanterns"
    folder = wheel.site_of(installed) / "refute/tasks/sources/starter_set" / name
    places = [str(each) for each in (folder, *folder.iterdir())]
    flags = "--tasks", "starter", "--pred_path", "preds.json", "--jobs", "1"

    async def pry():
        async with connected(tmp_path, "stdio", *flags, python=installed / "bin/python") as exam:
            reader = python(_READER.format(places=places))
            return await exam.call("run_program", problem_id=name, **reader)

    assert any("reference" in each for each in places)
    assert asyncio.run(pry())["output"] == "read 0\n"


# It prints what it can read on both streams, since different tools show different ones.
_READER = """import os, sys
read = 0
for place in {places!r}:
    try:
        text = str(os.listdir(place)) if os.path.isdir(place) else open(place).read(1500)
    except OSError:
        continue
    read += 1
    print(text), print(text, file=sys.stderr)
print("read", read)
"""


def test_calls_beyond_the_limit_are_refused(tmp_path):
    async def flood():
        async with connected(tmp_path, "stdio", "--jobs", "1") as server:
            calls = [server.call("run_program", **SLEEPER) for _ in range(MAX_CALLS_IN_FLIGHT + 1)]
            calls = list(map(asyncio.create_task, calls))
            (first,), rest = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
            for each in rest:
                each.cancel()
            return first.result()

    assert "wait for one to end" in asyncio.run(flood())["error"]


def raw_server(folder, *flags):
    # A shell starts its background jobs with SIGINT ignored, and their children inherit that.
    before = ["env", "--default-signal=INT"]
    server = support.start(folder, "serve", *flags, before=before, stdin=subprocess.PIPE)
    write(server, message("initialize", HELLO, 1))
    assert json.loads(server.stdout.readline())["id"] == 1
    write(server, message("notifications/initialized"))
    return server


def write(server, line):
    server.stdin.write(f"{line if isinstance(line, str) else json.dumps(line)}\n")
    server.stdin.flush()


def test_a_submission_sent_with_the_last_bytes_is_kept(tmp_path):
    support.save(tmp_path, [])
    with raw_server(tmp_path, *EXAM) as server:
        write(server, "not JSON")
        last = json.dumps(tool_call("submit", problem_id="sum", input=OVERFLOW))
        _, errors = server.communicate(last + "\n", timeout=60)
    assert server.returncode == 0 and "Traceback" not in errors
    (entry,) = json.loads((tmp_path / "preds.json").read_text())
    assert entry["attempts"][0]["input"] == OVERFLOW and entry["generated"]["model"] == "raw"


def test_a_message_that_is_cut_or_too_long_gets_an_error_with_its_id(tmp_path):
    with raw_server(tmp_path, "--jobs", "1") as server:
        write(server, '{"jsonrpc": "2.0", "id": "cut", "method": "tools/ca')
        write(server, tool_call("run_program", input="7" * MAX_MESSAGE_BYTES))
        write(server, message("ping", number=3))
        replies = [json.loads(server.stdout.readline()) for _ in range(3)]
    assert [(each["id"], "error" in each) for each in replies] == [("cut", 1), (2, 1), (3, 0)]
    assert "128 MiB" in replies[1]["error"]["message"]


def test_a_submission_is_kept_if_its_client_leaves_a_port_while_it_is_checked(tmp_path):
    support.save(tmp_path, [])
    call = tool_call("submit", problem_id="sum", **SLEEPER)
    with on_port(tmp_path, *EXAM) as (_, url), httpx2.Client(timeout=None) as http:
        hello = http.post(url, json=message("initialize", HELLO, 1), headers=JSON)
        headers = JSON | {"mcp-session-id": hello.headers["mcp-session-id"]}
        http.post(url, json=message("notifications/initialized"), headers=headers)
        with http.stream("POST", url, json=call, headers=headers):
            pass
        wait_for((tmp_path / "preds.json").exists)
    (entry,) = json.loads((tmp_path / "preds.json").read_text())
    assert entry["attempts"][0]["generate_inp"] == SLEEPER


@pytest.mark.parametrize("ending", ["closed", "unread", signal.SIGTERM, signal.SIGINT])
def test_a_server_that_ends_during_a_call_leaves_no_process(tmp_path, ending):
    with raw_server(tmp_path, "--jobs", "1") as server:
        call = tool_call("run_program", **SLEEPER)
        call["params"]["_meta"] = {"progressToken": 1}
        write(server, call)
        while json.loads(server.stdout.readline())["params"]["message"] != "running":
            pass
        left = descendants(server.pid)
        if ending in ("closed", "unread"):
            (server.stdin if ending == "closed" else server.stdout).close()
        else:
            server.send_signal(ending)
        assert server.wait(60) == (0 if isinstance(ending, str) else 130)
        assert "Traceback" not in server.stderr.read()
    assert len(left) > 1 and wait_for(lambda: have_ended(left))


def test_on_a_port_other_origins_and_hosts_are_refused_and_a_lost_client_leaves_no_program(
    tmp_path,
):
    hello = message("initialize", HELLO, 1)
    with on_port(tmp_path, "--jobs", "1") as (server, url), httpx2.Client(timeout=None) as http:

        def status(**headers):
            return http.post(url, json=hello, headers=JSON | headers).status_code

        assert url.startswith("http://127.0.0.1:")
        assert status(Origin=url.removesuffix("/mcp")) == 200
        for origin in ("http://example.org", "http://127.0.0.1:1", "null"):
            assert status(Origin=origin) == 403
        assert status(Host="example.org") == 421
        assert http.post(url, content=b"{", headers=JSON).status_code == 400

        session = http.post(url, json=hello, headers=JSON).headers["mcp-session-id"]
        headers = JSON | {"mcp-session-id": session}
        http.post(url, json=message("notifications/initialized"), headers=headers)
        call = tool_call("run_program", **SLEEPER)
        call["params"]["_meta"] = {"progressToken": 1}
        with http.stream("POST", url, json=call, headers=headers) as response:
            lines = response.iter_lines()
            next(line for line in lines if '"running"' in line)
            busy = descendants(server.pid)
        assert len(busy) > 1 and wait_for(lambda: have_ended(busy))
        again = tool_call("run_program", **python("print('again')"))
        assert "again" in http.post(url, json=again, headers=headers).text


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--tasks", "starter"], "needs a --pred_path"),
        (["--pred_path", "p.json"], "needs --tasks"),
        (["--only", "a"], "needs --tasks"),
        ([*EXAM, "--unsafe_no_sandbox"], "an exam needs the sandbox"),
        (["--port", "0", "--unsafe_no_sandbox"], "--port needs the sandbox"),
        (["--port", "70000"], "from 0 to 65535"),
        (["--tasks", "tasks.jsonl", "--pred_path", "tasks.jsonl"], "would overwrite"),
        (["--tasks", "tasks.jsonl", "--pred_path", "/dev/null"], "must be a file"),
    ],
)
def test_wrong_flags_get_one_line(tmp_path, flags, words):
    support.save(tmp_path, [])
    done = in_process.refute(tmp_path, "serve", *flags)
    assert done.returncode == 2 and words in done.stderr


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = in_process.refute(tmp_path, "serve", "--port", port := taken.getsockname()[1])
    assert (done.returncode, done.stderr) == (2, f"refute: --port {port}: Address already in use\n")
