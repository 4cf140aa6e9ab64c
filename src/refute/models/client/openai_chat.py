"""One client for every service that speaks OpenAI's chat protocol.

A Reply can count against the model, so it is only one of two things: what the model wrote after
reading the whole prompt, or a refusal that names this prompt as its cause. Any other try is made
again, with mended fields or after a wait, or it raises. GaveUp leaves this request to do. A
RefuteError is a fault that every request would meet, such as a refused key, and stops the run.
"""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from refute.core.errors import InputError, MachineError
from refute.core.tool import ToolDefinition
from refute.models.chat import Finish, GaveUp, Message, Reply
from refute.models.client import cut_prompts, faults
from refute.models.client.completions import Completion, number, read_completion
from refute.models.client.connection import Connection
from refute.models.client.faults import Fault
from refute.models.client.messages import written_message, written_tools
from refute.models.client.request_fields import RequestFields
from refute.models.client.retries import RETRIES, TransientError, retrying
from refute.models.client.sampling import Sampling
from refute.models.client.services import Service

# Enough for 50,000 tokens at 15 a second. An abandoned try may still be charged for.
TIMEOUT = 3600.0
# Until the server has responded once, a failure to connect is most likely a wrong address.
MAX_FIRST_CONTACT_TRIES = 3
# One empty reply may be a cold start. After this many, the empty text is the model's answer.
MAX_EMPTY_REPLIES = 3


@dataclass
class _Request:
    """One call of `ask`, with its totals over all tries."""

    messages: Sequence[Message]
    fields: RequestFields
    tools: Sequence[ToolDefinition]
    tries: int = 0
    empty_replies: int = 0
    overflows: int = 0
    full_caches: int = 0
    spent: Reply = Reply("")  # noqa: RUF009 (Reply is frozen)


@dataclass(frozen=True)
class _Error:
    """`message` is as the service sent it. `cause` is safe to show and to store."""

    fault: Fault
    message: str
    cause: str
    wait: float | None


class _Unanswerable(Exception):
    """This request would fail again until the user changes something. Others may not."""


class _Rejected(_Unanswerable):
    """A 4xx of unknown meaning: either this request is at fault, or every request would be."""


@dataclass(eq=False)
class Client:
    """Asks one model. `concurrency` sizes the pool of open connections and limits nothing.

    `on_retry` is told of each fault that is waited out, and of each change to a refused request.
    """

    service: Service
    model: str
    sampling: Sampling
    stream: bool = False
    concurrency: int = 8
    timeout: float = TIMEOUT
    retries: int = RETRIES
    on_retry: Callable[[str], None] = lambda why: None

    def __post_init__(self) -> None:
        self._fields = RequestFields.of(self.service, self.model, self.sampling, self.stream)
        self._answered = False
        self._in_flight = 0
        self._one_ended = asyncio.Event()

    async def __aenter__(self) -> Self:
        self._connection = Connection(self.service, self.concurrency, self.timeout)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._connection.close()

    async def ask(self, messages: Sequence[Message], tools: Sequence[ToolDefinition] = ()) -> Reply:
        """The model's reply, with the tokens and cost of every try that it took."""
        request = _Request(messages, self._fields, tools)
        self._in_flight += 1
        try:
            reply: Reply = await retrying(self.retries, self.on_retry)(self._try, request)
            adjustments = tuple(request.fields.changes.values())
            return replace(_charged(reply, request.spent), adjustments=adjustments)
        except TransientError as error:
            why = f"tries: {request.tries}"
            if not error.can_wait:
                why = f"told to wait {error.retry_after:.0f} s"
            cause, rejected = f"{error} ({why})", False
        except _Unanswerable as error:
            cause, rejected = str(error), isinstance(error, _Rejected)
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
        while isinstance(
            got := await self._send(request, request.messages, request.fields), _Error
        ):
            if not (mended := self._mended(request, got)):
                return self._refusal(request, got)
            for subject, change in mended.changes.items():
                if change != request.fields.changes.get(subject):
                    self.on_retry(f"{change} ({got.cause})")
            request.fields = mended
        reply = self._reply(request, got)
        self._answered = True
        await self._check_context(request, got)
        return reply

    async def _send(
        self, request: _Request, messages: Sequence[Message], fields: RequestFields
    ) -> Completion | _Error:
        request.tries += 1
        asked = {"messages": [*map(written_message, messages)], **written_tools(request.tools)}
        response = await self._connection.post(
            {**fields.values, "model": self.model, **asked, "stream": self.stream},
            must_reach=request.tries >= min(MAX_FIRST_CONTACT_TRIES, self.retries + 1),
        )
        body, status = response.content.decode("utf-8-sig", "replace"), response.status_code
        completion, quote = read_completion(body), self.service.quote
        request.spent = _charged(request.spent, completion)
        if response.is_success and completion.error is None:
            if not completion.whole:
                raise TransientError(f"not a whole completion: {quote(body) or 'a blank body'}")
            return completion
        error = completion.error or {}
        if response.is_success and 400 <= (code := number(error.get("code")) or 0) < 600:
            status = int(code)  # what an error in a 200 body stands for
        message = faults.error_message(error) or body
        wait = faults.retry_after(response.headers, error)
        fault = faults.classify(status, message, told_to_wait=wait is not None)
        if request.tools and faults.blames_tool_call(message):
            fault = Fault.BAD_CALL
        elif request.tools and not self._answered and faults.refuses_tools(message):
            fault = Fault.NO_TOOLS
        return _Error(fault, message, f"status {status}: {quote(message) or 'no message'}", wait)

    def _mended(self, request: _Request, error: _Error) -> RequestFields | None:
        """Each change removes or lowers a field, so there is an end to them."""
        fields = request.fields
        if error.fault is Fault.CONTEXT_FULL:
            room = faults.room_left(error.message)
            if not fields.token_limit or room == 0:
                return None
            # A second overflow shows that the message gave only a bound on the prompt's size.
            request.overflows += 1
            return fields.fitting(room if request.overflows == 1 else None)
        if error.fault not in (Fault.REJECTED, Fault.MODEL, Fault.ADDRESS):
            return None
        mended = fields.mended(error.message)
        if mended and fields == self._fields:  # later requests start from the mended fields
            self._fields = mended
        return mended

    def _refusal(self, request: _Request, error: _Error) -> Reply:
        """The Reply for an error that this prompt alone has caused. Every other error is raised."""
        advice = faults.advice(error.fault, error.cause, self.service, self.model)
        match error.fault:
            case Fault.MODERATED:
                return Reply("", finish=Finish.REFUSED, detail=error.cause)
            case Fault.CONTEXT_FULL if not faults.room_left(error.message):
                return Reply("", finish=Finish.CONTEXT_FULL, detail=error.cause)
            case Fault.CONTEXT_FULL | Fault.BLOCKED:
                raise _Unanswerable(advice)
            case Fault.BAD_CALL:
                return Reply("", detail=error.cause)
            case Fault.NO_TOOLS:
                raise InputError(advice)
            case Fault.TRANSIENT:
                raise TransientError(error.cause, error.wait)
            case Fault.CACHE_FULL:
                request.full_caches += 1
                self._connection.halve_load(request.full_caches)
                raise TransientError(advice, error.wait)
            case Fault.REJECTED:
                if not self._answered and (named := request.fields.named_in(error.message)):
                    raise InputError(
                        f"{self.service.name} refused {named[0]}: {error.cause}. Change it, "
                        f"or leave it out with --extra_body '{json.dumps({named[0]: None})}'"
                    )
                raise _Rejected(error.cause)
        raise MachineError(advice)

    def _reply(self, request: _Request, completion: Completion) -> Reply:
        service, reason = self.service, completion.finish_reason
        if request.tools and faults.blames_tool_call(reason):
            return Reply("", detail=service.quote(f"finish_reason {reason}"))
        if completion.broke_off:
            raise TransientError(f"the reply ended with finish_reason {service.quote(reason)}")
        finish = completion.finish(request.fields.token_limit)
        only_thought = reason and (completion.thoughts.strip() or completion.reasoning_tokens)
        if finish is Finish.COMPLETE and completion.is_empty and not only_thought:
            request.empty_replies += bool(reason and completion.output_tokens)
            if request.empty_replies < MAX_EMPTY_REPLIES:
                raise TransientError("an empty reply")
            return Reply("")
        if finish is Finish.COMPLETE:
            detail = ""
        elif completion.refusal:
            # In quotes, so that a model's own words never pass for a service's stored error.
            detail = f'"{service.quote(completion.refusal)}"'
        else:
            detail = service.quote(f"finish_reason {reason or 'missing'}")
        text, thoughts = service.scrub(completion.text), service.scrub(completion.thoughts)
        reply = Reply(text, thoughts, finish, detail)
        if not request.tools:
            return reply
        calls = (replace(c, arguments=service.scrub(c.arguments)) for c in completion.tool_calls)
        return replace(reply, tool_calls=tuple(calls), echo=service.scrub(completion.echo))

    async def _check_context(self, request: _Request, completion: Completion) -> None:
        """Raises if the server's context silently kept the model from reading or from writing."""
        messages, tokens = request.messages, completion.input_tokens
        if cut_prompts.is_surely_cut(messages, tokens) or (
            cut_prompts.may_be_cut(messages, completion)
            and await self._count_tokens(request, cut_prompts.padded(messages)) == tokens
        ):
            raise _Unanswerable(f"it cut the prompt to {tokens:,} tokens. {cut_prompts.ADVICE}")
        if cut_prompts.filled_default_context(completion, request.fields.token_limit):
            raise _Unanswerable(f"its context left no room for the reply. {cut_prompts.ADVICE}")

    async def _count_tokens(self, request: _Request, messages: Sequence[Message]) -> int | None:
        """None if the server does not say. That is no reason to drop a reply that is paid for."""
        try:
            got = await self._send(request, messages, request.fields.with_token_limit(1))
        except TransientError:
            return None
        return got.input_tokens if isinstance(got, Completion) else None


def _charged(reply: Reply, more: Reply | Completion) -> Reply:
    return replace(
        reply,
        input_tokens=reply.input_tokens + more.input_tokens,
        output_tokens=reply.output_tokens + more.output_tokens,
        cost=reply.cost if more.cost is None else (reply.cost or 0) + more.cost,
    )
