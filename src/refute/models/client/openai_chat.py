"""One client for every service that speaks OpenAI's chat protocol.

Each try ends in one of four ways. An answer, even a refusal or a full context, is a Reply. A
transient fault is retried. A fault of this request alone raises GaveUp. A fault that every
request would meet, such as a refused key, raises a RefuteError and stops the run.
"""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import httpx2

from refute.core.errors import InputError, MachineError
from refute.core.version import VERSION
from refute.models.chat import Finish, GaveUp, Message, Reply
from refute.models.client import faults
from refute.models.client.completions import Completion, number, read_completion, well_formed
from refute.models.client.faults import Fault
from refute.models.client.retries import RETRIES, TransientError, retrying
from refute.models.client.sampling import Sampling
from refute.models.client.services import OPENROUTER, Service, without_credentials

# Enough for 50,000 tokens at 15 a second. An abandoned try may still be charged for.
TIMEOUT = 3600.0
CONNECT_TIMEOUT = 10.0
# Until the server has responded once, a failure to connect is most likely a wrong address.
MAX_FIRST_CONTACT_TRIES = 3
# One empty reply may be a cold start. After this many, the empty text is the model's answer.
MAX_EMPTY_REPLIES = 3

_CONNECT_ERRORS = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError, UnicodeError)


@dataclass
class _Request:
    """One call of `ask`, with its totals over all tries."""

    messages: Sequence[Message]
    tries: int = 0
    empty_replies: int = 0
    spent: Reply = Reply("")  # noqa: RUF009 (Reply is frozen)


class _Rejected(Exception):
    """A 4xx of unknown meaning: either this request is at fault, or every request would be."""


@dataclass(eq=False)
class Client:
    """Asks one model. `concurrency` sizes the pool of open connections and limits nothing."""

    service: Service
    model: str
    sampling: Sampling
    stream: bool = False
    concurrency: int = 8
    timeout: float = TIMEOUT
    retries: int = RETRIES
    on_retry: Callable[[str], None] = lambda why: None

    def __post_init__(self) -> None:
        # OpenAI's reasoning models refuse the old name, and other servers ignore the new one.
        at_openai = self.service.host == "api.openai.com"
        self._limit_name = "max_completion_tokens" if at_openai else "max_tokens"
        self._reached = False
        self._answered = False
        self._in_flight = 0
        self._one_ended = asyncio.Event()

    async def __aenter__(self) -> Self:
        headers = {"Content-Type": "application/json", "User-Agent": f"refute/{VERSION}"}
        if authorization := self.service.authorization:
            headers["Authorization"] = authorization
        try:
            self._url = httpx2.URL(self.service.endpoint)
        except (httpx2.InvalidURL, UnicodeError) as error:
            raise InputError(f"--base_url: {self.service.quote(str(error))}") from None
        local = self.service.host in ("localhost", "127.0.0.1", "::1")
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=self.concurrency)
        try:
            self._http = httpx2.AsyncClient(
                headers=headers,
                timeout=httpx2.Timeout(None, connect=CONNECT_TIMEOUT),
                limits=limits,
                follow_redirects=False,
                # A proxy would read the key in plain text, and has a loopback of its own.
                trust_env=not (local and self._url.scheme == "http"),
            )
        except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
            # Only the kind of error: its text may quote the proxy's password.
            raise MachineError(
                f"cannot set up connections ({type(error).__name__}): "
                "check HTTPS_PROXY, ALL_PROXY, NO_PROXY and SSL_CERT_FILE"
            ) from None
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.aclose()

    async def ask(self, messages: Sequence[Message]) -> Reply:
        """The model's reply, with the tokens and cost of every try that it took."""
        request = _Request(messages)
        self._in_flight += 1
        try:
            reply: Reply = await retrying(self.retries, self.on_retry)(self._try, request)
            return _charged(reply, request.spent)
        except TransientError as error:
            why = f"tries: {request.tries}"
            if not error.can_wait:
                why = f"told to wait {error.retry_after:.0f} s"
            cause, rejected = f"{error} ({why})", False
        except _Rejected as error:
            cause, rejected = str(error), True
        finally:
            self._in_flight -= 1
            self._one_ended.set()
        if rejected and not await self._any_request_answered():
            raise InputError(f"{self.service.name} refused the request: {cause}")
        raise GaveUp(f"no answer from {self.service.name}: {cause}", request.spent)

    async def _any_request_answered(self) -> bool:
        """Waits for the requests in flight, since a rejection comes back sooner than an answer."""
        while self._in_flight and not self._answered:
            self._one_ended.clear()
            await self._one_ended.wait()
        return self._answered

    async def _try(self, request: _Request) -> Reply:
        request.tries += 1
        fields = self._fields()
        response = await self._post(request, fields)
        body = response.content.decode("utf-8-sig", "replace")
        completion = read_completion(body)
        request.spent = _charged(request.spent, completion)
        if response.is_success and completion.error is None:
            reply = self._reply(request, completion, body, _token_limit(fields))
            self._answered = True
            return reply
        try:
            return self._reply_for_error(response, completion.error or {}, body, fields)
        except _Rejected:
            if fields == self._fields():
                raise
        return await self._try(request)  # with the token limit under its other name

    def _fields(self) -> dict[str, Any]:
        fields = self.sampling.fields(
            limit_name=self._limit_name, nested_effort=self.service.name == OPENROUTER
        )
        if self.stream and "stream_options" not in (self.sampling.extra_body or {}):
            fields["stream_options"] = {"include_usage": True}
        return fields

    async def _post(self, request: _Request, fields: dict[str, Any]) -> httpx2.Response:
        turns = [{"role": m.role, "content": well_formed(m.content)} for m in request.messages]
        body = {**fields, "model": self.model, "messages": turns, "stream": self.stream}
        try:
            # One deadline for the whole try, since keep-alive filler resets a read timeout.
            async with asyncio.timeout(self.timeout):
                response = await self._http.post(self._url, content=json.dumps(body).encode())
        except TimeoutError:
            raise TransientError(f"nothing complete within {self.timeout:g} s") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
            cause = self.service.quote(str(error)) or type(error).__name__
            last_try = request.tries >= min(MAX_FIRST_CONTACT_TRIES, self.retries + 1)
            if isinstance(error, _CONNECT_ERRORS) and not self._reached and last_try:
                raise MachineError(
                    f"cannot reach {self.service.public_url}: {cause}. "
                    "Check the network and --base_url, and that the server is running"
                ) from None
            raise TransientError(f"connection failed: {cause}") from None
        self._reached = True
        return response

    def _reply(
        self, request: _Request, completion: Completion, body: str, token_limit: float | None
    ) -> Reply:
        service, reason = self.service, completion.finish_reason
        if not completion.whole:
            raise TransientError(f"not a whole completion: {service.quote(body) or 'a blank body'}")
        if reason in ("error", "abort", "insufficient_system_resource"):
            raise TransientError(f"the reply ended with finish_reason {reason}")
        finish = completion.finish(token_limit)
        only_thought = reason and (completion.thoughts.strip() or completion.reasoning_tokens)
        if finish is Finish.COMPLETE and not completion.text.strip() and not only_thought:
            request.empty_replies += bool(reason and completion.output_tokens)
            if request.empty_replies < MAX_EMPTY_REPLIES:
                raise TransientError("an empty reply")
            return Reply("")
        why = completion.refusal or f"finish_reason {reason or 'missing'}"
        detail = "" if finish is Finish.COMPLETE else service.quote(why)
        text, thoughts = service.scrub(completion.text), service.scrub(completion.thoughts)
        return Reply(text, thoughts, finish, detail)

    def _reply_for_error(
        self, response: httpx2.Response, error: dict[str, Any], body: str, fields: dict[str, Any]
    ) -> Reply:
        """Moderation and a full context are replies. Every other error is raised."""
        service, status = self.service, response.status_code
        if 300 <= status < 400:
            place = service.quote(without_credentials(response.headers.get("location", "nowhere")))
            raise MachineError(
                f"{service.public_url} redirects to {place}. Redirects are not followed, so "
                "that the key stays with its service; give the right address as --base_url"
            )
        if response.is_success and 400 <= (code := number(error.get("code")) or 0) < 600:
            status = int(code)  # what an error in a 200 body stands for
        message = faults.error_message(error) or body
        cause = f"{service.quote(message) or 'no message'} (status {status})"
        wait = faults.retry_after(response.headers, error)
        match fault := faults.classify(status, message, service, told_to_wait=wait is not None):
            case Fault.TRANSIENT:
                raise TransientError(cause, wait)
            case Fault.MODERATED:
                return Reply("", finish=Finish.REFUSED, detail=cause)
            case Fault.CONTEXT_FULL:
                size = re.search(r"context length (?:is|of) (?:only )?(\d{1,9})", message)
                if size and 0 < int(size[1]) <= (_token_limit(fields) or 0):
                    raise InputError(f"lower --max_tokens, which leaves no room to ask: {cause}")
                return Reply("", finish=Finish.CONTEXT_FULL, detail=cause)
            case Fault.REJECTED:
                raise self._rejection(message, cause, fields)
        raise MachineError(faults.advice(fault, cause, service, self.model))

    def _rejection(self, message: str, cause: str, fields: dict[str, Any]) -> Exception:
        if "max_tokens" in fields and "max_completion_tokens" in message:
            self._limit_name = "max_completion_tokens"
        if fields == self._fields() and not self._answered:
            for name in fields:
                if re.search(rf"\b{re.escape(name)}\b", message):
                    return InputError(
                        f"{self.service.name} refused {name}: {cause}. Change it, "
                        f"or leave it out with --extra_body '{json.dumps({name: None})}'"
                    )
        return _Rejected(cause)


def _token_limit(fields: dict[str, Any]) -> float | None:
    return number(fields.get("max_tokens", fields.get("max_completion_tokens")))


def _charged(reply: Reply, more: Reply | Completion) -> Reply:
    return replace(
        reply,
        input_tokens=reply.input_tokens + more.input_tokens,
        output_tokens=reply.output_tokens + more.output_tokens,
        cost=reply.cost if more.cost is None else (reply.cost or 0) + more.cost,
    )
