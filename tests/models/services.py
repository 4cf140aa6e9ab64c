"""Answers for a ScriptedServer that count tokens and fail as real services do."""

from tests.models.scripted import Raw, completion, error

SPENT_BUDGET = error(
    403, "Budget limit exceeded", code=403, metadata={"limit_source": "openrouter_guardrail_budget"}
)
ROUTING_BLOCK = error(
    403, "No provider is allowed by the guardrail", metadata={"error_type": "permission_denied"}
)
MODERATION = error(403, "Your input was flagged", metadata={"reasons": ["x"], "flagged_input": "y"})
FULL_CACHE = error(500, "Context size has been exceeded.", code=500, type="server_error")
BOTH_SAMPLERS = error(400, "`temperature` and `top_p` cannot both be specified for this model.")

# The forms that vLLM's overflow has had. The last gives only a bound on the prompt's size.
OVERFLOWS = [
    "However, you requested {total} tokens ({prompt} in the messages, {limit} in the completion).",
    "'max_tokens' or 'max_completion_tokens' is too large: your request has {prompt} input tokens",
    "You requested {limit} output tokens and your prompt has at least {bound} input tokens",
]


def tokens(messages):
    return sum(len(message["content"]) for message in messages) // 3


def counted(text, prompt_tokens, output_tokens=20, finish="stop", **more):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": output_tokens}
    return Raw(200, completion(text, finish=finish) | {"usage": usage, **more})


def vllm(answer, context, wording=OVERFLOWS[0]):
    def serve(body):
        prompt, limit = tokens(body["messages"]), body.get("max_tokens", 0)
        if prompt + limit <= context:
            return counted(answer(body), prompt)
        bound = max(0, context - limit) + 1
        why = wording.format(total=prompt + limit, prompt=prompt, limit=limit, bound=bound)
        return error(400, f"This model's maximum context length is {context} tokens. {why}")

    return serve


def ollama(answer, context, fingerprint="fp_ollama"):
    """Drops the oldest messages but the system's, and then tokens. What is left gets no answer."""

    def serve(body):
        system, *kept = body["messages"]
        while len(kept) > 1 and tokens([system, *kept]) > context:
            del kept[0]
        read = min(context, tokens([system, *kept]))
        text = answer(body) if read == tokens(body["messages"]) else "Which problem?"
        return counted(text, read, system_fingerprint=fingerprint)

    return serve


def anthropic(answer):
    return lambda body: BOTH_SAMPLERS if {"temperature", "top_p"} <= body.keys() else answer(body)


# How services say that they could not parse their own model's tool call.
BAD_CALLS = {
    "groq": error(400, "Failed to call a function", code="tool_use_failed"),
    "ollama": error(500, "error parsing tool call: raw='{', err=unexpected end of JSON input"),
    "gemini": Raw(200, completion(None, finish="function_call_filter: MALFORMED_FUNCTION_CALL")),
}
