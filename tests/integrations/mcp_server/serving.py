"""Starts `refute serve`, and connects the official client to it."""

import contextlib
import os
import re
import signal
import sys
from dataclasses import dataclass

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests import support

# The shell notes the server's process id, and copies all that it writes.
_RECORDING = 'echo $$ > pid; exec "$@" > >(tee -a sent) 2>> sent'


@dataclass
class Connection:
    client: Client
    pid: int

    async def call(self, name, **arguments):
        result = await self.client.call_tool(name, arguments)
        assert result.is_error == ("error" in result.structured_content)
        return result.structured_content


@contextlib.contextmanager
def on_port(folder, *flags):
    """Yields the process and its URL. All that it prints is added to the file `sent`."""
    with support.start(folder, "serve", "--port", "0", *flags) as server:
        try:
            line = server.stderr.readline()
            yield server, re.fullmatch(r"Serving .* at (\S+)\n", line)[1]
        finally:
            server.send_signal(signal.SIGTERM)
            printed = "".join(server.communicate(timeout=60))
        assert "Traceback" not in printed
        _record(folder, (line + printed).encode())


@contextlib.asynccontextmanager
async def connected(folder, transport, *flags, mode="auto", python=sys.executable):
    """Every byte from the server is added to the file `sent` in the folder."""
    if transport == "stdio":
        command = ["-c", _RECORDING, "-", str(python), "-m", "refute", "serve", *flags]
        server = StdioServerParameters(
            command="bash", args=command, env=dict(os.environ), cwd=folder
        )
        async with Client(server, mode=mode) as client:
            yield Connection(client, int((folder / "pid").read_text()))
        return
    with on_port(folder, *flags) as (server, url):
        async with (
            httpx2.AsyncClient(transport=_Recording(folder), timeout=None) as http,
            Client(streamable_http_client(url, http_client=http), mode=mode) as client,
        ):
            yield Connection(client, server.pid)


def _record(folder, data):
    with (folder / "sent").open("ab") as file:
        file.write(data)


class _Recording(httpx2.AsyncHTTPTransport):
    def __init__(self, folder):
        super().__init__()
        self.folder = folder

    async def handle_async_request(self, request):
        response = await super().handle_async_request(request)
        _record(self.folder, repr(response.headers).encode())
        response.stream = _Copying(response.stream, self.folder)
        return response


class _Copying(httpx2.AsyncByteStream):
    def __init__(self, stream, folder):
        self.stream, self.folder = stream, folder

    async def __aiter__(self):
        async for chunk in self.stream:
            _record(self.folder, chunk)
            yield chunk

    async def aclose(self):
        await self.stream.aclose()
