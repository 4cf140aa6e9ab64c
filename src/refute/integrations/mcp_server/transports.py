"""Runs the server on standard streams, or on a port of the loopback interface."""

import asyncio
import contextlib
import json
import os
import re
import socket
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import CancelledError
from typing import Any, BinaryIO, cast

from refute.core.errors import InputError
from refute.core.extras import from_extra
from refute.core.fields import MAX_INPUT_CHARACTERS

with from_extra("mcp"):
    import anyio
    import uvicorn
    from mcp.server import Server
    from mcp.server.stdio import stdio_server
    from mcp.server.transport_security import TransportSecuritySettings
    from mcp.shared.message import SessionMessage
    from mcp.types import PARSE_ERROR, ErrorData, JSONRPCError

MAX_MESSAGE_BYTES = 2 * MAX_INPUT_CHARACTERS
# The end of the input cancels every call. The last submission must reach its handler first, which
# takes the SDK a few dozen turns of the event loop.
_TURNS_AFTER_END = 1000
# So much of each end of a malformed message is searched for its id.
_END_BYTES = 200
_ID = re.compile(r'"id"\s*:\s*([1-9][0-9]{0,17}|0|"[\w-]{0,64}")')
_HOST = "127.0.0.1"
# Open streams never end by themselves, so Ctrl-C does not wait for them.
_SHUTDOWN_SECONDS = 1


def serve_streams(server: Server[Any]) -> None:
    """Returns when the client closes standard input."""

    async def serve() -> None:
        async def json_lines() -> AsyncIterator[str]:
            async for line in _lines():
                if error := _parse_error(line):
                    await write.send(SessionMessage(error))
                else:
                    yield line

        async with stdio_server(stdin=cast("anyio.AsyncFile[str]", json_lines())) as (read, write):
            await server.run(read, write, server.create_initialization_options())

    try:
        asyncio.run(serve())
    except* BrokenPipeError:
        pass


async def _lines() -> AsyncIterator[str]:
    """The SDK's own reader takes a line of any length, and cannot be interrupted while it waits."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes](1)

    def read(file: BinaryIO) -> None:
        with file, contextlib.suppress(RuntimeError, CancelledError):  # the loop has ended
            while True:
                line = _next_line(file)
                asyncio.run_coroutine_threadsafe(lines.put(line), loop).result()
                if not line:
                    return

    threading.Thread(target=read, args=[os.fdopen(os.dup(0), "rb")], daemon=True).start()
    while line := await lines.get():
        yield line.decode(errors="replace")
    for _ in range(_TURNS_AFTER_END):
        await asyncio.sleep(0)


def _next_line(file: BinaryIO) -> bytes:
    """A line that is too long gets a NUL for its middle, since its id stands at one of its ends."""
    line = file.readline(MAX_MESSAGE_BYTES)
    if len(line) < MAX_MESSAGE_BYTES or line.endswith(b"\n"):
        return line
    end = line[-_END_BYTES:]
    while not end.endswith(b"\n") and (more := file.readline(1 << 20)):
        end = (end + more)[-_END_BYTES:]
    return line[:_END_BYTES] + b"\0" + end


def _parse_error(line: str) -> JSONRPCError | None:
    """The SDK drops a line that is not JSON, and its sender would wait for ever."""
    try:
        json.loads(line.strip() or "{}")
    except (ValueError, RecursionError):
        found = _ID.search(line[:_END_BYTES] + line[-_END_BYTES:])
        why = f"a message must be one line of JSON, of at most {MAX_MESSAGE_BYTES >> 20} MiB"
        error = ErrorData(code=PARSE_ERROR, message=why)
        return JSONRPCError(jsonrpc="2.0", id=json.loads(found[1]) if found else None, error=error)
    return None


def serve_port(server: Server[Any], port: int, on_ready: Callable[[str], None]) -> None:
    """Runs until it is interrupted. With port 0 the system picks one. `on_ready` gets the URL."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise InputError(f"--port {port}: {os.strerror(error.errno or 0)}") from None
    with listener:
        hosts = [f"{name}:{listener.getsockname()[1]}" for name in (_HOST, "localhost")]
        security = TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
        )
        app = server.streamable_http_app(
            transport_security=security, max_request_body_size=MAX_MESSAGE_BYTES
        )
        config = uvicorn.Config(
            app, log_level="critical", timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        on_ready(f"http://{hosts[0]}/mcp")
        uvicorn.Server(config).run([listener])
