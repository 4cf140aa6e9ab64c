"""A chat server on loopback whose every answer is written by the test."""

import json
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

COST = 0.001
INPUT_TOKENS = 100
OUTPUT_TOKENS = 20


@dataclass(frozen=True)
class Raw:
    """A response as it is sent. A body that is neither text nor bytes goes as JSON.

    A Content-Length beyond the body's ends the connection after the body.
    """

    status: int = 200
    body: Any = ""
    headers: Mapping[str, str] = field(default_factory=dict)


HANG_UP = Raw(status=0)
"""Closes the connection without a word."""

Answer = Callable[[dict[str, Any]], str | Raw]


def completion(
    text: Any, *, finish: Any = "stop", cost: float | None = COST, **message: Any
) -> dict[str, Any]:
    """The body of a completion. Further keywords, such as `reasoning`, join its message."""
    usage: dict[str, Any] = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    if cost is not None:
        usage["cost"] = cost
    message = {"role": "assistant", "content": text, **message}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return {"model": "scripted", "choices": [choice], "usage": usage}


def calling(*calls: tuple[str, Any], **message: Any) -> Raw:
    """A reply that calls tools, each a name and its arguments. Those that are text go unchanged."""
    listed = [
        {
            "id": f"id{number}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for number, (name, a) in enumerate(calls)
    ]
    return Raw(200, completion(None, finish="tool_calls", tool_calls=listed, **message))


def error(status: int, message: str, /, **more: Any) -> Raw:
    return Raw(status, {"error": {"message": message, **more}})


def events(*chunks: Any) -> Raw:
    """A stream of server-sent events. A chunk that is not text goes as JSON."""
    lines = (chunk if isinstance(chunk, str) else json.dumps(chunk) for chunk in chunks)
    body = "".join(f"data: {line}\n\n" for line in lines)
    return Raw(200, body, {"Content-Type": "text/event-stream"})


def _normal(text: str, streamed: bool) -> Raw:
    if not streamed:
        return Raw(200, completion(text))
    pieces = (text[start : start + 16] for start in range(0, len(text), 16))
    return events(
        *({"choices": [{"delta": {"content": piece}}]} for piece in pieces),
        {"choices": [{"delta": {}, "finish_reason": "stop"}]},
        {"choices": [], "usage": completion(text)["usage"]},
        "[DONE]",
    )


class ScriptedServer(ThreadingHTTPServer):
    """Calls `answer` with each request's body, on that connection's own thread.

    `requests`, `headers` (names in lower case) and `paths` have one entry for each request.
    """

    request_queue_size = 1024

    def __init__(self, answer: Answer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests: list[dict[str, Any]] = []
        self.headers: list[dict[str, str]] = []
        self.paths: list[str] = []
        self.lock = threading.Lock()
        self.connections: set[socket.socket] = set()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        # A connection that is kept alive would otherwise go on being answered.
        for connection in self.connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: ScriptedServer

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with suppress(ConnectionError):  # Tests kill their clients on purpose.
            super().handle()
        self.server.connections.discard(self.connection)

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        sent = self.rfile.read(length)
        if len(sent) < length:
            raise ConnectionResetError
        request = json.loads(sent)
        with self.server.lock:
            self.server.requests.append(request)
            self.server.headers.append({k.lower(): v for k, v in self.headers.items()})
            self.server.paths.append(self.path)
        answer = self.server.answer(request)
        if answer is HANG_UP:
            self.close_connection = True
        elif isinstance(answer, str):
            self._send(_normal(answer, bool(request.get("stream"))))
        else:
            self._send(answer)

    def _send(self, raw: Raw) -> None:
        body = raw.body if isinstance(raw.body, str | bytes) else json.dumps(raw.body)
        data = body.encode() if isinstance(body, str) else body
        usual = {"Content-Type": "application/json", "Content-Length": str(len(data))}
        headers = {**usual, **raw.headers}
        self.send_response_only(raw.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
        if int(headers["Content-Length"]) != len(data):
            self.close_connection = True

    def log_message(self, format: str, *args: Any) -> None:
        pass
