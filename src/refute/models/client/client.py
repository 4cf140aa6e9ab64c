"""One client for every service that speaks OpenAI's chat protocol.

Each try ends in one of four ways. An answer, even a refusal or a full context, is a Reply. A
fault that may pass is tried again. A fault of this request alone is Unanswered. A fault that
every request would meet, such as a refused key, is a RefuteError and stops the run.
"""

import asyncio
import json
import random
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import httpx2

from refute.core.errors import InputError, MachineError
from refute.core.version import VERSION
from refute.models.chat import Finish, Message, Reply, Unanswered
from refute.models.client.completions import Completion, number, read_completion, well_formed
from refute.models.client.faults import (
    Fault,
    asked_wait,
    classify,
    context_size,
    status_within,
    words_of,
)
from refute.models.client.sampling import Sampling
from refute.models.client.services import OPENROUTER, Service, without_credentials

# 50,000 tokens at 15 a second. A try that is abandoned may still be charged for.
TIMEOUT = 3600.0
CONNECT_TIMEOUT = 10.0
# The waits add up to over two minutes, which outlasts a limit for each minute.
RETRIES = 8
FIRST_WAIT = 1.0
LONGEST_BACKOFF = 60.0
# A longer Retry-After is a daily quota; the user is better served by resuming later.
LONGEST_ASKED_WAIT = 900.0
# Until the server has been heard from, a failure to connect is most likely a wrong address.
FIRST_CONTACT_TRIES = 3
# A cold start passes. A model that ends its turn at once this often has given its answer.
SILENT_TRIES = 3
DETAIL_CHARACTERS = 500


class GaveUp(Unanswered):
    """`spent` holds the tokens and cost that the failed tries were charged for."""

    def __init__(self, message: str, spent: Reply) -> None:
        super().__init__(message)
        self.spent = spent


@dataclass(frozen=True)
class _Again:
    cause: str
    wait: float | None = None
    silent: bool = False


@dataclass(frozen=True)
class _Rejected:
    cause: str


class Client:
    """Asks one model. `concurrency` sizes the pool of open connections and limits nothing."""

    def __init__(
        self,
        service: Service,
        model: str,
        sampling: Sampling,
        *,
        stream: bool = False,
        concurrency: int = 8,
        timeout: float = TIMEOUT,
        retries: int = RETRIES,
        on_retry: Callable[[str], None] | None = None,
    ) -> None:
        self.service = service
        self._model = model
        self._sampling = sampling
        self._stream = stream
        self._concurrency = concurrency
        self._timeout = timeout
        self._retries = retries
        self._on_retry = on_retry
        # OpenAI's reasoning models refuse the old name, and other servers ignore the new one.
        at_openai = service.host == "api.openai.com"
        self._limit_name = "max_completion_tokens" if at_openai else "max_tokens"
        self._reached = False
        self._answered = False
        self._undecided = 0
        self._decided = asyncio.Event()

    async def __aenter__(self) -> Self:
        headers = {"Content-Type": "application/json", "User-Agent": f"refute/{VERSION}"}
        if authorization := self.service.authorization:
            headers["Authorization"] = authorization
        try:
            self._url = httpx2.URL(self.service.endpoint)
        except (httpx2.InvalidURL, UnicodeError) as error:
            raise InputError(f"--base_url: {self._shown(str(error))}") from None
        local = self.service.host in ("localhost", "127.0.0.1", "::1")
        try:
            self._http = httpx2.AsyncClient(
                headers=headers,
                timeout=httpx2.Timeout(None, connect=CONNECT_TIMEOUT),
                limits=httpx2.Limits(
                    max_connections=None, max_keepalive_connections=self._concurrency
                ),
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
        self._undecided += 1
        try:
            outcome, spent = await self._persist(messages)
        finally:
            self._undecided -= 1
            self._decided.set()
        if isinstance(outcome, Reply):
            return _charged(outcome, spent)
        if isinstance(outcome, _Rejected) and not await self._others_succeed():
            raise InputError(f"{self.service.name} refused the request: {outcome.cause}")
        raise GaveUp(f"no answer from {self.service.name}: {outcome.cause}", spent)

    async def _others_succeed(self) -> bool:
        """A rejection comes back sooner than any answer, so it waits for those under way."""
        while self._undecided and not self._answered:
            self._decided.clear()
            await self._decided.wait()
        return self._answered

    async def _persist(
        self, messages: Sequence[Message]
    ) -> tuple[Reply | _Again | _Rejected, Reply]:
        spent = Reply("")
        tries = silences = 0
        while True:
            tries += 1
            fields = self._fields()
            outcome: Reply | _Again | _Rejected
            try:
                response = await self._post(messages, fields)
            except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError) as error:
                outcome = self._lost(error, tries)
            else:
                body = response.content.decode("utf-8-sig", "replace")
                completion = read_completion(body)
                spent = _charged(spent, completion)
                if response.is_success and completion.error is None:
                    outcome = self._answer(completion, body, fields)
                else:
                    outcome = self._fault(response, completion.error or {}, body, fields)

            if isinstance(outcome, _Rejected) and fields != self._fields():
                continue
            if not isinstance(outcome, _Again):
                return outcome, spent
            silences += outcome.silent
            if silences == SILENT_TRIES:
                self._answered = True
                return Reply(""), spent
            if (outcome.wait or 0) > LONGEST_ASKED_WAIT:
                return _Again(f"{outcome.cause} (told to wait {outcome.wait:.0f} s)"), spent
            if tries > self._retries:
                return _Again(f"{outcome.cause} (tries: {tries})"), spent
            wait = _wait(tries, outcome.wait)
            if self._on_retry:
                self._on_retry(f"{outcome.cause}; trying again in {wait:.0f} s")
            await asyncio.sleep(wait)

    def _fields(self) -> dict[str, Any]:
        fields = self._sampling.fields(
            limit_name=self._limit_name, nested_effort=self.service.name == OPENROUTER
        )
        if self._stream and "stream_options" not in (self._sampling.extra_body or {}):
            fields["stream_options"] = {"include_usage": True}
        return fields

    async def _post(self, messages: Sequence[Message], fields: dict[str, Any]) -> httpx2.Response:
        turns = [{"role": turn.role, "content": well_formed(turn.content)} for turn in messages]
        body = {**fields, "model": self._model, "messages": turns, "stream": self._stream}
        # One deadline for the whole try: filler that keeps a connection alive resets any other.
        async with asyncio.timeout(self._timeout):
            response = await self._http.post(self._url, content=json.dumps(body).encode())
        self._reached = True
        return response

    def _lost(self, error: Exception, tries: int) -> _Again:
        if isinstance(error, TimeoutError):
            return _Again(f"nothing complete within {self._timeout:g} s")
        cause = self._shown(str(error)) or type(error).__name__
        unconnected = isinstance(
            error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError | UnicodeError
        )
        if (
            unconnected
            and not self._reached
            and tries >= min(FIRST_CONTACT_TRIES, self._retries + 1)
        ):
            raise MachineError(
                f"cannot reach {self.service.public_url}: {cause}. "
                "Check the network and --base_url, and that the server is running"
            ) from None
        return _Again(f"connection failed: {cause}")

    def _answer(self, completion: Completion, body: str, fields: dict[str, Any]) -> Reply | _Again:
        reason = completion.finish_reason
        if not completion.whole:
            return _Again(f"not a whole completion: {self._shown(body) or 'a blank body'}")
        if reason in ("error", "abort", "insufficient_system_resource"):
            return _Again(f"the reply ended with finish_reason {reason}")
        finish = _finish(completion, _token_limit(fields))
        if finish is Finish.COMPLETE and not completion.text.strip():
            thought = completion.thoughts.strip() or completion.reasoning_tokens
            if not (reason and thought):
                return _Again("an empty reply", silent=bool(reason and completion.output_tokens))
        self._answered = True
        detail = completion.refusal or f"finish_reason {reason or 'missing'}"
        return Reply(
            self.service.scrub(completion.text),
            self.service.scrub(completion.thoughts),
            finish,
            "" if finish is Finish.COMPLETE else self._shown(detail),
        )

    def _fault(
        self, response: httpx2.Response, error: dict[str, Any], body: str, fields: dict[str, Any]
    ) -> Reply | _Again | _Rejected:
        service, status = self.service, response.status_code
        if 300 <= status < 400:
            place = self._shown(without_credentials(response.headers.get("location", "nowhere")))
            raise MachineError(
                f"{service.public_url} redirects to {place}. Redirects are not followed, so "
                "that the key stays with its service; give the right address as --base_url"
            )
        if response.is_success:
            status = status_within(error) or status
        words = words_of(error) or body
        cause = f"{self._shown(words) or 'no message'} (status {status})"
        wait = asked_wait(response.headers, error)
        fault = classify(
            status, words, told_to_wait=wait is not None, moderates=service.name == OPENROUTER
        )
        match fault:
            case Fault.PASSING:
                return _Again(cause, wait)
            case Fault.MODERATED:
                return Reply("", finish=Finish.REFUSED, detail=cause)
            case Fault.CONTEXT_FULL:
                size, limit = context_size(words), _token_limit(fields)
                if size and limit and limit >= size:
                    raise InputError(f"lower --max_tokens, which leaves no room to ask: {cause}")
                return Reply("", finish=Finish.CONTEXT_FULL, detail=cause)
            case Fault.REJECTED:
                return self._rejection(words, cause, fields)
            case _:
                raise MachineError(self._advice(fault, cause))

    def _rejection(self, words: str, cause: str, fields: dict[str, Any]) -> _Rejected:
        if "max_tokens" in fields and "max_completion_tokens" in words:
            self._limit_name = "max_completion_tokens"
        if fields == self._fields() and not self._answered:
            for name in fields:
                if re.search(rf"\b{re.escape(name)}\b", words):
                    raise InputError(
                        f"{self.service.name} refused {name}: {cause}. Change it, "
                        f"or leave it out with --extra_body '{json.dumps({name: None})}'"
                    )
        return _Rejected(cause)

    def _advice(self, fault: Fault, cause: str) -> str:
        name, variable = self.service.name, self.service.key_variable
        match fault:
            case Fault.KEY if variable:
                return f"{name} refused the key: {cause}. Check {variable}"
            case Fault.KEY:
                return f"{name} wants a key: {cause}. Name its variable with --api_key_env"
            case Fault.CREDIT:
                return f"no credit at {name}: {cause}. Add credit and run the command again"
            case Fault.MODEL:
                form = ", which is written vendor/model" if name == OPENROUTER else ""
                return f"{name} does not offer {self._model!r}: {cause}. Check --model{form}"
            case _:
                return (
                    f"no chat service for {self._model!r} at {self.service.public_url}: {cause}. "
                    "Check --model and --base_url, which usually ends in /v1"
                )

    def _shown(self, text: str) -> str:
        """A server's words as one safe line. Scrubbed first, since a cut could halve a key."""
        text = self.service.scrub(text.replace("\\/", "/"), stand_ins=True)
        line = " ".join(text.split())[:DETAIL_CHARACTERS]
        return "".join(c if c.isprintable() else "\ufffd" for c in line)


def _finish(completion: Completion, limit: float | None) -> Finish:
    reason, empty = completion.finish_reason, not completion.text.strip()
    if reason.startswith(("content_filter", "safety", "refusal")) or (completion.refusal and empty):
        return Finish.REFUSED
    if reason in ("length", "max_tokens", "model_length"):
        return Finish.CUT_SHORT
    if empty and limit and completion.output_tokens >= limit:
        return Finish.CUT_SHORT
    return Finish.COMPLETE


def _token_limit(fields: dict[str, Any]) -> float | None:
    return number(fields.get("max_tokens", fields.get("max_completion_tokens")))


def _charged(reply: Reply, more: Reply | Completion) -> Reply:
    return replace(
        reply,
        input_tokens=reply.input_tokens + more.input_tokens,
        output_tokens=reply.output_tokens + more.output_tokens,
        cost=reply.cost if more.cost is None else (reply.cost or 0) + more.cost,
    )


def _wait(tries: int, asked: float | None) -> float:
    """Jitter keeps requests that failed together from coming back together."""
    if asked is not None:
        return asked + random.uniform(0, FIRST_WAIT)
    return min(FIRST_WAIT * 2.0 ** min(tries - 1, 20), LONGEST_BACKOFF) * random.uniform(0.75, 1.25)
